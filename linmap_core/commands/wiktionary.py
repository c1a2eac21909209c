"""`linmap wiktionary`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from linmap_core.commands import common
from linmap_core.errors import InputError
from linmap_core.files import check_output


def command(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Gets pairs.csv and two lexicons.")],
    languages: Annotated[
        str,
        typer.Option(metavar="A,B", help="English names, codes, or NAME=CODE as on Wiktionary."),
    ] = "Assamese,Bengali",
    ancestor: Annotated[
        str, typer.Option(help="Likewise, such as Latin or Proto-Germanic=gem-pro.")
    ] = "Sanskrit",
    dump: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Wiktextract JSON Lines, plain or .gz. Repeatable."),
    ] = None,
    contact: Annotated[
        str | None, typer.Option(help="Your e-mail address or page, which the live API asks for.")
    ] = None,
    api: Annotated[str, typer.Option(metavar="URL")] = "https://en.wiktionary.org/w/api.php",
) -> None:
    """Build a cognate data set from Wiktionary: from a dump, or else from its live API."""
    from linmap_core.tasks.cognates.read.wiktionary.api import Client, fetch_entries
    from linmap_core.tasks.cognates.read.wiktionary.entries import read_dumps
    from linmap_core.tasks.cognates.read.wiktionary.etymology import wiki_language
    from linmap_core.tasks.cognates.read.wiktionary.pairing import data_set_files, write_data_set

    pair = [wiki_language(name) for name in common.listed(languages) or []]
    if len(set(pair)) != 2 or len(pair) != 2:
        raise InputError("--languages takes two languages, such as Assamese,Bengali.")
    parent = wiki_language(ancestor)
    for path in data_set_files(out, pair):
        check_output(path)
    with common.progress_bars():
        if dump:
            found = read_dumps(dump, pair, parent)
        else:
            client = Client(api, out / "responses", contact)
            found = [fetch_entries(client, language, parent) for language in pair]
        paths, counts = write_data_set(out, found[0], found[1], parent)
    codes, lexicons = ",".join(language.code for language in pair), f"{paths[1]},{paths[2]}"
    words = ["linmap", "cognates", str(paths[0]), "--languages", codes, "--lexicon", lexicons]
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))
    print("The words are Wiktionary's, under CC BY-SA. Study them with:\n  " + shlex.join(words))
