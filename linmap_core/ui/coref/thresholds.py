"""Below the slider: the thesis's table, and the predicted clusters."""

from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from linmap_core.plots.thresholds import scores_at
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.paper import cluster_table
from linmap_core.tasks.coref.predictions import clusters_as_conll
from linmap_core.tasks.coref.views import Mentions, scored_mentions
from linmap_core.ui import selection
from linmap_core.ui.controls import paged, switch
from linmap_core.ui.coref.clusters import counted, labels_of, per_clustering
from linmap_core.ui.coref.mentions import in_sentence, mention_rows, reader_href
from linmap_core.ui.shared import thresholds
from linmap_core.ui.widgets import as_typed, table

_AT_THE_LINE, _THESIS = "The line's threshold", "The thesis's three"


def render(study: Study) -> None:
    """The shared slider, and under it the tables of coreference."""
    selected = thresholds.slider(study)
    if selected is None:
        return
    if switch("Threshold", [_AT_THE_LINE, _THESIS], "at", label_visibility="collapsed") == _THESIS:
        _thesis_table(study)
    else:
        thresholds.every_result(selected)
    _clusters(selected)


def _thesis_table(study: Study) -> None:
    assert study.presentation.slider
    marks = study.presentation.slider.marks["thesis"]
    *others, last = marks
    st.subheader(f"Every result at {', '.join(map(str, others))} and {last}", anchor=False)
    frame = pd.concat([scores_at(study, t).assign(Threshold=t) for t in marks])
    singletons = "count" if study.settings["singletons"] else "are left out"
    caption = (
        f"The thesis's fixed thresholds. Home has the scores to report. Singletons {singletons}."
    )
    table(frame[["Threshold", *frame.columns.drop("Threshold")]], "thesis-table", caption)


def _clusters(selected: Selection) -> None:
    study, labels = selected.study, labels_of(selected)
    st.subheader(as_typed(f"Clusters of {selected.title}"), anchor=False)
    files: dict[str, tuple[str, Selection | None]] = {
        "Clusters as CoNLL": (f"clusters_{selected.file_stem}.conll", selected)
    }
    if Mentions.of(study).has_gold:
        files["Gold as CoNLL"] = "gold.conll", None
    with st.container(horizontal=True):
        for label, (name, clustered) in files.items():
            content, icon = partial(clusters_as_conll, study, clustered), ":material/download:"
            st.download_button(label, content, name, "text/plain", on_click="ignore", icon=icon)
    summary = _summary(selected)
    if summary.empty:
        st.info("Every mention is alone at this threshold. Lower it to see clusters.")
        return
    numbers = summary["Cluster"].tolist()
    holding = labels.get(selected.item) if selected.item is not None else None
    row = numbers.index(holding) if holding in numbers else 0

    def picked(row: int) -> None:
        selection.select(item=(labels == numbers[row]).idxmax(), cluster=None, page=None)

    alone = counted(int((labels.value_counts() == 1).sum()), "mention")
    caption = f"The largest first. Click one to read it. Alone, and not listed: {alone}."
    table(summary, "clusters", caption, on_pick=picked, picked=row, height=250)
    _list_mentions(selected, scored_mentions(study)[labels == numbers[row]])


def _list_mentions(selected: Selection, members: pd.DataFrame) -> None:
    place, has_gold = st.container(), "cluster" in members
    rows = []
    for position, item in members[paged(len(members))].iterrows():
        href = reader_href(result=selected.name, item=position, cluster=None)
        cells = [in_sentence(item, href, is_picked=position == selected.item)]
        rows.append([*cells, escape(item["cluster"])] if has_gold else cells)
    with place:
        mention_rows({"Mention": 75, "Gold cluster": 25} if has_gold else {}, rows)


@per_clustering
def _summary(selected: Selection) -> pd.DataFrame:
    return cluster_table(selected.study, labels_of(selected))
