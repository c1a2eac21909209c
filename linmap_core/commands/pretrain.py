"""`linmap pretrain`."""

from pathlib import Path
from typing import Annotated

import typer

from linmap_core.commands import common
from linmap_core.context import current


@common.writes_files
@common.reads_text
def pretrain(
    corpus: Annotated[
        str,
        typer.Argument(
            help="A text file, a table with a text column, a folder of them, or sib200."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the model goes.")],
    preset: Annotated[str, typer.Option(help="tiny, or the thesis's axomiyaberta.")] = "tiny",
    steps: Annotated[int | None, typer.Option(help="Instead of the preset's.")] = None,
    batch: Annotated[int | None, typer.Option(help="Passages in a step.")] = None,
    vocabulary: Annotated[int | None, typer.Option(help="The most tokens to learn.")] = None,
    seed: common.Seed = 0,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    as_json: common.Json = False,
) -> None:
    """Train a tokenizer and an ALBERT model. Run it again to resume."""
    from linmap_core.files import atomic_write
    from linmap_core.plots.losses import loss_curve
    from linmap_core.pretrain import run

    with common.progress_bars():
        losses = run.pretrain(
            corpus,
            out,
            preset=preset,
            steps=steps,
            batch=batch,
            vocabulary=vocabulary,
            seed=seed,
            device=device,
            force=current().force,
        ).losses
    if as_json:
        common.print_json({"task": "pretrain", "losses": losses.to_dict("records")})
    else:
        rows = [
            [f"{step:,.0f}", *(f"{loss:.3f}" for loss in row)] for step, *row in losses.to_numpy()
        ]
        common.print_table(["Step", "Train loss", "Held-out loss", "Unigram loss"], rows)
    typer.echo(f"Saved. Use it with: --models {out}", err=True)
    with atomic_write(out.expanduser() / "loss.svg") as scratch:
        scratch.write_bytes(loss_curve(losses).to_bytes("svg"))
    typer.echo("The curve is in loss.csv and loss.svg.", err=True)
