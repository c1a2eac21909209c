"""Projections: the source, the mapped and the target space, in two or three dimensions."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linmap_core.diagnostics import layouts
from linmap_core.plots import paper_plots
from linmap_core.plots.pair_grid import native_ends
from linmap_core.plots.projection import Marks, Panel, projection_panels
from linmap_core.spaces import Array
from linmap_core.study import Selection, Study
from linmap_core.study.search import best_matches
from linmap_core.study.views import Items
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, showing, switch, text_box
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, plot, plot_downloads, table

_rows = per_study(layouts.drawn_rows)
_MOST_ADDED = 100
_METHODS = {
    "PCA": "PCA shows the directions in which the vectors differ most.",
    "UMAP": "UMAP keeps near neighbours together, and its longer distances mean little.",
}


@dataclass(frozen=True)
class Colouring:
    """A way to colour the points.

    groups: gives each item's group, indexed like the items. Its argument is the selection that a
        panel shows, or None for a space that has no result.
    named_by_words: whether a group is called by its commonest word, as a cluster with an id is.
    """

    groups: Callable[[Selection | None], pd.Series]
    named_by_words: bool = False


def by_column(study: Study, column: str) -> Colouring:
    """Colour by one of the items' columns."""
    groups = Items.of(study).frame[column].reset_index(drop=True)
    return Colouring(lambda _: groups, named_by_words=column in Items.id_columns)


def render(study: Study, colourings: dict[str, Colouring] | None = None) -> None:
    """By default, points are coloured by the item columns in `Presentation.colour_by`."""
    if not layouts.can_be_drawn(study):
        st.info(f"A projection needs a space with {layouts.FEWEST_POINTS} or more items.")
        return
    items = Items.of(study)
    colourings = colourings or {
        column.replace("_", " ").capitalize(): by_column(study, column)
        for column in study.presentation.colour_by or ["split"]
    }
    st.write("Where a map keeps the structure, points of one colour stay together in every panel.")
    figure = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selected = selection.current(study)
        space = _pick_space(selected)
        colour = choice("Colour", colourings, "colour", width=170)
        method = switch("Method", list(_METHODS), "projection")
        dimensions = 3 if switch("Dimensions", ["2D", "3D"], "dimensions") == "3D" else 2
        query = text_box("Search", "search", placeholder="A word")
    colouring, spaces = colourings[colour], layouts.panel_spaces(study, space)
    if method == "UMAP" and not _umap_is_ready(study, list(spaces.values()), dimensions, figure):
        method = "PCA"

    drawn, hits, chosen = _rows(study, method), _hits(study, query), _chosen(selected)
    added = np.setdiff1d(np.flatnonzero(hits | chosen), drawn)
    added = added[np.argsort(added != selected.item, kind="stable")][:_MOST_ADDED]
    rows = np.concatenate([drawn, added])
    reference = _points(study, spaces.get("Target", space), method, dimensions)
    panels = []
    for role, name in spaces.items():
        points = layouts.turned_like(_points(study, name, method, dimensions), reference)
        if len(added):
            vectors = study.vectors(name, added), study.vectors(name, drawn)
            points = np.concatenate([points, layouts.placed_among(*vectors, points)])
        groups = colouring.groups(_selection_in(name, selected)).reindex(rows)
        panels.append(Panel(f"{role}: {name}", points, groups, colouring.named_by_words))

    caption = f"{len(drawn):,} of the study's {len(items.frame):,} items. {_METHODS[method]} The "
    caption += "panels are turned to match. Click a point to select it, or draw around several."
    if len(added):
        caption += f" {len(added):,} more are placed amid their nearest neighbours."
    marks = Marks(hits[rows], chosen[rows], rows == selected.item)
    draw = partial(projection_panels, panels, items.frame.iloc[rows], marks)
    in_lasso: set[int] = set()
    with figure:
        for number, column in enumerate(st.columns(len(panels), gap="xsmall")):
            with column:
                state = plot(
                    draw(number),
                    f"projection_{number}",
                    lambda row: _select(items, rows[row]),
                    on_select="rerun",
                    selection_mode="lasso",
                )
            in_lasso |= {int(rows[point["customdata"]]) for point in state["selection"]["points"]}
        title = f"{method} of {space}, by {colour.lower()}"
        for_paper = partial(paper_plots.projection, title, panels, items.frame.iloc[rows], marks)
        plot_downloads(for_paper, "projection", caption)
    if in_lasso:
        _list(selected, np.array(sorted(in_lasso)), "in the lasso")
    elif query:
        _list(selected, np.flatnonzero(hits), f"with {as_typed(query)}")
    elif chosen.any():
        _list(selected, np.flatnonzero(chosen), "selected")
    if chosen.any():
        clear = partial(selection.select, cluster=None, item=None, word=None)
        st.button("Clear the selection", on_click=clear)


def _pick_space(selected: Selection) -> str:
    """The selected result's space, or one that the address names and that has no result."""
    study, asked = selected.study, address.get("result") or address.get("space")
    names = [*study.maps, *study.embeddings]
    # A result with no space of its own, such as a classifier, gives way to the leading map.
    result = selected.result
    has_space = result.source or result.space_name in names
    space = layouts.space_of(study, result if has_space else study.leader("mapped"))
    if asked in names:
        space = asked

    def picked(name: str) -> None:
        in_space = _selection_in(name, selected)
        selection.select(result=in_space.name if in_space else name)

    if len(names) > 1:
        st.selectbox("Space", names, width=280, **showing("selected_space", space, picked))
    return space


def _selection_in(space: str, selected: Selection) -> Selection | None:
    """The result that stands for a space: the selected one, one of its ends, or else the first."""
    study = selected.study
    results = [selected.result, *native_ends(study, selected.result).values()]
    results += sorted(study.results, key=lambda result: not result.may_lead)
    name = next((r.name for r in results if space == r.space_name), None)
    return Selection.of(study, name, selection.picked_threshold()).on_step() if name else None


def _select(items: Items, position: int) -> None:
    """Select an item, and with it its cluster, or else its word."""
    item = items.frame.iloc[position]
    named = {"cluster": item["cluster"]} if "cluster" in item else {"word": item["label"]}
    selection.select(item=position, **named)


def _list(selected: Selection, positions: Array, why: str) -> None:
    st.markdown(f"**{len(positions):,} {'item' if len(positions) == 1 else 'items'} {why}**")
    if not len(positions):
        return
    items, ticked = Items.of(selected.study), np.flatnonzero(positions == selected.item)
    shown = items.frame.iloc[positions]
    table(
        shown.filter(["label", "gloss", "cluster", "doc_id", "split", "context"]),
        "projected-items",
        "Click a row to single it out.",
        on_pick=lambda row: _select(items, positions[row]),
        picked=int(ticked[0]) if len(ticked) else None,
    )


def _umap_is_ready(study: Study, spaces: list[str], dimensions: int, place: DeltaGenerator) -> bool:
    """Start what is missing. Until it is there, show progress, and then draw the page again."""
    missing = (s for s in spaces if layouts.stored_layout(study, s, "UMAP", dimensions) is None)
    futures = [_umap(study, space, dimensions) for space in missing]

    def progress() -> None:
        if (done := sum(future.done() for future in futures)) == len(futures):
            st.rerun()
        wait = "Its first run compiles for a minute or two. PCA stands in."
        st.progress(done / len(futures), f"UMAP: {done} of {len(futures)} spaces. {wait}")

    if all(future.done() for future in futures):
        return True
    with place:
        st.fragment(progress, run_every=1)()
    return False


def _chosen(selected: Selection) -> Array:
    """Which items are the selected one, or in the selected cluster, or are the selected word."""
    items = Items.of(selected.study).frame
    chosen = np.arange(len(items)) == selected.item
    for column, value in (("cluster", address.get("cluster")), ("label", address.get("word"))):
        if value and column in items:
            chosen |= (items[column].astype(str) == value).to_numpy()
    return np.asarray(chosen)


@per_study
def _hits(study: Study, query: str) -> Array:
    items = Items.of(study)
    return best_matches(items.labels, items.frame.filter(["gloss", "context"]), query)


@per_study
def _umap(study: Study, space: str, dimensions: int) -> Future[Array]:
    return layouts.umap_later(study.vectors(space, _rows(study, "UMAP")), dimensions)


@per_study
def _points(study: Study, space: str, method: str, dimensions: int) -> Array:
    if (stored := layouts.stored_layout(study, space, method, dimensions)) is not None:
        return stored
    if method == "UMAP":
        return _umap(study, space, dimensions).result()
    return layouts.pca(study.vectors(space, _rows(study, method)), dimensions)
