"""The shape of a map and of its spaces, and the way from mapped points to their targets."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.diagnostics.geometry import Geometry
from linmap_core.plots.theme import BLUE, GREEN, GREY, ORANGE, VERMILION, faded, literal, styled

MOST_POINTS = 300
_FRAMES = 20


def stretch_chart(geometry: Geometry) -> go.Figure:
    figure, values = go.Figure(), geometry.singular_values
    numbers = np.arange(1, len(values) + 1)
    figure.add_scatter(x=numbers, y=values, name="the map", mode="lines", line={"color": ORANGE})
    figure.add_scatter(
        x=[1, len(values)],
        y=[float(values.mean())] * 2,
        name="nearest rotation",
        mode="lines",
        line={"color": GREY, "dash": "dot"},
    )
    figure.update_xaxes(title="Direction, strongest first")
    return styled(figure, 290).update_yaxes(title="Singular value", rangemode="tozero")


def variance_chart(geometry: Geometry) -> go.Figure:
    figure = go.Figure()
    for (name, space), colour in zip(geometry.spaces.items(), (BLUE, GREEN), strict=True):
        figure.add_scatter(
            x=np.arange(1, len(space.spectrum) + 1),
            y=100 * space.spectrum.cumsum(),
            name=literal(name),
            mode="lines",
            line={"color": colour},
        )
    figure.update_xaxes(title="Principal axes", type="log", dtick=1)
    return styled(figure, 290).update_yaxes(title="Variance so far, %", range=[0, 102])


def journey_chart(journey: pd.DataFrame, chosen: int) -> go.Figure:
    """`journey` is `MappedItems.journey()`, and `chosen` the position of the item to mark."""
    step = -(-len(journey) // MOST_POINTS)
    shown = journey[(journey.index % step == 0) | (journey.index == chosen)]
    hover = [
        "<br>".join(map(literal, textwrap.wrap(item, 50, max_lines=4))) + f"<br>cosine {cosine:.3f}"
        for item, cosine in zip(shown["item"], shown["cosine"], strict=True)
    ]

    def trails(rows: pd.DataFrame) -> dict[str, list[float | None]]:
        ends = {axis: rows[[f"{axis}0", f"{axis}1"]].to_numpy().tolist() for axis in "xy"}
        return {axis: [v for pair in ends[axis] for v in (*pair, None)] for axis in "xy"}

    def at(share: float) -> dict[str, list[float]]:
        return {
            axis: ((1 - share) * shown[f"{axis}0"] + share * shown[f"{axis}1"]).round(5).tolist()
            for axis in "xy"
        }

    points = {"mode": "markers", "hovertext": hover, "hoverinfo": "text"}
    lines = {"mode": "lines", "hoverinfo": "skip"}
    figure = go.Figure()
    figure.add_scatter(
        **trails(shown), line={"color": faded(GREY, 0.35), "width": 1}, showlegend=False, **lines
    )
    figure.add_scatter(**at(1), name="true target", marker={"color": BLUE, "size": 8}, **points)
    figure.add_scatter(**at(0), name="mapped", marker={"color": ORANGE, "size": 6}, **points)
    figure.add_scatter(
        **trails(journey.loc[[chosen]]), name="chosen item", line={"color": VERMILION}, **lines
    )
    figure.frames = [
        go.Frame(name=str(i), data=[go.Scatter(**at(i / _FRAMES))], traces=[2])
        for i in range(_FRAMES + 1)
    ]
    pace = {"frame": {"duration": 60, "redraw": False}, "transition": {"duration": 0}}
    names = [frame.name for frame in figure.frames]
    buttons = [
        {"label": label, "method": "animate", "args": [order, pace | {"mode": "immediate"}]}
        for label, order in (("▶ To the targets", names), ("◀ Back", names[::-1]))
    ]
    menu = {"type": "buttons", "direction": "right", "showactive": False, "buttons": buttons}
    menu |= {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "pad": {"t": 4}}
    for axis, update in zip("xy", (figure.update_xaxes, figure.update_yaxes), strict=True):
        both = shown[[f"{axis}0", f"{axis}1"]].to_numpy()
        margin = 0.05 * np.ptp(both)
        update(visible=False, range=[both.min() - margin, both.max() + margin])
    return styled(figure, 372).update_layout(updatemenus=[menu], margin={"b": 44})
