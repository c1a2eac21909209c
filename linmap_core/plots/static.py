"""A Plotly figure redrawn with seaborn, for SVG, PDF and PNG files. It needs no browser."""

import base64
import html
import io
import re
import threading
from typing import Any

import matplotlib as mpl
import numpy as np
import plotly.graph_objects as go
import seaborn as sns
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from linmap_core.errors import InputError
from linmap_core.plots.static_traces import DASHES, colour, draw_traces
from linmap_core.plots.theme import SERIES

FORMATS = ("svg", "pdf", "png")
WIDTH_INCHES = 10
# DejaVu has IPA and Cyrillic. Bengali comes from whichever of the rest the system has.
_FONTS = (
    *("DejaVu Sans", "Noto Sans Bengali", "Nirmala UI", "Kohinoor Bangla", "Bangla Sangam MN"),
    *("Lohit Bengali", "FreeSerif", "Noto Sans Devanagari", "Noto Sans CJK SC"),
)
# Matplotlib's settings are global, and every visitor has a thread.
_drawing = threading.Lock()


def to_image(figure: go.Figure, file_format: str) -> bytes:
    if file_format not in FORMATS:
        raise InputError(f"There is no format {file_format!r}. Choose from: {', '.join(FORMATS)}.")
    installed = set(font_manager.get_font_names())
    settings: dict[Any, Any] = sns.axes_style("ticks") | sns.plotting_context("paper")
    settings |= {"font.family": [font for font in _FONTS if font in installed]}
    settings |= {
        "text.parse_math": False,
        "pdf.fonttype": 42,
        "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    }
    settings |= {"axes.spines.top": False, "axes.spines.right": False}
    with _drawing, mpl.rc_context(settings):
        file = io.BytesIO()
        _redraw(_decoded(figure.to_dict())).savefig(
            file, format=file_format, dpi=200, bbox_inches="tight"
        )
    return file.getvalue()


def _decoded(value: Any) -> Any:
    """Plotly's packed arrays as NumPy's, and its HTML labels as plain text."""
    if isinstance(value, dict):
        if "bdata" in value:
            shape = [int(size) for size in str(value.get("shape", -1)).split(",")]
            return np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).reshape(shape)
        return {k: _decoded(v) for k, v in value.items() if k not in ("template", "hovertext")}
    if isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype.kind in "OU"
    ):
        return [_decoded(item) for item in value]
    if isinstance(value, str):
        return html.unescape(re.sub(r"<[^>]+>", "", value.replace("<br>", "\n")))
    return value


def _redraw(source: dict[str, Any]) -> Figure:
    layout = source["layout"]
    figure = Figure((WIDTH_INCHES, max(layout.get("height", 450) - 90, 160) / 90))
    panels: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for trace in source["data"]:
        flat = trace.get("xaxis", "x"), trace.get("yaxis", "y")
        key: tuple[str, ...] = (
            (trace.get("scene", "scene"),) if trace["type"] == "scatter3d" else flat
        )
        if trace.get("visible", True) is True:
            panels.setdefault(key, []).append(trace)
    axes: dict[tuple[str, ...], Any] = {}
    for key, traces in panels.items():
        if len(key) == 1:
            domain = layout.get(key[0], {}).get("domain", {})
            axes[key] = figure.add_axes(_box(domain.get("x"), domain.get("y")), projection="3d")
            axes[key].set(xticklabels=[], yticklabels=[], zticklabels=[])
            draw_traces(axes[key], traces, layout, ({}, {}))
            continue
        x, y = (layout.get(f"{name[0]}axis{name[1:]}", {}) for name in key)
        axes[key] = figure.add_axes(_box(x.get("domain"), y.get("domain")))
        categories = draw_traces(axes[key], traces, layout, (x, y))
        for name, spec, names in zip("xy", (x, y), categories, strict=True):
            _set_axis(axes[key], name, spec, names)
    for mark in [*layout.get("shapes", ()), *layout.get("annotations", ())]:
        _add_mark(figure, axes, mark)
    labelled = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes.values())
    legend = {label: handle for pairs in labelled for handle, label in pairs}
    if legend and layout.get("showlegend", True):
        above = 0.5, 1 + 0.45 / figure.get_figheight()
        figure.legend(
            legend.values(),
            legend,
            loc="lower center",
            bbox_to_anchor=above,
            ncols=5,
            frameon=False,
        )
    return figure


def _box(x: list[float] | None, y: list[float] | None) -> tuple[float, float, float, float]:
    (left, right), (bottom, top) = x or (0, 1), y or (0, 1)
    return left, bottom, right - left, top - bottom


def _set_axis(ax: Any, name: str, spec: dict[str, Any], categories: list[Any]) -> None:
    axis, logarithmic = getattr(ax, f"{name}axis"), spec.get("type") == "log"
    if logarithmic:
        ax.set(**{f"{name}scale": "log"})
    axis.set_label_text(spec.get("title", {}).get("text", ""))
    if "tickvals" in spec and not categories:
        axis.set_ticks(spec["tickvals"], spec.get("ticktext", spec["tickvals"]))
    elif categories:
        axis.set_ticks(range(len(categories)), [str(label) for label in categories])
    if spec.get("showticklabels") is False or spec.get("visible") is False:
        axis.set_ticks([])
    if "range" in spec:
        ax.set(**{f"{name}lim": [10**end if logarithmic else end for end in spec["range"]]})
    if spec.get("autorange") == "reversed":
        axis.set_inverted(True)


def _add_mark(figure: Figure, axes: dict[tuple[str, ...], Any], mark: dict[str, Any]) -> None:
    """A line, a rectangle or a label, placed in data, panel or page coordinates."""
    refs = mark.get("xref", "x"), mark.get("yref", "y")
    names = [ref.split()[0] for ref in refs]
    ax = next((a for key, a in axes.items() if all(n in (*key, "paper") for n in names)), None)
    if ax is None or any(isinstance(mark.get(key), str) for key in ("x", "y", "x0", "y0")):
        return
    kinds = [
        ax.transAxes if "domain" in r else figure.transFigure if r == "paper" else ax.transData
        for r in refs
    ]
    where: dict[str, Any] = {"transform": mpl.transforms.blended_transform_factory(*kinds)}
    if "text" in mark:
        align = {
            "ha": mark.get("xanchor", "center").replace("auto", "center"),
            "va": mark.get("yanchor", "center")
            .replace("middle", "center")
            .replace("auto", "center"),
        }
        figure.text(mark["x"], mark["y"], mark["text"], **where, **align)
        return
    line = mark.get("line", {})
    look = {
        "linestyle": DASHES.get(line.get("dash"), "-"),
        "linewidth": line.get("width", 1.5) * 0.7,
    }
    x, y, edge = (
        (mark["x0"], mark["x1"]),
        (mark["y0"], mark["y1"]),
        colour(line.get("color", "grey")),
    )
    if mark["type"] == "line":
        ax.add_artist(mpl.lines.Line2D(x, y, color=edge, **look, **where))
    else:
        fill = {"facecolor": colour(mark.get("fillcolor", "none")), "alpha": mark.get("opacity")}
        ax.add_artist(
            Rectangle(
                (x[0], y[0]), x[1] - x[0], y[1] - y[0], edgecolor=edge, **fill, **look, **where
            )
        )
