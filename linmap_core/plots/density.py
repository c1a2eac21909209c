"""Kernel density estimates of cosine similarity, and how much two of them overlap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.spaces import Array

GRID_POINTS = 160
_MOST_REFINEMENT = 32


@dataclass(frozen=True)
class Densities:
    """One curve for each pair type, over `grid`. The first type is the one to be told apart."""

    grid: Array
    curves: dict[str, Array]

    def overlaps(self) -> dict[str, float]:
        """The area that the first curve shares with each other: 0 is apart, 1 the same."""
        areas = {kind: curve / curve.sum() for kind, curve in self.curves.items()}
        first, *others = areas or [""]
        return {kind: float(np.minimum(areas[first], areas[kind]).sum()) for kind in others}


def kde(values: Array, grid: Array) -> Array:
    """A Gaussian estimate with Scott's bandwidth, on an even grid that covers the values.

    The values are spread linearly over bins, and the bins are smoothed by one convolution.
    """
    step = grid[1] - grid[0]
    bandwidth = float(values.std(ddof=1)) * len(values) ** -0.2 if len(values) > 1 else 0
    bandwidth = max(bandwidth, step / 2)
    finer = min(int(np.ceil(6 * step / bandwidth)), _MOST_REFINEMENT)
    step, bins = step / finer, (len(grid) - 1) * finer + 1
    place = np.clip((values - grid[0]) / step, 0, bins - 1)
    left = place.astype(int)
    mass = np.bincount(left, 1 - (place - left), bins + 1)
    mass += np.bincount(left + 1, place - left, bins + 1)
    reach = int(np.ceil(4.5 * bandwidth / step))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * step / bandwidth) ** 2)
    smooth = np.convolve(mass, kernel)[reach : reach + bins : finer]
    return np.asarray(smooth / (len(values) * bandwidth * np.sqrt(2 * np.pi)))


def densities(similarities: pd.DataFrame, name: str) -> Densities:
    """The curves of one space, over the range that its own cosines take."""
    values = similarities[name].to_numpy(float)
    codes, kinds = pd.factorize(similarities["pair_type"])
    known = np.isfinite(values)
    low, high = (values[known].min(), values[known].max()) if known.any() else (0, 1)
    margin = max((high - low) * 0.06, 1e-6)
    grid = np.linspace(low - margin, high + margin, GRID_POINTS)
    samples = {str(kind): values[known & (codes == code)] for code, kind in enumerate(kinds)}
    return Densities(grid, {kind: kde(own, grid) for kind, own in samples.items() if len(own)})
