"""Choosing the map of a study that is to be taken away."""

from linmap_core.context import warn
from linmap_core.maps import Map


def warn_of_steps(fitted: Map) -> None:
    """Say so if the map's output cannot be compared with plain vectors of its target."""
    if set(fitted.steps) - {"normalise"}:
        warn(
            f"This map has steps ({', '.join(fitted.steps)}), so its output matches the target's "
            "vectors only after the same steps. Put those through the map's `prepare_target`, or "
            "fit a map with no steps."
        )
