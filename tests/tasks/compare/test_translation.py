import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.spaces import unit
from linmap_core.tasks.compare.dictionary import read_dictionary
from linmap_core.tasks.runs import run_task

RANDOM = np.random.default_rng(0)
EN, DE = ([f"{language}{row}" for row in range(600)] for language in ("en", "dé"))
X = (RANDOM.normal(size=(600, 12)) + 0.5).astype(np.float32)
Y = (X + 0.7 * RANDOM.normal(size=X.shape)) @ ortho_group.rvs(12, random_state=0)
# The first hundred words have a second translation, which lies as near as the first.
Y[500:] = Y[:100] + 0.3 * RANDOM.normal(size=(100, 12))
PAIRS = [(EN[i], DE[i]) for i in range(400)] + [(EN[i], DE[500 + i]) for i in range(100)]


def written(path, pairs):
    path.write_text("".join(f"{a} {b}\n" for a, b in pairs), "utf-8")
    return str(path)


@pytest.fixture
def files(tmp_path):
    np.savez(tmp_path / "en.npz", words=EN, vectors=X)
    np.savez(tmp_path / "de.npz", words=DE, vectors=Y)
    vectors = {name: str(tmp_path / f"{name}.npz") for name in ("en", "de")}
    return {"vectors": vectors, "dictionary": written(tmp_path / "en-de.txt", PAIRS)}


def test_precision_equals_a_direct_search_of_the_whole_vocabulary(files, tmp_path):
    asked = range(50, 200)
    test = [pair for pair in PAIRS if EN.index(pair[0]) in asked]
    absent = [("en0x", DE[0]), (EN[450], "nirgends")]
    given = written(tmp_path / "test.txt", test + absent)
    study = run_task("compare", **files, test_dictionary=given, maps=["orthogonal"])
    x, y = unit(X), unit(Y)
    a, b = np.array([(EN.index(s), DE.index(t)) for s, t in PAIRS if (s, t) not in test]).T
    centred = x[a] - x[a].mean(axis=0), y[b] - y[b].mean(axis=0)
    turn, size = orthogonal_procrustes(*centred)
    mapped = (x - x[a].mean(axis=0)) @ turn * size / (centred[0] ** 2).sum() + y[b].mean(axis=0)
    cosine = unit(mapped) @ y.T
    hubs = np.sort(cosine, axis=1)[:, -10:].mean(axis=1), np.sort(cosine, axis=0)[-10:].mean(axis=0)
    expected = {"coverage": 150 / 152}
    for prefix, scores in (("", cosine), ("csls_", 2 * cosine - hubs[0][:, None] - hubs[1])):
        for k in (1, 5, 10):
            found = {i: {(EN[i], DE[j]) for j in np.argsort(-scores[i])[:k]} for i in asked}
            expected[f"{prefix}precision{k}"] = np.mean([bool(f & {*test}) for f in found.values()])
    assert study.result("en → de (orthogonal)").scores == pytest.approx(expected)
    assert 0.2 < expected["precision1"] < expected["precision10"] < 1
    assert "200 training pairs have a test word as source, and were left out." in study.notes
    left_out = "2 of 502 pairs lack a word's vector, and were left out."
    assert f"{left_out} For example: 'en0x dé0', 'en450 nirgends'." in study.notes


def test_the_command_splits_by_source_word_chooses_on_dev_and_exports(files, tmp_path, cli):
    study = run_task("compare", **files)
    items = study.tables["items"]
    assert items.groupby("label")["split"].nunique().max() == 1
    assert study.winner("mapped").basis == "chosen on dev"
    assert study.beats_baselines(best := study.leader("mapped"))
    assert [r.scores["precision1"] < 0.05 for r in study.results if r.kind == "baseline"] == [
        True
    ] * 4
    out, table = tmp_path / "s.linmap", tmp_path / "p.csv"
    again = cli(*shlex.split(study.command)[1:], "--json", "--out", out).json
    assert [r["scores"] for r in again["results"]] == [r.scores for r in study.results]
    assert cli("export", out, "--predictions", table, "--html", tmp_path / "r.html").code == 0
    firsts = pd.read_csv(table).query("rank == 1")
    listed = [pair in PAIRS for pair in zip(firsts["word"], firsts["candidate"], strict=True)]
    assert firsts["correct"].tolist() == listed
    assert np.mean(listed) == pytest.approx(best.scores["csls_precision1"])


def test_no_test_word_reaches_the_map_or_the_choice(files):
    clean = run_task("compare", **files)
    rows = [EN.index(word) for word in clean.tables["items"]["label"].iloc[clean.rows("test")]]
    spoilt = X.copy()
    spoilt[rows] = RANDOM.normal(size=spoilt[rows].shape)
    np.savez(files["vectors"]["en"], words=EN, vectors=spoilt)
    study = run_task("compare", **files)
    assert study.leader("mapped").scores["precision1"] < 0.05
    for name in clean.maps:
        np.testing.assert_equal(study.map(name).state(), clean.map(name).state())
        assert study.result(name).dev_score == clean.result(name).dev_score


def test_a_shared_map_searches_the_target_words_in_its_own_space(files):
    study = run_task("compare", **files, maps=["shared", "orthogonal"])
    shared, turned = (study.result(name).scores["precision10"] for name in study.maps)
    assert shared == pytest.approx(turned, abs=0.15)


def test_a_line_with_one_word_is_counted_and_left_out(tmp_path):
    (tmp_path / "d.txt").write_text("cat Katze\ndog\nfox Fuchs\n")
    with pytest.warns(LinmapWarning, match="1 lines have only one word.*'dog'"):
        assert read_dictionary(tmp_path / "d.txt")["word"].tolist() == ["cat", "fox"]


@pytest.mark.parametrize(
    "content",
    [
        'cat Katze\ncat Kater\n"1,5" Tür\n',
        '\ufeffcat\tKatze\r\n\r\ncat  Kater \r\n"1,5" Tu\u0308r\r\ncat Katze',
    ],
)
def test_a_dictionary_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "d.txt").write_bytes(content.encode())
    pairs = read_dictionary(tmp_path / "d.txt").to_numpy().tolist()
    assert pairs == [["cat", "Katze"], ["cat", "Kater"], ['"1,5"', "Tür"]]


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([pair[::-1] for pair in PAIRS], {}, "languages swapped"),
        ([(a.upper(), b) for a, b in PAIRS], {}, "only 0 of 500 pairs"),
        ([*PAIRS[:9], ("ice cream", "Eis")], {}, "row 10: has 3 part"),
        (PAIRS, {"vectors": {"a": X, "b": Y}}, "no words"),
        (PAIRS, {"models": ["gpt2"]}, "takes no texts, models"),
    ],
)
def test_what_cannot_be_translated_says_why(files, tmp_path, pairs, options, message):
    written(tmp_path / "en-de.txt", pairs)
    with pytest.raises(InputError, match=message):
        run_task("compare", **files | options)
