"""Charts and tables, with their downloads."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from linmap_core.plots.tables import decimals, to_csv, to_latex

_IMAGE_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


def as_typed(text: object) -> str:
    """Users' text, safe to put in Markdown. Labels of buttons and pills are Markdown too."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    # Streamlit swaps emoji codes and ASCII arrows even after escapes. A word joiner stops it.
    return re.sub(r"(?<=\\:)(?=\S)|(?<=\\[<>~-])(?=\\[=>-])", "\u2060", escaped)


def chart(
    figure: go.Figure,
    name: str,
    caption: str = "",
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """`name` names the download and is unique on the page. A click passes on its `customdata`."""
    key, clicks = f"chart_{name}", f"clicks_{name}"

    def clicked() -> None:
        st.session_state[clicks] = st.session_state.get(clicks, 0) + 1
        points = st.session_state[key]["selection"]["points"]
        if on_click and points and "customdata" in points[0]:
            data = points[0]["customdata"]
            on_click(list(data.values()) if isinstance(data, dict) else data)

    selection: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"}
    with st.container(gap="xxsmall"):
        st.plotly_chart(
            figure,
            key=key,
            # Plotly takes a second click on a mark as letting go of it. A changed config makes
            # Streamlit draw the chart anew, with nothing held, so that every click is reported.
            config={"displayModeBar": False, "clicks": st.session_state.get(clicks, 0)},
            **(selection if on_click else {}),
        )
        figure_downloads(lambda: figure, name, caption)


def figure_downloads(make: Callable[[], go.Figure], name: str, caption: str = "") -> None:
    from linmap_core.plots.static import NO_BROWSER, has_browser, to_image

    def image(file_format: str) -> bytes:
        return to_image(make(), file_format)

    files = {
        kind.upper(): (partial(image, kind), kind, mime) for kind, mime in _IMAGE_TYPES.items()
    }
    _downloads(files, name, caption, None if has_browser() else f"On the server: {NO_BROWSER}")


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str = "",
    on_pick: Callable[[int], None] | None = None,
    picked: int | None = None,
    **settings: Any,
) -> Any:
    """A click on a row passes its position to `on_pick`, and the row at `picked` is ticked.

    `settings` go to `st.dataframe`.
    """
    key = f"table_{name}"

    def clicked() -> None:
        selected = st.session_state[key]["selection"]
        rows = [row for row, _ in selected["cells"]] or selected["rows"]
        if on_pick and rows:
            on_pick(rows[0])

    if on_pick:
        st.session_state[key] = {"selection": {"rows": [] if picked is None else [picked]}}
        settings |= {"on_select": clicked, "selection_mode": ["single-row", "single-cell"]}
    formats = {
        str(column): st.column_config.NumberColumn(format=f"%.{decimals(frame[column])}f")
        for column in frame.select_dtypes("floating")
    }
    settings["column_config"] = formats | settings.get("column_config", {})
    with st.container(gap="xxsmall"):
        selection = st.dataframe(frame, hide_index=True, placeholder="", key=key, **settings)
        table_downloads(frame, name, caption)
    return selection


def table_downloads(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, caption: str = ""
) -> None:
    """A table that is slow to make may be given as a function."""
    make = frame if callable(frame) else lambda: frame
    files = {
        "CSV": (lambda: to_csv(make()), "csv", "text/csv"),
        "LaTeX": (lambda: to_latex(make()), "tex", "application/x-tex"),
    }
    _downloads(files, name, caption)


def _downloads(files: dict[str, Any], name: str, caption: str, obstacle: str | None = None) -> None:
    """The caption, and one button a format. A file is made only when it is asked for.

    An `obstacle` turns the buttons off, and says why.
    """
    with st.container(
        horizontal=True, wrap=False, gap="small", horizontal_alignment="right", key=f"files_{name}"
    ):
        if caption:
            st.caption(caption)
        for label, (make, ending, mime) in files.items():
            st.download_button(
                f":small[{label}]",
                make,
                f"{name}.{ending}",
                mime,
                key=f"download_{name}_{ending}",
                help=obstacle,
                disabled=obstacle is not None,
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
