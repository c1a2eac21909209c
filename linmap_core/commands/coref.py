"""`linmap coref`."""

from typing import Annotated

import typer

from linmap_core.commands import common


def command(
    data: Annotated[
        str,
        typer.Argument(help="demo, ecbplus, a mention table, CoNLL-2012 files or an ECB+ folder."),
    ],
    models: common.Models = None,
    vectors: common.Vectors = None,
    mentions: Annotated[
        str | None, typer.Option(help="event or entity. By default, events if there are any.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="best, or thorough to add a cross-encoder. Both train.")
    ] = None,
    context: Annotated[
        str | None, typer.Option(help="What a model reads: the document (default) or the sentence.")
    ] = None,
    linkage: Annotated[str | None, typer.Option(help="single (default) or average.")] = None,
    group_documents: Annotated[
        bool | None, typer.Option(help="Link only within groups of documents on one story.")
    ] = None,
    learn: Annotated[
        str | None, typer.Option(metavar="A,B", help="Any of map, bi-encoder and cross-encoder.")
    ] = None,
    base_model: Annotated[
        str | None, typer.Option(help="The model to fine-tune. By default, mpnet.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="The bi-encoder's. By default, 4.")] = None,
    using: Annotated[
        str | None,
        typer.Option(metavar="STUDY", help="Apply this study's models, maps and thresholds."),
    ] = None,
    model_folder: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where trained encoders are kept.")
    ] = None,
    maps: common.Maps = "ridge",
    protocol: common.Protocol = "held-out",
    singletons: Annotated[bool, typer.Option(help="Whether clusters of one mention count.")] = True,
    threshold: Annotated[
        float | None, typer.Option(help="A fixed cosine threshold, instead of a tuned one.")
    ] = None,
    language: Annotated[str, typer.Option(help="The language of the lemmas, or none.")] = "en",
    columns: common.Columns = None,
    seed: common.Seed = 0,
    device: common.Device = "auto",
    precision: common.Precision = "auto",
    scheduler: common.Scheduler = None,
    compact: common.Compact = False,
    out: common.Out = None,
    as_json: common.Json = False,
) -> None:
    """Cluster coreferent mentions in every native and mapped space."""
    common.execute(
        "coref",
        data,
        out,
        as_json,
        models=common.listed(models),
        vectors=common.named(vectors, "--vectors"),
        mentions=mentions,
        preset=preset,
        context=context,
        linkage=linkage,
        group_documents=group_documents,
        learn=common.listed(learn),
        base_model=base_model,
        epochs=epochs,
        using=using,
        model_folder=model_folder,
        maps=common.listed(maps),
        protocol=protocol,
        singletons=singletons,
        threshold=threshold,
        language=language,
        columns=common.named(columns, "--columns"),
        seed=seed,
        device=device,
        precision=precision,
        scheduler=scheduler,
        compact=compact,
    )
