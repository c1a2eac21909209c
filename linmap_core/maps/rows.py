"""The rows that a map is given: checked, served to its solver in chunks, and decomposed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.utils import check_array

from linmap_core.errors import InputError
from linmap_core.maps.profile import Profile
from linmap_core.maps.steps import Preparation, chunks, fit_steps, narrowed
from linmap_core.spaces import Array, Embeddings

_REFLECTIONS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """One space's training rows, X. Iterating gives them in prepared, centred, float64 chunks.

    vectors: as given, shape (rows, width). They may lie on disk.
    mean: what centring takes from the prepared rows, shape (width,).
    unshuffled, order: where these rows are `unshuffled[order]`, whose decompositions they share.
    """

    vectors: Array
    prepare: Preparation
    mean: Array
    unshuffled: "TrainingRows | None" = None
    order: Array | None = None

    @classmethod
    def of(cls, vectors: Array, steps: Sequence[str], centred: bool) -> Self:
        prepare = fit_steps(steps, vectors)
        total = np.zeros(vectors.shape[1])
        if centred:
            for rows in chunks(len(vectors)):
                total += prepare(vectors[rows]).sum(axis=0, dtype=np.float64)
        return cls(vectors, prepare, total / len(vectors))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice | Array) -> Array:
        """These rows, prepared and centred, shape (rows, width)."""
        return np.asarray(self.prepare(self.vectors[rows]) - self.mean)

    def __iter__(self) -> Iterator[Array]:
        return (self[rows] for rows in chunks(len(self)))

    @property
    def width(self) -> int:
        return len(self.mean)

    @property
    def is_wide(self) -> bool:
        """Whether the rows are too few to span their space."""
        return len(self) < self.width

    def product(self, other: "TrainingRows") -> Array:
        """XᵀY, shape (this width, the other's width)."""
        if other is self:
            return np.asarray(sum(x.T @ x for x in self))
        return np.asarray(sum(x.T @ y for x, y in zip(self, other, strict=True)))

    def shuffled(self, order: Array) -> "TrainingRows":
        return replace(self, vectors=self.vectors[order], unshuffled=self, order=order)

    @cached_property
    def profile(self) -> Profile:
        return self.unshuffled.profile if self.unshuffled else Profile.of(self.vectors)

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """The eigenvalues of XᵀX, and its eigenvectors as columns."""
        if self.unshuffled:
            return self.unshuffled.spectrum
        values, axes = np.linalg.eigh(self.product(self))
        return values, axes

    @property
    def in_span(self) -> "TrainingRows":
        """The rows in an orthonormal basis of their span, in which they are at most `rows` wide.

        A solver finds the same map there for far less work, and `from_spans` brings it back.
        """
        return self._coordinates if self.is_wide else self

    @cached_property
    def _coordinates(self) -> "TrainingRows":
        if self.unshuffled and self.order is not None:
            return self.unshuffled.in_span.shuffled(self.order)
        coordinates = np.triu(self._reflections[0][: len(self)]).T
        return TrainingRows.of(coordinates, (), centred=False)

    @cached_property
    def _reflections(self) -> tuple[Array, Array]:
        """Xᵀ = QR as LAPACK packs it. The first columns of Q are the basis of `in_span`."""
        if self.unshuffled:
            return self.unshuffled._reflections
        block = min(len(self), _REFLECTIONS_AT_ONCE)
        packed, factors, _ = lapack.dgeqrt(block, self[:].T, overwrite_a=True)
        return packed, factors

    def from_span(self, matrix: Array) -> Array:
        """Q · `matrix`, whose missing rows count as zeros. Shape (width, the matrix's columns)."""
        return self._reflected(matrix, "N")

    def to_span(self, matrix: Array) -> Array:
        """Qᵀ · `matrix`. The rows past the width of `in_span` lie outside the span."""
        return self._reflected(matrix, "T")

    def _reflected(self, matrix: Array, transposed: str) -> Array:
        if not self.is_wide:
            return matrix
        # This is most of a wide fit's work. Weights are kept in single precision, which halves it.
        matrix = narrowed(matrix)
        padded = np.zeros((self.width, matrix.shape[1]), matrix.dtype, order="F")
        padded[: len(matrix)] = matrix
        multiply = lapack.get_lapack_funcs("gemqrt", [padded])
        product, _ = multiply(*self._reflections, padded, trans=transposed, overwrite_c=True)
        return np.asarray(product)


@dataclass(frozen=True, eq=False)
class ReusedRows:
    """Vectors that several maps are fitted on, as source or target, and that are decomposed once.

    `Map.fit` takes them in place of the vectors.
    """

    vectors: ArrayLike
    _shuffle: "tuple[ReusedRows, Array] | None" = None
    _prepared: dict[Any, TrainingRows] = field(default_factory=dict)

    def shuffled(self, order: Array) -> "ReusedRows":
        """The same rows in another order, as a shuffled control needs them."""
        return ReusedRows(self.vectors, (self, order))

    def prepared(self, matrix: Array, steps: Sequence[str], centred: bool) -> TrainingRows:
        """These rows for a solver. `matrix` is what `as_matrix` made of `vectors`."""
        if self._shuffle:
            unshuffled, order = self._shuffle
            return unshuffled.prepared(matrix, steps, centred).shuffled(order)
        key = tuple(steps), centred
        if key not in self._prepared:
            self._prepared[key] = TrainingRows.of(matrix, steps, centred)
        return self._prepared[key]


def as_matrix(vectors: ArrayLike, what: str) -> Array:
    """Finite numbers of shape (rows, width), not copied. `what` names them in a refusal."""
    given = vectors.vectors if isinstance(vectors, Embeddings) else vectors
    try:
        matrix: Array = check_array(
            given, accept_sparse=True, ensure_all_finite=False, ensure_min_samples=0
        )
    except ValueError as error:
        lines = str(error).splitlines()
        # Between its first line and its advice, scikit-learn prints the whole array.
        reason = " ".join([lines[0], *(line for line in lines[1:] if line.startswith("Reshape"))])
        raise InputError(f"Give {what} as numbers of shape (rows, width). {reason}") from error
    if not isinstance(matrix, np.ndarray):
        raise InputError(f"A map takes no sparse matrix. Call `toarray()` on {what}.")
    for rows in chunks(len(matrix)):
        finite = np.isfinite(matrix[rows])
        if not finite.all():
            row = rows.start + int(finite.all(axis=1).argmin()) + 1
            raise InputError(f"Row {row:,} of {what} holds NaN or infinity. Mend or drop it.")
    return matrix
