"""The home page: what survives the map in the open study, a tour of the evidence, every score."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from linmap_core.plots.scores import MOST_CHART_ROWS, score_chart, score_table
from linmap_core.plots.survival import survival, survival_chart
from linmap_core.study import Result, Study
from linmap_core.study.library import is_demo
from linmap_core.tasks.registry import task_of
from linmap_core.ui import selection
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import switch
from linmap_core.ui.shell import flag_protocol, pages_of
from linmap_core.ui.studies import open_path, per_study
from linmap_core.ui.widgets import as_typed, chart, table

_score_chart, _score_table = per_study(score_chart), per_study(score_table)
_TOUR_STOPS = 4
_HELD_OUT = "Scores are *held out*: they come from rows that nothing was fitted or tuned on."
_COLUMNS = {
    "95% interval": "Where the score would fall in 95 of 100 samples like this one.",
    "Beats baselines": "Whether the 95% interval of its difference from each lies above 0.",
    "Threshold": "The cut behind these scores. It was set before the test rows were scored.",
}


def render(study: Study) -> None:
    st.title("What survives a linear map between embedding spaces?", anchor=False)
    flag_protocol(study)
    is_answered = _answer(study)
    _tour(study)
    if is_answered and not study.display.finding_leads:
        st.markdown(as_typed(study.finding))
    # A browser takes longer over a table or a block of code than over all that stands above.
    sections = {"Every score": _scores} if is_answered else {}
    sections |= {"As a table": _table, "How it was made": _provenance}
    sections[switch("Section", list(sections), "home", label_visibility="collapsed")](study)
    if study.notes:
        st.markdown("\n".join(f"- {as_typed(note)}" for note in study.notes))
    if (path := open_path()) and is_demo(path) and not read_only():
        _offer_real_data(study)
    for line in study.credits:
        st.caption(as_typed(line))


def _table(study: Study) -> None:
    abouts = {metric.label: metric.about for metric in task_of(study).metrics} | _COLUMNS
    helps = {name: st.column_config.Column(help=about) for name, about in abouts.items() if about}
    scores = _score_table(study, st.toggle("Every metric"))
    table(scores, "score-table", "Point at a heading for its meaning.", column_config=helps)
    st.caption(_baselines(study, study.results))


def _answer(study: Study) -> bool:
    """Two sentences and a picture. False if no map was scored, and the finding stands in."""
    found = survival(study)
    words, picture = st.columns([5, 6], gap="medium")
    counts = ", ".join(f"{n:,} {what}" for what, n in study.named_counts().items())
    with words:
        st.caption(f"{as_typed(study.title)}: {as_typed(counts)}")
        first = found.sentences[0] if found and not study.display.finding_leads else study.finding
        st.markdown("##### " * bool(found) + as_typed(first))
        if found:
            st.markdown(as_typed(found.sentences[1]))
        key = found.key if found else study.headline
        about = next((m.about for m in task_of(study).metrics if m.key == key), "")
        terms = ["**A → B** is model A's vectors, mapped into model B's space."]
        terms += [f"**{as_typed(study.label(key))}**: {as_typed(about)}"] * bool(about)
        st.caption(" ".join(terms + [_HELD_OUT] * study.rules.holds_out))
    with picture:
        if found:
            chart(survival_chart(study, found), "survival")
            words.caption(_baselines(study, (result for _, result, _ in found.rows)))
        else:
            _scores(study)
    return found is not None


def _baselines(study: Study, results: Iterable[Result]) -> str:
    names = [result.name for result in results if result.kind == "baseline"]
    return " ".join(
        f"**{as_typed(kind)}**: {as_typed(about)}"
        for kind, about in task_of(study).baselines.items()
        if any(kind in name for name in names)
    )


def _tour(study: Study) -> None:
    """Each stop opens on the pair that the answer speaks of, unless another is selected."""
    leader, held = study.leader("mapped"), selection.link()
    if leader and selection.current() == selection.Selection():
        held = selection.link(**selection.place_of(study, leader.name))
    stops = [page for page in pages_of(study) if page.about][:_TOUR_STOPS]
    for number, column in enumerate(st.columns(len(stops) or 1, border=True)[: len(stops)]):
        with column.container(gap="xxsmall"):
            page = stops[number]
            label, icon = f"**{number + 1}\\. {page.title}**", f":material/{page.icon}:"
            st.page_link(page.script, label=label, icon=icon, query_params=held)
            st.caption(page.about)


def _scores(study: Study) -> None:
    if figure := _score_chart(study):
        is_cut = sum(study.headline in r.scores for r in study.results) > len(
            figure.layout.yaxis.tickvals
        )
        more = f" The top {MOST_CHART_ROWS} are shown." * is_cut
        chart(figure, "scores", f"† marks a score that does not clearly beat its baselines.{more}")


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
    real = [(name, title) for name, title in task_of(study).data_sets.items() if name != "demo"]
    about = "Downloads this public data and any models, and runs for a few minutes."
    if real and st.button(f"Run the real thing: {real[0][1]}", help=about):
        from linmap_core.tasks.jobs import start_job

        start_job(study.task, {"data": real[0][0]})
        st.switch_page("pages/new_study.py")
