"""Which study a visitor has open, and the ways to another."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.study import Study, open_study
from linmap_core.study.file import read_title
from linmap_core.study.library import distinct_titles, offered_studies
from linmap_core.tasks.task import Task
from linmap_core.ui import address
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import showing

F = TypeVar("F", bound=Callable[..., Any])


def per_study(function: F) -> F:
    """Cache a function of a study and small plain values, by the study's id.

    Every visitor gets the same object, so nobody may change it.
    """
    cache = st.cache_resource(
        hash_funcs={Study: lambda s: s.id}, max_entries=48, show_spinner=False
    )
    return cast(F, cache(function))


def load(path: Path) -> Study:
    return _load(path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=8)
def _load(path: Path, _changed: int) -> Study:
    return open_study(path)


def choose_study(tasks: tuple[str, ...] = ()) -> Study:
    """Draw the switch between studies. With none in the link, open one that suits `tasks`."""
    offered = offered_studies(only_given=read_only())
    if not offered:
        raise InputError("There is no study to show. Make one with: linmap coref demo")
    asked = address.get("study")
    if asked and asked not in offered:
        st.warning("The study in this link is not on this server, so another is open.")
    suited = (name for name, path in offered.items() if read_title(path)[0] in tasks)
    name = asked if asked in offered else next(suited, next(iter(offered)))
    address.remember_study(name)
    titles = distinct_titles(offered)
    box = showing("study_switch", name, switch_to)
    st.selectbox("Study", offered, format_func=titles.__getitem__, **box)
    return load(offered[name])


def open_path() -> Path | None:
    """The file of the open study, unless it has just been removed."""
    return offered_studies(only_given=read_only()).get(address.study_name())


def switch_to(name: str) -> None:
    """From a callback, open a study on its home page, with nothing selected."""
    address.go("", {"study": name})


def run_and_follow(task: Task[Any], options: dict[str, Any]) -> None:
    """Start a run, and go to the page that shows how far it is."""
    from linmap_core.tasks.jobs import start_job

    start_job(task.name, options)
    address.go("new_study", {"study": address.study_name(), "task": task.title})
    st.rerun()
