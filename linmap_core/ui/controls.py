"""Controls that show a parameter of the address, and change it. `key` is that parameter.

A control keeps no state of its own. To set one from a click on a chart, call `address.update`.
Any further `settings` go to Streamlit's widget.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from linmap_core.ui import address

T = TypeVar("T")
PAGE_ROWS = 12


def showing(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Spread this into any widget, to make it show `value` and report the visitor's new one."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def choice(
    label: str, options: Iterable[T], key: str, default: T | None = None, **settings: Any
) -> T:
    """A select box. With one option, it gives that option and draws nothing."""
    options = list(options)
    chosen = _asked(key, options, default)
    if len(options) > 1:
        st.selectbox(label, options, **_in_address(key, chosen), **settings)
    return chosen


def switch(label: str, options: Sequence[str], key: str, **settings: Any) -> str:
    """A row of buttons. Use it for sections, so that only the chosen one is computed."""
    chosen = _asked(key, options, None)
    st.segmented_control(label, options, required=True, **_in_address(key, chosen), **settings)
    return chosen


def several(
    label: str, options: Iterable[str], key: str, default: Sequence[str], **settings: Any
) -> list[str]:
    """A choice of any number of options."""
    options = list(options)
    asked = address.parameters().get(key, default)
    chosen = [name for name in dict.fromkeys(asked) if name in options]
    chosen = chosen[: settings.get("max_selections")]

    def changed(names: list[str]) -> None:
        # An empty value stands for no option, where no parameter would stand for the default.
        address.update(**{key: names or [""]})

    st.multiselect(label, options, **showing(key, chosen, changed), **settings)
    return chosen


def toggle(label: str, key: str, **settings: Any) -> bool:
    """A switch that is off by default."""
    is_on = address.get(key) == "true"

    def changed(turned_on: bool) -> None:
        address.update(**{key: "true" if turned_on else None})

    st.toggle(label, **showing(key, is_on, changed), **settings)
    return is_on


def text_box(label: str, key: str, **settings: Any) -> str:
    """A line of text, without the spaces around it."""
    text = address.get(key)
    # Setting the same text again would wipe out what the visitor is typing just now.
    if st.session_state.get(key) != text:
        st.session_state[key] = text
    st.text_input(
        label, key=key, on_change=lambda: address.update(**{key: st.session_state[key]}), **settings
    )
    return text.strip()


def paged(count: int, size: int = PAGE_ROWS, name: str = "") -> slice:
    """Draw the buttons that page through `count` rows, and give the rows to show.

    A second list on one page needs a `name`.
    """
    key = f"{address.PAGE}_{name}" if name else address.PAGE
    numbers = range(1, math.ceil(count / size) + 1)
    page = 1
    if len(numbers) > 1:
        page = _asked(key, numbers, None)
        st.pagination(len(numbers), max_visible_pages=5, **_in_address(key, page))
    return slice((page - 1) * size, page * size)


def _asked(key: str, options: Sequence[T], default: T | None) -> T:
    """The option that the address names, or else the default, or else the first."""
    asked = address.get(key)
    for option in options:
        if str(option) == asked:
            return option
    return default if default is not None and default in options else options[0]


def _in_address(key: str, value: Any) -> dict[str, Any]:
    return showing(key, value, lambda chosen: address.update(**{key: chosen}))
