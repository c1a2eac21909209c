"""Taking a map away: which of its sides, and what must be said with it."""

from typing import Self

import numpy as np

from linmap_core.context import warn
from linmap_core.errors import InputError, choose
from linmap_core.maps import LinearMap, Map
from linmap_core.maps.linear import swapped_state

SIDES = ("source", "target")
_PURPOSES = {
    "index": "This map converts the old index, which the new model's queries then search.",
    "queries": "This map converts the new model's queries. The old index stays as it is.",
}


def advice_of(fitted: Map) -> str:
    """What the map is for and how it was judged, in sentences. Empty if it does not say."""
    return f"{_PURPOSES.get(fitted.purpose_, '')} {fitted.verdict_}".strip()


def needs_both_sides(fitted: Map) -> bool:
    """Whether the output can be compared with the target's vectors only after `prepare_target`."""
    return fitted.moves_target or bool(set(fitted.steps) - {"normalise"})


def side_of(fitted: Map, side: str) -> Map:
    """The map itself, or for the `target` side a map whose `transform` is its `prepare_target`."""
    choose("side", side, SIDES)
    if side == "source":
        return fitted
    if not needs_both_sides(fitted):
        raise InputError("This map leaves its target's vectors as they are. Use them unconverted.")
    return TargetSide.of(fitted)


def warn_of_other_side(fitted: Map, side: str = "source") -> None:
    """Say so if what one side gives is of no use without the other side."""
    if needs_both_sides(fitted):
        cause = (
            "moves both sides" if fitted.moves_target else f"has steps ({', '.join(fitted.steps)})"
        )
        other = "target" if side == "source" else "source"
        warn(
            f"This map {cause}, so its output matches the {other}'s vectors only once those are "
            f"converted too, with --side {other}."
        )


class TargetSide(LinearMap):
    """What a map does to its target's vectors, as a map of its own."""

    method = "target side"

    @classmethod
    def of(cls, fitted: Map) -> Self:
        state, width = swapped_state(fitted.state()), fitted.n_features_out_
        if not fitted.moves_target:
            state |= {"weights": np.eye(width, dtype="f4"), "intercept": np.zeros(width, "f4")}
        elif not isinstance(fitted, LinearMap):
            raise InputError(f"The {fitted.method} map's target side is not linear. Use Python.")
        return cls(fitted.steps).restore(state, fitted.target_, fitted.source_)

    @property
    def output_width_(self) -> int:
        return len(self.intercept_)
