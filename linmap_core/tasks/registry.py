"""The tasks that linmap knows."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

from linmap_core.errors import InputError
from linmap_core.tasks import change, cognates, compare, coref, retrieval
from linmap_core.tasks.task import Task

if TYPE_CHECKING:
    from pandas import DataFrame

    from linmap_core.study import Selection, Study

TASKS: dict[str, Task[Any]] = {
    package.TASK.name: package.TASK for package in (coref, cognates, change, compare, retrieval)
}


def register_task(task: Task[Any]) -> None:
    TASKS[task.name] = task


def task_of(study: "Study") -> Task[Any]:
    if study.task not in TASKS:
        raise InputError(f"This study's task, {study.task!r}, is not installed. Upgrade linmap.")
    return TASKS[study.task]


def predictions_of(selection: "Selection", text: bool = True) -> "DataFrame":
    """The task's answers, with columns that name the `result`, its `threshold` and any `caveat`.

    A column of the user's that has one of those names gets `_given` after it.
    """
    study, task = selection.study, task_of(selection.study)
    if task.predictions is None:
        raise InputError(f"A study of {task.title.lower()} makes no predictions.")
    about: dict[str, object] = {"result": selection.name}
    if selection.threshold is not None:
        about["threshold"] = selection.threshold
    if study.caveats:
        about["caveat"] = study.caveat_label
    answers = task.predictions(selection, text)
    return answers.rename(columns={name: f"{name}_given" for name in about}).assign(**about)


def errors_of(selection: "Selection") -> "DataFrame":
    """A selection's mistakes, as `Task.errors` describes them."""
    errors = task_of(selection.study).errors
    return errors(selection) if errors else selection.wrong_pairs()


# Another package names a module under this entry point, and registers its tasks and maps there.
for _plugin in entry_points(group="linmap.plugins"):
    _plugin.load()
