"""Projections of several spaces, side by side, with the selected items marked."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import (
    GREY,
    SERIES,
    grid_layout,
    literal,
    meaning_colour,
    panel_axes,
    styled,
)
from linmap_core.spaces import Array

MOST_COLOURS = 7
_HIT = "#E4007C"
_MOST_LABELLED_HITS = 5
# WebGL takes longer to start than so few points take to draw.
_MOST_WITHOUT_WEBGL = 1000


@dataclass(frozen=True, eq=False)
class Panel:
    """`points` is (items, 2 or 3), and `groups` says which of them belong together.

    With `named_by_words`, a group is called by its commonest label and not by its own name.
    """

    title: str
    points: Array
    groups: pd.Series
    named_by_words: bool = False


@dataclass(frozen=True, eq=False)
class Marks:
    """Masks of the drawn items: the search's hits, the selected group and the selected item."""

    hits: Array
    chosen: Array
    item: Array


def coloured_groups(panel: Panel, labels: pd.Series, marks: Marks) -> dict[str, Array]:
    """The rows of each group that gets a colour, by its name on the chart.

    Few groups all do. Among many, those that hold a chosen row do, or else the largest.
    """
    codes, names = pd.factorize(panel.groups.astype("string"))
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    wanted = np.arange(len(names))
    if len(names) > MOST_COLOURS:
        wanted = (
            np.intersect1d(wanted, codes[marks.chosen]) if marks.chosen.any() else wanted[sizes > 1]
        )
        wanted = wanted[np.argsort(-sizes[wanted], kind="stable")][:MOST_COLOURS]
    found: dict[str, Array] = {}
    namesakes: Counter[str] = Counter()
    for code in wanted:
        name = _short(labels[codes == code].mode()[0] if panel.named_by_words else names[code])
        namesakes[name.casefold()] += 1
        if (number := namesakes[name.casefold()]) > 1:
            name += f" ({number})"
        found[name] = codes == code
    return found


def distinct_colours(names: Sequence[str]) -> dict[str, str]:
    """A colour for each name, and none twice. The last names get none if the colours run out."""
    colours: dict[str, str] = {}
    for name in names:
        if (colour := meaning_colour(name)) in SERIES and colour not in colours.values():
            colours[name] = colour
    free = [colour for colour in SERIES if colour not in colours.values()]
    return colours | dict(zip((n for n in names if n not in colours), free, strict=False))


def projection_panels(
    panels: Sequence[Panel], items: pd.DataFrame, marks: Marks, only: int | None = None
) -> go.Figure:
    """A point's `customdata` is its row of `items`.

    `only` draws one of the panels, in the colours that it has among all.
    """
    labels, hovers = items["label"].astype(str).reset_index(drop=True), _hover_texts(items)
    coloured = [coloured_groups(panel, labels, marks) for panel in panels]
    colours = distinct_colours(list(dict.fromkeys(n for groups in coloured[::-1] for n in groups)))
    numbers = range(len(panels)) if only is None else [only]
    is_3d = panels[0].points.shape[1] == 3
    titles = [f"<b>{literal(panels[number].title)}</b>" for number in numbers]
    layout = grid_layout(1, len(titles), titles, (0.02, 0))
    traces: list[dict[str, Any]] = []
    has_legend = is_3d
    for position, number in enumerate(numbers):
        place, points = _axes(layout, position, is_3d), panels[number].points.astype(np.float32)
        if not is_3d and len(points) > _MOST_WITHOUT_WEBGL:
            place["type"] = "scattergl"
        groups = {name: rows for name, rows in coloured[number].items() if name in colours}
        for name, rows, marker in _series(groups, colours, marks, is_3d):
            traces.append(
                place
                | dict(zip("xyz", points[rows].T, strict=False))
                | {"mode": "markers", "marker": marker, "hovertext": hovers[rows]}
                | {"customdata": np.flatnonzero(rows).tolist(), "hoverinfo": "text"}
                | {"name": literal(name), "legendgroup": name}
                | {"showlegend": bool(name) and name not in {t["legendgroup"] for t in traces}}
            )
        if is_3d:
            continue
        callouts = _marked_items(labels, marks)
        if callouts or sum(rows.sum() for rows in groups.values()) == len(points):
            has_legend = True
        else:
            callouts = [
                (name, _middle(points, rows), colours[name]) for name, rows in groups.items()
            ]
        layout["annotations"] += _callouts(callouts, points, place)
    figure = styled(go.Figure(traces, layout), 430, top=28)
    return figure.update_layout(
        dragmode="turntable" if is_3d else "lasso",
        showlegend=has_legend,
        legend={"y": -0.02, "yref": "paper", "yanchor": "top", "font": {"size": 11}},
        margin={"l": 2, "r": 2, "b": 70 if has_legend else 4},
    )


def _series(
    groups: dict[str, Array], colours: dict[str, str], marks: Marks, is_3d: bool
) -> list[tuple[str, Array, dict[str, Any]]]:
    """Each trace's name, rows and marker: the grey rest, the groups, and the rings on top."""
    size = 0.45 if is_3d else 1
    rest = ~np.any([np.zeros(len(marks.item), bool), *groups.values()], axis=0)
    series: list[tuple[str, Array, dict[str, Any]]]
    series = [("", rest, {"color": GREY, "size": 4 * size, "opacity": 0.35})]
    series += [
        (name, rows, {"color": colours[name], "size": 7 * size, "opacity": 0.85})
        for name, rows in groups.items()
    ]
    ring = {"symbol": "circle-open", "color": _HIT, "size": 14 * size, "line": {"width": 2}}
    diamond = {"symbol": "diamond-open", "color": _HIT, "size": 19 * size, "line": {"width": 4}}
    series += [("search hit", marks.hits, ring), ("selected", marks.item, diamond)]
    return [(name, rows, marker) for name, rows, marker in series if rows.any()]


def _marked_items(labels: pd.Series, marks: Marks) -> list[tuple[str, int, str]]:
    """The text, row and colour of a label for the selected item, or else for the first hits."""
    marked = labels[marks.item if marks.item.any() else marks.hits]
    rows = marked.str.casefold().drop_duplicates().index[:_MOST_LABELLED_HITS]
    return [(labels[row], row, _HIT) for row in rows]


def _middle(points: Array, rows: Array) -> int:
    """The row nearest to the median of these."""
    inside = points[rows]
    distances = np.linalg.norm(inside - np.median(inside, axis=0), axis=1)
    return int(np.flatnonzero(rows)[distances.argmin()])


def _short(text: str, most: int = 24) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _axes(layout: dict[str, Any], panel: int, is_3d: bool) -> dict[str, Any]:
    """Set a panel's axes up, and give what puts a trace on them."""
    bare = {"showticklabels": False, "showgrid": is_3d, "title": "", "range": [-1.05, 1.05]}
    if not is_3d:
        for axis in "xy":
            frame = {"showline": True, "mirror": True, "linecolor": "rgba(140,140,140,0.4)"}
            layout[f"{axis}axis{panel + 1}"] |= bare | frame | {"automargin": False}
        return {"type": "scatter"} | panel_axes(panel)
    scene = f"scene{panel + 1 if panel else ''}"
    domain = {axis: layout.pop(f"{axis}axis{panel + 1}")["domain"] for axis in "xy"}
    layout[scene] = {"domain": domain, "aspectmode": "cube"} | {f"{a}axis": bare for a in "xyz"}
    layout[scene]["camera"] = {"eye": {"x": 1.7, "y": 1.7, "z": 1.2}}
    return {"type": "scatter3d", "scene": scene}


def _callouts(
    marks: list[tuple[str, int, str]], points: Array, place: dict[str, Any]
) -> list[dict[str, Any]]:
    """Labels on lines to their points, each a row below the last, so that none overlap."""
    found, ceiling = [], 1.1
    for left, (text, row, colour) in enumerate(sorted(marks, key=lambda m: -points[m[1], 1])):
        x, y = points[row].tolist()
        ceiling = max(min(y + 0.16, ceiling - 0.14), -0.98 + 0.14 * (len(marks) - 1 - left))
        found.append(
            {"text": literal(_short(text, 28)), "x": x, "y": y}
            | {"ax": float(np.clip(x, -0.6, 0.6)), "ay": ceiling, "arrowcolor": colour}
            | dict.fromkeys(("xref", "axref"), place["xaxis"])
            | dict.fromkeys(("yref", "ayref"), place["yaxis"])
            | {"arrowwidth": 1, "arrowhead": 0, "bgcolor": colour, "opacity": 0.92}
            | {"font": {"color": "white", "size": 11}}
        )
    return found


def _hover_texts(items: pd.DataFrame) -> Array:
    contexts = items["context"].fillna("") if "context" in items else [""] * len(items)
    lines = (
        [f"<b>{literal(label[:80])}</b>", *map(literal, textwrap.wrap(text[:200], 50))]
        for label, text in zip(items["label"].astype(str), contexts, strict=True)
    )
    return np.array(list(map("<br>".join, lines)))
