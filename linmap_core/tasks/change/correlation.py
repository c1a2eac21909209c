"""Spearman's ρ and partial ρ, for every resample of the words at once."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from linmap_core.spaces import Array

FEWEST_WORDS = 3


def spearman(first: Array, second: Array, weights: Array) -> Array:
    """ρ for each row of `weights`, which repeats the items. NaN where one side is constant."""
    a, b = (_centred_ranks(values, weights) for values in (first, second))
    spread = np.sqrt((weights * a * a).sum(axis=1) * (weights * b * b).sum(axis=1))
    return np.asarray((weights * a * b).sum(axis=1) / np.where(spread > 0, spread, np.nan))


def partial_spearman(first: Array, second: Array, given: Array, weights: Array) -> Array:
    """ρ of what is left of both sides' ranks, once the ranks of `given` are regressed out."""
    both, a, b = (spearman(*two, weights) for two in combinations((first, second, given), 2))
    left = (1 - a**2) * (1 - b**2)
    return np.asarray((both - a * b) / np.sqrt(np.where(left > 1e-12, left, np.nan)))


def _centred_ranks(values: Array, weights: Array) -> Array:
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    ties = np.add.reduceat(weights[:, order], starts, axis=1)
    ranks = ties.cumsum(axis=1) - ties / 2 - weights.sum(axis=1, keepdims=True) / 2
    return np.asarray(ranks[:, np.searchsorted(distinct, values)])


def correlation(gold: pd.Series, weights: Array, *orders: pd.Series) -> Array:
    """ρ of gold and one order of the words, or partial ρ given a second, for each row of weights.

    A word with no score is left out, never taken as 0. With too few words, ρ is NaN.
    """
    columns = np.array([gold, *(order.reindex(gold.index) for order in orders)], float)
    known = np.isfinite(columns).all(axis=0)
    if known.sum() < FEWEST_WORDS + len(orders) - 1:
        return np.full(len(weights), np.nan)
    true, order, *given = columns[:, known]
    if given:
        return partial_spearman(true, order, given[0], weights[:, known])
    return spearman(true, order, weights[:, known])


def mean_rho(pairs: Iterable[Array]) -> Array | None:
    """The mean of each pair of periods' ρ and its resamples. A pair with no ρ is left out."""
    defined = [rho for rho in pairs if np.isfinite(rho[0])]
    return np.mean(defined, axis=0) if defined else None
