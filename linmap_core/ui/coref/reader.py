"""Reader: a document with its mentions coloured by predicted cluster, and its wrong links."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linmap_core.plots.theme import SERIES
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref.links import FALSE_LINK, MISSED_LINK
from linmap_core.tasks.coref.reading import matches, pieces_of, search
from linmap_core.tasks.coref.views import Documents, scored_mentions
from linmap_core.ui import selection
from linmap_core.ui.controls import paged, text_box
from linmap_core.ui.coref.clusters import (
    LINK_TERMS,
    clustered_names,
    errors_of,
    labels_of,
    pick_cluster,
    pick_cut,
    selected_mention,
    touching,
)
from linmap_core.ui.coref.mentions import (
    in_sentence,
    linked_html,
    mention_rows,
    pair_rows,
    reader_href,
)
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed

_MARKS = {FALSE_LINK: "false", MISSED_LINK: "missed"}
_KEY = (
    '<small><span class="mention" style="--colour:{}">Colour and number</span>: a predicted '
    'cluster. <span class="mention alone">Grey</span>: a mention that stands alone.{}</small>'
)
_ERROR_KEY = (
    ' <span class="false">Wavy</span>: a false link. <span class="missed">Dashed</span>: a missed '
    "link."
)
_SIDE_ROWS = 6


def render(study: Study) -> None:
    """The document, beside it the search's hits and the selected cluster, and below its errors."""
    names = clustered_names(study)
    if not names:
        st.info("The reader needs a model's clusters. Run the study with --models.")
        return
    items, texts = scored_mentions(study), Documents.of(study).texts
    # New text opens on the clusters that its predictions hold.
    leader = None if "cluster" in items else study.leader("learned", "native")
    with st.container(horizontal=True, vertical_alignment="center"):
        first = st.container(horizontal=True, width="content")
        cut = pick_cut(study, names, leader.name if leader else None)
        members = pick_cluster(study, cut)
    doc_id = _open_document(items, texts, members)
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    first.selectbox("Document", texts, width=220, **selection.control("document", doc_id), **hidden)
    here = (items["doc_id"] == doc_id).to_numpy()
    errors = touching(errors_of(study, cut), here) if "cluster" in items else None

    text, side = st.columns([3, 2], gap="medium")
    with side:
        query = text_box("Search", "word", placeholder="Search every sentence", **hidden)
        if query.strip():
            _hits(study, query)
        _cluster(items, members)
    with text:
        labels = labels_of(study, cut)
        several = labels[here][np.bincount(labels)[labels[here]] > 1]
        st.markdown(
            as_typed(
                f"{cut} links {len(several):,} of this document's {here.sum():,} mentions to "
                "others. Click one for its cluster."
            )
        )
        article = _article(
            texts[doc_id], items, np.flatnonzero(here), labels, errors, members, query
        )
        linked_html(article + _KEY.format(SERIES[0], _ERROR_KEY * (errors is not None)), "article")
    if errors is not None and len(errors):
        st.subheader(f"Wrong links of this document: {len(errors):,}", anchor=False)
        st.caption(LINK_TERMS)
        rows = st.container()
        page = errors[paged(len(errors))]
        notes = page["error"] + page["score"].map(" at {:.3f}".format)
        with rows:
            pair_rows(study, cut.name, page.assign(Error=notes), {"Error": 16})


def _open_document(items: pd.DataFrame, texts: dict[str, str], members: Array | None) -> str:
    if (asked := selection.current().document) in texts:
        return asked
    mention = selected_mention(items)
    if mention is None:
        mention = 0 if members is None else int(members.argmax())
    return str(items["doc_id"].iloc[mention])


def _article(
    text: str,
    items: pd.DataFrame,
    rows: Array,
    labels: Array,
    errors: pd.DataFrame | None,
    members: Array | None,
    query: str,
) -> str:
    """`rows` are the document's mentions. A tag after each holds its cluster's number."""
    sizes, clicked = np.bincount(labels), selected_mention(items)
    shared = dict.fromkeys(label for label in labels[rows] if sizes[label] > 1)
    colours = {label: SERIES[place % len(SERIES)] for place, label in enumerate(shared)}
    marks: dict[int, set[str]] = {row: set() for row in rows}
    for link in () if errors is None else errors.to_dict("records"):
        for end in marks.keys() & {link["first"], link["second"]}:
            marks[end].add(link["error"])

    def anchor(row: int, kind: str, content: str, marked: list[int]) -> str:
        label, wrong = labels[row], sorted(set().union(*(marks[at] for at in marked)))
        states = {"alone": label not in colours, "here": row == clicked}
        states["chosen"] = members is not None and members[row]
        classes = [kind, *(_MARKS[error] for error in wrong), *filter(states.get, states)]
        style = f' style="--colour:{colours[label]}"' if label in colours else ""
        title = f"Cluster {label}, {sizes[label]:,} mention{'s' * int(sizes[label] > 1)}"
        return (
            f'<a href="{reader_href(item=items.index[row], cluster="")}"{style} '
            f'class="{" ".join(classes)}" title="{". ".join([title, *wrong])}">'
            f"{content}</a>"
        )

    spans = list(zip(items["start"].iloc[rows], items["end"].iloc[rows], strict=True))
    parts, count = [], len(rows)
    found = "found here" if clicked not in marks else "found"
    for piece in pieces_of(text, spans + matches(text, query)):
        html, within = escape(piece.text), [rows[n] for n in piece.within if n < count]
        if len(within) < len(piece.within):
            html = f'<span class="{found}">{html}</span>'
        parts.append(anchor(within[0], "mention", html, within) if within else html)
        ended = (rows[n] for n in piece.closes if n < count)
        parts += [
            anchor(row, "tag", str(labels[row]), []) for row in ended if labels[row] in colours
        ]
    return f'<article dir="auto">{"".join(parts)}</article>'


@per_study
def _search(study: Study, query: str) -> pd.DataFrame:
    return search(Documents.of(study).texts, query)


def _hits(study: Study, query: str) -> None:
    hits, rows = _search(study, query), st.container()
    page = hits[paged(len(hits), _SIDE_ROWS, "hits")]
    with rows:
        st.markdown(f"**Sentences that hold it: {len(hits):,}**")
        cells = [
            [in_sentence(hit, reader_href(document=hit["doc_id"]))] for _, hit in page.iterrows()
        ]
        mention_rows({}, cells, "hits")


def _cluster(items: pd.DataFrame, members: Array | None) -> None:
    if members is None:
        st.caption(
            "The cluster that you click is listed here, with its mentions in every document."
        )
        return
    own, rows = items[members], st.container()
    page = own[paged(len(own), _SIDE_ROWS, "members")]
    counts = {"Mentions": len(own), "documents": own["doc_id"].nunique()}
    counts |= {"gold clusters": own["cluster"].nunique()} if "cluster" in own else {}
    with rows:
        st.markdown(f"**{', '.join(f'{what}: {count:,}' for what, count in counts.items())}**")
        mention_rows({}, [[in_sentence(item)] for _, item in page.iterrows()], "members")
