"""`linmap coref` from end to end."""

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.errors import InputError
from linmap_core.spaces import cosines
from linmap_core.study import Selection
from linmap_core.study.views import Sweeps
from linmap_core.tasks.coref.predictions import clusters_as_conll
from linmap_core.tasks.coref.views import links_of, tree_of


def test_planted_clusters_survive_a_map_and_the_baselines_do_not_find_them(small, cli):
    table, vectors = small
    flags = [word for name, path in vectors.items() for word in ("--vectors", f"{name}={path}")]
    found = cli("coref", table, *flags, "--maps", "ridge,orthogonal", "--json").json
    scores = {r["name"]: r["scores"]["conll_f1"] for r in found["results"]}
    kinds = ["baseline"] * 3 + ["native"] * 2 + ["mapped"] * 8 + ["baseline"] * 6
    assert [r["kind"] for r in found["results"]] == kinds
    assert scores["clean"] == scores["clean → turned"] == scores["turned → clean (orthogonal)"] == 1
    assert max(scores[name] for name in ("all-in-one", "singletons", "same-lemma")) < 0.6


def test_test_labels_change_no_threshold_and_no_map(small, mention_rows, tmp_path):
    rows, tested = mention_rows.copy(), mention_rows["split"] == "test"
    rows.loc[tested, "cluster"] = np.random.default_rng(0).permutation(rows["cluster"][tested])
    rows.to_csv(tmp_path / "shuffled.csv", index=False)
    options = {"vectors": small[1], "learn": ["map"], "linkage": "average", "group_documents": True}
    a, b = (linmap.run("coref", path, **options) for path in (small[0], tmp_path / "shuffled.csv"))
    assert [r.threshold for r in a.results] == [r.threshold for r in b.results]
    assert np.array_equal(a.map("clean → turned").weights_, b.map("clean → turned").weights_)
    assert np.array_equal(a.arrays["weights"], b.arrays["weights"])
    assert a.result("clean").scores != b.result("clean").scores


def test_the_sliders_row_at_the_tuned_threshold_is_the_reported_score(
    small, tiny_bert, tiny_wide_bert
):
    study = linmap.run(
        "coref", small[0], models=[tiny_bert, tiny_wide_bert], linkage="average", maps="ridge"
    )
    swept = [result for result in study.results if result.kind != "baseline"]
    assert len(swept) == 12
    for result in swept:
        row = Sweeps.of(study).at(result.threshold).loc[result.name]
        assert row["conll_f1"] == pytest.approx(result.scores["conll_f1"])
        assert result.threshold_from == "dev-tuned"


def test_the_paper_protocol_marks_mentions_fixes_lambda_and_says_so(
    small, tiny_bert, tiny_wide_bert
):
    study = linmap.run("coref", small[0], models=[tiny_bert, tiny_wide_bert], protocol="paper")
    mapped = study.result("tiny-bert → tiny-wide")
    assert study.embeddings["tiny-bert"].space.pooling == "span marked"
    assert study.map(mapped.name).alpha_ == 1
    assert mapped.threshold in (0.6, 0.75, 0.95)
    assert mapped.threshold_from == "picked on test"


def test_mentions_with_no_gold_are_still_clustered(small, mention_rows, tmp_path):
    mention_rows.drop(columns=["cluster", "split"]).to_csv(tmp_path / "bare.csv", index=False)
    study = linmap.run("coref", tmp_path / "bare.csv", vectors=small[1], threshold=0.99)
    assert len(set(tree_of(study, "clean").cut(0.99))) == mention_rows["cluster"].nunique()
    assert "no gold clusters" in study.finding


def test_exported_clusters_score_as_the_study_says(small, cli, tmp_path):
    study = linmap.run("coref", small[0], vectors=small[1], threshold=0.1)
    study.save(tmp_path / "s.linmap")
    for name in ("gold", "clean"):
        cli("export", tmp_path / "s.linmap", "--conll", tmp_path / name, "--result", name)
    scored = cli("score", tmp_path / "gold", tmp_path / "clean", "--json").json
    assert 0 < scored["conll_f1"] < 1
    assert scored == pytest.approx(study.result("clean").scores)
    for name, result in (("gold", None), ("clean", "clean")):
        bare = clusters_as_conll(study, result and Selection.of(study, result), text=False)
        assert not any(word in bare for word in ("quake", "race", "again", "began"))
        (tmp_path / f"bare {name}").write_text(bare)
    for key in ("gold", "bare gold"):
        assert cli("score", tmp_path / key, tmp_path / "bare clean", "--json").json == scored


@pytest.mark.parametrize("scale", [1e19, 1e-19])
def test_no_score_depends_on_the_scale_of_a_space(small, tmp_path, scale):
    clean = np.load(small[1]["clean"])
    noisy = clean + np.random.default_rng(0).normal(0, 0.7, clean.shape)
    scores = []
    for factor in (1, scale):
        np.save(tmp_path / "noisy.npy", noisy * factor)
        vectors = {"noisy": str(tmp_path / "noisy.npy"), "turned": small[1]["turned"]}
        study = linmap.run("coref", small[0], vectors=vectors, learn=["map"], linkage="average")
        scores.append({result.name: result.scores["conll_f1"] for result in study.results})
    assert 0.3 < scores[0]["noisy"] < 1
    assert scores[1] == pytest.approx(scores[0])


def test_a_space_that_is_constant_on_the_chosen_mentions_is_refused(small, mention_rows, tmp_path):
    vectors = np.load(small[1]["clean"])
    vectors[mention_rows["split"] == "test"] = 1
    np.save(tmp_path / "flat.npy", vectors)
    with pytest.raises(InputError, match="All vectors of flat are the same"):
        linmap.run("coref", small[0], vectors={"flat": tmp_path / "flat.npy"}, protocol="paper")


def test_vectors_whose_words_are_in_another_order_are_refused(small, mention_rows, tmp_path):
    words = [row.text[row.start : row.end] for row in mention_rows.itertuples()]
    np.savez(tmp_path / "v.npz", words=words[1:] + words[:1], vectors=np.load(small[1]["clean"]))
    with pytest.raises(InputError, match=r"row 1: is 'ended', where .* has 'began'"):
        linmap.run("coref", small[0], vectors={"v": tmp_path / "v.npz"})


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--threshold", "2"], "between -1 and 1"),
        (["--linkage", "ward"], "single, average"),
        (["--learn", "tree"], "bi-encoder"),
        (["--learn", "map", "--protocol", "paper"], "no training split"),
        (["--using", "demo-cognates"], "not a held-out coreference study"),
        (["--using", "demo-coref", "--linkage", "average"], "Leave out --linkage"),
        (["--using", "demo-coref", "--maps", "cca"], "has no cca map. Its maps are: ridge"),
        (["--models", "no/such-model"], "cannot be found or reached"),
    ],
)
def test_a_bad_option_exits_2_with_its_cause(small, cli, flags, cause):
    finished = cli("coref", small[0], *flags)
    assert finished.code == 2
    assert cause in finished.err


@pytest.mark.slow
def test_ecbplus_gives_the_known_baselines(public_data):
    study = linmap.run("coref", "ecbplus", models=[], group_documents=True)
    assert study.result("all-in-one").scores["muc_f1"] == pytest.approx(0.7081, abs=5e-5)
    assert study.result("singletons").scores["b3_f1"] == pytest.approx(0.6228, abs=5e-5)
    assert study.result("same-lemma").scores["conll_f1"] == pytest.approx(0.62, abs=0.01)
    assert study.result("same-lemma [grouped]").scores["conll_f1"] > 0.74


def test_a_data_frame_is_a_mention_table_and_vectors_are_joined_by_id(small, mention_rows):
    rows = mention_rows.assign(mention_id=[f"m{n}" for n in mention_rows.index])
    vectors = pd.DataFrame({"id": rows["mention_id"], "vector": list(np.load(small[1]["clean"]))})
    study = linmap.run("coref", rows, vectors={"clean": vectors.sample(frac=1, random_state=0)})
    assert study.result("clean").scores["conll_f1"] == 1


def test_a_map_that_moves_both_sides_is_judged_on_the_vectors_that_the_study_gives(small):
    study = linmap.run("coref", small[0], vectors=small[1], maps="shared")
    mixed = study.result("clean → turned (shared), mixed")
    vectors, links = study.vectors(mixed.name), links_of(study, mixed.name)
    assert mixed.scores["conll_f1"] == 1
    found = cosines(vectors[links["first"]], vectors[links["second"]])
    assert found == pytest.approx(links["score"], abs=1e-5)


def test_overlapping_splits_are_said_in_the_finding_and_the_predictions(small, mention_rows):
    rows = mention_rows.assign(cluster=mention_rows["cluster"].str[-1])
    study = linmap.run("coref", rows, vectors=small[1])
    assert "24 of 24 test mentions share a gold cluster" in study.finding
    assert "overlap" in linmap.predictions(study)["caveat"][0]
