"""Two periods before and after the map, and what each option does to a score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.scores import ScoreRow, score_chart
from linmap_core.plots.theme import GREY, faded, literal, styled
from linmap_core.study import Result, Study
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.plots import period_colour, word_boxes, word_labels
from linmap_core.tasks.change.views import Choices, main_ranking

# A label's width for each letter, and its height, as shares of a panel on a phone.
_LETTER, _LINE = 0.022, 0.05


def two_periods(
    points: pd.DataFrame, view: str, pair: PeriodPair, periods: Sequence[str]
) -> go.Figure:
    """One view of `evidence.before_and_after`. A line joins a word's two places."""
    for ends in (["x0", "x1"], ["y0", "y1"]):
        both = points[ends].to_numpy()
        scaled = (both - both.min()) / (np.ptp(both) or 1)
        points = points.assign(**dict(zip(ends, scaled.T, strict=True)))
    shown = points[points["view"] == view]
    gaps, labels = np.full(len(shown), np.nan), _labels(shown)
    x = np.column_stack([shown["x0"], shown["x1"], gaps]).ravel().tolist()
    y = np.column_stack([shown["y0"], shown["y1"], gaps]).ravel().tolist()
    named, boxes = labels["word"].tolist(), labels[["base", "x", "y"]].to_dict("list")
    line = {"color": faded(GREY, 0.45), "width": 1}
    figure = go.Figure(word_boxes(named, width=_LINE, **boxes))
    figure.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    for side, period in enumerate(pair):
        figure.add_scatter(
            x=shown[f"x{side}"].tolist(),
            y=shown[f"y{side}"].tolist(),
            mode="markers",
            marker={"color": period_colour(periods, period), "size": 8},
            name=literal(period),
            customdata=[[word] for word in shown["word"]],
            hovertext=[f"{literal(p.word)}: cosine {p.cosine:.2f}" for p in shown.itertuples()],
            hoverinfo="text",
        )
    figure.add_trace(word_labels(named, x=labels["x1"].tolist(), y=boxes["y"], textfont_size=12))
    figure.update_xaxes(range=[-0.12, 1.12], visible=False)
    figure.update_yaxes(range=[-0.04, 1.08], visible=False)
    return styled(figure, 400).update_layout(hoverdistance=1, dragmode=False)


def settings_table(study: Study) -> pd.DataFrame:
    """A row for each combination of options that was run, and for the baselines that all share."""
    results = [r for r in study.results if not r.source and not r.applies_to]
    choices = pd.DataFrame([vars(Choices.of(study, r.name)) for r in results]).astype(str)
    varied = choices.loc[:, choices[choices != ""].nunique() > 1].rename(columns=str.capitalize)
    scores = pd.DataFrame([r.scores for r in results]).round(3).rename(columns=study.label)
    return pd.concat([pd.Series([r.name for r in results], name="Name"), varied, scores], axis=1)


def one_at_a_time(study: Study, key: str) -> dict[tuple[str, str], Result]:
    """The results that differ from the main one in one option alone, by option and value."""
    scored = [r for r in study.results if key in r.scores and Choices.of(study, r.name).model]
    scored.sort(key=lambda result: result.name != main_ranking(study).name)
    choices = {result.name: vars(Choices.of(study, result.name)) for result in scored}
    found: dict[tuple[str, str], Result] = {}
    for option in vars(Choices()):
        base = next((values for values in choices.values() if values[option] != ""), None)
        alike: dict[tuple[str, str], Result] = {}
        for result in scored:
            values = choices[result.name]
            if option == "model" or (base and values | {option: ""} == base | {option: ""}):
                alike.setdefault((option, str(values[option])), result)
        if len(alike) > 1:
            found |= alike
    return found


def option_chart(study: Study, key: str) -> go.Figure | None:
    """The results of `one_at_a_time`, grouped by their option. None if nothing was varied."""
    rows = [
        ScoreRow.of(study, result, key, label=value, group=option.capitalize())
        for (option, value), result in one_at_a_time(study, key).items()
    ]
    return score_chart(rows, study.metric(key), main_ranking(study).name) if rows else None


def _labels(points: pd.DataFrame) -> pd.DataFrame:
    """Boxes over the later period's points, for the first words that find room."""
    widths = _LETTER * 1.24 * points["word"].str.len() + 0.02
    boxes = points.assign(base=points["x1"] - widths / 2, x=widths, y=points["y1"] + 0.8 * _LINE)
    places, chosen = boxes[["x1", "y", "x"]].to_numpy(), np.zeros(len(boxes), bool)
    for row, (x, y, width) in enumerate(places):
        xs, ys, others = places[chosen].T
        is_clear = (abs(xs - x) > (others + width) / 2) | (abs(ys - y) > 1.3 * _LINE)
        chosen[row] = is_clear.all() and abs(x - 0.5) + width / 2 < 0.62
    return boxes[chosen]
