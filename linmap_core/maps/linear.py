"""Maps that are one matrix and one offset."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linmap_core.maps.base import Learned, Map
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.spans import SpanWeights
from linmap_core.maps.steps import narrowed
from linmap_core.spaces import Array

# Weights of shape (source width, target width), and the values that were chosen for parameters.
Solution = tuple[Array | SpanWeights, dict[str, Any]]
# What a map's state calls each part of the source's side, and the same part of the target's.
_TARGET_NAMES = {
    "weights": "target_weights",
    "intercept": "target_intercept",
    "source": "target",
    "source_profile": "target_profile",
}


class LinearMap(Map):
    """y ≈ x · `weights_` + `intercept_`, after `steps` have prepared each side.

    A subclass writes only `_solve`. One that sets `moves_target` writes `_learn` instead, and gives
    `target_weights` and `target_intercept` beside `weights` and `intercept`.
    """

    @property
    def weights_(self) -> Array:
        """Shape (source width, target width)."""
        return np.asarray(self.arrays_["weights"])

    @property
    def intercept_(self) -> Array:
        """Shape (target width,)."""
        return self.arrays_["intercept"]

    def _solve(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Solution]:
        """For each target: weights of shape (source width, target width), and tuned values."""
        raise NotImplementedError

    def _learn(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Learned]:
        learned: list[Learned] = []
        solved = self._solve(source, targets, groups)
        for target, (weights, tuned) in zip(targets, solved, strict=True):
            intercept = narrowed(target.mean - (source.mean[None] @ weights)[0])
            kept = weights if isinstance(weights, SpanWeights) else narrowed(weights)
            learned.append(({"weights": kept, "intercept": intercept}, tuned))
        return learned

    def _apply(self, x: Array) -> Array:
        mapped = x @ self.arrays_["weights"]
        mapped += self.intercept_
        return np.asarray(mapped)

    def _apply_target(self, y: Array) -> Array:
        if not self.moves_target:
            return y
        return np.asarray(y @ self.arrays_["target_weights"] + self.arrays_["target_intercept"])


def swapped_state(state: Mapping[str, Array]) -> dict[str, Array]:
    """A map's state with its source's arrays and its target's under each other's names."""
    others = _TARGET_NAMES | {target: source for source, target in _TARGET_NAMES.items()}
    swapped = {}
    for key, array in state.items():
        name, dot, rest = key.partition(".")
        swapped[others.get(name, name) + dot + rest] = array
    return swapped | {"map.widths": state["map.widths"][::-1]}
