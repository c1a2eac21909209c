"""A space for both sides: x·Cx^-½·U·Σ^p ≈ y·Cy^-½·V·Σ^p, where Cx^-½·Cxy·Cy^-½ = UΣVᵀ."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.extmath import svd_flip

from linmap_core.errors import InputError
from linmap_core.maps.base import Learned
from linmap_core.maps.cca import principal_axes
from linmap_core.maps.linear import LinearMap, swapped_state
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.steps import narrowed
from linmap_core.spaces import Array, cosines

# The rows that are enough to measure `agreement_`.
_MOST_COMPARED = 4096


class SharedMap(LinearMap):
    """Both sides, whitened and turned onto the directions in which they agree.

    Ridge shrinks the source towards the mean and leaves the target its own noise, so mapped and
    native vectors never quite meet. Here each side loses what the other cannot see. Compare
    `transform(x)` with `prepare_target(y)`, never with `y`. Both are as wide as the narrower
    side, or as there are training rows if those are fewer.

    shrinkage: from 0 to 1, pulls both covariances towards a multiple of the identity.
    power: each direction is weighted by its canonical correlation to this power.
    """

    method = "shared"
    moves_target = True

    def __init__(
        self, shrinkage: float = 0.25, power: float = 2.0, steps: Sequence[str] = ()
    ) -> None:
        self.shrinkage = shrinkage
        self.power = power
        self.steps = steps

    @property
    def agreement_(self) -> float:
        """ρ, the mean cosine of a training row's two vectors in the shared space."""
        return float(self.arrays_["agreement"][0])

    def swapped(self) -> "SharedMap":
        """The same shared space, as the map from the target to the source."""
        state = swapped_state(self.state())
        return SharedMap(**self.get_params()).restore(state, self.target_, self.source_)

    def _learn(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Learned]:
        if not self.power >= 0:
            raise InputError(f"The power must be 0 or more, not {self.power}.")
        return [(self._both_sides(source, target), {}) for target in targets]

    def _both_sides(self, source: TrainingRows, target: TrainingRows) -> dict[str, Array]:
        whiten_source, whiten_target = self._whitening(source), self._whitening(target)
        covariance = source.in_span.product(target.in_span) / len(source)
        u, correlations, vt = np.linalg.svd(
            whiten_source.T @ covariance @ whiten_target, full_matrices=False
        )
        emphasis = (correlations / (correlations[0] or 1)) ** self.power
        weights = source.from_span(whiten_source @ u * emphasis)
        target_weights = target.from_span(whiten_target @ vt.T * emphasis)
        # A direction's sign is arbitrary. Fixing it lets two fits on the same rows agree.
        weights, flipped = svd_flip(weights, target_weights.T)
        target_weights = flipped.T
        some = slice(None, None, len(source) // _MOST_COMPARED + 1)
        agreement = cosines(source[some] @ weights, target[some] @ target_weights).mean()
        return {
            "weights": narrowed(weights),
            "intercept": narrowed(-source.mean @ weights),
            "target_weights": narrowed(target_weights),
            "target_intercept": narrowed(-target.mean @ target_weights),
            "agreement": np.array([agreement]),
        }

    def _whitening(self, rows: TrainingRows) -> Array:
        """C^-½, onto the principal axes."""
        axes, deviations = principal_axes(rows, self.shrinkage)
        return np.asarray(axes / deviations)
