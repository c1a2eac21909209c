"""PCA and UMAP views of several spaces, side by side."""

import textwrap
import threading
import warnings
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import (
    GREY,
    SERIES,
    colour_of,
    grid_layout,
    literal,
    panel_axes,
    styled,
)
from linmap_core.spaces import Array, unit

MOST_POINTS = {"PCA": 10_000, "UMAP": 3_000}
FEWEST_POINTS = 6
# Without OpenMP or TBB, Numba aborts the whole process if two threads run UMAP at once.
_one_umap = threading.Lock()


def project(vectors: Array, method: str, dimensions: int, seed: int = 0) -> Array:
    """(rows, width) → (rows, dimensions). Rows are normalised first, as cosine ignores length."""
    points = unit(np.asarray(vectors, np.float32))
    points = points - points.mean(axis=0)
    if method == "UMAP":
        from umap import UMAP

        reducer = UMAP(
            min(15, len(points) - 1), dimensions, metric="precomputed", random_state=seed
        )
        squares = (points**2).sum(axis=1)
        distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
        with _one_umap, warnings.catch_warnings(action="ignore"):
            return np.asarray(reducer.fit_transform((distances + distances.T) / 2))
    from scipy.linalg import eigh

    width = points.shape[1]
    axes = eigh(points.T @ points, subset_by_index=[max(width - dimensions, 0), width - 1])[1]
    flat = points @ axes[:, ::-1]
    # An axis's sign is arbitrary. Fixing it by the skew keeps similar spaces the same way up.
    flat *= np.where((flat**3).sum(axis=0) < 0, -1, 1)
    return np.pad(flat, ((0, 0), (0, dimensions - flat.shape[1])))


def hover_texts(items: pd.DataFrame) -> Array:
    contexts = items["context"].fillna("") if "context" in items else [""] * len(items)
    return np.array(
        [
            "<br>".join(
                [f"<b>{literal(label[:80])}</b>", *map(literal, textwrap.wrap(text[:200], 50))]
            )
            for label, text in zip(items["label"].astype(str), contexts, strict=True)
        ]
    )


def projection_panels(
    panels: list[tuple[str, Array, pd.Series]], hovers: Array, found: Array | None
) -> go.Figure:
    """A panel is a title, its points, and each point's group. `found` marks the search's hits."""
    solid = panels[0][1].shape[1] == 3
    titles = [f"<b>{literal(title)}</b>" for title, *_ in panels]
    layout = grid_layout(1, len(panels), titles, (0.02, 0))
    traces: list[dict[str, Any]] = []
    for panel, (_, points, groups) in enumerate(panels):
        bare = {"showticklabels": False, "showgrid": solid, "title": ""}
        frame = {"showline": True, "mirror": True, "linecolor": "rgba(140,140,140,0.4)"}
        place: dict[str, Any] = {"type": "scattergl"} | panel_axes(panel)
        for axis in "xy":
            layout[f"{axis}axis{panel + 1}"] |= bare | frame
        if solid:
            scene = f"scene{panel + 1 if panel else ''}"
            domain = {axis: layout.pop(f"{axis}axis{panel + 1}")["domain"] for axis in "xy"}
            layout[scene] = {"domain": domain, "aspectmode": "cube"}
            layout[scene] |= {f"{axis}axis": bare for axis in "xyz"}
            layout[scene]["camera"] = {"eye": {"x": 1.7, "y": 1.7, "z": 1.2}}
            place = {"type": "scatter3d", "scene": scene}
        for name, colour, own in _series(groups):
            parts = (
                [(own, 0.8, 6)] if found is None else [(own & ~found, 0.3, 4), (own & found, 1, 11)]
            )
            for rows, opacity, size in parts:
                if rows.any():
                    traces.append(
                        place
                        | dict(zip("xyz", points[rows].T.astype(np.float32), strict=False))
                        | {
                            "mode": "markers",
                            "marker": {
                                "color": colour,
                                "opacity": opacity,
                                "size": size / (1 + solid),
                            },
                            "hovertext": hovers[rows],
                            "hoverinfo": "text",
                            "name": literal(name),
                            "legendgroup": name,
                            "showlegend": bool(name) and panel == 0 and opacity > 0.5,
                        }
                    )
    return styled(go.Figure(traces, layout), 440, top=55)


def _series(groups: pd.Series) -> list[tuple[str, str, Array]]:
    """Few groups get a legend. Among many, colours repeat, and groups of one are grey."""
    codes, names = pd.factorize(groups.fillna("").astype(str))
    if len(names) <= len(SERIES) - 3:
        return [(name, colour_of(name, i - 3), codes == i) for i, name in enumerate(names)]
    sizes = np.bincount(codes)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))[codes] % len(SERIES)
    shared = sizes[codes] > 1
    return [("", GREY, ~shared)] + [("", c, shared & (rank == i)) for i, c in enumerate(SERIES)]
