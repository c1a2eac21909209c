"""Figures of semantic change: ranked words, gold, noise, and one word's path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import BLUE, GREY, ORANGE, SERIES, VERMILION, faded, literal, styled

HEIGHT = 420
_DISTANCE = "Change (cosine distance)"
_NOISE = "shuffled periods, 5% to 95%"
_STEADY = {"unselected": {"marker": {"opacity": 1}}}
_ROW = 20


def period_colour(periods: Sequence[str], period: str) -> str:
    return SERIES[(list(periods).index(period) + 2) % len(SERIES)]


def word_boxes(words: Sequence[str], chosen: str = "", **bar: Any) -> go.Bar:
    """Clear boxes that report [word] on a click, which Plotly's text and ticks cannot take."""
    colours = [faded(ORANGE, 0.22 if word == chosen else 0.0) for word in words]
    return go.Bar(
        orientation="h",
        marker={"color": colours, "line_width": 0},
        customdata=[[word] for word in words],
        showlegend=False,
        **_STEADY | {"hoverinfo": "none"} | bar,
    )


def word_labels(words: Sequence[str], **place: Any) -> go.Scatter:
    """The text over `word_boxes`. Text inside a bar would stay dark in the dark theme."""
    text = [literal(word) for word in words]
    return go.Scatter(text=text, mode="text", hoverinfo="skip", showlegend=False, **place)


def ranking_chart(words: pd.DataFrame, chosen: str = "") -> go.Figure:
    """`words` are rows of `views.ranked_words`, top first. A click on a row reports [word]."""
    rows, names = np.arange(len(words)), words.index.tolist()
    end = 1.05 * words.filter(["change", "high", "noise_high"]).max(axis=None) or 1
    boxes = {"y": rows.tolist(), "width": 1, "x": [end] * len(words)}
    figure = go.Figure([word_boxes(names, chosen, xaxis=axis, **boxes) for axis in ("x", "x2")])
    place = {"x": [0.96 * end] * len(words), "y": boxes["y"], "xaxis": "x2"}
    figure.add_trace(word_labels(names, textposition="middle left", **place))
    if "noise_high" in words:
        gaps = np.full(len(words), np.nan)
        figure.add_scatter(
            x=np.column_stack([words["noise_low"], words["noise_high"], gaps]).ravel().tolist(),
            y=rows.repeat(3).tolist(),
            mode="lines",
            line={"color": faded(GREY, 0.35), "width": 11},
            name=_NOISE,
            hoverinfo="skip",
        )
    for name, colour, group in _split_by_noise(words.assign(row=rows)):
        bars = {}
        if "low" in group:
            above, below = group["high"] - group["change"], group["change"] - group["low"]
            bars = {"array": above.tolist(), "arrayminus": below.tolist(), "width": 0}
        figure.add_scatter(
            x=group["change"].tolist(),
            y=group["row"].tolist(),
            name=name,
            marker={"color": colour, "size": 10},
            error_x=bars | {"color": colour} if bars else None,
            **_clickable(group),
        )
    gutter = float(np.clip(0.024 * max(map(len, names)), 0.18, 0.4))
    return _finished(figure).update_layout(
        xaxis={"title": _DISTANCE, "showgrid": True, "range": [0, end], "domain": [gutter, 1]},
        xaxis2={"visible": False, "range": [0, end], "domain": [0, gutter], "anchor": "y"},
        yaxis={"visible": False, "range": [len(words) - 0.4, -0.6]},
        hoverdistance=5,
    )


def against_gold(words: pd.DataFrame, gold_measures: str) -> go.Figure:
    figure = go.Figure()
    for name, colour, group in _split_by_noise(words.dropna(subset="gold")):
        points = {"x": group["gold"].tolist(), "y": group["change"].tolist()}
        figure.add_scatter(
            name=name, marker={"color": colour, "size": 8}, **points, **_clickable(group)
        )
    is_similarity = gold_measures == "similarity"
    figure.update_xaxes(
        title=f"Gold {gold_measures} (more changed to the right)",
        autorange="reversed" if is_similarity else True,
    )
    figure.update_yaxes(title=_DISTANCE)
    return _finished(figure)


def against_frequency(words: pd.DataFrame) -> go.Figure:
    """`words` also need `uses`, the frequency at which their noise was looked up."""
    figure, words = go.Figure(), words[words["uses"] > 0].sort_values("uses")
    for name, colour, group in _split_by_noise(words):
        marker = {"color": colour, "size": 8 if len(words) < 300 else 4}
        points = {"x": group["uses"].tolist(), "y": group["change"].tolist()}
        figure.add_scatter(name=name, marker=marker, **points, **_clickable(group))
    if "noise_high" in words:
        band = words.groupby("uses")[["noise_low", "noise_high"]].mean()
        figure.add_scatter(
            x=[*band.index, *band.index[::-1]],
            y=[*band["noise_low"], *band["noise_high"][::-1]],
            mode="lines",
            line={"color": GREY, "width": 1},
            fill="toself",
            fillcolor=faded(GREY, 0.3),
            name=_NOISE,
            hoverinfo="skip",
        )
    figure.update_xaxes(title="Uses in a period (harmonic mean)", type="log", dtick="D2")
    figure.update_yaxes(title=_DISTANCE)
    return _finished(figure)


def path_chart(points: pd.DataFrame, periods: Sequence[str]) -> go.Figure:
    """`points` come from `evidence.word_path`. A click on a row reports [word].

    Each has a row of its group, in the order of `y`, so that no label covers another at any width.
    """
    points = points.assign(
        x=(points["x"] - points["x"].min()) / (np.ptp(points["x"]) or 1),
        y=points["y"].rank(method="first"),
    )
    stops, size = points[points["is_word"]], len(points)
    where = [f"{literal(p.word)} in {literal(p.period)}" for p in points.itertuples()]
    boxes = {"x": [1.1] * size, "base": -0.05, "y": points["y"].tolist(), "width": 1}
    figure = go.Figure(word_boxes(list(points["word"]), hovertext=where, hoverinfo="text", **boxes))
    line = {
        "mode": "lines",
        "line": {"color": faded(GREY, 0.6), "dash": "dot"},
        "showlegend": False,
    }
    figure.add_scatter(x=stops["x"].tolist(), y=stops["y"].tolist(), hoverinfo="skip", **line)
    for (period, is_word), group in points.groupby(["period", "is_word"], sort=False):
        figure.add_scatter(
            x=group["x"].tolist(),
            y=group["y"].tolist(),
            mode="markers+text",
            text=[f"<b>{literal(w)}</b>" if is_word else literal(w) for w in group["word"]],
            textposition=np.where(group["x"] < 0.5, "middle right", "middle left").tolist(),
            marker={"color": period_colour(periods, str(period)), "size": 14 if is_word else 7},
            name=literal(period),
            showlegend=bool(is_word),
            hoverinfo="skip",
            **_STEADY,
        )
    figure.update_xaxes(range=[-0.05, 1.05], visible=False)
    figure.update_yaxes(range=[0.4, size + 0.6], visible=False)
    return _finished(figure, max(HEIGHT - 45, (_ROW - 2) * size + 45))


def usage_cloud(usages: pd.DataFrame, periods: Sequence[str]) -> go.Figure:
    """One word's usages, each with the words around it on hover."""
    figure = go.Figure()
    for period in periods:
        group = usages[usages["period"] == period]
        around = zip(group["context"], group["start"], group["end"], strict=True)
        figure.add_scatter(
            x=group["x"].tolist(),
            y=group["y"].tolist(),
            mode="markers",
            marker={"color": period_colour(periods, period), "size": 8, "opacity": 0.8},
            name=literal(period),
            hovertext=[
                f"{literal(text[max(start - 35, 0) : start])}<b>{literal(text[start:end])}</b>"
                + literal(text[end : end + 35])
                for text, start, end in around
            ],
            hoverinfo="text",
        )
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return _finished(figure, HEIGHT - 45)


def _split_by_noise(words: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """The words within noise and those beyond it, each with a name and a colour."""
    if "excess" not in words:
        return [("word", BLUE, words)]
    beyond = words["excess"] > 0
    groups = [("within noise", BLUE, words[~beyond]), ("beyond noise", VERMILION, words[beyond])]
    return [group for group in groups if len(group[2])]


def _clickable(words: pd.DataFrame) -> dict[str, Any]:
    rows = zip(words.index, words["change"], words["rank"], strict=True)
    return _STEADY | {
        "mode": "markers",
        "customdata": [[word] for word in words.index],
        "hovertext": [f"{literal(w)}: {change:.3f}, rank {rank:,}" for w, change, rank in rows],
        "hoverinfo": "text",
    }


def _finished(figure: go.Figure, height: int = HEIGHT) -> go.Figure:
    layout = {"showlegend": True, "legend_font_size": 11, "barmode": "overlay", "dragmode": False}
    return styled(figure, height).update_layout(**layout)
