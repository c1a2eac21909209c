"""The Maps page's sections on what a map does: its geometry, and its worst and best items."""

import pandas as pd
import streamlit as st

from linmap_core.diagnostics.geometry import Geometry, geometry
from linmap_core.diagnostics.mapped_items import MappedItems
from linmap_core.plots.maps import journey_chart, stretch_chart, variance_chart
from linmap_core.study import Study
from linmap_core.study.views import Items
from linmap_core.ui import address, selection
from linmap_core.ui.controls import switch
from linmap_core.ui.shared.maps import MapChoice
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table


def shape(study: Study, chosen: MapChoice) -> None:
    found = _geometry(study, chosen)
    st.markdown(
        f"The map lies **{found.from_rotation:.2f}** from a rotation, where 0 is a rotation and 1 "
        f"is as far as can be. One way it has R² {found.one_way_r2:.3f}. There and back, it "
        f"restores the source with R² **{found.round_trip_r2:.3f}** and cosine "
        f"{found.round_trip_cosine:.3f}."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        chart(stretch_chart(found), "singular-values", "How much the map stretches each direction.")
    with right:
        chart(variance_chart(found), "variance", "How each space's variance is spread.")
    rows = [
        (name, space.mean_cosine, space.spectrum[0], round(space.dimensions, 1))
        for name, space in found.spaces.items()
    ]
    columns = ["Space", "Mean cosine of two items", "First axis's share", "Effective dimensions"]
    caption = f"On held-out rows. In an even space, the mean cosine is 0. {chosen.rows_note(study)}"
    table(pd.DataFrame(rows, columns=columns).round(3), "anisotropy", caption)


@per_study
def _geometry(study: Study, chosen: MapChoice) -> Geometry:
    return geometry(chosen.pair(study), chosen.method)


def items(study: Study, chosen: MapChoice) -> None:
    mapped, ranked, journey = _mapped_items(study, chosen)
    st.markdown(_top1_sentence(ranked))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if switch("Order", ["Worst", "Best"], "map_order", label_visibility="collapsed") == "Best":
            ranked = ranked[::-1]
        positions = chosen.pair(study).test_rows[ranked.index].tolist()
        row = _selected_row(study, positions, ranked["item"].tolist())
        frame = ranked[["cosine", "rank", "item"]].rename(columns=str.title).round(4)
        if "context" in (listed := Items.of(study).frame.iloc[positions]):
            frame["Context"] = listed["context"].to_numpy()
        frame["Landed nearest to"] = ranked["nearest"]
        table(
            frame,
            "items",
            f"Click a row for its neighbours. {chosen.rows_note(study)}",
            on_pick=lambda clicked: selection.select(item=positions[clicked]),
            picked=row,
            height=318,
            column_config={"Rank": st.column_config.Column(width=45)},
        )
    with right:
        chart(journey_chart(journey, int(ranked.index[row])), "journey", "The target's PCA.")
    _neighbours(mapped, chosen, int(ranked.index[row]))


def _top1_sentence(ranked: pd.DataFrame) -> str:
    is_first = ranked["rank"] == 1
    tied = int((is_first & (ranked["top1"] < 1)).sum())
    ties = f", and {tied:,} tie, which counts as a draw by lot would" if tied else ""
    return (
        f"Top-1 is **{ranked['top1'].mean():.3f}**: {is_first.sum() - tied:,} of the "
        f"{len(ranked):,} held-out items land nearest to their own target{ties}. Rank is that "
        "target's place among them all."
    )


def _selected_row(study: Study, positions: list[int], labels: list[str]) -> int:
    """That of the selected item if it is held out, or of the selected word, or else the first."""
    item, word = selection.selected_item(study), address.get("word")
    if item is not None and item in positions:
        return positions.index(item)
    return labels.index(word) if word in labels else 0


def _neighbours(mapped: MappedItems, chosen: MapChoice, position: int) -> None:
    label = " ".join(mapped.labels[position].split())
    st.markdown(f"Neighbours of **{as_typed(label if len(label) < 200 else f'{label[:200]}…')}**")
    titles = {
        "source": f"In {chosen.source}",
        "mapped": f"After the map, in {chosen.target}",
        "target": f"In {chosen.target}",
    }
    columns = {
        titles[space]: [
            f"{'✓ ' if row.Index == position else ''}{row.item} ({row.cosine:.3f})"
            for row in found.itertuples()
        ]
        for space, found in mapped.neighbours(position, min(5, len(mapped.labels) - 1)).items()
    }
    even = {title: st.column_config.Column(width=300) for title in columns}
    caption = "The nearest held-out items, with their cosines. ✓ marks the item's own target."
    height = 64 if max(len(cell) for cells in columns.values() for cell in cells) > 45 else 30
    table(pd.DataFrame(columns), "neighbours", caption, row_height=height, column_config=even)


@per_study
def _mapped_items(
    study: Study, chosen: MapChoice
) -> tuple[MappedItems, pd.DataFrame, pd.DataFrame]:
    mapped = MappedItems.of(chosen.pair(study), chosen.method, Items.of(study))
    return mapped, mapped.table(), mapped.journey()
