"""Mentions shown in their sentences."""

from html import escape

import pandas as pd
import streamlit as st

_STYLE = """<style>
.mentions { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 0.93rem; }
.mentions th, .mentions td {
  text-align: left; vertical-align: top; padding: 6px 12px 6px 0; overflow-wrap: anywhere;
  border-bottom: 1px solid rgba(140, 140, 140, 0.25);
}
.mentions mark { background: rgba(230, 159, 0, 0.35); color: inherit; font-weight: 600; }
.mentions small { opacity: 0.65; white-space: nowrap; }
</style>"""


def in_sentence(item: pd.Series) -> str:
    text, left, right = item["context"], item["left"], item["right"]
    before, mention, after = map(escape, (text[:left], text[left:right], text[right:]))
    return f"{before}<mark>{mention}</mark>{after} <small>{escape(item['doc_id'])}</small>"


def mention_rows(widths: dict[str, int], rows: list[list[str]]) -> None:
    """A table of HTML cells. `widths` gives each heading its percentage."""
    head = "".join(f'<th style="width:{width}%">{name}</th>' for name, width in widths.items())
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    st.html(f'{_STYLE}<table class="mentions"><tr>{head}</tr>{body}</table>')
