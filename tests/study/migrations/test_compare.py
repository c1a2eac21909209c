from pathlib import Path

import pytest

import linmap
from linmap_core.study import Selection, open_study
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.registry import errors_of, predictions_of

RELEASE = Path(__file__).parents[2] / "release"


@pytest.mark.parametrize("name", ["compare.linmap", "format_2/compare.linmap"])
def test_an_old_comparison_has_its_pairs_predictions_and_errors(name):
    study = open_study(RELEASE / name)
    selection = Selection.of(study)
    assert selection.name in JudgedPairs.of(study)
    assert {r.method for r in study.baselines(selection.result)} >= {"mean", "shuffled"}
    answers = predictions_of(selection)
    assert answers["top1"].mean() == pytest.approx(selection.result.scores["top1"])
    assert len(errors_of(selection)) == (answers["top1"] < 1).sum()


def test_an_old_comparison_by_a_dictionary_has_its_translations():
    selection = Selection.of(open_study(Path(__file__).with_name("compare-dictionary.linmap")))
    firsts = predictions_of(selection).query("rank == 1")
    assert firsts["correct"].mean() == pytest.approx(selection.result.scores["csls_precision1"])
    assert selection.study.tables["items"]["label"][firsts["item"]].tolist() == [*firsts["word"]]
    assert selection.study.winner("mapped").basis == "chosen on dev"


def test_an_old_comparison_of_bare_vectors_gives_no_model_its_row_numbers_as_texts():
    assert open_study(RELEASE / "compare.linmap").extras["has_text"]
    with pytest.raises(linmap.InputError, match="vectors with no texts"):
        linmap.run("compare", Path(__file__).with_name("compare-vectors.linmap"), models=["minilm"])
