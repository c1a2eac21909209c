"""Mentions shown in their sentences. A click on one opens it in the reader."""

from collections.abc import Mapping
from html import escape
from importlib.resources import files

import pandas as pd
import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.coref.views import scored_mentions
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
  const text = root.querySelector("article"), place = text?.querySelector(".here");
  if (place) text.scrollTop = place.offsetTop - text.clientHeight / 2;
}
"""
)


def reader_href(**fields: object) -> str:
    """The reader's address with these fields of the selection changed, for an `href`."""
    return escape(address.href("reader", selection.link(**fields)))


def in_sentence(item: pd.Series, href: str = "") -> str:
    """A row of `Mentions` as HTML. Its mention links to `href`, or else to itself in the reader."""
    text, left, right = item["context"], item["left"], item["right"]
    before, mention, after = map(escape, (text[:left], text[left:right], text[right:]))
    link = (
        f'<a href="{href or reader_href(item=item.name, cluster="")}" title="Open in the reader">'
    )
    source = f"<small>{escape(item['doc_id'])}</small>"
    return f"{before}{link}<mark>{mention}</mark></a>{after} {link}{source}</a>"


def mention_rows(widths: dict[str, int], rows: list[list[str]], key: str = "mentions") -> None:
    """A table of HTML cells. `widths` gives each heading its percentage."""
    head = "".join(f'<th style="width:{width}%">{name}</th>' for name, width in widths.items())
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    linked_html(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>", key)


def pair_rows(
    study: Study, name: str, pairs: pd.DataFrame, notes: Mapping[str, int] | None = None
) -> None:
    """`pairs` has the positions `first` and `second` among the scored mentions.

    The reader opens on the result `name`. `notes` names the columns of HTML that go before the two
    mentions, with their widths.
    """
    items, place, widths = (
        scored_mentions(study),
        selection.place_of(study, name),
        dict(notes or {}),
    )

    def cell(at: int) -> str:
        return in_sentence(items.iloc[at], reader_href(item=items.index[at], cluster="", **place))

    rows = [
        [*(pair[note] for note in widths), cell(pair["first"]), cell(pair["second"])]
        for pair in pairs.to_dict("records")
    ]
    half = (100 - sum(widths.values())) // 2
    mention_rows(widths | {"One mention": half, "The other": half}, rows, "pairs")


def linked_html(html: str, key: str) -> None:
    """HTML in the styles of `mentions.css`. Users' text in it must be escaped."""
    component = st.components.v2.component(
        "linmap_mentions", html='<div class="mentions"></div>', css=_STYLE, js=_SCRIPT
    )
    component(key=key, data=html)
