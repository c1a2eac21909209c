"""Bars of a result's errors, by kind."""

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import colour_of, grid_layout, literal, panel_axes, styled


def breakdown_chart(counts: pd.DataFrame) -> go.Figure:
    """`counts` has `error`, `kind` and `count`. A click reports [error, kind]."""
    errors = list(counts.groupby("error", sort=False))
    titles = [f"<b>{literal(error)}: {own['count'].sum():,}</b>" for error, own in errors]
    layout = grid_layout(1, max(len(errors), 1), titles, (0.16, 0))
    bars = []
    for panel, (error, own) in enumerate(errors):
        own = own.sort_values("count", kind="stable")
        layout[f"xaxis{panel + 1}"] |= {
            "range": [0, counts["count"].max() * 1.15],
            "title": "Count",
        }
        layout[f"yaxis{panel + 1}"]["type"] = "category"
        bars.append(
            go.Bar(
                x=own["count"].tolist(),
                y=[literal(kind) for kind in own["kind"]],
                orientation="h",
                marker_color=[colour_of(kind, i) for i, kind in enumerate(own["kind"])],
                text=[f"{count:,}" for count in own["count"]],
                textposition="outside",
                customdata=[[error, kind] for kind in own["kind"]],
                hoverinfo="none",
                showlegend=False,
                **panel_axes(panel),
            )
        )
    tallest = max((len(own) for _, own in errors), default=0)
    return styled(go.Figure(bars, layout), 30 * tallest + 90)
