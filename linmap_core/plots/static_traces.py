"""Plotly's lines, points, bars and heat maps, drawn on Matplotlib axes."""

import re
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.colors import LinearSegmentedColormap

from linmap_core.plots.theme import SERIES
from linmap_core.spaces import Array

DASHES = {"dot": ":", "dash": "--", "dashdot": "-.", "longdash": "--"}
Trace = dict[str, Any]


def colour(value: Any) -> Any:
    if isinstance(value, list):
        return [colour(item) for item in value]
    if isinstance(value, str) and value.startswith("rgb"):
        red, green, blue, *opacity = map(float, re.findall(r"[\d.]+", value))
        return (red / 255, green / 255, blue / 255, *opacity)
    return value


def draw_traces(
    ax: Any, traces: list[Trace], layout: dict[str, Any], specs: tuple[Trace, Trace]
) -> list[list[Any]]:
    """Draw one panel. Returns the category names of its x and y axes, where it has any."""
    categories = [_categories(traces, axis, spec) for axis, spec in zip("xy", specs, strict=True)]
    bars = [trace for trace in traces if trace["type"] == "bar"]
    stacks: dict[float, float] = {}
    previous: Any = 0
    for number, trace in enumerate(traces):
        x, y = (
            _positions(trace, axis, names) for axis, names in zip("xy", categories, strict=True)
        )
        label = trace.get("name") if trace.get("showlegend", True) else None
        tint = trace.get("marker", {}).get("color", trace.get("line", {}).get("color"))
        tint = SERIES[number % len(SERIES)] if tint is None else colour(tint)
        if trace["type"] == "heatmap":
            _heat_map(ax, trace, x, y)
        elif trace["type"] == "bar":
            mode = layout.get("barmode", "group")
            slot = (next(i for i, bar in enumerate(bars) if bar is trace), len(bars))
            stacked = stacks if mode in ("stack", "relative") else {}
            _bars(
                ax,
                trace,
                x,
                y,
                slot if mode == "group" else (0, 1),
                stacked,
                color=tint,
                label=label,
            )
        elif len(x):
            _scatter(ax, trace, x, y, previous, tint, label)
            previous = y
    return categories


def _categories(traces: list[Trace], axis: str, spec: Trace) -> list[Any]:
    values = [value for trace in traces for value in trace.get(axis, ()) if value is not None]
    if spec.get("type") == "category" or any(isinstance(value, str) for value in values):
        return list(dict.fromkeys([*spec.get("categoryarray", ()), *values]))
    return []


def _positions(trace: Trace, axis: str, categories: list[Any]) -> Array:
    values = trace.get(axis, ())
    places = {name: place for place, name in enumerate(categories)}
    return np.array([places.get(v) for v in values] if categories else values, float)


def _scatter(
    ax: Any, trace: Trace, x: Array, y: Array, previous: Any, tint: Any, label: str | None
) -> None:
    mode, line, marker = (
        trace.get("mode", "lines+markers"),
        trace.get("line", {}),
        trace.get("marker", {}),
    )
    points = (x, y, trace["z"]) if "z" in trace else (x, y)
    stroke = colour(line.get("color")) or (tint if isinstance(tint, str | tuple) else "grey")
    if fill := trace.get("fill"):
        paint = {"color": colour(trace.get("fillcolor", stroke)), "linewidth": 0}
        paint |= {} if "fillcolor" in trace else {"alpha": 0.3}
        if fill == "toself":
            ax.fill(x, y, label=label, **paint)
            label = None
        else:
            ax.fill_between(x, y, previous if fill == "tonexty" else 0, **paint)
    if "lines" in mode:
        look = {
            "linestyle": DASHES.get(line.get("dash"), "-"),
            "linewidth": line.get("width", 2) * 0.7,
        }
        steps = "steps-post" if line.get("shape") == "hv" else "default"
        ax.plot(
            *points, color=stroke, label=label, drawstyle=steps, alpha=trace.get("opacity"), **look
        )
        label = None
    if "markers" in mode:
        paint = {"color": tint}
        if not isinstance(tint, str | tuple) and not isinstance(tint[0], str | tuple):
            paint = {"c": tint, "cmap": _colour_map(marker)}
        size = np.square(marker.get("size", 6)) * 0.5
        ax.scatter(
            *points,
            s=size,
            alpha=marker.get("opacity"),
            label=label,
            linewidths=0,
            zorder=2,
            **paint,
        )
    _error_bars(ax, trace, x, y, stroke)
    if "text" in mode:
        texts, inks = trace.get("text", ""), colour(trace.get("textfont", {}).get("color", "black"))
        above = "top" in str(trace.get("textposition"))
        for i, point in enumerate(zip(*points, strict=True)):
            ink = inks[i] if isinstance(inks, list) else inks
            text = texts if isinstance(texts, str) else texts[i]
            ax.text(*point, text, color=ink, ha="center", va="bottom" if above else "center")


def _bars(
    ax: Any,
    trace: Trace,
    x: Array,
    y: Array,
    slot: tuple[int, int],
    stacks: dict[float, float],
    **look: Any,
) -> None:
    flat = trace.get("orientation") == "h"
    places, sizes = (y, x) if flat else (x, y)
    thickness = 0.8 / slot[1] * (np.diff(np.unique(places)).min() if len(set(places)) > 1 else 1)
    bases = np.array([stacks.get(place, 0) for place in places])
    stacks |= dict(zip(places, bases + sizes, strict=True))
    centres = places + (slot[0] - (slot[1] - 1) / 2) * thickness
    drawn = (ax.barh if flat else ax.bar)(centres, sizes, thickness, bases, **look)
    if not isinstance(trace.get("text", ""), str):
        ax.bar_label(drawn, [str(text) for text in trace["text"]], padding=2)
    _error_bars(ax, trace, sizes if flat else centres, centres if flat else sizes, "black")


def _error_bars(ax: Any, trace: Trace, x: Array, y: Array, ink: Any) -> None:
    for axis in "xy":
        if "array" in (bars := trace.get(f"error_{axis}", {})):
            reach = np.array([bars.get("arrayminus", bars["array"]), bars["array"]], float)
            ax.errorbar(x, y, fmt="none", ecolor=ink, **{f"{axis}err": np.maximum(reach, 0)})


def _colour_map(spec: Trace) -> Any:
    if "colorscale" not in spec:
        return sns.color_palette("mako_r", as_cmap=True)
    return LinearSegmentedColormap.from_list("", [(at, colour(c)) for at, c in spec["colorscale"]])


def _heat_map(ax: Any, trace: Trace, x: Array, y: Array) -> None:
    z = np.array(trace["z"], float)
    x, y = (
        at if len(at) else np.arange(size) for at, size in zip((x, y), z.shape[::-1], strict=True)
    )
    limits = {"vmin": trace.get("zmin"), "vmax": trace.get("zmax")}
    mesh = ax.pcolormesh(x, y, z, cmap=_colour_map(trace), edgecolors="white", **limits)
    if trace.get("showscale", True):
        title = trace.get("colorbar", {}).get("title", {}).get("text", "")
        ax.figure.colorbar(mesh, ax=ax, label=title, fraction=0.04, pad=0.02)
    if "texttemplate" in trace:
        for (row, column), value in np.ndenumerate(z):
            if np.isfinite(value):
                text = trace["text"][row][column] if "text" in trace else f"{value:.2f}"
                ink = (
                    "white" if sns.utils.relative_luminance(mesh.to_rgba(value)) < 0.3 else "black"
                )
                ax.text(x[column], y[row], text, color=ink, ha="center", va="center")
