"""A study's names, verdicts and selections, on one that is small enough to check by eye."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

import linmap
from linmap_core.evaluation.metrics import Metric
from linmap_core.evaluation.sweeps import f1_sweep
from linmap_core.study import Result, Selection, Study
from linmap_core.study.results import random_control
from linmap_core.study.views import Items, JudgedPairs

NOISE = np.random.default_rng(0).normal(size=(4, 1000)) / 100


def scored(name, kind, f1, noise=None, **fields):
    return Result(name, kind, {"f1": f1}, draws=None if noise is None else f1 + noise, **fields)


def study_of(*results, **fields):
    metrics = [Metric("f1", "F1", unit="points")]
    return Study("pairs", "T", "f1", results=list(results), metrics=metrics, **fields)


def test_a_score_is_printed_by_its_unit_and_not_by_its_key():
    assert Metric("pearson_r", "r").shown(0.5) == "0.500"
    assert Metric("accuracy", "Accuracy", unit="points").shown(0.5) == "50.0"


@pytest.mark.parametrize(
    ("f1", "noise", "verdict", "sentence"),
    [
        (0.9, NOISE[2], True, "It clearly beats every baseline, of which the best is b (60.0)."),
        (0.61, NOISE[2], False, "It is not clearly better than the baseline b (60.0)."),
        (0.55, NOISE[2], False, "It is no better than the baseline b (60.0)."),
        (0.9, None, None, "It leads the best baseline, b (60.0), by a margin not tested."),
    ],
)
def test_the_sentence_says_what_the_verdict_is(f1, noise, verdict, sentence):
    own = scored("own", "mapped", f1, noise)
    others = scored("a", "baseline", 0.4, NOISE[0]), scored("b", "baseline", 0.6, NOISE[1])
    study = study_of(own, *others, scored("c", "baseline", 1, NOISE[3], applies_to=["another"]))
    assert (study.beats_baselines(own), study.against_baselines(own)) == (verdict, sentence)


def test_a_random_control_is_its_median_draw():
    own = scored("own", "mapped", 0.45)
    draws = [0.5, 0.1, 0.3, 0.2, 0.4]
    control = random_control(draws, float, lambda f1: scored("shuffled", "mapped", f1), ["own"])
    assert (control.kind, control.scores, control.control_draws) == ("baseline", {"f1": 0.3}, draws)
    sentence = study_of(own, control).against_control(own)
    assert sentence == "It lies above 4 of 5 shuffled controls, whose median is 30.0."


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("old->NEW", "Old → new"),
        ("Old -> new (ridge), mixed", "Old → new, mixed"),
        ("old→new (cca)", "Old → new (cca)"),
        ("new->old", "new → Old (cca)"),
    ],
)
def test_a_result_is_found_as_people_type_it(typed, name):
    methods = dict.fromkeys(["Old → new", "Old → new, mixed"], "ridge")
    methods |= dict.fromkeys(["Old → new (cca)", "new → Old (cca)"], "cca")
    study = study_of(*(scored(n, "mapped", 0.5, method=m) for n, m in methods.items()))
    assert study.result(typed).name == name
    with pytest.raises(linmap.InputError, match="It has: Old → new; Old → new, mixed"):
        study.result("old->other")


def test_a_pair_meets_its_folds_cut_until_a_threshold_is_picked():
    pairs = pd.DataFrame({"pair_type": ["same", "same", "other"], "first": 0, "second": [1, 2, 3]})
    judged = JudgedPairs.made(pairs, {"own": [0.4, 0.6, 0.5]}, {"own": [0.3, 0.7, 0.3]})
    items = Items(pd.DataFrame({"label": list("abcd"), "split": "test"}))
    result = scored("own", "learned", 0.5, threshold=0.3, threshold_from="median of the folds")
    study = study_of(result, tables=judged.stored() | items.stored())
    reported, picked = Selection.of(study), Selection.of(study, threshold=0.55)
    assert reported.accepted().tolist() == [True, False, True]
    assert reported.wrong_pairs()[["error", "second_label"]].to_numpy().tolist() == [
        ["false positive", "d"],
        ["false negative", "c"],
    ]
    assert picked.accepted().tolist() == [False, True, False]
    assert (reported.basis, picked.basis) == ("median of the folds", "picked on test")


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1), st.integers(0, 6))
def test_the_f1_sweep_agrees_with_scikit_learn(pairs, threshold):
    labels, values = map(np.array, zip(*pairs, strict=True))
    theirs = precision_recall_fscore_support(
        labels, values >= threshold, average="binary", zero_division=0
    )
    row = f1_sweep(labels, values, np.array([threshold])).iloc[0]
    assert list(row[["precision", "recall", "f1"]]) == pytest.approx(theirs[:3])
