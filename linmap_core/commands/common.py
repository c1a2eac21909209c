"""The options, progress bars and output that the commands share."""

import inspect
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn
from rich.table import Table

from linmap_core.context import within
from linmap_core.progress import ProgressLog, time_left
from linmap_core.tasks.options import Options, split_list

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Command = Callable[..., None]


def keyword(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    """A parameter for a command whose signature is put together, not written out."""
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def reads_text(command: Command) -> Command:
    """Give a command the flag `--encoding`."""
    flag = typer.Option(help=Options.described()["encoding"].help)
    return _with_context_flag(command, keyword("encoding", Annotated[str | None, flag]))


def writes_files(command: Command) -> Command:
    """Give a command the flag `--force`."""
    flag = typer.Option("--force", help="Replace an output that is there already.")
    return _with_context_flag(command, keyword("force", Annotated[bool, flag], False))


def _with_context_flag(command: Command, flag: inspect.Parameter) -> Command:
    """The flag's value goes into the context that the command runs in, under the flag's name."""

    @wraps(command)
    def in_context(*arguments: Any, **given: Any) -> None:
        with within(**{flag.name: given.pop(flag.name, flag.default)}):
            command(*arguments, **given)

    parameters = [*inspect.signature(command).parameters.values(), flag]
    in_context.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return in_context


def listed(text: str | None) -> list[str] | None:
    """`A,B` as a list."""
    return None if text is None else split_list(text)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Bars on a terminal, and lines in a log or a pipe. Both go to stderr."""
    console = Console(stderr=True)
    if not console.is_terminal:
        with within(progress=ProgressLog(lambda line: print(line, file=sys.stderr, flush=True))):
            yield
        return
    name, left = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[left]}")
    bars = Progress(name, BarColumn(), TaskProgressColumn(), left, console=console, transient=True)
    stages: dict[str, TaskID] = {}
    began: dict[str, float] = {}

    def show(stage: str, done: int, total: int) -> None:
        if done == 0 or stage not in stages:
            began[stage] = time.monotonic()
        if stage not in stages:
            stages[stage] = bars.add_task(stage, left="")
        left = time_left(time.monotonic() - began[stage], done / max(total, 1))
        bars.update(stages[stage], completed=done, total=total, visible=done < total, left=left)

    with bars, within(progress=show):
        yield


def print_json(value: Any) -> None:
    from linmap_core.study.file import plain

    # JSON has no NaN, so a value that could not be computed becomes null.
    finite = json.loads(json.dumps(value, default=plain), parse_constant=lambda _: None)
    print(json.dumps(finite, indent=2))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
