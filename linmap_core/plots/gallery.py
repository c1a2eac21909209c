"""A study's main figures in Plotly, for notebooks."""

from itertools import cycle

import plotly.graph_objects as go

from linmap_core.plots import paper_plots
from linmap_core.plots.breakdown import breakdown_chart
from linmap_core.plots.frames import with_errors
from linmap_core.plots.kde import cuts_of, kde_panels, kde_row, pair_plot, pair_scores
from linmap_core.plots.pair_grid import grid_of, lanes_of, with_cells
from linmap_core.plots.paper_plots import Plot
from linmap_core.plots.scores import MOST_CHART_ROWS, ranked_rows, score_chart
from linmap_core.plots.theme import (
    GREY,
    SERIES,
    grid_layout,
    literal,
    panel_axes,
    styled,
    with_footnote,
)
from linmap_core.plots.thresholds import companions
from linmap_core.study import Selection, Study
from linmap_core.study.selection import default_result, opening_result
from linmap_core.tasks.registry import errors_of

_BASELINE_DASHES = ("solid", "dot", "dash", "dashdot", "longdash", "longdashdot")


def figures(
    study: Study, result: str | None = None, threshold: float | None = None
) -> dict[str, go.Figure]:
    """Those of `scores`, `heat-map`, `kde`, `kde-grid`, `pair-plot`, `thresholds` and `errors`
    that the study has. They centre on `result`, by default the one that the dashboard opens on.
    """
    selection = Selection.of(study, result or opening_result(study), threshold).on_step()
    found = {}
    if rows := ranked_rows(study, MOST_CHART_ROWS):
        found["scores"] = score_chart(rows, study.metric())
    found |= _pair_figures(selection)
    if names := companions(selection):
        found["thresholds"] = threshold_curves(paper_plots.curves(selection, names))
    if selection.name in with_errors(study) and len(errors := errors_of(selection)):
        found["errors"] = with_footnote(breakdown_chart(errors), selection.title)
    return {name: with_footnote(figure, study.caveat_label) for name, figure in found.items()}


def _pair_figures(selection: Selection) -> dict[str, go.Figure]:
    """A result with no cell, such as a learned one, gives way to the leading map."""
    study, placed = selection.study, with_cells(selection.study)
    if not placed:
        return {}
    result = study.result(default_result(study, placed, selection.name))
    grid, found = grid_of(study, result.name), {}
    assert grid is not None
    if keys := grid.score_keys(study):
        found["heat-map"] = _heat_map(paper_plots.heatmap(study, grid, keys[0]))
    if lanes := lanes_of(study, result):
        panels, names = grid.panels(study), [name for _, name in lanes]
        every = [name for _, name in panels if name]
        cuts = cuts_of(study, [*every, *names], selection.picked)
        found["kde"] = kde_row(study, lanes, cuts)
        found["kde-grid"] = kde_panels(pair_scores(study, every), panels, len(grid.targets), cuts)
        found["pair-plot"] = pair_plot(pair_scores(study, names), names, cuts)
    return found


def _heat_map(plot: Plot) -> go.Figure:
    """Draw `paper_plots.heatmap`. Native spaces are in bold."""
    cells = plot.numbers
    sources, targets = cells["source"].unique(), cells["target"].unique()
    texts = cells["text"].fillna("")
    texts = texts.mask(cells["source"] == cells["target"], "<b>" + texts + "</b>")
    heat = go.Heatmap(
        x=list(map(literal, targets)),
        y=list(map(literal, sources)),
        z=cells["score"].to_numpy().reshape(len(sources), -1).tolist(),
        text=texts.to_numpy().reshape(len(sources), -1).tolist(),
        texttemplate="%{text}",
        textfont={"size": 14},
        colorscale=[[0, "#E3EFF7"], [1, "#005A8E"]],
        zmin=plot.colour_range[0],
        zmax=plot.colour_range[1],
        xgap=3,
        ygap=3,
        hoverinfo="skip",
        colorbar={"thickness": 10},
    )
    axis = {"type": "category", "showgrid": False, "fixedrange": True, "automargin": True}
    figure = go.Figure(heat).update_xaxes(axis, title=f"Target<br>{literal(plot.title)}")
    figure.update_yaxes(axis, title="Source", autorange="reversed")
    return styled(figure, max(235, 42 * len(sources) + 82), top=4)


def threshold_curves(plot: Plot) -> go.Figure:
    """Draw `paper_plots.curves`, with a panel for each metric."""
    numbers = plot.numbers
    results, baselines = numbers[~numbers["is_baseline"]], numbers[numbers["is_baseline"]]
    lines: dict[str, dict[str, object]] = {}
    for name, colour in zip(results["result"].unique(), cycle(SERIES)):
        lines[name] = {"color": colour, "shape": "hv"}
    for name, dash in zip(baselines["result"].unique(), cycle(_BASELINE_DASHES)):
        lines[name] = {"color": GREY, "dash": dash, "width": 1.2}
    metrics = list(numbers["metric"].unique())
    figure = go.Figure(layout=grid_layout(1, len(metrics), metrics, (0.06, 0)))
    for (metric, name), curve in numbers.groupby(["metric", "result"], sort=False):
        figure.add_scatter(
            x=curve["threshold"].to_numpy(),
            y=curve["score"].to_numpy(),
            name=literal(name),
            mode="lines",
            line=lines[str(name)],
            legendgroup=name,
            showlegend=name not in {trace.legendgroup for trace in figure.data},
            **panel_axes(metrics.index(metric)),
        )
    for axes in map(panel_axes, range(len(metrics))):
        place = {"xref": axes["xaxis"], "yref": f"{axes['yaxis']} domain", "y0": 0, "y1": 1}
        for cut in plot.cuts.values():
            figure.add_shape(
                type="line", x0=cut, x1=cut, line={"color": GREY, "width": 1.5}, **place
            )
    return styled(figure.update_xaxes(title=plot.axis), 340, top=70)
