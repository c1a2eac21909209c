"""Bars of a result's errors, by kind."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import GREY, colour_of, faded, grid_layout, literal, panel_axes, styled


def error_counts(errors: pd.DataFrame) -> pd.Series:
    """How many of `errors_of` a selection there are of each (error, kind), the commonest first."""
    counts = errors.groupby(["error", "kind"], observed=True).size()
    return counts.sort_values(ascending=False, kind="stable")


def breakdown_chart(
    errors: pd.DataFrame, chosen: tuple[str, str] | None = None, only: int | None = None
) -> go.Figure:
    """`errors` has a row a mistake, with its `error` and `kind`. A click reports [error, kind]."""
    panels = [
        (str(error), f"{error[0].upper()}{error[1:]}: {counts.sum():,}", counts.droplevel("error"))
        for error, counts in error_counts(errors).groupby(level="error", observed=True)
    ]
    return count_panels(panels, lambda kind, _: colour_of(kind), chosen, only)


def count_panels(
    panels: list[tuple[str, str, pd.Series]],
    colour: Callable[[str, int], str],
    chosen: tuple[str, str] | None = None,
    only: int | None = None,
) -> go.Figure:
    """One panel of bars for each name, title and counts by kind, all on one scale.

    A click anywhere in a bar's row reports [name, kind]. The `chosen` row is shaded. With
    `only`, just that panel is drawn, so that a narrow page can put the panels below each other.
    """
    width = max([1, *(count for *_, counts in panels for count in counts)])
    panels = panels if only is None else [panels[only]]
    titles = [f"<b>{literal(title)}</b>" for _, title, _ in panels]
    layout = grid_layout(1, max(len(panels), 1), titles, (0.04, 0))
    tallest = max([1, *(len(counts) for *_, counts in panels)])
    bars = []
    for panel, (name, _, counts) in enumerate(panels):
        fixed = {"visible": False, "fixedrange": True}
        layout[f"xaxis{panel + 1}"] |= fixed | {"range": [0, width]}
        layout[f"yaxis{panel + 1}"] |= fixed | {"range": [tallest - 0.5, -0.5]}
        shared = {
            "y": list(range(len(counts))),
            "orientation": "h",
            "showlegend": False,
            **panel_axes(panel),
        }
        shades = [faded(GREY, 0.3 if (name, kind) == chosen else 0.07) for kind in counts.index]
        bars += [
            # The whole row is the target.
            go.Bar(
                x=[width] * len(counts),
                width=0.92,
                marker={"color": shades, "line_width": 0},
                customdata=[[name, kind] for kind in counts.index],
                hoverinfo="none",
                **shared,
            ),
            # Only text outside a bar takes the theme's colour, so the labels have empty bars.
            go.Bar(
                x=[0] * len(counts),
                width=0.5,
                offset=-0.44,
                text=[f" {literal(kind)}: <b>{count:,}</b>" for kind, count in counts.items()],
                textposition="outside",
                constraintext="none",
                textfont_size=13,
                hoverinfo="skip",
                **shared,
            ),
            go.Bar(
                x=counts.tolist(),
                width=0.3,
                offset=0.1,
                marker_color=[colour(kind, i) for i, kind in enumerate(counts.index)],
                hoverinfo="skip",
                **shared,
            ),
        ]
    figure = go.Figure(bars, layout | {"barmode": "overlay"})
    return styled(figure, 42 * tallest + 40)
