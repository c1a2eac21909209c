import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from linmap_core.errors import InputError
from linmap_core.maps import pairs
from linmap_core.study import Selection, open_study
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.compare import run as module
from linmap_core.tasks.compare.texts import read_texts
from linmap_core.tasks.registry import errors_of, predictions_of
from linmap_core.tasks.runs import run_task

RANDOM = np.random.default_rng(0)
A = RANDOM.normal(size=(200, 8)).astype(np.float32)
B = (A @ RANDOM.normal(size=(8, 12)) + 0.01 * RANDOM.normal(size=(200, 12)) + 3).astype(np.float32)
NOISE = RANDOM.normal(size=(200, 150)).astype(np.float32)
WORDS = [f"word{chr(97 + i % 26)}{i}" for i in range(200)]


def test_a_linear_relation_is_found_and_the_controls_are_not(tmp_path, cli):
    np.save(tmp_path / "a.npy", A)
    np.save(tmp_path / "b.npy", B)
    files = [word for n in "ab" for word in ("--vectors", f"{n}={tmp_path / n}.npy")]
    out = tmp_path / "s.linmap"
    printed = cli("compare", *files, "--maps", "ridge,cca", "--json", "--out", out).json
    scores = {result["name"]: result["scores"] for result in printed["results"]}
    assert printed["counts"]["rows"] == 40
    assert len(scores["a → b"]) == 8
    assert min(scores["a → b"].values()) > 0.98
    for control in ("mean of b", "a → b, shuffled", "a → b (cca), shuffled"):
        assert scores[control]["r2"] < 0.05
        assert scores[control]["top1"] < 0.2
    assert scores["mean of b"]["top1"] == pytest.approx(1 / 40)
    study = open_study(out)
    judged = JudgedPairs.of(study)
    cosines = judged.scores("a → b")
    assert cosines[judged.is_true].mean() > cosines[~judged.is_true].mean() + 0.2
    again = cli(*shlex.split(printed["command"])[1:], "--json", "--out", out, "--force").json
    assert again["results"] == printed["results"]


def test_the_shuffled_control_is_the_median_of_its_draws_and_the_winner_is_picked_on_test():
    study = run_task("compare", vectors={"a": A, "b": B}, maps=["ridge", "orthogonal"])
    for name in study.maps:
        control = study.result(f"{name}, shuffled")
        assert len(set(control.control_draws)) == 5
        assert control.scores["r2"] == pytest.approx(np.median(control.control_draws))
        assert study.beats_baselines(study.result(name), "top1")
    assert "(picked on test)" in study.finding
    assert study.named_counts() == {"training rows": 160, "test rows": 40, "spaces": 2}


def test_the_finding_says_when_no_map_at_all_did_best():
    twin = NOISE + RANDOM.normal(size=NOISE.shape)
    study = run_task("compare", vectors={"a": NOISE[:60], "twin": twin[:60]})
    assert study.finding.endswith("no map (1.000).")
    assert "It is no better than the baseline" in study.finding
    unrelated = run_task("compare", vectors={"a": A, "noise": NOISE})
    assert "better than the baseline" in unrelated.finding


def test_noise_fits_only_under_the_paper_protocol():
    vectors = {"noise": NOISE, "b": B}
    assert run_task("compare", vectors=vectors).result("noise → b").scores["r2"] < 0.05
    paper = run_task("compare", vectors=vectors, protocol="paper")
    assert paper.result("noise → b").scores["r2"] > 0.6
    assert "fitted on" in paper.finding


def test_files_with_words_are_joined_by_word_and_the_rest_is_counted(tmp_path):
    np.savez(tmp_path / "a.npz", words=WORDS, vectors=A)
    np.savez(tmp_path / "b.npz", words=WORDS[:49:-1], vectors=B[:49:-1])
    study = run_task(
        "compare", vectors={"a": tmp_path / "a.npz", "b": tmp_path / "b.npz"}, limit=100
    )
    assert study.tables["items"]["label"].tolist() == WORDS[50:150]
    assert study.result("a → b").scores["top1"] == 1
    assert "50 of 200 rows have no vector in b, and were left out." in study.notes


def test_a_repeated_text_cannot_stand_on_both_sides():
    study = run_task("compare", [*WORDS[:150], *WORDS[:49], ""], vectors={"a": A, "b": B})
    assert study.tables["items"]["label"].tolist() == WORDS[:150]
    np.testing.assert_array_equal(study.embeddings["b"].vectors, B[:150])


def test_spaces_of_one_width_are_also_scored_with_no_map():
    study = run_task("compare", vectors={"a": A, "twin": A + 0.001})
    assert study.result("a as twin, no map").scores["top1"] == 1


def test_training_rows_on_disk_give_the_same_map_and_a_sampled_study(monkeypatch):
    whole = run_task("compare", vectors={"a": A, "b": B})
    monkeypatch.setattr(pairs, "IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(module, "MOST_KEPT_TRAIN", 30)
    sampled = run_task("compare", vectors={"a": A, "b": B}, compact=True)
    assert len(sampled.tables["items"]) == len(sampled.embeddings["a"]) == 70
    np.testing.assert_allclose(
        sampled.map("a → b").weights_, whole.map("a → b").weights_, atol=1e-2
    )


def test_a_compact_study_refits_the_map_that_was_scored(tmp_path):
    run_task("compare", vectors={"a": A, "n": NOISE}, steps=["standardise"], compact=True).save(
        tmp_path / "s"
    )
    study = open_study(tmp_path / "s")
    held = [study.embeddings[name][study.rows("test")] for name in ("n", "a")]
    assert study.map("n → a").score(*held) == pytest.approx(
        study.result("n → a").scores["r2"], 1e-3
    )


def test_a_spreadsheet_then_its_study_layer_against_layer(tmp_path, tiny_bert, tiny_gpt2):
    pd.DataFrame({"Text ": WORDS[:40], "label": "x"}).to_excel(tmp_path / "t.xlsx", index=False)
    first = run_task("compare", tmp_path / "t.xlsx", models=[tiny_bert, tiny_gpt2])
    first.save(tmp_path / "first.linmap")
    layers = run_task("compare", tmp_path / "first.linmap", layers=True).tables["layers"]
    assert len(layers) == 9
    top = layers.set_index(["source_layer", "target_layer"]).loc[2, 2]
    assert top["r2"] == pytest.approx(first.result("tiny-bert → tiny-gpt2").scores["r2"], abs=0.02)


def test_a_translation_column_is_a_second_space_only_when_asked_for(tmp_path, tiny_bert):
    frame = pd.DataFrame({"text": WORDS[:20], "translation": WORDS[20:40], "de": WORDS[40:60]})
    frame.to_csv(tmp_path / "t.csv")
    assert "translation" not in read_texts(tmp_path / "t.csv").rows
    study = run_task(
        "compare", tmp_path / "t.csv", models=[tiny_bert], columns={"translation": "de"}
    )
    assert list(study.embeddings) == ["tiny-bert text", "tiny-bert de"]


def test_a_text_file_is_a_text_a_line(tmp_path):
    (tmp_path / "t.txt").write_bytes(b'One, two\r\n\r\n"Three\r\n')
    assert read_texts(tmp_path / "t.txt").rows["text"].tolist() == ["One, two", '"Three']


def test_sib200_is_aligned_and_keeps_its_splits(public_data):
    rows = read_texts("sib200").rows
    assert rows["split"].value_counts().to_dict() == {"train": 701, "test": 204, "dev": 99}
    # This letter is Assamese only.
    assert (
        rows["text"].str.contains("ৰ").mean()
        > 0.9
        > 0.1
        > rows["translation"].str.contains("ৰ").mean()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Nothing to compare"),
        ({"vectors": {"a": A}}, "needs two spaces"),
        ({"vectors": {"a": A, "b": B[:-1]}}, "b: has 199 rows, and a has 200"),
        ({"vectors": {"a": A[:5], "b": B[:5]}}, "5 usable rows"),
        ({"vectors": {"a": A, "b": 0 * B}}, "vectors of b are the same"),
        ({"vectors": {"a": A}, "models": ["gpt2"]}, "Models need texts"),
        ({"vectors": {"a": A, "b": B}, "layers": True}, "needs two models"),
        ({"vectors": {"a": A, "b": B}, "steps": ["bleach"]}, "--steps called"),
    ],
)
def test_what_cannot_be_compared_says_why(options, message):
    with pytest.raises(InputError, match=message):
        run_task("compare", **options)


def test_the_predictions_are_the_test_rows_and_give_the_top_1():
    study = run_task("compare", WORDS, vectors={"a": A, "b": B + 3 * NOISE[:, :12]}, compact=True)
    selection = Selection.of(study, "a->b")
    table = predictions_of(selection)
    assert sorted(table["text"]) == sorted(WORDS[row] for row in study.rows("test"))
    first = (table["nearest"] == table["text"]).mean()
    assert 0 < first == study.result("a → b").scores["top1"] < 1
    assert len(errors_of(selection)) == round(40 * (1 - first))
    assert "word" not in predictions_of(selection, text=False).to_csv()
    with pytest.raises(InputError, match="those of a map"):
        predictions_of(Selection.of(study, "mean of b"))


def test_repeated_rows_of_noise_explain_nothing():
    order = RANDOM.permutation(500) % 100
    study = run_task("compare", vectors={"noise": NOISE[order], "b": B[order]})
    assert study.result("noise → b").scores["r2"] < 0.05
    assert study.tables["items"].groupby(order)["split"].nunique().max() == 1
    assert not study.overlap


def test_texts_that_differ_only_in_case_or_spacing_stay_on_one_side():
    texts = WORDS[:100] + [f"{word[:2]} {word[2:]}".upper() for word in WORDS[:100]]
    splits = run_task("compare", texts, vectors={"a": A, "b": B}).tables["items"]["split"]
    assert splits[:100].tolist() == splits[100:].tolist()


def test_given_splits_that_overlap_are_named_in_the_finding_and_the_exports():
    texts = WORDS[:190] + [word.upper() for word in WORDS[:10]]
    frame = pd.DataFrame({"text": texts, "split": ["train"] * 160 + ["test"] * 40})
    study = run_task("compare", frame, vectors={"a": A, "b": B})
    assert "The given splits overlap: 10 of 40 test rows" in study.finding
    for table in (study.scores(), predictions_of(Selection.of(study))):
        assert table["caveat"].str.contains("splits overlap").all()


def test_a_dataframe_holds_texts_and_vectors_and_another_is_joined_by_id():
    frame = pd.DataFrame({"id": range(500, 700), "text": WORDS, "embedding": list(A)})
    other = pd.DataFrame({"source": "x.pdf", "id": range(500, 700), "vector": list(B)})[::-1]
    study = run_task("compare", frame, vectors={"a": frame, "b": other})
    expected = run_task("compare", WORDS, vectors={"a": A, "b": B})
    assert study.scores().equals(expected.scores())


def test_a_shared_map_is_scored_in_its_own_space():
    study = run_task("compare", vectors={"a": A, "b": B}, maps=["shared", "ridge"])
    fitted, rows = study.map("a → b (shared)"), study.rows("test")
    expected = r2_score(
        fitted.prepare_target(B[rows]), fitted.transform(A[rows]), multioutput="variance_weighted"
    )
    assert study.result("a → b (shared)").scores["r2"] == pytest.approx(expected, abs=1e-4)
    assert study.beats_baselines(study.result("a → b (shared)"), "top1")
