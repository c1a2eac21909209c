"""Below the slider: the thesis's table, and the predicted clusters."""

from collections import Counter
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from linmap_core.plots.scored_space import ScoredSpace, has_mixed
from linmap_core.plots.slider import slider_of, sweep_labels
from linmap_core.study import Study
from linmap_core.tasks.coref.links import clusters_as_conll
from linmap_core.tasks.coref.views import Mentions, scored_mentions, tree_of
from linmap_core.ui import selection
from linmap_core.ui.controls import switch
from linmap_core.ui.coref.mentions import in_sentence, mention_rows
from linmap_core.ui.shared import thresholds
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import table

_MOST_CLUSTERS, _MOST_MENTIONS = 2000, 40


def render(study: Study) -> None:
    """The shared slider, and under it the tables of coreference."""
    thresholds.render(study, _on_release)


def _on_release(study: Study, threshold: float, labels: list[str]) -> None:
    st.subheader(f"Every space at {threshold:g}", anchor=False)
    marks = slider_of(study).marks["thesis"]
    at = switch(
        "Threshold", ["The slider's", "The thesis's three"], "at", label_visibility="collapsed"
    )
    frame = thresholds.table_at(study, threshold)
    if at != "The slider's":
        parts = [thresholds.table_at(study, t).assign(Threshold=t) for t in marks]
        frame = pd.concat(parts).filter(["Threshold", *frame.columns])
    counted = "count" if study.settings["singletons"] else "are left out"
    caption = f"Picked on test, unlike the scores on Home. Singletons {counted}."
    table(frame, "thesis-table", caption)
    space = thresholds.leading_space(study, labels)
    _clusters(study, space, space.stop(threshold))


def _clusters(study: Study, space: ScoredSpace, threshold: float) -> None:
    def picked() -> None:
        own = ScoredSpace.labelled(study, st.session_state["clustered_space"])
        mode = "mapped" * (has_mixed(study, own.name) and not own.mixed)
        selection.select(**selection.place_of(study, own.name), mode=mode)

    st.subheader(f"Predicted clusters at {threshold:g}", anchor=False)
    own = partial(clusters_as_conll, study, space.name, threshold, mixed=space.mixed)
    files = {"Clusters as CoNLL": ("clusters.conll", own)}
    if Mentions.of(study).has_gold:
        files["Gold as CoNLL"] = "gold.conll", partial(clusters_as_conll, study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.session_state["clustered_space"] = space.label
        st.selectbox("Space", sweep_labels(study), key="clustered_space", on_change=picked)
        for label, (name, content) in files.items():
            icon = ":material/download:"
            st.download_button(label, content, name, "text/plain", on_click="ignore", icon=icon)
    items, summary = _summary(study, space.name, space.mixed, threshold)
    alone = int((items.groupby("predicted").size() == 1).sum())
    if summary.empty:
        st.info("Every mention is alone at this threshold. Lower it to see clusters.")
        return
    caption = f"The largest first. Select one to read it. {alone:,} mentions stand alone."
    event = table(
        summary, "clusters", caption, on_select="rerun", selection_mode="single-row", height=250
    )
    row = min(next(iter(event.selection.rows), 0), len(summary) - 1)
    members = items[items["predicted"] == summary["Cluster"].iloc[row]]
    gold = "cluster" in items
    mention_rows(
        {"Mention": 80, "Gold cluster" * gold: 20},
        [
            [in_sentence(item), escape(item["cluster"]) if gold else ""]
            for _, item in members.head(_MOST_MENTIONS).iterrows()
        ],
    )
    if len(members) > _MOST_MENTIONS:
        st.caption(f"The first {_MOST_MENTIONS} of {len(members):,} mentions.")


@per_study
def _summary(
    study: Study, name: str, mixed: bool, threshold: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    items = scored_mentions(study).assign(predicted=tree_of(study, name, mixed).cut(threshold))
    sizes = items["predicted"].value_counts()
    sizes = sizes[sizes > 1].head(_MOST_CLUSTERS)
    groups, labels = items.groupby("predicted"), items["label"].to_numpy()
    summary = pd.DataFrame({"Cluster": sizes.index, "Mentions": sizes.to_numpy()})
    for heading, column in (("Documents", "doc_id"), ("Gold clusters", "cluster")):
        if column in items:
            summary[heading] = groups[column].nunique()[sizes.index].to_numpy()
    summary["Words"] = [
        ", ".join(f"{word} ×{n}" for word, n in Counter(labels[groups.indices[c]]).most_common(6))
        for c in sizes.index
    ]
    return items, summary
