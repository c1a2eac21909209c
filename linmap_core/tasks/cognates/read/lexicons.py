"""The words among which negatives are sought."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.inputs.tables import column_key, read_rows
from linmap_core.tasks.cognates.read.words import read_words
from linmap_core.tasks.cognates.sounds import read_ipa
from linmap_core.tasks.cognates.word_list import Language, Word, WordList

_HEADERS = ("word", "words", "lemma", "form", "worda", "wordb")


@dataclass(frozen=True)
class Lexicons:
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


def read_word_column(path: Path, language: Language, heading: str = "") -> pd.DataFrame:
    """A list with a `word` a row, and its other columns.

    Unless a header says otherwise, the words are the first column, and the second is the `ipa` of
    a language that has no rules.
    """
    rows = read_rows(path).frame.map(str.strip)
    keys = [column_key(cell) for cell in rows.iloc[0]]
    named = [key for key in ([column_key(heading)] if heading else _HEADERS) if key in keys]
    if heading and not named:
        raise InputError(f"{path}: its first row has no column {heading!r}. Check --columns.")
    if len(named) > 1 and "word" not in named:
        raise InputError(
            f"{path}: the words could be in any of the columns {', '.join(named)}. Call the right "
            "one word."
        )
    if named:
        ours = {named[0]: "word", "ipa": "ipa"}
        names = [
            ours.get(k, own or n) for k, (n, own) in zip(keys, rows.iloc[0].items(), strict=True)
        ]
        if len(set(names)) < len(names):
            raise InputError(f"{path}: two columns have one name. Rename one.")
        rows = rows[1:].set_axis(names, axis=1)
    else:
        rows = rows.rename(columns={"column 1": "word"})
    if not language.mapping and "ipa" not in rows:
        if rows.columns[0] != "word" or len(rows.columns) < 2:
            raise InputError(
                f"{path}: {language.name} has no rules. Add a second column, with IPA."
            )
        rows = rows.rename(columns={rows.columns[1]: "ipa"})
    if (rows["word"] == "").all():
        raise InputError(f"{path}: has no words. Add some.")
    return rows[rows["word"] != ""]


def _read(word_list: WordList, side: int, path: Path) -> list[Word]:
    """Our rules transcribe the words, or the list's notation would betray the negatives."""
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
