"""Errors: false and missed links in their sentences, and the links that fused gold clusters."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from linmap_core.plots import paper_plots
from linmap_core.plots.breakdown import breakdown_chart, error_counts
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.excerpts import wording_of
from linmap_core.tasks.coref.views import Mentions, scored_mentions
from linmap_core.tasks.coref.wrong_links import FALSE_LINK, fusions, share_column
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, paged
from linmap_core.ui.coref.clusters import (
    LINK_TERMS,
    clustered_names,
    counted,
    errors_of,
    per_clustering,
    pick_cluster,
    touching,
)
from linmap_core.ui.coref.mentions import pair_rows, with_sentences
from linmap_core.ui.widgets import as_typed, plot, plot_downloads, table_downloads

_FUSED = "Fused gold clusters"
_KINDS = (
    "Each bar says whether a link's two mentions have one lemma (dictionary form), and whether "
    "they stand in one document, in two of one topic, or in two topics."
)
_fusions = per_clustering(fusions)


def render(study: Study) -> None:
    """The counts by kind, and then the links behind one of them."""
    names = clustered_names(study)
    if not Mentions.of(study).has_gold or not names:
        st.info("Errors need gold clusters and a model. Add a cluster column, and run again.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        selected = selection.pick(study, names, width=300, label_visibility="collapsed")
        members = pick_cluster(selected)
    links = touching(errors_of(selected), members)
    where = "" if members is None else " at this cluster's mentions"
    if links.empty:
        st.success(as_typed(f"{selected.title} has no false link and misses none{where}."))
        return
    st.markdown(as_typed(f"{_summary(selected, links, where)} Click a bar to read its links."))

    bars = {f"{error}: {kind}": (error, kind) for error, kind in error_counts(links).index}
    lists = [_FUSED, *bars] if (links["error"] == FALSE_LINK).any() else list(bars)
    above = st.container()
    shown = choice("Show", lists, "error", width=400)
    with above:
        for number, column in enumerate(st.columns(links["error"].nunique())):
            with column:
                figure = breakdown_chart(links, bars.get(shown), number)
                plot(figure, f"errors_{number}", lambda bar: address.update(error=": ".join(bar)))
        plot_downloads(
            lambda: paper_plots.breakdown(selected, links, where),
            "errors",
            f"{LINK_TERMS} {_KINDS}",
        )
    if shown == _FUSED:
        _list_fusions(selected, touching(_fusions(selected), members))
    else:
        error, kind = bars[shown]
        _list_links(selected, links[(links["error"] == error) & (links["kind"] == kind)])


def _summary(selected: Selection, links: pd.DataFrame, where: str) -> str:
    false = links[links["error"] == FALSE_LINK]
    made, missed = counted(len(false), "false link"), len(links) - len(false)
    sentence = f"{selected.title} makes {made} and misses {missed:,}{where}."
    if len(false) < 2:
        return sentence
    items = Mentions.of(selected.study).frame
    share = share_column(items, "lemma", false["first"], false["second"]).mean()
    return f"{sentence} Of the false links, {share:.0%} join two mentions of one lemma."


def _list_fusions(selected: Selection, links: pd.DataFrame) -> None:
    st.caption(
        "Each false link fuses two gold clusters, and puts all that was linked to either into one "
        "predicted cluster. Those that made the most false pairs come first."
    )
    items = scored_mentions(selected.study)

    def described(gold: str) -> str:
        words = wording_of(items["label"][items["cluster"] == gold], 2)
        return f"<b>{escape(gold)}</b> <small>{escape(words)}</small>"

    def story(link: dict[Any, Any]) -> str:
        sizes = f"{link['first_size']:,} and {link['second_size']:,}"
        return (
            f"{described(link['first_gold'])}<br>{described(link['second_gold'])}<br>"
            f"{counted(link['false_pairs'], 'false pair')}, from clusters of {sizes}, "
            f"at {link['score']:.3f}"
        )

    rows = st.container()
    page = links[paged(len(links))]
    stories = [story(link) for link in page.to_dict("records")]
    with rows:
        pair_rows(selected, page, ("Gold clusters that it fused", 36, stories))
    table_downloads(lambda: with_sentences(selected.study, links), "fusions", _total(links))


def _list_links(selected: Selection, links: pd.DataFrame) -> None:
    rows = st.container()
    page = links[paged(len(links))]
    with rows:
        pair_rows(selected, page, ("Score", 8, [f"{score:.3f}" for score in page["score"]]))
    table_downloads(lambda: with_sentences(selected.study, links), "links", _total(links))


def _total(links: pd.DataFrame) -> str:
    return f"{len(links):,} in all."
