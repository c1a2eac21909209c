"""Steps that prepare a space before a map is fitted: normalise, centre, standardise, whiten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linmap_core.errors import choose
from linmap_core.spaces import Array, unit

STEPS = ("normalise", "centre", "standardise", "whiten")
CHUNK_ROWS = 8192


def chunks(rows: int) -> Iterator[slice]:
    """Slices of a bounded size, so that a memory-mapped array is never read whole."""
    return (slice(start, start + CHUNK_ROWS) for start in range(0, rows, CHUNK_ROWS))


def narrowed(array: Array) -> Array:
    """In single precision, unless its scale lies too near the ends of that range."""
    largest = max(float(array.max(initial=0)), -float(array.min(initial=0)))
    is_moderate = largest == 0 or 1e-30 < largest < 1e30
    return array.astype(np.float32 if is_moderate else np.float64, copy=False)


def shrunk(values: Array, width: int, rows: int, shrinkage: float | None) -> Array:
    """The eigenvalues of (1 - s)·C + s·μ·I, where μ is the mean eigenvalue of the covariance C.

    `values` are those of C. Where they are fewer than its `width`, the others are 0.
    With no `shrinkage`, s is the oracle approximating estimate (Chen et al. 2010), which nears 0
    with many rows and keeps C invertible with few.
    """
    mean = float(values.sum()) / width
    if mean <= 0:
        return np.ones(len(values))
    if shrinkage is None:
        square = float((values**2).sum()) / width**2
        spread = (rows + 1) * (square - mean**2 / width)
        shrinkage = min((square + mean**2) / spread, 1.0) if spread > 0 else 1.0
    return np.asarray(np.maximum((1 - shrinkage) * values + shrinkage * mean, 1e-10 * mean))


@dataclass(frozen=True)
class Preparation:
    """Fitted steps. `state` holds step i's `i.mean` and its `i.scale`, a vector or a matrix."""

    steps: tuple[str, ...]
    state: dict[str, Array]

    def __call__(self, vectors: Array) -> Array:
        """(rows, width) → (rows, width)."""
        for i, step in enumerate(self.steps):
            if step == "normalise":
                vectors = unit(vectors)
                continue
            vectors = vectors - self.state[f"{i}.mean"]
            if step == "standardise":
                vectors = vectors * self.state[f"{i}.scale"]
            elif step == "whiten":
                vectors = vectors @ self.state[f"{i}.scale"]
        return vectors


def fit_steps(steps: Sequence[str], vectors: Array) -> Preparation:
    """Fit each step on the output of those before it. `vectors` has shape (rows, width)."""
    state: dict[str, Array] = {}
    rows = len(vectors)
    for i, step in enumerate(steps):
        choose("step", step, STEPS)
        if step == "normalise":
            continue
        before = Preparation(tuple(steps[:i]), state)
        mean = sum(before(vectors[c]).sum(axis=0, dtype=np.float64) for c in chunks(rows)) / rows
        state[f"{i}.mean"] = narrowed(np.asarray(mean))
        centred = (before(vectors[c]) - mean for c in chunks(rows))
        if step == "standardise":
            spread = np.sqrt(sum((part**2).sum(axis=0) for part in centred) / rows)
            varies = spread > 1e-7 * spread.max()
            state[f"{i}.scale"] = narrowed(1 / np.where(varies, spread, spread.max() or 1))
        elif step == "whiten":
            covariance = np.asarray(sum(part.T @ part for part in centred)) / rows
            values, axes = np.linalg.eigh(covariance)
            spread = np.sqrt(shrunk(values, len(values), rows, None))
            state[f"{i}.scale"] = narrowed((axes / spread) @ axes.T)
    return Preparation(tuple(steps), state)
