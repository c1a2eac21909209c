"""The figures of a cognate study: its ablations, and what each feature weighs."""

import pandas as pd
import plotly.graph_objects as go

from linmap_core.evaluation.metrics import Metric
from linmap_core.plots.theme import BLUE, GREEN, GREY, SERIES, VERMILION, faded, literal, styled
from linmap_core.tasks.cognates.views import BASELINE, Ablations

_POINTS = Metric("f1", "F1", unit="points")
_CLASSIFIERS = {"logistic": (SERIES[6], "circle"), "network": (SERIES[3], "diamond")}


def ablation_chart(ablations: Ablations, direction: str, marked: str = "") -> go.Figure:
    """Each system's F1 and its interval, and a ring on the `marked`. A click reports [system]."""
    table = ablations.frame
    learned = table[(table["direction"] == direction) & (table["classifier"] != BASELINE)]
    order = learned.groupby("feature_set")["f1"].max().sort_values().index.tolist()
    figure, kinds = go.Figure(), [k for k in _CLASSIFIERS if (learned["classifier"] == k).any()]
    for kind, rows in learned.groupby("classifier", sort=False):
        colour, symbol = _CLASSIFIERS.get(str(kind), (GREEN, "star"))
        f1, low, high = (100 * rows[column].to_numpy(float) for column in ("f1", "low", "high"))
        shift = 0.36 * ((len(kinds) - 1) / 2 - kinds.index(kind)) if kind in kinds else 0
        rings = [8 if name == marked else 0 for name in rows["system"]]
        figure.add_scatter(
            x=f1.tolist(),
            y=[order.index(name) + shift for name in rows["feature_set"]],
            error_x={"array": (high - f1).tolist(), "arrayminus": (f1 - low).tolist()}
            | {"width": 0, "thickness": 1.5, "color": colour},
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": [8 + r / 2 for r in rings]}
            | {"opacity": 1, "line": {"width": rings, "color": faded(colour, 0.4)}},
            name=kind,
            showlegend=kind in kinds,
            customdata=[[name] for name in rows["system"]],
            hovertext=[
                f"{row.system}<br>F1 {_POINTS.shown(row.f1)} "
                f"({_POINTS.shown_interval((row.low, row.high))})<br>Precision "
                f"{_POINTS.shown(row.precision)}, recall {_POINTS.shown(row.recall)}"
                for row in rows.itertuples()
            ],
            hoverinfo="text",
        )
    trivial = table[table["classifier"] == BASELINE]
    trivial = trivial[trivial["direction"] == direction.rstrip("*")]
    for row, dash in zip(trivial.itertuples(), ("solid", "dash", "dashdot", "dot"), strict=False):
        figure.add_scatter(
            x=[100 * row.f1] * 2,
            y=[-0.6, len(order) - 0.4],
            mode="lines",
            line={"color": GREY, "dash": dash, "width": 1},
            name=row.system,
            hoverinfo="name+x",
        )
    figure.update_xaxes(title="F1 of the cognate class", showgrid=True)
    figure.update_yaxes(
        tickvals=list(range(len(order))),
        ticktext=order,
        range=[-0.6, len(order) - 0.4],
        zeroline=False,
        automargin=True,
    )
    return styled(figure, max(260, 21 * len(order) + 110), top=50)


def signed_bars(values: pd.Series, title: str, spans: pd.DataFrame | None = None) -> go.Figure:
    """A bar for each feature, the strongest on top. `spans` has each one's `low` and `high`."""
    values = values.loc[values.abs().sort_values().index]
    whiskers = None
    if spans is not None:
        low, high = spans.loc[values.index, "low"], spans.loc[values.index, "high"]
        whiskers = {"array": (high - values).tolist(), "arrayminus": (values - low).tolist()}
    bars = go.Bar(
        x=values.tolist(),
        y=[literal(name) for name in values.index],
        orientation="h",
        marker_color=[BLUE if value > 0 else VERMILION for value in values],
        error_x=whiskers and whiskers | {"width": 0, "thickness": 1.5, "color": GREY},
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )
    figure = go.Figure(bars)
    figure.update_xaxes(title=title, zeroline=True, showgrid=True)
    figure.update_yaxes(type="category", dtick=1, automargin=True)
    return styled(figure, max(150, 19 * len(values) + 70), top=10)
