"""Runs in a process of their own, which outlive a page, a tab and even the server.

A job is a folder: `request.json` says what to run, and `status.json` how far it has come.
"""

import json
import shutil
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.files import atomic_write, keep_folder
from linmap_core.progress import time_left
from linmap_core.study.library import new_study_path
from linmap_core.tasks.registry import TASKS
from linmap_core.tasks.runs import run_task

_starting = threading.Lock()


@dataclass(frozen=True)
class Status:
    """How far a job has come.

    state: running, done, failed, stopped or dismissed.
    message: the study's name when it is done, and the error when it has failed.
    """

    state: str = "running"
    stage: str = "Starting"
    fraction: float = 0
    stage_began: float = 0
    message: str = ""
    title: str = ""
    task: str = ""

    def time_left(self) -> str:
        """The time left in this stage, worded to follow its name. Empty if it is unknown."""
        left = time_left(time.time() - self.stage_began, self.fraction)
        return f", {left}" if left else ""


@dataclass(frozen=True)
class Job:
    folder: Path

    def status(self) -> Status:
        alive = self._process() is not None
        try:
            request, status = self._read("request"), Status(**self._read("status"))
        except OSError:  # Another tab may dismiss it at any moment.
            return Status("dismissed")
        options, task = request["options"], TASKS.get(request["task"])
        data = Path(options.get("data") or "vectors").name
        title = options.get("name") or f"{task.title if task else request['task']} on {data}"
        state = "stopped" if status.state == "running" and not alive else status.state
        return replace(status, state=state, title=title, task=request["task"])

    def asks(self, task: str, options: dict[str, Any]) -> bool:
        """Whether this job runs that task with those options."""
        with suppress(OSError):
            return bool(self._read("request") == {"task": task, "options": options})
        return False

    def stop(self) -> None:
        if process := self._process():
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            psutil.wait_procs([process], timeout=5)

    def dismiss(self) -> None:
        """Forget the job. Its study stays."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def write(self, name: str, value: dict[str, Any]) -> None:
        with atomic_write(self.folder / f"{name}.json") as scratch:
            scratch.write_text(json.dumps(value), encoding="utf-8")

    def run(self) -> None:
        request, status, written = self._read("request"), Status(), 0.0

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal status, written
            now, fresh = time.time(), stage != status.stage
            began = now if fresh else status.stage_began
            status = Status("running", stage, min(done / max(total, 1), 1), began)
            if fresh or now - written > 0.5:
                # A full disk or a dismissed job loses a line of progress, and not the run.
                with suppress(InputError):
                    self.write("status", asdict(status))
                written = now

        notes: list[str] = []
        try:
            with within(progress=progress, notes=notes):
                study = run_task(request["task"], **request["options"])
            path = new_study_path(study)
            study.save(path)
            self.write("status", asdict(Status("done", message=path.stem)))
        except InputError as error:
            self.write("status", asdict(Status("failed", message=" ".join([str(error), *notes]))))
        except Exception as error:
            message = f"{error!r}. The traceback is in {self.folder / 'log.txt'}."
            self.write("status", asdict(Status("failed", message=message)))
            raise

    def _read(self, name: str) -> Any:
        return json.loads((self.folder / f"{name}.json").read_text(encoding="utf-8"))

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(self._read("process")["pid"])
            # A finished job's number may have gone to another process.
            if str(self.folder) in process.cmdline():
                return process
        return None


def running_job(task: str, options: dict[str, Any]) -> Job | None:
    same = (job for job in list_jobs() if job.asks(task, options))
    return next((job for job in same if job.status().state == "running"), None)


def start_job(task: str, options: dict[str, Any]) -> Job:
    """Start a run. A second click, or a second tab, gets the one that is already under way."""
    with _starting:
        return running_job(task, options) or _started(task, options)


def _started(task: str, options: dict[str, Any]) -> Job:
    job = Job(keep_folder().resolve() / "runs" / f"{time.time_ns()}-{uuid.uuid4().hex[:6]}")
    job.write("request", {"task": task, "options": options})
    job.write("status", asdict(Status()))
    with (job.folder / "log.txt").open("wb") as log:
        command = [sys.executable, "-m", __name__, str(job.folder)]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    job.write("process", {"pid": process.pid})
    return job


def list_jobs() -> list[Job]:
    """The newest first."""
    started = (keep_folder().resolve() / "runs").glob("*/process.json")
    return [Job(path.parent) for path in sorted(started, reverse=True)]


if __name__ == "__main__":
    Job(Path(sys.argv[1])).run()
