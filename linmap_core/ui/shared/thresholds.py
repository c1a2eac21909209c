"""Thresholds: any results under one line, and scores that follow the hand."""

import streamlit as st

from linmap_core.plots import paper_plots
from linmap_core.plots.thresholds import companions, scores_at, sweep_names
from linmap_core.study import Selection, Study
from linmap_core.ui import selection
from linmap_core.ui.controls import several
from linmap_core.ui.live import live_slider
from linmap_core.ui.widgets import plot_downloads, table


def render(study: Study) -> None:
    if selected := slider(study):
        every_result(selected)


def slider(study: Study) -> Selection | None:
    """Draw the curves under the line, and give the selection. None if the study has no sweeps.

    A task's own page calls this, and draws what stands below.
    """
    swept = sweep_names(study)
    if not swept:
        st.info("This study has no thresholds. Run it again with at least one model.")
        return None
    st.write("Drag the line, or use the arrow keys, and watch each result's scores follow.")
    curves = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selected = selection.pick(study, swept, width=300)
        others = [name for name in swept if name != selected.name]
        names = [selected.name, *several("Beside it", others, "spaces", companions(selected))]
    with curves:
        live_slider(study, names)
        plot_downloads(
            lambda: paper_plots.curves(selected, names),
            "threshold-curves",
            "The curves above, as a figure.",
        )
    return selected


def every_result(selected: Selection) -> None:
    """The table of all results, at the dragged line or else each at its own threshold."""
    picked = selection.picked_threshold()
    if picked is None:
        st.subheader("Every result at its own threshold", anchor=False)
        caption = "These are the scores to report."
    else:
        st.subheader(f"Every result at {picked:g}", anchor=False)
        caption = "These scores are picked on test. Home has those to report."
    table(scores_at(selected.study, picked), "scores-at-threshold", caption)
