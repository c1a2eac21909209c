"""A study's scores as a table for reading, and the one chart of scores with their intervals."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd
import plotly.graph_objects as go

from linmap_core.evaluation.metrics import Metric
from linmap_core.plots.theme import GREY, KIND_COLOURS, faded, literal, styled
from linmap_core.study import Result, Study

MOST_CHART_ROWS = 24
DAGGER = "† marks a score that does not clearly beat its baselines."
BEATS = {True: "yes", False: "no", None: ""}
_LABEL_WIDTH = 30


@dataclass(frozen=True)
class ScoreRow:
    """One row of `score_chart`.

    name: what a click on it reports. It is also the label, unless `label` gives another.
    kind: a `Result.kind`, which gives the colour.
    is_beaten: whether it is marked † as no better than a baseline.
    group: rows of one group stand together under this heading.
    is_for_all: of a baseline, whether every result in the chart has to beat it.
    """

    name: str
    kind: str
    score: float
    bounds: tuple[float, float] | None = None
    is_beaten: bool = False
    label: str = ""
    group: str = ""
    is_for_all: bool = True

    @classmethod
    def of(cls, study: Study, result: Result, key: str | None = None, **fields: Any) -> Self:
        """A result's score, by default the headline."""
        is_beaten = study.beats_baselines(result, key) is False
        estimate = study.estimate(result, key)
        return cls(result.name, result.kind, estimate.value, estimate.interval, is_beaten, **fields)


def ranked_rows(study: Study, most: int | None = None) -> list[ScoreRow]:
    """The top `most` results by their headline score, with their baselines, the best first.

    Results that are scored in another way than the leaders follow under a heading of their own.
    """
    key = study.headline
    scored = [r for r in study.results if math.isfinite(r.scores.get(key, math.nan))]
    ranked = sorted(scored, key=lambda result: (_other_way(result), -result.scores[key]))
    groups = {r.name: _other_way(r) for r in [r for r in ranked if r.kind != "baseline"][:most]}
    rows = []
    for result in ranked:
        # A result's own control stands in that result's group.
        shown = [name for name in (result.name, *result.applies_to) if name in groups]
        if shown or (result.kind == "baseline" and not result.applies_to):
            group = groups[shown[0]] if shown else _other_way(result)
            row = ScoreRow.of(study, result, group=group)
            rows.append(replace(row, is_for_all=not result.applies_to and not group))
    return sorted(rows, key=lambda row: (row.group, -row.score))


def _other_way(result: Result) -> str:
    if result.scored_on:
        return f"Scored on {result.scored_on}"
    return f"Scored as “{result.mode}”" if result.mode and not result.may_lead else ""


def score_chart(
    rows: Sequence[ScoreRow],
    metric: Metric,
    chosen: str = "",
    as_bars: bool = False,
    lowest: float = -math.inf,
) -> go.Figure:
    """A dot, its 95% interval and its score for each row. A click on a dot reports [name].

    The row named `chosen` is shaded, and a dotted line marks the best baseline. `as_bars` draws
    bars from 0, whose lengths can be compared. A score below `lowest` lies off the axis.
    """
    labels, places = _row_labels(rows)
    ends = [end * metric.scale for row in rows for end in (row.score, *(row.bounds or ()))]
    low, high = min(ends, default=0), max(ends, default=1)
    low = min(max(low, lowest * metric.scale), high)
    low = min(low, 0) if as_bars else low - 0.04 * (high - low)
    traces = []
    for kind, colour in KIND_COLOURS.items():
        placed = [(place, row) for place, row in zip(places, rows, strict=True) if row.kind == kind]
        if placed:
            traces.append(_marks(placed, metric, colour, as_bars) | {"name": kind})
    shapes: list[dict[str, Any]] = [
        {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "y0": place - 0.5, "y1": place + 0.5}
        | {"fillcolor": faded(GREY, 0.2), "line": {"width": 0}, "layer": "below"}
        for place, row in zip(places, rows, strict=True)
        if row.name == chosen
    ]
    if baselines := [r.score * metric.scale for r in rows if r.kind == "baseline" and r.is_for_all]:
        shapes.append(
            {"type": "line", "x0": max(baselines), "x1": max(baselines), "yref": "y domain"}
            | {"y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot", "width": 1.5}}
        )
    # The scores stand in a column of their own, as the labels of a second axis.
    traces.append({"type": "scatter", "yaxis": "y2", "showlegend": False})
    row_axis = {"range": [len(labels) - 0.5, -0.5], "automargin": True, "fixedrange": True}
    row_axis |= {"zeroline": False, "showgrid": False}
    texts = [f"<b>{metric.shown(row.score)}</b>{'†' if row.is_beaten else ''}" for row in rows]
    has_intervals = any(row.bounds for row in rows)
    title = f"{metric.label}, with 95% intervals" if has_intervals else metric.label
    layout = {
        "xaxis": {"title": {"text": literal(title)}, "showgrid": True, "fixedrange": True}
        | {"range": [low, high + 0.04 * (high - low)], "zeroline": False},
        "yaxis": row_axis | {"tickvals": list(range(len(labels))), "ticktext": labels},
        "yaxis2": row_axis
        | {"tickvals": places, "ticktext": texts, "side": "right", "overlaying": "y"},
        "shapes": shapes,
        "barmode": "overlay",
        "showlegend": not as_bars,
    }
    row_height = 34 if any("<br>" in label for label in labels) else 23
    if as_bars:
        return styled(go.Figure(traces, layout), 46 * len(labels) + 60, top=4)
    return styled(go.Figure(traces, layout), row_height * len(labels) + 100)


def _row_labels(rows: Sequence[ScoreRow]) -> tuple[list[str], list[int]]:
    """The labels from top to bottom, with the groups' headings, and each row's place among them."""
    labels: list[str] = []
    places, group = [], ""
    for row in rows:
        if row.group != group:
            group = row.group
            labels.append(f"<b>{literal(group)}</b>")
        places.append(len(labels))
        lines = textwrap.wrap(row.label or row.name, _LABEL_WIDTH, max_lines=2, placeholder="…")
        labels.append("<br>".join(map(literal, lines)))
    return labels, places


def _marks(
    placed: list[tuple[int, ScoreRow]], metric: Metric, colour: str, as_bars: bool
) -> dict[str, Any]:
    scores, below, above, hovers = [], [], [], []
    for _, row in placed:
        low, high = row.bounds or (row.score, row.score)
        scores.append(row.score * metric.scale)
        below.append(max(row.score - low, 0) * metric.scale)
        above.append(max(high - row.score, 0) * metric.scale)
        spread = f" ({metric.shown_interval(row.bounds)})" if row.bounds else ""
        hovers.append(f"{literal(row.name)}: {metric.shown(row.score)}{spread}")
    trace = {"x": scores, "y": [place for place, _ in placed], "hovertext": hovers}
    trace |= {"hoverinfo": "text", "customdata": [[row.name] for _, row in placed]}
    whiskers = {"array": above, "arrayminus": below}
    if as_bars:
        bar = {"type": "bar", "orientation": "h", "width": 0.55, "marker": {"color": colour}}
        return trace | bar | {"error_x": whiskers | {"color": "#777", "thickness": 1.5, "width": 3}}
    dot = {"type": "scatter", "mode": "markers", "marker": {"color": colour, "size": 10}}
    return trace | dot | {"error_x": whiskers | {"color": colour, "width": 0}}


def score_table(study: Study, every_score: bool = False) -> pd.DataFrame:
    """A row for each result, with the main scores or with all, as they are printed."""
    present = dict.fromkeys(key for result in study.results for key in result.scores)
    metrics = [study.metric(key) for key in sorted(present, key=lambda key: key != study.headline)]
    metrics = [metric for metric in metrics if not metric.repeated]
    if not every_score:
        metrics = [metric for metric in metrics if metric.main or metric.key == study.headline]
    rows = []
    for result in study.results:
        row: dict[str, object] = {"Name": result.name, "Kind": result.kind}
        for metric in metrics:
            score = result.scores.get(metric.key)
            row[metric.label] = None if score is None else float(metric.shown(score))
            if metric.key == study.headline:
                row["95% interval"] = metric.shown_interval(result.interval)
                row["Beats baselines"] = BEATS[study.beats_baselines(result)]
        counts = {study.label(key): count for key, count in result.counts.items()}
        rows.append(row | {"Threshold": result.threshold} | counts)
    return pd.DataFrame(rows).dropna(axis=1, how="all")
