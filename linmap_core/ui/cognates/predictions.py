"""Predictions: the table that Export gives, with a search box."""

import streamlit as st

from linmap_core.plots.frames import with_pairs
from linmap_core.study import Study
from linmap_core.study.search import rows_holding
from linmap_core.tasks.cognates.pair_classifier import KEPT_SYSTEM
from linmap_core.tasks.cognates.views import Answers
from linmap_core.tasks.registry import predictions_of
from linmap_core.ui import selection
from linmap_core.ui.cognates.pair_lists import paged_table
from linmap_core.ui.controls import text_box

# The answers lead, as they would lie out of sight behind the columns of a wide table.
_LEADING = (
    *("word_a", "word_b", "rank", "probability", "cosine", "score", "cut", "predicted", "label"),
    *("pair_type", "direction"),
)


def render(study: Study) -> None:
    if Answers.find(study):
        st.write("Your own rows, each with its probability of being cognates, and the verdict.")
    else:
        st.write(
            "Every scored pair: the data's own, their reverses, and any generated negatives. A "
            "pair is called cognate if its score reaches its cut, which each fold sets for itself."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = selection.pick(study, with_pairs(study) or [KEPT_SYSTEM], "System")
        typed = text_box("Word", "word", placeholder="A word or a gloss")
    rows = predictions_of(chosen)
    rows = rows[rows_holding(rows.filter(["word_a", "word_b", "gloss"]), typed)]
    order = [name for name in dict.fromkeys([*_LEADING, *rows.columns]) if name in rows]
    paged_table(rows[order], "predictions", f"{len(rows):,} rows.")
