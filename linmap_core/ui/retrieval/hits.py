"""Hits: one query's top ten by the old model, through the map, and by the new model."""

from html import escape

import pandas as pd
import streamlit as st

from linmap_core.study import Selection, Study
from linmap_core.study.search import rows_holding
from linmap_core.tasks.retrieval.views import Hits, Setting, query_table, roles, ways
from linmap_core.ui import selection
from linmap_core.ui.controls import choice, text_box
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, table, table_downloads

_ORDERS = {
    "Worst against the new model": ("New", True),
    "Worst against the old model": ("Old", True),
    "Best against the old model": ("Old", False),
}
_SHOWN_CHARACTERS = 200
_query_table = per_study(query_table)
_STYLE = """<style>
.hits { list-style: none; padding: 0 !important; font-size: 0.9rem; overflow-wrap: anywhere; }
.hits li { margin: 0 0 4px !important; padding: 4px 8px; border-left: 4px solid #8C8C8C66; }
.hits .relevant { border-color: #0072B2; background: rgba(0, 114, 178, 0.14); }
.hits small { display: inline-block; opacity: 0.75; }
</style>"""


def render(study: Study) -> None:
    """The queries, the worst first, and the selected one's hits."""
    summary = st.empty()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selected = selection.pick(study, list(ways(study)), "Map")
        order = choice("Order", _ORDERS, "order")
        words = text_box("Search the queries", "search")
    named = roles(study, selected.name)
    queries, (against, rising) = _query_table(study, selected.name), _ORDERS[order]
    change = queries["Mapped"] - queries[against]
    summary.markdown(
        f"Against {as_typed(named[against])}, the map's nDCG@10 is lower for "
        f"{(change < 0).sum():,} of {len(queries):,} queries, and higher for "
        f"{(change > 0).sum():,}. Select a query to read its hits."
    )
    listed = queries.loc[change.sort_values(ascending=rising, kind="stable").index]
    listed = listed[rows_holding(listed["Query"], words)]
    if listed.empty:
        st.info("No test query holds these words. Clear the search.")
        return

    def picked(row: int) -> None:
        selection.select(item=listed.index[row])

    about = "Old, Mapped and New are nDCG@10, which is 1 for the best possible top ten."
    row = listed.index.get_loc(selected.item) if selected.item in listed.index else 0
    table(listed.round(3), "queries", about, on_pick=picked, picked=row, height=212)
    _side_by_side(selected, listed.iloc[row])


def _side_by_side(selected: Selection, query: pd.Series) -> None:
    study, named = selected.study, roles(selected.study, selected.name)
    st.subheader(f"“{as_typed(' '.join(query['Query'].split()))}”", anchor=False)
    st.html(_STYLE)
    hits = Hits.of(study).frame
    hits = hits[(hits["query"] == query.name) & hits["result"].isin(named.values())]
    if selected.picked is not None:
        hits = hits[(hits["result"] != selected.name) | (hits["score"] >= selected.picked)]
    for column, (role, name) in zip(st.columns(len(named)), named.items(), strict=True):
        column.markdown(f"**{role}**: nDCG@10 {query[role]:.3f}  \n:gray[:small[{as_typed(name)}]]")
        lines = "".join(_line(hit) for _, hit in hits[hits["result"] == name].iterrows())
        column.html(f'<ol class="hits">{lines}</ol>')
    marked = "is relevant" if Setting.of(study).judged else "is in the newest model's top ten"
    about = f"A hit with ✓ {marked}. Its cosine and its id follow it."
    if selected.picked is not None:
        about += f" The map's hits below {selected.picked:g} are left out."
    table_downloads(hits.drop(columns="query"), "hits", about)


def _line(hit: pd.Series) -> str:
    text = escape(hit["text"][:_SHOWN_CHARACTERS])
    if len(hit["text"]) > _SHOWN_CHARACTERS:
        text += "…"
    kind, mark = ("relevant", "✓ ") if hit["grade"] > 0 else ("", "")
    return (
        f'<li class="{kind}" title="{escape(hit["text"])}">{hit["rank"]}. {mark}{text} '
        f"<small>{hit['score']:.3f} · {escape(hit['doc_id'])}</small></li>"
    )
