"""Coreference studies of formats 1 and 2."""

from pathlib import Path

import pandas as pd
import pytest

import linmap
from linmap_core.spaces import cosines
from linmap_core.study import Selection
from linmap_core.study.views import JudgedPairs, Sweeps
from linmap_core.tasks.coref.scoring.metrics import score_labels
from linmap_core.tasks.coref.views import Mentions, links_of
from linmap_core.tasks.registry import errors_of

RELEASED = Path(__file__).parents[2] / "release"


@pytest.mark.parametrize(
    "file",
    [f"{folder}/coref{kind}.linmap" for folder in (".", "format_2") for kind in ("", "-paper")],
)
def test_every_result_recounts_and_its_tables_count_among_all_items(file):
    study = linmap.open_study(RELEASED / file)
    pairs, scored = JudgedPairs.of(study), Mentions.of(study).scored
    for result in (r for r in study.results if r.kind != "baseline"):
        table = linmap.predictions(study, result.name)
        labels = (pd.factorize(table[column])[0] for column in ("gold_cluster", "cluster"))
        recounted = score_labels(*labels)
        assert {key: result.scores[key] for key in ("b3_p", "conll_f1")} == pytest.approx(
            {key: recounted[key] for key in ("b3_p", "conll_f1")}
        )
        swept = Sweeps.of(study).at(result.threshold).loc[result.name]
        assert swept["clusters"] == result.counts["clusters"] == table["cluster"].nunique()
        assert errors_of(Selection.of(study, result.name))["first"].isin(scored).all()
        if result.kind != "learned":
            vectors, links = study.vectors(result.name), links_of(study, result.name)
            for rows, scores in ((links, links["score"]), (pairs.frame, pairs.scores(result.name))):
                found = cosines(vectors[rows["first"]], vectors[rows["second"]])
                assert found == pytest.approx(scores, abs=1e-4)


def test_a_mixed_space_becomes_a_result_with_the_interval_and_the_control():
    study = linmap.open_study(RELEASED / "format_2/coref.linmap")
    whole, mixed = study.result("a → b"), study.result("a → b, mixed")
    assert mixed.scores["conll_f1"] == whole.scores["mixed_conll_f1"]
    assert mixed.threshold == 0.759
    assert mixed.interval[0] < mixed.scores["conll_f1"] < mixed.interval[1]
    assert study.result("a → b, shuffled") in study.baselines(mixed)
    assert study.result("a → b, shuffled") not in study.baselines(whole)
    assert study.leader("mapped").mode == "mixed"
    assert not any(key.startswith("mixed") for key in study.tables)
