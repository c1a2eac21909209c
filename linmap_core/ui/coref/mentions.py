"""Mentions shown in their sentences. A click on one opens it in the reader."""

from html import escape
from importlib.resources import files

import pandas as pd
import streamlit as st

from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.excerpts import marked
from linmap_core.tasks.coref.views import Mentions
from linmap_core.ui import address, selection

_STYLE = files(__package__).joinpath("mentions.css").read_text("utf-8")
# The links are real, for a new tab. A plain click follows one without loading the app again.
_SCRIPT = (
    address.FOLLOW_SCRIPT
    + """
export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".mentions");
  root.onclick = (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(link.href);
  };
  if (root.shown === data) return;
  root.innerHTML = root.shown = data;
  const text = root.querySelector("article");
  const place = text?.querySelector(".picked") ?? text?.querySelector(".found");
  if (place) text.scrollTop = place.offsetTop - text.clientHeight / 2;
}
"""
)


def reader_href(**fields: object) -> str:
    """The reader's address with these fields of the selection changed, for an `href`."""
    return escape(address.href("reader", selection.link(**fields)))


def in_sentence(item: pd.Series, href: str, is_picked: bool = False) -> str:
    """A row of `Mentions` or a search hit as HTML. Its words link to `href`."""
    text, left, right = item["context"], item["left"], item["right"]
    before, words, after = map(escape, (text[:left], text[left:right], text[right:]))
    link = f'<a href="{href}" title="Open in the reader">'
    mark = '<mark class="picked">' if is_picked else "<mark>"
    source = f"<small>{escape(item['doc_id'])}</small>"
    return f"{before}{link}{mark}{words}</mark></a>{after} {link}{source}</a>"


def with_sentences(study: Study, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs for a download, with each of their mentions marked in its sentence."""
    items = Mentions.of(study).frame
    sentences = {f"{end}_sentence": marked(items.iloc[pairs[end]]) for end in ("first", "second")}
    return pairs.assign(**sentences)


def mention_rows(widths: dict[str, int], rows: list[list[str]], key: str = "mentions") -> None:
    """A table of HTML cells. `widths` gives each heading its percentage."""
    head = "".join(f'<th style="width:{width}%">{name}</th>' for name, width in widths.items())
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    linked_html(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>", key)


def pair_rows(
    selected: Selection, pairs: pd.DataFrame, notes: tuple[str, int, list[str]] | None = None
) -> None:
    """`pairs` has the positions `first` and `second`. The reader opens on the `selected` result.

    `notes` are the heading, the width and the HTML cells of a column before the two mentions.
    """
    items = Mentions.of(selected.study).frame

    def cell(at: int) -> str:
        href = reader_href(result=selected.name, item=at, cluster=None)
        return in_sentence(items.iloc[at], href, is_picked=at == selected.item)

    rows = [[cell(a), cell(b)] for a, b in zip(pairs["first"], pairs["second"], strict=True)]
    widths = {}
    if notes:
        heading, width, cells = notes
        widths[heading] = width
        rows = [[note, *row] for note, row in zip(cells, rows, strict=True)]
    half = (100 - sum(widths.values())) // 2
    mention_rows(widths | {"One mention": half, "The other": half}, rows, "pairs")


def linked_html(html: str, key: str) -> None:
    """HTML in the styles of `mentions.css`. Users' text in it must be escaped."""
    component = st.components.v2.component(
        "linmap_mentions", html='<div class="mentions"></div>', css=_STYLE, js=_SCRIPT
    )
    component(key=key, data=html)
