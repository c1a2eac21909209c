"""The cross-encoder's second look at each mention's nearest candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linmap_core.encoders import Passage, encode
from linmap_core.spaces import Array, cosines
from linmap_core.tasks.coref.clustering.linkage import Clustering, cosine_matrix, members_of
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.passages import beside

CANDIDATES = 2
WEIGHTS = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Rescored:
    """Pairs of positions among some mentions, and their cosines when read side by side."""

    vectors: Array
    first: Array
    second: Array
    cosines: Array

    def tree(self, rows: Array, clustering: Clustering, weight: float) -> Tree:
        """A candidate's similarity moves by `weight` from its own cosine to the rescored one."""

        def linked(at: Array) -> Tree:
            similarity, in_group = cosine_matrix(self.vectors[at]), np.isin(self.first, at)
            a, b = (np.searchsorted(at, end[in_group]) for end in (self.first, self.second))
            similarity[a, b] += weight * (self.cosines[in_group] - similarity[a, b])
            similarity[b, a] = similarity[a, b]
            return clustering.link_scored(similarity)

        return clustering.by_group(rows, linked)


def rescore(model: str, passages: Sequence[Passage], vectors: Array, groups: Array) -> Rescored:
    found = [np.zeros((0, 2), int)]
    for at in members_of(groups):
        similarity = cosine_matrix(vectors[at])
        np.fill_diagonal(similarity, -np.inf)
        near = np.argsort(-similarity, axis=1, stable=True)[:, : min(CANDIDATES, len(at) - 1)]
        found.append(np.stack([at.repeat(near.shape[1]), at[near.ravel()]], axis=1))
    first, second = np.unique(np.sort(np.concatenate(found), axis=1), axis=0).T
    if not len(first):
        return Rescored(vectors, first, second, np.zeros(0))
    ends = zip([*first, *second], [*second, *first], strict=True)
    read = [beside(passages[mention], passages[other].text) for mention, other in ends]
    both = encode(f"the cross-encoder={model}", read).vectors
    return Rescored(vectors, first, second, cosines(*np.split(both, 2)))
