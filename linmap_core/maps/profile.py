"""What a map remembers of one side's training rows, to notice vectors that are unlike them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linmap_core.spaces import Array

FEWEST_ROWS = 20
MOST_ROWS = 2048
MOST_AXES = 16
# The share of rows like the training rows that lie within a profile's radius.
USUAL_SHARE = 0.99
# A shared subject gives rows a mild mean direction, which other texts simply lack. A mean cosine
# above this belongs to the model, and all its vectors have it.
NARROW_CONE = 0.7


@dataclass(frozen=True, eq=False)
class Profile:
    """The lengths of some rows, and where their directions lie.

    lengths: of the shortest and the longest row, shape (2,).
    direction: the rows' mean direction, of length 1, shape (width,).
    cosines: the mean and standard deviation of the rows' cosines with it, shape (2,).
    axes, variances, radius: those of `spread`.

    All but `lengths` are None where the rows were too few to show what is usual.
    """

    lengths: Array
    direction: Array | None = None
    cosines: Array | None = None
    axes: Array | None = None
    variances: Array | None = None
    radius: Array | None = None

    @classmethod
    def of(cls, vectors: Array) -> Self:
        """The profile of `vectors`, shape (rows, width)."""
        lengths, directions = _polar(vectors)
        extremes = np.array([lengths.min(), lengths.max()]) if len(lengths) else np.zeros(2)
        if len(lengths) < FEWEST_ROWS:
            return cls(extremes)
        mean = directions.sum(axis=0)
        direction = mean / (np.linalg.norm(mean) or 1)
        cosines = directions @ direction
        about_the_mean = direction, np.array([cosines.mean(), cosines.std()])
        if len(lengths) < 2 * FEWEST_ROWS or len(direction) == 1:
            return cls(extremes, *about_the_mean)
        # Rows lie closer to the axes that they gave than new rows do, so half are held out.
        axes, held_out = _principal_axes(directions[::2]), directions[1::2]
        squares = _squares(held_out @ axes)
        variances = np.maximum(squares.mean(axis=0) / _dimensions(axes), 1e-6 / len(axes))
        radius = np.quantile(squares @ (1 / variances), [USUAL_SHARE])
        return cls(extremes, *about_the_mean, axes, variances, radius)

    def state(self) -> dict[str, Array]:
        """The arrays that `Profile(**state)` takes."""
        return {name: array for name, array in vars(self).items() if array is not None}

    @property
    def spread(self) -> "Spread | None":
        if self.axes is None or self.variances is None or self.radius is None:
            return None
        return Spread(self.axes, self.variances, float(self.radius[0]))

    @property
    def has_unit_length(self) -> bool:
        """Whether every row has length 1, but for rounding."""
        return bool(np.abs(self.lengths - 1).max() < 0.01)

    def mismatch(self, vectors: Array, by_length: bool) -> str | None:
        """How `vectors`, shape (rows, width), plainly differ from the training rows, if they do.

        The margins are wide, since a model's queries differ from its documents in both respects.
        """
        lengths, directions = _polar(vectors)
        if not len(lengths) or self.direction is None or self.cosines is None:
            return None
        are_many = len(lengths) >= FEWEST_ROWS
        if by_length and not self._allows(lengths, are_many):
            shortest, longest = (f"{length:.3g}" for length in self.lengths)
            usual = longest if shortest == longest else f"{shortest} to {longest}"
            return f"their length is about {np.median(lengths):.3g}, against {usual} in training"
        mean, spread = self.cosines
        cosine = float((directions @ self.direction).mean())
        least = min(mean / 4, mean - (3 if are_many else 6) * spread)
        if mean > NARROW_CONE and cosine < least:
            return (
                f"their cosine with the training rows' mean direction is {cosine:.2f}, against "
                f"{mean:.2f} in training"
            )
        return None

    def _allows(self, lengths: Array, are_many: bool) -> bool:
        shortest, longest = self.lengths
        if np.abs(lengths - 1).max() < 1e-3:
            # Length 1 is no accident: these rows were normalised. Were the training rows?
            if are_many and longest > 1.2 * shortest:
                return False
            margin = 1.5
        elif longest < 1.02 * shortest:
            margin = 1.5
        else:
            margin = max(3, longest / shortest)
        return bool(shortest / margin <= np.median(lengths) <= longest * margin)


@dataclass(frozen=True, eq=False)
class Spread:
    """A normal distribution of the rows' directions, about the origin.

    axes: the principal ones, as columns, shape (width, axes).
    variances: along each axis, and last along any one direction outside them, shape (axes + 1,).
    radius: the squared Mahalanobis distance that `USUAL_SHARE` of such rows keep within.
    """

    axes: Array
    variances: Array
    radius: float

    def distances(self, places: Array) -> Array:
        """The squared Mahalanobis distances of unit rows, from their `places` on the axes."""
        return np.asarray(_squares(places) @ (1 / self.variances))

    def log_densities(self, distances: Array) -> Array:
        """Of the rows at those `distances`, less a constant that depends only on the width."""
        return np.asarray(-(distances + np.log(self.variances) @ _dimensions(self.axes)) / 2)


def _polar(vectors: Array) -> tuple[Array, Array]:
    """The lengths and directions of evenly spaced rows, other than rows of zeros."""
    rows = np.asarray(vectors[:: len(vectors) // MOST_ROWS + 1], dtype=np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    filled = lengths > 0
    return lengths[filled], (rows[filled] / lengths[filled, None]).astype(np.float32)


def _principal_axes(directions: Array) -> Array:
    """Orthonormal columns along which the rows mostly lie, by subspace iteration."""
    count = min(MOST_AXES, directions.shape[1] // 2, len(directions) // 2)
    axes = directions[:: len(directions) // count][:count].T
    for _ in range(3):
        axes = np.linalg.qr(directions.T @ (directions @ axes))[0]
    places = directions @ axes
    return np.asarray(axes @ np.linalg.eigh(places.T @ places)[1])


def _squares(places: Array) -> Array:
    """How rows of length 1 divide their squared length among the axes and, last, the rest."""
    along = places**2
    return np.column_stack([along, 1 - along.sum(axis=1)])


def _dimensions(axes: Array) -> Array:
    """How many dimensions each column of `_squares` stands for."""
    width, count = axes.shape
    return np.array([1] * count + [width - count])
