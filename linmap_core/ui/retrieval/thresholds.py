"""Below the slider: what becomes of a cut-off that was set for the old model."""

import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.retrieval.cutoffs import NEEDS_QUERIES, carried_sentence, carried_table
from linmap_core.tasks.retrieval.listings import old_cutoff
from linmap_core.tasks.retrieval.views import HitCounts, best_map, ways
from linmap_core.ui import selection
from linmap_core.ui.shared import thresholds
from linmap_core.ui.widgets import as_typed, table

_ABOUT = "Hits are counted over the index, for the real queries and the map that is exported."


def render(study: Study) -> None:
    """The shared slider, and the line as a cut-off of the old model's."""
    selected = thresholds.slider(study)
    assert selected, "Every retrieval study has sweeps."
    name, picked = best_map(study), selection.picked_threshold()
    old, cutoff = ways(study)[name].old, old_cutoff(study) if picked is None else picked
    st.subheader(f"What an old cut-off of {cutoff:g} becomes", anchor=False)
    if HitCounts.find(study):
        st.markdown(as_typed(carried_sentence(study, old, name, cutoff)))
        table(carried_table(study, old, cutoff), "cut-offs", _ABOUT)
    else:
        st.info(as_typed(NEEDS_QUERIES))
    thresholds.every_result(selected)
