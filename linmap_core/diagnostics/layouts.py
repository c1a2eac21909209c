"""Where items go on a page: PCA and UMAP of a space, turned to match another's.

`python -m linmap_core.diagnostics.layouts STUDY...` stores every space's 2D UMAP in those studies.
"""

import sys
import warnings
from concurrent.futures import Future

import numpy as np

from linmap_core.evaluation.splits import sample
from linmap_core.spaces import Array, unit
from linmap_core.study import Result, Study, open_study
from linmap_core.study.views import Items

MOST_POINTS = {"PCA": 10_000, "UMAP": 3_000}
FEWEST_POINTS = 6
_NEIGHBOURS = 3
_IDLE_SECONDS = 900


def drawn_rows(study: Study, method: str) -> Array:
    """The scored or held-out items, sampled if there are too many."""
    items = Items.of(study)
    is_enough = len(items.scored) >= FEWEST_POINTS or "scored" in items.frame
    return sample(items.scored if is_enough else np.arange(len(items.frame)), MOST_POINTS[method])


def can_be_drawn(study: Study) -> bool:
    return bool(study.embeddings) and len(drawn_rows(study, "PCA")) >= FEWEST_POINTS


def space_of(study: Study, result: Result | None) -> str:
    """The space to draw for a result: the one it was scored in, its map's, or its source."""
    names = [*study.maps, *study.embeddings]
    if result is None:
        return names[0]
    ends = (result.source, result.target)
    between = (name for name, m in study.maps.items() if (m.source, m.target) == ends)
    wanted = (result.space, result.name, *between, result.source)
    return next((name for name in wanted if name in names), names[0])


def panel_spaces(study: Study, name: str) -> dict[str, str]:
    """The spaces to show side by side for one, by their roles."""
    if record := study.maps.get(name):
        return {"Source": record.source, "Mapped": name, "Target": record.target}
    return {"Native": name}


def stored_layout(study: Study, space: str, method: str, dimensions: int) -> Array | None:
    return study.arrays.get(f"{method}/{dimensions}/{space}")


def store_umap(study: Study) -> None:
    """Keep every space's 2D UMAP in the study, since compiling UMAP is slow."""
    if can_be_drawn(study):
        rows = drawn_rows(study, "UMAP")
        for space in (*study.embeddings, *study.maps):
            study.arrays[f"UMAP/2/{space}"] = umap(study.vectors(space, rows), 2)


def pca(vectors: Array, dimensions: int) -> Array:
    """(rows, width) → (rows, dimensions). Rows are normalised first, as cosine ignores length."""
    points = _centred(vectors)
    if len(points) < points.shape[1]:
        values, axes = np.linalg.eigh(points @ points.T)
        found = axes * np.sqrt(np.maximum(values, 0))
    else:
        found = points @ np.linalg.eigh(points.T @ points)[1][:, -dimensions:]
    found = found[:, ::-1][:, :dimensions]
    return np.pad(found, ((0, 0), (0, dimensions - found.shape[1])))


def umap(vectors: Array, dimensions: int) -> Array:
    """As `pca`, but keeping neighbourhoods rather than distances."""
    from umap import UMAP

    points = _centred(vectors)
    squares = (points**2).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
    reducer = UMAP(min(15, len(points) - 1), dimensions, metric="precomputed", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(reducer.fit_transform((distances + distances.T) / 2))


def umap_later(vectors: Array, dimensions: int) -> Future[Array]:
    """Run `umap` in a process of its own.

    Compiling UMAP here would stall every page, and two threads that run it at once crash.
    """
    from joblib.externals.loky import get_reusable_executor

    worker = get_reusable_executor(max_workers=1, timeout=_IDLE_SECONDS)
    return worker.submit(umap, vectors, dimensions)


def turned_like(points: Array, reference: Array) -> Array:
    """The same shape, centred and scaled, then turned or mirrored to lie most like `reference`."""
    points = points - points.mean(axis=0)
    u, _, vt = np.linalg.svd(points.T @ (reference - reference.mean(axis=0)))
    return np.asarray(points @ u @ vt / (np.linalg.norm(points, axis=1).max() or 1))


def placed_among(vectors: Array, drawn: Array, points: Array) -> Array:
    """Places for further vectors: amid the `points` of their nearest among the `drawn` ones."""
    nearest = np.argsort(-(unit(vectors) @ unit(drawn).T), axis=1)[:, :_NEIGHBOURS]
    return np.asarray(points[nearest].mean(axis=1))


def _centred(vectors: Array) -> Array:
    points = unit(np.asarray(vectors, np.float32))
    return np.asarray(points - points.mean(axis=0))


if __name__ == "__main__":
    for path in sys.argv[1:]:
        opened = open_study(path)
        store_umap(opened)
        opened.save(path)
