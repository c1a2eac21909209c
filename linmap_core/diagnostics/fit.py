"""How close mapped vectors come to their true targets."""

import numpy as np

from linmap_core.spaces import Array, cosines, unit

NEIGHBOURS = 10
LABELS = {
    "r2": "R²",
    "cosine": "Cosine",
    "top1": "Top-1",
    "top10": "Top-10",
    "csls_top1": "Top-1 (CSLS)",
    "csls_top10": "Top-10 (CSLS)",
    "overlap": "Neighbour overlap",
    "cka": "CKA",
}


def fit_scores(mapped: Array, target: Array) -> dict[str, float]:
    """The scores in `LABELS`, for arrays of shape (rows, width). An undefined one is left out."""
    similarity = unit(mapped) @ unit(target).T
    plain, corrected = ranks(similarity), ranks(csls(similarity))
    scores = {
        "r2": r2(mapped, target),
        "cosine": float(cosines(mapped, target).mean()),
        "top1": retrieved(*plain, 1),
        "top10": retrieved(*plain, 10),
        "csls_top1": retrieved(*corrected, 1),
        "csls_top10": retrieved(*corrected, 10),
        "overlap": neighbour_overlap(mapped, target),
        "cka": cka(mapped, target),
    }
    return {key: value for key, value in scores.items() if np.isfinite(value)}


def r2(mapped: Array, target: Array) -> float:
    """The share of the target's total variance that is explained. NaN if it has none."""
    if _is_constant(target):
        return np.nan
    return float(1 - squared_errors(mapped, target).sum() / (_centred(target) ** 2).sum())


def squared_errors(mapped: Array, target: Array) -> Array:
    return np.asarray(((mapped.astype(np.float64) - target) ** 2).sum(axis=1))


def top1(mapped: Array, target: Array) -> float:
    return retrieved(*ranks(unit(mapped) @ unit(target).T), 1)


def ranks(similarity: Array) -> tuple[Array, Array]:
    """For each row, how many candidates beat the true one (the diagonal), and how many tie."""
    true = similarity.diagonal()[:, None]
    return (similarity > true).sum(axis=1), (similarity == true).sum(axis=1)


def retrieved(better: Array, equal: Array, k: int) -> float:
    """The share of true targets in the top k. A tie counts as a draw by lot would."""
    return float(np.clip((k - better) / equal, 0, 1).mean())


def csls(similarity: Array) -> Array:
    """2·cos less each side's mean cosine to its nearest on the other, which discounts hubs."""
    k = min(NEIGHBOURS, len(similarity))

    def crowding(rows: Array) -> Array:
        return np.asarray(np.partition(rows, -k, axis=1)[:, -k:].mean(axis=1))

    return np.asarray(2 * similarity - crowding(similarity)[:, None] - crowding(similarity.T))


def neighbour_overlap(mapped: Array, target: Array) -> float:
    """The share of a target's nearest other targets that are nearest to its mapped row too."""
    k = min(NEIGHBOURS, (len(target) - 1) // 2)
    if k < 1:
        return np.nan
    a, b = _nearest(mapped, target, k), _nearest(target, target, k)
    return float((a[:, :, None] == b[:, None, :]).any(axis=2).mean())


def cka(first: Array, second: Array) -> float:
    """Linear CKA: ‖XᵀY‖² / (‖XᵀX‖·‖YᵀY‖), for centred X and Y of any widths."""
    if _is_constant(first) or _is_constant(second):
        return np.nan
    x, y = _centred(first), _centred(second)
    if len(x) < max(x.shape[1], y.shape[1]):
        x, y = x @ x.T, y @ y.T
        return float((x * y).sum() / (np.linalg.norm(x) * np.linalg.norm(y)))
    return float(((x.T @ y) ** 2).sum() / (np.linalg.norm(x.T @ x) * np.linalg.norm(y.T @ y)))


def _nearest(queries: Array, candidates: Array, k: int) -> Array:
    similarity = unit(queries) @ unit(candidates).T
    np.fill_diagonal(similarity, -np.inf)
    return np.argpartition(similarity, -k, axis=1)[:, -k:].copy()


def _centred(vectors: Array) -> Array:
    return np.asarray(vectors - vectors.mean(axis=0, dtype=np.float64))


def _is_constant(vectors: Array) -> bool:
    return not np.ptp(vectors, axis=0).any()
