"""Colours, and the look that all figures share."""

import html
from typing import Any

import plotly.graph_objects as go

from linmap_core.tasks.registry import TASKS

# Okabe and Ito's colours, which colour-blind readers can tell apart, then four more.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, GREY = "#CC79A7", "#56B4E9", "#8C8C8C"
SERIES = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, "#7A68C9", "#999933", "#AA4455", "#44AA99")
KIND_COLOURS = {"baseline": GREY, "native": BLUE, "mapped": ORANGE, "learned": GREEN}
_DEFAULT_HEIGHT, _AXIS_HEIGHT, _FOOTNOTE_HEIGHT = 450, 52, 22
_BY_NAME = {"blue": BLUE, "vermilion": VERMILION, "green": GREEN, "pink": PINK, "grey": GREY}


def meaning_colour(kind: str) -> str | None:
    """The colour that a type of pair or error has on every page, if a task gives it one."""
    for task in TASKS.values():
        if name := task.colours.get(kind.lower()):
            return _BY_NAME[name]
    return None


def colour_of(kind: str, position: int = 0) -> str:
    """`meaning_colour`, or else a colour for the kind at this position in a list."""
    return meaning_colour(kind) or SERIES[(position + 3) % len(SERIES)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def literal(text: Any) -> str:
    """Text that Plotly shows as typed, not as HTML or maths."""
    return html.escape(str(text), quote=False).replace("$", "&#36;")


def styled(figure: go.Figure, height: int, top: int = 30) -> go.Figure:
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": top, "b": 10, "pad": 0},
        legend={"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"},
        hoverlabel={"align": "left"},
    )
    return figure


def with_footnote(figure: go.Figure, text: str) -> go.Figure:
    """A copy with a line of text under it, such as a study's caveat. With no text, the figure."""
    if not text:
        return figure
    copy = go.Figure(figure)
    if earlier := list(copy.select_annotations({"name": "footnote"})):
        earlier[0].text += f". {literal(text)}"
        return copy
    # It hangs under the axis and its title, in a margin that is made for it.
    bottom = max(copy.layout.margin.b or 0, _AXIS_HEIGHT)
    place = {"x": 1, "xref": "paper", "xanchor": "right", "y": 0, "yref": "paper", "yanchor": "top"}
    look = {"showarrow": False, "font": {"size": 11}, "yshift": -bottom}
    copy.add_annotation(text=literal(text), name="footnote", **place, **look)
    height = (copy.layout.height or _DEFAULT_HEIGHT) + _FOOTNOTE_HEIGHT
    return copy.update_layout(height=height, margin_b=bottom + _FOOTNOTE_HEIGHT)


def grid_layout(
    rows: int, columns: int, titles: list[str], gap: tuple[float, float] = (0.04, 0.12)
) -> dict[str, Any]:
    """Axes `xaxis1`, `yaxis1`, … for panels in reading order. Far quicker than `make_subplots`."""
    width, height = (1 - gap[0] * (columns - 1)) / columns, (1 - gap[1] * (rows - 1)) / rows
    layout: dict[str, Any] = {"annotations": []}
    for panel, title in enumerate(titles):
        left, top = panel % columns * (width + gap[0]), 1 - panel // columns * (height + gap[1])
        axes = panel_axes(panel)
        layout[f"xaxis{panel + 1}"] = {
            "domain": [left, min(left + width, 1)],
            "anchor": axes["yaxis"],
            "zeroline": False,
            "automargin": True,
        }
        layout[f"yaxis{panel + 1}"] = {
            "domain": [max(top - height, 0), top],
            "anchor": axes["xaxis"],
            "zeroline": False,
            "automargin": True,
        }
        if title:
            place = {"x": left + width / 2, "y": top, "xref": "paper", "yref": "paper"}
            look = {"showarrow": False, "xanchor": "center", "yanchor": "bottom"}
            layout["annotations"].append({"text": title, "font": {"size": 13}} | place | look)
    return layout


def panel_axes(panel: int) -> dict[str, str]:
    number = str(panel + 1) if panel else ""
    return {"xaxis": f"x{number}", "yaxis": f"y{number}"}
