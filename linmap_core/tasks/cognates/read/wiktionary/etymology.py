"""What a Wiktionary entry says of a word's descent.

The steps come from `{{inh}}` and its kin, and from the trees of `{{etymon}}` and `{{ety}}`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from linmap_core.errors import InputError
from linmap_core.tasks.cognates.transcription.languages import english_names, shortest_code

# Entries add length marks and accents to an ancestor's spelling as they please.
_OPTIONAL_MARKS = dict.fromkeys([0x0304, 0x0306, 0x0301, 0x0951, 0x0952])
Template = tuple[str, Mapping[str, str]]
# How a word came from another, that word's language codes, and the word.
_Step = tuple[str, str, str]

TREES = ("etymon", "ety")
_DESCENT = {
    *("inh", "inh+", "inherited", "inh-lite", "from"),
    *("der", "der+", "derived", "der-lite", "uder", "undefined derivation"),
}
_BORROWING = {
    *("bor", "bor+", "borrowed", "lbor", "learned borrowing", "slbor", "semi-learned borrowing"),
    *("ubor", "unadapted borrowing", "obor", "orthographic borrowing", "cal", "calque", "clq"),
    *("abor", "pcal", "pclq", "partial calque", "psm", "phono-semantic matching"),
}
_LINKS = _DESCENT | _BORROWING
# A variety's code most often extends its language's, as `sa-ved` does. These do not.
_VARIETIES = {
    "la": ("CL.", "EL.", "LL.", "ML.", "NL.", "RL.", "VL.", "itc-ola"),
    "grc": ("gkm",),
    "fro": ("xno", "ONF."),
    "gmw-pro": ("frk",),
    "goh": ("lng",),
    "he": ("hbo",),
    "fa": ("prs", "haz"),
    "pal": ("xmn",),
    "pra": ("inc-pra", "inc-mgd", "pka", "pmh", "psu"),
}
_TERM = re.compile(r"([A-Za-z][A-Za-z.-]+)[:>]([^<>]*)")
_MAX_DEPTH = 40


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


def descent(templates: Iterable[Template], ancestor: WikiLanguage) -> tuple[str, bool]:
    """The first word of `ancestor` in an etymology, and whether a borrowing lies on the way."""
    borrowed = False
    for kind, codes, word in (step for template in templates for step in _steps(template)):
        borrowed |= kind in _BORROWING
        if word not in ("", "-") and any(_belongs(c.strip(), ancestor) for c in codes.split(",")):
            return word, borrowed
    return "", borrowed


def _belongs(code: str, ancestor: WikiLanguage) -> bool:
    """Whether `code` is the ancestor's or one of its varieties'."""
    stems = (ancestor.code, *_VARIETIES.get(ancestor.code, ()))
    return code in stems or (
        code.startswith(tuple(f"{stem}-" for stem in stems)) and not code.endswith("-pro")
    )


def _steps(template: Template) -> Iterator[_Step]:
    name, arguments = template
    if name in _LINKS and name != "from":
        word = arguments.get("3") or arguments.get("4") or ""
        yield name, arguments.get("2", ""), word.partition("<")[0].strip()
    elif name in TREES:
        kind = "from"
        for place in sorted(int(key) for key in arguments if key.isdecimal() and key != "1"):
            # Wiktextract prints an argument that holds a template as a Python list.
            item = arguments[str(place)].strip().removeprefix("['")
            if item.startswith(":") or item in _LINKS or item in ("af", "afeq", "influence"):
                kind = item.lstrip(":").partition("<")[0]
            else:
                yield from _term_steps(kind, item)


def _term_steps(kind: str, item: str, depth: int = 0) -> Iterator[_Step]:
    """Of `code:word<id:…><ety:kind<code:word>>`, or of the older `code>word>id`."""
    if kind not in _LINKS or depth > _MAX_DEPTH:
        return
    modifiers = list(_bracketed(item))
    if term := _TERM.match(item):
        shown = [modifier[4:] for modifier in modifiers if modifier.startswith("alt:")]
        yield kind, term[1], (term[2] or "".join(shown[:1])).strip()
    for modifier in modifiers:
        if modifier.startswith("ety:"):
            inner = modifier[4:].lstrip(":").partition("<")[0]
            for source in _bracketed(modifier):
                yield from _term_steps(inner, source, depth + 1)


def _bracketed(text: str) -> Iterator[str]:
    """What each outermost `<…>` holds."""
    depth = start = 0
    for mark in re.finditer("[<>]", text):
        if mark[0] == "<":
            start, depth = start if depth else mark.end(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield text[start : mark.start()]
