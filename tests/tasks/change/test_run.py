import gzip
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from linmap import predictions
from linmap_core.errors import InputError
from linmap_core.files import DEMO_STUDIES
from linmap_core.study import Selection, open_study
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.change import evidence
from linmap_core.tasks.change.options import PRESETS, ChangeOptions
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import ranked_words
from linmap_core.tasks.registry import errors_of
from linmap_core.tasks.runs import run_task

RELEASED = Path(__file__).parents[2] / "release"
PAIR = PeriodPair("1900", "2000")


def gold_of(world, measures="change"):
    return {"gold": world / "gold.tsv", "gold_measures": measures}


def write_vectors(study, folder, scale=1):
    for period in PAIR:
        rows = zip(study.tables["items"]["label"], study.embeddings[period].vectors, strict=True)
        lines = [" ".join([word, *map(str, vector * scale)]) for word, vector in rows]
        (folder / f"{period}.vec").write_text("\n".join(lines))


@pytest.mark.parametrize("name", ["ort-16-forms", "cca-16-forms"])
def test_either_map_finds_the_planted_order(study, name):
    assert study.result(name).scores["spearman"] > 0.89
    assert study.result(name).interval is not None
    assert ranked_words(study, name, PAIR).index[0] == "flipped"


def test_each_ranking_has_its_own_control_of_several_shuffles(study):
    controls = {
        "ort-16-forms": "shuffled periods",
        "cca-16-forms": "cca-16-forms, shuffled periods",
    }
    for name, control in controls.items():
        baselines = {result.name for result in study.baselines(study.result(name), "spearman")}
        assert baselines == {"no alignment", "change in frequency", control}
        own = study.result(control)
        assert study.result(name).scores["control_spearman"] == own.scores["spearman"]
        assert len(own.control_draws) == 5
    assert study.finding.startswith("ort-16-forms (the default) ranks")
    assert "of 5 shuffled controls" in study.finding


def test_predictions_rank_the_words_and_flag_as_many_as_the_slider(study):
    table = predictions(study)
    assert table.iloc[0][["word", "periods", "rank"]].tolist() == ["flipped", "1900 : 2000", 1]
    assert table["change"].tolist() == ranked_words(study, "ort-16-forms", PAIR)["change"].tolist()
    name = "1900 → 2000 (cca)"
    for row in study.tables["sweeps"].query("result == @name").iloc[::4].itertuples():
        assert predictions(study, name, row.threshold)["flagged"].sum() == row.flagged_words
    with pytest.raises(InputError, match="no ranking called 'no alignment'"):
        predictions(study, "no alignment", None)


@pytest.mark.parametrize("which", ["fresh", "change.linmap", "format_2/change-usages.linmap"])
def test_every_view_of_a_pair_of_periods_flags_the_words_beyond_noise(which, study):
    study = study if which == "fresh" else open_study(RELEASED / which)
    selection = Selection.of(study, study.presentation.opening)
    table = predictions(study, selection.name)
    assert table["flagged"].any()
    assert table["flagged"].equals(table["beyond_noise"])
    at_line = selection.scores()
    assert at_line["flagged_words"] == table["flagged"].sum() == len(errors_of(selection))
    is_target = JudgedPairs.of(study).frame["pair_type"] == "target word"
    assert (~selection.accepted())[is_target].sum() == table["flagged"].sum()
    beside = Selection.of(study, selection.name, selection.threshold + selection.step).on_step()
    flagged = predictions(study, selection.name, beside.threshold)["flagged"]
    assert beside.scores()["flagged_words"] == flagged.sum()


@pytest.mark.parametrize("date", ["{}", "{}-03-21", "21.03.{}", "3/21/{} 10:30", "{}0321"])
def test_a_table_of_dated_texts_gives_what_its_folder_does(date, world, quick, tmp_path):
    rows = [
        (date.format(path.stem), line)
        for path in sorted((world / "periods").iterdir())
        for line in path.read_text("utf-8").splitlines()
    ]
    data = frame = pd.DataFrame(rows, columns=["Date", "Text"])
    if date != "{}":
        frame.to_csv(data := tmp_path / "texts.csv", sep=";", index=False)
    options = quick | {"runs": 1, "control": False, "maps": ["orthogonal"]} | gold_of(world)
    found, wanted = (run_task("change", source, **options) for source in (data, world / "periods"))
    pd.testing.assert_frame_equal(found.tables["changes"], wanted.tables["changes"])


def test_a_date_with_no_full_year_is_refused_by_its_row(tmp_path, cli):
    (tmp_path / "t.csv").write_text("date,text\n1990-01-02,One.\n01/02/03,Two.\n")
    refused = cli("change", tmp_path / "t.csv")
    assert (refused.code, "t.csv, row 3: date is '01/02/03'" in refused.err) == (2, True)


def test_without_text_a_ranking_is_refused_and_the_finding_names_no_word(world, quick):
    found = run_task("change", world / "periods", **quick | {"runs": 1, "maps": ["orthogonal"]})
    assert "flipped" in found.finding
    assert "flipped" not in found.finding.without_text
    with pytest.raises(InputError, match="--no-text"):
        predictions(found, text=False)


def test_the_command_exports_predictions(study, cli, tmp_path):
    study.save(tmp_path / "s.linmap")
    assert cli("export", tmp_path / "s.linmap", "--predictions", tmp_path / "p.csv").code == 0
    table = pd.read_csv(tmp_path / "p.csv")
    assert list(table)[:4] == ["word", "periods", "change", "rank"]
    assert table["rank"].is_monotonic_increasing
    rho = spearmanr(table["gold"], -table["rank"])[0]
    assert rho == pytest.approx(study.result("ort-16-forms").scores["spearman"])


def test_a_warm_start_leaves_the_periods_aligned_and_still_finds_the_change(study, world, quick):
    options = quick | {"runs": 1, "control": False, "lemmatise": ["none"]}
    preset = "cca-300-pre-/post-trained"
    warm = run_task("change", world / "periods", preset=preset, **gold_of(world), **options)
    assert warm.primary.name == "cca-16-forms-pre-/post-trained"
    assert study.result("no alignment").scores["top1"] < 0.1
    assert warm.result("no alignment").scores["top1"] > 0.5
    assert predictions(warm)["word"][0] == "flipped"


def test_a_target_missing_from_a_period_is_listed_and_not_scored(study):
    result = study.result("ort-16-forms")
    assert study.tables["missing"].to_numpy().tolist() == [["newcomer", "1900", 0]]
    assert result.details["pairs"][str(PAIR)]["missing"] == ["newcomer"]
    assert result.scores["coverage"] == pytest.approx(5 / 6)
    assert "newcomer" not in set(study.tables["changes"]["word"])
    assert "newcomer in 1900" in " ".join(study.notes)


def test_only_the_word_that_moved_stands_out_from_the_noise(study):
    excess = ranked_words(study, "ort-16-forms", PAIR)["excess"]
    assert excess["flipped"] > 0.3
    assert excess["still"] < 0.01


def test_periods_have_their_own_seeds_so_one_text_twice_is_not_aligned(world, tmp_path, quick):
    for name in ("1", "2"):
        shutil.copy(world / "periods" / "1900.txt", tmp_path / f"{name}.txt")
    twins = run_task("change", tmp_path, **quick | {"runs": 1, "control": False})
    assert twins.headline == "top1"
    assert twins.result("no alignment").scores["top1"] < 0.1
    assert twins.result("ort-16-forms").scores["top1"] > 0.3


@pytest.mark.slow
def test_gzipped_text_and_an_empty_cache_give_the_same_study(
    study, world, tmp_path, quick, empty_cache
):
    for path in (world / "periods").iterdir():
        (tmp_path / "gz").mkdir(exist_ok=True)
        (tmp_path / "gz" / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    again = run_task("change", tmp_path / "gz", **gold_of(world), **quick)
    pd.testing.assert_frame_equal(again.tables["changes"], study.tables["changes"])


def test_gold_similarities_turn_the_sign(study, world, quick):
    turned = run_task("change", world / "periods", **gold_of(world, "similarity"), **quick)
    assert turned.results[0].scores["spearman"] == pytest.approx(
        -study.results[0].scores["spearman"]
    )


def test_the_stated_command_rebuilds_the_study(study, cli, tmp_path):
    printed = cli(*shlex.split(study.command)[1:], "--json", "--out", tmp_path / "s.linmap").json
    assert [r["scores"] for r in printed["results"]] == [r.scores for r in study.results]
    assert printed["counts"]["words"] == 5
    reopened = open_study(tmp_path / "s.linmap")
    pd.testing.assert_frame_equal(
        ranked_words(reopened, "cca-16-forms", PAIR),
        ranked_words(study, "cca-16-forms", PAIR),
    )


def test_a_word_has_neighbours_a_path_and_sentences_in_each_period(study):
    for period, home in (("1900", 80), ("2000", 0)):
        near = evidence.neighbours(study, "flipped", period, 3)["word"]
        assert all(min(d := abs(int(w[1:]) - home), 120 - d) < 5 for w in near if w[0] == "w")
    assert evidence.neighbours(study, "newcomer", "1900").empty
    assert len(evidence.neighbours(study, "newcomer", "2000")) == 10
    path = evidence.word_path(study, "flipped", "cca")
    assert path["period"][path["is_word"]].tolist() == ["1900", "2000"]
    usages = study.tables["usages"].query("word == 'flipped'")
    assert [u.context[u.start : u.end].lower() for u in usages.itertuples()] == ["flipped"] * 6


def test_held_out_words_meet_only_after_alignment(study):
    points = evidence.before_and_after(study, PAIR, "orthogonal", 30)
    medians = points.groupby("view")["cosine"].median()
    assert medians["before"] < 0.5 < 0.9 < medians["after"]


def test_periods_are_the_spaces_of_the_shared_tables(study):
    name = "1900 → 2000 (cca)"
    assert (study.result(name).source, study.result(name).target) == PAIR
    assert study.vectors(name).shape == study.embeddings["2000"].shape
    pairs = JudgedPairs.of(study)
    means = pd.Series(pairs.scores(name)).groupby(pairs.frame["pair_type"]).mean()
    assert means["same word"] > means["target word"] > means["random"]
    sweep = study.tables["sweeps"].query("result == @name")
    assert sweep["flagged_words"].iloc[[0, -1]].tolist() == [0, 5]
    assert len(errors_of(Selection.of(study, name, threshold=2))) == 5
    assert study.tables["items"].query("label == 'flipped'")["split"].item() == "test"


@pytest.mark.slow
def test_several_widths_combine_into_the_main_result(world, quick):
    options = quick | {"widths": [12, 16], "runs": 1, "combine": True, "maps": ["cca"]}
    combined = run_task("change", world / "periods", **gold_of(world), **options)
    assert combined.primary.name == "cca-12to16-agg-forms"
    names = ("cca-12to16-agg-forms", "cca-12-forms", "cca-16-forms")
    both, narrow, wide = (ranked_words(combined, name, PAIR)["order"] for name in names)
    np.testing.assert_allclose(both.sort_index(), (narrow + wide).sort_index() / 2, rtol=1e-6)


@pytest.mark.parametrize(
    ("preset", "method", "lemmatise", "widths"),
    [
        ("cca-150-OT", "cca", "targets", (150, 150)),
        ("ort-200-OT", "orthogonal", "targets", (200, 200)),
        ("cca-100to220-agg", "cca", "all", (100, 220)),
        ("cca-100to500-agg", "cca", "all", (100, 500)),
        ("cca-300-pre-/post-trained", "cca", "all", (300, 300)),
    ],
)
def test_a_preset_is_a_set_of_values_that_options_override(preset, method, lemmatise, widths):
    options = ChangeOptions.of(preset=preset, epochs=9)
    assert (options.maps, options.lemmatise, options.epochs) == ((method,), (lemmatise,), 9)
    assert (options.widths[0], options.widths[-1]) == widths
    assert PRESETS[preset]["epochs"] == 5


def test_a_preset_runs_on_usages_under_its_own_name(usage_table):
    found = run_task("change", usage_table, preset="cca-150-OT", min_count=1)
    assert found.primary.name == "cca-150-OT"
    assert "hardly align" in " ".join(found.notes)


def test_pretrained_files_of_different_widths_align(study, world, tmp_path):
    words = study.tables["items"]["label"]
    for period, extra in (("1900", 0), ("2000", 4)):
        vectors = np.pad(study.embeddings[period].vectors, ((0, 0), (0, extra)))
        lines = [" ".join([w.upper(), *map(str, v)]) for w, v in zip(words, vectors, strict=True)]
        header = f"{len(lines)} {vectors.shape[1]}"
        (tmp_path / f"{period}.vec").write_text("\n".join([header, *lines]))
    files = {period: tmp_path / f"{period}.vec" for period in PAIR}
    for found in (
        run_task("change", tmp_path, **gold_of(world)),
        run_task("change", vectors=files, **gold_of(world)),
    ):
        assert found.result("ort-20").scores["spearman"] > 0.89
        assert evidence.before_and_after(found, PAIR, "cca", 5)["view"].unique().tolist() == [
            "after"
        ]


def test_only_training_word2vec_needs_gensim(
    study, world, usage_table, tiny_bert, tmp_path, cli, monkeypatch
):
    def without_gensim(name, find=metadata.distribution):
        return find(name.replace("gensim", "absent-package"))

    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.setattr(metadata, "distribution", without_gensim)
    write_vectors(study, tmp_path)
    for found in (
        run_task("change", tmp_path),
        run_task("change", usage_table, models=[tiny_bert]),
        run_task("change", world / "periods", models=[tiny_bert], usages=2, **gold_of(world)),
    ):
        assert "gensim" not in found.versions
    refused = cli("change", world / "periods")
    assert (refused.code, "needs gensim" in refused.err) == (2, True)
    assert "gensim" in study.versions


def test_an_encoder_scores_usage_tables_by_layer_measure_and_dimensions(usage_table, tiny_bert):
    found = run_task(
        "change", usage_table, models=[tiny_bert], layers=[1, 2], dimensions=["standardised", "raw"]
    )
    assert len([r for r in found.results if not r.source]) == 8
    assert found.primary.name == "tiny-bert@1, standardised, prototype"
    table = ranked_words(found, found.primary.name, PeriodPair("1", "2"))
    assert (set(table.index[:2]), table.index[-1]) == ({"ee", "ff"}, "aa")
    assert table["excess"]["ff"] > 0 > table["excess"]["aa"]
    assert ((table["low"] <= table["change"]) & (table["change"] <= table["high"])).all()
    assert list(found.embeddings) == ["1", "2"]


def test_dev_words_choose_an_encoders_layer_dimensions_and_measure(
    tmp_path, usage_table, tiny_bert
):
    (tmp_path / "gold.tsv").write_text("aa\t0\ncc\t2\nff\t5\n")
    (tmp_path / "dev.tsv").write_text("bb\t1\ndd\t3\nee\t4\n")
    gold = gold_of(tmp_path) | {"dev_gold": tmp_path / "dev.tsv"}
    found = run_task("change", usage_table, models=[tiny_bert], layers=[1, 2], combine=True, **gold)
    rankings = [r for r in found.results if r.kind == "native" and not r.source]
    assert len(rankings) == 12
    assert rankings[0].name == "tiny-bert@1-2, standardised, prototype"
    best = max(rankings, key=lambda r: r.scores["dev_spearman"])
    assert str(found.winner("native")) == f"{best.name} (chosen on dev)"
    assert found.result("1 ↔ 2 (tiny-bert)").part_of == best.name
    assert found.counts == {"periods": 2, "words": 3, "dev_words": 3, "usages": 120}


def test_an_encoder_that_gives_every_usage_one_vector_is_refused(tmp_path, tiny_bert):
    rows = [f"aa\t{period}\taa {n}\t0:2" for period in "12" for n in range(3)]
    header = "lemma\tgrouping\tcontext\tindexes_target_token"
    (tmp_path / "uses.tsv").write_text("\n".join([header, *rows]))
    with pytest.raises(InputError, match="constant space"):
        run_task("change", tmp_path / "uses.tsv", models=[f"{tiny_bert}@0"])


@pytest.mark.parametrize("scale", [1e-9, 1e19])
def test_a_compact_study_of_oddly_scaled_vectors_has_the_same_words(study, world, tmp_path, scale):
    write_vectors(study, tmp_path, scale)
    found = run_task("change", tmp_path, compact=True, **gold_of(world))
    assert predictions(found)["word"][0] == "flipped"
    near = (evidence.neighbours(own, "still", "1900")["word"].tolist() for own in (found, study))
    assert next(near) == next(near)


def test_an_encoder_samples_usages_from_corpora_and_can_keep_no_text(world, tiny_bert, quick):
    models = [tiny_bert, "word2vec"]
    found = run_task(
        "change", world / "periods", models=models, usages=8, examples=0, **gold_of(world), **quick
    )
    usages = found.tables["usages"]
    assert usages.groupby(["word", "period"]).size().tolist() == [8] * 11
    assert set(usages["context"]) == {""}
    assert {r.variant for r in found.results if r.source} == {"word2vec", "tiny-bert"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--lemmatise", "all"], "--language"),
        (["--language", "xx"], "no lemmatiser"),
        (["--widths", "wide"], "whole numbers"),
        (["--widths", "0"], "between 2 and"),
        (["--dictionaries", "best"], "no dictionary"),
        (["--preset", "cca-1"], "cca-150-OT"),
        (["--models", "xlm-r"], "--targets"),
        (["--min-count", "9999"], "lower --min-count"),
        (["--periods", "1900,1950"], "nothing belongs"),
    ],
)
def test_bad_options_exit_2_with_the_remedy(cli, world, arguments, message):
    finished = cli("change", world / "periods", *arguments)
    assert finished.code == 2
    assert message in finished.err


def test_gold_that_does_not_say_what_it_measures_needs_the_option(cli, world):
    finished = cli("change", world / "periods", "--gold", world / "gold.tsv")
    assert finished.code == 2
    assert "--gold-measures" in finished.err


def test_the_demo_holds_vectors_and_scores_but_no_sentences():
    demo = open_study(DEMO_STUDIES / "change.linmap")
    assert list(demo.embeddings) == ["1790-1869", "1870-1932", "1933-2021"]
    assert demo.tables["usages"].empty
    assert len(demo.tables["changes"]) > 10_000
