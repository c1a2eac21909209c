"""What a Wiktionary entry says of a word's descent."""

import re
import unicodedata
from dataclasses import dataclass, field

from linmap_core.errors import InputError
from linmap_core.tasks.cognates.transcription.language_codes import english_names, shortest_code

# Entries add length marks and accents to an ancestor's spelling as they please.
_OPTIONAL_MARKS = dict.fromkeys([0x0304, 0x0306, 0x0301, 0x0951, 0x0952])


@dataclass(frozen=True)
class WikiLanguage:
    name: str
    code: str


@dataclass(frozen=True)
class Entry:
    """One etymology of a word. `ancestor` is empty if it names no word of the ancestor language."""

    word: str
    ancestor: str = ""
    borrowed: bool = False
    gloss: str = ""
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class LanguageEntries:
    """`categorised` holds the words that a category derives from the ancestor."""

    language: WikiLanguage
    derived: list[Entry] = field(default_factory=list)
    lemmas: set[str] = field(default_factory=set)
    categorised: set[str] = field(default_factory=set)


def wiki_language(text: str) -> WikiLanguage:
    """From an English name, an ISO code, or `NAME=CODE`."""
    name, _, code = (part.strip() for part in text.partition("="))
    if code and not re.fullmatch(r"[A-Za-z-]{2,20}", code):
        raise InputError(f"{code!r} is not a Wiktionary language code. Give one such as gem-pro.")
    if code:
        return WikiLanguage(name, code)
    for code, known in english_names().items():
        if code == shortest_code(name) or name.casefold() == known.casefold():
            return WikiLanguage(known, code)
    raise InputError(f"{text!r} is not a known language. Give Wiktionary's NAME=CODE for it.")


def ancestor_key(word: str) -> str:
    bare = re.sub(r"<.*|[\[\]]", "", word)
    return unicodedata.normalize("NFD", bare).translate(_OPTIONAL_MARKS)
