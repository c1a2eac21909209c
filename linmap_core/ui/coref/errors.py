"""Errors: false and missed links in their sentences, and the links that fused gold clusters."""

from html import escape

import pandas as pd
import streamlit as st

from linmap_core.plots.breakdown import breakdown_chart
from linmap_core.study import Study
from linmap_core.tasks.coref.links import FALSE_LINK, MISSED_LINK, fusions, marked
from linmap_core.tasks.coref.reading import sides_of, wording_of
from linmap_core.tasks.coref.views import scored_mentions, tree_of
from linmap_core.ui import address
from linmap_core.ui.controls import choice, paged
from linmap_core.ui.coref.clusters import (
    LINK_TERMS,
    Cut,
    clustered_names,
    errors_of,
    pick_cluster,
    pick_cut,
    touching,
)
from linmap_core.ui.coref.mentions import pair_rows
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table_downloads

_FUSED = "Fused gold clusters"
_KINDS = (
    "A link takes the first kind that fits its two mentions: they are from different topics, from "
    "one document, or have one lemma (dictionary form). The rest are Other."
)


def render(study: Study) -> None:
    """The counts by kind, and then the links behind one of them."""
    items, names = scored_mentions(study), clustered_names(study)
    if "cluster" not in items or not names:
        st.info("Errors need gold clusters and a model. Add a cluster column, and run again.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        cut = pick_cut(study, names)
        members = pick_cluster(study, cut)
    links = touching(errors_of(study, cut), members)
    where = "" if members is None else " at this cluster's mentions"
    if links.empty:
        st.success(as_typed(f"{cut} has no false link and misses none{where}."))
        return
    false, missed = (int((links["error"] == error).sum()) for error in (FALSE_LINK, MISSED_LINK))
    made = f"{false:,} false link{'s' * (false != 1)}"
    st.markdown(as_typed(f"{cut} makes {made} and misses {missed:,}{where}. Click a bar to read."))

    counts = links.groupby(["error", "kind"]).size().reset_index(name="count")
    bars = {f"{row.error}: {row.kind}": (row.error, row.kind) for row in counts.itertuples()}
    above = st.container()
    shown = choice("Show", [*[_FUSED] * (false > 0), *bars], "error", width=330)
    with above:
        chart(
            breakdown_chart(counts, bars.get(shown)),
            "errors",
            f"{LINK_TERMS} {_KINDS}",
            lambda clicked: address.update(error=": ".join(clicked)),
        )
    if shown == _FUSED:
        st.caption(
            "Each of these links joined two clusters that different gold clusters led, the most "
            "harmful first. The link itself may be right, if an earlier one led its mention astray."
        )
        _listing(study, cut, touching(_fusions(study, cut), members), shown)
    else:
        _listing(study, cut, links[links["error"] + ": " + links["kind"] == shown], shown)


@per_study
def _fusions(study: Study, cut: Cut) -> pd.DataFrame:
    return fusions(scored_mentions(study), tree_of(study, cut.name, cut.mixed), cut.threshold)


def _listing(study: Study, cut: Cut, links: pd.DataFrame, shown: str) -> None:
    items, tree = scored_mentions(study), tree_of(study, cut.name, cut.mixed)

    def story(link: dict[str, int]) -> str:
        sides = sides_of(tree, link["first"], link["second"])
        one, other = (escape(wording_of(items["label"].iloc[side], 2)) for side in sides)
        pairs = f"{link['false_pairs']:,} false pair{'s' * (link['false_pairs'] != 1)}"
        return f"<b>{pairs}</b> at {link['score']:.3f}<br>Joined {one}<br>with {other}"

    rows = st.container()
    page = links[paged(len(links))]
    if shown == _FUSED:
        heading, width, notes = "What this one link did", 32, map(story, page.to_dict("records"))
    else:
        heading, width, notes = "Cosine", 8, map("{:.3f}".format, page["score"])
    with rows:
        pair_rows(study, cut.name, page.assign(**{heading: list(notes)}), {heading: width})
    sentences = {end: marked(items.iloc[links[end]]) for end in ("first", "second")}
    table_downloads(links.assign(**sentences), "links", f"{len(links):,} in all.")
