"""A `Plot`, drawn by seaborn at the width of a paper's column.

Nothing here draws through pyplot or `rcParams`, since the dashboard draws in many threads. Whatever
has a colour also has its own dashes or marker, so that it can be told apart in grey.
"""

import io
import textwrap
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from linmap_core.context import warn
from linmap_core.plots.density import densities
from linmap_core.plots.kde import PAIR_PLOT_POINTS
from linmap_core.plots.paper_plots import Plot
from linmap_core.plots.projection import distinct_colours
from linmap_core.plots.theme import GREY, KIND_COLOURS, SERIES, colour_of

# In centimetres.
COLUMN, PAGE, _LINE = 7.7, 16.0, 0.33
_FONT, _POINTS, _LETTERS_A_CM = "DejaVu Sans", 7, 6.8
_DASHES = ("", (4, 1.5), (1, 1), (5, 1, 1, 1), (2, 2.5), (5, 1, 1, 1, 1, 1), (8, 2))
_MARKERS = ("o", "X", "^", "s", "D", "v", "P", "*", "<", ">")
_CUT: dict[str, Any] = {"color": "black", "linewidth": 0.6}
_PALE, _BELOW = "#D2D2D2", "outside lower center"
# The type of font can be set only in matplotlib's global settings, so figures are saved in turn.
_SAVING = threading.Lock()
# By a series' name, the arguments of the `Line2D` that stands for it.
Styles = Mapping[str, dict[str, Any]]


class PrintedFigure(Figure):
    """A figure that keeps its `numbers`, and shows itself in a notebook."""

    numbers: pd.DataFrame

    def savefig(self, *arguments: Any, **settings: Any) -> None:
        """As matplotlib's, but with TrueType fonts, since publishers refuse its default, Type 3."""
        with _SAVING, rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **settings)

    def to_bytes(self, file_format: str) -> bytes:
        self.savefig(file := io.BytesIO(), format=file_format, dpi=300)
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.to_bytes("png"), {"width": round(self.get_figwidth() * 150)}


def draw(plot: Plot, caveat: str = "") -> PrintedFigure:
    """`caveat` stands under the title."""
    figure = PrintedFigure(layout="constrained")
    figure.numbers = plot.numbers.assign(caveat=caveat) if caveat else plot.numbers
    width, height, styles = _DRAWERS[plot.kind](figure, plot)
    title = "\n".join(_wrapped(line, width) for line in (plot.title, caveat) if line)
    figure.suptitle(title)
    height += _LINE * (title.count("\n") + 1 + _add_legend(figure, styles, width, loc=_BELOW))
    figure.set_size_inches(width / 2.54, height / 2.54)
    _set_type(figure)
    return figure


def _kde(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    numbers, columns = plot.numbers, plot.columns
    rows, width = numbers["place"].max() // columns + 1, COLUMN if columns == 1 else PAGE
    styles, axes = _pair_styles(numbers["pair_type"].cat.categories), _panels(figure, rows, columns)
    for place, ax in enumerate(axes):
        curves = numbers[numbers["place"] == place]
        if curves.empty:
            ax.set_axis_off()
            continue
        _lines(ax, curves, "score", "density", "pair_type", styles)
        title = _wrapped(curves["panel"].iloc[0], width / columns - 0.5)
        if curves["overlap"].notna().any():
            title += f"\noverlap {curves['overlap'].max():.2f}"
        ax.set_title(title, pad=2)
        ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
        ax.set(yticks=[], ylim=(0, None), ylabel="" if place % columns else "Density")
        ax.set_xlabel(plot.axis if place >= len(axes) - columns else "")
        if (cut := plot.cuts.get(curves["space"].iloc[0])) is not None:
            ax.axvline(cut, **_CUT)
    lines = {name: style | {"marker": ""} for name, style in styles.items()}
    return width, (2.4 if columns == 1 else 2.9) * rows + 0.8, lines | _cut_style(plot)


def _pairs(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    """The upper triangle would only mirror the lower, and is left out."""
    numbers, names = plot.numbers, list(plot.numbers.columns.drop("pair_type"))
    size, found = len(names), densities(plot.numbers, names)
    labels = [plot.labels.get(name, name) for name in names]
    styles = _pair_styles(numbers["pair_type"])
    width = COLUMN if size <= 3 or (size == 4 and max(map(len, labels)) <= 12) else PAGE
    # The true pairs come first, and are drawn last, on top.
    sample = numbers.groupby("pair_type", sort=False).head(PAIR_PLOT_POINTS)[::-1]
    for place, ax in enumerate(_panels(figure, size, size, sharex="col")):
        row, column = divmod(place, size)
        x, y = names[column], names[row]
        if column > row:
            ax.set_axis_off()
            continue
        if column == row:
            curves = pd.DataFrame(found[x].curves, found[x].grid).stack().reset_index()
            _lines(ax, curves.set_axis(["x", "kind", "y"], axis=1), "x", "y", "kind", styles)
            ax.set(yticks=[], ylim=(0, None))
        else:
            _points(ax, sample, x, y, "pair_type", styles, s=14 / size, alpha=0.7)
            ax.tick_params(labelleft=column == 0)
            ax.locator_params(nbins=3, steps=[1, 2, 5, 10], min_n_ticks=2)
            ax.xaxis.set_major_formatter("{x:g}")
            ax.yaxis.set_major_formatter("{x:g}")
            if y in plot.cuts:
                ax.axhline(plot.cuts[y], **_CUT)
        if x in plot.cuts:
            ax.axvline(plot.cuts[x], **_CUT)
        room = (width - 1) / size
        ax.set_xlabel(_wrapped(labels[column], room) if row == size - 1 else "")
        ax.set_ylabel(_wrapped(labels[row], room) if column == 0 else "")
    figure.text(0.95, 0.85, f"Both axes:\n{plot.axis.lower()}", ha="right", va="top")
    return width, width + 0.3, {**styles, **_cut_style(plot)}


def _pca(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    """Points with one `tie` are joined by a line."""
    numbers, is_3d = plot.numbers, "z" in plot.numbers
    colours = distinct_colours(list(numbers["group"].cat.categories))
    styles = {
        name: {"color": colour, "marker": marker, "linestyle": ""}
        for (name, colour), marker in zip(colours.items(), _MARKERS, strict=False)
    }
    panels, places = numbers.groupby("panel", sort=False), ["x", "y", "z"] if is_3d else ["x", "y"]
    columns, rows = min(len(panels), 2), -(-len(panels) // 2)
    size = 7 if len(numbers) < 500 * len(panels) else 4
    for place, (title, points) in enumerate(panels, 1):
        ax: Any = figure.add_subplot(rows, columns, place, projection="3d" if is_3d else None)
        is_coloured = points["group"].isin(list(styles))
        if "tie" in points:
            ends = points.sort_values("tie", kind="stable")[places].to_numpy().reshape(-1, 2, 2)
            ax.plot(*ends.T, color=_PALE, linewidth=0.5, zorder=0)
        ax.scatter(*points.loc[~is_coloured, places].T.to_numpy(), s=2, color=_PALE, linewidth=0)
        if is_3d:  # Seaborn draws only in the plane.
            for name, style in styles.items():
                inside = points.loc[points["group"] == name, places].T.to_numpy()
                ax.plot(*inside, **style, markersize=size**0.5, markeredgewidth=0)
            ax.set(xticklabels=[], yticklabels=[], zticklabels=[])
        else:
            edge = {"edgecolor": "black", "linewidth": 0.25}
            _points(ax, points[is_coloured], "x", "y", "group", styles, s=2 * size, **edge)
            ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
            ax.set_aspect("equal", "datalim")
        marked = points.loc[points["marked"], places].T.to_numpy()
        ax.plot(*marked, "o", color="black", fillstyle="none", markeredgewidth=0.6, markersize=5)
        ax.set_title(_wrapped(str(title), COLUMN / columns - 0.3), pad=2)
    height = rows * (COLUMN / columns + 0.3)
    if len(panels) != 3:
        return COLUMN, height, styles
    _add_legend(figure, styles, COLUMN / 2, loc="center", bbox_to_anchor=(0.75, 0.22))
    return COLUMN, height, {}


def _thresholds(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    numbers = plot.numbers
    results, baselines = numbers[~numbers["is_baseline"]], numbers[numbers["is_baseline"]]
    styles = {
        name: {"color": colour, "dashes": dashes}
        for name, colour, dashes in zip(results["result"].unique(), cycle(SERIES), cycle(_DASHES))
    }
    levels = {
        name: {"color": GREY, "linewidth": 0.5, "marker": marker, "markeredgewidth": 0}
        for name, marker in zip(baselines["result"].unique(), cycle(_MARKERS))
    }
    metrics = results["metric"].unique()
    for ax, metric in zip(_panels(figure, len(metrics), 1, sharex=True), metrics, strict=True):
        for order, (name, style) in enumerate(levels.items()):
            level = baselines[(baselines["metric"] == metric) & (baselines["result"] == name)]
            if len(level):
                # The markers are staggered, since two baselines may have one score.
                marked = (0.03 + 0.05 * order, 0.4)
                ax.plot(
                    np.linspace(level["threshold"].min(), level["threshold"].max(), 99),
                    np.full(99, level["score"].iloc[0]),
                    markevery=marked,
                    markersize=4.5,
                    **style,
                )
        swept = results[results["metric"] == metric]
        _lines(ax, swept, "threshold", "score", "result", styles, drawstyle="steps-post")
        ax.set(xlabel=plot.axis if metric == metrics[-1] else "", ylabel=_wrapped(metric, 2.5))
        for cut in plot.cuts.values():
            ax.axvline(cut, **_CUT)
    return COLUMN, 2.4 * len(metrics) + 1, styles | levels | _cut_style(plot)


def _errors(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    panels = plot.numbers.groupby("error", observed=True)
    axes = _panels(figure, len(panels), 1, sharex=True, height_ratios=panels.size().tolist())
    for ax, (error, bars) in zip(axes, panels, strict=True):
        rows, colours = list(range(len(bars))), [colour_of(kind) for kind in bars["kind"]]
        looks = {"hue": rows, "palette": colours, "saturation": 1, "legend": False}
        sns.barplot(x=bars["count"].to_numpy(), y=rows, orient="h", errorbar=None, ax=ax, **looks)
        for bar in ax.containers:
            ax.bar_label(bar, fmt="{:,.0f}", padding=2)
        ax.set_yticks(rows, [textwrap.shorten(kind, 30, placeholder="…") for kind in bars["kind"]])
        ax.set(xticks=[], xlim=(0, 1.25 * plot.numbers["count"].max() + 1))
        title = f"{str(error)[0].upper()}{str(error)[1:]}: {bars['count'].sum():,}"
        ax.set_title(_wrapped(title, 4.2), loc="left", pad=2, fontweight="bold")
        ax.spines["bottom"].set_visible(False)
    return COLUMN, 0.42 * len(plot.numbers) + 0.8 * len(panels) + 0.2, {}


def _heatmap(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    sources, targets = (plot.numbers[end].unique() for end in ("source", "target"))
    scores, texts = (
        plot.numbers[column].to_numpy().reshape(len(sources), -1) for column in ("score", "text")
    )
    width, ax = COLUMN if len(targets) <= 5 else PAGE, figure.subplots()
    low, high = plot.colour_range
    looks = {"cmap": "Blues", "vmin": low, "vmax": high, "linewidths": 1, "cbar": False}
    sns.heatmap(scores, annot=texts, fmt="", xticklabels=False, yticklabels=False, ax=ax, **looks)
    room = (width - 2.5) / len(targets)
    ax.set_xticks(np.arange(len(targets)) + 0.5, [_wrapped(name, room) for name in targets])
    ax.set_yticks(np.arange(len(sources)) + 0.5, [_wrapped(name, 2.2) for name in sources])
    ax.tick_params(length=0)
    is_marked = plot.numbers["text"].str.endswith("†").any()
    note = "\n† not clearly above every baseline" if is_marked else ""
    ax.set(xlabel=f"Target{note}", ylabel="Source")
    return width, 0.8 * len(sources) + 1.8, {}


def _scores(figure: Figure, plot: Plot) -> tuple[float, float, Styles]:
    """A row for each `name`, with its `kind` of result, its `score`, and `low` and `high`."""
    numbers = plot.numbers.assign(row=range(len(plot.numbers)))
    styles = {
        kind: {"color": KIND_COLOURS[kind], "marker": marker, "linestyle": ""}
        for kind, marker in zip(numbers["kind"].unique(), _MARKERS, strict=False)
    }
    (ax,) = _panels(figure, 1, 1)
    ax.hlines(numbers["row"], numbers["low"], numbers["high"], GREY, linewidth=0.8, zorder=0)
    _points(ax, numbers, "score", "row", "kind", styles, s=18)
    ax.set_yticks(numbers["row"], numbers["name"])
    ax.set(xlabel=plot.axis, ylabel="", ylim=(len(numbers) - 0.5, -0.5))
    return COLUMN, 0.35 * len(numbers) + 1.2, styles


# Each draws on a figure, and gives its width, its panels' height and its legend's entries.
_DRAWERS = {
    "kde": _kde,
    "pairs": _pairs,
    "pca": _pca,
    "thresholds": _thresholds,
    "errors": _errors,
    "heatmap": _heatmap,
    "scores": _scores,
}


def _panels(figure: Figure, rows: int, columns: int, **sharing: Any) -> list[Any]:
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(length=2, pad=1.5)
    return axes


def _pair_styles(types: pd.Series | pd.Index) -> dict[str, dict[str, Any]]:
    looks = zip(types.unique(), cycle(_DASHES), cycle(_MARKERS))
    return {
        kind: {"color": colour_of(kind, position), "dashes": dashes, "marker": marker}
        for position, (kind, dashes, marker) in enumerate(looks)
    }


def _cut_style(plot: Plot) -> dict[str, dict[str, Any]]:
    upright = {"color": "black", "marker": "|", "markersize": 7, "linestyle": ""}
    return {"Threshold": upright | {"markeredgewidth": 0.6}} if plot.cuts else {}


def _by(styles: Styles, look: str) -> dict[str, Any]:
    return {name: style[look] for name, style in styles.items()}


def _lines(
    ax: Any, data: pd.DataFrame, x: str, y: str, series: str, styles: Styles, **looks: Any
) -> None:
    looks |= {"palette": _by(styles, "color"), "dashes": _by(styles, "dashes"), "linewidth": 1}
    sns.lineplot(
        data, x=x, y=y, hue=series, style=series, estimator=None, legend=False, ax=ax, **looks
    )


def _points(
    ax: Any, data: pd.DataFrame, x: str, y: str, series: str, styles: Styles, **looks: Any
) -> None:
    if len(data):
        looks |= {"palette": _by(styles, "color"), "markers": _by(styles, "marker")}
        looks.setdefault("linewidth", 0)
        data = data.astype({series: str})
        sns.scatterplot(data, x=x, y=y, hue=series, style=series, legend=False, ax=ax, **looks)


def _add_legend(figure: Figure, styles: Styles, width: float, **place: Any) -> float:
    """Gives its height in lines."""
    if not styles:
        return 0
    names = [_wrapped(name, width - 1.5) for name in styles]
    columns = max(1, int(width * _LETTERS_A_CM // (max(map(len, names)) + 6)))
    plain: dict[str, Any] = {"linewidth": 1, "markersize": 4.5, "markeredgewidth": 0}
    figure.legend(
        [Line2D([], [], **plain | style) for style in styles.values()],
        names,
        ncols=columns,
        frameon=False,
        fontsize=_POINTS,
        handlelength=2.6,
        handletextpad=0.5,
        columnspacing=1,
        labelspacing=0.25,
        **place,
    )
    return -(-sum(name.count("\n") + 1 for name in names) // columns) + 0.5


def _wrapped(text: str, width: float) -> str:
    return "\n".join(textwrap.wrap(text, max(int(width * _LETTERS_A_CM), 6)))


def _set_type(figure: Figure) -> None:
    """Give all text one size and the fonts that it needs, and keep `$` from starting maths."""
    texts = figure.findobj(Text)
    families = _families_for([text.get_text() for text in texts])
    for text in texts:
        text.set(parse_math=False, usetex=False, fontfamily=families, fontsize=_POINTS)
    for ax in figure.axes:
        ax.tick_params(labelsize=_POINTS, labelfontfamily=families)


def _families_for(texts: Sequence[str]) -> list[str]:
    """Matplotlib's own font, which has IPA and Cyrillic, and installed ones for other letters."""
    letters = {letter for letter in "".join(texts) if letter.isprintable()}
    families = {letter: _family_with(letter) for letter in sorted(letters)}
    if lacking := [letter for letter, family in families.items() if family is None]:
        warn(
            "No font that matplotlib knows has some of this figure's letters, which show as boxes. "
            "Install one, such as Noto Sans for their script, and clear matplotlib's cache.",
            lacking,
        )
    return list(dict.fromkeys([_FONT, *filter(None, families.values())]))


@cache
def _family_with(letter: str) -> str | None:
    fonts = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    # Last Resort has a box for every letter.
    fonts = [font for font in fonts if "LastResort" not in font.name.replace(" ", "")]
    for font in sorted(fonts, key=lambda f: (f.name != _FONT, "Noto Sans" not in f.name, f.name)):
        try:
            if FT2Font(font.fname, face_index=font.index).get_char_index(ord(letter)):
                return font.name
        except (OSError, RuntimeError):  # Matplotlib's list may name a font that is gone.
            continue
    return None
