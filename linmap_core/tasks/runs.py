"""Running a task. The command line, the dashboard and notebooks all come through here."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from linmap_core import __version__
from linmap_core.context import ModelRun, warn, within
from linmap_core.encoders.placement import hardware_used
from linmap_core.encoders.prompts import prompt_notes
from linmap_core.errors import InputError, Note, choose
from linmap_core.files import protect
from linmap_core.study import Study
from linmap_core.study.file import plain
from linmap_core.study.views import SHARED_VIEWS
from linmap_core.tasks.extension import extended_options, extension_command, study_to_extend
from linmap_core.tasks.options import Options
from linmap_core.tasks.registry import TASKS
from linmap_core.tasks.task import Task

_RECORDED_PACKAGES = ("numpy", "scikit-learn", "torch", "transformers", "sentence-transformers")
_IN_CONTEXT = ("seed", "device", "precision", "scheduler", "encoding", "sheet")


def run_task(task: str, data: Any = None, **given: Any) -> Study:
    """Run a task by its name, and record in the study how it was made."""
    choose("task", task, TASKS)
    asked, notes = TASKS[task].options.of(data=data, **given), list[str]()
    named = [name for name, value in given.items() if value is not None]
    inputs, model_runs = set[Path](), list[ModelRun]()
    try:
        with within(notes=notes, inputs=inputs, model_runs=model_runs):
            extended = study_to_extend(TASKS[task], asked.data)
            options = extended_options(TASKS[task], extended, asked, named) if extended else asked
            shared = {name: getattr(options, name) for name in _IN_CONTEXT}
            with within(**shared, extended=extended) as context:
                study = TASKS[task].run(options, context)
    except InputError:
        # What was assumed on the way, such as an encoding, may be why the run was refused.
        for note in notes:
            warn(note)
        raise
    finally:
        for path in inputs:
            protect(path)
    study = _recorded(study, TASKS[task], options, notes + prompt_notes(model_runs))
    study.settings |= hardware_used(model_runs)
    if extended:
        study.command = extension_command(task, asked, named)
        study.notes = list(dict.fromkeys(extended.notes + study.notes))
        study.data_digest = extended.data_digest
    else:
        study.data_digest = _digest(inputs, options.in_memory())
    return replace(study, notes=study.without_folders(inputs).notes)


def _recorded(study: Study, task: Task[Any], options: Options, notes: list[str]) -> Study:
    """`study.settings` holds the options that the task filled in from the data."""
    for view in SHARED_VIEWS:
        view.find(study)
    packages = {name: version(name) for name in _RECORDED_PACKAGES}
    # The command names the models, so that it outlives a change of the default ones.
    if study.settings.get("models") and hasattr(options, "models"):
        options = replace(options, **{"models": tuple(study.settings["models"])})  # type: ignore[arg-type]
    return replace(
        study,
        title=options.name or study.title,
        finding=Note.joined(study.finding, study.overlap),
        metrics=study.metrics or task.metrics,
        settings=_as_json(options.settings() | study.settings),
        extras=_as_json(study.extras),
        reported=_as_json(study.reported),
        notes=list(dict.fromkeys(study.notes + notes)),
        command=options.command(task.name),
        versions={"linmap": __version__} | packages | study.versions,
    )


def _digest(files: Iterable[Path], in_memory: Iterable[Any]) -> str:
    """A hash of what was read, whatever it was called and wherever it lay."""
    digests = [joblib.hash(_content(value)) for value in in_memory]
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()


def _content(value: Any) -> Any:
    """Equal frames may lie in memory in different ways, and would then hash differently."""
    if isinstance(value, pd.DataFrame):
        return [(name, column.to_numpy(copy=True)) for name, column in value.items()]
    return value.id if isinstance(value, Study) else value


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=plain))
