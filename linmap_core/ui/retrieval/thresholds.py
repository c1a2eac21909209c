"""Below the slider: what becomes of a cut-off that was set for the old model."""

import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.retrieval.cutoffs import NEEDS_QUERIES, carried_sentence, carried_table
from linmap_core.tasks.retrieval.views import HitCounts, best_map, ways
from linmap_core.ui.shared import thresholds
from linmap_core.ui.widgets import as_typed, table

_ABOUT = "Hits are counted over the index, for the real queries and the map that is exported."


def render(study: Study) -> None:
    """The shared slider, and the line as a cut-off of the old model's."""
    thresholds.render(study, _on_release)


def _on_release(study: Study, threshold: float, _labels: list[str]) -> None:
    name = best_map(study)
    old = ways(study)[name].old
    st.subheader(f"What an old cut-off of {threshold:g} becomes", anchor=False)
    if not HitCounts.find(study):
        st.info(as_typed(NEEDS_QUERIES))
        return
    st.markdown(as_typed(carried_sentence(study, old, name, threshold)))
    table(carried_table(study, old, threshold), "cut-offs", _ABOUT)
