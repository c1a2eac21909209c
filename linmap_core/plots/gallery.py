"""A study's main figures, for notebooks."""

import plotly.graph_objects as go

from linmap_core.plots.breakdown import breakdown_chart
from linmap_core.plots.kde import cuts_of, kde_panels, kde_row, pair_plot, pair_scores
from linmap_core.plots.pair_grid import grid_of, heat_map, lanes_of, pair_grids
from linmap_core.plots.scores import MOST_CHART_ROWS, ranked_rows, score_chart
from linmap_core.plots.theme import with_footnote
from linmap_core.plots.thresholds import companions, sweep_names, threshold_curves
from linmap_core.study import Selection, Study
from linmap_core.study.selection import default_result
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.registry import errors_of, task_of


def figures(
    study: Study, result: str | None = None, threshold: float | None = None
) -> dict[str, go.Figure]:
    """Those of `scores`, `heat-map`, `kde`, `kde-grid`, `pair-plot`, `thresholds` and `errors`
    that the study has. They centre on `result`, by default the one that the dashboard opens on.
    """
    name = result or default_result(study, first=study.presentation.opening)
    selection = Selection.of(study, name, threshold).on_step()
    found = {}
    if rows := ranked_rows(study, MOST_CHART_ROWS):
        found["scores"] = score_chart(rows, study.metric())
    found |= _pair_figures(selection)
    if sweep_names(study):
        found["thresholds"] = threshold_curves(study, companions(selection), selection.threshold)
    if has_errors(selection) and len(errors := errors_of(selection)):
        found["errors"] = with_footnote(breakdown_chart(errors), selection.title)
    return {name: with_footnote(figure, study.caveat_label) for name, figure in found.items()}


def has_errors(selection: Selection) -> bool:
    """Whether a result gives answers at a threshold, which gold labels show right or wrong."""
    study = selection.study
    if selection.threshold is None or study.headline not in selection.result.scores:
        return False
    if task_of(study).errors:
        return selection.sweep is not None
    return selection.pair_scores is not None


def _pair_figures(selection: Selection) -> dict[str, go.Figure]:
    """A result with no cell, such as a learned one, gives way to the leading map."""
    study = selection.study
    placed = [r.name for grid in pair_grids(study).values() for r in grid.cells.values()]
    if not placed:
        return {}
    result = study.result(default_result(study, placed, selection.name))
    grid, found = grid_of(study, result.name), {}
    assert grid is not None
    if keys := grid.score_keys(study):
        found["heat-map"] = heat_map(study, grid, keys[0])
    if JudgedPairs.find(study) and (lanes := lanes_of(study, result)):
        panels, names = grid.panels(study), [name for _, name in lanes]
        every = [name for _, name in panels if name]
        cuts = cuts_of(study, [*every, *names], selection.picked)
        found["kde"] = kde_row(study, lanes, cuts)
        found["kde-grid"] = kde_panels(pair_scores(study, every), panels, len(grid.targets), cuts)
        found["pair-plot"] = pair_plot(pair_scores(study, names), names, cuts)
    return found
