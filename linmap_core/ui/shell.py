"""What stands around every page: the sidebar, the open study, its heading and its exports."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.plots.tables import WRITERS
from linmap_core.study import Study
from linmap_core.tasks.registry import TASKS, predictions_of, task_of
from linmap_core.ui import address, selection
from linmap_core.ui.access import read_only
from linmap_core.ui.page import all_pages, pages_of
from linmap_core.ui.studies import choose_study
from linmap_core.ui.widgets import as_typed, label_downloads

_STYLE = """<style>
.stApp { --paper: light-dark(#fff, #171614); }
[data-testid="stMainBlockContainer"] { padding: 1.6rem 2.2rem 3rem; max-width: 1500px; }
[data-testid="stMain"] h1 { padding: 0 0 0.5rem; }
[data-testid="stSidebarHeader"] { height: 1.8rem; margin: 0; }
[class*="st-key-clicks_"] { display: none; }
/* Streamlit's own CSV would lack the study's caveat, and lets a spreadsheet run a cell. */
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
[class*="st-key-scroll_"] { overflow-x: auto; }
@media (min-width: 769px) {
  [data-testid="stHeader"] { background: none; pointer-events: none; }
  [data-testid="stHeader"] * { pointer-events: none; }
  [data-testid="stHeader"] button { pointer-events: auto; }
}
@media (max-width: 768px) {
  [data-testid="stHeader"] { height: 2.8rem; min-height: 0; background: var(--paper); }
  [data-testid="stMainBlockContainer"] { padding: 3rem 1rem; }
  /* A table's toolbar would lie over the controls above it. Its downloads stand below it. */
  [data-testid="stElementToolbar"] { display: none; }
  [class*="st-key-files_"] { flex-wrap: wrap; row-gap: 0; }
  [class*="st-key-files_"] > :has([data-testid="stCaptionContainer"]) { flex-basis: 100%; }
}
</style>"""


@contextmanager
def page_frame(title: str, tasks: tuple[str, ...] = ()) -> Iterator[Study]:
    """Draw the sidebar, and give the open study. With none in the address, one of these `tasks`."""
    # An emoji, because Streamlit fetches a Material page icon from Google.
    st.set_page_config(f"{title} · linmap", "📐", "wide", initial_sidebar_state=240)
    st.html(_STYLE)
    address.leave_if_asked()
    selection.start_page()
    try:
        with st.sidebar:
            st.header("linmap", anchor=False)
            study = choose_study(tasks)
            study = study.without_folders() if read_only() else study.with_folders()
            _links(study, title)
    except InputError as error:
        st.error(as_typed(str(error)))
        st.stop()
    label_downloads(study)
    try:
        yield study
    except InputError as error:
        st.warning(as_typed(str(error)))
    # The exports come last, since they are of what the page has shown.
    with st.sidebar:
        _export_menu(study)
        st.caption(f"{as_typed(study.title)}  \n{task_of(study).title}, {study.protocol} protocol")


def show(view: str) -> None:
    """Draw one of the pages that show the open study."""
    page = all_pages()[view]
    with page_frame(page.title, page.tasks) as study:
        st.title(page.title, anchor=False)
        if view not in task_of(study).pages:
            kinds = " or ".join(TASKS[task].title.lower() for task in page.tasks)
            st.info(f"This page is for a study of {kinds}. Choose one in the sidebar.")
        elif page not in pages_of(study):
            st.info("This study has nothing for this page. Choose another page in the sidebar.")
        else:
            show_caveats(study)
            importlib.import_module(page.module_for(study)).render(study)


def show_caveats(study: Study) -> None:
    for caveat in study.caveats:
        st.warning(as_typed(caveat))


def _links(study: Study, open_title: str) -> None:
    links = [("app.py", "Home", "home"), *((p.script, p.title, p.icon) for p in pages_of(study))]
    links.append(("pages/studies.py", "Studies", "folder_open"))
    if not read_only():
        links.append(("pages/new_study.py", "New study", "add"))
    held = selection.link()
    # The link to a page carries the choices with which the visitor last saw that page.
    choices = st.session_state.setdefault(f"page_choices_{address.study_name()}", {})
    choices[open_title] = {
        name: values
        for name, values in address.parameters().items()
        if name not in held and not name.startswith(address.PAGE)
    }
    with st.container(gap="xxsmall"):
        for script, title, icon in links:
            query = choices.get(title, {}) | held
            st.page_link(script, label=title, icon=f":material/{icon}:", query_params=query)


def _export_menu(study: Study) -> None:
    with st.popover("Export", icon=":material/share:", width="stretch"):
        with_text = st.toggle("Include the corpus text", True)
        st.markdown("**A report**: one HTML file that opens anywhere, with no network.")
        report = partial(_report, study, with_text)
        st.download_button("Report", report, "report.html", "text/html", on_click="ignore")
        answering = [r.name for r in study.results if r.kind != "baseline"]
        if not task_of(study).predictions or not answering:
            return
        selected = selection.on_screen() or selection.current(study, answering)
        st.markdown(f"**Predictions** of {as_typed(selected.title)}.")

        def content(ending: str) -> bytes:
            return WRITERS[ending](predictions_of(selected, with_text))

        with st.container(horizontal=True):
            for ending in WRITERS:
                file = f"predictions_{selected.file_stem}.{ending}"
                st.download_button(f".{ending}", partial(content, ending), file, on_click="ignore")


def _report(study: Study, with_text: bool) -> str:
    from linmap_core.plots.report import html_report

    return html_report(study, with_text)
