"""Whether one result beats another, and where it lies among the draws of a random control."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from linmap_core.evaluation.resampling import Estimate, interval

# How often a control that has to be fitted anew is drawn. It is odd, so one draw is the median.
CONTROL_DRAWS = 5


@dataclass(frozen=True)
class Difference:
    """`first` less `second`, with the 95% interval of their paired draws."""

    first: str
    second: str
    difference: float
    low: float
    high: float

    @property
    def is_real(self) -> bool:
        return self.low > 0 or self.high < 0


def paired_interval(first: Estimate, second: Estimate) -> tuple[float, float] | None:
    """The interval of the difference. Both must come from one set of resamples."""
    if first.draws is None or second.draws is None or len(first.draws) != len(second.draws):
        return None
    return interval(first.draws - second.draws)


def beats(estimate: Estimate, rivals: Iterable[Estimate]) -> bool | None:
    """Whether the interval of its paired difference from every rival lies above 0.

    None if it leads them all, but some lead has no interval to test it.
    """
    is_untested = False
    for rival in rivals:
        bounds = paired_interval(estimate, rival)
        if not estimate.value > rival.value or (bounds is not None and bounds[0] <= 0):
            return False
        if bounds is None:
            is_untested = True
    return None if is_untested else True


def paired_differences(estimates: Mapping[str, Estimate]) -> list[Difference]:
    """Between each two that have paired draws, the better first."""
    ranked = sorted(estimates, key=lambda name: -estimates[name].value)
    return [
        Difference(a, b, estimates[a].value - estimates[b].value, *bounds)
        for a, b in combinations(ranked, 2)
        if (bounds := paired_interval(estimates[a], estimates[b]))
    ]


def median_draw(scores: Sequence[float]) -> int:
    """Which draw of a random control has the median score. That draw is the one to report."""
    return int(np.argsort(scores, kind="stable")[len(scores) // 2])


def draws_below(score: float, control: Iterable[float]) -> int:
    """How many of a random control's draws a result lies above."""
    return sum(bool(draw < score) for draw in control)
