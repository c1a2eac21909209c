"""The New study form of any task, made from its options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from linmap_core.context import within
from linmap_core.encoders import ALIASES
from linmap_core.errors import InputError
from linmap_core.inputs.grids import column_key, sheet_names
from linmap_core.inputs.tables import preview
from linmap_core.inputs.text import as_file
from linmap_core.study import open_study
from linmap_core.study.file import read_title
from linmap_core.study.library import distinct_titles, offered_studies
from linmap_core.tasks.options import Option
from linmap_core.tasks.registry import TASKS
from linmap_core.tasks.task import Task
from linmap_core.ui.uploads import saved_together, uploaded_files, without_upload_folders
from linmap_core.ui.widgets import as_typed

_UPLOAD, _PATH = "Upload files", "A path"
_FIELDS_IN_A_ROW = 3
_PREVIEW_CHARACTERS = 200
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".json")


@dataclass
class FilledForm:
    """What the visitor has put into the form.

    options: the run's arguments. An option that is left as it was is not among them.
    obstacle: what the visitor must still do before the run can start, or "".
    """

    options: dict[str, Any] = field(default_factory=dict)
    obstacle: str = ""


def form(task: Task[Any]) -> FilledForm:
    """Draw the form, and read it."""
    known = task.options.described()
    # The data stands first, but the columns that it needs depend on the study to apply.
    top = st.container()
    using = _earlier_study(task, known.pop("using")) if "using" in known else None
    with top:
        filled = _data(task, known.pop("data"), is_applied=using is not None)
    options = [option for option in known.values() if option.holds != "table"]
    basic = [option for option in options if option.basic]
    if using:
        # That study has settled the models, the maps and the like.
        basic = [option for option in basic if option.name == "name"]
    files = [option for option in options if _is_upload(option)]
    given = filled.options | {"using": using} | _fields(task, basic)
    if files:
        with st.expander(f"More files: {', '.join(_label(o).lower() for o in files)}"):
            given |= _fields(task, files)
    with st.expander("More options"):
        given |= _fields(task, [o for o in options if not o.basic and o not in files])
    filled.options = {name: v for name, v in given.items() if v not in (None, "", [], {})}
    if not filled.options.keys() & {"data", *(option.name for option in files)}:
        filled.obstacle = "Give the data to run on."
    return filled


def in_form_words(message: str, task: Task[Any] | None) -> str:
    """A message for the command line, with the form's fields in place of flags."""
    options = task.options.described().values() if task else ()
    labels = {option.flag: f"“{_label(option)}”" for option in options}
    message = re.sub(r"--columns(?: \S+=[^\s.,;)]*)*", "the boxes under the table", message)
    message = re.sub(r"--[a-z][a-z-]*[a-z]", lambda flag: labels.get(flag[0], flag[0]), message)
    return without_upload_folders(message)


def _data(task: Task[Any], option: Option, is_applied: bool) -> FilledForm:
    sources = {title: name for name, title in task.data_sets.items()}
    source = st.radio("Data", [*sources, _UPLOAD, _PATH], horizontal=True, **_kept(task, "source"))
    about = as_typed(in_form_words(option.help, task))
    if source == _PATH:
        path = st.text_input("Its path", help=about, **_kept(task, "path"))
        return FilledForm({"data": path.strip()})
    if source != _UPLOAD:
        return FilledForm({"data": sources[source]})
    label = "One file, a zip, or a folder's files"
    paths = uploaded_files(label, _key(task, "uploads"), about, several=True)
    if not paths:
        return FilledForm()
    if len(paths) > 1:
        return FilledForm({"data": str(saved_together(paths))})
    required, optional = task.columns
    if is_applied:
        optional = (*(name for name in required if name not in task.columns_to_apply), *optional)
        required = task.columns_to_apply
    if required and paths[0].suffix.lower() in _TABLES:
        return _table(task, paths[0], required, optional)
    return FilledForm({"data": str(paths[0])})


def _table(
    task: Task[Any], path: Path, required: Sequence[str], optional: Sequence[str]
) -> FilledForm:
    """Show a table's first rows, and ask for the columns that a run would not find by name."""
    sheet = _sheet(task, path)
    filled = FilledForm({"data": str(path), "sheet": sheet})
    try:
        rows = _preview(path, sheet, (*required, *optional))
    except InputError as error:
        # A task's own reader may still know the file, as it does a corpus in nested JSON.
        st.warning(as_typed(in_form_words(str(error), task)))
        return filled
    st.dataframe(rows, hide_index=True)
    header = {column_key(name): name for name in rows.columns}
    if any(all(column_key(name) in header for name in names) for names in task.other_layouts):
        return filled
    table = f"{path.parent.name}_{sheet}"
    found = {name: header.get(column_key(name)) for name in (*required, *optional)}
    chosen = {}
    with st.container(horizontal=True):
        for name, column in found.items():
            kept = _kept(task, f"{table}_column_{name}")
            # A select box can be cleared only if its default is empty, so this goes in its state.
            st.session_state.setdefault(kept["key"], column)
            label = name if name in required else f"{name} (optional)"
            hint = "Which column?" if name in required else "None"
            chosen[name] = st.selectbox(
                as_typed(label), list(rows.columns), None, placeholder=hint, **kept
            )
    filled.options["columns"] = {n: chosen[n] or "" for n in chosen if chosen[n] != found[n]}
    missing = [name for name in required if chosen[name] is None]
    other_layout = "The file has another layout that linmap reads, such as a published corpus's"
    if missing and not st.checkbox(other_layout, **_kept(task, f"{table}_other_layout")):
        filled.obstacle = f"Say which column holds {' and '.join(missing)}."
    return filled


def _sheet(task: Task[Any], path: Path) -> str | None:
    names = sheet_names(as_file(path)) if path.suffix.lower() == ".xlsx" else []
    if len(names) < 2:
        return None
    kept = _kept(task, f"{path.parent.name}_sheet")
    return st.selectbox("Sheet", names, None, placeholder="The first that has the columns", **kept)


@st.cache_data(max_entries=8, show_spinner=False)
def _preview(path: Path, sheet: str | None, wanted: tuple[str, ...]) -> pd.DataFrame:
    with within(sheet=sheet):
        return preview(path, wanted, rows=4).map(lambda cell: str(cell)[:_PREVIEW_CHARACTERS])


def _earlier_study(task: Task[Any], option: Option) -> str | None:
    offered = {
        name: path
        for name, path in offered_studies(only_given=False).items()
        if read_title(path)[0] == task.name and _can_be_applied(path, path.stat().st_mtime_ns)
    }
    name = st.selectbox(
        "Apply a study to new data",
        offered,
        None,
        distinct_titles(offered).__getitem__,
        placeholder="None: fit and tune afresh",
        help=f"{as_typed(option.help)} To add a file that you were sent, go to Studies.",
        **_kept(task, option.name),
    )
    return str(offered[name]) if name else None


@st.cache_data(show_spinner=False)
def _can_be_applied(path: Path, changed_at: int) -> bool:
    can_apply = TASKS[read_title(path)[0]].can_apply
    try:
        return can_apply is None or can_apply(open_study(path))
    except InputError:
        return False


def _fields(task: Task[Any], options: list[Option]) -> dict[str, Any]:
    given = {}
    options = sorted(options, key=lambda option: option.kind is bool)
    for start in range(0, len(options), _FIELDS_IN_A_ROW):
        row = st.columns(_FIELDS_IN_A_ROW, vertical_alignment="top")
        for column, option in zip(row, options[start:], strict=False):
            with column:
                given[option.name] = _field(task, option)
    return given


def _field(task: Task[Any], option: Option) -> Any:
    label, about = _label(option), as_typed(in_form_words(option.explained, task))
    if _is_upload(option):
        is_named = option.shape == "named"
        paths = uploaded_files(label, _key(task, option.name), about, several=is_named)
        if is_named:
            return _by_name(paths)
        return str(paths[0]) if paths else None
    shared = {"help": about, **_kept(task, option.name)}
    if option.kind is bool:
        value = st.toggle(label, bool(option.default), **shared)
        return None if value == bool(option.default) else value
    has_default = option.default not in (None, (), "")
    shared["placeholder"] = (
        option.words(option.default)[-1].replace(",", ", ") if has_default else "Default"
    )
    if option.holds == "models":
        return st.multiselect(label, list(ALIASES), accept_new_options=True, **shared)
    if option.choices and option.shape == "list":
        return st.multiselect(label, option.allowed, **shared)
    if option.choices:
        return st.selectbox(label, option.allowed, None, **shared)
    return st.text_input(label, **shared).strip()


def _is_upload(option: Option) -> bool:
    return option.holds == "files" and option.shape != "list"


def _label(option: Option) -> str:
    return option.name.replace("_", " ").capitalize()


def _key(task: Task[Any], name: str) -> str:
    return f"form_{task.name}_{name}"


def _kept(task: Task[Any], name: str) -> dict[str, Any]:
    """The settings of a field that keeps its value while the visitor is on another page."""
    return {"key": _key(task, name), "persist_state": "session"}


def _by_name(paths: list[Path]) -> dict[str, str]:
    named: dict[str, str] = {}
    for number, path in enumerate(paths, 1):
        name = path.stem.replace("=", "-")
        named[f"{name} {number}" if name in named else name] = str(path)
    return named
