"""Searching by cosine or by BM25, and re-ranking the hits. Ties fall in trec_eval's order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import regex

from linmap_core.evaluation.search import DOCUMENTS_AT_ONCE, best_of, top_k
from linmap_core.spaces import Array, unit
from linmap_core.tasks.retrieval.collection import Collection
from linmap_core.tasks.retrieval.metrics import DEPTH, NO_HIT

# `\w` would break a Hindi word at each vowel sign, and Chinese has no spaces.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)
_MOST_VALUES_KEPT = 2**24
_QUERIES_RESCORED_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class UnitRows:
    """Some `rows` of `vectors`, put through a map by `move` and scaled to length 1.

    A small set is worked out once. A large one is worked out as it is read, and may stay on disk.
    """

    vectors: Array
    move: Callable[[Array], Array] | None = None
    rows: Array | None = None

    def __len__(self) -> int:
        return len(self.vectors if self.rows is None else self.rows)

    def __getitem__(self, some: slice | Array, /) -> Array:
        if len(self) * self.vectors.shape[1] <= _MOST_VALUES_KEPT:
            return np.asarray(self._all[some])
        return self._read(some)

    def only(self, some: Array) -> "UnitRows":
        """Those at these positions."""
        return replace(self, rows=some if self.rows is None else self.rows[some])

    @cached_property
    def _all(self) -> Array:
        return self._read(slice(None))

    def _read(self, some: slice | Array) -> Array:
        block = np.asarray(self.vectors[some if self.rows is None else self.rows[some]], "f4")
        return unit(self.move(block) if self.move else block)


@dataclass(frozen=True, eq=False)
class _Among:
    """Some of `UnitRows`, which share what it has already worked out."""

    documents: UnitRows
    positions: Array

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, some: slice, /) -> Array:
        return self.documents[self.positions[some]]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Documents' positions and scores, best first, of shape (queries, hits). See `NO_HIT`."""

    found: Array
    scores: Array

    def first(self, depth: int) -> "Ranking":
        """Each query's first hits."""
        return Ranking(self.found[:, :depth], self.scores[:, :depth])


@dataclass(frozen=True, eq=False)
class Shard:
    """Documents that are searched in one space, with their rising `positions` in the index."""

    queries: UnitRows
    documents: UnitRows
    positions: Array


@dataclass(frozen=True, eq=False)
class Dense:
    """Search by cosine. Where each fold of the index has its own map, each fold is a shard."""

    shards: Sequence[Shard]

    @classmethod
    def of(cls, queries: UnitRows, documents: UnitRows) -> "Dense":
        """All the documents in one space."""
        return cls([Shard(queries, documents, np.arange(len(documents)))])

    def candidates(self, queries: Array, among: Array | None, ties: Array, depth: int) -> Ranking:
        """The best `depth` documents of each shard."""
        found, scores = [], []
        for shard in self.shards:
            places = np.arange(len(shard.positions))
            if among is not None:
                places = places[np.isin(shard.positions, among)]
            positions, documents = shard.positions[places], _Among(shard.documents, places)
            best, cosines = top_k(shard.queries[queries], documents, depth, ties[positions])
            found.append(positions[best])
            scores.append(cosines)
        return Ranking(np.hstack(found), np.hstack(scores).astype(float).round(6))

    def cosines(self, queries: Array, documents: Array) -> Array:
        """Each query's cosine with its row of `documents`. `NO_HIT` gives minus infinity."""
        cosines = np.full(documents.shape, -np.inf)
        for shard in self.shards:
            is_in_shard = np.isin(documents, shard.positions)
            for start in range(0, len(queries), _QUERIES_RESCORED_AT_ONCE):
                some = slice(start, start + _QUERIES_RESCORED_AT_ONCE)
                rows, columns = np.nonzero(is_in_shard[some])
                wanted, places = np.unique(documents[some][rows, columns], return_inverse=True)
                vectors = shard.documents[np.searchsorted(shard.positions, wanted)]
                products = shard.queries[queries[some]] @ vectors.T
                cosines[start + rows, columns] = products[rows, places]
        return cosines.round(6)

    def all_cosines(self, queries: Array) -> Iterator[Array]:
        """These queries' cosines with every document, a block of documents at a time."""
        for shard in self.shards:
            asked = shard.queries[queries]
            for start in range(0, len(shard.documents), DOCUMENTS_AT_ONCE):
                yield asked @ shard.documents[start : start + DOCUMENTS_AT_ONCE].T


class Lexical:
    """Lucene's BM25, with k1 = 1.5 and b = 0.75, over case-folded words."""

    def __init__(self, collection: Collection) -> None:
        import bm25s

        documents, self._queries = (
            [_WORD.findall(text.casefold()) or [text] for text in table["text"]]
            for table in (collection.documents, collection.queries)
        )
        self._index = bm25s.BM25()
        self._index.index(documents, show_progress=False)

    def candidates(self, queries: Array, among: Array | None, ties: Array, depth: int) -> Ranking:
        """The best `depth` documents, of those that share a word with the query."""
        found = np.full((len(queries), depth), NO_HIT)
        scores = np.full(found.shape, -np.inf)
        among = np.arange(len(ties)) if among is None else among
        last = min(depth, len(among))
        for row, query in enumerate(queries):
            matches = self._index.get_scores(self._queries[query])[among]
            least = np.partition(matches, -last)[-last]
            best = np.flatnonzero((matches >= least) & (matches > 0))
            best = best[np.lexsort((ties[among[best]], -matches[best]))[:depth]]
            found[row, : len(best)], scores[row, : len(best)] = among[best], matches[best]
        return Ranking(found, scores.round(4))


System = Dense | Lexical


class Searcher:
    """Searches a collection. Scores are rounded, so that an exported run has the same ties."""

    def __init__(self, collection: Collection) -> None:
        self._itself = collection.queries["itself"].to_numpy()
        self._ties = -np.argsort(collection.documents["id"].argsort().to_numpy())

    def top(
        self, system: System, queries: Array, among: Array | None = None, depth: int = DEPTH
    ) -> Ranking:
        """These queries' hits `among` some documents, by default all."""
        # One more is fetched, since a query may find itself.
        return self.merged(
            queries, [system.candidates(queries, among, self._ties, depth + 1)], depth
        )

    def merged(self, queries: Array, parts: Sequence[Ranking], depth: int = DEPTH) -> Ranking:
        """The best `depth` of the parts' hits."""
        padding = len(queries), max(depth - sum(part.found.shape[1] for part in parts), 0)
        found = np.hstack([*(part.found for part in parts), np.full(padding, NO_HIT)])
        scores = np.hstack([*(part.scores for part in parts), np.full(padding, -np.inf)])
        scores[found == self._itself[queries, None]] = -np.inf
        found, scores = best_of(found, scores, depth, self._ties)
        return Ranking(np.where(np.isfinite(scores), found, NO_HIT), scores)

    def reranked(
        self, queries: Array, hits: Ranking, by: Dense, depths: Sequence[int]
    ) -> list[Ranking]:
        """For each depth, the top ten once that many of the `hits` are scored `by` a new model."""
        rescored = Ranking(hits.found, by.cosines(queries, hits.found))
        return [self.merged(queries, [rescored.first(depth)]) for depth in depths]
