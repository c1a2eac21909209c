"""The sidebar's menu of what a visitor can take away from the open study."""

from functools import partial

import streamlit as st

from linmap_core.plots.scored_space import ScoredSpace
from linmap_core.plots.tables import WRITERS
from linmap_core.study import Selection, Study
from linmap_core.tasks.registry import predictions_of, task_of
from linmap_core.ui import selection
from linmap_core.ui.widgets import as_typed


def export_menu(study: Study) -> None:
    with st.popover("Export", icon=":material/share:", width="stretch"):
        st.markdown("**A report**: one HTML file that opens anywhere, with no network.")
        with_text = st.toggle("Include the corpus text", True)
        report = partial(_report, study, with_text)
        st.download_button("Report", report, "report.html", "text/html", on_click="ignore")
        if task_of(study).predictions:
            _predictions(study)


def _report(study: Study, with_text: bool) -> str:
    from linmap_core.plots.report import html_report

    return html_report(study, with_text)


def _predictions(study: Study) -> None:
    """Those of the result and the threshold on screen."""
    asked = selection.current()
    name, threshold = None, asked.threshold
    names = [result.name for result in study.results if result.kind != "baseline"]
    if names and (asked.space or asked.source or asked.target or threshold is not None):
        name = selection.space(study, names)
        mixed = selection.mixed(study, name)
        if threshold is not None:
            threshold = selection.threshold(study, name, mixed)[0]
        name = ScoredSpace(study, name, mixed).label
    cut = "" if threshold is None else f", at the threshold {threshold:g}"
    st.markdown(f"**Predictions** of {as_typed(name or 'the leading result')}{cut}.")

    def content(ending: str) -> bytes:
        return WRITERS[ending](predictions_of(Selection.of(study, name, threshold)))

    with st.container(horizontal=True):
        for ending in WRITERS:
            file = f"predictions.{ending}"
            st.download_button(f".{ending}", partial(content, ending), file, on_click="ignore")
