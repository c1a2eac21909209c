"""Scores by threshold, and the stops at which a slider shows them exactly."""

import numpy as np
import pandas as pd

from linmap_core.spaces import Array


def slider_step(spread: float) -> float:
    """The power of ten that divides a range into 200 to 2,000 steps."""
    return float(f"1e{np.floor(np.log10(max(spread, 1e-4) / 200)):.0f}")


def slider_stops(values: Array) -> Array:
    """The multiples of the step, from below the least value to above the greatest."""
    step = slider_step(float(np.ptp(values)))
    ends = np.ceil(values.min() / step) - 1, np.floor(values.max() / step) + 2
    return np.round(np.arange(*ends) * step, 10)


def changing_rows(sweep: pd.DataFrame) -> pd.DataFrame:
    """The sweep without rows that repeat the scores above them. The last stays, for the range."""
    scores = sweep.drop(columns="threshold")
    kept = (scores != scores.shift()).any(axis=1) | (np.arange(len(sweep)) == len(sweep) - 1)
    return sweep[kept].reset_index(drop=True)


def f1_of_counts(right: Array, accepted: Array, true: Array) -> dict[str, Array]:
    """`precision`, `recall` and `f1`. `right` counts the pairs that are accepted and true.

    Precision is 0 where nothing is accepted.
    """
    return {
        "precision": right / np.maximum(accepted, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(accepted + true, 1),
    }


def f1_scores(labels: Array, accepted: Array) -> dict[str, float]:
    """`precision`, `recall` and `f1` of one decision a pair. Both arrays are boolean."""
    scores = f1_of_counts((labels & accepted).sum(), accepted.sum(), labels.sum())
    return {key: float(score) for key, score in scores.items()}


def f1_sweep(labels: Array, values: Array, thresholds: Array) -> pd.DataFrame:
    """`f1_scores` for each `threshold`, which accepts the values at or above it."""

    def reaching(some: Array) -> Array:
        return len(some) - np.searchsorted(np.sort(some), thresholds)

    scores = f1_of_counts(reaching(values[labels]), reaching(values), labels.sum())
    return pd.DataFrame({"threshold": thresholds, **scores})
