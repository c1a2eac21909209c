"""Semantic change: the ranked words, and the evidence for any one of them."""

import pandas as pd
import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.change import plots
from linmap_core.tasks.change.answers import opens_by_excess, readable
from linmap_core.tasks.change.options import WORD2VEC
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import pair_frequency
from linmap_core.tasks.change.views import (
    Changes,
    Choices,
    MissingTargets,
    Timeline,
    pair_scores,
    ranked_words,
)
from linmap_core.ui import address, selection
from linmap_core.ui.change import word as word_view
from linmap_core.ui.controls import choice, paged, showing, switch
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import chart, table

SHOWN = 18
_ORDERS = {"Furthest beyond noise": "excess", "Most changed": "rank", "Least changed": "stable"}
_ranking = per_study(ranked_words)


def render(study: Study) -> None:
    st.write("These words moved most between two periods. Click one, or type any, to see how.")
    left, right = st.columns([11, 9], gap="medium")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    name, pair = _selected(study)
    rankings, pairs = Changes.of(study).names, Timeline.of(study).pairs
    if len(rankings) > 1:
        box = showing("ranking", name, lambda other: _select(study, other, pair))
        controls.selectbox("Method", rankings, **box)
    with left, st.container(horizontal=True):
        if len(pairs) > 1:
            box = showing("periods", pair, lambda other: _select(study, name, other))
            st.selectbox("Periods", pairs, label_visibility="collapsed", width=220, **box)
        words = _ranking(study, name, pair)
        view = switch("View", _views(words), "words_view", label_visibility="collapsed")
    with controls:
        words = _ordered(words)
    if view == "Words":
        with controls:
            words = words.iloc[paged(len(words), SHOWN)]
    method = Choices.of(study, name).map or next((m.method for m in study.maps.values()), "")
    with right:
        word = word_view.pick(study, words.index[0] if len(words) else "")
        if word:
            word_view.figure(study, word, method)
    with left:
        _show_words(study, name, pair, words, view, word)
    if word:
        word_view.scores_and_sentences(study, word, name)
    if len(missing := MissingTargets.of(study).frame):
        st.subheader("Targets with no score", anchor=False)
        caption = "Absent from a period, or too rare for a vector. They are left out, not scored 0."
        table(missing.rename(columns=str.capitalize), "missing", caption)


def _selected(study: Study) -> tuple[str, PeriodPair]:
    """The ranking and its pair of periods. Most rankings have a result for each pair."""
    parts = [result for result in study.results if result.part_of]
    divided = {part.part_of for part in parts}
    whole = [name for name in Changes.of(study).names if name not in divided]
    result = selection.current(study, [*(part.name for part in parts), *whole]).result
    if result.part_of:
        return result.part_of, PeriodPair(result.source, result.target)
    pairs = Timeline.of(study).pairs
    return result.name, next((p for p in pairs if str(p) == address.get("periods")), pairs[-1])


def _select(study: Study, ranking: str, pair: PeriodPair) -> None:
    for result in study.results:
        if (result.part_of, result.source, result.target) == (ranking, *pair):
            selection.select(result=result.name, periods=None)
            return
    selection.select(result=ranking, periods=str(pair))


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


def _show_words(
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
        _table(words, word)
    else:
        caption = _marks_explained(Choices.of(study, name), words)
        chart(plots.ranking_chart(words, word), "ranked", caption, word_view.clicked)


def _table(words: pd.DataFrame, word: str) -> None:
    picked = int(words.index.get_indexer([word])[0]) if word in words.index else None

    def on_pick(row: int) -> None:
        selection.select(word=words.index[row])

    table(readable(words), "words", on_pick=on_pick, picked=picked, height=plots.HEIGHT)


def _marks_explained(choices: Choices, words: pd.DataFrame) -> str:
    sentences = []
    if "excess" in words:
        sentences.append(
            "Grey is noise: how far words seem to move when texts are dealt to periods at random."
        )
    if "low" in words:
        lines = "span the runs" if choices.model == WORD2VEC else "are 95% intervals over usages"
        sentences.append(f"Lines {lines}.")
    return " ".join(sentences)


def _agreement(study: Study, name: str, pair: PeriodPair) -> str:
    score = pair_scores(study, name).get(str(pair))
    if not score or score.spearman is None:
        return "Too few gold words for a correlation."
    metric = study.metric("spearman")
    bounds = f" ({metric.shown_interval(score.bounds)})" if score.bounds else ""
    among = f"on {score.scored} of {score.scored + len(score.missing)} words"
    return f"Spearman {metric.shown(score.spearman)}{bounds}, {among}."
