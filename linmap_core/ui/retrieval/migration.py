"""Migration: which way to go, what re-ranking adds, where a map fails, and what happens halfway."""

import streamlit as st

from linmap_core.study import Study
from linmap_core.tasks.retrieval import cutoffs, listings, plots
from linmap_core.tasks.retrieval.advice import UNKNOWN, plan_table
from linmap_core.tasks.retrieval.views import (
    INDEX,
    Advised,
    HitCounts,
    Learning,
    Parts,
    Reranking,
    Setting,
    Transition,
    best_map,
    rivals,
    ways,
)
from linmap_core.ui import selection
from linmap_core.ui.widgets import as_typed, chart, table, table_downloads

_WAYS = (
    "Convert the index: the old vectors go through the map once, and the new model's queries "
    "search them. Map the queries: the index stays, and each new query goes through the map."
)


def render(study: Study) -> None:
    """The advice, and the evidence for the selected map."""
    st.markdown(as_typed(study.finding))
    _offer(study)
    if not Setting.of(study).judged:
        st.info("Every score below counts the new model's own top ten as the relevant documents.")
    name = selection.pick(study, list(ways(study)), "The map in the charts", width=400).name
    # The advice, and so what it rests on, is for the oldest model and the newest.
    is_advised_change = best_map(study) in rivals(study, name)
    if is_advised_change and Reranking.find(study):
        _reranking(study, name)
    if is_advised_change and Parts.find(study):
        _parts(study, name)
    st.subheader("Every way, with its cost", anchor=False)
    table(plan_table(study, name), "ways", listings.PLANS_NOTE, height="content")
    _learning(study, name)
    _transition(study, name)


def _offer(study: Study) -> None:
    """The advised map. With no verdict there is none, and dev's choice is offered as that."""
    advised = Advised.of(study)
    name = best_map(study) if advised.action == UNKNOWN else advised.map
    if name is None:
        st.caption("This advice needs no map. The Maps page has every one that was fitted.")
        return
    way, label = ways(study)[name], "Download the advised map"
    use = "`linmap apply map.safetensors index.parquet --out new-index.parquet` converts the index."
    if way.converts != INDEX:
        use = '`linmap.load_map("map.safetensors").transform(vectors)` maps the new queries.'
    elif way.moves_both:
        use += " Every query then goes through the map's `prepare_target`."
    if advised.action == UNKNOWN:
        label = "Download the best map, which has no verdict"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            label,
            lambda: study.map(name).to_bytes(),
            "map.safetensors",
            on_click="ignore",
            type="secondary" if advised.action == UNKNOWN else "primary",
            icon=":material/download:",
        )
        st.caption(use)
    if Setting.of(study).cutoff is not None and HitCounts.find(study):
        cutoff = listings.old_cutoff(study)
        st.markdown(as_typed(cutoffs.carried_sentence(study, way.old, name, cutoff)))


def _reranking(study: Study, name: str) -> None:
    st.subheader("What re-ranking keeps, and what it costs", anchor=False)
    st.markdown(as_typed(listings.reranking_sentence(study, name)))
    left, right = st.columns(2, gap="medium")
    with left:
        about = "The new model embeds a query's first hits, and puts them in its own order."
        chart(plots.reranking_chart(study, name), "reranking", about)
    with right:
        about = "Each document is embedded when a query first finds it, and is then kept."
        chart(plots.cost_chart(study, name), "reranking-cost", about)


def _parts(study: Study, name: str) -> None:
    st.subheader("The worst part of the index", anchor=False)
    st.markdown(as_typed(listings.parts_sentence(study, name)))
    advised = Advised.of(study)
    reranked = ways(study)[name].old if advised.rerank and not advised.map else name
    about = f"{listings.PARTS_NOTE} The re-ranked hits are those of {as_typed(reranked)}."
    chart(plots.parts_chart(study, name, reranked), "parts", about)
    with st.expander("What the parts hold"):
        table(listings.parts_table(study, name), "parts-table", "Old, Mapped and New are nDCG@10.")


def _learning(study: Study, name: str) -> None:
    way = ways(study)[name]
    rows = Learning.of(study)[way]
    st.subheader("How many documents must be re-embedded?", anchor=False)
    st.markdown(as_typed(listings.learning_sentence(study, way, rows)))
    about = "A pair is a document with both its vectors. Each way has the method that dev chose."
    chart(plots.learning_chart(study, way, rows), "learning", f"{_WAYS} {about}")


def _transition(study: Study, name: str) -> None:
    way = ways(study)[name]
    rows = Transition.of(study)[way]
    st.subheader("While the index is part converted", anchor=False)
    st.markdown(as_typed(listings.transition_sentence(rows)))
    left, right = st.columns(2, gap="medium")
    with left:
        about = "Converted documents lose out above the diagonal, and crowd the rest out below it."
        chart(plots.lean_chart(rows), "lean", about)
    with right:
        by = next(rival for rival, its in rivals(study, name).items() if its.converts == INDEX)
        chart(plots.transition_chart(study, way, rows), "transition", f"By {as_typed(by)}.")
    offsets = (f"{r.offset:+.4f} at {r.share:.0%}" for r in rows.itertuples() if r.offset)
    about = "The offset is set on dev, so that each part gets its share of the hits"
    table_downloads(rows, "transition-table", f"{about}: {', '.join(offsets) or 'none is needed'}.")
