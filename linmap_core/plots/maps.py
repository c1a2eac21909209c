"""How well a map fits, and its shape: λ, the learning curve, layers, stretch and mapped points."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.diagnostics.geometry import Geometry
from linmap_core.plots.theme import BLUE, GREEN, GREY, ORANGE, VERMILION, faded, literal, styled

_LOWEST_R2 = -0.5
MOST_POINTS = 300
_FRAMES = 20


def lambda_chart(path: pd.DataFrame, marks: dict[str, float], start: float) -> go.Figure:
    """The slider moves the cursor and the readout in the browser. `marks` names up to two λs."""
    figure = _fit_curves(path, "lambda", "λ, the strength of the ridge penalty", "lines")
    figure.update_xaxes(exponentformat="power")
    steps: list[dict[str, Any]] = [
        {
            "method": "update",
            "label": f"{row['lambda']:.3g}",
            "args": [
                {"x": [[row["lambda"]] * 2], "y": [[row["in_sample"], row["held_out"]]]},
                {
                    "annotations[0].text": f"<b>λ = {row['lambda']:.3g}</b>: held-out R² "
                    f"<b>{row['held_out']:.3f}</b>, in-sample {row['in_sample']:.3f},<br>cosine "
                    f"{row['cosine']:.3f}, {row['freedom']:.0f} effective dimensions"
                },
                [len(figure.data)],
            ],
        }
        for row in path.to_dict("records")
    ]
    active = int(np.abs(path["lambda"] - start).argmin())
    opening = path.iloc[active]
    figure.add_scatter(
        x=[opening["lambda"]] * 2,
        y=[opening["in_sample"], opening["held_out"]],
        mode="lines+markers",
        marker={"size": 13, "color": [ORANGE, BLUE]},
        line={"color": GREY, "width": 2},
        showlegend=False,
        hoverinfo="skip",
    )
    figure.add_annotation(
        text=steps[active]["args"][1]["annotations[0].text"],
        font={"size": 14},
        **{"x": 0, "xref": "paper", "xanchor": "left", "xshift": -50, "align": "left"},
        **{"y": 1, "yref": "paper", "yanchor": "bottom"},
        showarrow=False,
    )
    # The labels face away from each other, so they stay apart when their lines meet.
    for name, side in zip(sorted(marks, key=marks.__getitem__), ("right", "left"), strict=False):
        figure.add_vline(marks[name], line={"color": GREY, "dash": "dot", "width": 1.5})
        figure.add_annotation(
            text=f"{name}: {marks[name]:.3g}",
            **{"x": np.log10(marks[name]), "xanchor": side, "y": 0.6, "yref": "paper"},
            textangle=-90,
            showarrow=False,
        )
    hidden = "rgba(0,0,0,0)"
    slider = {"active": active, "steps": steps, "currentvalue": {"visible": False}}
    slider |= {"pad": {"t": 58}, "ticklen": 0, "minorticklen": 0, "font": {"color": hidden}}
    slider |= {"bgcolor": BLUE, "activebgcolor": BLUE, "transition": {"duration": 0}}
    ends = np.log10(path["lambda"].iloc[[0, -1]]).tolist()
    figure.update_xaxes(range=[ends[0] - 0.1, ends[1] + 0.1])
    return styled(figure, 450, top=74).update_layout(sliders=[slider])


def learning_chart(curve: pd.DataFrame) -> go.Figure:
    figure = _fit_curves(curve, "pairs", "Training pairs", "lines+markers")
    figure.add_scatter(
        x=curve["pairs"].tolist(),
        y=curve["top1"].tolist(),
        name="held-out top-1",
        mode="lines+markers",
        line={"color": GREEN, "dash": "dot"},
    )
    figure.update_xaxes(
        tickvals=curve["pairs"].tolist(), ticktext=[f"{n:,}" for n in curve["pairs"]]
    )
    figure.update_yaxes(title="R², or top-1")
    return styled(figure, 420, top=40).update_layout(hovermode="x unified")


def layer_chart(layers: pd.DataFrame, key: str, title: str) -> go.Figure:
    grid = layers.pivot(index="source_layer", columns="target_layer", values=key)
    source, target = (literal(layers[end].iloc[0]) for end in ("source", "target"))
    figure = go.Figure(
        go.Heatmap(
            z=grid.to_numpy().tolist(),
            x=grid.columns.tolist(),
            y=grid.index.tolist(),
            colorscale=[[0, "#F3F8FB"], [1, BLUE]],
            zmin=0,
            zmax=1,
            colorbar={"title": {"text": title}, "thickness": 12},
            texttemplate="%{z:.2f}",
            xgap=2,
            ygap=2,
            hovertemplate="layer %{y} → layer %{x}: %{z:.3f}<extra></extra>",
        )
    )
    figure.update_xaxes(title=f"Layer of {target}", tickvals=grid.columns.tolist())
    figure.update_yaxes(title=f"Layer of {source}", tickvals=grid.index.tolist())
    figure.update_xaxes(showgrid=False, zeroline=False).update_yaxes(showgrid=False, zeroline=False)
    return styled(figure, 430, top=8)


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
    step = math.ceil(len(journey) / MOST_POINTS)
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


def _fit_curves(table: pd.DataFrame, x: str, title: str, mode: str) -> go.Figure:
    figure = go.Figure()
    for column, name, colour in (
        ("in_sample", "in-sample", ORANGE),
        ("held_out", "held-out", BLUE),
    ):
        figure.add_scatter(
            x=table[x].tolist(),
            y=table[column].tolist(),
            name=f"{name} R²",
            mode=mode,
            line={"color": colour},
        )
    # An unregularised map can be wrong without bound, which would flatten the rest of the curve.
    lowest = min(max(table["held_out"].min(), _LOWEST_R2), table["held_out"].max(), 0)
    figure.update_xaxes(type="log", title=title)
    figure.update_yaxes(title="R²", range=[lowest - 0.05, 1.05], hoverformat=".3f")
    return figure
