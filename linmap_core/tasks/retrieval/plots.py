"""The charts of a migration."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import BLUE, GREEN, GREY, ORANGE, PINK, faded, literal, styled
from linmap_core.study import Study
from linmap_core.tasks.retrieval.views import (
    INDEX,
    NDCG,
    QUERIES,
    RERANKED,
    WAYS,
    Parts,
    Reranking,
    RerankingCost,
    Setting,
    Way,
    ways,
)

_WAY_COLOURS = {INDEX: ORANGE, QUERIES: PINK}
_MERGES = {False: ("By cosine alone", ORANGE), True: ("With the offset", GREEN)}


def reranking_chart(study: Study, name: str) -> go.Figure:
    """nDCG@10 by the number of hits re-ranked, of the old model and of the map `name`."""
    figure, way = go.Figure(), ways(study)[name]
    for result, label, colour in _first_stages(way, name):
        rows, embedded = Reranking.of(study)[result], RerankingCost.of(study).in_the_end(result)
        notes = [f"top {k}, {embedded[k]:.0%} of the index embedded" for k in rows["depth"]]
        _curve(figure, rows, "depth", label, colour, notes)
    depths = rows["depth"].tolist()
    _levels(figure, study, way, depths, with_baseline=False)
    figure.update_xaxes(title="Hits that the new model re-ranks", type="log", tickvals=depths)
    return styled(figure, 380, top=70)


def cost_chart(study: Study, name: str) -> go.Figure:
    """The share of the index that re-ranking has embedded, as the test queries arrive."""
    figure, depth = go.Figure(), Setting.of(study).rerank
    for result, label, colour in _first_stages(ways(study)[name], name):
        rows = RerankingCost.of(study)[result]
        rows = rows[rows["depth"] == depth]
        figure.add_scatter(
            x=rows["queries"].tolist(),
            y=rows["embedded"].tolist(),
            name=label,
            mode="lines",
            line_color=colour,
            hovertemplate="%{y:.1%} of the index after %{x:,} queries",
        )
    figure.update_xaxes(title=f"Queries served, with the top {depth} re-ranked", tickformat=",")
    figure.update_yaxes(title="Share of the index embedded", tickformat=".0%", rangemode="tozero")
    return styled(figure, 380, top=70)


def parts_chart(study: Study, name: str, reranked: str) -> go.Figure:
    """Each part's nDCG@10: both models', the map's, and that of the `reranked` result."""
    figure, way, parts = go.Figure(), ways(study)[name], Parts.of(study)
    for result, score, label, colour, symbol in (
        (way.old, NDCG, f"Old: {way.old}", BLUE, "circle-open"),
        (way.new, NDCG, f"New: {way.new}", BLUE, "circle"),
        (name, NDCG, WAYS[way.converts], _WAY_COLOURS[way.converts], "diamond"),
        (reranked, RERANKED, "Re-ranked", GREEN, "x-thin-open"),
    ):
        rows = parts.scored(result, score)
        figure.add_scatter(
            x=rows[NDCG].tolist(),
            y=[f"Part {part} ({share:.0%})" for part, share in rows["share"].items()],
            name=literal(label),
            mode="markers",
            marker={
                "color": colour,
                "symbol": symbol,
                "size": 11,
                "line": {"width": 2, "color": colour},
            },
            text=[
                f"{row.queries:,} queries<br>{literal(row.example[:70])}"
                for row in rows.itertuples()
            ],
            hovertemplate="%{x:.3f}, %{text}",
        )
    figure.update_xaxes(title="nDCG@10", showgrid=True)
    figure.update_yaxes(type="category", range=[len(rows) - 0.5, -0.5])
    return styled(figure, 130 + 32 * len(rows), top=50)


def learning_chart(study: Study, way: Way, rows: pd.DataFrame) -> go.Figure:
    """`rows` are those of `Learning` for the way's two models."""
    figure = go.Figure()
    for converts, some in rows.groupby("converts"):
        notes = [f"{row.pairs:,} pairs, {literal(row.method)}" for row in some.itertuples()]
        _curve(figure, some, "pairs", WAYS[converts], _WAY_COLOURS[converts], notes)
    sizes = sorted(set(rows["pairs"]))
    _levels(figure, study, way, sizes)
    figure.update_xaxes(title="Documents re-embedded to fit the map", type="log", tickvals=sizes)
    return styled(figure.update_xaxes(tickformat=","), 380, top=70)


def transition_chart(study: Study, way: Way, rows: pd.DataFrame) -> go.Figure:
    """`rows` are those of `Transition` for the way's two models."""
    figure = go.Figure()
    for corrected, some in rows.groupby("corrected"):
        notes = [
            f"{row.share:.0%} re-embedded, offset {row.offset:+.4f}" for row in some.itertuples()
        ]
        _curve(figure, some, "share", *_MERGES[corrected], notes)
    _levels(figure, study, way, [0, 1])
    return _by_share(figure)


def lean_chart(rows: pd.DataFrame) -> go.Figure:
    """The share of hits from the re-embedded part, against its share of the index."""
    figure = go.Figure()
    for corrected, some in rows.groupby("corrected"):
        name, colour = _MERGES[corrected]
        points = {"x": some["share"].tolist(), "y": some["lean"].tolist()}
        hover = "%{y:.0%} of hits from %{x:.0%} of the index"
        figure.add_scatter(name=name, line_color=colour, hovertemplate=hover, **points)
    even = {"color": GREY, "dash": "dot", "width": 1.5}
    figure.add_scatter(x=[0, 1], y=[0, 1], name="No lean", mode="lines", line=even)
    figure.update_yaxes(title="Hits from the re-embedded part", tickformat=".0%")
    return _by_share(figure)


def _first_stages(way: Way, name: str) -> list[tuple[str, str, str]]:
    """The two results whose hits are re-ranked, each with its label and its colour."""
    return [(way.old, "No map", GREEN), (name, WAYS[way.converts], _WAY_COLOURS[way.converts])]


def _curve(
    figure: go.Figure, rows: pd.DataFrame, x: str, name: str, colour: str, notes: list[str]
) -> None:
    places, shared = rows[x].tolist(), {"legendgroup": name}
    figure.add_scatter(
        x=places + places[::-1],
        y=rows["low"].tolist() + rows["high"].tolist()[::-1],
        **shared | {"mode": "none", "showlegend": False, "hoverinfo": "skip"},
        fill="toself",
        fillcolor=faded(colour, 0.15),
    )
    figure.add_scatter(
        x=places,
        y=rows[NDCG].tolist(),
        **shared | {"name": name, "mode": "lines+markers", "line_color": colour},
        text=notes,
        hovertemplate="%{y:.3f}: %{text}",
    )


def _levels(
    figure: go.Figure, study: Study, way: Way, xs: list[Any], with_baseline: bool = True
) -> None:
    """The two models as they are, and the way's strongest baseline."""
    levels = [(way.new, f"New: {way.new}", BLUE, "dash"), (way.old, f"Old: {way.old}", BLUE, "dot")]
    if with_baseline:
        mapped = study.result(next(name for name, other in ways(study).items() if other == way))
        baseline = study.baselines(mapped)[0].name
        levels.append((baseline, baseline, GREY, "dashdot"))
    for name, label, colour, dash in levels:
        figure.add_scatter(
            x=[xs[0], xs[-1]],
            y=[study.result(name).scores[NDCG]] * 2,
            name=literal(label),
            mode="lines",
            line={"color": colour, "dash": dash, "width": 1.5},
        )
    figure.update_yaxes(title="nDCG@10, with its 95% interval")


def _by_share(figure: go.Figure) -> go.Figure:
    figure.update_xaxes(title="Share of the index re-embedded", tickformat=".0%", dtick=0.25)
    return styled(figure, 380, top=70)
