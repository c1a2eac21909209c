"""A clustering at every threshold: a tree of links between mentions."""

from dataclasses import dataclass

import numpy as np

from linmap_core.evaluation.sweeps import slider_step
from linmap_core.spaces import Array


@dataclass(frozen=True)
class Tree:
    """Links among `size` mentions, most similar first, with no cycle."""

    size: int
    first: Array
    second: Array
    similarity: Array

    @classmethod
    def of(cls, size: int, first: Array, second: Array, similarity: Array) -> "Tree":
        # Rounding lets a cosine of exactly 0.6 or 1 tie with that threshold, as it does on paper.
        rounded = np.round(np.asarray(similarity, np.float64), 7)
        order = np.argsort(-rounded, kind="stable")
        first, second = np.asarray(first, np.int64), np.asarray(second, np.int64)
        return cls(size, first[order], second[order], rounded[order])

    def links_above(self, thresholds: float | Array) -> Array:
        return np.asarray(np.searchsorted(-self.similarity, np.negative(thresholds)))

    def cut(self, threshold: float) -> Array:
        """A cluster label for each mention, from the links strictly above the threshold."""
        # Pages that only read a tree start without SciPy.
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        kept = int(self.links_above(threshold))
        links = np.ones(kept), (self.first[:kept], self.second[:kept])
        graph = coo_array(links, shape=(self.size, self.size))
        return np.asarray(connected_components(graph, directed=False)[1], np.int64)

    def step(self) -> float:
        """The power of ten that divides the tree's range into 200 to 2,000 thresholds."""
        spread = float(np.ptp(self.similarity)) if len(self.similarity) else 0
        return min(slider_step(spread or 1), 1e-3)

    def thresholds(self) -> Array:
        """The multiples of `step` at which the clusters change, after one below every link."""
        scale = round(1 / self.step())
        steps = np.unique(np.ceil(np.round(self.similarity * 1e7) / (1e7 / scale)))
        return np.concatenate([steps[:1] - 1, steps]) / scale if len(steps) else np.zeros(1)
