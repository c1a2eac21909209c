"""One form for the many ways to type a word."""

import unicodedata

import regex

from linmap_core.tasks.cognates.transcription.mappings import AS_TYPED

_INVISIBLE = dict.fromkeys([0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF, 0xAD])
APOSTROPHES = dict.fromkeys(map(ord, "’‘ʼ"), "'")
# An apostrophe may be a letter, a colon a length mark, and a hyphen the sign of an affix.
_EDGES = regex.compile(r"^(?:[^\P{P}'\-]|\s)+|(?:[^\P{P}':\-]|\s)+$")
# In typed IPA, ! stands for a click and ? for a glottal stop.
_IPA_EDGES = regex.compile(r"^(?:[^\P{P}'!?\-]|\s)+|(?:[^\P{P}'!?:\-]|\s)+$")
_DOTTED_I = str.maketrans("Iİ", "ıi")


def spelling(word: str) -> str:
    """One form for all the ways to encode a word."""
    # Before Unicode 4.1, ৎ was typed as ত, a hasanta and a zero-width joiner.
    visible = word.replace("ত্\u200d", "ৎ").translate(_INVISIBLE | APOSTROPHES)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def headword(word: str, mapping: str | None = None) -> str:
    """The spelling in lower case, without the punctuation that running text puts around it."""
    edges = _IPA_EDGES if mapping == AS_TYPED else _EDGES
    bare = edges.sub("", spelling(word))
    if len(bare) > 2 and bare[0] == bare[-1] == "'":
        bare = edges.sub("", bare[1:-1])
    if mapping and mapping.startswith(("tur-Latn", "aze-Latn")):
        bare = bare.translate(_DOTTED_I)
    return bare.lower()
