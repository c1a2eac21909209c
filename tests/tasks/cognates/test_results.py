import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from linmap_core.evaluation.resampling import Resamples
from linmap_core.tasks.cognates.classifiers import best_cut
from linmap_core.tasks.cognates.results import f1_estimate


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=1, max_size=20))
def test_the_best_cut_has_the_highest_f1_that_scikit_learn_finds(rows):
    labels, values = np.array([r[0] for r in rows]), np.array([r[1] / 10 for r in rows])
    cut, f1 = best_cut(labels, values)
    best = max(f1_score(labels, values >= value, zero_division=0) for value in set(values))
    assert [f1, f1_score(labels, values >= cut, zero_division=0)] == pytest.approx([best, best])


def test_repeating_a_groups_pairs_does_not_narrow_the_interval():
    labels, said = np.random.default_rng(0).random((2, 200)) < 0.5
    once = f1_estimate(labels, said, Resamples(range(200), "groups"))
    doubled = Resamples(np.arange(400) % 200, "groups")
    twice = f1_estimate(np.tile(labels, 2), np.tile(said, 2), doubled)
    np.testing.assert_allclose(once.draws, twice.draws)
    assert once.interval[0] < once.value < once.interval[1]
