"""What the cognate pages share: the system to open on, its threshold, and lists of its pairs."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.study.search import rows_holding
from linmap_core.tasks.cognates.feature_sets import system_name
from linmap_core.tasks.cognates.views import PairFeatures, ScoredPairs
from linmap_core.ui import selection
from linmap_core.ui.controls import text_box
from linmap_core.ui.widgets import table

DIRECTIONS = (
    "Each pair is scored with either language's word first. A direction with a star had a "
    "classifier of its own, trained on that direction alone."
)


def opening_system(study: Study, parameter: str, feature_set: str = "") -> str:
    """The classifier of the feature set that this parameter of the address names, or the leader."""
    wanted = st.query_params.get(parameter, feature_set)
    kinds = st.query_params.get("classifier", ""), "logistic", "network"
    names, leader = [result.name for result in study.results], study.leader("learned")
    found = [name for kind in kinds if (name := system_name(wanted, kind)) in names]
    return found[0] if found else leader.name if leader else names[0]


def word_filter(pairs: ScoredPairs) -> Array:
    """A search box for the selected word, and the pairs that it lets through."""
    typed = text_box("Word", "word", placeholder="A word or a gloss")
    return rows_holding(pairs.frame[["first", "second", "gloss_first", "gloss_second"]], typed)


def moved_threshold(study: Study, name: str) -> float | None:
    """The selected threshold, with a way back, or None if it is the result's own."""
    threshold, basis = selection.threshold(study, name)
    if basis != selection.PICKED or threshold is None:
        return None
    st.button(
        f"Threshold {threshold:g}, {basis}. Reset",
        icon=":material/undo:",
        type="tertiary",
        on_click=lambda: selection.select(threshold=None),
    )
    return threshold


def list_pairs(study: Study, rows: Array, scores: Mapping[str, Array], name: str) -> None:
    """The pairs in the mask `rows`. Those that the first of `scores` is surest of come first."""
    pairs = ScoredPairs.of(study).frame
    if not rows.any():
        st.success("There is no such pair.")
        return
    glosses = zip(pairs["gloss_first"], pairs["gloss_second"], strict=True)
    frame = pd.DataFrame(
        {"First": pairs["first"], "Second": pairs["second"]}
        | {"IPA": pairs["ipa_first"] + "  ~  " + pairs["ipa_second"]}
        | {"Gloss": [a if a == b else f"{a or '?'} ~ {b or '?'}" for a, b in glosses]}
        | {"Type": pairs["pair_type"], "Direction": pairs["direction"]}
        | dict(scores)
    )
    doubt = (pairs["label"] - next(iter(scores.values())))[rows].abs()
    order = doubt.sort_values(ascending=False, kind="stable").index
    caption = f"{len(order):,} pairs. Each system's score is a probability or a cosine."
    table(frame.join(PairFeatures.of(study).frame).loc[order].round(3), name, caption, height=300)
