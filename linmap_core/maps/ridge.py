"""Ridge regression: W = (XᵀX + λI)⁻¹ XᵀY."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folds_by_group
from linmap_core.maps.linear import LinearMap
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.steps import chunks
from linmap_core.spaces import Array

# Candidates for λ, as multiples of the mean eigenvalue of XᵀX, so that they suit any scale.
RELATIVE_ALPHAS = np.logspace(-5, 2.6, 20)


class RidgeMap(LinearMap):
    """The affine map of the thesis.

    `alpha` is λ. With None, `folds`-fold cross-validation chooses it among `alphas`, or among 20
    values scaled to the source. The value used is `alpha_`.
    """

    method = "ridge"
    paper_params: ClassVar[dict[str, Any]] = {"alpha": 1.0}

    def __init__(
        self,
        alpha: float | None = None,
        alphas: Sequence[float] | None = None,
        folds: int = 5,
        steps: Sequence[str] = (),
        fit_intercept: bool = True,
    ) -> None:
        self.alpha = alpha
        self.alphas = alphas
        self.folds = folds
        self.steps = steps
        self.fit_intercept = fit_intercept

    @property
    def alpha_(self) -> float:
        """The λ that was used."""
        return float(self.fitted_params()["alpha"])

    def fitted_params(self) -> dict[str, Any]:
        return super().fitted_params() | {"alphas": None}

    def _solve(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[tuple[Array, dict[str, Any]]]:
        if self.alpha is not None and not self.alpha >= 0:
            raise InputError(f"λ must be 0 or more, not {self.alpha}.")
        rows, width = source.vectors.shape
        # W lies in the span of the rows, so a wide source is solved in that smaller basis.
        basis = np.linalg.qr(np.vstack(list(source)).T)[0] if rows < width else None
        parts = source if basis is None else [x @ basis for x in source]
        folds = np.zeros(rows, int)
        if self.alpha is None:
            folds = folds_by_group(np.arange(rows) if groups is None else groups, self.folds)
        moments = _fold_moments(parts, targets, folds)
        total = sum(moments[1:], start=moments[0])
        values, axes = np.linalg.eigh(total[:-1, : len(total) - 1])
        ends = np.cumsum([0] + [target.vectors.shape[1] for target in targets]) + len(total)
        columns = [slice(a, b) for a, b in pairwise(ends)]
        if self.alpha is not None:
            chosen = [float(self.alpha)] * len(targets)
        else:
            scaled = RELATIVE_ALPHAS * (values.sum() / width or 1)
            alphas = scaled if self.alphas is None else np.asarray(self.alphas, float)
            errors = sum(
                _fold_errors(total - held, held, columns, alphas, self.fit_intercept)
                for held in moments
            )
            chosen = alphas[np.argmin(errors, axis=1)].tolist()
        out = axes if basis is None else basis @ axes
        return [
            ((out * _inverse(values, alpha)) @ (axes.T @ total[:-1, own]), {"alpha": alpha})
            for own, alpha in zip(columns, chosen, strict=True)
        ]


def _inverse(values: Array, alpha: float | Array) -> Array:
    """1 / (eigenvalue + λ), and 0 along directions in which the rows do not vary."""
    live = values > 1e-12 * values.max(initial=0)
    return np.asarray(live / np.where(live, values + alpha, 1))


def _fold_moments(
    source: Iterable[Array], targets: list[TrainingRows], folds: Array
) -> list[Array]:
    """[X 1]ᵀ [X 1 Y₁ Y₂ …] for each fold: all that ridge needs to know of its rows."""
    moments: list[Any] = [0] * (int(folds.max()) + 1)
    for rows, x, *ys in zip(chunks(len(folds)), source, *targets, strict=True):
        x = np.hstack([x, np.ones((len(x), 1))])
        for fold in range(len(moments)):
            own = folds[rows] == fold
            left = x[own]
            moments[fold] += np.hstack([left.T @ left, *(left.T @ y[own] for y in ys)])
    return moments


def _fold_errors(
    train: Array, held: Array, columns: list[slice], alphas: Array, centred: bool
) -> Array:
    """The held-out squared error, less a constant, of shape (targets, alphas).

    With XᵀX = V·diag(e)·Vᵀ, B = VᵀXᵀY and s = 1 / (e + λ), the prediction for held-out rows Z
    is Z·V·diag(s)·B. Its error is a quadratic form in s, so each further λ costs almost nothing.
    """
    d = len(train) - 1
    mean = train[d] / train[d, d] if centred else np.zeros(train.shape[1])
    values, axes = np.linalg.eigh(train[:d, :d] - train[d, d] * np.outer(mean[:d], mean[:d]))
    # This takes a row [x 1] to its place on those axes, about the training rows' mean.
    turn = np.vstack([axes, -mean[:d] @ axes]).T
    spread, offset = turn @ held[:, : d + 1] @ turn.T, turn @ held[:, d]
    s = _inverse(values, alphas[:, None])
    errors = []
    for own in columns:
        b = turn @ train[:, own]
        agreement = np.einsum("ij,ij->i", turn @ held[:, own], b) - offset * (b @ mean[own])
        errors.append(np.einsum("ai,ai->a", s @ (spread * (b @ b.T)), s) - 2 * s @ agreement)
    return np.array(errors)
