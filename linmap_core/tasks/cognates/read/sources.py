"""From what the user names to a word list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.tasks.cognates.read.cldf import is_cldf, read_cldf
from linmap_core.tasks.cognates.read.lingpy import read_lingpy
from linmap_core.tasks.cognates.read.pair_table import read_pair_table
from linmap_core.tasks.cognates.word_list import WordList


def read_word_list(
    data: str | Path,
    languages: Sequence[str] = ("asm", "ben"),
    loans: str = "negative",
    columns: Mapping[str, str] | None = None,
) -> WordList:
    """`data` is `demo`, `iecor`, a CLDF list, a LingPy list or a word-pair table."""
    if len(languages) != 2:
        raise InputError("--languages takes two languages, such as asm,ben.")
    if columns and (data in ("demo", "iecor") or is_cldf(Path(data).expanduser())):
        raise InputError(f"{data}: names its own columns. Leave out --columns.")
    if data == "demo":
        warn("The demo's word list and sentences are model-labelled. No speaker has checked them.")
        return replace(read_pair_table(DEMO_INPUTS / "cognates.csv", languages), title="Demo")
    if data == "iecor":
        about, found = DATA_SETS["iecor"], read_cldf(data_folder("iecor"), languages, loans)
        return replace(found, title=about.title, credits=(about.attribution,))
    path = Path(data).expanduser()
    if not path.exists():
        raise InputError(f"{data}: there is no such file or folder. Give a path, demo or iecor.")
    if is_cldf(path):
        return read_cldf(path, languages, loans)
    return read_lingpy(path, languages, loans, columns) or read_pair_table(path, languages, columns)
