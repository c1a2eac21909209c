"""What the map changed: the pairs that it broke and mended, against each native space."""

from itertools import product

import streamlit as st

from linmap_core.plots.changes import (
    CHANGES,
    SOURCE,
    TARGET,
    TERMS,
    changes_chart,
    changes_of,
    changes_sentence,
    count_changes,
)
from linmap_core.study import Selection, Study
from linmap_core.tasks.cognates.views import ScoredPairs
from linmap_core.ui import address
from linmap_core.ui.cognates.pair_lists import list_pairs, pick_system, word_filter
from linmap_core.ui.controls import choice
from linmap_core.ui.widgets import as_typed, chart


def render(study: Study) -> None:
    names = [result.name for result in study.results if result.kind == "mapped"]
    if not names:
        st.info("This study has no map. Run it with two or more models.")
        return
    pairs = ScoredPairs.of(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = pick_system(study, names, "Map")
        rows = word_filter(pairs)
    mapped = chosen.result
    own = {
        r.source: r.name for r in study.results if (r.kind, r.variant) == ("native", mapped.variant)
    }
    natives = {SOURCE: own[mapped.source], TARGET: own[mapped.target]}
    after = chosen.accepted()
    before = {side: Selection.of(study, name).accepted() for side, name in natives.items()}
    found = {side: called[rows] for side, called in before.items()}
    counts = count_changes(pairs.is_true[rows], after[rows], found)
    st.markdown(f"{changes_sentence(counts)} Click a bar to list its pairs.")
    above = st.container()
    bars = {
        f"{change}, against the {side}": (side, change)
        for side, change in product(natives, CHANGES)
    }
    tallest = list(bars)[int(counts["count"].argmax())]
    side, change = bars[choice("Show", bars, "change", tallest, width=360)]
    with above:
        spaces = f"{natives[SOURCE]} and {natives[TARGET]}"
        chart(
            changes_chart(counts, (side, change)),
            "changes",
            as_typed(f"{TERMS} The native spaces, {spaces}, keep their own thresholds."),
            lambda bar: address.update(change=f"{bar[1]}, against the {bar[0]}"),
        )
    rows = rows & (changes_of(pairs.is_true, after, before[side]) == change)
    list_pairs([chosen, Selection.of(study, natives[side])], rows, "changed-pairs")
