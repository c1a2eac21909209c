"""From what the user names to a word list, and to the lexicons in which negatives are sought."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.tasks.cognates.read.cldf import is_cldf, read_cldf
from linmap_core.tasks.cognates.read.lingpy import read_lingpy
from linmap_core.tasks.cognates.read.pair_table import read_pair_table
from linmap_core.tasks.cognates.read.words import read_word_column, read_words
from linmap_core.tasks.cognates.sounds import read_ipa
from linmap_core.tasks.cognates.word_list import Word, WordList


def read_word_list(
    data: str | Path | pd.DataFrame,
    languages: Sequence[str] = ("asm", "ben"),
    loans: str = "negative",
    columns: Mapping[str, str] | None = None,
) -> WordList:
    """`data` is `demo`, `iecor`, a CLDF list, a LingPy list or a word-pair table."""
    if len(languages) != 2:
        raise InputError("--languages takes two languages, such as asm,ben.")
    if isinstance(data, pd.DataFrame):
        return _from_table(data, languages, loans, columns)
    path = Path(data).expanduser()
    if data not in ("demo", "iecor") and not path.exists():
        raise InputError(f"{data}: there is no such file or folder. Give a path, demo or iecor.")
    if data not in ("demo", "iecor") and not is_cldf(path):
        return _from_table(path, languages, loans, columns)
    if columns:
        raise InputError(f"{data}: names its own columns. Leave out --columns.")
    if data == "demo":
        warn("The demo's word list and sentences are model-labelled. No speaker has checked them.")
        return read_pair_table(DEMO_INPUTS / "cognates.csv", "Demo", languages)
    if data == "iecor":
        about, found = DATA_SETS["iecor"], read_cldf(data_folder("iecor"), languages, loans)
        return replace(found, title=about.title, credits=(about.attribution,))
    return read_cldf(path, languages, loans)


def title_of(data: str | Path | pd.DataFrame) -> str:
    return "DataFrame" if isinstance(data, pd.DataFrame) else Path(data).stem


def _from_table(
    table: Path | pd.DataFrame,
    languages: Sequence[str],
    loans: str,
    columns: Mapping[str, str] | None,
) -> WordList:
    title = title_of(table)
    word_list = read_lingpy(table, title, languages, loans, columns)
    return word_list or read_pair_table(table, title, languages, columns)


@dataclass(frozen=True)
class Lexicons:
    """The words of each language among which negatives are sought, and where they are from."""

    words: tuple[list[Word], list[Word]]
    source: str
    credits: tuple[str, ...] = ()


def choose_lexicons(word_list: WordList, lexicon: Sequence[str] = ()) -> Lexicons:
    """`lexicon` is empty, ["list"], ["wikipron"], or a file for each language.

    By default WikiPron serves if it has both languages. A list with sentences serves itself,
    since a word from elsewhere would have no sentence.
    """
    choice = list(lexicon)
    if len(choice) == 2:
        return Lexicons(_read_both(word_list, list(map(Path, choice))), "the given lexicons")
    if choice not in ([], ["list"], ["wikipron"]):
        raise InputError("--lexicon takes `wikipron`, `list`, or two files: FILE_A,FILE_B.")
    offered = {file.name[:3]: file.name for file in DATA_SETS["wikipron"].files}
    covered = all(language.mapping and language.code in offered for language in word_list.languages)
    if choice == ["wikipron"] and not covered:
        raise InputError(
            f"The registered WikiPron files cover {' and '.join(offered)}. For other languages, "
            "download theirs and give --lexicon FILE_A,FILE_B."
        )
    if choice == ["wikipron"] or (not choice and covered and not word_list.has_sentences):
        try:
            folder = data_folder("wikipron")
        except InputError:
            if choice:
                raise
            warn("WikiPron could not be downloaded, so the word list is its own lexicon.")
        else:
            paths = [folder / offered[language.code] for language in word_list.languages]
            credit = DATA_SETS["wikipron"].attribution
            return Lexicons(_read_both(word_list, paths), "WikiPron", (credit,))
    return Lexicons((word_list.words(0), word_list.words(1)), "the word list itself")


def _read_both(word_list: WordList, paths: list[Path]) -> tuple[list[Word], list[Word]]:
    return _read(word_list, 0, paths[0]), _read(word_list, 1, paths[1])


def _read(word_list: WordList, side: int, path: Path) -> list[Word]:
    """A lexicon's words, transcribed by the same rules as the list's.

    If they kept the lexicon's own IPA, a classifier could tell the negatives by their notation.
    """
    language = word_list.languages[side]
    rows = read_word_column(path, language).drop_duplicates("word")[::-1]
    sounds = None if language.mapping else rows["ipa"].tolist()
    _, read = read_words(rows["word"].tolist(), sounds, language.mapping, path.name)
    usable = [
        word
        for word in read
        if word and word.text == word.text.strip("-") and not read_ipa(word.ipa).unknown
    ]
    if not usable:
        raise InputError(f"{path}: no word can be read as {language.name}. Check the files' order.")
    if skipped := len(read) - len(usable):
        warn(f"{path.name}: {skipped:,} affix(es) or unreadable word(s) were left out.")
    words = {word.text: word for word in usable}
    listed = {word.text: word for word in word_list.words(side)}
    return [listed.get(text, words[text]) for text in sorted(words)]
