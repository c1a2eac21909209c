"""Model pairs: the linked view of one pair, and the cosines of all."""

import plotly.graph_objects as go
import streamlit as st

from linmap_core.plots.kde import kde_panels, kde_row, overlap_table, pair_plot
from linmap_core.plots.pair_grid import heat_map, pair_grids
from linmap_core.plots.scored_space import (
    MIXED_LABEL,
    ScoredSpace,
    cosine_table,
    has_mixed,
    pairs_note,
)
from linmap_core.plots.slider import threshold_curves
from linmap_core.study import Study
from linmap_core.study.views import Items, Similarities
from linmap_core.ui import selection
from linmap_core.ui.controls import choice, several, switch
from linmap_core.ui.live import linked_view
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, figure_downloads, table

_OVERLAP = "Overlap is the most area that the first curve shares with another: lower is better."
# Where there is room, the row of views stands beside the page's title.
_STYLE = """<style>@media (min-width: 1000px) {
  :has(> .st-key-views) { position: absolute; top: 0; right: 12px; width: auto; }
  [data-testid="stMainBlockContainer"]:has(.st-key-Linked) { padding-bottom: 0; }
  :has(> * > .st-key-views) { position: relative; }
}</style>"""


def render(study: Study) -> None:
    """The view that the address names, by default the linked one."""
    pair = selection.pair(study)
    if pair is None:
        st.info("This study has no pairs of spaces. Run it again with two or more.")
        return
    view = "One pair"
    if Similarities.find(study):
        st.html(_STYLE)
        with st.container(key="views", width="content", horizontal=True, gap="xsmall"):
            views = [view, "All pairs", "Pair plot", "Examples"]
            view = switch("View", views, "view", label_visibility="collapsed")
            if view == views[0]:
                _downloads(study, pair)
    if view == "One pair":
        linked_view(study, pair)
        return
    if len(grids := pair_grids(study)) > 1:
        st.selectbox("Map", grids, width=240, **selection.control("grid", pair.label))
    panels, note = pair.grid.panels(study), as_typed(pairs_note(study))
    names = [name for _, name in panels if name]
    if view == "All pairs":
        cuts = _cuts(study, names)
        figure = _panels(study, panels, len(pair.grid.targets), cuts)
        chart(figure, "kde-grid", f"{_OVERLAP} {_lines(cuts)} {note}")
        first = as_typed(Similarities.of(study).frame["pair_type"].iloc[0]) if names else ""
        overlaps = overlap_table(cosine_table(study, names), names)
        table(overlaps, "overlaps", f"The overlap of “{first}” with each other type of pair.")
        return
    opening = [space.label for _, space in pair.grid.lanes(study, pair.source, pair.target)]
    opening = opening if len(opening) > 1 else list(dict.fromkeys([*opening, *names]))[:3]
    labels = names + [name + MIXED_LABEL for name in names if has_mixed(study, name)]
    chosen = several("Spaces", labels, "plotted", opening, max_selections=5)
    cuts = _cuts(study, chosen)
    if not chosen:
        st.info("Choose at least one space.")
    elif view == "Pair plot":
        caption = "Each point is a pair, placed by its cosine in two spaces. Up to 300 a type."
        chart(_pair_plot(study, chosen, cuts), "pair-plot", f"{caption} {_lines(cuts)}")
    else:
        _examples(study, chosen, cuts, note)


def _cuts(study: Study, labels: list[str]) -> dict[str, float]:
    """Where each space stands: at the dragged line, or else at its own threshold."""
    spaces = (ScoredSpace.labelled(study, label) for label in labels)
    found = {
        s.label: selection.threshold(study, s.name, s.mixed)[0]
        for s in spaces
        if s.sweep is not None
    }
    return {label: cut for label, cut in found.items() if cut is not None}


def _lines(cuts: dict[str, float]) -> str:
    picked = selection.current().threshold
    where = "each space's own threshold" if picked is None else f"the threshold, {picked:g}"
    return f"Dashed lines mark {where}." if cuts else ""


@per_study
def _panels(
    study: Study, panels: list[tuple[str, str]], columns: int, cuts: dict[str, float]
) -> go.Figure:
    return kde_panels(cosine_table(study, (n for _, n in panels if n)), panels, columns, cuts)


@per_study
def _pair_plot(study: Study, labels: list[str], cuts: dict[str, float]) -> go.Figure:
    return pair_plot(cosine_table(study, labels), labels, cuts)


def _downloads(study: Study, pair: selection.Pair) -> None:
    keys, lanes = pair.grid.score_keys(study), pair.grid.lanes(study, pair.source, pair.target)
    with st.popover("Figures", icon=":material/download:", type="tertiary"):
        if keys:
            key = asked if (asked := st.query_params.get("score", "")) in keys else keys[0]
            figure_downloads(lambda: heat_map(study, pair.grid, key), "heat-map", "The heat map")
        if lanes:
            cuts = _cuts(study, [space.label for _, space in lanes])
            figure_downloads(lambda: kde_row(study, lanes, cuts), "kde", "The KDE plots")
        if swept := [space.label for _, space in lanes if space.sweep is not None]:
            line = selection.current().threshold
            figure_downloads(
                lambda: threshold_curves(study, swept, line), "curves", "The score curves"
            )


def _examples(study: Study, labels: list[str], cuts: dict[str, float], note: str) -> None:
    """The pairs behind the curves, and the side of the line on which each lies."""
    pairs = cosine_table(study, labels)
    frame = Similarities.of(study).ends(Items.of(study)).rename(columns=str.title)
    frame.insert(0, "Type", pairs["pair_type"])
    for label in labels:
        frame[label] = pairs[label].round(4)
    for label, cut in cuts.items():
        frame[f"{label} passes {cut:g}"] = ScoredSpace.labelled(study, label).passes(
            pairs[label], cut
        )
    kind = choice("Type of pair", ["All", *frame["Type"].unique()], "pair_type")
    frame = frame if kind == "All" else frame[frame["Type"] == kind]
    table(frame.sort_values(labels[0], ascending=False), "pairs", f"Click a column to sort. {note}")
