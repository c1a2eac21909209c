"""Ridge plus a small network on its errors: y = x·W + b + relu(x·W₁ + b₁)·W₂ + b₂."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from sklearn.neural_network import MLPRegressor

from linmap_core.context import current
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folds_by_group, sample
from linmap_core.maps.base import Learned, Map
from linmap_core.maps.ridge import RidgeMap
from linmap_core.maps.rows import TrainingRows
from linmap_core.maps.steps import narrowed
from linmap_core.spaces import Array

MOST_ROWS = 50_000
MOST_EPOCHS = 100
PATIENCE = 5
# The share of the held-back error that an epoch must remove to count as a gain.
LEAST_GAIN = 1e-3
BATCH_ROWS = 128
LEARNING_RATE = 1e-3
PENALTY = 1.0


class MLPMap(Map):
    """The control for linearity: ridge, corrected by a network with one hidden layer.

    hidden: the width of that layer.
    epochs: with None, a fifth of the training groups is held back to find when to stop, and the
        network is then trained for that long on all of them. With 0, the map is ridge.
    alpha: ridge's λ. None tunes it.
    seed: None takes the run's.
    """

    method = "mlp"
    paper_params: ClassVar[dict[str, Any]] = RidgeMap.paper_params

    def __init__(
        self,
        hidden: int = 256,
        epochs: int | None = None,
        alpha: float | None = None,
        seed: int | None = None,
        steps: Sequence[str] = (),
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.alpha = alpha
        self.seed = seed
        self.steps = steps

    def _learn(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Learned]:
        if self.hidden < 1 or (self.epochs or 0) < 0:
            raise InputError("An mlp map needs 1 or more hidden units, and 0 or more epochs.")
        seed = current().seed if self.seed is None else self.seed
        rows = sample(np.arange(len(source)), MOST_ROWS, seed)
        held = folds_by_group(rows if groups is None else groups[rows], 5) == 0
        x = source[rows]
        learned: list[Learned] = []
        linear = RidgeMap(self.alpha)._solve(source, targets, groups)
        for target, (solved, tuned) in zip(targets, linear, strict=True):
            y, weights, epochs = target[rows], np.asarray(solved), self.epochs
            if epochs is None:
                epochs = self._best_epochs(x, y, held, tuned["alpha"], seed)
            w1, b1, w2, b2 = next(islice(self._train(x, y - x @ weights, seed), epochs, None))
            arrays = {
                "linear_weights": weights,
                "hidden_weights": w1,
                "hidden_bias": b1 - source.mean @ w1,
                "output_weights": w2,
                "output_bias": b2 + target.mean - source.mean @ weights,
            }
            chosen = tuned | {"epochs": epochs, "seed": seed}
            learned.append(({name: narrowed(array) for name, array in arrays.items()}, chosen))
        return learned

    def _apply(self, x: Array) -> Array:
        a = self.arrays_
        hidden = np.maximum(x @ a["hidden_weights"] + a["hidden_bias"], 0)
        return np.asarray(x @ a["linear_weights"] + hidden @ a["output_weights"] + a["output_bias"])

    def _best_epochs(self, x: Array, y: Array, held: Array, alpha: float, seed: int) -> int:
        """The epochs that serve the `held` rows best, when ridge and the network see the rest."""
        source, target = (TrainingRows.of(v[~held], (), centred=True) for v in (x, y))
        weights = RidgeMap(alpha)._solve(source, [target], None)[0][0]
        x = x - source.mean
        errors = y - target.mean - x @ weights
        dev, dev_errors = x[held], errors[held]
        best, least = 0, np.inf
        for epoch, (w1, b1, w2, b2) in enumerate(self._train(x[~held], errors[~held], seed)):
            error = ((np.maximum(dev @ w1 + b1, 0) @ w2 + b2 - dev_errors) ** 2).sum()
            if error < (1 - LEAST_GAIN) * least:
                best, least = epoch, error
            if epoch >= min(best + PATIENCE, MOST_EPOCHS):
                break
        return best

    def _train(self, x: Array, errors: Array, seed: int) -> Iterator[list[Array]]:
        """W₁, b₁, W₂ and b₂ after 0, 1, 2, … epochs of Adam. At first, they predict 0."""
        x_scale, scale = (float(np.sqrt((v**2).mean())) or 1 for v in (x, errors))
        inputs, outputs = (x / x_scale).astype(np.float32), (errors / scale).astype(np.float32)
        outputs = outputs[:, 0] if outputs.shape[1] == 1 else outputs
        network = MLPRegressor(
            hidden_layer_sizes=self.hidden,
            alpha=PENALTY,
            batch_size=1,
            learning_rate_init=LEARNING_RATE,
            random_state=np.random.RandomState(seed % 2**32),
        )
        # Only a step of training makes the layers, of which the last is then set to 0.
        network.partial_fit(inputs[:1], outputs[:1]).set_params(batch_size=min(BATCH_ROWS, len(x)))
        layers = (
            network.coefs_[0],
            network.intercepts_[0],
            network.coefs_[1],
            network.intercepts_[1],
        )
        layers[2][:], layers[3][:] = 0, 0
        while True:
            factors = 1 / x_scale, 1, scale, scale
            yield [a.astype(np.float64) * f for a, f in zip(layers, factors, strict=True)]
            network.partial_fit(inputs, outputs)
