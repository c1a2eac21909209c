import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from linmap_core.encoders import encode
from linmap_core.errors import InputError
from linmap_core.evaluation.protocols import HELD_OUT
from linmap_core.study import Selection, open_study
from linmap_core.study.views import Sweeps
from linmap_core.tasks.cognates.features import build_features
from linmap_core.tasks.cognates.folds import make_folds
from linmap_core.tasks.cognates.networks import CLASSIFIER_LAYERS, Training, train_network
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.pairs import build_pairs
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.views import CHOSEN, ScoredPairs
from linmap_core.tasks.registry import predictions_of
from linmap_core.tasks.runs import run_task

QUICK = {"classifiers": ["logistic"], "pair_specific": False, "device": "cpu"}


def f1(study, name):
    return study.result(name).scores["f1"]


@pytest.fixture(scope="module")
def saved(small_table, tiny_bert, tiny_gpt2, tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "small.linmap"
    options = {"features": "ed,ed-sc,ab-am-sm", "maps": "ridge,orthogonal,shared", "epochs": 3}
    run_task("cognates", small_table, models=[tiny_bert, tiny_gpt2], device="cpu", **options).save(
        path
    )
    return path


@pytest.fixture(scope="module")
def study(saved):
    return open_study(saved)


@pytest.mark.slow
def test_learned_correspondences_beat_edit_distances_and_every_baseline(study):
    assert f1(study, "ed-sc (logistic)") > f1(study, "ed (logistic)")
    assert f1(study, "chosen in the folds") > f1(study, "all-positive") + 0.2
    share = ScoredPairs.of(study).is_true.mean()
    assert f1(study, "all-positive") == pytest.approx(2 * share / (1 + share))
    assert {"edit-distance", "second-word"} <= {
        r.name for r in study.results if r.kind == "baseline"
    }


def test_any_local_model_is_source_and_target_of_word_and_sentence_maps(study):
    cells = {(r.source, r.method, r.variant) for r in study.results if r.kind == "mapped"}
    assert len(cells) == 2 * 3 * 2
    assert set(study.maps) | set(study.embeddings) <= set(ScoredPairs.of(study).names)


@pytest.mark.parametrize("name", ["tiny-bert → tiny-gpt2", "tiny-bert → tiny-gpt2 (shared)"])
def test_a_mapped_cosine_comes_from_a_map_that_saw_neither_word(study, name):
    items, pairs, fitted = study.tables["items"], ScoredPairs.of(study), study.judged_map(name)
    tested = pairs.frame[pairs.frame["fold"] == 0]
    seen = set(items["label"][items["split"] == "train"])
    assert not seen & {*tested["first_label"], *tested["second_label"]}
    a = fitted.transform(study.embeddings["tiny-bert"][tested["first"].to_numpy()])
    b = fitted.prepare_target(study.embeddings["tiny-gpt2"][tested["second"].to_numpy()])
    expected = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    np.testing.assert_allclose(pairs.scores(name)[tested.index], expected, atol=1e-5)


def test_ablations_cover_each_set_classifier_and_direction(study):
    table = study.tables["ablations"].query("classifier != 'baseline'")
    assert set(table["direction"]) == {"all", "asm-ben", "ben-asm", "asm-ben*", "ben-asm*"}
    assert len(table) == 3 * 2 * 5 + 3
    weights = study.tables["weights"].set_index(["feature_set", "feature"])["weight"]
    assert weights["ed", "spelling Levenshtein"] < 0 < weights["ed-sc", "sound match"]


@pytest.mark.parametrize("threshold", [None, 0.6])
def test_the_table_the_slider_the_lists_and_the_predictions_give_one_f1(study, threshold):
    for result in (result for result in study.results if result.threshold is not None):
        chosen = Selection.of(study, result.name, threshold).on_step()
        table = predictions_of(chosen)
        assert len(table) == study.counts["scored"]
        assert set(table["result"]) == {result.name}
        assert (table["label"] != table["predicted"]).sum() == len(chosen.wrong_pairs())
        swept = Sweeps.of(study).at(chosen.threshold).loc[result.name, "f1"]
        recounted = f1_score(table["label"], table["predicted"])
        assert [swept, recounted] == pytest.approx([chosen.scores()["f1"]] * 2), result.name


def test_predictions_hold_raw_scores_and_each_folds_cut(study):
    learned, native = (predictions_of(Selection.of(study, name)) for name in (CHOSEN, "tiny-bert"))
    assert (learned["predicted"] == (learned["probability"] >= learned["cut"])).all()
    assert (native["predicted"] == (native["cosine"] >= native["cut"])).all()
    assert "probability" not in native
    assert (learned.groupby("fold")["cut"].nunique() == 1).all()
    assert learned["cut"].nunique() > 1


def test_predictions_without_text_hold_no_word(study):
    table = predictions_of(Selection.of(study), text=False)
    assert table.to_csv().isascii()
    assert not {"gloss", "sentence_a"} & set(table)
    assert f1_score(table["label"], table["predicted"]) == pytest.approx(f1(study, CHOSEN))


def test_the_counts_are_the_files_and_the_finding_names_the_best_baseline(study, small_table):
    given = pd.read_csv(small_table)
    assert (study.counts["pairs"], study.counts["cognates"]) == (len(given), given["label"].sum())
    scored = 2 * len(given) + study.counts["generated_negatives"]
    assert study.counts["scored"] == scored == len(ScoredPairs.of(study).frame)
    floor = study.best("baseline")
    assert f"{floor.name} ({100 * floor.scores['f1']:.1f})" in study.finding
    assert study.winner("learned").basis == "chosen in the folds"
    assert study.winner("mapped").basis == "picked on test"


def test_predictions_keep_the_users_rows_and_columns(demo_rows, tmp_path):
    rows = demo_rows[::3].rename(columns={"word_b": "Bangla"})
    rows = rows.assign(id=[f"{n:03}" for n in range(len(rows))], word_a=rows["word_a"] + "।")
    rows = pd.concat([rows, rows[:1]], ignore_index=True).assign(predicted="mine")
    rows.to_csv(path := tmp_path / "own.csv", index=False)
    options = QUICK | {"models": [], "features": "ed", "negatives": "given"}
    study = run_task("cognates", path, columns={"word_b": "Bangla"}, **options)
    table = predictions_of(Selection.of(study))
    taken = {name: f"{name}_given" for name in ("predicted", "label", "pair_type")}
    kept = rows[:-1].rename(columns=taken)
    assert table[kept.columns].to_numpy().tolist() == kept.to_numpy().tolist() * 2
    assert table["word_b"].tolist() == kept["Bangla"].tolist() * 2
    assert table["direction"].tolist() == ["asm-ben"] * len(kept) + ["ben-asm"] * len(kept)


def test_a_data_frame_gives_the_study_of_its_file(small_table):
    options = QUICK | {"models": [], "features": "ed"}
    from_file = run_task("cognates", small_table, **options)
    assert run_task("cognates", pd.read_csv(small_table), **options).results == from_file.results


def test_overlapping_splits_are_named_wherever_scores_go(demo_rows, tmp_path):
    rows = demo_rows[::3].assign(split=lambda t: np.resize(["train", "test"], len(t)))
    rows["group"] = np.arange(len(rows)) // 4
    rows.to_csv(path := tmp_path / "split.csv", index=False)
    study = run_task("cognates", path, models=[], features="ed", **QUICK)
    assert "The given splits overlap" in study.finding
    assert "overlap" in predictions_of(Selection.of(study))["caveat"][0]


def test_a_typed_pair_gets_a_verdict_even_with_sounds_that_the_study_never_met(study):
    cloth, bengali = WordReader(study, 0).typed("কাপোৰ"), WordReader(study, 1)
    pairs = as_pairs([cloth, cloth], [bengali.typed("কাপড়"), bengali.typed("ঔষধ", "ʕøθ")])
    classifier = PairClassifier.of(study)
    near, far = classifier.probabilities(classifier.features(pairs))
    assert near > classifier.threshold > far
    assert "".join(classifier.aligned(pairs[1:])["b"]) == "ʕøθ"


def test_a_romanised_word_with_its_ipa_is_the_word_in_its_script(study, notes):
    assamese = WordReader(study, 0)
    assert assamese.typed("hat", "ɦat") == assamese.typed("হাত")
    assert assamese.typed("", "ɦat") == assamese.typed("হাত")
    assert "'হাত'" in notes[0]
    with pytest.raises(InputError, match="Type the word too"):
        assamese.typed("", "ɦatø")


@pytest.mark.parametrize(
    "typed", [("cloth",), ("ɦāt",), ("ｈａｔ",), ("θε",), ("हात", "ɦatø"), ("hāt", "ɦatø")]
)
def test_a_word_in_another_script_is_refused(study, typed):
    with pytest.raises(InputError, match=r"cannot be read as Assamese\. Write it in the script"):
        WordReader(study, 0).typed(*typed)


def test_a_study_keeps_its_own_sounds_and_refuses_new_words_if_the_rules_differ(study, notes):
    WordReader(study, 1).typed("নদীতে")
    assert not notes
    pairs = ScoredPairs.of(study).frame.replace(
        {"ipa_first": "a", "ipa_second": "a"}, "ɑ", regex=True
    )
    older = WordReader(replace(study, tables=ScoredPairs(pairs).stored()), 1)
    assert "ɑ" in older.typed("হাত").ipa
    assert not notes
    with pytest.raises(InputError, match="other rules"):
        older.typed("নদীতে")


@pytest.mark.slow
def test_a_verdict_needs_no_torch(saved):
    script = (
        "import sys; from linmap_core.study import open_study; s = open_study(sys.argv[1]);"
        "from linmap_core.tasks.cognates import pair_classifier as p, new_words as v;"
        "w = [v.WordReader(s, 0).typed('কাপ')]; p.PairClassifier.of(s).features(v.as_pairs(w, w));"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, saved], check=True)


def test_words_get_their_makers_pooling(sample_folder):
    model = str(Path(__file__).parents[2] / "encoders" / "first_release" / "model")
    options = QUICK | {"models": [model], "features": "b", "languages": "ipa,ipa"}
    study = run_task("cognates", sample_folder / "pairs.csv", **options)
    words = study.tables["items"]["label"].tolist()
    np.testing.assert_allclose(study.vectors("model"), encode(model, words).vectors, atol=1e-5)
    assert np.linalg.norm(study.vectors("model"), axis=1) == pytest.approx(1, abs=1e-2)


def test_a_model_that_gives_every_word_one_vector_is_refused(small_table, tiny_bert):
    with pytest.raises(InputError, match="same"):
        run_task("cognates", small_table, models=[f"{tiny_bert}@0:first"], **QUICK)


@pytest.mark.slow
def test_the_median_of_the_shuffled_draws_does_not_beat_all_positive(small_table, tiny_bert):
    options = QUICK | {"features": "ed,ed-dl-sc-b", "epochs": 1, "shuffle_labels": True}
    study = run_task("cognates", small_table, models=[tiny_bert], **options)
    draws = study.result(CHOSEN).control_draws
    assert (len(set(draws)), f1(study, CHOSEN)) == (5, np.median(draws))
    assert not any(study.beats_baselines(result) for result in study.results)


def test_a_folds_features_do_not_depend_on_its_test_labels(small_table):
    word_list = read_word_list(small_table)
    pairs = build_pairs(word_list, choose_lexicons(word_list))
    folds = make_folds(pairs, HELD_OUT, 0)
    fold = folds.folds[0]
    folds = replace(folds, folds=[fold])
    flipped = pairs.assign(label=pairs["label"] ^ fold.test)
    honest, spoilt = (
        build_features(given, folds, [], {"dl", "sc"}, HELD_OUT, Training(1, 128, 1, 0, "cpu"))
        for given in (pairs, flipped)
    )
    assert honest.table("dl-sc", fold).equals(spoilt.table("dl-sc", fold))


@pytest.mark.slow
def test_the_paper_protocol_lets_the_alignment_network_learn_even_shuffled_labels(
    small_table, tiny_gpt2
):
    options = QUICK | {"features": "dl", "epochs": 60, "shuffle_labels": True}
    study = run_task("cognates", small_table, models=[tiny_gpt2], protocol="paper", **options)
    assert f1(study, "dl (logistic)") > f1(study, "all-positive") + 0.25
    assert any("seen the test pairs" in note for note in study.notes)


def test_the_second_word_exposes_negatives_from_another_source(small_table, write):
    odd = write("odd.txt", *(f"{a}ঋ{b}ঔ" for a in "কগতদপবমন" for b in "কগতদপবমনলস"))
    study = run_task("cognates", small_table, models=[], lexicon=[odd, odd], features="ed", **QUICK)
    assert f1(study, "second-word") > f1(study, "all-positive") + 0.3


def test_the_command_is_repeatable_and_prints_its_scores(cli, small_table, tmp_path):
    words = ["cognates", small_table, "--models", "none", "--features", "ed", "--epochs", 2]
    words += ["--no-pair-specific", "--json", "--out", tmp_path / "s.linmap", "--force"]
    first, second = cli(*words).json, cli(*words).json
    assert first == second
    assert all(set(row["scores"]) == {"precision", "recall", "f1"} for row in first["results"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--features", "ed-x"], "has no part 'x'"),
        (["--features", "ed-m"], "needs two models"),
        (["--languages", "asm"], "takes two languages"),
        (["--lexicon", "one.txt"], "or two files"),
        (["--classifiers", "forest"], "--classifiers called 'forest'"),
    ],
)
def test_a_bad_option_exits_2(cli, small_table, options, message):
    done = cli("cognates", small_table, "--models", "none", *options)
    assert (done.code, message in done.err) == (2, True)


def rings():
    x = np.random.default_rng(0).normal(size=(600, 2))
    return x, (x**2).sum(axis=1) > 1.4, np.arange(600) < 400


def test_the_network_learns_what_no_line_can():
    x, y, fit = rings()
    logits = train_network(x, y, fit, ~fit, CLASSIFIER_LAYERS, Training(15, 128, 5, 0, "cpu"))
    assert ((logits > 0) == y)[~fit].mean() > 0.9
