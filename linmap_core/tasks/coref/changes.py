"""How two clusterings of the same mentions differ, counted over every pair of mentions.

A cluster of 10,000 mentions has 50 million pairs, so they are counted by inclusion and exclusion,
and only those that are asked for are listed.
"""

from collections.abc import Sequence
from itertools import combinations, count
from math import gcd

import numpy as np
import pandas as pd

from linmap_core.spaces import Array


class MentionPairs:
    """The pairs that every clustering in `together` joins, and none in `apart` does.

    A clustering has a label for each mention. `hosts` labels the groups that `together` leaves,
    within which every pair lies. `earlier` counts each mention's partners before it, and
    `partners` all of them.
    """

    def __init__(self, together: Sequence[Array], apart: Sequence[Array]) -> None:
        self.hosts, self._apart = _overlaps(together), apart
        self.earlier, self.partners = np.zeros((2, len(self.hosts)), np.int64)
        for size in range(len(apart) + 1):
            for also in combinations(apart, size):
                labels = _overlaps([self.hosts, *also])
                self.earlier += (-1) ** size * pd.Series(labels).groupby(labels).cumcount().array
                self.partners += (-1) ** size * (np.bincount(labels)[labels] - 1)

    @property
    def count(self) -> int:
        """How many pairs there are."""
        return int(self.earlier.sum())

    def within(self, hosts: Array) -> "MentionPairs":
        """Only the pairs of these groups."""
        alone = np.where(np.isin(self.hosts, hosts), 0, np.arange(len(self.hosts)) + 1)
        return MentionPairs([self.hosts, alone], self._apart)

    def listed(self, start: int, stop: int) -> pd.DataFrame:
        """The positions `first` and `second` of a slice of the pairs, in a fixed, mixed order."""
        total, ends = self.count, np.cumsum(self.earlier)
        # Steps of a golden section visit each pair once, and neighbours seldom share a mention.
        stride = next(n for n in count(int(0.618 * total) + 1) if gcd(n, total) == 1)
        numbers = np.array([n * stride % total for n in range(start, min(stop, total))], np.int64)
        second = np.searchsorted(ends, numbers, side="right")
        first = np.empty_like(second)
        for mention, rows in pd.Series(second).groupby(second).indices.items():
            before = np.flatnonzero(self.hosts[:mention] == self.hosts[mention])
            for labels in self._apart:
                before = before[labels[before] != labels[mention]]
            first[rows] = before[numbers[rows] - ends[mention]]
        return pd.DataFrame({"first": first, "second": second})

    def by_host(self) -> pd.DataFrame:
        """Each group that has pairs, the most first: their count, and the mentions in them."""
        involved = np.flatnonzero(self.partners)
        groups = pd.Series(involved).groupby(self.hosts[involved]).indices.values()
        rows = [(int(self.earlier[involved[at]].sum()), involved[at]) for at in groups]
        rows.sort(key=lambda row: -row[0])
        return pd.DataFrame(rows, columns=["pairs", "mentions"])


def exact_clusters(gold: Array, predicted: Array) -> set[int]:
    """The gold clusters of two or more mentions that are predicted whole, with nothing added."""
    both = _overlaps([gold, predicted])
    in_gold, in_predicted, in_both = (
        np.bincount(labels)[labels] for labels in (gold, predicted, both)
    )
    return set(gold[(in_gold > 1) & (in_gold == in_both) & (in_predicted == in_both)].tolist())


def _overlaps(clusterings: Sequence[Array]) -> Array:
    """Labels from 0 that two mentions share only if they share a label in every clustering."""
    labels = np.zeros(len(clusterings[0]), np.int64)
    for clustering in clusterings:
        labels = pd.factorize(labels * (int(clustering.max()) + 1) + clustering)[0]
    return labels
