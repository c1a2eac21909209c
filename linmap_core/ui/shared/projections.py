"""Projections: the source, the mapped and the target space, in two or three dimensions."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linmap_core.diagnostics import layouts
from linmap_core.plots.projection import Panel, projection_panels
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.study.search import best_matches
from linmap_core.study.views import Items
from linmap_core.ui import selection
from linmap_core.ui.controls import choice, switch, text_box
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, figure_downloads, table

# From a study and the name of a space to each item's group, indexed like the items.
Colouring = Callable[[Study, str], pd.Series]
_rows = per_study(layouts.drawn_rows)
_MOST_ADDED = 100
_METHODS = {
    "PCA": "PCA shows the directions in which the vectors differ most.",
    "UMAP": "UMAP keeps near neighbours together, and its longer distances mean little.",
}


def render(study: Study, colourings: dict[str, Colouring] | None = None) -> None:
    """By default, points are coloured by the item columns in `Display.colour_by`."""
    if not layouts.can_be_drawn(study):
        st.info(f"A projection needs a space with {layouts.FEWEST_POINTS} or more items.")
        return
    items = Items.of(study).frame
    colourings = colourings or {
        column.replace("_", " ").capitalize(): partial(_column, column)
        for column in study.display.colour_by or ["split"]
    }
    st.write("Where a map keeps the structure, points of one colour stay together in every panel.")
    figure = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [*study.maps, *study.embeddings]
        cell = selection.pair(study)
        default = layouts.space_of(study, cell.result if cell else study.leader("mapped"))
        name = selection.pick_space(study, names, default, width=250)
        colouring = colourings[choice("Colour", colourings, "colour", width=170)]
        method = switch("Method", list(_METHODS), "projection")
        dimensions = int(switch("Dimensions", ["2D", "3D"], "dimensions")[0])
        query = text_box("Search", "search", placeholder="A word")
    spaces = layouts.panel_spaces(study, name)
    if method == "UMAP" and not _umap_is_ready(study, list(spaces.values()), dimensions, figure):
        method = "PCA"

    drawn, hits, chosen = _rows(study, method), _hits(study, query), _chosen(items)
    added = np.setdiff1d(np.flatnonzero(hits if hits.any() else chosen), drawn)
    rows = np.concatenate([drawn, added[:_MOST_ADDED]])
    reference = _points(study, spaces.get("Target", name), method, dimensions)
    panels = []
    for role, space in spaces.items():
        points = layouts.turned_like(_points(study, space, method, dimensions), reference)
        if len(added):
            vectors = study.vectors(space, rows[len(drawn) :]), study.vectors(space, drawn)
            points = np.concatenate([points, layouts.placed_among(*vectors, points)])
        panels.append(Panel(f"{role}: {space}", points, colouring(study, space).reindex(rows)))

    caption = f"{len(drawn):,} of the study's {len(items):,} items. {_METHODS[method]} The panels "
    caption += "are turned to match. Click a point to select it, or draw around several."
    if len(added):
        caption += f" {len(rows) - len(drawn):,} more are placed amid their nearest neighbours."
    draw = partial(projection_panels, panels, items.iloc[rows], hits[rows], chosen[rows])
    with figure:
        caught = []
        for number, column in enumerate(st.columns(len(panels), gap="xsmall")):
            with column:
                caught += _panel(draw(number), f"projection_{number}", items, rows)
        figure_downloads(draw, "projection", caption)
    if len(caught) > 1:
        _list(items.iloc[np.unique(caught)], "in the lasso")
    elif query:
        _list(items[hits], f"with {as_typed(query)}")
    elif chosen.any():
        _list(items[chosen], "selected")
        st.button(
            "Clear the selection", on_click=partial(selection.select, cluster="", item="", word="")
        )


def _panel(figure: go.Figure, key: str, items: pd.DataFrame, rows: Array) -> list[int]:
    """Draw one panel, and give the items that a lasso holds in it. A click selects its item."""

    def caught() -> list[int]:
        points = st.session_state[key]["selection"]["points"]
        return list(dict.fromkeys(int(rows[point["customdata"]]) for point in points))

    def clicked() -> None:
        if len(found := caught()) == 1:
            item = items.iloc[found[0]]
            named = {"cluster": item["cluster"]} if "cluster" in item else {"word": item["label"]}
            selection.select(item=found[0], **named)

    config = {"displayModeBar": False}
    st.plotly_chart(
        figure, key=key, on_select=clicked, selection_mode=("points", "lasso"), config=config
    )
    return caught()


def _list(items: pd.DataFrame, why: str) -> None:
    st.markdown(f"**{len(items):,} {'item' if len(items) == 1 else 'items'} {why}**")
    if len(items):
        table(items.filter(["label", "cluster", "doc_id", "split", "context"]), "projected-items")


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


def _chosen(items: pd.DataFrame) -> Array:
    asked = selection.current()
    chosen = np.arange(len(items)).astype(str) == asked.item
    for column, value in (("cluster", asked.cluster), ("label", asked.word)):
        if value and column in items:
            chosen |= (items[column].astype(str) == value).to_numpy()
    return np.asarray(chosen)


def _hits(study: Study, query: str) -> Array:
    items = Items.of(study)
    return best_matches(items.labels, items.frame.filter(["gloss", "context"]), query)


def _column(column: str, study: Study, _space: str) -> pd.Series:
    return Items.of(study).frame[column].reset_index(drop=True)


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
