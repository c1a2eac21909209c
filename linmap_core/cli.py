"""The `linmap` command."""

import importlib
import io
import sys
import warnings
from typing import Annotated, Any

import typer

from linmap_core import __version__
from linmap_core.errors import InputError

COMMANDS = (
    *("app", "coref", "cognates", "change", "compare", "pretrain"),
    *("score", "ipa", "wiktionary", "export", "data", "cache"),
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for _name in COMMANDS:
    _module = importlib.import_module(f"linmap_core.commands.{_name}")
    if hasattr(_module, "command"):
        app.command(_name)(_module.command)
    else:
        app.add_typer(_module.app, name=_name)


@app.callback(invoke_without_command=True)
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
    first = arguments[0] if arguments else "--port"
    if first.endswith(".linmap") or (
        first.startswith("-") and first not in ("--help", "--version")
    ):
        arguments = ["app", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="linmap")
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)
