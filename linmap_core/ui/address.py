"""The page's address, which alone holds what the visitor has chosen.

So a copied link, a reload and Back all show what was on screen. Change it in a callback: the
sidebar's links are drawn before the page, and a later change would leave them behind.
"""

import json
from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st

# The parameter that holds a list's page starts with this.
PAGE = "page"
# Picking a row of a list leaves the list as it is. Any other change takes it to its first page.
_ROW_PARAMETERS = ("item", "word")
_DESTINATION, _STUDY = "address_destination", "address_study"
# Streamlit's own `switch_page` adds two entries to the browser's history, one for the parameters
# and one for the page. It also follows Back and Forward, so this adds one and reports that.
FOLLOW_SCRIPT = """function follow(href) {
  history.pushState({}, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}"""


def get(name: str) -> str:
    """A parameter's value, or "" if the address lacks it. It may be anything that was typed."""
    return st.query_params.get(name, "")


def parameters() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def study_name() -> str:
    """The open study. An address that names none gets its name with the first change."""
    return str(st.session_state.get(_STUDY, get("study")))


def remember_study(name: str) -> None:
    st.session_state[_STUDY] = name


def update(**changes: object) -> None:
    """Change parameters, as one step of the browser's history. None or "" removes one."""
    kept = parameters() | {"study": [study_name()]}
    if any(not name.startswith(PAGE) and name not in _ROW_PARAMETERS for name in changes):
        kept = {name: values for name, values in kept.items() if not name.startswith(PAGE)}
    st.query_params.from_dict(as_query(kept | changes))


def as_query(values: Mapping[str, object]) -> dict[str, list[str]]:
    """The values as text, without the empty ones. A list repeats its parameter."""
    return {
        name: list(map(str, value)) if isinstance(value, list) else [str(value)]
        for name, value in values.items()
        if value not in (None, "")
    }


def href(page: str, query: Mapping[str, object]) -> str:
    """The link to a page, such as "reader", or to Home for "". Escape it for use in HTML."""
    base = st.get_option("server.baseUrlPath").strip("/")
    path = "/".join(filter(None, (base, page)))
    return f"/{path}?{urlencode(as_query(query), doseq=True)}"


def go(page: str, query: Mapping[str, object]) -> None:
    """From a callback, open another page as one step of the browser's history."""
    st.session_state[_DESTINATION] = href(page, query)


def leave_if_asked() -> None:
    """End this run of the page if a callback has called `go`."""
    if destination := st.session_state.pop(_DESTINATION, None):
        script = f"<script>({FOLLOW_SCRIPT})({json.dumps(destination)})</script>"
        st.html(script, unsafe_allow_javascript=True)
        st.stop()
