"""Brings maps of older formats up to date. No other code asks a map's age.

Format 1 holds only linear maps, and has no checksum, no widths and no profile. Its spaces pool
whole texts by the mean of their tokens, and say so.
Format 2 has a profile of the source alone, with no axes.
Format 3 has full profiles of both sides, a purpose and a verdict.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linmap_core.errors import choose
from linmap_core.maps.steps import STEPS
from linmap_core.spaces import Array


def has_digest(header: dict[str, Any]) -> bool:
    """Whether the file must match a checksum, which damage to `format` does not change."""
    return header["format"] != 1 or "sha256" in header


def upgrade_file(
    header: dict[str, Any], state: dict[str, Array]
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The metadata and the tensors of a map's file, in the present format."""
    if header["format"] == 1:
        _check_format_1(header, state)
    return {"purpose": "", "verdict": ""} | header, upgrade_state(state)


def upgrade_state(state: Mapping[str, Array]) -> dict[str, Array]:
    """A `Map.state()` of any format, in the present one. A profile that it lacks stays missing."""
    upgraded = {
        f"source_{name}" if name.startswith("profile.") else name: array
        for name, array in state.items()
    }
    if "map.widths" not in upgraded:
        upgraded["map.widths"] = np.array(state["weights"].shape)
    return upgraded


def _check_format_1(header: dict[str, Any], state: dict[str, Array]) -> None:
    """With no checksum, only what no fit could have written shows damage."""
    choose("map", header["method"], ("ridge", "orthogonal", "cca"))
    widths = state["weights"].shape
    shapes = {"weights": widths, "intercept": widths[1:]}
    for side, width in zip(("source", "target"), widths, strict=True):
        for i, step in enumerate(header["params"]["steps"]):
            choose("step", step, STEPS)
            if step != "normalise":
                shapes[f"{side}.{i}.mean"] = (width,)
            if step in ("standardise", "whiten"):
                shapes[f"{side}.{i}.scale"] = (width, width) if step == "whiten" else (width,)
    if shapes != {key: array.shape for key, array in state.items()}:
        raise ValueError("its arrays do not fit each other")
    if not all(array.dtype == np.float32 and np.isfinite(array).all() for array in state.values()):
        raise ValueError("it holds values that are not finite 32-bit numbers")
    if min(widths) > 1:
        second, largest = np.partition(np.abs(state["weights"]), -2, axis=None)[-2:].tolist()
        if largest > 1e8 * second > 0:
            raise ValueError("one weight dwarfs all the others")
