"""The figures of a cognate study: its ablations, and what each feature weighs."""

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.scores import ScoreRow
from linmap_core.plots.theme import BLUE, GREY, VERMILION, literal, styled
from linmap_core.tasks.cognates.feature_sets import system_name
from linmap_core.tasks.cognates.views import BASELINE, CHOSEN, Ablations


def ablation_rows(ablations: Ablations, direction: str) -> list[ScoreRow]:
    """The F1 of each classifier and baseline in one of `Ablations.directions`, the best first."""
    table = ablations.frame
    is_baseline = table["classifier"] == BASELINE
    shown = (table["direction"] == direction) | (
        is_baseline & (table["direction"] == ablations.unstarred(direction))
    )
    rows = []
    for row in table[shown].sort_values("f1", ascending=False, kind="stable").to_dict("records"):
        name, bounds = row["system"], (row["low"], row["high"])
        if row["classifier"] == BASELINE:
            rows.append(ScoreRow(name, "baseline", row["f1"], bounds))
        else:
            label = name if name == CHOSEN else system_name(row["feature_set"], row["classifier"])
            is_beaten = not row["beats_baselines"]
            rows.append(ScoreRow(name, "learned", row["f1"], bounds, is_beaten, label))
    return rows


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
