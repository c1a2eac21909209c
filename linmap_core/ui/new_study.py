"""New study: choose a task, fill in its form, and follow the run."""

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.study.library import offered_studies
from linmap_core.tasks.jobs import Job, Status, list_jobs, running_job, start_job
from linmap_core.tasks.registry import TASKS
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import switch
from linmap_core.ui.forms import FilledForm, form, in_form_words
from linmap_core.ui.studies import switch_to
from linmap_core.ui.widgets import as_typed

_ENDINGS = {
    "done": "is ready.",
    "stopped": "was stopped. Run it again, and it goes on from the cached vectors.",
}
# The bar with Run stays at the foot of the window while the form scrolls behind it.
_STYLE = """<style>:has(> .st-key-run_bar) {
  position: sticky; bottom: 0; z-index: 9; padding: 0.6rem 0; background: var(--paper);
  border-top: 1px solid rgb(140 140 140 / 0.25);
}</style>"""


def render() -> None:
    st.title("New study", anchor=False)
    if read_only():
        st.info("This server is read-only. Install linmap to run studies of your own.")
        return
    st.html(_STYLE)
    tasks = {task.title: task for task in TASKS.values()}
    task = tasks[switch("Task", list(tasks), "task", label_visibility="collapsed")]
    st.markdown(task.summary)
    with st.container():
        try:
            filled = form(task)
            task.options.of(**filled.options)
        except InputError as error:
            filled = FilledForm(obstacle=in_form_words(str(error), task))
    if not filled.obstacle and running_job(task.name, filled.options):
        filled.obstacle = "This run is under way."
    current, earlier = _jobs()
    with st.container(key="run_bar", gap="xsmall"):
        running = sum(job.status().state == "running" for job in current)
        st.fragment(_follow, run_every=1 if running else None)(current, running)
        with st.container(horizontal=True, vertical_alignment="center"):
            is_blocked = bool(filled.obstacle)
            if st.button("Run", type="primary", icon=":material/play_arrow:", disabled=is_blocked):
                start_job(task.name, filled.options)
                st.rerun()
            note = filled.obstacle or "A run goes on if you close the tab."
            st.markdown(as_typed(note), width="stretch")
    if earlier:
        with st.expander(f"Earlier runs: {len(earlier)}"):
            for job in earlier:
                _card(job, job.status())


def _jobs() -> tuple[list[Job], list[Job]]:
    """The newest run with any that are under way, and the rest. A removed study takes its run."""
    offered = offered_studies(only_given=False)
    current: list[Job] = []
    earlier: list[Job] = []
    for job in list_jobs():
        status = job.status()
        if status.state == "done" and status.message not in offered:
            continue
        if status.state == "running" or not current:
            current.append(job)
        else:
            earlier.append(job)
    return current, earlier


def _follow(jobs: list[Job], were_running: int) -> None:
    """Show these runs, and draw the whole page again when one of them ends."""
    statuses = [job.status() for job in jobs]
    if sum(status.state == "running" for status in statuses) != were_running:
        st.rerun()
    for job, status in zip(jobs, statuses, strict=True):
        _card(job, status)


def _card(job: Job, status: Status) -> None:
    if status.state == "dismissed":
        return
    name, title = job.folder.name, f"**{as_typed(status.title)}**"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if status.state == "running":
            st.progress(status.fraction, f"{title}: {as_typed(status.stage)}{status.time_left()}")
            st.button("Stop", key=f"stop_{name}", on_click=job.stop)
            return
        failure = f"failed. :red[{as_typed(in_form_words(status.message, TASKS.get(status.task)))}]"
        st.markdown(f"{title} {_ENDINGS.get(status.state, failure)}", width="stretch")
        if status.state == "done" and st.button("Open", key=f"open_{name}", type="primary"):
            switch_to(status.message)
            st.rerun()
        st.button("Dismiss", key=f"dismiss_{name}", on_click=job.dismiss)
