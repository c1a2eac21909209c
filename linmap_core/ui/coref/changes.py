"""What the map changed: the pairs and clusters that it broke and mended."""

import numpy as np
import pandas as pd
import streamlit as st

from linmap_core.plots.changes import NEWLY_FALSE, NEWLY_MISSED, WAS_FALSE, WAS_MISSED
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.changes import MentionPairs, exact_clusters
from linmap_core.tasks.coref.excerpts import wording_of
from linmap_core.tasks.coref.views import Mentions, scored_mentions
from linmap_core.ui import selection
from linmap_core.ui.controls import paged
from linmap_core.ui.coref.clusters import (
    clustered_names,
    counted,
    labels_of,
    per_clustering,
    pick_cluster,
)
from linmap_core.ui.coref.mentions import pair_rows, with_sentences
from linmap_core.ui.shared import changes
from linmap_core.ui.widgets import as_typed, table, table_downloads

# For each change, the clusterings that join such a pair. The others leave it apart.
_JOINED_BY = {
    NEWLY_FALSE: {"mapped"},
    NEWLY_MISSED: {"native", "gold"},
    WAS_FALSE: {"native"},
    WAS_MISSED: {"mapped", "gold"},
}
_JOINED_BY_WITHOUT_GOLD = {"Joined by the map": {"mapped"}, "Parted by the map": {"native"}}
_MOST_CLUSTERS, _MOST_DOWNLOADED = 500, 20_000


def render(study: Study) -> None:
    """The counts, and then the clusters and the pairs behind one of them."""
    with st.container(horizontal=True, vertical_alignment="center"):
        mapped = changes.pick_map(study, clustered_names(study))
        if mapped is None:
            return
        members = pick_cluster(mapped)

    def count(mapped: Selection, native: Selection) -> dict[str, int]:
        return {change: pairs.count for change, pairs in _changed(mapped, native).items()}

    native, change = changes.bars(mapped, count, "Two mentions in one cluster are put together.")
    if Mentions.of(study).has_gold:
        st.markdown(as_typed(_whole_clusters(mapped, native)))
    pairs = _changed(mapped, native)[change]
    if not pairs.count:
        st.info("No pair changed in this way.")
        return
    _list_clusters(mapped, pairs)
    _list_pairs(mapped, pairs, members)


@per_clustering
def _changed(mapped: Selection, native: Selection) -> dict[str, MentionPairs]:
    """The pairs of each change, as positions among the scored mentions."""
    study = mapped.study
    labels = {"mapped": labels_of(mapped).to_numpy(), "native": labels_of(native).to_numpy()}
    joined_by = _JOINED_BY_WITHOUT_GOLD
    if Mentions.of(study).has_gold:
        labels["gold"], joined_by = pd.factorize(scored_mentions(study)["cluster"])[0], _JOINED_BY
    return {
        change: MentionPairs(
            together=[labels[name] for name in labels if name in joiners],
            apart=[labels[name] for name in labels if name not in joiners],
        )
        for change, joiners in joined_by.items()
    }


def _whole_clusters(mapped: Selection, native: Selection) -> str:
    gold = pd.factorize(scored_mentions(mapped.study)["cluster"])[0]
    after, before = (exact_clusters(gold, labels_of(one).to_numpy()) for one in (mapped, native))
    return (
        f"Of {len(exact_clusters(gold, gold)):,} gold clusters with two or more mentions, the map "
        f"gets {len(after):,} exactly right. Against {native.name}, it loses "
        f"{len(before - after):,} and gains {len(after - before):,}."
    )


def _list_clusters(mapped: Selection, pairs: MentionPairs) -> None:
    items, every = scored_mentions(mapped.study), pairs.by_host()
    hosts = every.head(_MOST_CLUSTERS)
    members = [items.index[rows] for rows in hosts["mentions"]]
    frame = pd.DataFrame(
        {
            "Pairs": hosts["pairs"],
            "Mentions": list(map(len, members)),
            "Words": [wording_of(items["label"][rows], 5) for rows in members],
        }
    )
    listed = counted(len(every), "cluster")
    if len(hosts) < len(every):
        listed = f"The first {len(hosts):,} of {listed}"
    table(
        frame,
        "changed-clusters",
        f"{listed} with these pairs. Click one for its pairs alone.",
        on_pick=lambda row: selection.select(item=members[row][0], cluster=None, page=None),
        picked=next((row for row, rows in enumerate(members) if mapped.item in rows), None),
        height=min(38 + 35 * len(frame), 190),
    )


def _list_pairs(mapped: Selection, pairs: MentionPairs, members: pd.Index | None) -> None:
    positions = scored_mentions(mapped.study).index
    if members is not None:
        changed = positions[pairs.partners > 0]
        wanted = [mapped.item] if mapped.item in changed else members.intersection(changed)
        pairs = pairs.within(np.unique(pairs.hosts[positions.get_indexer(pd.Index(wanted))]))
        if not pairs.count:
            st.info("The selected cluster has none of these pairs. Clear it, or click another.")
            return

    def listed(start: int, stop: int) -> pd.DataFrame:
        found = pairs.listed(start, stop)
        return pd.DataFrame({end: positions[found[end]] for end in found})

    rows = st.container()
    page = paged(pairs.count)
    with rows:
        pair_rows(mapped, listed(page.start, page.stop))
    caption = f"{pairs.count:,} in {'all' if members is None else 'the selected cluster'}."
    if pairs.count > _MOST_DOWNLOADED:
        caption += f" The files hold the first {_MOST_DOWNLOADED:,}."
    table_downloads(
        lambda: with_sentences(mapped.study, listed(0, _MOST_DOWNLOADED)), "changed-pairs", caption
    )
