"""Studies: open a colleague's, download, rename or remove one, and put several side by side."""

from pathlib import Path

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.study import library
from linmap_core.study.file import read_title
from linmap_core.study.search import folded
from linmap_core.study.side_by_side import side_by_side
from linmap_core.tasks.registry import TASKS
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import several, switch
from linmap_core.ui.studies import load, switch_to
from linmap_core.ui.uploads import save_upload
from linmap_core.ui.widgets import as_typed, label_downloads, table

_MOST_LISTED = 30


def render() -> None:
    st.title("Studies", anchor=False)
    offered = library.offered_studies(only_given=read_only())
    titles = library.distinct_titles(offered)
    views = ["All studies", "Side by side"]
    try:
        if switch("View", views, "studies_view", label_visibility="collapsed") == views[0]:
            _list(offered, titles)
        else:
            _side_by_side(offered, titles)
    except InputError as error:
        st.error(as_typed(str(error)))


def _list(offered: dict[str, Path], titles: dict[str, str]) -> None:
    names = list(offered)
    if len(names) > _MOST_LISTED:
        query = st.text_input("Find a study", placeholder=f"{_MOST_LISTED} of {len(names)} shown")
        names = [n for n in names if folded(query) in folded(titles[n])][:_MOST_LISTED]
    with st.container(gap="xsmall"):
        for name in names:
            _row(name, offered[name], titles[name])
    if not read_only() and (upload := st.file_uploader("Open a .linmap file that you were sent")):
        copy = save_upload(upload)
        try:
            added = library.add_study(copy)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), copy.name)) from error
        finally:
            copy.unlink()
        switch_to(added.stem)
        st.rerun()


def _row(name: str, path: Path, title: str) -> None:
    task, plain_title = read_title(path)
    where = "demo" if library.is_demo(path) else f"saved {library.saved_at(path)}"
    kind = TASKS[task].title if task in TASKS else "Not a study that this linmap can open"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"row_{name}"):
        details = f"{kind} · {where} · {path.stat().st_size / 1e6:.1f} MB"
        st.markdown(f"**{as_typed(title)}**  \n:gray[:small[{details}]]", width="stretch")
        st.button("Open", key=f"open_{name}", on_click=switch_to, args=(name,))
        if read_only():  # A study holds its whole corpus, which a host may not mean to give away.
            return
        st.download_button(
            "Download", path.read_bytes, path.name, key=f"download_{name}", on_click="ignore"
        )
        if library.is_saved(path):
            if st.button("Rename", key=f"rename_{name}"):
                _rename(path, plain_title)
            if st.button("Remove", key=f"remove_{name}"):
                _remove(path, title)


@st.dialog("Rename the study")
def _rename(path: Path, title: str) -> None:
    with st.form("rename", border=False):
        new = st.text_input("Its name", title, max_chars=120)
        if st.form_submit_button("Save", type="primary"):
            try:
                library.rename_study(path, new)
            except InputError as error:
                st.error(as_typed(str(error)))
            else:
                st.rerun()


@st.dialog("Remove the study?")
def _remove(path: Path, title: str) -> None:
    st.markdown(f"This deletes the file of **{as_typed(title)}**. Your data is not touched.")
    if st.button("Delete it", type="primary"):
        path.unlink(missing_ok=True)
        st.rerun()


def _side_by_side(offered: dict[str, Path], titles: dict[str, str]) -> None:
    st.write(
        "Choose studies of one task. Differences are from the first, and paired where they can be."
    )
    chosen = several("Studies", offered, "side", [], format_func=titles.__getitem__)
    if len(chosen) < 2:
        st.info("Choose two or more studies.")
        return
    shown = {titles[name]: load(offered[name]) for name in chosen}
    label_downloads(*shown.values())
    # Short column names keep the table on the screen.
    found = side_by_side({f"#{n}": study for n, study in enumerate(shown.values(), 1)})
    st.markdown("  \n".join(f"**\\#{n}** {as_typed(title)}" for n, title in enumerate(shown, 1)))
    st.subheader("What differs", anchor=False)
    if found.settings.empty:
        st.write("Their settings are the same.")
    else:
        table(found.settings, "differing-settings")
    st.subheader(as_typed(found.label), anchor=False)
    caption = (
        "A difference is real only if its interval leaves out 0. SD is the standard deviation."
    )
    table(found.scores, "side-by-side", caption)
    st.markdown("\n".join(f"- {as_typed(note)}" for note in found.notes))
