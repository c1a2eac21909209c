"""Home's answer says what the study's scores say."""

import numpy as np
import pytest

from linmap_core.evaluation.metrics import Metric
from linmap_core.plots.scores import ranked_rows, score_chart
from linmap_core.plots.survival import survival
from linmap_core.study import Result, Study

NOISE = np.random.default_rng(0).normal(size=(4, 1000)) * 0.01


def study(mapped, target=0.8, baseline=0.5):
    def result(number, name, kind, score, **ends):
        return Result(name, kind, {"f1": score}, draws=score + NOISE[number], **ends)

    results = [
        result(0, "a", "native", 0.7, source="a", target="a"),
        result(1, "b", "native", target, source="b", target="b"),
        result(2, "a → b", "mapped", mapped, source="a", target="b"),
        result(3, "same lemma", "baseline", baseline),
    ]
    return Study("coref", "Toy", "f1", results=results, metrics=[Metric("f1", "F1", unit="points")])


@pytest.mark.parametrize(
    ("mapped", "kept", "verdict"),
    [
        (0.6, "keeps 75% of b's own F1: 60.0 against 80.0, a loss of 20.0.", "It clearly"),
        (0.79, "79.0 against 80.0, a loss of 1.0 that could be chance.", "It clearly beats"),
        (0.9, "90.0 in F1, against b's 80.0: a gain of 10.0.", "It clearly beats"),
        (0.51, "a loss of 29.0.", "It is not clearly better"),
        (0.3, "a loss of 50.0.", "It is no better"),
    ],
)
def test_the_sentences_follow_the_paired_differences(mapped, kept, verdict):
    found = survival(study(mapped))
    assert found.kept.startswith("a, mapped into the space of b,")
    assert found.kept.endswith(kept)
    assert found.verdict.startswith(verdict)


def test_the_picture_has_the_scores_of_the_sentences():
    bars = survival(study(0.6)).chart().select_traces({"type": "bar"})
    scores = {row: score for bar in bars for row, score in zip(bar.y, bar.x, strict=True)}
    assert scores == pytest.approx({0: 70, 1: 60, 2: 80, 3: 50})


def test_another_way_of_scoring_stands_apart_with_its_control_which_sets_no_bar():
    toy = study(0.6)
    toy.results += [
        Result("whole", "mapped", {"f1": 0.95}, mode="whole", may_lead=False),
        Result("its control", "baseline", {"f1": 0.9}, applies_to=["whole"]),
    ]
    rows = ranked_rows(toy)
    assert [row.name for row in rows] == ["b", "a", "a → b", "same lemma", "whole", "its control"]
    assert rows[-1].group == rows[-2].group != rows[0].group
    assert [line.x0 for line in score_chart(rows, toy.metric()).layout.shapes] == [50]
