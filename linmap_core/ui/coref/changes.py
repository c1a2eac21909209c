"""What the map changed: the pairs and clusters that it broke and mended."""

from itertools import product

import numpy as np
import pandas as pd
import streamlit as st

from linmap_core.plots.changes import (
    NEWLY_FALSE,
    NEWLY_MISSED,
    SOURCE,
    TARGET,
    TERMS,
    WAS_FALSE,
    WAS_MISSED,
    changes_chart,
    changes_sentence,
)
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref.changes import MentionPairs, exact_clusters
from linmap_core.tasks.coref.links import marked
from linmap_core.tasks.coref.reading import wording_of
from linmap_core.tasks.coref.views import scored_mentions
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, paged
from linmap_core.ui.coref.clusters import (
    Cut,
    clustered_names,
    labels_of,
    pick_cluster,
    pick_cut,
    selected_mention,
)
from linmap_core.ui.coref.mentions import pair_rows
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table, table_downloads

_JOINED, _PARTED = "Joined by the map", "Parted by the map"
# The clusterings that join a changed pair. The others leave it apart.
_JOINERS = {
    NEWLY_FALSE: {"mapped"},
    NEWLY_MISSED: {"native", "gold"},
    WAS_FALSE: {"native"},
    WAS_MISSED: {"mapped", "gold"},
}
_JOINERS_WITHOUT_GOLD = {_JOINED: {"mapped"}, _PARTED: {"native"}}
_MOST_CLUSTERS, _MOST_DOWNLOADED = 500, 20_000


def render(study: Study) -> None:
    """The counts, and then the clusters and the pairs behind one of them."""
    names = [name for name in clustered_names(study) if study.result(name).kind == "mapped"]
    if not names:
        st.info("This study has no map. Run it with two or more models.")
        return
    items, leader = scored_mentions(study), study.leader("mapped")
    with st.container(horizontal=True, vertical_alignment="center"):
        cut = pick_cut(study, names, leader.name if leader else None)
        members = pick_cluster(study, cut)
    natives, has_gold = _natives(study, cut), "cluster" in items
    changes = _JOINERS if has_gold else _JOINERS_WITHOUT_GOLD
    bars = {
        f"{change}, against the {side}": (side, change)
        for side, change in product(natives, changes)
    }
    sizes = {
        bar: _pairs(study, cut, natives[side], change).count for bar, (side, change) in bars.items()
    }
    counts = pd.DataFrame(
        [(*bars[bar], size) for bar, size in sizes.items()], columns=["against", "change", "count"]
    )
    if has_gold:
        st.markdown(f"{changes_sentence(counts)} Click a bar to read its pairs.")
    else:
        st.markdown("With no gold clusters, a change is neither right nor wrong. Click a bar.")
    above = st.container()
    shown = choice(
        "Show", bars, "change", next((bar for bar in bars if sizes[bar]), None), width=360
    )
    with above:
        spaces = "; ".join(f"{side}: {own}" for side, own in ({"Mapped": cut} | natives).items())
        chart(
            changes_chart(counts, bars[shown]),
            "changes",
            as_typed(f"Two mentions in one cluster are put together. {TERMS * has_gold} {spaces}."),
            lambda bar: address.update(change=f"{bar[1]}, against the {bar[0]}"),
        )
        if has_gold:
            st.markdown(_whole_clusters(study, cut, natives))
    side, change = bars[shown]
    pairs = _pairs(study, cut, natives[side], change)
    if not pairs.count:
        st.info("No pair changed in this way.")
        return
    _clusters(items, pairs)
    _listing(study, cut, pairs, members)


def _natives(study: Study, cut: Cut) -> dict[str, Cut]:
    mapped = study.result(cut.name)
    own = {
        r.source: r.name
        for r in study.results
        if r.source == r.target and r.variant == mapped.variant
    }
    ends = {SOURCE: mapped.source, TARGET: mapped.target}
    return {side: Cut.selected(study, own[end]) for side, end in ends.items()}


@per_study
def _pairs(study: Study, mapped: Cut, native: Cut, change: str) -> MentionPairs:
    items, joiners = scored_mentions(study), (_JOINERS | _JOINERS_WITHOUT_GOLD)[change]
    labels = {"mapped": labels_of(study, mapped), "native": labels_of(study, native)}
    if "cluster" in items:
        labels["gold"] = pd.factorize(items["cluster"])[0]
    together = [own for name, own in labels.items() if name in joiners]
    return MentionPairs(together, [own for name, own in labels.items() if name not in joiners])


def _whole_clusters(study: Study, cut: Cut, natives: dict[str, Cut]) -> str:
    gold = pd.factorize(scored_mentions(study)["cluster"])[0]
    after = exact_clusters(gold, labels_of(study, cut))
    before = {side: exact_clusters(gold, labels_of(study, own)) for side, own in natives.items()}
    moves = (
        f"{len(own - after):,} lost and {len(after - own):,} gained against the {side}"
        for side, own in before.items()
    )
    return (
        f"Of {len(exact_clusters(gold, gold)):,} gold clusters with two or more mentions, the "
        f"mapped space gets {len(after):,} exactly right: {', and '.join(moves)}."
    )


def _clusters(items: pd.DataFrame, pairs: MentionPairs) -> None:
    every = pairs.by_host()
    hosts = every.head(_MOST_CLUSTERS)
    frame = pd.DataFrame(
        {
            "Pairs": hosts["pairs"],
            "Mentions": hosts["mentions"].map(len),
            "Words": [wording_of(items["label"].iloc[rows], 5) for rows in hosts["mentions"]],
        }
    )

    def picked() -> None:
        for row, _ in st.session_state["table_changed-clusters"]["selection"]["cells"]:
            selection.select(item=items.index[hosts["mentions"].iloc[row][0]], cluster="")
        # A cell that stayed selected could not be clicked again.
        st.session_state["table_changed-clusters"] = {"selection": {"cells": []}}

    listed = f"The first {len(hosts):,} of" if len(hosts) < len(every) else "All"
    table(
        frame,
        "changed-clusters",
        f"{listed} {len(every):,} clusters that hold these pairs. Click one for its pairs alone.",
        on_select=picked,
        selection_mode="single-cell",
        height=min(38 + 35 * len(frame), 190),
    )


def _listing(study: Study, cut: Cut, pairs: MentionPairs, members: Array | None) -> None:
    items = scored_mentions(study)
    if members is not None:
        changed, mention = pairs.partners > 0, selected_mention(items)
        seeds = [mention] if mention is not None and changed[mention] else members & changed
        pairs = pairs.within(np.unique(pairs.hosts[seeds]))
        if not pairs.count:
            st.info("The selected cluster has none of these pairs. Let go of it, or click another.")
            return
    rows = st.container()
    page = paged(pairs.count)
    with rows:
        pair_rows(study, cut.name, pairs.listed(page.start, page.stop))

    def every_pair() -> pd.DataFrame:
        listed = pairs.listed(0, _MOST_DOWNLOADED)
        return pd.DataFrame({end: marked(items.iloc[listed[end]]) for end in listed})

    cut_short = f" The files hold the first {_MOST_DOWNLOADED:,}." * (
        pairs.count > _MOST_DOWNLOADED
    )
    where = "all" if members is None else "the selected cluster"
    table_downloads(every_pair, "changed-pairs", f"{pairs.count:,} in {where}.{cut_short}")
