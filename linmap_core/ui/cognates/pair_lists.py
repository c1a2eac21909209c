"""What the cognate pages share: a search box, and lists of pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linmap_core.spaces import Array
from linmap_core.study import Selection
from linmap_core.study.search import rows_holding
from linmap_core.tasks.cognates.views import PairFeatures, ScoredPairs
from linmap_core.ui.controls import paged, text_box
from linmap_core.ui.widgets import table_downloads

_SEARCHED = ["first_label", "second_label", "gloss_first", "gloss_second"]


def word_filter(pairs: ScoredPairs, **settings: Any) -> Array:
    """A search box for the selected word, and the pairs that it lets through."""
    typed = text_box("Word", "word", placeholder="A word or a gloss", **settings)
    return rows_holding(pairs.frame[_SEARCHED], typed)


def list_pairs(systems: Sequence[Selection], rows: Array, name: str) -> None:
    """The pairs in the mask `rows`. Those furthest from the first system's cut come first."""
    if not rows.any():
        st.success("There is no such pair.")
        return
    study = systems[0].study
    scored = ScoredPairs.of(study)
    pairs = scored.frame
    glosses = zip(pairs["gloss_first"], pairs["gloss_second"], strict=True)
    frame = pd.DataFrame(
        {
            "First": pairs["first_label"],
            "Second": pairs["second_label"],
            "IPA": pairs["ipa_first"] + "  ~  " + pairs["ipa_second"],
            "Gloss": [a if a == b else f"{a or '?'} ~ {b or '?'}" for a, b in glosses],
            **{system.name: scored.scores(system.name) for system in systems},
            "Type": pairs["pair_type"],
            "Direction": pairs["direction"],
        }
    )
    margins = np.abs(scored.scores(systems[0].name) - systems[0].cuts())
    order = pd.Series(margins)[rows].sort_values(ascending=False, kind="stable").index
    listed = frame.join(PairFeatures.of(study).frame.astype(float)).loc[order].round(3)
    caption = f"{len(order):,} pairs, with each system's score and the features."
    paged_table(listed, name, caption)


def paged_table(frame: pd.DataFrame, name: str, caption: str) -> None:
    """A page of the rows, whose number is in the address. The downloads hold every page."""
    shown = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = paged(len(frame))
        table_downloads(frame, name, caption)
    shown.dataframe(frame[rows], hide_index=True, placeholder="", height="content")
