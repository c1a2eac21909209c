"""Drawing the documents that the new model embeds, from a whole index."""

from dataclasses import replace

import numpy as np

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.spaces import Array
from linmap_core.tasks.retrieval.collection import HELD_SHARE, Collection
from linmap_core.tasks.retrieval.metrics import DEPTH


def sampled(index: Collection, size: int, seed: int) -> Collection:
    """A random `size` rows of the index, with the queries that those can answer.

    Rows that stand in for queries are among that number. Judgements name few documents, which
    chance would miss, so up to `size` relevant ones are added. No map is fitted on those.
    """
    random = np.random.default_rng(seed)
    if index.has_stand_ins:
        size -= len(index.rows("test"))
    if size >= len(index.documents):
        return index
    queries, lent = _with_fewer_lent(index, int(HELD_SHARE * size), random)
    others = np.setdiff1d(np.arange(len(index.documents)), lent)
    drawn = np.r_[lent, random.choice(others, size - len(lent), replace=False)]
    added = np.zeros(0, int)
    if index.contents.qrels is not None:
        queries, added = _with_relevant(index, queries, drawn, size, random)
    documents = np.union1d(drawn, added)
    if index.judgements:
        queries = _answerable(index, queries, documents)
    whole = _part(index, queries, np.arange(len(index.documents)))
    if missing := {"dev", "test"} - set(whole.queries["split"]):
        raise InputError(
            f"No {' or '.join(sorted(missing))} query has a relevant document in so small a "
            "sample. Raise --sample: a few thousand say most."
        )
    if left_out := len(index.rows("test")) - len(whole.rows("test")):
        warn(
            f"{left_out:,} of the test queries are not scored, because the sample is too small to "
            "hold their relevant documents."
        )
    sample = _part(index, queries, documents)
    is_drawn = np.isin(documents, drawn)
    return replace(sample, documents=sample.documents.assign(is_drawn=is_drawn), whole=whole)


def _with_fewer_lent(
    index: Collection, most: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """The queries to keep, and the documents among them that serve as dev queries."""
    places = index.documents.index.get_indexer(index.queries.index)
    lent = random.permutation(np.flatnonzero(places >= 0))[:most]
    return np.union1d(np.flatnonzero(places < 0), lent), places[lent]


def _with_relevant(
    index: Collection, queries: Array, drawn: Array, most: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Queries in random order, each topped up to ten relevant documents, until `most` are added."""
    assert index.judgements
    grades, present, kept = index.judgements.grades, set(drawn.tolist()), []
    for query in random.permutation(queries):
        relevant = grades.indices[grades.indptr[query] : grades.indptr[query + 1]]
        present_first = sorted(
            random.permutation(relevant).tolist(), key=lambda d: d not in present
        )
        absent = set(present_first[:DEPTH]) - present
        if len(present) + len(absent) > len(drawn) + most:
            break
        present |= absent
        kept.append(query)
    return np.sort(np.array(kept, int)), np.setdiff1d(list(present), drawn)


def _answerable(index: Collection, queries: Array, documents: Array) -> Array:
    assert index.judgements
    return np.asarray(queries[np.diff(index.judgements.part(queries, documents).grades.indptr) > 0])


def _part(index: Collection, queries: Array, documents: Array) -> Collection:
    """Only these queries and these documents, which are given by their rising positions."""
    place = np.full(len(index.documents) + 1, -1)  # The last entry turns -1 into -1.
    place[documents] = np.arange(len(documents))
    asked = index.queries.iloc[queries]
    return replace(
        index,
        documents=index.documents.iloc[documents],
        queries=asked.assign(itself=place[asked["itself"]]),
        judgements=index.judgements and index.judgements.part(queries, documents),
    )
