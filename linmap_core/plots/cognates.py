"""The figures of a cognate study: ablations, weights and mistakes."""

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import GREY, SERIES, colour_of, faded, literal, styled

_CLASSIFIERS = {"logistic": (SERIES[6], "circle"), "network": (SERIES[3], "diamond")}
_FOR, _AGAINST = colour_of("cognate"), GREY


def ablation_chart(ablations: pd.DataFrame, direction: str) -> go.Figure:
    """Each feature set's F1 and its interval. A click reports [feature set]."""
    rows = ablations[ablations["direction"] == direction]
    learned = rows[rows["classifier"] != "baseline"]
    order = learned.groupby("feature_set")["f1"].max().sort_values().index.tolist()
    figure, kinds = go.Figure(), learned["classifier"].unique()
    for n, kind in enumerate(kinds):
        own, (colour, symbol) = learned[learned["classifier"] == kind], _CLASSIFIERS[kind]
        f1, low, high = (100 * own[column].to_numpy(float) for column in ("f1", "low", "high"))
        shift = 0.3 * ((len(kinds) - 1) / 2 - n)
        figure.add_scatter(
            x=f1.tolist(),
            y=[order.index(name) + shift for name in own["feature_set"]],
            error_x={"array": (high - f1).tolist(), "arrayminus": (f1 - low).tolist()}
            | {"width": 0, "thickness": 1.5, "color": colour},
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8},
            name=kind,
            customdata=[[name] for name in own["feature_set"]],
            hovertext=[
                f"{row.system}<br>F1 {100 * row.f1:.1f} ({100 * row.low:.1f} to "
                f"{100 * row.high:.1f})<br>Precision {100 * row.precision:.1f}, recall "
                f"{100 * row.recall:.1f}"
                for row in own.itertuples()
            ],
            hoverinfo="text",
        )
    trivial = ablations[ablations["classifier"] == "baseline"]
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
        marker_color=[_FOR if value > 0 else _AGAINST for value in values],
        error_x=whiskers and whiskers | {"width": 0, "thickness": 1},
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )
    figure = go.Figure(bars)
    figure.update_xaxes(title=title, zeroline=True, showgrid=True)
    figure.update_yaxes(type="category", dtick=1, automargin=True)
    return styled(figure, max(150, 19 * len(values) + 70), top=10)


def mistakes_chart(counts: pd.DataFrame, names: tuple[str, str]) -> go.Figure:
    """Two systems' mistakes by type of pair, pale and solid. A click reports [type of pair]."""
    figure = go.Figure()
    kinds = counts["pair_type"].tolist()
    ticks = [f"{row.pair_type}<br>({row.error}s)" for row in counts.itertuples()]
    for column, opacity in (("first", 0.4), ("second", 1.0)):
        figure.add_bar(
            x=ticks,
            y=counts[column].tolist(),
            marker_color=[faded(colour_of(kind), opacity) for kind in kinds],
            text=[f"{count:,}" for count in counts[column]],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            customdata=[[kind] for kind in kinds],
            hoverinfo="none",
            showlegend=False,
        )
    tallest = max(1, counts[["first", "second"]].to_numpy().max())
    figure.update_yaxes(title="Pairs", range=[0, 1.15 * tallest])
    figure.update_xaxes(title=f"Pale: {names[0]}.   Solid: {names[1]}.", automargin=True)
    return styled(figure, 240, top=10)
