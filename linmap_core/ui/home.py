"""The home page: what survives the map in the open study, a tour of the evidence, every score."""

import re

import pandas as pd
import streamlit as st

from linmap_core.plots.scores import DAGGER, MOST_CHART_ROWS, ranked_rows, score_chart, score_table
from linmap_core.plots.survival import Survival, survival
from linmap_core.plots.terms import terms_of
from linmap_core.study import Study
from linmap_core.study.library import is_demo
from linmap_core.tasks.registry import task_of
from linmap_core.ui import address, selection
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import showing, toggle
from linmap_core.ui.page import pages_of
from linmap_core.ui.shell import show_caveats
from linmap_core.ui.studies import open_path, per_study, run_and_follow
from linmap_core.ui.widgets import as_typed, chart, table

_survival, _ranked_rows = per_study(survival), per_study(ranked_rows)
_score_table = per_study(score_table)
_TOUR_STOPS = 4
_HELD_OUT = "Scores are *held out*: they come from rows that nothing was fitted or tuned on."
_COLUMNS = {
    "95% interval": "Where the score would fall in 95 of 100 samples like this one.",
    "Beats baselines": "Whether the 95% interval of its difference from each lies above 0.",
    "Threshold": "The cut behind these scores. It was set before the test rows were scored.",
}


def render(study: Study) -> None:
    st.title("What survives a linear map between embedding spaces?", anchor=False)
    show_caveats(study)
    found = _survival(study)
    words, picture = st.columns([5, 6], gap="medium", vertical_alignment="center")
    with words:
        _answer(study, found)
    with picture:
        if found:
            caption = as_typed(terms_of(study).get(found.metric.label, ""))
            if any(row.is_beaten for row in found.rows):
                caption += f" {DAGGER}"
            chart(found.chart(), "survival", caption)
        else:
            _every_score(study)
    _tour(study)
    sections = {"Every score": _every_score} if found else {}
    sections |= {"As a table": _table, "How it was made": _provenance}
    # None is open at first, so that the answer stands alone and its picture is drawn sooner.
    section = address.get("home") if address.get("home") in sections else None
    buttons = showing("home", section, lambda name: address.update(home=name))
    st.segmented_control("Section", list(sections), label_visibility="collapsed", **buttons)
    if section:
        sections[section](study)
    counts = study.counts_text()
    notes = [f"The data: {counts}.", *study.notes] if counts else study.notes
    st.markdown("\n".join(f"- {as_typed(note)}" for note in notes))
    if (path := open_path()) and is_demo(path) and not read_only():
        _offer_real_data(study)
    for line in study.credits:
        st.caption(as_typed(line))


def _answer(study: Study, found: Survival | None) -> None:
    """Two sentences on the map. The finding stands in if it is advice, or no map was scored."""
    st.caption(as_typed(study.title))
    if found is None or study.presentation.finding_leads:
        first, *rest = re.split(r"(?<=\.) (?=[A-Z])", study.finding, maxsplit=1)
    else:
        first, rest = found.kept, [found.verdict or "The study has no baseline to compare with."]
    st.header(as_typed(first), anchor=False)
    st.markdown(as_typed(" ".join(rest)), help=_terms(study, found))


def _terms(study: Study, found: Survival | None) -> str:
    """What the words of the answer and its picture mean, as Markdown."""
    shown = ["A → B", study.metric().label]
    if found:
        shown += [found.mapped.mode, *(row.name for row in found.rows)]
    terms = terms_of(study)
    lines = [f"**{as_typed(term)}**: {as_typed(terms[term])}" for term in shown if term in terms]
    if found and (winner := study.winner("mapped")) and winner.basis:
        lines.append(f"Of the study's maps, this one was {winner.basis}.")
    if not study.caveats:
        lines.append(_HELD_OUT)
    return "\n\n".join(lines)


def _tour(study: Study) -> None:
    stops = [page for page in pages_of(study) if page.about][:_TOUR_STOPS]
    if not stops:
        return
    columns = st.columns(len(stops), border=True)
    for number, (page, column) in enumerate(zip(stops, columns, strict=True), 1):
        with column.container(gap="xxsmall"):
            label, icon = f"**{number}\\. {page.title}**", f":material/{page.icon}:"
            st.page_link(page.script, label=label, icon=icon, query_params=selection.link())
            st.caption(page.about)


def _every_score(study: Study) -> None:
    rows = _ranked_rows(study, MOST_CHART_ROWS)
    if not rows:
        return
    caption = f"{DAGGER} Click a result to open it."
    if sum(study.headline in result.scores for result in study.results) > len(rows):
        caption += f" The top {MOST_CHART_ROWS} are here, and the table has all."
    chart(score_chart(rows, study.metric()), "scores", caption, lambda at: _open(study, at[0]))


def _open(study: Study, name: str) -> None:
    """Go to the first page that shows a result's pairs."""
    result, views = study.result(name), [page.view for page in pages_of(study)]
    wanted = ["model_pairs"] if result.source else ["errors", "thresholds"]
    if result.kind != "baseline" and views:
        view = next((view for view in wanted if view in views), views[0])
        address.go(view, selection.link(result=name, threshold=None))


def _table(study: Study) -> None:
    if _survival(study) and not study.presentation.finding_leads:
        st.markdown(as_typed(study.finding))
    abouts = terms_of(study) | _COLUMNS
    helps = {name: st.column_config.Column(help=about) for name, about in abouts.items()}
    scores = _score_table(study, toggle("Every metric", "every_metric"))
    table(scores, "score-table", "Point at a heading for its meaning.", column_config=helps)
    methods = {result.method for result in study.results if result.kind == "baseline"}
    baselines = {name: about for name, about in task_of(study).baselines.items() if name in methods}
    st.caption(" ".join(f"**{as_typed(n)}**: {as_typed(about)}" for n, about in baselines.items()))


def _provenance(study: Study) -> None:
    st.code(study.command, language="bash", wrap_lines=True)
    spaces = [
        {"Space": name, "Model": e.space.model or None, "Revision": e.space.revision[:8] or None}
        | {"Layer": e.space.layer, "Pooling": e.space.pooling or None, "Width": e.shape[1]}
        | {"Unknown tokens, %": e.unknown_share and round(100 * e.unknown_share, 2)}
        for name, e in study.embeddings.items()
    ]
    if spaces:
        table(pd.DataFrame(spaces).dropna(axis=1, how="all"), "spaces")
    st.caption(as_typed(", ".join(f"{name} {number}" for name, number in study.versions.items())))


def _offer_real_data(study: Study) -> None:
    task = task_of(study)
    name = next((name for name in task.data_sets if name != "demo"), None)
    if name is None:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if st.button(f"Run the real thing: {task.data_sets[name]}"):
            run_and_follow(task, {"data": name})
        st.markdown(as_typed(task.first_run), width="stretch")
