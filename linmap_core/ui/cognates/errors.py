"""Errors: two systems' mistakes side by side, and the pairs behind each bar."""

import streamlit as st

from linmap_core.plots.breakdown import count_panels
from linmap_core.plots.theme import colour_of
from linmap_core.study import Study
from linmap_core.tasks.cognates.feature_sets import in_one_direction
from linmap_core.tasks.cognates.mistakes import (
    ADDED,
    FIXED,
    FROM,
    TO,
    compare_mistakes,
    count_mistakes,
)
from linmap_core.tasks.cognates.views import BOTH_WAYS, Ablations, Predictions, ScoredPairs
from linmap_core.tasks.cognates.word_list import HARD
from linmap_core.ui import address, selection
from linmap_core.ui.cognates.systems import (
    DIRECTIONS,
    list_pairs,
    moved_threshold,
    opening_system,
    word_filter,
)
from linmap_core.ui.controls import choice, switch
from linmap_core.ui.widgets import as_typed, chart, table

_TERMS = (
    "A cognate is wrong when it is missed, and any other pair when it is called a cognate. "
    "Synonyms only mean the same, and hard negatives only sound alike."
)


def render(study: Study) -> None:
    pairs, said = ScoredPairs.of(study), Predictions(study)
    names = [result.name for result in study.results if result.name in said]
    with st.container(horizontal=True):
        first = choice("From", names, "against", opening_system(study, "set_a", "ed"))
        second = selection.pick_space(study, names, opening_system(study, "set_b"), "To")
        ways = Ablations.of(study).directions
        direction = choice("Direction", ways, "direction", help=DIRECTIONS, width=140)
        rows = word_filter(pairs)
    threshold = moved_threshold(study, second)
    if direction.endswith("*"):
        first, second = (t if (t := in_one_direction(n)) in said else n for n in (first, second))
    if direction != BOTH_WAYS:
        rows = rows & (pairs.frame["direction"] == direction.rstrip("*")).to_numpy()
    mistakes = compare_mistakes(pairs, said.called(first), said.called(second, threshold))
    counts = count_mistakes(pairs, mistakes[rows])
    st.markdown(
        f"Going from **{as_typed(first)}** to **{as_typed(second)}** fixes "
        f"**{counts[FIXED].sum():,}** mistakes and adds **{counts[ADDED].sum():,}**. "
        "Click a bar to list its pairs."
    )
    bars = st.container()
    with st.container(horizontal=True):
        types = sorted(counts.index, key=lambda name: name != HARD)
        kind = switch("Type of pair", types, "fooled", label_visibility="collapsed")
        change = switch("Which", list(mistakes), "change", label_visibility="collapsed")
    with bars:
        panels = [(s, f"{s.split()[-1]}: {counts[s].sum():,} wrong", counts[s]) for s in (FROM, TO)]
        unchecked = " Generated negatives are unchecked." * bool(pairs.frame["generated"].any())
        chart(
            count_panels(panels, colour_of, (change, kind)),
            "mistakes",
            _TERMS + unchecked,
            lambda clicked: address.update(change=clicked[0], fooled=clicked[1]),
        )
    rows = rows & (mistakes[change] & (pairs.frame["pair_type"] == kind)).to_numpy()
    order = (first, second) if change in (FROM, FIXED) else (second, first)
    list_pairs(study, rows, {name: said.scores(name) for name in order}, "wrong-pairs")
    counts.insert(0, "error", pairs.errors)
    table(
        counts.rename_axis("type of pair").reset_index(), "mistake-counts", "The bars as a table."
    )
