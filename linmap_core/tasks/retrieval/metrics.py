"""Which documents are relevant to which query, and the scores of a top ten, as trec_eval's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from linmap_core.spaces import Array

DEPTH = 10
NO_HIT = -1


@dataclass(frozen=True, eq=False)
class Judgements:
    """Positive `grades` of shape (queries, classes), and each document's class.

    A class is a label, or else one document. So labels are never spelt out as pairs.
    """

    grades: csr_array
    classes: Array

    @classmethod
    def of_pairs(cls, documents: pd.Series, queries: pd.Series, qrels: pd.DataFrame) -> Self:
        """From ids. Rows of `qrels` for other queries are ignored."""
        qrels = qrels[qrels["query_id"].isin(queries)]
        rows = pd.Index(queries).get_indexer(qrels["query_id"])
        columns = pd.Index(documents).get_indexer(qrels["doc_id"])
        grades = qrels["grade"].to_numpy(float), (rows, columns)
        return cls(csr_array(grades, (len(queries), len(documents))), np.arange(len(documents)))

    @classmethod
    def of_labels(cls, documents: pd.Series, queries: pd.Series) -> Self:
        """A document is relevant to the queries that have its label."""
        classes, labels = pd.factorize(documents)
        return cls._of_lists(labels.get_indexer(queries)[:, None], classes)

    @classmethod
    def of_hits(cls, found: Array, documents: int) -> Self:
        """Each query's `found`, of shape (queries, DEPTH), are relevant to it."""
        return cls._of_lists(found, np.arange(documents))

    @classmethod
    def _of_lists(cls, relevant: Array, classes: Array) -> Self:
        at = np.nonzero(relevant != NO_HIT)
        grades = np.ones(len(at[0])), (at[0], relevant[at])
        return cls(csr_array(grades, (len(relevant), classes.max() + 1)), classes)

    def part(self, queries: Array, documents: Array) -> "Judgements":
        """Those of some queries, in an index that holds only some documents."""
        classes = self.classes[documents]
        is_present = np.isin(np.arange(self.grades.shape[1]), classes)
        grades = csr_array(self.grades[queries].multiply(is_present))
        grades.eliminate_zeros()
        return Judgements(grades, classes)

    def best_order(self, queries: Array, found: Array) -> Array:
        """The best top ten that can be made of each query's `found`."""
        order = np.argsort(-self.gains(queries, found), axis=1, kind="stable")
        return np.take_along_axis(found, order[:, :DEPTH], axis=1)

    def gains(self, queries: Array, found: Array) -> Array:
        """The grade of each of `found`, shape (queries, hits)."""
        grades = self.grades[queries[:, None], self.classes[found]].toarray()
        return np.where(found == NO_HIT, 0, grades)

    def scores(self, queries: Array, found: Array, among: Array | None = None) -> dict[str, Array]:
        """nDCG, recall and MRR for each query, in an index that holds only `among`.

        All three are NaN for a query with nothing relevant there.
        """
        present = self.classes if among is None else self.classes[among]
        sizes = np.bincount(present, minlength=self.grades.shape[1])
        judged, gains = self.grades[queries].tocoo(), self.gains(queries, found)
        relevant = np.bincount(judged.row, sizes[judged.col], len(queries))
        best_first = np.lexsort((-judged.data, judged.row))
        ideal = np.repeat(best_first, np.minimum(sizes[judged.col[best_first]], DEPTH))
        owner = judged.row[ideal]
        rank = np.arange(len(ideal)) - np.searchsorted(owner, owner)
        ideal_gains = np.where(rank < DEPTH, judged.data[ideal], 0)
        most = np.bincount(owner, ideal_gains / np.log2(rank + 2), len(gains))
        ranks, defined = np.arange(1, found.shape[1] + 1), np.where(relevant > 0, 1, np.nan)
        return {
            "ndcg10": (gains / np.log2(ranks + 1)).sum(axis=1) / (most * defined),
            "recall10": (gains > 0).sum(axis=1) / (relevant * defined),
            "mrr10": np.where(gains > 0, 1 / ranks, 0).max(axis=1) * defined,
        }

    def draw(self, queries: Array, random: np.random.Generator) -> Array:
        """One relevant document for each query."""
        by_class = np.argsort(self.classes, kind="stable")
        ends = np.searchsorted(self.classes[by_class], np.arange(self.grades.shape[1] + 1))
        chosen = self.grades.indices[
            random.integers(self.grades.indptr[queries], self.grades.indptr[queries + 1])
        ]
        return np.asarray(by_class[random.integers(ends[chosen], ends[chosen + 1])])


def kept(found: Array, reference: Array) -> Array:
    """For each query, the share of the `reference` hits that are among `found`."""
    return np.asarray((reference[:, :, None] == found[:, None, :]).any(axis=2).mean(axis=1))
