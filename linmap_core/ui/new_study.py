"""New study: choose a task, fill in its form, and follow the run."""

import streamlit as st

from linmap_core.errors import InputError
from linmap_core.tasks.jobs import Job, list_jobs, running_job, start_job
from linmap_core.tasks.registry import TASKS
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import switch
from linmap_core.ui.forms import form
from linmap_core.ui.studies import switch_to
from linmap_core.ui.widgets import as_typed

_ENDINGS = {
    "done": "is ready.",
    "stopped": "was stopped. Run it again, and it goes on from the cached vectors.",
}


def render() -> None:
    st.title("New study", anchor=False)
    if read_only():
        st.info("This server is read-only. Install linmap to run studies of your own.")
        return
    tasks = {task.title: task for task in TASKS.values()}
    task = tasks[switch("Task", list(tasks), "task", label_visibility="collapsed")]
    # The button and the runs stand above the form, so that both are always in sight.
    top, runs = st.container(horizontal=True, vertical_alignment="center"), st.container()
    top.markdown(f"{task.summary} A run goes on if you close the tab.", width="stretch")
    try:
        given = form(task)
        ready = task.options.of(**given).paths() and not running_job(task.name, given)
        if top.button("Run", type="primary", icon=":material/play_arrow:", disabled=not ready):
            start_job(task.name, given)
            st.rerun()
    except InputError as error:
        top.error(as_typed(str(error)))
    running = sum(job.status().state == "running" for job in list_jobs())
    with runs:
        st.fragment(_jobs, run_every=1 if running else None)(running)


def _jobs(were_running: int) -> None:
    if [_job(job) for job in list_jobs()].count("running") != were_running:
        st.rerun()


def _job(job: Job) -> str:
    status, name = job.status(), job.folder.name
    if status.state == "dismissed":
        return status.state
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        title = f"**{as_typed(status.title)}**"
        if status.state == "running":
            st.progress(status.fraction, f"{title}: {as_typed(status.stage)}{status.time_left()}")
            st.button("Stop", key=f"stop_{name}", on_click=job.stop)
            return status.state
        ending = _ENDINGS.get(status.state, f"failed. :red[{as_typed(status.message)}]")
        st.markdown(f"{title} {ending}", width="stretch")
        if status.state == "done" and st.button("Open", key=f"open_{name}", type="primary"):
            switch_to(status.message)
            st.rerun()
        st.button("Dismiss", key=f"dismiss_{name}", on_click=job.dismiss)
    return status.state
