"""`linmap apply`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from linmap_core.commands import common
from linmap_core.context import within


@common.writes_files
@common.reads_text
def apply(
    map_file: Annotated[
        Path, typer.Argument(metavar="MAP", help="A file from `linmap export STUDY --map FILE`.")
    ],
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="A file of vectors or of texts, or a folder of Parquet files.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help=".npy, .parquet, .csv, .tsv, .jsonl, .vec, .txt or .bin. A folder for a folder.",
        ),
    ],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of the vectors or the texts.")
    ] = None,
    far: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="List the rows that lie far from what the map saw."),
    ] = None,
    side: Annotated[
        str, typer.Option(help="target converts the other side, for a map that moves both.")
    ] = "source",
    normalise: Annotated[
        bool | None,
        typer.Option(help="Give the rows length 1. By default, if the target's vectors have it."),
    ] = None,
    check: Annotated[
        bool, typer.Option(help="Refuse rows that do not look like the map's source.")
    ] = True,
    model: Annotated[
        str | None, typer.Option(help="Encodes the texts. By default, the map's own model.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(help="query or document: gives texts the model's prompt for it.")
    ] = None,
    device: Annotated[
        str, typer.Option(help="For texts: auto, cpu, cuda, cuda:N or mps.")
    ] = "auto",
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Convert a folder, or encode, on this Dask cluster."),
    ] = None,
) -> None:
    """Put a file of vectors or texts through a saved map."""
    from linmap_core.deploy.apply import apply_map
    from linmap_core.deploy.export import advice_of
    from linmap_core.files import protect
    from linmap_core.maps import load_map

    with common.progress_bars(), within(device=device, inputs=set()):
        protect(map_file.expanduser())
        fitted = load_map(map_file)
        if advice := advice_of(fitted):
            print(advice, file=sys.stderr)
        rows = apply_map(
            fitted,
            source,
            out,
            column=column,
            model=model,
            role=role,
            side=side,
            normalise=normalise,
            check=check,
            far=far,
            scheduler=scheduler,
        )
    print(f"Wrote {rows:,} rows to {out}.", file=sys.stderr)
