"""Orthogonal Procrustes: W = UVᵀ, where XᵀY = UΣVᵀ."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linmap_core.maps.linear import LinearMap
from linmap_core.maps.rows import TrainingRows
from linmap_core.spaces import Array


class OrthogonalMap(LinearMap):
    """The best rotation. Between spaces of different widths it also projects or embeds.

    `rescale` multiplies the rotation by the one factor that fits best, without which R² would
    mostly measure how the two spaces differ in length.
    """

    method = "orthogonal"

    def __init__(
        self, rescale: bool = True, steps: Sequence[str] = (), fit_intercept: bool = True
    ) -> None:
        self.rescale = rescale
        self.steps = steps
        self.fit_intercept = fit_intercept

    def _solve(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[tuple[Array, dict[str, Any]]]:
        gram = source.product(source) if self.rescale else None
        return [(_procrustes(source.product(target), gram), {}) for target in targets]


def _procrustes(cross: Array, gram: Array | None) -> Array:
    u, sigma, vt = np.linalg.svd(cross, full_matrices=False)
    kept = 0.0 if gram is None else float(((gram @ u) * u).sum())
    return np.asarray(u @ vt * (sigma.sum() / kept if kept > 0 else 1))
