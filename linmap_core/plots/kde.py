"""KDE plots of cosine similarity: a row of spaces, the grid of all pairs, and the pair plot."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.density import Densities, densities
from linmap_core.plots.theme import GREY, colour_of, faded, grid_layout, literal, panel_axes, styled
from linmap_core.study import Selection, Study
from linmap_core.study.views import JudgedPairs

PAIR_PLOT_POINTS = 300
# Thresholds to draw, by the column of cosines that each cuts.
Cuts = Mapping[str, float]


def pair_scores(study: Study, names: Iterable[str]) -> pd.DataFrame:
    """Each judged pair's `pair_type`, and a column of scores for each of these results."""
    pairs = JudgedPairs.of(study)
    return pairs.frame[["pair_type"]].assign(**{name: pairs.scores(name) for name in names})


def cuts_of(study: Study, names: Iterable[str], picked: float | None) -> dict[str, float]:
    """Where each of these results stands: at the picked threshold, or else at its own."""
    wanted = set(names)
    results = [r for r in study.results if r.name in wanted and r.threshold is not None]
    selections = (Selection.of(study, result.name, picked).on_step() for result in results)
    return {s.name: s.threshold for s in selections if s.threshold is not None}


def kde_panels(
    pairs: pd.DataFrame,
    panels: list[tuple[str, str]],
    columns: int,
    cuts: Cuts | None = None,
) -> go.Figure:
    """`panels` pairs a title with a column of `pairs`. An empty column leaves a gap."""
    rows = math.ceil(len(panels) / columns)
    found = densities(pairs, [name for _, name in panels if name])
    titles = [_title(title, found[name], rows > 1) if name else "" for title, name in panels]
    height = 290 if rows == 1 else 170 * rows + 90
    layout = grid_layout(rows, columns, titles, (0.03, 75 / height))
    traces: list[dict[str, Any]] = []
    for panel, (_, name) in enumerate(panels):
        layout[f"yaxis{panel + 1}"] |= {"showticklabels": False, "showgrid": False}
        if panel % columns == 0:
            layout[f"yaxis{panel + 1}"]["title"] = {"text": "Density"}
        if panel >= len(panels) - columns:
            layout[f"xaxis{panel + 1}"]["title"] = {"text": "Cosine similarity"}
        if name:
            traces += _curves(pairs, found[name], panel, traces)
            _draw_cut(layout, panel, "x", cuts, name)
    return styled(go.Figure(traces, layout), height, top=75)


def kde_row(study: Study, lanes: list[tuple[str, str]], cuts: Cuts | None = None) -> go.Figure:
    """The linked view's KDE plots as a figure. `lanes` are from `lanes_of`."""
    panels = [(f"{role}: {name}", name) for role, name in lanes]
    return kde_panels(pair_scores(study, (name for _, name in lanes)), panels, len(panels), cuts)


def pair_plot(pairs: pd.DataFrame, names: list[str], cuts: Cuts | None = None) -> go.Figure:
    """Each space's cosine against each other's, with its own KDE on the diagonal."""
    size, found = len(names), densities(pairs, names)
    layout = grid_layout(size, size, [""] * size**2, (0.04, 0.05))
    sample = pairs.groupby("pair_type", sort=False).head(PAIR_PLOT_POINTS)
    traces: list[dict[str, Any]] = []
    for row, column in np.ndindex(size, size):
        panel = row * size + column
        if row == size - 1:
            layout[f"xaxis{panel + 1}"]["title"] = {"text": _wrapped(names[column])}
        if column == 0:
            layout[f"yaxis{panel + 1}"]["title"] = {"text": _wrapped(names[row])}
        _draw_cut(layout, panel, "x", cuts, names[column])
        if row == column:
            layout[f"yaxis{panel + 1}"] |= {"showticklabels": False, "showgrid": False}
            traces += _curves(pairs, found[names[row]], panel, traces)
            continue
        _draw_cut(layout, panel, "y", cuts, names[row])
        for position, (kind, typed) in enumerate(sample.groupby("pair_type", sort=False)):
            marker = {"color": colour_of(str(kind), position), "size": 4, "opacity": 0.55}
            points = {"x": typed[names[column]].to_numpy(), "y": typed[names[row]].to_numpy()}
            traces.append(
                {"type": "scattergl", "mode": "markers", "marker": marker, "showlegend": False}
                | _named(str(kind))
                | points
                | panel_axes(panel)
            )
    return styled(go.Figure(traces, layout), 200 * size + 90, top=40)


def overlap_table(pairs: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Each space's overlap of the first type of pair with each other type."""
    found = densities(pairs, names)
    return pd.DataFrame([{"Space": name} | found[name].overlaps() for name in names])


def _draw_cut(layout: dict[str, Any], panel: int, axis: str, cuts: Cuts | None, name: str) -> None:
    if not cuts or name not in cuts:
        return
    axes, other = panel_axes(panel), "y" if axis == "x" else "x"
    layout.setdefault("shapes", []).append(
        {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}}
        | {f"{axis}ref": axes[f"{axis}axis"], f"{axis}0": cuts[name], f"{axis}1": cuts[name]}
        | {f"{other}ref": f"{axes[f'{other}axis']} domain", f"{other}0": 0, f"{other}1": 1}
    )


def _title(title: str, found: Densities, short: bool) -> str:
    overlaps = found.overlaps()
    if not overlaps:
        return f"<b>{literal(title)}</b>"
    kind = max(overlaps, key=overlaps.__getitem__)
    against = "" if short else f" with {literal(kind.lower())}"
    return f"<b>{literal(title)}</b><br>overlap {overlaps[kind]:.2f}{against}"


def _wrapped(name: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(name, 24, max_lines=2, placeholder="…")))


def _named(kind: str) -> dict[str, str]:
    return {"name": literal(kind), "legendgroup": kind}


def _curves(
    pairs: pd.DataFrame, found: Densities, panel: int, earlier: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    order = list(pairs["pair_type"].unique())
    listed = {trace["legendgroup"] for trace in earlier if trace["showlegend"]}
    traces = []
    for kind, curve in found.curves.items():
        colour = colour_of(kind, order.index(kind))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": found.grid.astype(np.float32),
                "y": curve.astype(np.float32),
                "line": {"color": colour, "width": 2},
                "fill": "tozeroy",
                "fillcolor": faded(colour, 0.15),
                "showlegend": kind not in listed,
                "hovertemplate": "cosine %{x:.3f}",
            }
            | _named(kind)
            | panel_axes(panel)
        )
    return traces
