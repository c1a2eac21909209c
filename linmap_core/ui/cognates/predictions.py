"""Predictions: the answer for each of the user's own rows."""

import streamlit as st

from linmap_core.study import Study
from linmap_core.study.search import rows_holding
from linmap_core.tasks.cognates.predictions import predictions
from linmap_core.tasks.cognates.views import Answers, Predictions
from linmap_core.ui import selection
from linmap_core.ui.cognates.systems import moved_threshold, opening_system
from linmap_core.ui.controls import text_box
from linmap_core.ui.widgets import table

_MOST_ROWS = 5_000


def render(study: Study) -> None:
    st.write("Your own rows, each with its probability of being a cognate pair, and the verdict.")
    name = None
    with st.container(horizontal=True):
        if not Answers.find(study):
            names = [result.name for result in study.results if result.name in Predictions(study)]
            name = selection.pick_space(study, names, opening_system(study, "set_b"), "System")
        typed = text_box("Word", "word")
    rows = predictions(study, name, moved_threshold(study, name or ""))
    rows = rows[rows_holding(rows[["word_a", "word_b"]], typed)]
    # On screen the answers lead, as they would lie out of sight behind a wide table.
    leading = ["word_a", "word_b", "rank", "probability", "predicted"]
    order = [name for name in dict.fromkeys([*leading, *rows.columns]) if name in rows]
    more = f" The first {_MOST_ROWS:,} are here, and Export has all." * (len(rows) > _MOST_ROWS)
    table(rows[order][:_MOST_ROWS], "predictions", f"{len(rows):,} rows.{more}", height=460)
