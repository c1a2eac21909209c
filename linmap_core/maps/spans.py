"""A linear map's weights as factors, which spares wide spaces a matrix of their width squared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.steps import narrowed
from linmap_core.spaces import Array


@dataclass(frozen=True, eq=False)
class SpanWeights:
    """W = Qs · diag(`within`, `beyond`) · Qtᵀ, where each Q is the basis of a side's `in_span`.

    `x @ weights` goes through the factors, and `np.asarray(weights)` multiplies them out.

    within: between the two spans, shape (the source span's width, the target span's).
    beyond: between the directions outside the spans. With None, those are mapped to 0.
    """

    source: TrainingRows
    target: TrainingRows
    within: Array
    beyond: csr_array | None

    # With this, NumPy leaves `x @ weights` to `__rmatmul__`.
    __array_ufunc__ = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._matrix, dtype, copy=copy)

    def __rmatmul__(self, x: Array) -> Array:
        """(rows, source width) → (rows, target width)."""
        # Multiplying out takes as long as mapping `width` rows, and then makes each row cheaper
        # unless the span is narrow.
        known, width = len(self.within), self.source.width
        if len(x) >= width and 4 * known > width:
            return np.asarray(x @ self._matrix)
        places = self.source.to_span(x.T)
        moved = self.within.T @ places[:known]
        if self.beyond is not None:
            moved = np.vstack([moved, self.beyond.T @ places[known:]])
        return self.target.from_span(moved).T

    @cached_property
    def _matrix(self) -> Array:
        core = self.within
        if self.beyond is not None:
            core = block_diag(core, self.beyond.toarray())
        return narrowed(self.source.from_span(self.target.from_span(core.T).T))


def from_spans(
    within: Array, source: TrainingRows, target: TrainingRows, beyond: csr_array | None = None
) -> Array | SpanWeights:
    """Weights between the two `in_span` as weights between the whole spaces."""
    if source.is_wide or target.is_wide:
        return SpanWeights(source, target, narrowed(within), beyond)
    return within
