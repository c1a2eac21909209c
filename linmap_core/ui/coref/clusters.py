"""The clusters that the selection stands for: a result's, and the one that holds the item."""

import pandas as pd
import streamlit as st

from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.excerpts import wording_of
from linmap_core.tasks.coref.views import Links, predicted_clusters, scored_mentions
from linmap_core.tasks.coref.wrong_links import wrong_links
from linmap_core.ui import address, selection
from linmap_core.ui.widgets import as_typed

LINK_TERMS = (
    "A false link joins mentions of two gold clusters. A gold cluster that fell into k pieces "
    "misses k − 1 links."
)
# Caches a function by a selection's study, result and threshold, whichever item is selected.
per_clustering = st.cache_resource(
    hash_funcs={Selection: lambda selected: (selected.study.id, selected.name, selected.picked)},
    max_entries=48,
    show_spinner=False,
)


def clustered_names(study: Study) -> list[str]:
    """The results whose clusters the study keeps."""
    links = Links.find(study)
    return links.names if links else []


@per_clustering
def labels_of(selected: Selection) -> pd.Series:
    """The predicted cluster of each scored mention, indexed by its position among all items."""
    return predicted_clusters(selected)


@per_clustering
def errors_of(selected: Selection) -> pd.DataFrame:
    """The false and the missed links."""
    return wrong_links(selected)


def pick_cluster(selected: Selection) -> pd.Index | None:
    """The selected item's predicted cluster, or else the gold cluster that the address names.

    Draws the button that clears it, and gives its mentions' positions. None if there is neither.
    """
    items, labels = scored_mentions(selected.study), labels_of(selected)
    if selected.item in labels.index:
        kind, members = "Predicted", labels.index[labels == labels[selected.item]]
    elif "cluster" in items and (is_gold := items["cluster"] == address.get("cluster")).any():
        kind, members = "Gold", items.index[is_gold]
    else:
        return None
    st.button(
        as_typed(f"{kind} cluster: {wording_of(items['label'][members], 1)}"),
        key="clear_cluster",
        help="Clear this selection.",
        icon=":material/close:",
        on_click=lambda: selection.select(item=None, cluster=None),
    )
    return members


def touching(links: pd.DataFrame, members: pd.Index | None) -> pd.DataFrame:
    """The links that have an end among the members. With None, all."""
    if members is None:
        return links
    return links[links["first"].isin(members) | links["second"].isin(members)]


def counted(number: int, noun: str) -> str:
    """Such as "1 link" or "1,200 links"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
