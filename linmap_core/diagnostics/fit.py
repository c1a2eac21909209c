"""How close mapped vectors come to their true targets: the scores of `FIT_METRICS`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from linmap_core.evaluation.resampling import Resamples
from linmap_core.spaces import Array, unit
from linmap_core.study.results import Kind, Result

NEIGHBOURS = 10
# A matrix product rounds equal rows differently, by their place and the processor.
_TIE = 5e-7


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each row, how many targets are `better` than its own, and how many `equal` it."""

    better: Array
    equal: Array

    @classmethod
    def of(cls, similarity: Array) -> "Ranks":
        """Each row's own target is on the diagonal."""
        true = similarity.diagonal()[:, None].copy()
        # Summing bytes into the narrowest type that holds the count is several times quicker.
        counted = np.min_scalar_type(len(true))
        better, as_good = (
            (similarity > true + margin).view(np.uint8).sum(axis=1, dtype=counted).astype(int)
            for margin in (_TIE, -_TIE)
        )
        return cls(better, (as_good - better).clip(1))

    def within(self, k: int) -> Array:
        """Whether each row's target is in its top k. A tie counts as a draw by lot would."""
        return np.asarray(np.clip((k - self.better) / self.equal, 0, 1))


class Shape:
    """Vectors without their place and their scale: all that linear CKA sees of them."""

    def __init__(self, vectors: Array) -> None:
        self._varies = bool((vectors != vectors[0]).any())
        x = vectors - vectors.mean(axis=0, dtype=np.float64).astype(np.result_type(vectors, "f4"))
        self._x = (x / (np.abs(x).max() or 1)).astype(np.float32, copy=False)
        self._size = _length(self._x.T @ self._x)

    def cka(self, other: "Shape") -> float:
        """‖XᵀY‖² / (‖XᵀX‖·‖YᵀY‖), for X and Y of any widths. NaN if either is constant."""
        if not (self._varies and other._varies):
            return np.nan
        return _length(self._x.T @ other._x) ** 2 / (self._size * other._size)


@dataclass(frozen=True, eq=False)
class Fit:
    """One guess at a target's rows.

    scores: without those that are undefined.
    directions: the guess, in rows of length 1.
    nearest: for each row, the target that it lies nearest to.
    """

    scores: dict[str, float]
    draws: dict[str, Array]
    directions: Array
    ranks: Ranks
    nearest: Array

    def result(
        self, name: str, kind: Kind, cell: Sequence[str] = ("", "", ""), **details: Any
    ) -> Result:
        """This fit as a result whose headline is R². `cell` is its source, target and method."""
        others = dict(self.draws)
        draws = others.pop("r2")
        source, target, method = cell
        scored = Result(name, kind, self.scores, source, target, method, details=details)
        return replace(scored, draws=draws, other_draws=others)


class Target:
    """A space's held-out `vectors`, shape (rows, width). All guesses at them share its work."""

    def __init__(self, vectors: Array) -> None:
        self.vectors, self.directions = vectors, unit(vectors)
        # Resamples keep the mean of all rows: with few groups, their own would bias R² down.
        self._spread = _squares(vectors - vectors.mean(axis=0, dtype=np.float64))
        if (vectors == vectors[0]).all():
            self._spread[:] = np.nan
        self._neighbours = min(NEIGHBOURS, (len(vectors) - 1) // 2)

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.vectors)

    def r2(self, mapped: Array) -> float:
        """The share of the total variance that is explained. NaN if there is none."""
        return float(1 - _squares(mapped - self.vectors).sum() / self._spread.sum())

    def top1(self, mapped: Array) -> float:
        return float(Ranks.of(unit(mapped) @ self.directions.T).within(1).mean())

    def fit(self, mapped: Array, resamples: Resamples, cka: float | None = None) -> Fit:
        """Every score of a guess, from one product. `cka` saves its work where it is known."""
        directions = unit(mapped)
        similarity = directions @ self.directions.T
        cosines, plain = similarity.diagonal().copy(), Ranks.of(similarity)
        nearest, overlap = similarity.argmax(axis=1), self._overlap(similarity)
        # CSLS is 2·cos less each side's mean cosine to its nearest on the other, which discounts
        # hubs. A row's own term changes none of its ranks.
        near = _largest(similarity.T, min(NEIGHBOURS, len(mapped)))
        similarity -= np.take_along_axis(similarity.T, near, 1).mean(axis=1) / 2
        corrected, errors = Ranks.of(similarity), _squares(mapped - self.vectors)
        first, csls_first = plain.within(1), corrected.within(1)
        scores = {
            "r2": 1 - errors.sum() / self._spread.sum(),
            "cosine": cosines.mean(),
            "top1": first.mean(),
            "top10": plain.within(10).mean(),
            "csls_top1": csls_first.mean(),
            "csls_top10": corrected.within(10).mean(),
            "overlap": overlap,
            "cka": Shape(mapped).cka(self.shape) if cka is None else cka,
        }
        parts = errors, self._spread, first, csls_first, np.ones(len(first))
        error, spread, hits, csls_hits, rows = resamples.sums(np.column_stack(parts)).T
        draws = {
            # Unmapped vectors of a far larger space can score below what float32 holds.
            "r2": np.maximum(1 - error / np.where(spread > 0, spread, np.nan), -1e37),
            "top1": hits / rows,
            "csls_top1": csls_hits / rows,
        }
        return Fit(
            {key: float(score) for key, score in scores.items() if np.isfinite(score)},
            {key: values.astype(np.float32) for key, values in draws.items()},
            directions,
            plain,
            nearest,
        )

    def _overlap(self, similarity: Array) -> float:
        """The share of a target's nearest other targets that are nearest to its mapped row too."""
        if not self._neighbours:
            return np.nan
        found = self._nearest_others(similarity)
        return float((found[:, :, None] == self._true_neighbours[:, None, :]).any(axis=2).mean())

    @cached_property
    def _true_neighbours(self) -> Array:
        return self._nearest_others(self.directions @ self.directions.T)

    def _nearest_others(self, similarity: Array) -> Array:
        diagonal = similarity.diagonal().copy()
        np.fill_diagonal(similarity, -np.inf)
        found = _largest(similarity, self._neighbours)
        np.fill_diagonal(similarity, diagonal)
        return found


def _largest(matrix: Array, k: int) -> Array:
    """The columns of each row's k largest values, in no order.

    They lie in the k groups of columns that have the largest maxima, and maxima are several times
    quicker to find than a partition.
    """
    rows, width = matrix.shape
    depth = isqrt(width // k)
    groups = width // depth
    maxima = matrix[:, : depth * groups].reshape(rows, depth, groups).max(axis=1)
    members = np.argpartition(maxima, -k)[:, -k:, None] + groups * np.arange(depth)
    rest = np.tile(np.arange(depth * groups, width), (rows, 1))
    columns = np.hstack([members.reshape(rows, -1), rest])
    best = np.argpartition(np.take_along_axis(matrix, columns, 1), -k)[:, -k:]
    return np.take_along_axis(columns, best, 1)


def _squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))


def _length(matrix: Array) -> float:
    return float(np.sqrt(_squares(matrix).sum()))
