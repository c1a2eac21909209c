"""Thresholds: which words a cosine flags as changed, beside how many noise alone would."""

import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.change.answers import predictions
from linmap_core.ui import address, selection
from linmap_core.ui.shared import thresholds
from linmap_core.ui.widgets import as_typed, table

_COLUMNS = ["word", "cosine", "cut", "beyond_noise", "gold", "uses_earlier", "uses_later"]


def render(study: Study) -> None:
    selected = thresholds.slider(study)
    if selected is None:
        return
    words = predictions(selected)
    words = words.assign(cosine=1 - words["change"])[words["flagged"]].sort_values("cosine")
    st.subheader(f"{len(words):,} words flagged in {as_typed(selected.name)}", anchor=False)
    shown = words.filter(_COLUMNS).round(3)
    caption = "A noise band allows for frequency. One cut for all words flags rare ones first."

    def open_word(row: int) -> None:
        address.go("semantic_change", selection.link(word=words["word"].iloc[row]))

    headings = {name: name.replace("_", " ").capitalize() for name in shown}
    table(shown.rename(columns=headings), "flagged", caption, on_pick=open_word)
    thresholds.every_result(selected)
