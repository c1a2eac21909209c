"""The word-pair table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.tables import Table, column_key, read_table
from linmap_core.tasks.cognates.read.words import read_words
from linmap_core.tasks.cognates.transcription.languages import (
    AS_TYPED,
    english_names,
    mapping_for,
    require_mapping,
    shortest_code,
)
from linmap_core.tasks.cognates.transcription.notation import spelling
from linmap_core.tasks.cognates.word_list import (
    COGNATE,
    HARD,
    MAX_WORD_LENGTH,
    OTHER,
    PAIR_TYPES,
    RANDOM,
    SYNONYM,
    CognatePair,
    Language,
    Word,
    WordList,
)

REQUIRED = ("word_a", "word_b", "label")
OPTIONAL = ("pair_type", "group", "split", "sentence_a", "sentence_b", "gloss", "ipa_a", "ipa_b")
_TYPES = {column_key(name) + plural: name for name in PAIR_TYPES for plural in ("", "s")} | {
    "cog": COGNATE,
    "syn": SYNONYM,
    "hn": HARD,
    "hard": HARD,
    "rnd": RANDOM,
    "negative": OTHER,
    "noncognate": OTHER,
    "loan": OTHER,
}
# A column with such a name probably holds what one of ours would, and the scores depend on that.
_LOOK_ALIKES = {
    ("ipa_a", "ipa_b"): re.compile("^ipa|ipa.?$|transcription|phonetic|phonemic"),
    ("group",): re.compile("family|cogid|cognateset|etymon"),
}


def read_pair_table(
    source: Path | pd.DataFrame,
    title: str,
    languages: Sequence[str],
    columns: Mapping[str, str] | None = None,
) -> WordList:
    table = read_table(source, REQUIRED, OPTIONAL, columns=columns, keep_all=True)
    _check_unused(table, columns or {})
    (first, a), (second, b) = _side(table, "a", languages[0]), _side(table, "b", languages[1])
    splits = table.splits()
    rows = zip(
        table.frame.index,
        a,
        b,
        table.booleans("label"),
        _optional(table, "pair_type"),
        _optional(table, "group"),
        [""] * len(table) if splits is None else splits.tolist(),
        strict=True,
    )
    pairs = []
    labels: dict[tuple[str, str], tuple[int, bool]] = {}
    for row, word_a, word_b, label, typed, group, split in rows:
        kind: str | None = COGNATE if label else OTHER
        if typed:
            kind = _TYPES.get(column_key(typed))
        if kind is None:
            choices = ", ".join(PAIR_TYPES)
            raise table.error(row, f"pair_type is {typed[:40]!r}. Write one of: {choices}.")
        if label != (kind == COGNATE):
            raise table.error(
                row, f"the label is {int(label)} but pair_type is {typed!r}. Mend one."
            )
        earlier, earlier_label = labels.setdefault((word_a.text, word_b.text), (row, label))
        if earlier_label != label:
            raise table.error(row, f"row {earlier} gives this pair the other label. Keep one.")
        pairs.append(CognatePair(word_a, word_b, kind, (group,) if group else (), split))
    return WordList(title, (first, second), tuple(pairs), rows=table.as_given)


def find_word(word: str, sentence: str) -> tuple[int, int] | None:
    """Where `word` stands: alone if it does, else at the start of a word, else anywhere."""
    # Vowel signs are not \w, so a word's edges are spaces and punctuation.
    edge, text = r"[^\s.,;:!?।॥\"“”«»()]", re.escape(word)
    for pattern in (f"(?<!{edge}){text}(?!{edge})", f"(?<!{edge}){text}", text):
        if match := re.search(pattern, sentence, re.IGNORECASE):
            return match.span()
    return None


def _check_unused(table: Table, columns: Mapping[str, str]) -> None:
    """Refuse to pass over a column that may hold the sounds or the families. Name the others."""
    for ours, pattern in _LOOK_ALIKES.items():
        candidates = [name for name in table.unused if pattern.search(column_key(name))]
        if candidates and not any(name in table or name in columns for name in ours):
            raise InputError(
                f"{table.name}: {' and '.join(ours)} may stand under another name: "
                f"{', '.join(candidates)}. Give --columns {ours[0]}=NAME to read it, or "
                f"--columns {ours[0]}= to go without."
            )
    if table.unused:
        warn(f"{len(table.unused):,} column(s) play no part in the scores.", table.unused)


def _optional(table: Table, column: str) -> list[str]:
    return table.strings(column, blank=True) if column in table else [""] * len(table)


def _side(table: Table, side: str, code: str) -> tuple[Language, list[Word]]:
    texts = table.strings(f"word_{side}")
    given = table.strings(f"ipa_{side}") if f"ipa_{side}" in table else None
    for row, text, ipa in zip(table.frame.index, texts, given or texts, strict=True):
        if max(len(text), len(ipa) // 3) > MAX_WORD_LENGTH:
            raise table.error(row, f"word_{side} is over {MAX_WORD_LENGTH} characters. Shorten it.")
    try:
        mapping = None if given else require_mapping(code, texts)
    except InputError as error:
        raise InputError(f"{table.name}, word_{side}: {error} Set it with --languages.") from None
    name = "IPA" if code.lower() == AS_TYPED else english_names().get(shortest_code(code), code)
    mapping, read = read_words(texts, given, mapping, f"word_{side}")
    sentences, glosses = _optional(table, f"sentence_{side}"), _optional(table, "gloss")
    words = []
    for n, (row, word) in enumerate(zip(table.frame.index, read, strict=True)):
        if not word:
            raise table.error(
                row,
                f"{(given or texts)[n]!r} cannot be read as {'IPA' if given else name}. Name the "
                "table's two languages with --languages, or give the transcriptions in the "
                "columns ipa_a and ipa_b.",
            )
        sentence = spelling(sentences[n])
        if sentence and not find_word(word.text, sentence):
            raise table.error(
                row, f"sentence_{side} does not contain {texts[n]!r}. Put it in as spelt."
            )
        words.append(Word(word.text, word.ipa, glosses[n], sentence))
    return Language((mapping_for(code) or code).split("-")[0], name, mapping), words
