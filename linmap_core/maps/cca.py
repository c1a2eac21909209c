"""Canonical correlation analysis: W = W_s · W_t⁻¹."""

from collections.abc import Sequence

import numpy as np

from linmap_core.errors import InputError
from linmap_core.maps.linear import LinearMap, Solution
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.spans import from_spans
from linmap_core.maps.steps import shrunk
from linmap_core.spaces import Array


class CCAMap(LinearMap):
    """Into the space where both sides correlate most, then out through the target's inverse.

    `shrinkage`, from 0 to 1, pulls both covariances towards a multiple of the identity. None
    estimates it from the data.
    """

    method = "cca"

    def __init__(
        self, shrinkage: float | None = None, steps: Sequence[str] = (), fit_intercept: bool = True
    ) -> None:
        self.shrinkage = shrinkage
        self.steps = steps
        self.fit_intercept = fit_intercept

    def _solve(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Solution]:
        source_axes, source_spread = principal_axes(source, self.shrinkage)
        whiten = source_axes / source_spread
        solved: list[Solution] = []
        for target in targets:
            axes, spread = principal_axes(target, self.shrinkage)
            cross = whiten.T @ source.in_span.product(target.in_span) @ (axes / spread)
            u, correlations, vt = np.linalg.svd(cross, full_matrices=False)
            # Directions with no correlation would be paired arbitrarily, so they are left out.
            live = correlations > 1e-6 * correlations[0]
            weights = whiten @ u[:, live] @ vt[live] @ (axes * spread).T
            solved.append((from_spans(weights, source, target), {}))
        return solved


def principal_axes(rows: TrainingRows, shrinkage: float | None) -> tuple[Array, Array]:
    """The axes as columns, in the span of the rows, and the shrunk deviation along each."""
    if shrinkage is not None and not 0 <= shrinkage <= 1:
        raise InputError(f"Shrinkage must lie between 0 and 1, not {shrinkage}.")
    values, axes = rows.in_span.spectrum
    return axes, np.sqrt(shrunk(values / len(rows), rows.width, len(rows), shrinkage))
