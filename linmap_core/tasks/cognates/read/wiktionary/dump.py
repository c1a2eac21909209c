"""Wiktextract's JSON Lines, read a line at a time, since the full dump holds gigabytes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linmap_core.errors import InputError
from linmap_core.inputs.text import read_lines
from linmap_core.tasks.cognates.read.wiktionary.entries import Entry, LanguageEntries, WikiLanguage
from linmap_core.tasks.cognates.read.wiktionary.etymology import descent


def read_dumps(
    paths: Sequence[Path], languages: Sequence[WikiLanguage], ancestor: WikiLanguage
) -> list[LanguageEntries]:
    found = {language.code: LanguageEntries(language) for language in languages}
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            try:
                record = json.loads(line.strip() or "{}")
                if (code := record.get("lang_code")) in found:
                    _add(found[code], record, ancestor)
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {number}: not a Wiktextract entry ({error}). Give its JSON "
                    "Lines file as downloaded, with one entry a line."
                ) from error
    for entries in found.values():
        if not entries.lemmas:
            name, code = entries.language.name, entries.language.code
            raise InputError(
                f"The dump has no {name} entry (lang_code {code!r}). Add a --dump that does."
            )
    return list(found.values())


def _add(entries: LanguageEntries, record: dict[str, Any], ancestor: WikiLanguage) -> None:
    word, senses, name = record["word"], record.get("senses", []), entries.language.name
    parts = [record, *senses]
    # The raw dump lists categories as strings, and kaikki.org's as objects.
    categories = {
        c if isinstance(c, str) else c["name"] for part in parts for c in part.get("categories", [])
    }
    is_form = bool(senses) and all("form_of" in sense for sense in senses)
    if is_form and f"{name} lemmas" not in categories:
        return
    entries.lemmas.add(word)
    # The templates are what puts a page in "<Language> terms derived from <Ancestor>". They serve
    # better than the category, which a page's unrelated homographs share.
    templates = [(t["name"], t.get("args", {})) for t in record.get("etymology_templates", [])]
    source, borrowed = descent(templates, ancestor)
    if source:
        glosses = [gloss for sense in senses for gloss in sense.get("glosses", [])]
        synonyms = [s["word"] for part in parts for s in part.get("synonyms", []) if "word" in s]
        entries.derived.append(Entry(word, source, borrowed, "".join(glosses[:1]), tuple(synonyms)))
    elif any(c.startswith(f"{name} terms ") and c.endswith(ancestor.name) for c in categories):
        entries.categorised.add(word)
