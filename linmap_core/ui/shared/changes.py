"""What the map changed, for any task. The task counts the changed pairs, and lists them.

if mapped := changes.pick_map(study, names):
    native, change = changes.bars(mapped, count)
    ...                                              # list the pairs of that bar
"""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from linmap_core.plots.changes import CHANGES, TERMS, changes_chart, changes_sentence
from linmap_core.plots.pair_grid import native_ends
from linmap_core.study import Selection, Study
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice
from linmap_core.ui.widgets import as_typed, chart

# From a mapped and a native selection to the number of pairs of each change.
CountChanges = Callable[[Selection, Selection], Mapping[str, int]]


def pick_map(study: Study, among: Sequence[str]) -> Selection | None:
    """Draw the choice among those of these results that are mapped. None if none is."""
    results = (study.result(name) for name in among)
    names = [r.name for r in results if r.kind == "mapped" and native_ends(study, r)]
    if not names:
        st.info("This study has no map. Run it with two or more models.")
        return None
    return selection.pick(study, names, "Map", width=300, label_visibility="collapsed")


def bars(mapped: Selection, count: CountChanges, about: str = "") -> tuple[Selection, str]:
    """Draw the sentence and the bars. Give the chosen bar's native selection, and its change.

    With gold labels the changes are `CHANGES`. Without, the task names its own.
    """
    study, picked = mapped.study, selection.picked_threshold()
    natives = {
        end: Selection.of(study, result.name, picked).on_step()
        for end, result in native_ends(study, mapped.result).items()
    }
    counts = {end: count(mapped, native) for end, native in natives.items()}
    named = {_name(end, change): (end, change) for end in counts for change in counts[end]}
    has_gold = all(change in CHANGES for _, change in named.values())
    if has_gold:
        st.markdown(f"{changes_sentence(counts)} Click a bar to read its pairs.")
    else:
        st.markdown("With no gold labels, a change is neither right nor wrong. Click a bar.")
    above = st.container()
    tallest = max(named, key=lambda name: counts[named[name][0]][named[name][1]])
    end, change = named[choice("Show", named, "change", tallest, width=360)]
    shown = [f"Mapped: {mapped.title}.", *(f"{e.title()}: {n.title}." for e, n in natives.items())]
    with above:
        chart(
            changes_chart(counts, (end, change)),
            "changes",
            as_typed(" ".join([about, TERMS if has_gold else "", *shown]).strip()),
            lambda bar: address.update(change=_name(*bar)),
        )
    return natives[end], change


def _name(end: str, change: str) -> str:
    return f"{change}, against the {end}"
