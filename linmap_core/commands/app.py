"""`linmap app`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    studies: Annotated[list[Path] | None, typer.Argument(help="Study files to open.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8501 by default.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    read_only: Annotated[
        bool | None,
        typer.Option(help="Visitors only browse the given studies. The default off loopback."),
    ] = None,
) -> None:
    """Open the dashboard."""
    from linmap_core.ui.launch import serve

    serve(studies or [], host, port, read_only)
