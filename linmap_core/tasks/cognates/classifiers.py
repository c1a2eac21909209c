"""One fold's classifiers: logistic regression, the network, and a threshold on one value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr, expit
from sklearn.linear_model import LogisticRegression

from linmap_core.evaluation.sweeps import f1_sweep
from linmap_core.spaces import Array
from linmap_core.tasks.cognates.folds import Fold
from linmap_core.tasks.cognates.networks import CLASSIFIER_LAYERS, Training, train_network


@dataclass(frozen=True, eq=False)
class Fitted:
    """One fold's model, with its raw score of every pair in `values`, and its cut.

    The fit with the least `dev_loss` is the one to choose. A regression also has `weights`, which
    are those of standardised features.
    """

    values: Array
    threshold: float
    dev_loss: float = np.inf
    weights: Array | None = None


def standardised(x: Array, rows: Array) -> tuple[Array, Array, Array]:
    """`x` scaled by the mean and spread of `rows`, and those two."""
    mean, spread = x[rows].mean(axis=0), x[rows].std(axis=0)
    spread = np.where(spread > 1e-9, spread, 1)
    return (x - mean) / spread, mean, spread


def fit_regression(x: Any, y: Array) -> tuple[Array, float]:
    """Weights and intercept. Rows of a single class give no weights, only their base rate."""
    if y.all() or not y.any():
        return np.zeros(x.shape[1]), float(np.log((y.sum() + 1) / ((~y).sum() + 1)))
    model = LogisticRegression(max_iter=1000).fit(x, y)
    return model.coef_[0], float(model.intercept_[0])


def logistic(x: Any, y: Array, fold: Fold) -> Fitted:
    """The threshold comes from dev. If the fold allows, the weights then learn from dev too."""
    weights, intercept = fit_regression(x[fold.train & ~fold.dev], y[fold.train & ~fold.dev])
    threshold, loss = _tuned(x @ weights + intercept, y, fold)
    if fold.refit and fold.dev.any():
        weights, intercept = fit_regression(x[fold.train], y[fold.train])
    return Fitted(expit(x @ weights + intercept), threshold, loss, weights)


def network(x: Array, y: Array, fold: Fold, training: Training) -> Fitted:
    logits = train_network(x, y, fold.train & ~fold.dev, fold.dev, CLASSIFIER_LAYERS, training)
    return Fitted(expit(logits), *_tuned(logits, y, fold))


def classifier(name: str, training: Training) -> Callable[[Array, Array, Fold], Fitted]:
    """The function that fits a `logistic` or a `network` classifier on standardised features."""

    def fit(x: Array, y: Array, fold: Fold) -> Fitted:
        z = standardised(x, fold.train)[0]
        return logistic(z, y, fold) if name == "logistic" else network(z, y, fold, training)

    return fit


def cut(values: Array, y: Array, fold: Fold) -> Fitted:
    """A threshold on a value that was not learned from labels, so any training pair may tune it."""
    rows = fold.train if fold.refit else fold.dev
    threshold, f1 = best_cut(y[rows], values[rows])
    return Fitted(values, threshold, 1 - f1)


def best_cut(labels: Array, values: Array) -> tuple[float, float]:
    """The threshold with the highest F1, and that F1. It lies between two values."""
    distinct = np.unique(values)
    middles = (distinct[:-1] + distinct[1:]) / 2
    # Between two neighbouring floats there is no middle.
    cuts = np.append(distinct[0], np.where(middles > distinct[:-1], middles, distinct[1:]))
    f1 = f1_sweep(labels, values, cuts)["f1"].to_numpy()
    return float(cuts[f1.argmax()]), float(f1.max())


def probability_cut(labels: Array, values: Array) -> float:
    """Half the best F1, which is the threshold at which calibrated probabilities reach that F1.

    On a few hundred pairs, this is far steadier than the place of the maximum. Only the order of
    the `values` counts.
    """
    return best_cut(labels, values)[1] / 2


def _tuned(logits: Array, y: Array, fold: Fold) -> tuple[float, float]:
    """The threshold and the log loss on dev. With no dev pairs, the threshold is ½."""
    if not y[fold.dev].any():
        return 0.5, np.inf
    held, labels = logits[fold.dev], y[fold.dev]
    loss = np.logaddexp(0, np.where(labels, -held, held)).mean()
    # A model that cannot beat the base rate knows nothing, and then F1 is best with no threshold.
    if loss >= entr([labels.mean(), 1 - labels.mean()]).sum():
        return 0.0, float(loss)
    return probability_cut(labels, expit(held)), float(loss)
