"""Errors: two systems' mistakes side by side, as in the thesis's Tables 3.9 to 3.11."""

import pandas as pd
import streamlit as st

from linmap_core.plots.breakdown import count_panels
from linmap_core.plots.frames import with_pairs
from linmap_core.plots.paper_plots import Plot
from linmap_core.plots.theme import colour_of
from linmap_core.study import Selection, Study
from linmap_core.study.selection import FALSE_NEGATIVE, FALSE_POSITIVE
from linmap_core.tasks.cognates.feature_sets import system_name
from linmap_core.tasks.cognates.views import BOTH_WAYS, ScoredPairs
from linmap_core.tasks.cognates.word_list import COGNATE, HARD
from linmap_core.ui import address, selection
from linmap_core.ui.cognates.pair_lists import list_pairs, word_filter
from linmap_core.ui.controls import choice, switch
from linmap_core.ui.widgets import as_typed, chart, table

_FROM, _TO, _FIXED, _ADDED = "wrong in From", "wrong in To", "fixed", "added"
_TERMS = (
    "A cognate is wrong when it is missed, and any other pair when it is called a cognate. "
    "Synonyms only mean the same, and hard negatives only sound alike."
)


def render(study: Study) -> None:
    pairs = ScoredPairs.of(study)
    names = with_pairs(study)
    directions = pairs.frame["direction"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        before = Selection.of(
            study, choice("From", names, "against", system_name("ed", "logistic"))
        )
        after = selection.pick(study, names, "To")
        direction = choice(
            "Direction",
            [BOTH_WAYS, *directions.unique()],
            "direction",
            help="Each pair is scored with either language's word first.",
            width=130,
        )
        rows = word_filter(pairs)
    if direction != BOTH_WAYS:
        rows = rows & (directions == direction).to_numpy()
    was_wrong, is_wrong = (system.accepted() != pairs.is_true for system in (before, after))
    marks = {
        _TO: is_wrong,
        _FROM: was_wrong,
        _FIXED: was_wrong & ~is_wrong,
        _ADDED: is_wrong & ~was_wrong,
        "wrong in both": was_wrong & is_wrong,
    }
    counts = pairs.count_by_type(marks, rows)
    st.markdown(
        f"Going from **{as_typed(before.name)}** to **{as_typed(after.name)}** fixes "
        f"**{counts[_FIXED].sum():,}** mistakes and adds **{counts[_ADDED].sum():,}**. "
        "Click a bar to list its pairs."
    )
    bars = st.container()
    left, right = st.columns([4, 5])
    with left:
        types = sorted(pairs.types, key=lambda name: name != HARD)
        kind = switch("Type of pair", types, "fooled", label_visibility="collapsed")
    with right:
        change = switch("Which", list(marks), "change", label_visibility="collapsed")
    with bars:
        panels = [
            (mark, f"{title}: {counts[mark].sum():,} wrong", counts[mark])
            for title, mark in (("From", _FROM), ("To", _TO))
        ]
        unchecked = " Generated negatives are unchecked." if pairs.frame["generated"].any() else ""
        chart(
            count_panels(panels, colour_of, (change, kind)),
            "mistakes",
            _TERMS + unchecked,
            lambda clicked: address.update(change=clicked[0], fooled=clicked[1]),
            for_paper=lambda: _for_paper(before, after, counts, direction),
        )
    rows = rows & marks[change] & (pairs.frame["pair_type"] == kind).to_numpy()
    systems = [before, after] if change in (_FROM, _FIXED) else [after, before]
    list_pairs(systems, rows, "wrong-pairs")
    errors = [FALSE_NEGATIVE if name == COGNATE else FALSE_POSITIVE for name in counts.index]
    counts.insert(0, "error", errors)
    table(
        counts.rename_axis("type of pair").reset_index(), "mistake-counts", "The bars as a table."
    )


def _for_paper(before: Selection, after: Selection, counts: pd.DataFrame, direction: str) -> Plot:
    wrong = counts[[_FROM, _TO]].rename_axis("kind").reset_index()
    title = f"From {before.title} to {after.title}, direction: {direction}"
    return Plot("errors", title, wrong.melt("kind", var_name="error", value_name="count"))
