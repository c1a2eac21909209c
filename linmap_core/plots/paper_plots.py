"""The numbers of each figure for a paper. `printed.py` draws them, and is slow to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from linmap_core.diagnostics import layouts
from linmap_core.errors import InputError, choose
from linmap_core.plots import frames
from linmap_core.plots.breakdown import error_counts
from linmap_core.plots.density import densities
from linmap_core.plots.kde import cuts_of, pair_scores
from linmap_core.plots.pair_grid import PairGrid, cell_text, grid_of, lanes_of, pair_grids
from linmap_core.plots.projection import Marks, Panel, coloured_groups
from linmap_core.plots.thresholds import baseline_values, companions, slider_of, sweep_names
from linmap_core.study import Selection, Study
from linmap_core.study.views import Items, JudgedPairs, Sweeps
from linmap_core.tasks.registry import errors_of

KINDS = ("kde", "pairs", "pca", "thresholds", "errors", "heatmap")


@dataclass(frozen=True, eq=False)
class Plot:
    """All that a figure shows.

    kind: one of `KINDS`, or "scores". It says which columns `numbers` has.
    axis: the name of the quantity that is drawn.
    cuts: the thresholds to draw as lines, by the result that each cuts.
    labels: shorter names for some of a pair plot's spaces.
    columns: how many KDE plots stand side by side.
    colour_range: the scores of a heat map's lightest and darkest colour.
    """

    kind: str
    title: str
    numbers: pd.DataFrame
    axis: str = ""
    cuts: Mapping[str, float] = field(default_factory=dict)
    columns: int = 1
    labels: Mapping[str, str] = field(default_factory=dict)
    colour_range: tuple[float, float] = (0, 1)


@dataclass(frozen=True, eq=False)
class PaperParts:
    """What a task adds to `linmap export --paper`.

    methods: sentences on its splits, systems and scores. " (@key)" cites `references.bib`.
    resampled: the units that its intervals resample, in the plural.
    thresholds: a sentence for each `Result.threshold_from`.
    tables, plots: by the stems of their files. A table comes after its caption.
    """

    methods: Sequence[str] = ()
    resampled: str = "units"
    thresholds: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, tuple[str, pd.DataFrame]] = field(default_factory=dict)
    plots: Mapping[str, Plot] = field(default_factory=dict)


def results_for(study: Study, kind: str) -> list[str]:
    """The results of which a kind of figure can be drawn."""
    choose("kind of plot", kind, KINDS)
    if kind == "heatmap":
        grids = [grid for grid in pair_grids(study).values() if grid.score_keys(study)]
        return list(dict.fromkeys(r.name for grid in grids for r in grid.cells.values()))
    if kind == "pairs" and (judged := JudgedPairs.find(study)) and len(judged.names) < 2:
        return []
    if kind == "pca":
        return frames.with_vectors(study)
    if kind == "thresholds":
        return sweep_names(study)
    if kind == "errors":
        return frames.with_errors(study)
    return frames.with_pairs(study)


def selected(
    study: Study, kind: str, result: str | None = None, threshold: float | None = None
) -> Selection:
    """What a kind of figure is to show: by default, what the dashboard opens on."""
    names = results_for(study, kind)
    if result is None and kind in ("kde", "pairs"):
        # As on Model pairs, a classifier gives way to the leading map.
        names = [name for name in names if study.result(name).source] or names
    return frames.selected(study, result, threshold, names, f"{kind} plot").on_step()


def plot_of(selection: Selection, kind: str) -> Plot:
    """A figure with the spaces, colours and score that the dashboard first gives it."""
    study = selection.study
    if kind == "kde":
        return kde_row(selection)
    if kind == "pairs":
        return pair_plot(selection, compared_spaces(selection))
    if kind == "pca":
        return pca(selection)
    if kind == "thresholds":
        return curves(selection, companions(selection))
    if kind == "errors":
        return breakdown(selection, errors_of(selection))
    grid = grid_of(study, selection.name)
    assert grid is not None
    return heatmap(study, grid, grid.score_keys(study)[0])


def compared_spaces(selection: Selection) -> list[str]:
    """The spaces of a result's pair plot: its own and its ends, or else it and two others."""
    names = [name for _, name in lanes_of(selection.study, selection.result)]
    if len(names) < 2:
        return list(dict.fromkeys([*names, *JudgedPairs.of(selection.study).names]))[:3]
    return names


def kde_row(selection: Selection) -> Plot:
    """A result's KDE plot, with those of its source and target."""
    lanes = lanes_of(selection.study, selection.result)
    panels = [(f"{role}: {name}" if len(lanes) > 1 else name, name) for role, name in lanes]
    return _kde(selection.study, panels, selection.picked, selection.title, columns=1)


def kde_grid(study: Study, grid: PairGrid, picked: float | None) -> Plot:
    """A KDE plot for every cell of a heat map."""
    title = f"Every pair of spaces ({grid.label})"
    if any(result.threshold is not None for result in grid.cells.values()):
        title += f", {_where(picked)}"
    return _kde(study, grid.panels(study), picked, title, len(grid.targets))


def _kde(
    study: Study, panels: list[tuple[str, str]], picked: float | None, title: str, columns: int
) -> Plot:
    names = [name for _, name in panels if name]
    found, cuts = densities(pair_scores(study, names), names), cuts_of(study, names, picked)
    blocks = [
        pd.DataFrame(
            {"place": place, "panel": panel, "space": name, "pair_type": kind}
            | {"score": found[name].grid, "density": curve, "threshold": cuts.get(name, np.nan)}
            | {"overlap": found[name].overlaps().get(kind, np.nan)}
        )
        for place, (panel, name) in enumerate(panels)
        if name
        for kind, curve in found[name].curves.items()
    ]
    numbers = pd.concat(blocks, ignore_index=True)
    types = JudgedPairs.of(study).frame["pair_type"].unique().tolist()
    numbers["pair_type"] = pd.Categorical(numbers["pair_type"], types)
    return Plot("kde", title, numbers, _score_name(study, names), cuts, columns)


def pair_plot(selection: Selection, names: list[str]) -> Plot:
    """Each of these spaces' scores of the judged pairs against each other's."""
    study, picked = selection.study, selection.picked
    numbers, cuts = pair_scores(study, names), cuts_of(study, names, picked)
    title, roles = f"Pairs in {len(names)} spaces, {_where(picked)}", {}
    if selection.name in names:
        title, lanes = selection.title, lanes_of(study, selection.result)
        if len(lanes) > 1 and names == [name for _, name in lanes]:
            # The title names the map, so its long names need not stand on the axes too.
            roles = {name: role for role, name in lanes if role not in ("Source", "Target")}
    return Plot("pairs", title, numbers, _score_name(study, names), cuts, labels=roles)


def pca(selection: Selection, dimensions: int = 2) -> Plot:
    """A result's spaces, coloured by the study's first colouring, or else by gold cluster."""
    study = selection.study
    points, items = frames.projection(study, selection.name, dimensions), Items.of(study).frame
    column = next(c for c in (*study.presentation.colour_by, "cluster", "split") if c in items)
    panels, by_words = [], column in Items.id_columns
    for (role, space), rows in points.groupby(["panel", "space"], sort=False):
        places = rows[list("xyz"[:dimensions])].to_numpy()
        panels.append(Panel(f"{role}: {space}", places, rows[column], by_words))
    unmarked = np.zeros(len(rows), bool)
    title = f"PCA of {layouts.space_of(study, selection.result)}, by {column.replace('_', ' ')}"
    return projection(title, panels, rows, Marks(unmarked, unmarked, unmarked))


def projection(title: str, panels: Sequence[Panel], items: pd.DataFrame, marks: Marks) -> Plot:
    """The panels of `projection_panels`. An item in no coloured `group` has an empty one."""
    labels, blocks = items["label"].astype(str).reset_index(drop=True), []
    order: list[str] = []
    for panel in panels:
        block = pd.DataFrame({"panel": panel.title, "label": labels, "group": None})
        coloured = coloured_groups(panel, labels, marks)
        for name, rows in coloured.items():
            block.loc[rows, "group"] = name
        order = [*coloured, *order]
        places = dict(zip("xyz", panel.points.T, strict=False))
        blocks.append(block.assign(marked=marks.hits | marks.item, **places))
    numbers = pd.concat(blocks, ignore_index=True)
    groups = pd.Categorical(numbers["group"], list(dict.fromkeys(order)))
    return Plot("pca", title, numbers.assign(group=groups))


def curves(selection: Selection, names: Sequence[str]) -> Plot:
    """These results' scores by threshold, as they are printed. A baseline's is a level line."""
    study = selection.study
    slider, sweeps = slider_of(study), Sweeps.of(study)
    swept = pd.concat([sweeps[name] for name in names]).astype({"result": str})
    ends = [swept["threshold"].min(), swept["threshold"].max()]
    levels = [
        pd.DataFrame({"result": name, "threshold": ends, "is_baseline": True} | values)
        for name, values in baseline_values(study, names).items()
        if name not in names
    ]
    rows, blocks = pd.concat([swept.assign(is_baseline=False), *levels]), []
    for metric in map(study.metric, slider.curves):
        about = rows[["result", "is_baseline", "threshold"]]
        blocks.append(about.assign(metric=metric.label, score=rows[metric.key] * metric.scale))
    numbers = pd.concat(blocks).dropna(ignore_index=True)
    cuts = {} if selection.threshold is None else {selection.name: selection.threshold}
    return Plot("thresholds", selection.title, numbers, slider.label, cuts)


def breakdown(selection: Selection, errors: pd.DataFrame, where: str = "") -> Plot:
    """How many of these `errors_of` a selection are of each kind. `where` says which they are."""
    if errors.empty:
        raise InputError(f"{selection.title} makes no errors, so there is nothing to draw.")
    numbers = error_counts(errors).reset_index(name="count")
    return Plot("errors", f"{selection.title}{where}", numbers)


def heatmap(study: Study, grid: PairGrid, key: str) -> Plot:
    """Every cell's reported score, which is at the cell's own threshold."""
    metric, rows = study.metric(key), []
    for source in grid.sources:
        for target in grid.targets:
            row: dict[str, object] = {"source": source, "target": target}
            if (result := grid.cells.get((source, target))) and key in result.scores:
                row |= {"result": result.name, "score": result.scores[key] * metric.scale}
                row |= {"text": cell_text(study, result, key)}
            rows.append(row)
    title = f"{metric.label} ({grid.label})"
    if (sweeps := Sweeps.find(study)) and key in sweeps.frame:
        title += f", {_where(None)}"
    low, high = (end * metric.scale for end in grid.colour_range(study, key))
    return Plot("heatmap", title, pd.DataFrame(rows), colour_range=(low, high))


def _where(picked: float | None) -> str:
    return "each at its own threshold" if picked is None else f"at {picked:g} (picked on test)"


def _score_name(study: Study, names: Sequence[str]) -> str:
    """A classifier or a baseline scores a pair by something other than a cosine."""
    has_other = any(r.name in names and r.kind in ("learned", "baseline") for r in study.results)
    return "Score of a pair" if has_other else "Cosine similarity"
