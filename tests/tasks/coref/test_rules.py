"""The rules of evaluation, on data whose right answer is known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scorch import scores as scorch
from sklearn.cluster import AgglomerativeClustering

import linmap
from linmap_core.errors import InputError
from linmap_core.tasks.coref import TASK
from linmap_core.tasks.coref.views import scored_mentions
from tests.tasks.coref.test_metrics import clusters

MIXED = "mixed_conll_f1"


def run(rows, folder, vectors, **options):
    rows.to_csv(folder / "m.csv", index=False)
    return linmap.run("coref", folder / "m.csv", vectors=vectors, **options)


def told(stories, documents=4, events=3):
    """Stories in which every document names every event."""
    places = np.ndindex(stories, documents, events)
    rows = [(f"{s}-{d}", f"a b c story {s}", 2 * e, 2 * e + 1, f"{s}:{e}") for s, d, e in places]
    return pd.DataFrame(rows, columns=["doc_id", "text", "start", "end", "cluster"])


def planted(rows, width=8, noise=0.02):
    random, gold = np.random.default_rng(0), pd.factorize(rows["cluster"])[0]
    return random.normal(size=(gold.max() + 1, width))[gold] + random.normal(
        0, noise, (len(gold), width)
    )


@pytest.fixture(scope="module")
def unsplit(tmp_path_factory):
    """A folder, its rows and their study. `b` is `a` turned, and `apart` knows only the gold."""
    folder, rows, random = tmp_path_factory.mktemp("unsplit"), told(50), np.random.default_rng(1)
    a, gold = planted(rows), pd.factorize(rows["cluster"])[0]
    turn, apart = np.linalg.qr(random.normal(size=(8, 8)))[0], random.normal(size=(150, 8))[gold]
    vectors = {"a": a, "b": a @ turn, "apart": apart + random.normal(0, 0.02, a.shape)}
    study = run(rows, folder, vectors, maps=["orthogonal"])
    study.save(folder / "s.linmap")
    return folder, rows, vectors, study


def test_only_the_mixed_score_tells_a_true_map_from_one_that_keeps_shapes(unsplit):
    study = unsplit[-1]
    true, idle = (study.result(f"a → {end} (orthogonal)") for end in ("b", "apart"))
    assert true.scores["conll_f1"] == idle.scores["conll_f1"] == true.scores[MIXED] == 1
    assert idle.scores[MIXED] < 0.8
    for whole, beats in ((true, True), (idle, False)):
        mixed = study.result(f"{whole.name}, mixed")
        assert mixed.scores["conll_f1"] == whole.scores[MIXED]
        assert mixed.interval is not None
        assert study.beats_baselines(mixed) is beats
    assert study.presentation.opening == study.leader("mapped").name
    assert study.leader("mapped").mode == "mixed"
    assert "apart" not in study.winner("mapped").name
    assert f"{study.winner('mapped')} reaches 100.0" in study.finding.split(". ")[0]


def test_the_mixed_score_is_what_other_libraries_give_on_half_the_documents(unsplit):
    study = unsplit[-1]
    result, mentions = study.result("a → apart (orthogonal), mixed"), scored_mentions(study)
    by_document = mentions.groupby("doc_id")["mapped"].mean()
    assert by_document.value_counts().to_dict() == {0: 20, 1: 20}
    vectors = study.vectors(result.name, mentions.index)
    reach = 1 - result.threshold
    peer = AgglomerativeClustering(
        None, metric="cosine", linkage="single", distance_threshold=reach
    )
    sides = clusters(pd.factorize(mentions["cluster"])[0]), clusters(peer.fit_predict(vectors))
    assert result.scores["conll_f1"] == pytest.approx(scorch.conll2012(*sides))


def test_each_map_has_its_own_control_which_is_the_median_of_its_draws(unsplit):
    study = unsplit[-1]
    for result in (r for r in study.results if r.mode == "mapped"):
        control = study.result(f"{result.name}, shuffled")
        assert control.applies_to == (f"{result.name}, mixed",)
        assert len(control.control_draws) == 5
        assert control.scores[MIXED] == np.median(control.control_draws) < 0.8


def test_clusters_that_stay_within_documents_are_mixed_too(tmp_path):
    rows = told(30, documents=1).assign(cluster=lambda frame: frame["doc_id"])
    vectors = {"a": planted(rows), "noise": np.random.default_rng(1).normal(size=(90, 8))}
    study = run(rows, tmp_path, vectors, maps=["orthogonal"])
    scores = study.result("a → noise (orthogonal)").scores
    assert scores[MIXED] < 0.8 < scores["conll_f1"]
    assert any("half of the mentions" in note for note in study.notes)


def test_five_perfect_and_five_hopeless_stories_give_a_wide_interval(tmp_path):
    rows = told(10).assign(split="test")
    vectors = planted(rows, 64)
    vectors[60:] = np.random.default_rng(1).normal(size=(60, 64))
    low, high = run(rows, tmp_path, {"a": vectors}, threshold=0.9).result("a").interval
    assert high - low > 0.4


def test_given_topics_are_the_units_and_one_story_has_no_interval(tmp_path):
    rows = told(10).assign(split="test")
    vectors = {"a": planted(rows)}
    study = run(rows.assign(topic=rows.index // 60), tmp_path, vectors, threshold=0.99)
    assert any("whole stories. With only 2" in note for note in study.notes)
    alone = run(rows[:12], tmp_path, {"a": vectors["a"][:12]}, threshold=0.99)
    assert alone.result("a").interval is None
    assert any("cannot be computed" in note for note in alone.notes)


def test_a_lead_in_one_story_does_not_beat_a_baseline(tmp_path):
    rows = told(10, events=1).assign(split="test", text=lambda frame: "a" + frame["cluster"], end=2)
    rows.loc[0, "text"] = "other"
    study = run(rows, tmp_path, {"a": planted(rows)}, threshold=0.99)
    assert study.result("a").scores["conll_f1"] > study.result("same-lemma").scores["conll_f1"]
    assert study.beats_baselines(study.result("a")) is False
    assert "not clearly better than the baseline same-lemma" in study.finding


@pytest.mark.parametrize(
    ("splits", "basis"),
    [
        ({}, "chosen on dev"),
        ({"dev": "train"}, "chosen on train"),
        ({"dev": "test", "train": "test"}, "picked on test"),
    ],
)
@pytest.mark.parametrize("threshold", [None, 0.9])
def test_a_winner_says_what_it_was_chosen_on(
    small, mention_rows, tmp_path, splits, basis, threshold
):
    rows = mention_rows.replace({"split": splits})
    study = run(rows, tmp_path, small[1], threshold=threshold)
    study.save(tmp_path / "s.linmap")
    assert study.winner("native").basis == basis
    assert ("on dev" in study.finding) == (not splits)
    applied = run(rows, tmp_path, small[1], using=tmp_path / "s.linmap")
    assert applied.winner("native").basis == basis


def test_the_cluster_that_joins_all_documents_is_named(tmp_path):
    events = told(10).assign(type="event")
    reuters = events.drop_duplicates("doc_id").assign(start=6, end=11, type="entity")
    rows = pd.concat([events, reuters.assign(cluster="Reuters")])
    notes = run(rows, tmp_path, {"a": planted(rows)}).notes
    assert "join 40 of the 40 documents" in notes[0]
    assert "For example: 'Reuters'" in notes[0]
    assert "--seed cannot part" in notes[0]


def test_counts_account_for_every_row_of_the_file(mention_rows, tmp_path):
    rows = mention_rows.assign(type=np.where(mention_rows.index % 3, "event", "entity"))
    rows = pd.concat([rows, rows[:1]])
    study = run(rows, tmp_path, {"a": planted(rows)})
    assert list(study.named_counts())[:3] == ["test documents", "test mentions", "gold clusters"]
    assert study.counts == {"documents": 8, "mentions": 16, "clusters": 4} | {
        "more_mentions_in_train": 32,
        "more_mentions_in_dev": 16,
        "entity_mentions_left_out": 32,
        "repeated_spans_left_out": 1,
    }


def test_using_a_study_on_its_own_file_scores_only_its_test_rows(unsplit, tmp_path):
    folder, rows, vectors, study = unsplit
    renamed, earlier = rows.assign(doc_id="new " + rows["doc_id"]), folder / "s.linmap"
    for again in ("once", "twice"):
        applied = run(renamed, tmp_path, vectors, using=earlier)
        assert applied.counts["mentions"] == study.counts["mentions"] == 120
        kept = [result for result in study.results if result.method != "shuffled"]
        assert [r.scores for r in applied.results] == [r.scores for r in kept]
        assert any("fitted or tuned on 160 of these documents" in n for n in applied.notes)
        applied.save(earlier := tmp_path / f"{again}.linmap")
    train = study.rows("train")
    with pytest.raises(InputError, match="on all of these documents"):
        run(rows.iloc[train], tmp_path, {n: v[train] for n, v in vectors.items()}, using=earlier)


def test_using_scores_new_texts_under_old_ids(unsplit, tmp_path):
    folder, rows, vectors, _ = unsplit
    new = rows.assign(text=rows["text"] + " again")
    assert run(new, tmp_path, vectors, using=folder / "s.linmap").counts["mentions"] == 600


def test_using_applies_only_the_maps_that_are_asked_for(small, tmp_path):
    options = {"vectors": small[1], "using": tmp_path / "s.linmap"}
    linmap.run("coref", small[0], vectors=small[1], maps=["ridge", "cca"]).save(options["using"])
    for asked, methods in ((None, {"ridge", "cca"}), (["ridge"], {"ridge"})):
        applied = linmap.run("coref", small[0], maps=asked, **options)
        assert {record.method for record in applied.maps.values()} == methods
        assert ("--maps ridge" in applied.command) == bool(asked)


def test_a_released_study_can_be_applied_to_its_own_file(sample_folder):
    released = Path(__file__).parents[2] / "release" / "coref.linmap"
    vectors = {name: sample_folder / f"m{name}.npy" for name in "ab"}
    applied = linmap.run("coref", sample_folder / "mentions.csv", vectors=vectors, using=released)
    for old in linmap.open_study(released).results:
        assert applied.result(old.name).scores["conll_f1"] == pytest.approx(old.scores["conll_f1"])


def test_every_metric_is_explained():
    assert all(metric.about for metric in TASK.metrics)
