"""Exact search by inner product, a block at a time."""

from typing import Protocol

import numpy as np

from linmap_core.spaces import Array

# A block of scores is 16 MiB, however many queries and documents there are.
QUERIES_AT_ONCE = 1024
DOCUMENTS_AT_ONCE = 4096


class Rows(Protocol):
    """An array, memory-mapped or not, or anything that makes a slice of rows when asked."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


def top_k(
    queries: Array, documents: Rows, k: int, ties: Array | None = None
) -> tuple[Array, Array]:
    """Each query's best documents and their scores, best first, both of shape (queries, k).

    With fewer than `k` documents, all are returned. Each document is read once, and all values
    must be finite. For cosines, give rows of length 1.

    ties: a number for each document. Of equal scores the lower number wins, and by default the
        earlier row.
    """
    k, kind = min(k, len(documents)), np.result_type(queries.dtype, np.float32)
    found = np.zeros((len(queries), k), np.int64)
    scores = np.full((len(queries), k), -np.inf, kind)
    if not k:
        return found, scores
    for first in range(0, len(documents), DOCUMENTS_AT_ONCE):
        block = np.asarray(documents[first : first + DOCUMENTS_AT_ONCE], kind)
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some = slice(start, start + QUERIES_AT_ONCE)
            products = np.asarray(queries[some], kind) @ block.T
            _admit(found[some], scores[some], products, first, ties)
    return found, scores


def best_of(found: Array, scores: Array, k: int, ties: Array | None = None) -> tuple[Array, Array]:
    """The best `k` of each row's candidates, in the order and the form of `top_k`."""
    order = np.lexsort((found if ties is None else ties[found], -scores))[:, :k]
    return np.take_along_axis(found, order, 1), np.take_along_axis(scores, order, 1)


def _admit(found: Array, scores: Array, products: Array, first: int, ties: Array | None) -> None:
    """Updates the best so far, in place, with the block whose first document is `first`."""
    k, width = found.shape[1], products.shape[1]
    # After the first blocks, few scores reach a query's k-th best, and only those are sorted.
    reach = products >= scores[:, -1:]
    if width > k and np.count_nonzero(reach) > 2 * found.size:
        reach &= products >= np.partition(products, width - k)[:, width - k, None]
    rows, columns = np.divmod(np.flatnonzero(reach), width)
    if not len(rows):
        return
    changed, starts, place, counts = np.unique(
        rows, return_index=True, return_inverse=True, return_counts=True
    )
    at = place, np.arange(len(rows)) - starts[place]
    new = np.zeros((len(changed), counts.max()), np.int64)
    new_scores = np.full(new.shape, -np.inf, scores.dtype)
    new[at], new_scores[at] = first + columns, products[rows, columns]
    found[changed], scores[changed] = best_of(
        np.hstack([found[changed], new]), np.hstack([scores[changed], new_scores]), k, ties
    )
