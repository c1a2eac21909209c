"""Orthogonal Procrustes: W = UVᵀ, where XᵀY = UΣVᵀ."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from linmap_core.maps.linear import LinearMap, Solution
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.spans import from_spans
from linmap_core.maps.steps import narrowed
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
    ) -> list[Solution]:
        x = source.in_span
        gram = x.product(x) if self.rescale else None
        solved: list[Solution] = []
        for target in targets:
            u, sigma, vt = np.linalg.svd(x.product(target.in_span), full_matrices=False)
            kept = 0.0 if gram is None else float(((gram @ u) * u).sum())
            factor = sigma.sum() / kept if kept > 0 else 1.0
            beyond = _beyond_the_spans(source, target, factor)
            solved.append((from_spans(factor * u @ vt, source, target, beyond), {}))
        return solved


def _beyond_the_spans(source: TrainingRows, target: TrainingRows, scale: float) -> csr_array | None:
    """What extends a rotation between the spans of the rows to one between the whole spaces.

    The rows say nothing of the other directions. They are paired at random, since pairing them in
    order would leave them nearly in place, and so flatter a map between two related models.
    """
    if not (source.is_wide and target.is_wide):
        return None
    random = np.random.default_rng(0)
    shape = source.width - len(source), target.width - len(target)
    rows, columns = (random.permutation(width)[: min(shape)] for width in shape)
    signs = random.choice([-1, 1], min(shape))
    return csr_array((narrowed(scale * signs), (rows, columns)), shape)
