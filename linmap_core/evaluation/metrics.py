"""What a score is called, and the one way in which it is printed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    """A kind of score.

    about: explains it to a reader who has not read the papers.
    main: whether tables open on it.
    unit: `points` are printed out of 100, as the field prints F1. A `count` is a whole number.
    repeated: whether it only repeats another result's score in `--json`. Pages leave it out.
    """

    key: str
    label: str
    about: str = ""
    main: bool = False
    unit: Literal["plain", "points", "count"] = "plain"
    repeated: bool = False

    @property
    def scale(self) -> int:
        """What a stored score is multiplied by for display."""
        return 100 if self.unit == "points" else 1

    @property
    def decimals(self) -> int:
        return {"plain": 3, "points": 1, "count": 0}[self.unit]

    def shown(self, score: float) -> str:
        """A score, or a difference of two, as every table, chart and sentence has it."""
        return f"{score * self.scale:.{self.decimals}f}"

    def shown_interval(self, bounds: tuple[float, float] | None) -> str:
        return " to ".join(self.shown(end) for end in bounds or ())


# How close mapped vectors come to their true targets, in any task.
FIT_METRICS = (
    Metric("r2", "R²", "The share of the target's variance that the map explains.", True),
    Metric("cosine", "Cosine", "Between a mapped vector and its true target, on average.", True),
    Metric("top1", "Top-1", "The share of mapped vectors whose nearest target is their own.", True),
    Metric("top10", "Top-10", "The share whose own target is among the ten nearest."),
    Metric("csls_top1", "Top-1 (CSLS)", "Top-1, discounting targets that are near to all.", True),
    Metric("csls_top10", "Top-10 (CSLS)", "Top-10, discounting targets that are near to all."),
    Metric(
        "overlap", "Neighbour overlap", "The share of its ten neighbours that a row keeps.", True
    ),
    Metric("cka", "CKA", "How alike two spaces are in shape, whatever their rotation.", True),
)
