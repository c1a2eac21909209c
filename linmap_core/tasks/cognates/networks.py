"""The thesis's two feed-forward networks, and their training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linmap_core.context import ModelRun, current, record_model_run, report
from linmap_core.encoders.placement import resolve_device, resolve_precision
from linmap_core.spaces import Array

ALIGNMENT_LAYERS = (512, 512)
CLASSIFIER_LAYERS = (512, 256, 128)
DROPOUT = 0.1
_SPARE_MASKS = 1 << 16


@dataclass(frozen=True)
class Training:
    """With `patience`, training stops after that many epochs without a better dev loss."""

    epochs: int
    batch: int
    patience: int | None
    seed: int = 0
    device: str = "auto"


EARLY_STOPPING, AS_IN_THE_THESIS = Training(200, 128, 5), Training(5000, 4096, None)


def train_network(
    x: Array, y: Array, fit: Array, dev: Array, layers: Sequence[int], training: Training
) -> Array:
    """Train with Adam on the rows in the mask `fit`. Returns the logits of all rows."""
    import torch
    from torch.nn import functional

    device = resolve_device(training.device)
    half = resolve_precision(device, current().precision) == "bfloat16"
    kind = torch.bfloat16 if half else torch.float32
    record_model_run(ModelRun("The pair classifier", device, "bfloat16" if half else "float32"))
    rng = np.random.default_rng(training.seed)

    def tensor(values: Array) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=device)

    # NumPy draws the starting weights and the masks, so that every device starts alike.
    weights = [
        tensor(rng.uniform(-1, 1, shape) / np.sqrt(inputs)).requires_grad_()
        for inputs, outputs in pairwise([x.shape[1], *layers, 1])
        for shape in ((outputs, inputs), (outputs,))
    ]
    inputs, labels, rows = tensor(x).to(kind), tensor(y), np.flatnonzero(fit)
    # Fresh dropout masks would cost more than the layers do, so each is a slice of one long mask.
    size = min(training.batch, len(rows)) * max(layers) + _SPARE_MASKS
    masks = tensor((rng.random(size, np.float32) >= DROPOUT) / (1 - DROPOUT)).to(kind)

    def drop(hidden: torch.Tensor) -> torch.Tensor:
        start = int(rng.integers(_SPARE_MASKS))
        return hidden * masks[start : start + hidden.numel()].view_as(hidden)

    def logits(
        hidden: torch.Tensor, between: Callable[[torch.Tensor], torch.Tensor] = lambda h: h
    ) -> torch.Tensor:
        for weight, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            hidden = between(functional.linear(hidden, weight.to(kind), bias.to(kind)).relu_())
        return hidden.float() @ weights[-2][0] + weights[-1]

    loss = functional.binary_cross_entropy_with_logits
    optimiser = torch.optim.Adam(weights, fused=True)
    held = torch.from_numpy(np.flatnonzero(dev)).to(device)
    stops = training.patience is not None and len(held) > 0
    best, best_epoch, kept = np.inf, 0, weights
    # Late in a long run the gradients underflow, and denormal numbers are many times slower.
    torch.set_flush_denormal(True)
    try:
        for epoch in range(training.epochs):
            for batch in torch.from_numpy(rng.permutation(rows)).to(device).split(training.batch):
                optimiser.zero_grad()
                loss(logits(inputs[batch], drop), labels[batch]).backward()
                optimiser.step()
            if training.patience is None and (epoch + 1) % 50 == 0:
                report("Training a network", epoch + 1, training.epochs)
            if stops:
                with torch.no_grad():
                    now = float(loss(logits(inputs[held]), labels[held]))
                if now < best:
                    best, best_epoch, kept = now, epoch, [w.detach().clone() for w in weights]
                elif epoch - best_epoch == training.patience:
                    break
    finally:
        torch.set_flush_denormal(False)
    weights = kept
    with torch.no_grad():
        return np.asarray(torch.cat([logits(part) for part in inputs.split(8192)]).cpu(), float)
