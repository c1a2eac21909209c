"""What every page sets up for itself: the sidebar, the open study and its heading."""

import importlib
from pathlib import Path

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.study import Study
from linmap_core.study.sharing import with_folders, without_folders
from linmap_core.tasks.registry import TASKS, task_of
from linmap_core.ui import address, selection
from linmap_core.ui.access import read_only
from linmap_core.ui.exports import export_menu
from linmap_core.ui.page import Page
from linmap_core.ui.studies import choose_study
from linmap_core.ui.widgets import as_typed

_FOLDER = Path(__file__).parent
_SHARED = (
    Page(
        "Model pairs",
        "model_pairs",
        "grid_view",
        "Pick a pair of models, and see how well cosine still tells pairs apart.",
    ),
    Page("Thresholds", "thresholds", "tune"),
    Page("Errors", "errors", "troubleshoot", "Read the mistakes, kind by kind."),
    Page("Predictions", "predictions", "checklist", "Read the answer for each of your own rows."),
    Page(
        "Projections",
        "projections",
        "scatter_plot",
        "See the source, mapped and target spaces side by side.",
    ),
    Page("Maps", "maps", "conversion_path", "Compare the kinds of map, and take one away."),
)
_OWN = [importlib.import_module(f"linmap_core.ui.{n}") for n in TASKS if (_FOLDER / n).is_dir()]
PAGES: tuple[Page, ...] = (*_SHARED, *(page for own in _OWN for page in getattr(own, "PAGES", ())))
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 1.6rem 2.2rem 3rem; max-width: 1500px; }
[data-testid="stHeader"] { background: none; pointer-events: none; }
[data-testid="stHeader"] * { pointer-events: none; }
[data-testid="stHeader"] button { pointer-events: auto; }
[data-testid="stMain"] h1 { padding: 0 0 0.5rem; }
[data-testid="stSidebarHeader"] { height: 1.8rem; margin: 0; }
@media (max-width: 640px) {
  [data-testid="stMainBlockContainer"] { padding: 3rem 1rem; }
  [class*="st-key-files_"] { flex-wrap: wrap; row-gap: 0; }
  [class*="st-key-files_"] > :has([data-testid="stCaptionContainer"]) { flex-basis: 100%; }
}
</style>"""


def set_up(title: str, tasks: tuple[str, ...] = ()) -> Study:
    """Draw the sidebar, and return the open study."""
    # An emoji, because Streamlit fetches a Material page icon from Google.
    st.set_page_config(f"{title} · linmap", "📐", "wide", initial_sidebar_state=240)
    st.html(_STYLE)
    address.leave_if_asked()
    try:
        with st.sidebar:
            st.header("linmap", anchor=False)
            study = choose_study(tasks)
            study = without_folders(study) if read_only() else with_folders(study)
            _links(study, title)
            export_menu(study)
            st.caption(
                f"{as_typed(study.title)}  \n{task_of(study).title}, {study.protocol} protocol"
            )
    except InputError as error:
        st.error(as_typed(str(error)))
        st.stop()
    return study


def pages_of(study: Study) -> list[Page]:
    known = {page.view: page for page in PAGES}
    return [known[view] for view in study.display.pages or task_of(study).pages]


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


def show(view: str) -> None:
    """Set a page up, and draw its view of the open study."""
    page = next(page for page in PAGES if page.view == view)
    study = set_up(page.title, page.tasks)
    st.title(page.title, anchor=False)
    if view not in task_of(study).pages:
        kinds = " or ".join(TASKS[task].title.lower() for task in page.tasks)
        st.info(f"This page is for a study of {kinds}. Choose one in the sidebar.")
        return
    if page not in pages_of(study):
        st.info("This study has nothing for this page. Choose another page in the sidebar.")
        return
    flag_protocol(study)
    folder = study.task if (_FOLDER / study.task / f"{view}.py").exists() else "shared"
    try:
        importlib.import_module(f"linmap_core.ui.{folder}.{view}").render(study)
    except InputError as error:
        st.warning(as_typed(str(error)))


def flag_protocol(study: Study) -> None:
    if study.rules.caveat:
        st.warning(study.rules.caveat)
