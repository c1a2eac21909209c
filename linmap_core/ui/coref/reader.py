"""Reader: a document with its mentions coloured by predicted cluster, and its wrong links."""

from collections import defaultdict
from html import escape

import pandas as pd
import streamlit as st

from linmap_core.plots.theme import SERIES
from linmap_core.study import Selection, Study
from linmap_core.study.search import spans_of
from linmap_core.tasks.coref.excerpts import pieces_of, search
from linmap_core.tasks.coref.views import Documents, Mentions, scored_mentions
from linmap_core.tasks.coref.wrong_links import FALSE_LINK, MISSED_LINK
from linmap_core.ui import address, selection
from linmap_core.ui.controls import paged, showing, text_box
from linmap_core.ui.coref.clusters import (
    LINK_TERMS,
    clustered_names,
    counted,
    errors_of,
    labels_of,
    pick_cluster,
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

_ERROR_CLASSES = {FALSE_LINK: "false", MISSED_LINK: "missed"}
_KEY = (
    f'<span class="mention" style="--colour:{SERIES[0]}">Colour and number</span>: a predicted '
    'cluster. <span class="mention alone">Grey</span>: a mention that stands alone. '
    '<span class="mention alone picked">Framed</span>: the selected mention.'
)
_ERROR_KEY = (
    '<span class="false">Wavy</span>: a false link. <span class="missed">Dashed</span>: a missed '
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
    with st.container(horizontal=True, vertical_alignment="center"):
        first = st.container(horizontal=True, width="content")
        selected = selection.pick(study, names, width=300, label_visibility="collapsed")
        members = pick_cluster(selected)
    doc_id = _open_document(selected, members)
    box = showing("open_document", doc_id, lambda name: address.update(document=name, hit=None))
    first.selectbox("Document", texts, width=220, label_visibility="collapsed", **box)
    here = items[items["doc_id"] == doc_id]
    errors = touching(errors_of(selected), here.index)

    text, side = st.columns([3, 2], gap="medium")
    with side:
        hint = "Search every sentence"
        if query := text_box("Search", "word", placeholder=hint, label_visibility="collapsed"):
            _list_hits(study, query, doc_id)
        _list_cluster(selected, members)
    with text:
        labels = labels_of(selected)
        linked = int(labels.duplicated(keep=False)[here.index].sum())
        sentence = (
            f"{selected.title} links {linked:,} of this document's {len(here):,} mentions to "
            "others. Click one for its cluster."
        )
        st.markdown(as_typed(sentence))
        key = f"{_KEY} {_ERROR_KEY}" if "cluster" in items else _KEY
        article = _article(selected, texts[doc_id], here, errors, members, query)
        linked_html(f"{article}<small>{key}</small>", "article")
    if len(errors):
        _list_errors(selected, errors)


def _open_document(selected: Selection, members: pd.Index | None) -> str:
    """The document that the address names, or else that of the selection, or else the first."""
    doc_ids = scored_mentions(selected.study)["doc_id"]
    if (doc_ids == address.get("document")).any():
        return address.get("document")
    if selected.item in doc_ids.index:
        return str(doc_ids[selected.item])
    return str(doc_ids.iloc[0] if members is None else doc_ids[members[0]])


def _article(
    selected: Selection,
    text: str,
    mentions: pd.DataFrame,
    errors: pd.DataFrame,
    members: pd.Index | None,
    query: str,
) -> str:
    """The document as HTML. A tag after each of its `mentions` holds its cluster's number."""
    labels, rows = labels_of(selected), mentions.index.tolist()
    sizes = labels.value_counts()
    shared = [label for label in labels[rows].unique() if sizes[label] > 1]
    colours = {label: SERIES[place % len(SERIES)] for place, label in enumerate(shared)}
    wrong: dict[int, set[str]] = defaultdict(set)
    for first, second, error in errors[["first", "second", "error"]].itertuples(index=False):
        wrong[first].add(error)
        wrong[second].add(error)

    def anchor(row: int, kind: str, content: str, within: list[int]) -> str:
        """A link to the mention `row`, with the marks of all the mentions that it lies `within`."""
        label, faults = labels[row], sorted({error for at in within for error in wrong[at]})
        states = {
            "alone": label not in colours,
            "chosen": members is not None and row in members,
            "picked": selected.item in within,
        }
        classes = [kind, *(_ERROR_CLASSES[error] for error in faults)]
        classes += [state for state, holds in states.items() if holds]
        style = f' style="--colour:{colours[label]}"' if label in colours else ""
        title = ". ".join([f"Cluster {label}, {counted(sizes[label], 'mention')}", *faults])
        href = _href_here(item=row, cluster=None)
        return f'<a href="{href}"{style} class="{" ".join(classes)}" title="{title}">{content}</a>'

    spans, found = list(zip(mentions["start"], mentions["end"], strict=True)), spans_of(text, query)
    parts = []
    for piece in pieces_of(text, spans + found):
        html = escape(piece.text)
        within = [rows[n] for n in piece.within if n < len(rows)]
        if starts := [str(found[n - len(rows)][0]) for n in piece.within if n >= len(rows)]:
            marks = "found picked" if address.get("hit") in starts else "found"
            html = f'<span class="{marks}">{html}</span>'
        parts.append(anchor(within[0], "mention", html, within) if within else html)
        for row in (rows[n] for n in piece.closes if n < len(rows)):
            if labels[row] in colours:
                parts.append(anchor(row, "tag", str(labels[row]), []))
    return f'<article dir="auto">{"".join(parts)}</article>'


def _href_here(**changes: object) -> str:
    """A link within the reader, which leaves the list of hits on its page."""
    return reader_href(page_hits=address.get("page_hits"), **changes)


@per_study
def _search(study: Study, query: str) -> pd.DataFrame:
    return search(Documents.of(study).texts, query)


def _list_hits(study: Study, query: str, doc_id: str) -> None:
    """A click on a hit singles it out, and selects the mention that it lies in, if any."""
    hits, items, place = _search(study, query), scored_mentions(study), st.container()
    rows = []
    for _, hit in hits[paged(len(hits), _SIDE_ROWS, "hits")].iterrows():
        around = items[items["doc_id"] == hit["doc_id"]]
        around = around[(around["start"] <= hit["start"]) & (hit["start"] < around["end"])]
        item = (around["end"] - around["start"]).idxmin() if len(around) else None
        href = _href_here(document=hit["doc_id"], hit=hit["start"], item=item, cluster=None)
        is_picked = (hit["doc_id"], str(hit["start"])) == (doc_id, address.get("hit"))
        rows.append([in_sentence(hit, href, is_picked)])
    with place:
        st.markdown(f"**Sentences that hold it: {len(hits):,}**")
        mention_rows({}, rows, "hits")


def _list_cluster(selected: Selection, members: pd.Index | None) -> None:
    items = Mentions.of(selected.study).frame
    if members is None:
        if selected.item is None:
            st.caption("Click a mention to list its cluster here, across all documents.")
        else:
            st.info(as_typed(_unscored_note(items.iloc[selected.item])))
        return
    cluster, place = items.loc[members], st.container()
    counts = [counted(len(cluster), "mention"), counted(cluster["doc_id"].nunique(), "document")]
    if "cluster" in cluster:
        counts.append(counted(cluster["cluster"].nunique(), "gold cluster"))
    # The selected mention leads, so that it is in view however long the list is.
    is_selected = members == selected.item
    cluster = pd.concat([cluster[is_selected], cluster[~is_selected]])
    rows = [
        [in_sentence(item, _href_here(item=at, cluster=None), at == selected.item)]
        for at, item in cluster[paged(len(cluster), _SIDE_ROWS, "members")].iterrows()
    ]
    with place:
        st.markdown(f"**{', '.join(counts)}**")
        mention_rows({}, rows, "members")


def _unscored_note(item: pd.Series) -> str:
    return (
        f"The selected mention, “{item['label']}”, is in the {item['split']} split, and the reader "
        f"holds only the scored documents. Its sentence is: {item['context']}"
    )


def _list_errors(selected: Selection, errors: pd.DataFrame) -> None:
    st.subheader(f"Wrong links of this document: {len(errors):,}", anchor=False)
    st.caption(LINK_TERMS)
    place = st.container()
    page = errors[paged(len(errors))]
    notes = [f"{link.error} at {link.score:.3f}" for link in page.itertuples()]
    with place:
        pair_rows(selected, page, ("Error", 16, notes))
