"""Kernel density estimates of cosine similarity, and how much two of them overlap."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from linmap_core.spaces import Array

GRID_POINTS = 160
_MOST_REFINEMENT = 32
# How far past 1 a cosine in half precision may lie.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class Densities:
    """One curve for each pair type, over `grid`. The first type is the one to be told apart."""

    grid: Array
    curves: dict[str, Array]

    @classmethod
    def of(cls, values: Array, rows: dict[str, Array]) -> Self:
        """Over the range that the values take. `rows` holds each type's positions."""
        known = np.isfinite(values)
        if not known.all():
            rows = {kind: at[known[at]] for kind, at in rows.items()}
        low, high = (np.fmin.reduce(values), np.fmax.reduce(values)) if known.any() else (0, 1)
        margin = max((high - low) * 0.06, 1e-6)
        start, end = low - margin, high + margin
        if max(-low, high) <= 1 + _ROUNDING:
            # No cosine lies beyond 1, so no curve may.
            start, end = max(start, -1), min(end, 1)
            start, values = min(start, end - margin), values.clip(-1, 1)
        grid = np.linspace(start, end, GRID_POINTS)
        return cls(grid, {kind: kde(values[at], grid) for kind, at in rows.items() if len(at)})

    def overlaps(self) -> dict[str, float]:
        """The area that the first curve shares with each other: 0 is apart, 1 the same."""
        areas = {kind: curve / curve.sum() for kind, curve in self.curves.items()}
        first, *others = areas or [""]
        return {kind: float(np.minimum(areas[first], areas[kind]).sum()) for kind in others}


def kde(values: Array, grid: Array) -> Array:
    """A Gaussian estimate with Scott's bandwidth, on an even grid that covers the values.

    The values are spread linearly over bins, and the bins are smoothed by one convolution.
    """
    step = float(grid[1] - grid[0])
    count, centred = len(values), values - values.sum() / len(values)
    bandwidth = max(math.sqrt(centred @ centred / max(count - 1, 1)) * count**-0.2, step / 2)
    finer = min(math.ceil(6 * step / bandwidth), _MOST_REFINEMENT)
    step, bins = step / finer, (len(grid) - 1) * finer + 1
    place = (values - grid[0]) * (1 / step)
    left = place.astype(int)
    spill = np.bincount(left, place - left, bins + 1)
    mass = np.bincount(left, minlength=bins + 1) - spill
    mass[1:] += spill[:-1]
    reach = math.ceil(4.5 * bandwidth / step)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * step / bandwidth) ** 2)
    smooth = np.convolve(mass, kernel)[reach : reach + bins : finer]
    return np.asarray(smooth / (count * bandwidth * math.sqrt(math.tau)))


def rows_by_type(pairs: pd.DataFrame) -> dict[str, Array]:
    """The positions of each type's pairs, in the order in which the types first stand."""
    codes, kinds = pd.factorize(pairs["pair_type"])
    return {str(kind): np.flatnonzero(codes == code) for code, kind in enumerate(kinds)}


def densities(pairs: pd.DataFrame, names: Iterable[str]) -> dict[str, Densities]:
    """The curves of each space."""
    rows = rows_by_type(pairs)
    return {name: Densities.of(pairs[name].to_numpy(float), rows) for name in names}
