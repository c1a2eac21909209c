"""A Plotly figure as SVG, PDF or PNG, drawn by Kaleido in a browser that has no network."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import kaleido
import plotly.graph_objects as go
import plotly.io as pio
from choreographer.browsers import Chromium
from kaleido.errors import BrowserClosedError, BrowserFailedError, JavascriptError, KaleidoError

from linmap_core.errors import InputError, choose
from linmap_core.plots.theme import SERIES

FORMATS = ("svg", "pdf", "png")
WIDTH, HEIGHT, PNG_SCALE = 1000, 450, 2
MOST_VECTOR_POINTS = 10_000
NO_BROWSER = (
    "Saving a figure needs Chrome, Chromium or Edge. Install one, run `kaleido_get_chrome`, or "
    "set BROWSER_PATH to its program."
)
_TITLE_HEIGHT = 40
# The browser takes a letter that these lack from any installed font that has it.
_FONTS = "Noto Sans, DejaVu Sans, Arial, sans-serif"
# Parts of the browser that slow its start, and that no figure needs.
_UNUSED = (
    "--disable-extensions",
    "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "SpareRendererForSitePerProcess",
    "about:blank",
)
# Every visitor has a thread, and every drawing a browser.
_one_browser = threading.Lock()


class _OfflineChromium(Chromium):
    """It finds no host, be it for a map, a linked picture or the browser's own services."""

    def get_cli(self) -> list[str]:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"
        return [*super().get_cli(), *offline, "--disable-background-networking", *_UNUSED]


def has_browser() -> bool:
    path = Chromium.find_browser(skip_local=False)
    return path is not None and Path(path).is_file()


def to_image(figure: go.Figure, file_format: str) -> bytes:
    choose("format", file_format, FORMATS)
    if not has_browser():
        raise InputError(NO_BROWSER)
    options = {"format": file_format, "scale": PNG_SCALE if file_format == "png" else 1}
    # The thread has its own event loop, since a notebook's is already running.
    with _one_browser, ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, _draw(_for_paper(figure), options)).result()


async def _draw(figure: dict[str, Any], options: Any) -> bytes:
    page = kaleido.PageGenerator(mathjax=False)
    # Kaleido prints a PDF with margins, which push the figure's last line off the page.
    page.header += "<style>@page { margin: 0 } img { display: block }</style>"
    try:
        async with kaleido.Kaleido(page_generator=page, browser_cls=_OfflineChromium) as browser:
            return await browser.calc_fig(figure, options)
    except (BrowserClosedError, BrowserFailedError) as error:
        raise InputError(f"The browser stopped before it had drawn. {NO_BROWSER}") from error
    except (JavascriptError, KaleidoError, TimeoutError) as error:
        raise InputError(
            f"Plotly could not draw this figure ({str(error) or 'it took too long'}). One that "
            "needs the network, such as a geographic map, is saved with its own `write_image`."
        ) from error


def _for_paper(figure: go.Figure) -> dict[str, Any]:
    """A copy on white, unless its author chose a template, with WebGL points as vectors."""
    copy: dict[str, Any] = figure.to_dict()
    layout = copy["layout"] = {"width": WIDTH, "height": HEIGHT} | copy["layout"]
    # Importing Streamlit changes the default to placeholder colours that only its pages replace.
    defaults = [pio.templates[name] for name in ("plotly", "streamlit") if name in pio.templates]
    if figure.layout.template in defaults:
        layout["template"] = _paper_template()
    if figure.layout.title.text and figure.layout.legend.yref == "container":
        _make_room_for_title(layout)
    webgl = figure.select_traces({"type": "scattergl"})
    if sum(len(trace.y) for trace in webgl if trace.y is not None) <= MOST_VECTOR_POINTS:
        for trace in copy["data"]:
            trace["type"] = trace["type"].replace("scattergl", "scatter")
    return copy


def _make_room_for_title(layout: dict[str, Any]) -> None:
    """linmap's legends stand at the very top, where a title that a user adds belongs."""
    layout["height"] += _TITLE_HEIGHT
    margin = layout.setdefault("margin", {})
    margin["t"] = margin.get("t", 0) + _TITLE_HEIGHT
    layout["legend"]["y"] = layout["legend"].get("y", 1) - _TITLE_HEIGHT / layout["height"]
    layout["title"] = {"y": 1 - 10 / layout["height"], "yanchor": "top"} | layout["title"]


def _paper_template() -> dict[str, Any]:
    template: dict[str, Any] = pio.templates["plotly_white"].to_plotly_json()
    template["layout"] |= {"font": {"family": _FONTS, "color": "#222"}, "colorway": SERIES}
    return template
