"""A server's first visit, before anything but Streamlit has been imported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st


@contextmanager
def while_plotly_loads() -> Iterator[None]:
    """Let the browser load Plotly while the server imports Home. Each takes most of a second.

    Streamlit fetches Plotly only when a chart arrives, so an empty one stands in until then.
    """
    slot = st.empty()
    if "linmap_core.ui.home" not in sys.modules:
        slot.plotly_chart({"data": [{"type": "scatter"}]})
    yield
    slot.empty()
