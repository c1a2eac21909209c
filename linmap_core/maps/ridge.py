"""Ridge regression: W = (XᵀX + λI)⁻¹ XᵀY."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folds_by_group
from linmap_core.maps.linear import LinearMap, Solution
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.spans import SpanWeights, from_spans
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
    ) -> list[Solution]:
        if self.alpha is not None and not self.alpha >= 0:
            raise InputError(f"λ must be 0 or more, not {self.alpha}.")
        folds = np.zeros(len(source), int)
        if self.alpha is None:
            units = np.arange(len(source)) if groups is None else groups
            folds = folds_by_group(units, self.folds)
        kind = _FewRows if source.is_wide else _ManyRows
        problem = kind(source, targets, folds, self.fit_intercept)
        values, axes = problem.spectrum
        if self.alpha is not None:
            chosen = [float(self.alpha)] * len(targets)
        else:
            scaled = RELATIVE_ALPHAS * (values.sum() / source.width or 1)
            alphas = scaled if self.alphas is None else np.asarray(self.alphas, float)
            errors = sum(problem.errors(fold, alphas) for fold in range(folds.max() + 1))
            chosen = alphas[np.argmin(errors, axis=1)].tolist()
        return [
            (problem.weights(number, (axes * _inverse(values, alpha)) @ axes.T), {"alpha": alpha})
            for number, alpha in enumerate(chosen)
        ]


class _ManyRows:
    """Ridge from sums over the rows, which are read once, in chunks.

    moments: for each fold, [X 1]ᵀ [X 1 Y₁ Y₂ …].
    columns: where each target lies in those.
    spectrum: the eigenvalues and eigenvectors of XᵀX.
    """

    def __init__(
        self, source: TrainingRows, targets: list[TrainingRows], folds: Array, centred: bool
    ) -> None:
        self.width, self.centred = source.width, centred
        self.moments: list[Any] = [0] * (int(folds.max()) + 1)
        for rows, x, *ys in zip(chunks(len(folds)), source, *targets, strict=True):
            x = np.hstack([x, np.ones((len(x), 1))])
            for fold in range(len(self.moments)):
                inside = folds[rows] == fold
                left = x[inside]
                self.moments[fold] += np.hstack([left.T @ left, *(left.T @ y[inside] for y in ys)])
        self.total = sum(self.moments[1:], start=self.moments[0])
        ends = np.cumsum([self.width + 1] + [target.width for target in targets])
        self.columns = [slice(start, end) for start, end in pairwise(ends)]
        self.spectrum = np.linalg.eigh(self.total[: self.width, : self.width])

    def weights(self, target: int, inverse: Array) -> Array:
        """W for one target, given (XᵀX + λI)⁻¹."""
        return np.asarray(inverse @ self.total[: self.width, self.columns[target]])

    def errors(self, fold: int, alphas: Array) -> Array:
        """`_errors` on one fold, of shape (targets, alphas), with XᵀX = V·diag(e)·Vᵀ.

        There, Z is the fold's rows times V, and B = VᵀXᵀY.
        """
        d, held = self.width, self.moments[fold]
        train = self.total - held
        mean = train[d] / train[d, d] if self.centred else np.zeros(train.shape[1])
        values, axes = np.linalg.eigh(train[:d, :d] - train[d, d] * np.outer(mean[:d], mean[:d]))
        # This takes a row [x 1] to its place on those axes, about the training rows' mean.
        turn = np.vstack([axes, -mean[:d] @ axes]).T
        spread, offset = turn @ held[:, : d + 1] @ turn.T, turn @ held[:, d]
        errors = []
        for columns in self.columns:
            b = turn @ train[:, columns]
            agreement = (turn @ held[:, columns] * b).sum(axis=1) - offset * (b @ mean[columns])
            errors.append(_errors(values, alphas, spread, b, agreement))
        return np.array(errors)


class _FewRows:
    """Ridge in the span of the rows, where they are fewer than the source is wide."""

    def __init__(
        self, source: TrainingRows, targets: list[TrainingRows], folds: Array, centred: bool
    ) -> None:
        self.source, self.targets, self.folds, self.centred = source, targets, folds, centred
        self.spectrum = source.in_span.spectrum

    def weights(self, target: int, inverse: Array) -> Array | SpanWeights:
        """W for one target, given (XᵀX + λI)⁻¹ in the span."""
        y = self.targets[target]
        return from_spans(inverse @ self.source.in_span.product(y.in_span), self.source, y)

    def errors(self, fold: int, alphas: Array) -> Array:
        """`_errors` on one fold, of shape (targets, alphas), with XXᵀ = U·diag(e)·Uᵀ.

        There, Z is the fold's rows times XᵀU, and B = UᵀY.
        """
        x, held_x = self._split(self.source, fold)
        values, axes = np.linalg.eigh(x @ x.T)
        z = held_x @ x.T @ axes
        spread, errors = z.T @ z, []
        for target in self.targets:
            y, held_y = self._split(target, fold)
            b = axes.T @ y
            errors.append(_errors(values, alphas, spread, b, (z * (held_y @ b.T)).sum(axis=0)))
        return np.array(errors)

    def _split(self, rows: TrainingRows, fold: int) -> tuple[Array, Array]:
        """The rows outside the fold and those inside it, about the mean of the former."""
        train, held = rows.in_span[self.folds != fold], rows.in_span[self.folds == fold]
        mean = train.mean(axis=0) if self.centred else 0
        return train - mean, held - mean


def _inverse(values: Array, alpha: float | Array) -> Array:
    """1 / (eigenvalue + λ), and 0 along directions in which the rows do not vary."""
    live = values > 1e-12 * values.max(initial=0)
    return np.asarray(1 / np.where(live, values + alpha, np.inf))


def _errors(values: Array, alphas: Array, spread: Array, b: Array, agreement: Array) -> Array:
    """For each λ, the squared error on held-out rows Y, less a constant.

    With s = 1 / (`values` + λ), the prediction is Z·diag(s)·B. Its error is a quadratic form in s,
    so each further λ costs almost nothing. `spread` is ZᵀZ, and `agreement` the diagonal of ZᵀYBᵀ.
    """
    s = _inverse(values, alphas[:, None])
    return np.asarray(np.einsum("ai,ai->a", s @ (spread * (b @ b.T)), s) - 2 * s @ agreement)
