"""`linmap compare`."""

from typing import Annotated

import typer

from linmap_core.commands import common


def command(
    texts: Annotated[
        str | None,
        typer.Argument(
            help="A table with a text column, a .txt with a text a line, a study, demo or sib200."
        ),
    ] = None,
    models: common.Models = None,
    vectors: common.Vectors = None,
    columns: common.Columns = None,
    maps: common.Maps = "ridge",
    steps: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="Prepare both spaces: normalise, centre, standardise or whiten."
        ),
    ] = None,
    layers: Annotated[
        bool, typer.Option("--layers", help="Also map the first two models layer against layer.")
    ] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Use the first N rows.")] = None,
    protocol: common.Protocol = "held-out",
    seed: common.Seed = 0,
    device: common.Device = "auto",
    precision: common.Precision = "auto",
    scheduler: common.Scheduler = None,
    compact: common.Compact = False,
    out: common.Out = None,
    as_json: common.Json = False,
) -> None:
    """Map any spaces into each other, from texts and models or from vector files."""
    common.execute(
        "compare",
        texts,
        out,
        as_json,
        models=common.listed(models),
        vectors=common.named(vectors, "--vectors"),
        columns=common.named(columns, "--columns"),
        maps=common.listed(maps),
        steps=common.listed(steps),
        layers=layers,
        limit=limit,
        protocol=protocol,
        seed=seed,
        device=device,
        precision=precision,
        scheduler=scheduler,
        compact=compact,
    )
