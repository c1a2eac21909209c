"""Two languages' entries, paired by the word that they descend from."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.files import write_output
from linmap_core.tasks.cognates.read.wiktionary.etymology import (
    Entry,
    LanguageEntries,
    WikiLanguage,
    ancestor_key,
)
from linmap_core.tasks.cognates.transcription.languages import mapping_for
from linmap_core.tasks.cognates.transcription.notation import spelling
from linmap_core.tasks.cognates.transcription.transducer import is_foreign
from linmap_core.tasks.cognates.word_list import COGNATE, MAX_WORD_LENGTH, SYNONYM


def pair_entries(first: LanguageEntries, second: LanguageEntries) -> pd.DataFrame:
    """A word-pair table. Each cognate is also paired with the synonyms of its partner."""
    ours, theirs = _by_ancestor(first), _by_ancestor(second)
    matches = [
        (key, a, b) for key in sorted(ours) for a, b in product(ours[key], theirs.get(key, []))
    ]
    rows: dict[tuple[str, str], tuple[str, str, str]] = {}
    for _, a, b in matches:
        rows.setdefault(
            (spelling(a.word), spelling(b.word)), (COGNATE, a.ancestor, a.gloss or b.gloss)
        )
    for _, a, b in matches:
        for x, y in [*product([a.word], b.synonyms), *product(a.synonyms, [b.word])]:
            if _is_word(x, first.language) and _is_word(y, second.language):
                rows.setdefault(
                    (spelling(x), spelling(y)), (SYNONYM, a.ancestor, a.gloss or b.gloss)
                )
    return pd.DataFrame(
        [
            (a, b, 1 if kind == COGNATE else 0, kind, *rest)
            for (a, b), (kind, *rest) in rows.items()
        ],
        columns=["word_a", "word_b", "label", "pair_type", "group", "gloss"],
    )


def data_set_files(folder: Path, languages: list[WikiLanguage]) -> list[Path]:
    """The table of pairs, and then each language's lexicon."""
    lexicons = [folder / f"lexicon-{language.code}.csv" for language in languages]
    return [folder / "pairs.csv", *lexicons]


def write_data_set(
    folder: Path, first: LanguageEntries, second: LanguageEntries, ancestor: WikiLanguage
) -> tuple[list[Path], dict[str, int]]:
    """Write the pairs and each language's lemmas. Returns their paths, and what they hold."""
    pairs = pair_entries(first, second)
    for side in (first, second):
        _report_left_out(side, ancestor)
    inherited = {
        f"{side.language.name} words from {ancestor.name}": len(
            {e.word for e in side.derived if not e.borrowed}
        )
        for side in (first, second)
    }
    if pairs.empty:
        found = " and ".join(f"{count:,} {what}" for what, count in inherited.items())
        raise InputError(f"No ancestor is shared among {found}. Try another --ancestor.")
    tables = [pairs, *(pd.DataFrame({"word": sorted(side.lemmas)}) for side in (first, second))]
    paths = data_set_files(folder, [first.language, second.language])
    for path, table in zip(paths, tables, strict=True):
        write_output(path, table.to_csv(index=False, lineterminator="\n").encode())
    return paths, inherited | {
        "loans left out": sum(
            len({e.word for e in side.derived if e.borrowed}) for side in (first, second)
        ),
        "cognate pairs": int(pairs["label"].sum()),
        "synonym pairs": int((pairs["label"] == 0).sum()),
    }


def _report_left_out(entries: LanguageEntries, ancestor: WikiLanguage) -> None:
    language, named = entries.language, {entry.word for entry in entries.derived}
    if unnamed := entries.categorised - named:
        warn(
            f"{len(unnamed):,} {language.name} word(s) derive from {ancestor.name} but name no "
            "word of it on their own page, and are left out.",
            sorted(unnamed),
        )
    if others := [word for word in named if not _is_word(word, language)]:
        warn(
            f"{len(others):,} {language.name} affix(es), symbol(s) or romanisation(s) are left "
            "out.",
            sorted(others),
        )


def _by_ancestor(entries: LanguageEntries) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in entries.derived:
        if not entry.borrowed and _is_word(entry.word, entries.language):
            found[ancestor_key(entry.ancestor)].append(entry)
    return found


def _is_word(text: str, language: WikiLanguage) -> bool:
    """Not an affix, a symbol or a romanisation."""
    mapping = mapping_for(language.code, [text]) or mapping_for(language.code)
    is_romanised = mapping is not None and is_foreign(text, mapping)
    is_whole = text == text.strip("-") and len(text) <= MAX_WORD_LENGTH
    return is_whole and any(map(str.isalpha, text)) and not is_romanised
