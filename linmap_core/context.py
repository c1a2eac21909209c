"""The context of a run: its seed, its hardware, and where its progress and notes go.

Each thread sees only the context that it entered, so two runs share nothing.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from linmap_core.errors import LinmapWarning, Note

if TYPE_CHECKING:
    from linmap_core.study import Study

T = TypeVar("T")
Listener = Callable[[str, int, int], None]


@dataclass(frozen=True)
class ModelRun:
    """One way in which a model was really run.

    device, precision: never `auto`. They are empty for a function or an endpoint.
    prompt: what stood before the texts of `role`. It is None for mentions and for training.
    """

    model: str
    device: str
    precision: str
    role: str | None = None
    prompt: str | None = None


@dataclass(frozen=True)
class Context:
    """What the code of one run shares.

    scheduler: the address of a Dask cluster that encodes.
    encoding: that of every text file, in place of the detected one.
    sheet: the one to read of a workbook that has several.
    progress: is told the stage, the steps done and the steps in all.
    notes: collects what `warn` is told. Without it, each note is a `LinmapWarning`.
    inputs: collects the files that were read, which nothing may then write over.
    model_runs: collects how each model was run.
    extended: the study to which the run adds models, if that is its data.
    force: whether an output may replace a file that is there. A command needs `--force` for that.
    """

    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    scheduler: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    progress: Listener | None = None
    notes: list[str] | None = None
    inputs: set[Path] | None = None
    model_runs: list[ModelRun] | None = None
    extended: "Study | None" = None
    force: bool = True


_current: ContextVar[Context | None] = ContextVar("context", default=None)


def current() -> Context:
    return _current.get() or Context()


@contextmanager
def within(**changes: Any) -> Iterator[Context]:
    """Run the block in the current context with these fields changed.

    `within(notes=[])` keeps the block's notes from the run around it.
    """
    context = replace(current(), **changes)
    token = _current.set(context)
    try:
        yield context
    finally:
        _current.reset(token)


def warn(message: str, examples: Iterable[object] = ()) -> None:
    """Add a caveat to the run's notes. Words from the data go in `examples`, never in `message`."""
    note, notes = Note.of(message, examples), current().notes
    if notes is None:
        warnings.warn(note, LinmapWarning, stacklevel=3)
    elif note not in notes:
        notes.append(note)


def record_model_run(run: ModelRun) -> None:
    """Keep how a model was run, for the study to state."""
    runs = current().model_runs
    if runs is not None and run not in runs:
        runs.append(run)


def report(stage: str, done: int, total: int) -> None:
    if listener := current().progress:
        listener(stage, done, total)


def track(stage: str, steps: Sequence[T]) -> Iterator[T]:
    for done, step in enumerate(steps):
        report(stage, done, len(steps))
        yield step
    report(stage, len(steps), len(steps))
