"""Figures of semantic change: ranked words, gold, noise, and one word's path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import BLUE, GREY, SERIES, VERMILION, faded, literal, styled

HEIGHT = 420
_DISTANCE = "Change (cosine distance)"
_NOISE = "shuffled periods, 5% to 95%"
_STEADY = {"unselected": {"marker": {"opacity": 1}}}


def period_colour(periods: Sequence[str], period: str) -> str:
    return SERIES[(list(periods).index(period) + 2) % len(SERIES)]


def ranked_words(words: pd.DataFrame) -> go.Figure:
    """`words` are rows of `evidence.ranking`, top first. A click reports [word]."""
    figure, rows = go.Figure(), np.arange(len(words))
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
    for name, colour, own in _verdicts(words.assign(row=rows)):
        bars = {}
        if "low" in own:
            above, below = own["high"] - own["change"], own["change"] - own["low"]
            bars = {"array": above.tolist(), "arrayminus": below.tolist(), "width": 0}
        figure.add_scatter(
            x=own["change"].tolist(),
            y=own["row"].tolist(),
            name=name,
            marker={"color": colour, "size": 10},
            error_x=bars | {"color": colour} if bars else None,
            **_clickable(own),
        )
    figure.update_xaxes(title=_DISTANCE, showgrid=True, rangemode="tozero", fixedrange=True)
    figure.update_yaxes(
        tickvals=rows.tolist(),
        ticktext=[literal(word) for word in words.index],
        range=[len(words) - 0.4, -0.6],
        zeroline=False,
        showgrid=False,
        automargin=True,
        fixedrange=True,
    )
    return _finished(figure)


def against_gold(words: pd.DataFrame, gold_measures: str) -> go.Figure:
    figure = go.Figure()
    for name, colour, own in _verdicts(words.dropna(subset="gold")):
        points = {"x": own["gold"].tolist(), "y": own["change"].tolist()}
        figure.add_scatter(
            name=name, marker={"color": colour, "size": 8}, **points, **_clickable(own)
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
    for name, colour, own in _verdicts(words):
        marker = {"color": colour, "size": 8 if len(words) < 300 else 4}
        points = {"x": own["uses"].tolist(), "y": own["change"].tolist()}
        figure.add_scatter(name=name, marker=marker, **points, **_clickable(own))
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


def word_path(points: pd.DataFrame, periods: Sequence[str]) -> go.Figure:
    """`points` come from `evidence.word_path`. A click reports [word]."""
    stops = points[points["is_word"]]
    line = {"color": GREY, "width": 2, "dash": "dot"}
    figure = go.Figure(
        go.Scatter(
            x=stops["x"].tolist(),
            y=stops["y"].tolist(),
            mode="lines",
            line=line,
            showlegend=False,
            hoverinfo="skip",
        )
    )
    points = points.assign(side=_label_sides(points))
    for (period, is_word), own in points.groupby(["period", "is_word"], sort=False):
        colour, labels = period_colour(periods, str(period)), [literal(w) for w in own["word"]]
        figure.add_scatter(
            x=own["x"].tolist(),
            y=own["y"].tolist(),
            mode="markers+text",
            text=[f"<b>{label}</b>" for label in labels] if is_word else labels,
            textposition=own["side"].tolist(),
            textfont={"size": 13 if is_word else 12},
            marker={"color": colour, "size": 15 if is_word else 7},
            name=literal(period),
            showlegend=bool(is_word),
            customdata=[[word] for word in own["word"]],
            hovertext=[f"{label} in {literal(period)}" for label in labels],
            hoverinfo="text",
            cliponaxis=False,
            **_STEADY,
        )
    for axis, margin in (("x", 0.2), ("y", 0.1)):
        low, high = points[axis].min(), points[axis].max()
        pad = margin * (high - low) or 1
        figure.layout[f"{axis}axis"].update(range=[low - pad, high + pad], visible=False)
    return _finished(figure, HEIGHT - 45)


def usage_cloud(usages: pd.DataFrame, periods: Sequence[str]) -> go.Figure:
    """One word's usages, each with the words around it on hover."""
    figure = go.Figure()
    for period in periods:
        own = usages[usages["period"] == period]
        around = zip(own["context"], own["start"], own["end"], strict=True)
        figure.add_scatter(
            x=own["x"].tolist(),
            y=own["y"].tolist(),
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


def _verdicts(words: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    if "excess" not in words:
        return [("word", BLUE, words)]
    beyond = words["excess"] > 0
    groups = [("within noise", BLUE, words[~beyond]), ("beyond noise", VERMILION, words[beyond])]
    return [group for group in groups if len(group[2])]


def _clickable(words: pd.DataFrame) -> dict[str, Any]:
    facts = zip(words.index, words["change"], words["rank"], strict=True)
    return _STEADY | {
        "mode": "markers",
        "customdata": [[word] for word in words.index],
        "hovertext": [f"{literal(w)}: {change:.3f}, rank {rank:,}" for w, change, rank in facts],
        "hoverinfo": "text",
    }


def _label_sides(points: pd.DataFrame) -> list[str]:
    """For each label in turn, the side where it covers least of the points and earlier labels."""
    places = points[["x", "y"]].to_numpy()
    pixels = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) * (310, 280)
    taken = [(*place, 6.0, 6.0) for place in pixels]
    sides = [""] * len(points)
    for row in np.argsort(~points["is_word"].to_numpy(), kind="stable"):
        (x, y), reach = pixels[row], 3.6 * len(points["word"].iloc[row])
        boxes = {
            f"{vertical} {horizontal}": (x + dx * (reach + 7), y + dy * 15, reach, 8.0)
            for horizontal, dx in (("center", 0), ("right", 1), ("left", -1))
            for vertical, dy in (("top", 1), ("bottom", -1), ("middle", 0))
            if dx or dy
        }
        others = np.array(taken)
        covered = {
            side: (others[:, 2:] + box[2:] - abs(others[:, :2] - box[:2])).clip(0).prod(1).sum()
            for side, box in boxes.items()
        }
        sides[row] = min(covered, key=covered.__getitem__)
        taken.append(boxes[sides[row]])
    return sides


def _finished(figure: go.Figure, height: int = HEIGHT) -> go.Figure:
    return styled(figure, height).update_layout(showlegend=True, legend_font_size=11)
