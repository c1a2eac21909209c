"""Clusters as a table."""

import json
from pathlib import Path

import pandas as pd
import pytest

import linmap
from linmap_core.errors import InputError
from linmap_core.study.views import Sweeps
from linmap_core.tasks.coref.scoring.metrics import score_labels


def conll_f1(table):
    sides = (pd.factorize(table[column])[0] for column in ("gold_cluster", "cluster"))
    return score_labels(*sides)["conll_f1"]


def test_the_users_ids_and_columns_stay_with_their_rows(small, mention_rows, tmp_path, cli):
    rows = mention_rows.rename(columns={"doc_id": "Article"})
    rows = rows.assign(id=[f"{n:04}" for n in rows.index], Mention="mine")
    rows.to_csv(tmp_path / "m.csv", index=False)
    options = {"vectors": small[1], "columns": {"doc_id": "Article"}}
    linmap.run("coref", tmp_path / "m.csv", **options).save(tmp_path / "s.linmap")
    assert cli("export", tmp_path / "s.linmap", "--predictions", tmp_path / "p.csv").code == 0
    table = pd.read_csv(tmp_path / "p.csv", dtype={"id": str})
    ours = ["doc_id", "start", "end", "mention", "cluster", "sentence", "gold_cluster"]
    assert list(table) == [*ours, "Article", "split", "id", "own_Mention", "result", "threshold"]
    tested = rows[rows["split"] == "test"].reset_index(drop=True)
    kept = ["Article", "start", "end", "id"]
    assert table[kept].equals(tested[kept])
    assert list(table["mention"]) == [r.text[r.start : r.end] for r in tested.itertuples()]
    assert conll_f1(table) == 1


def test_a_mixed_space_is_exported_by_its_label(fresh_study):
    study = fresh_study("coref")
    result = max(
        (r for r in study.results if r.mode == "mapped"),
        key=lambda r: abs(r.scores["conll_f1"] - r.scores["mixed_conll_f1"]),
    )
    table = linmap.predictions(study, result.name.replace(" → ", "->") + ", mixed")
    assert conll_f1(table) == pytest.approx(result.scores["mixed_conll_f1"])
    with pytest.raises(InputError, match="no result called"):
        linmap.predictions(study, f"{result.source}, mixed")


def test_any_result_of_a_released_study_gives_the_clusters_that_were_scored():
    study = linmap.open_study(Path(__file__).parents[2] / "release" / "coref.linmap")
    for result in study.results:
        table = linmap.predictions(study, result.name)
        assert conll_f1(table) == pytest.approx(result.scores["conll_f1"])
    on_slider = Sweeps.of(study).at(0.5).loc["a → b", "conll_f1"]
    assert conll_f1(linmap.predictions(study, "a->b", 0.5)) == pytest.approx(on_slider)
    assert linmap.predictions(study).equals(linmap.predictions(study, "b"))
    with pytest.raises(InputError, match="between -1 and 1"):
        linmap.predictions(study, "a", 75)
    with pytest.raises(InputError, match="has no threshold"):
        linmap.predictions(study, "same-lemma", 0.5)


def test_mention_json_keeps_its_ids_and_token_numbers(tmp_path):
    objects = [
        {"doc_id": doc, "mention_id": f"0{n}", "coref_chain": n % 2, "tokens_number": [n % 2]}
        | {"mention_context": ["fire", "flood"], "note": {0: "half \ud83d"}.get(n)}
        for n, doc in enumerate("baab")
    ]
    (tmp_path / "test.json").write_text(json.dumps(objects))
    study = linmap.run("coref", tmp_path / "test.json", models=[], protocol="paper")
    table = linmap.predictions(study, "same-lemma")
    assert list(table)[7:11] == ["mention_id", "coref_chain", "tokens_number", "note"]
    assert list(table["mention_id"]) == ["00", "01", "02", "03"]
    assert list(table["doc_id"] + " " + table["mention"])[:2] == ["b fire", "a flood"]
    assert list(table["tokens_number"]) == ["[0]", "[1]"] * 2
    assert list(table["note"]) == ["half ?", "", "", ""]


def test_predictions_without_text_hold_no_word_and_still_recount(
    small, mention_rows, cli, tmp_path
):
    study = linmap.run("coref", mention_rows.assign(note="secret"), vectors=small[1], threshold=0.1)
    study.save(tmp_path / "s.linmap")
    flags = "--predictions", tmp_path / "p.csv", "--no-text"
    assert cli("export", tmp_path / "s.linmap", *flags).code == 0
    written = (tmp_path / "p.csv").read_text()
    assert not any(word in written for word in ("quake", "race", "began", "secret"))
    table = pd.read_csv(tmp_path / "p.csv")
    assert conll_f1(table) == pytest.approx(study.result(table["result"][0]).scores["conll_f1"])
