"""The `Selection` that the address holds: a result, a threshold and an item.

    shown = selection.current(study, among=names)      # among the results that the page can show
    shown = selection.pick(study, among=names)         # the same, with a box that changes it
    chart(figure, "words", on_click=lambda data: selection.select(item=data[0]))
    st.page_link("pages/errors.py", label="Errors", query_params=selection.link())

A `cluster`, `word` or `document` in the address follows the visitor from page to page too. Read it
with `address.get`, and check it against the study. A page's other choices are `controls`.
"""

from collections.abc import Collection, Sequence
from typing import Any

import streamlit as st

from linmap_core.study import Result, Selection, Study
from linmap_core.study.selection import default_result, opening_result
from linmap_core.study.views import Items
from linmap_core.ui import address
from linmap_core.ui.controls import showing

# A link may name its result by these, in place of `result`.
_OTHER_WAYS_TO_NAME = ("space", "source", "target", "mode")
_SHARED = ("result", *_OTHER_WAYS_TO_NAME, "grid", "t", "item", "cluster", "word", "document")
_ON_SCREEN = "selection_on_screen"


def current(study: Study, among: Collection[str] | None = None) -> Selection:
    """What the address selects. A result that is not `among` these gives way to the default.

    The page's downloads are of the selection that it last asked for here.
    """
    usable = [r for r in study.results if among is None or r.name in among]
    asked = _asked_result(study)
    if asked and any(asked in (r.name, r.part_of) for r in usable):
        name = default_result(study, among, asked)
    else:
        name = opening_result(study, among)
    selected = Selection.of(study, name, picked_threshold(), selected_item(study)).on_step()
    st.session_state[_ON_SCREEN] = selected
    return selected


def pick(study: Study, among: Sequence[str], label: str = "Result", **settings: Any) -> Selection:
    """`current`, with a box that changes the result, and the way back from a picked threshold."""
    selected = current(study, among)
    if len(among) > 1:
        box = showing("selected_result", selected.name, lambda name: select(result=name))
        st.selectbox(label, among, **box, **settings)
    if selected.picked is not None:
        st.button(
            f"Threshold {selected.picked:g}",
            key="reset_threshold",
            help="You picked this on test. Click to go back to each result's own threshold.",
            icon=":material/close:",
            on_click=lambda: select(threshold=None),
        )
    return selected


def picked_threshold() -> float | None:
    """The threshold in the address, before any result rounds it to its own step."""
    try:
        value = float(address.get("t"))
    except ValueError:
        return None
    return value if abs(value) < 1e6 else None


def selected_item(study: Study) -> int | None:
    asked, items = address.get("item"), Items.find(study)
    is_known = items and asked.isdecimal() and len(asked) < 12 and int(asked) < len(items.frame)
    return int(asked) if is_known else None


def select(**changes: Any) -> None:
    """From a callback, change the `result`, `threshold`, `item` or any other parameter."""
    address.update(**_parameters(changes))


def link(**changes: Any) -> dict[str, str]:
    """The parameters that take the open study and the selection, so changed, to another page."""
    held = {"study": address.study_name()} | {name: address.get(name) for name in _SHARED}
    values = held | _parameters(changes)
    return {name: str(value) for name, value in values.items() if value not in ("", None)}


def on_screen() -> Selection | None:
    """The selection that the page has drawn so far, if it has drawn any."""
    return st.session_state.get(_ON_SCREEN)


def start_page() -> None:
    st.session_state.pop(_ON_SCREEN, None)


def _parameters(changes: dict[str, Any]) -> dict[str, Any]:
    found = {"t" if name == "threshold" else name: value for name, value in changes.items()}
    if "result" in found:
        found = dict.fromkeys(_OTHER_WAYS_TO_NAME) | found
    if found.get("item") not in (None, "") or found.get("cluster"):
        found = {"document": None} | found
    return found


def _asked_result(study: Study) -> str:
    """The name of the result that the address gives, itself or by its cell, or else ""."""
    if name := address.get("result") or address.get("space"):
        return name
    ends = {end: name for end in ("source", "target") if (name := address.get(end))}
    if not ends and not address.get("grid") and not address.get("mode"):
        return ""
    wanted = {*address.get("grid").split(" · "), address.get("mode")} - {""}
    leader = study.leader("mapped")
    fitting = [
        result
        for result in study.results
        if result.source and all(getattr(result, end) == name for end, name in ends.items())
    ]

    def preference(result: Result) -> tuple[int, bool, bool, bool]:
        matched = len(wanted & {result.variant, result.method, result.mode})
        is_leading_map = leader is not None and result.method == leader.method
        is_leading_pair = leader is not None and result.space_name == leader.space_name
        return matched, result.may_lead, is_leading_map, is_leading_pair

    return max(fitting, key=preference).name if fitting else ""
