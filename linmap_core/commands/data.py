"""`linmap data` and `linmap cache`: the data sets and the vectors that this machine keeps."""

from typing import Annotated

import typer

from linmap_core.commands.common import print_table, progress_bars

data = typer.Typer(help="List or download the public data sets.", no_args_is_help=True)
cache = typer.Typer(help="Show or clear the cached vectors.", no_args_is_help=True)


@data.command("list")
def list_sets() -> None:
    """Show each data set, its licence and whether it is on this machine."""
    from linmap_core.inputs.registry import DATA_SETS, local_folder

    rows = [
        [name, entry.description, entry.licence, str(local_folder(name) or "not downloaded")]
        for name, entry in DATA_SETS.items()
    ]
    print_table(["Name", "What", "Licence", "Where"], rows)


@data.command()
def get(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="From the list.")],
) -> None:
    """Download and verify data sets, and print their folders."""
    from linmap_core.inputs.registry import DATA_SETS, data_folder

    for name in names:
        with progress_bars():
            folder = data_folder(name)
        typer.echo(DATA_SETS[name].attribution, err=True)
        print(folder)


@cache.command()
def info() -> None:
    """Show where the cache is, and how large."""
    from linmap_core.encoders.cache import cache_sizes
    from linmap_core.files import cache_folder

    print(cache_folder())
    for section, size in cache_sizes().items():
        print(f"{section}: {size / 1e6:,.1f} MB")


@cache.command()
def clear() -> None:
    """Remove the cached vectors. Data sets and studies stay."""
    from linmap_core.encoders.cache import cache_sizes, clear_cache

    size = sum(cache_sizes().values())
    clear_cache()
    print(f"Freed {size / 1e6:,.1f} MB.")
