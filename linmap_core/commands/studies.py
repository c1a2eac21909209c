"""`linmap app` and `linmap studies`: looking at saved studies."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linmap_core.commands import common

if TYPE_CHECKING:
    import pandas as pd


def app(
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


@common.writes_files
def studies(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="studies", help="Files, or names from the list. The first is the base."
        ),
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Write the scores to this file too.")] = None,
    as_json: common.Json = False,
) -> None:
    """List the dashboard's studies, or put some side by side."""
    import pandas as pd

    from linmap_core.files import write_output
    from linmap_core.plots.tables import to_csv
    from linmap_core.study import library, open_study
    from linmap_core.study.file import read_title
    from linmap_core.study.side_by_side import side_by_side
    from linmap_core.study.study import caveat_labels

    notes: list[str] = []
    caveat = ""
    if names:
        paths = {name: library.find_study(name) for name in names}
        opened = {name: open_study(path) for name, path in paths.items()}
        titles = library.distinct_titles(paths)
        found = side_by_side({titles[name]: study for name, study in opened.items()})
        tables = {"settings": found.settings, "scores": found.scores}
        notes = [f"The scores are {found.label}.", *found.notes]
        caveat = caveat_labels(opened.values())
    else:
        offered = library.offered_studies(only_given=False).items()
        rows = [(name, *read_title(path), library.saved_at(path)) for name, path in offered]
        tables = {"studies": pd.DataFrame(rows, columns=["Name", "Task", "Title", "Saved"])}
    if csv:
        write_output(csv, to_csv(list(tables.values())[-1], caveat))
    if as_json:
        records = {name: json.loads(t.to_json(orient="records")) for name, t in tables.items()}
        common.print_json(records | {"notes": notes})
        return
    for table in tables.values():
        _print(table)
    print("\n".join(notes))


def _print(table: "pd.DataFrame") -> None:
    if len(table):
        cells = table.astype(object).where(table.notna(), "").astype(str)
        common.print_table(list(table.columns), cells.to_numpy().tolist())
        print()
