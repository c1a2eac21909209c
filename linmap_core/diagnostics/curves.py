"""Fit as a function of λ, of the number of training pairs, and of the two models' layers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from linmap_core.context import track, warn
from linmap_core.diagnostics.fit import Shape, Target
from linmap_core.diagnostics.pair import FEWEST_ROWS, SpacePair
from linmap_core.maps import RidgeMap
from linmap_core.spaces import Array, Embeddings, cosines

_DECADES = np.arange(-6, 3.51, 0.25)
_SIZES = 7
# Targets share the work on a source, and each one held at once costs memory.
_TARGETS_AT_ONCE = 13


def lambda_path(pair: SpacePair, include: tuple[float, ...] = ()) -> pd.DataFrame:
    """Ridge at each `lambda`, from one decomposition: `in_sample` and `held_out` R², `cosine`,
    and `freedom`, the effective number of dimensions that the map uses.
    """
    x_mean, y_mean = (s.train.mean(axis=0, dtype=np.float64) for s in (pair.source, pair.target))
    x, y = pair.source.train - x_mean, pair.target.train - y_mean
    values, axes = np.linalg.eigh(x.T @ x)
    scale = values.mean() or 1.0
    live = values > 1e-12 * values.max()
    values, axes = values[live], axes[:, live]
    b = axes.T @ (x.T @ y)
    # Single precision is quicker, and holds the weights once the source's scale is out of them.
    size = np.sqrt(scale)
    held = ((pair.source.test - x_mean) @ axes / size).astype(np.float32)
    strength, total = (b**2).sum(axis=1), (y**2).sum() or np.nan
    rows, true = [], Target(pair.target.test)
    for alpha in np.unique([*(scale * 10**_DECADES), *(a for a in include if a > 0)]):
        s = 1 / (values + alpha)
        mapped = held @ (b * (size * s)[:, None]).astype(np.float32) + y_mean
        # ‖Y − XW‖² = ‖Y‖² − Σ ‖bᵢ‖²·(2sᵢ − eᵢsᵢ²)
        explained = (strength * (2 * s - values * s**2)).sum() / total
        cosine = cosines(mapped, pair.target.test).mean()
        rows.append((alpha, explained, true.r2(mapped), cosine, (values * s).sum()))
    return pd.DataFrame(rows, columns=["lambda", "in_sample", "held_out", "cosine", "freedom"])


def learning_curve(pair: SpacePair, method: str) -> pd.DataFrame:
    """`in_sample` and `held_out` R², and `top1`, for nested samples of `pairs` training rows."""
    source, target = pair.source, pair.target
    count = len(source.train)
    order = np.random.default_rng(0).permutation(count)
    fewest = min(count, max(FEWEST_ROWS, min(16, count // 4)))
    rows = []
    for size in np.unique(np.geomspace(fewest, count, _SIZES).round().astype(int)):
        some = order[:size]
        fitted = pair.fit(method, None if size == count else some)
        mapped, true = pair.held_out(fitted)
        seen = Target(fitted.prepare_target_unchecked(target.train[some]))
        in_sample, unseen = seen.r2(fitted.transform_unchecked(source.train[some])), Target(true)
        rows.append((size, in_sample, unseen.r2(mapped), unseen.top1(mapped)))
    return pd.DataFrame(rows, columns=["pairs", "in_sample", "held_out", "top1"])


def layer_table(
    sources: Sequence[Embeddings],
    targets: Sequence[Embeddings],
    train: Array,
    test: Array,
    groups: Array | None = None,
    steps: Sequence[str] = (),
) -> pd.DataFrame:
    """For each `source_layer` and `target_layer`: a ridge map's held-out `r2` and `top1`, and the
    `cka` of the two layers with no map. `groups` has an entry for each of `train`.
    """
    sources, targets = _varying(sources, train), _varying(targets, train)
    rows, shapes = [], {target: Shape(target.vectors[test]) for target in targets}
    for source in track("Mapping layers", sources):
        shape = Shape(source.vectors[test])
        for start in range(0, len(targets), _TARGETS_AT_ONCE):
            some = targets[start : start + _TARGETS_AT_ONCE]
            maps = RidgeMap(steps=steps).fit_many(source[train], [t[train] for t in some], groups)
            for target, fitted in zip(some, maps, strict=True):
                mapped = fitted.transform(source[test])
                true = Target(fitted.prepare_target(target[test]))
                layers = source.space.layer, target.space.layer
                rows.append(
                    (*layers, true.r2(mapped), true.top1(mapped), shape.cka(shapes[target]))
                )
    return pd.DataFrame(rows, columns=["source_layer", "target_layer", "r2", "top1", "cka"])


def _varying(layers: Sequence[Embeddings], train: Array) -> list[Embeddings]:
    """A constant layer, such as the first under `cls` pooling, has no map."""
    kept = [layer for layer in layers if (layer.vectors[train] != layer.vectors[train[0]]).any()]
    if left_out := len(layers) - len(kept):
        warn(f"{left_out} layer(s) of {layers[0].space.name} are constant, and were left out.")
    return kept
