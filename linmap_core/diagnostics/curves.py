"""Fit as a function of λ, and of the number of training pairs."""

import numpy as np
import pandas as pd

from linmap_core.diagnostics.fit import Target
from linmap_core.diagnostics.pair import FEWEST_ROWS, SpacePair
from linmap_core.spaces import cosines

_DECADES = np.arange(-6, 3.51, 0.25)
_SIZES = 7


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
