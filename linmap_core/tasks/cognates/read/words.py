"""A column of words, with its IPA from the data or from rules. Every reader goes through it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key, read_rows
from linmap_core.tasks.cognates.transcription.doubts import doubt_given_ipa, reads_as_ipa
from linmap_core.tasks.cognates.transcription.languages import AS_TYPED
from linmap_core.tasks.cognates.transcription.notation import given_ipa, headword, spelling
from linmap_core.tasks.cognates.transcription.transducer import is_foreign, transcribe
from linmap_core.tasks.cognates.word_list import MAX_WORD_LENGTH, Language, Word

_HEADERS = ("word", "words", "lemma", "form", "worda", "wordb")


def read_words(
    texts: Sequence[str], given: Sequence[str] | None, mapping: str | None, what: str
) -> tuple[str | None, list[Word | None]]:
    """The mapping that served, and a word for each text, or None where it cannot be read.

    `given` is the texts' IPA, if the data has it. `what` names the column in notes.
    """
    if mapping and reads_as_ipa(texts, mapping, f"{what} words"):
        mapping = AS_TYPED
    bare = [headword(text, mapping) for text in texts]
    if changed := [t for t, word in zip(texts, bare, strict=True) if word != spelling(t)]:
        warn(
            f"{len(changed):,} {what} word(s) are read in lower case and without the punctuation "
            "around them.",
            changed,
        )
    if given or not mapping or mapping == AS_TYPED:
        cells = [cell if len(cell) <= 3 * MAX_WORD_LENGTH else "" for cell in given or texts]
        doubt_given_ipa(cells, f"{what} transcriptions")
        sounds = given_ipa(cells)
    else:
        readable = {t for t in bare if len(t) <= MAX_WORD_LENGTH and not is_foreign(t, mapping)}
        by_text = {text: transcribe(text, mapping) for text in readable}
        sounds = [by_text.get(text, "") for text in bare]
    words = map(Word, bare, sounds)
    return mapping, [w if 0 < len(w.text) <= MAX_WORD_LENGTH and w.sounds else None for w in words]


def read_word_column(
    source: Path | pd.DataFrame, language: Language, heading: str = ""
) -> pd.DataFrame:
    """A list with a `word` a row, and its other columns.

    Unless a header says otherwise, the words are the first column, and the second is the `ipa` of
    a language that has no rules.
    """
    table = read_rows(source)
    path, rows = table.name, table.frame.map(str.strip)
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
            ours.get(column_key(typed), typed or numbered)
            for numbered, typed in rows.iloc[0].items()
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
