"""Semantic change: the ranked words, and the evidence for any one of them."""

from typing import Any

import pandas as pd
import streamlit as st

from linmap_core.evaluation.metrics import shown, shown_interval
from linmap_core.study import Study
from linmap_core.tasks.change import plots
from linmap_core.tasks.change.options import WORD2VEC
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import pair_frequency
from linmap_core.tasks.change.views import (
    Changes,
    Choices,
    MissingTargets,
    Timeline,
    opens_by_excess,
    pair_scores,
    ranked_words,
    readable,
)
from linmap_core.ui import selection
from linmap_core.ui.change import word as word_view
from linmap_core.ui.controls import choice, switch
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import chart, table

SHOWN = 18
_ORDERS = {"Furthest beyond noise": "excess", "Most changed": "rank", "Least changed": "stable"}
_ranking = per_study(ranked_words)


def render(study: Study) -> None:
    st.write("These words moved most between two periods. Click one, or type any, to see how.")
    left, right = st.columns([11, 9], gap="medium")
    controls = st.container(horizontal=True)
    with controls:
        name = choice("Method", Changes.of(study).names, "ranking", study.display.primary)
    with left, st.container(horizontal=True):
        pair = pick_pair(study, label_visibility="collapsed", width=220)
        words = _ranking(study, name, pair)
        view = switch("View", _views(words), "words_view", label_visibility="collapsed")
    with controls:
        words = _ordered(words)
        words = _one_page(words) if view == "Words" else words
    method = Choices.of(study, name).map or next((m.method for m in study.maps.values()), "")
    with right:
        word = word_view.pick(study, words.index[0] if len(words) else "")
        if word:
            word_view.figure(study, word, method)
    with left:
        _ranked(study, name, pair, words, view, word)
    if word:
        word_view.scores_and_sentences(study, word, name)
    if len(missing := MissingTargets.of(study).frame):
        st.subheader("Targets with no score", anchor=False)
        caption = "Absent from a period, or too rare for a vector. They are left out, not scored 0."
        table(missing.rename(columns=str.capitalize), "missing", caption)


def pick_pair(study: Study, **settings: Any) -> PeriodPair:
    """The selected source and target, or else the pair that release 0.1.0's links name."""
    pairs, held = {str(pair): pair for pair in Timeline.of(study).pairs}, selection.current()
    asked = str(PeriodPair(held.source, held.target)), st.query_params.get("periods", "")
    st.session_state["pair"] = name = next((a for a in asked if a in pairs), list(pairs)[-1])

    def picked() -> None:
        pair = pairs[st.session_state["pair"]]
        selection.select(source=pair.earlier, target=pair.later)

    if len(pairs) > 1:
        st.selectbox("Periods", pairs, key="pair", on_change=picked, **settings)
    return pairs[name]


def _views(words: pd.DataFrame) -> list[str]:
    optional = {"Gold": "gold", "Noise": "uses_earlier"}
    return ["Words", *(view for view, column in optional.items() if column in words), "Table"]


def _ordered(words: pd.DataFrame) -> pd.DataFrame:
    orders = [order for order, column in _ORDERS.items() if column != "excess" or column in words]
    default = orders[0] if opens_by_excess(words) else "Most changed"
    order = _ORDERS[choice("Order", orders, "order", default)]
    if order == "excess":
        return words.sort_values("excess", ascending=False)
    return words[::-1] if order == "stable" else words


def _ranked(
    study: Study, name: str, pair: PeriodPair, words: pd.DataFrame, view: str, word: str
) -> None:
    if words.empty:
        st.info("No word has a score in these two periods. Choose another pair.")
    elif view == "Gold":
        figure = plots.against_gold(words, Timeline.of(study).gold_measures)
        chart(figure, "against-gold", _agreement(study, name, pair), word_view.clicked)
    elif view == "Noise":
        uses = pair_frequency(words["uses_earlier"], words["uses_later"])
        caption = "Rare words seem to move even when the periods are shuffled."
        chart(plots.against_frequency(words.assign(uses=uses)), "noise", caption, word_view.clicked)
    elif view == "Table":
        _table(words)
    else:
        caption = _bars(Choices.of(study, name), words)
        chart(plots.ranked_words(words, word), "ranked", caption, word_view.clicked)


def _one_page(words: pd.DataFrame) -> pd.DataFrame:
    total = len(words)
    start = choice(
        "Words shown",
        range(0, total or 1, SHOWN),
        "from",
        format_func=lambda n: f"{n + 1:,} to {min(n + SHOWN, total):,} of {total:,}",
    )
    return words.iloc[start : start + SHOWN]


def _table(words: pd.DataFrame) -> None:
    frame = readable(words)

    def selected() -> None:
        if cells := st.session_state["table_words"]["selection"]["cells"]:
            word_view.clicked([frame["Word"].iloc[cells[0][0]]])

    table(frame, "words", on_select=selected, selection_mode="single-cell", height=plots.HEIGHT)


def _bars(choices: Choices, words: pd.DataFrame) -> str:
    lines = "span the runs" if choices.model == WORD2VEC else "are 95% intervals over usages"
    noise = "Grey is noise: how far words seem to move when texts are dealt to periods at random. "
    return noise * ("excess" in words) + f"Lines {lines}." * ("low" in words)


def _agreement(study: Study, name: str, pair: PeriodPair) -> str:
    score = pair_scores(study, name).get(str(pair))
    if not score or score.spearman is None:
        return "Too few gold words for a correlation."
    bounds = f" ({shown_interval('spearman', score.bounds)})" if score.bounds else ""
    among = f"on {score.scored} of {score.scored + len(score.missing)} words"
    return f"Spearman {shown('spearman', score.spearman)}{bounds}, {among}."
