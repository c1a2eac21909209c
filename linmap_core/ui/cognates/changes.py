"""What the map changed: the pairs that it broke and mended, against each native space."""

import streamlit as st

from linmap_core.plots.changes import changes_of, count_changes
from linmap_core.spaces import Array
from linmap_core.study import Selection, Study
from linmap_core.tasks.cognates.views import ScoredPairs
from linmap_core.ui.cognates.pair_lists import list_pairs, word_filter
from linmap_core.ui.shared import changes


def render(study: Study) -> None:
    pairs = ScoredPairs.of(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mapped = changes.pick_map(study, pairs.names)
        if mapped is None:
            return
        rows = word_filter(pairs, label_visibility="collapsed")

    def changed(after: Selection, before: Selection) -> Array:
        return changes_of(pairs.is_true, after.accepted(), before.accepted())

    native, change = changes.bars(mapped, lambda *both: count_changes(changed(*both)[rows]))
    rows = rows & (changed(mapped, native) == change)
    list_pairs([mapped, native], rows, "changed-pairs")
