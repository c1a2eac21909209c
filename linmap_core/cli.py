"""The `linmap` command."""

import importlib
import inspect
import io
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from linmap_core import __version__
from linmap_core.commands.common import keyword
from linmap_core.commands.run import task_command
from linmap_core.context import within
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.options import Options
from linmap_core.tasks.registry import TASKS

COMMANDS = ("app", "pretrain", "export", "apply", "studies", "data", "cache")
_ENCODING = Annotated[str | None, typer.Option(help=Options.described()["encoding"].help)]
_FORCE = Annotated[bool, typer.Option("--force", help="Replace an output that is there already.")]
_READING_TEXT = ("pretrain", "apply")
_WRITING = ("pretrain", "export", "apply", "studies")


def application(only: str | None = None) -> typer.Typer:
    """All commands. With `only`, the other tasks get no flags, which would cost imports."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_default)
    for name, task in TASKS.items():
        command = task_command(task) if only in (None, name) else lambda: None
        app.command(name, help=task.summary)(_with_context_flags(command, writes=True))
        for extra in _commands_of(name):
            writes = "out" in inspect.signature(extra).parameters
            app.command()(_with_context_flags(extra, reads_text=True, writes=writes))
    for name in COMMANDS:
        module = importlib.import_module(f"linmap_core.commands.{name}")
        if hasattr(module, "command"):
            reads_text, writes = name in _READING_TEXT, name in _WRITING
            app.command(name)(_with_context_flags(module.command, reads_text, writes))
        else:
            app.add_typer(module.app, name=name)
    return app


def _commands_of(task: str) -> tuple[Callable[..., None], ...]:
    """A task's further commands, which are the `COMMANDS` of a module with its name."""
    module = f"linmap_core.commands.{task}"
    if not find_spec(module):
        return ()
    return getattr(importlib.import_module(module), "COMMANDS", ())


def _with_context_flags(
    command: Callable[..., None], reads_text: bool = False, writes: bool = False
) -> Callable[..., None]:
    """The command with those of `--encoding` and `--force` that it needs."""
    flags = []
    if reads_text:
        flags.append(keyword("encoding", _ENCODING))
    if writes:
        flags.append(keyword("force", _FORCE, False))

    @wraps(command)
    def in_context(**arguments: Any) -> None:
        with within(**{flag.name: arguments.pop(flag.name) for flag in flags}):
            command(**arguments)

    parameters = [*inspect.signature(command).parameters.values(), *flags]
    in_context.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return in_context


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
