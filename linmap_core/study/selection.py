"""A result at a threshold: what every page, figure and export takes."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation.sweeps import slider_step
from linmap_core.evaluation.winners import ON_TEST
from linmap_core.spaces import Array
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import Items, JudgedPairs, Sweeps

FALSE_POSITIVE, FALSE_NEGATIVE = "false positive", "false negative"


@dataclass(frozen=True, eq=False)
class Selection:
    """One of a study's results, at its own threshold or at another.

    picked: a threshold in place of the result's own.
    item: a position among all the study's `Items`.
    """

    study: Study
    result: Result
    picked: float | None = None
    item: int | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        result: str | None = None,
        threshold: float | None = None,
        item: int | None = None,
    ) -> Self:
        """By default, the study's primary result at its own threshold."""
        chosen = study.result(result or default_result(study))
        if threshold is not None and not math.isfinite(threshold):
            raise InputError(f"A threshold is a finite number, and {threshold} is not.")
        return cls(study, chosen, None if threshold == chosen.threshold else threshold, item)

    @property
    def name(self) -> str:
        """The result's name."""
        return self.result.name

    @property
    def threshold(self) -> float | None:
        """The picked threshold, or else the result's own."""
        return self.result.threshold if self.picked is None else self.picked

    @property
    def basis(self) -> str:
        """How the threshold was set, such as "dev-tuned"."""
        return self.result.threshold_from if self.picked is None else ON_TEST

    @property
    def title(self) -> str:
        """Names what is shown, for a caption or a figure."""
        if self.threshold is None:
            return self.name
        how = f" ({self.basis})" if self.basis else ""
        return f"{self.name} at {self.threshold:.4g}{how}"

    @property
    def file_stem(self) -> str:
        """Names what is shown, for a download."""
        return file_stem(self.name if self.picked is None else f"{self.name} at {self.picked:g}")

    @cached_property
    def sweep(self) -> pd.DataFrame | None:
        """The result's rows of `Sweeps`, if it has any."""
        sweeps = Sweeps.find(self.study)
        rows = sweeps[self.name] if sweeps else None
        return None if rows is None or rows.empty else rows

    @cached_property
    def pair_scores(self) -> Array | None:
        """The result's raw score of each of the `JudgedPairs`, if it has any."""
        pairs = JudgedPairs.find(self.study)
        return pairs.scores(self.name) if pairs and self.name in pairs else None

    @cached_property
    def step(self) -> float:
        """The sweep is exact at the multiples of this, and at the result's own threshold."""
        if self.result.step:
            return self.result.step
        values = self.pair_scores if self.sweep is None else self.sweep["threshold"].to_numpy()
        known = np.zeros(0) if values is None else values[np.isfinite(values)]
        return slider_step(float(np.ptp(known)) if len(known) else 1)

    def on_step(self) -> Self:
        """With a picked threshold rounded down to the step, as it is under the dragged line."""
        if self.picked is None or self.sweep is None:
            return self
        stop = round(math.floor(self.picked / self.step + 1e-6) * self.step, 10)
        return replace(self, picked=None if stop == self.result.threshold else stop)

    def scores(self) -> dict[str, float]:
        """The scores and counts at `on_step`, which at its own threshold are the reported ones."""
        selection, reported = self.on_step(), self.result.scores | self.result.counts
        if self.sweep is None or selection.threshold is None:
            if self.picked is not None:
                raise InputError(f"{self.name} has no threshold to move. Name another result.")
            return reported
        row = Sweeps(self.sweep).at(selection.threshold).iloc[0]
        swept = dict(row.astype(float).dropna())
        return swept | reported if selection.picked is None else swept

    def cuts(self) -> Array:
        """The cut that each of the `JudgedPairs` meets.

        At a result's own threshold that may be the cut of the pair's fold. A picked threshold is
        one cut for all pairs.
        """
        pairs = JudgedPairs.of(self.study)
        if self.picked is None and (by_fold := pairs.fold_cuts(self.name)) is not None:
            return by_fold
        if self.threshold is None:
            raise InputError(f"{self.name} has no threshold of its own. Give one.")
        return np.full(len(pairs.frame), self.threshold)

    def accepted(self) -> Array:
        """Which of the `JudgedPairs` the result accepts."""
        if self.pair_scores is None:
            raise InputError(f"This study keeps no pairs of {self.name}. Name another result.")
        slider = self.study.presentation.slider
        if slider and slider.strict:
            return np.asarray(self.pair_scores > self.cuts())
        return np.asarray(self.pair_scores >= self.cuts())

    def wrong_pairs(self) -> pd.DataFrame:
        """The `JudgedPairs` on the wrong side of their cut, the furthest from it first.

        The columns are those that `Task.errors` gives. The index is the pair's row.
        """
        accepted, pairs = self.accepted(), JudgedPairs.of(self.study)
        scores, items = pairs.scores(self.name), Items.of(self.study)
        table = pd.DataFrame(
            {
                "error": np.where(accepted, FALSE_POSITIVE, FALSE_NEGATIVE),
                "kind": pairs.frame["pair_type"].to_numpy(),
                "first": pairs.frame["first"].to_numpy(),
                "second": pairs.frame["second"].to_numpy(),
                "first_label": pairs.labels(items, "first"),
                "second_label": pairs.labels(items, "second"),
                "score": scores,
            }
        )
        wrong = np.flatnonzero((accepted != pairs.is_true) & np.isfinite(scores))
        margins = np.abs(scores - self.cuts())[wrong]
        return table.iloc[wrong[np.argsort(-margins, kind="stable")]]


def file_stem(name: str) -> str:
    """The name of a result or a map, fit to be a file's."""
    return re.sub(r"[^\w.]+", "-", name.replace("→", "to")).strip("-.")[:100]


def default_result(study: Study, among: Collection[str] | None = None, first: str = "") -> str:
    """The result to take when none is named: `first`, the primary one, or else a leader.

    `among` are those that the caller can use. A result that it cannot use gives way to the first
    of its parts that it can.
    """
    usable = [r for r in study.results if among is None or r.name in among]
    if not usable:
        raise InputError("This study has no result for that. Run it with --models or --vectors.")
    leaders = (study.winner(kind) for kind in ("learned", "mapped", "native"))
    preferred = [first, *(winner.name for winner in (study.primary, *leaders) if winner)]
    for name in filter(None, preferred):
        found = [r for r in usable if r.name == name] or [r for r in usable if r.part_of == name]
        if found:
            return found[0].name
    return usable[0].name


def opening_result(study: Study, among: Collection[str] | None = None) -> str:
    """The result that pages and figures open on, `among` those that they can show."""
    return default_result(study, among, study.presentation.opening)


def default_map(study: Study) -> str:
    """The key in `study.maps` of the map to take when none is named: the leading one."""
    if not study.maps:
        raise InputError("This study has no map. Run it again with two models or more.")
    with_map = [r.name for r in study.results if r.space_name in study.maps]
    if not with_map:
        return next(iter(study.maps))
    leader = study.winner("mapped")
    return study.map_name(default_result(study, with_map, leader.name if leader else ""))
