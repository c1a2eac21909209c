"""From a space's vectors to a tree of links, by single or average linkage, in groups or not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.spaces import Array, unit
from linmap_core.tasks.coref.clustering.halves import Halves
from linmap_core.tasks.coref.clustering.single_linkage import single_linkage, spanning_links
from linmap_core.tasks.coref.clustering.tree import Tree

# Average linkage needs every similarity at once: about 5 GB for this many mentions.
MOST_MENTIONS = 20_000


@dataclass(frozen=True, eq=False)
class Clustering:
    """A way to link mentions.

    variant: what a result's name says of it. The thesis's way has no name.
    groups: each item's document group, if mentions are linked only within those.
    device: where single linkage searches.
    halves: those of all the items, if the cosines across them are corrected.
    """

    variant: str = ""
    average: bool = False
    groups: Array | None = None
    device: str = "cpu"
    halves: Halves | None = None

    def tree(self, rows: Array, vectors: Array) -> Tree:
        """`vectors` are those of the items `rows`."""
        if self.groups is None:
            return self._link(rows, vectors)
        return self.by_group(rows, lambda at: self._link(rows[at], vectors[at]))

    def groups_of(self, rows: Array) -> Array:
        return np.zeros(len(rows), int) if self.groups is None else self.groups[rows]

    def by_group(self, rows: Array, tree_of: Callable[[Array], Tree]) -> Tree:
        """One forest from a tree for each group. `tree_of` gets a group's positions in `rows`."""
        trees = [(at, tree_of(at)) for at in members_of(self.groups_of(rows))]
        return Tree.of(
            len(rows),
            np.concatenate([at[tree.first] for at, tree in trees]),
            np.concatenate([at[tree.second] for at, tree in trees]),
            np.concatenate([tree.similarity for _, tree in trees]),
        )

    def link_scored(self, similarity: Array) -> Tree:
        """From every pair's similarity, which is at most 1, shape (mentions, mentions)."""
        if self.average:
            return average_linkage(similarity)
        first, second = spanning_links(similarity)
        return Tree.of(len(similarity), first, second, similarity[first, second])

    def _link(self, rows: Array, vectors: Array) -> Tree:
        halves = self.halves[rows] if self.halves else None
        if not self.average:
            return single_linkage(vectors, self.device, halves)
        matrix = cosine_matrix(vectors)
        return average_linkage(halves.corrected_matrix(matrix) if halves else matrix)


def cosine_matrix(vectors: Array) -> Array:
    if len(vectors) > MOST_MENTIONS:
        raise InputError(
            f"Average linkage takes up to {MOST_MENTIONS:,} mentions at once, and here are "
            f"{len(vectors):,}. Add --group-documents, or use --linkage single."
        )
    points = unit(np.asarray(vectors, np.float32))
    return np.asarray(points @ points.T)


def average_linkage(similarity: Array) -> Tree:
    """`similarity` is symmetric, shape (mentions, mentions).

    A merge is scored by the mean over all pairs across its two clusters, and is shown as the
    link between the most similar of those pairs.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    size = len(similarity)
    links = np.zeros((max(size - 1, 0), 3))
    if size > 1:
        merges = linkage(1 - squareform(similarity, checks=False).astype(float), "average")
        members = {i: np.array([i]) for i in range(size)}
        for step, (a, b, distance, _) in enumerate(merges):
            left, right = members.pop(int(a)), members.pop(int(b))
            row, column = divmod(int(similarity[np.ix_(left, right)].argmax()), len(right))
            links[step] = left[row], right[column], 1 - distance
            members[size + step] = np.concatenate([left, right])
    return Tree.of(size, links[:, 0], links[:, 1], links[:, 2])


def members_of(groups: Array) -> list[Array]:
    """The positions of each group's members."""
    return [np.asarray(at) for at in pd.Series(groups).groupby(groups).indices.values()]
