"""The Maps page's section on the items that map worst and best."""

from functools import partial

import pandas as pd
import streamlit as st

from linmap_core.diagnostics.mapped_items import MappedItems
from linmap_core.evaluation.metrics import shown
from linmap_core.plots.maps_geometry import journey_chart
from linmap_core.study import Study
from linmap_core.study.views import Items
from linmap_core.ui import selection
from linmap_core.ui.controls import switch
from linmap_core.ui.shared.maps_choice import MapChoice, chosen_pair, rows_note
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table


def render(study: Study, chosen: MapChoice, method: str) -> None:
    mapped_items, ranked, journey = _landed(study, chosen, method)
    rows, is_first = chosen_pair(study, chosen).test_rows, ranked["rank"] == 1
    tied = int((is_first & (ranked["top1"] < 1)).sum())
    st.markdown(
        f"Top-1 is **{shown('top1', ranked['top1'].mean())}**: {is_first.sum() - tied:,} of the "
        f"{len(ranked):,} held-out items land nearest to their own target"
        + f", and {tied:,} tie, which counts as a draw by lot would" * bool(tied)
        + ". Rank is that target's place among them all."
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        with st.container(horizontal=True):
            order = switch("Order", ["Worst", "Best"], "map_order", label_visibility="collapsed")
            ranked = ranked if order == "Worst" else ranked[::-1]
            offered = {
                str(rows[at]): f"{number}. {_short(item, 70)}"
                for number, (at, item) in enumerate(ranked["item"].items(), 1)
            }
            picked = _selected(offered, ranked["item"].tolist())
            st.selectbox(
                "Item",
                offered,
                format_func=offered.__getitem__,
                label_visibility="collapsed",
                **selection.control("item", picked),
            )
        frame = ranked[["cosine", "rank", "item"]].rename(columns=str.title).round(4)
        frame.insert(0, "#", range(1, len(frame) + 1))
        items = Items.of(study).frame.iloc[rows[ranked.index]]
        if "context" in items:
            frame["Context"] = items["context"].to_numpy()
        narrow = {name: st.column_config.Column(width=45) for name in ("#", "Rank")}
        frame["Landed nearest to"] = ranked["nearest"]
        table(
            frame,
            "items",
            f"Click a row for its neighbours. {rows_note(study, chosen)}",
            height=318,
            column_config=narrow,
            selection_mode="single-cell",
            on_select=partial(_clicked, list(offered)),
        )
    position = int(ranked.index[list(offered).index(picked)])
    with right:
        chart(journey_chart(journey, position), "journey", "The target's PCA.")
    st.markdown(f"Neighbours of **{as_typed(_short(mapped_items.labels[position], 200))}**")
    titles = {
        "source": f"In {chosen.source}",
        "mapped": f"After the map, in {chosen.target}",
        "target": f"In {chosen.target}",
    }
    columns = {
        titles[space]: [
            f"{'✓ ' * (row.Index == position)}{row.item} ({row.cosine:.3f})"
            for row in found.itertuples()
        ]
        for space, found in mapped_items.neighbours(position, min(5, len(ranked) - 1)).items()
    }
    even = {title: st.column_config.Column(width=300) for title in columns}
    caption = "The nearest held-out items, with their cosines. ✓ marks the item's own target."
    height = 64 if max(len(cell) for cells in columns.values() for cell in cells) > 45 else 30
    table(pd.DataFrame(columns), "neighbours", caption, row_height=height, column_config=even)


def _selected(offered: dict[str, str], labels: list[str]) -> str:
    """The selected item if it is held out, or the selected word, or else the first."""
    asked = selection.current()
    wishes = [asked.item]
    wishes += [item for item, text in offered.items() if text == st.query_params.get("map_item")]
    wishes += [item for item, label in zip(offered, labels, strict=True) if label == asked.word]
    return next(wish for wish in (*wishes, *offered) if wish in offered)


def _clicked(offered: list[str]) -> None:
    for row, _ in st.session_state["table_items"]["selection"]["cells"]:
        selection.select(item=offered[row])


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[:most]}…"


@per_study
def _landed(
    study: Study, chosen: MapChoice, method: str
) -> tuple[MappedItems, pd.DataFrame, pd.DataFrame]:
    mapped_items = MappedItems.of(chosen_pair(study, chosen), method, Items.of(study))
    return mapped_items, mapped_items.table(), mapped_items.journey()
