"""The `linmap` command."""

import atexit
import gc
import importlib
import io
import sys
import warnings
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from linmap_core import __version__
from linmap_core.commands import apply, data, export, pretrain, studies
from linmap_core.commands.common import Command
from linmap_core.commands.run import task_command
from linmap_core.context import within
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.registry import TASKS


def application(only: str | None = None) -> typer.Typer:
    """All commands. With `only`, the other tasks get no flags, which would cost imports."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_default)
    for name, task in TASKS.items():
        command = task_command(task) if only in (None, name) else lambda: None
        app.command(name, help=task.summary)(command)
        for command in _commands_of(name):
            app.command()(command)
    for command in (studies.app, pretrain.pretrain, export.export, apply.apply, studies.studies):
        app.command()(command)
    app.add_typer(data.data, name="data")
    app.add_typer(data.cache, name="cache")
    return app


def _commands_of(task: str) -> tuple[Command, ...]:
    """A task's further commands, which are the `COMMANDS` of a module with its name."""
    module = f"linmap_core.commands.{task}"
    if not find_spec(module):
        return ()
    return getattr(importlib.import_module(module), "COMMANDS", ())


def _default(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """What survives when one model's embeddings are mapped linearly into another's space?

    With no command, linmap opens the dashboard.
    """
    if version:
        print(f"linmap {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    # Imports make many lasting objects. Searching them for cycles, while they are made and again
    # at the exit, would take a sixth of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    arguments = sys.argv[1:] if arguments is None else arguments
    if _opens_dashboard(arguments):
        arguments = ["app", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with warnings.catch_warnings(action="default", category=LinmapWarning), within(inputs=set()):
        warnings.showwarning = _show_warning
        try:
            application(arguments[0])(arguments, prog_name="linmap")
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)


def _opens_dashboard(arguments: list[str]) -> bool:
    """Whether no command is named, but only studies, the dashboard's flags or nothing at all."""
    if not arguments:
        return True
    first = arguments[0]
    is_flag = first.startswith("-") and first not in ("--help", "--version")
    return is_flag or first.endswith(".linmap")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)
