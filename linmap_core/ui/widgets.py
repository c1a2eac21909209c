"""Charts and tables, with their downloads."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from linmap_core.plots.paper_plots import Plot
from linmap_core.plots.tables import decimals, to_csv, to_latex
from linmap_core.plots.theme import with_footnote
from linmap_core.study import Study
from linmap_core.study.study import caveat_labels
from linmap_core.ui import selection

_IMAGE_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
_CAVEAT = "caveat_of_downloads"
# Streamlit reports a click only as a selection. So it misses a second click on a mark, and any
# click in a chart that is in 3D or has a lasso. This asks Plotly itself.
_CLICK_SCRIPT = """export default function ({ data: key, setTriggerValue }) {
  function listen({ target }) {
    const plot = target.closest?.(`.st-key-${key} .js-plotly-plot`);
    if (!plot?.on) return;
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points }) => {
      const mark = points.find(({ customdata }) => customdata !== undefined);
      if (mark) setTriggerValue("mark", JSON.stringify(mark.customdata));
    });
  }
  document.addEventListener("pointerdown", listen, true);
  return () => document.removeEventListener("pointerdown", listen, true);
}"""


def as_typed(text: object) -> str:
    """Users' text, safe to put in Markdown. Labels of buttons and pills are Markdown too."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    # Streamlit swaps emoji codes and ASCII arrows even after escapes. A word joiner stops it.
    return re.sub(r"(?<=\\:)(?=\S)|(?<=\\[<>~-])(?=\\[=>-])", "\u2060", escaped)


def label_downloads(*studies: Study) -> None:
    """Make the page's downloads carry any caveat of these studies, such as the paper protocol."""
    st.session_state[_CAVEAT] = caveat_labels(studies)


def chart(
    figure: go.Figure,
    name: str,
    caption: str = "",
    on_click: Callable[[Any], None] | None = None,
    least_width: int = 0,
    for_paper: Callable[[], Plot] | None = None,
) -> None:
    """`name` names the download and is unique on the page. A click passes on its `customdata`.

    On a screen narrower than `least_width` pixels, the chart scrolls sideways. With `for_paper`,
    that plot is downloaded in its place.
    """
    with st.container(gap="xxsmall"):
        with st.container(key=f"scroll_{name}"):
            plot(figure, name, on_click)
        if least_width:
            st.html(f"<style>.st-key-chart_{name} {{ min-width: {least_width}px }}</style>")
        if for_paper:
            plot_downloads(for_paper, name, caption)
        else:
            _figure_downloads(figure, name, caption)


def plot(
    figure: go.Figure, name: str, on_click: Callable[[Any], None] | None = None, **settings: Any
) -> Any:
    """A chart with no downloads. `settings` go to `st.plotly_chart`, whose state is returned."""
    key, clicks = f"chart_{name}", f"clicks_{name}"
    state = st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **settings)
    if on_click:

        def clicked() -> None:
            if mark := st.session_state[clicks]["mark"]:
                on_click(json.loads(mark))

        listener = st.components.v2.component("linmap_clicks", js=_CLICK_SCRIPT)
        listener(key=clicks, data=key, on_mark_change=clicked)
    return state


def plot_downloads(make: Callable[[], Plot], name: str, caption: str = "") -> None:
    """A figure for a paper, which is made only when it is asked for, and needs no browser."""
    caveat = st.session_state.get(_CAVEAT, "")

    def image(file_format: str) -> bytes:
        from linmap_core.plots.printed import draw

        return draw(make(), caveat).to_bytes(file_format)

    _downloads(_image_files(image), name, caption)


def _figure_downloads(figure: go.Figure, name: str, caption: str) -> None:
    from linmap_core.plots.static import NO_BROWSER, has_browser, to_image

    caveat = st.session_state.get(_CAVEAT, "")
    files = _image_files(lambda kind: to_image(with_footnote(figure, caveat), kind))
    _downloads(files, name, caption, None if has_browser() else f"On the server: {NO_BROWSER}")


def _image_files(image: Callable[[str], bytes]) -> dict[str, Any]:
    return {kind.upper(): (partial(image, kind), kind, mime) for kind, mime in _IMAGE_TYPES.items()}


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str = "",
    on_pick: Callable[[int], None] | None = None,
    picked: int | None = None,
    **settings: Any,
) -> None:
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
        st.dataframe(frame, hide_index=True, placeholder="", key=key, **settings)
        table_downloads(frame, name, caption)


def table_downloads(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, caption: str = ""
) -> None:
    """A table that is slow to make may be given as a function."""
    make = frame if callable(frame) else lambda: frame
    caveat = st.session_state.get(_CAVEAT, "")
    files = {
        "CSV": (lambda: to_csv(make(), caveat), "csv", "text/csv"),
        "LaTeX": (lambda: to_latex(make(), caveat), "tex", "application/x-tex"),
    }
    _downloads(files, name, caption)


def _downloads(files: dict[str, Any], name: str, caption: str, obstacle: str | None = None) -> None:
    """The caption, and one button a format. A file is made only when it is asked for.

    A file is named after the selection on screen. An `obstacle` turns the buttons off.
    """
    selected = selection.on_screen()
    stem = f"{name}_{selected.file_stem}" if selected else name
    with st.container(
        horizontal=True, wrap=False, gap="small", horizontal_alignment="right", key=f"files_{name}"
    ):
        if caption:
            st.caption(caption)
        for label, (make, ending, mime) in files.items():
            st.download_button(
                f":small[{label}]",
                make,
                f"{stem}.{ending}",
                mime,
                key=f"download_{name}_{ending}",
                help=obstacle,
                disabled=obstacle is not None,
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
