"""Model pairs: the linked view of one pair, and the cosines of all."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from linmap_core.plots import paper_plots
from linmap_core.plots.kde import (
    cuts_of,
    kde_panels,
    overlap_table,
    pair_plot,
    pair_scores,
)
from linmap_core.plots.pair_grid import PairGrid, grid_of, lanes_of, pair_grids, with_cells
from linmap_core.plots.thresholds import sweep_names
from linmap_core.study import Selection, Study
from linmap_core.study.views import Items, JudgedPairs
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, several, switch
from linmap_core.ui.live import linked_view
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, plot_downloads, table

_ONE_PAIR, _ALL_PAIRS, _PAIR_PLOT, _EXAMPLES = "One pair", "All pairs", "Pair plot", "Examples"
_OVERLAP = "Overlap is the most area that the first curve shares with another: lower is better."
# A grid of plots scrolls sideways rather than squeeze its panels below this many pixels.
_LEAST_PANEL_WIDTH = 200
# Where there is room, the row of views stands beside the page's title.
_STYLE = """<style>@media (min-width: 1000px) {
  :has(> .st-key-views) { position: absolute; top: 0; right: 12px; width: auto; }
  [data-testid="stMainBlockContainer"]:has(.st-key-Linked) { padding-bottom: 0; }
  :has(> * > .st-key-views) { position: relative; }
}</style>"""


def render(study: Study) -> None:
    """The view that the address names, by default the linked one."""
    grids = pair_grids(study)
    if not grids:
        st.info("This study has no pairs of spaces. Run it again with two or more.")
        return
    selected = selection.current(study, with_cells(study))
    grid = grid_of(study, selected.name, address.get("grid"))
    assert grid is not None
    view = _ONE_PAIR
    if JudgedPairs.find(study):
        st.html(_STYLE)
        with st.container(key="views", width="content", horizontal=True, gap="xsmall"):
            views = [_ONE_PAIR, _ALL_PAIRS, _PAIR_PLOT, _EXAMPLES]
            view = switch("View", views, "view", label_visibility="collapsed")
            if view == _ONE_PAIR:
                _downloads(selected, grid)
    if view == _ONE_PAIR:
        linked_view(selected, grid)
    elif view == _ALL_PAIRS:
        _all_pairs(study, grids[choice("Map", grids, "grid", grid.label, width=260)])
    elif not (names := _pick_spaces(selected)):
        st.info("Choose at least one space.")
    elif view == _PAIR_PLOT:
        cuts = cuts_of(study, names, selection.picked_threshold())
        caption = "Each point is a pair, placed by its cosine in two spaces. Up to 300 a type."
        figure, width = _pair_plot(study, names, cuts), _LEAST_PANEL_WIDTH * len(names)
        for_paper = partial(paper_plots.pair_plot, selected, names)
        chart(figure, "pair-plot", f"{caption} {_lines(cuts)}", None, width, for_paper)
    else:
        _examples(study, names)


def _all_pairs(study: Study, grid: PairGrid) -> None:
    panels, columns = grid.panels(study), len(grid.targets)
    names = [name for _, name in panels if name]
    cuts = cuts_of(study, names, selection.picked_threshold())
    caption = f"{_OVERLAP} {_lines(cuts)} {as_typed(study.presentation.pairs_note)}"
    figure = _panels(study, panels, columns, cuts)
    for_paper = partial(paper_plots.kde_grid, study, grid, selection.picked_threshold())
    chart(figure, "kde-grid", caption, None, _LEAST_PANEL_WIDTH * columns, for_paper)
    first = as_typed(JudgedPairs.of(study).frame["pair_type"].iloc[0])
    overlaps = overlap_table(pair_scores(study, names), names)
    table(overlaps, "overlaps", f"The overlap of “{first}” with each other type of pair.")


def _pick_spaces(selected: Selection) -> list[str]:
    names, opening = JudgedPairs.of(selected.study).names, paper_plots.compared_spaces(selected)
    return several("Spaces", names, "plotted", opening, max_selections=5)


def _lines(cuts: dict[str, float]) -> str:
    picked = selection.picked_threshold()
    where = "each space's own threshold" if picked is None else f"the threshold, {picked:g}"
    return f"Dashed lines mark {where}." if cuts else ""


@per_study
def _panels(
    study: Study, panels: list[tuple[str, str]], columns: int, cuts: dict[str, float]
) -> go.Figure:
    return kde_panels(pair_scores(study, (n for _, n in panels if n)), panels, columns, cuts)


@per_study
def _pair_plot(study: Study, names: list[str], cuts: dict[str, float]) -> go.Figure:
    return pair_plot(pair_scores(study, names), names, cuts)


def _downloads(selected: Selection, grid: PairGrid) -> None:
    study = selected.study
    keys, lanes = grid.score_keys(study), lanes_of(study, selected.result)
    names = [name for _, name in lanes]
    with st.popover("Figures", icon=":material/download:", type="tertiary"):
        if keys:
            key = asked if (asked := address.get("score")) in keys else keys[0]
            plot_downloads(
                partial(paper_plots.heatmap, study, grid, key), "heat-map", "The heat map"
            )
        if lanes:
            plot_downloads(partial(paper_plots.kde_row, selected), "kde", "The KDE plots")
        if swept := [name for name in sweep_names(study) if name in names]:
            plot_downloads(
                partial(paper_plots.curves, selected, swept), "curves", "The score curves"
            )


def _examples(study: Study, names: list[str]) -> None:
    """The pairs behind the curves, and the side of the line on which each lies."""
    pairs, items, picked = JudgedPairs.of(study), Items.of(study), selection.picked_threshold()
    frame = pd.DataFrame({"Type": pairs.frame["pair_type"]})
    frame["First"], frame["Second"] = pairs.labels(items, "first"), pairs.labels(items, "second")
    for name in names:
        frame[name] = pairs.scores(name).round(4)
    for name, cut in cuts_of(study, names, picked).items():
        frame[f"{name} passes {cut:g}"] = Selection.of(study, name, picked).on_step().accepted()
    kind = choice("Type of pair", ["All", *frame["Type"].unique()], "pair_type")
    frame = frame if kind == "All" else frame[frame["Type"] == kind]
    caption = f"Click a column to sort. {as_typed(study.presentation.pairs_note)}"
    table(frame.sort_values(names[0], ascending=False), "pairs", caption)
