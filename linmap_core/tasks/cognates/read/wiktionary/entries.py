"""Entries from a Wiktextract dump, or from the wikitext of an English Wiktionary page.

A dump is read a line at a time, since the full one holds gigabytes.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import mwparserfromhell
from mwparserfromhell.wikicode import Wikicode

from linmap_core.errors import InputError
from linmap_core.inputs.text import read_lines
from linmap_core.tasks.cognates.read.wiktionary.etymology import (
    TREES,
    Entry,
    LanguageEntries,
    Template,
    WikiLanguage,
    descent,
)

_LINK_TEMPLATES = ("l", "link", "l-self")
_LISTS = re.compile(r"col\d?|col-auto")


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
        entries.derived.append(
            Entry(word, source, borrowed, glosses[0] if glosses else "", tuple(synonyms))
        )
    elif any(c.startswith(f"{name} terms ") and c.endswith(ancestor.name) for c in categories):
        entries.categorised.add(word)


def page_entries(
    title: str, text: str, language: WikiLanguage, ancestor: WikiLanguage
) -> list[Entry]:
    """An entry for each etymology, in the language's section, that names a word of `ancestor`."""
    entries = []
    for section in _sections(mwparserfromhell.parse(text), re.escape(language.name), [2]):
        numbered = _sections(section, r"Etymology \d+")
        for part in numbered or [section]:
            stories = _sections(part, r"Etymology( \d+)?", flat=True)
            told = [template for story in stories for template in _templates(story)]
            # A tree needs no heading of its own.
            trees = [template for template in _templates(part) if template[0] in TREES]
            source, borrowed = descent([*trees, *told], ancestor)
            if source:
                entries.append(Entry(title, source, borrowed, _gloss(part), _synonyms(part)))
    return entries


def _sections(
    code: Wikicode, heading: str, levels: list[int] | None = None, flat: bool = False
) -> list[Wikicode]:
    return list(code.get_sections(levels, rf"^\s*{heading}\s*$", flat=flat))


def _templates(code: Wikicode) -> Iterator[Template]:
    for template in code.filter_templates():
        arguments = {str(p.name).strip(): p.value.strip_code().strip() for p in template.params}
        yield str(template.name).strip(), arguments


def _gloss(code: Wikicode) -> str:
    line = re.search(r"^#(?![:*#])(.*)", str(code), re.MULTILINE)
    if not line:
        return ""
    sense = mwparserfromhell.parse(line[1])
    linked = [
        arguments.get("2", "") for name, arguments in _templates(sense) if name in _LINK_TEMPLATES
    ]
    return " ".join(sense.strip_code().split()).strip(" ,;") or ", ".join(linked)


def _synonyms(code: Wikicode) -> tuple[str, ...]:
    def listed(arguments: dict[str, str]) -> list[str]:
        return [word for key, word in arguments.items() if key.isdigit() and key != "1"]

    words = [
        w for name, a in _templates(code) if name in ("syn", "synonyms") for w in listed(dict(a))
    ]
    for section in _sections(code, "Synonyms", flat=True):
        words += [str(link.title) for link in section.filter_wikilinks()]
        for name, arguments in _templates(section):
            if name in _LINK_TEMPLATES or _LISTS.fullmatch(name):
                words += listed(dict(arguments))[: 1 if name in _LINK_TEMPLATES else None]
    # A synonym may carry modifiers, as in word<q:rare>, or point to a thesaurus page.
    bare = (re.sub(r"<.*", "", word).strip() for word in words)
    return tuple(dict.fromkeys(word for word in bare if word and ":" not in word))
