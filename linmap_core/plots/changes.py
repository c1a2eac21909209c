"""What a map changed: the pairs that it broke and that it mended, against each native space."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.breakdown import count_panels
from linmap_core.plots.theme import ORANGE, SKY
from linmap_core.spaces import Array

NEWLY_FALSE, NEWLY_MISSED = BROKEN = "Broke, now false", "Broke, now missed"
WAS_FALSE, WAS_MISSED = MENDED = "Mended, was false", "Mended, was missed"
CHANGES = (*BROKEN, *MENDED)
TERMS = (
    "Broke: right in the native space, and wrong after the map. Mended: the reverse. "
    "False: put together wrongly. Missed: left apart wrongly."
)
# How many pairs there are of each change, against the "source" and against the "target".
ChangeCounts = Mapping[str, Mapping[str, int]]


def changes_of(gold: Array, mapped: Array, native: Array) -> Array:
    """For each pair one of `CHANGES`, or "" where the two spaces agree.

    Each array says for every pair whether its two items belong together, or are put together.
    """
    gold, mapped, native = (np.asarray(verdicts, bool) for verdicts in (gold, mapped, native))
    joined, parted = mapped & ~native, native & ~mapped
    return np.select([joined & ~gold, parted & gold, parted & ~gold, joined & gold], CHANGES, "")


def count_changes(changes: Array) -> dict[str, int]:
    """How often each of `CHANGES` stands in the output of `changes_of`."""
    return {change: int((changes == change).sum()) for change in CHANGES}


def changes_sentence(counts: ChangeCounts) -> str:
    """What the chart of these counts shows, as plain text."""
    sentences = []
    for end, by_change in counts.items():
        broke, mended = (sum(by_change[change] for change in side) for side in (BROKEN, MENDED))
        pairs = "pair" if broke == 1 else "pairs"
        did = f"broke {broke:,} {pairs} and mended {mended:,}"
        if not broke and not mended:
            did = "changed no pair"
        sentences.append(f"Against the native {end}, the map {did}.")
    return " ".join(sentences)


def changes_chart(counts: ChangeCounts, chosen: tuple[str, str] | None = None) -> go.Figure:
    """A click reports [end, change], and that bar is `chosen`."""
    panels = [(end, f"Against the {end}", pd.Series(counted)) for end, counted in counts.items()]
    return count_panels(panels, lambda change, _: ORANGE if change in BROKEN else SKY, chosen)
