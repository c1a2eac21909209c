"""Resampling, comparing, choosing and sampling pairs."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from linmap_core.errors import LinmapWarning
from linmap_core.evaluation.comparison import beats, draws_below, median_draw, paired_differences
from linmap_core.evaluation.resampling import Estimate, Resamples, interval
from linmap_core.evaluation.splits import pairs_within
from linmap_core.evaluation.winners import pick

VALUES = np.random.default_rng(0).normal(size=200)


def estimates(*columns):
    resamples = Resamples(range(200), "rows")
    return [Estimate(column.mean(), resamples.means(column)) for column in columns]


def test_an_interval_is_scipys():
    theirs = bootstrap([VALUES], np.mean, method="percentile", rng=1).confidence_interval
    assert interval(estimates(VALUES)[0].draws) == pytest.approx(theirs, abs=0.015)


def test_copies_of_a_unit_do_not_narrow_the_interval():
    copied = Resamples(np.arange(200).repeat(9), "stories").means(VALUES.repeat(9))
    assert np.allclose(copied, estimates(VALUES)[0].draws)


@given(st.lists(st.integers(0, 9), min_size=2, max_size=40).filter(lambda u: len(set(u)) > 1))
def test_sums_are_those_of_the_weighted_rows(units):
    resamples, values = Resamples(units, "words"), VALUES[: 2 * len(units)].reshape(-1, 2)
    assert np.allclose(resamples.sums(values), resamples.weights() @ values)


def test_few_units_get_a_note_and_one_gets_no_interval():
    with pytest.warns(LinmapWarning, match="whole stories. With only 3, they are rough"):
        Resamples("aabc", "stories")
    with pytest.warns(LinmapWarning, match="cannot be computed"):
        assert interval(Resamples("aaa", "stories").means(np.arange(3))) is None


def test_a_steady_small_lead_beats_and_a_noisy_larger_one_does_not():
    noise = np.random.default_rng(1).normal(size=200)
    base, steady, noisy = estimates(VALUES, VALUES + 0.01, VALUES + noise - noise.mean() + 0.05)
    assert (beats(steady, [base]), beats(noisy, [base]), beats(base, [base])) == (
        True,
        False,
        False,
    )
    assert beats(steady, [base, noisy]) is False
    found = paired_differences({"base": base, "steady": steady, "noisy": noisy})
    assert [(d.first, d.second) for d in found if d.is_real] == [("steady", "base")]


def test_without_draws_a_lead_proves_nothing():
    assert beats(Estimate(0.9), [Estimate(0.1)]) is None
    assert beats(Estimate(0.1), [Estimate(0.9)]) is False


def test_a_control_is_its_median_draw():
    draws = [0.9, 0.1, 0.4, 0.2, 0.5]
    assert (draws[median_draw(draws)], draws_below(0.5, draws)) == (0.4, 3)


def test_a_winner_says_what_it_was_picked_on():
    test = {"a": 0.9, "b": 0.1}
    assert str(pick(test, {"a": 0.2, "b": 0.3})) == "b (chosen on dev)"
    assert str(pick(test, {})) == "a (picked on test)"
    assert str(pick({"a": 0.9}, {})) == "a"


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(0, 99))
def test_a_large_enough_sample_holds_every_pair_once(groups, seed):
    found = pairs_within(np.array(groups), 99, np.random.default_rng(seed))
    every = [(a, b) for a, b in combinations(range(len(groups)), 2) if groups[a] == groups[b]]
    assert sorted(map(tuple, np.sort(found, axis=1).tolist())) == every
