"""The bootstrap, over the units that are independent: stories, families, words or queries."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from linmap_core.context import warn
from linmap_core.evaluation.splits import numbered
from linmap_core.spaces import Array

DRAWS = 1000
FEWEST_UNITS = 8
_DRAWS_AT_ONCE = 50


class Resamples:
    """One set of resamples of some rows' units. Results that share it have paired draws.

    `units` has one key a row, and `name` says what they are, in the plural. A lone unit cannot be
    resampled, and its draws are NaN. The run's seed plays no part, so that any two studies of the
    same test rows are paired too.
    """

    def __init__(self, units: Iterable[Hashable], name: str) -> None:
        self._codes = numbered(units)
        count, random = int(self._codes.max()) + 1, np.random.default_rng(0)
        if count < FEWEST_UNITS:
            effect = "are rough, and likely too narrow" if count > 1 else "cannot be computed"
            warn(f"Intervals resample whole {name}. With only {count}, they {effect}.")
        self._times = np.empty((DRAWS, count), np.uint8)
        for draw in self._times:
            draw[:] = np.bincount(random.integers(count, size=count), minlength=count)

    def weights(self) -> Array:
        """How often each resample holds each row, shape (DRAWS, rows)."""
        return np.asarray(self._times[:, self._codes] * self._defined())

    def sums(self, values: Array) -> Array:
        """Each resample's total of the rows' values: (rows,) → (DRAWS,), (rows, k) → (DRAWS, k)."""
        from scipy.sparse import csr_array  # Slow to import, and no page needs it.

        rows = len(self._codes)
        by_unit = csr_array((np.ones(rows), (self._codes, np.arange(rows)))) @ values
        parts = np.array_split(self._times, DRAWS // _DRAWS_AT_ONCE)
        return np.concatenate([part @ by_unit for part in parts]) * self._defined()

    def means(self, values: Array) -> Array:
        """Each resample's mean of the rows' values: (rows,) → (DRAWS,)."""
        return np.asarray(self.sums(values) / self.sums(np.ones(len(values))))

    def _defined(self) -> float:
        return 1.0 if self._times.shape[1] > 1 else np.nan


def interval(draws: Array) -> tuple[float, float] | None:
    """The 95% percentile interval, or None if no draw is defined."""
    finite = draws[np.isfinite(draws)]
    if not len(finite):
        return None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, and that score on each resample."""

    value: float
    draws: Array | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.draws is None else interval(self.draws)
