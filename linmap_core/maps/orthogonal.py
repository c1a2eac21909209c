"""Orthogonal Procrustes: W = UVᵀ, where XᵀY = UΣVᵀ."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linmap_core.maps.linear import LinearMap
from linmap_core.maps.rows import TrainingRows, from_spans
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
        x = source.in_span
        gram = x.product(x) if self.rescale else None
        solved: list[tuple[Array, dict[str, Any]]] = []
        for target in targets:
            u, sigma, vt = np.linalg.svd(x.product(target.in_span), full_matrices=False)
            rotation = u @ vt
            if source.is_wide and target.is_wide:
                rotation = _completed(rotation, source.width, target.width)
            kept = 0.0 if gram is None else float(((gram @ u) * u).sum())
            factor = sigma.sum() / kept if kept > 0 else 1
            solved.append((factor * from_spans(rotation, source, target), {}))
        return solved


def _completed(rotation: Array, source_width: int, target_width: int) -> Array:
    """A rotation between the spans of the rows, extended to one between the whole spaces.

    The rows say nothing of the other directions. They are paired at random, since pairing them in
    order would leave them nearly in place, and so flatter a map between two related models.
    """
    known, random = len(rotation), np.random.default_rng(0)
    count = min(source_width, target_width) - known
    rows, columns = (
        known + random.permutation(width - known)[:count] for width in (source_width, target_width)
    )
    whole = np.zeros((source_width, target_width))
    whole[:known, :known] = rotation
    whole[rows, columns] = random.choice([-1, 1], count)
    return whole
