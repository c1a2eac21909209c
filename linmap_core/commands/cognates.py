"""The commands that come with the cognate task: `linmap ipa` and `linmap wiktionary`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from linmap_core.commands import common
from linmap_core.errors import InputError
from linmap_core.files import check_output


@common.reads_text
def ipa(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words or phrases. With none, lines from stdin.")
    ] = None,
    language: Annotated[
        str, typer.Option(help="An ISO code such as asm, or an Epitran code such as srp-Latn.")
    ] = "asm",
) -> None:
    """Print each word in IPA, one transcription a line."""
    from linmap_core.context import warn
    from linmap_core.inputs.text import decode
    from linmap_core.tasks.cognates.transcription.doubts import reads_as_ipa, report_losses
    from linmap_core.tasks.cognates.transcription.languages import AS_TYPED, require_mapping
    from linmap_core.tasks.cognates.transcription.transducer import is_foreign, transcribe

    if words is None:
        words = decode(sys.stdin.buffer.read(), "stdin").splitlines()
    elif sys.getfilesystemencoding() == "ascii":
        # The C locale cannot decode the arguments, but it keeps their bytes.
        words = [os.fsencode(word).decode("utf-8", "replace") for word in words]
    mapping = require_mapping(language, words)
    if reads_as_ipa(words, mapping, "words"):
        mapping = AS_TYPED
    sounds = {word: transcribe(word, mapping) for word in words}
    report_losses(sounds, mapping, "word(s)")
    if foreign := [word for word in sounds if is_foreign(word, mapping)]:
        warn(
            f"{len(foreign):,} word(s) have Latin letters, for which {mapping} has no rules. "
            "Those letters are unchanged.",
            foreign,
        )
    for word in words:
        print(sounds[word])


@common.writes_files
@common.reads_text
def wiktionary(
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


COMMANDS = (ipa, wiktionary)
