"""One form for the many ways to type a word, and to write its sounds.

Given transcriptions are running IPA, or segments as Lexibank and LingPy write them.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from linmap_core.tasks.cognates.sounds import TIE, read_ipa, sound_classes
from linmap_core.tasks.cognates.transcription.languages import AS_TYPED

_INVISIBLE = dict.fromkeys([0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF, 0xAD])
APOSTROPHES = dict.fromkeys(map(ord, "’‘ʼ"), "'")
# An apostrophe may be a letter, a colon a length mark, and a hyphen the sign of an affix.
_EDGES = regex.compile(r"^(?:[^\P{P}'\-]|\s)+|(?:[^\P{P}':\-]|\s)+$")
# In typed IPA, ! stands for a click and ? for a glottal stop.
_IPA_EDGES = regex.compile(r"^(?:[^\P{P}'!?\-]|\s)+|(?:[^\P{P}'!?:\-]|\s)+$")
_DOTTED_I = str.maketrans("Iİ", "ıi")
BOUNDARIES = frozenset("+_#◦")
_NO_SOUND = BOUNDARIES | {"-", "(", ")", "∅", "Ø"}
_TONE_NUMBERS = str.maketrans("12345₁₂₃₄₅", "¹²³⁴⁵" * 2)
_NON_SYLLABIC = "\u032f"
_LETTER = r"[\p{Ll}\p{Lo}]"
_BETWEEN_LETTERS = regex.compile(rf"(?<={_LETTER}[^\p{{Ll}}\p{{Lo}}{TIE}\u035c]*)(?={_LETTER})")
_ONSETS = {"ⁿ": "n", "ᵐ": "m", "ᵑ": "ŋ", "ᶮ": "ɲ", "ʰ": "h"}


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


def given_ipa(cells: Sequence[str]) -> list[str]:
    """A column of transcriptions as running IPA, in which a tie bar joins what was one segment."""
    if is_segmented(cells):
        return ["".join(map(segment_ipa, _segments(cell))) for cell in cells]
    spaced = (regex.sub(r"[+_#◦\s]+", " ", cell.translate(_TONE_NUMBERS)) for cell in cells)
    return [unicodedata.normalize("NFC", cell.strip()) for cell in spaced]


def _segments(cell: str) -> list[str]:
    """The tokens between the brackets or slashes that may enclose a whole transcription."""
    return regex.sub(r"^[/\[](.*)[/\]]$", r"\1", cell.strip()).split()


def is_segmented(cells: Sequence[str]) -> bool:
    """Whether spaces part sounds, as in `tʃ ai n`, and not words."""
    if not any(len(cell.split()) > 1 for cell in cells):
        return False
    tokens = [token for cell in cells for token in cell.split()]
    sounds = sum(all(_is_one_sound(_meant(part)) for part in token.split(".")) for token in tokens)
    return sounds >= 0.75 * len(tokens)


@lru_cache(maxsize=1 << 14)
def segment_ipa(token: str) -> str:
    """One space-separated segment. A dot groups several, as in `k.w`."""
    sounds = []
    for part in map(_meant, token.split(".")):
        sounds.append(_BETWEEN_LETTERS.sub(TIE, part) if _is_one_sound(part) else part)
    return unicodedata.normalize("NFC", "".join(sounds))


@lru_cache(maxsize=1 << 14)
def _meant(segment: str) -> str:
    """Of `source/sound`, the sound. A raised letter before a consonant is spelt out."""
    sound = segment.rpartition("/")[2].translate(_TONE_NUMBERS)
    if sound in _NO_SOUND:
        return ""
    if len(sound) > 1 and sound[0] in _ONSETS:
        sound = _ONSETS[sound[0]] + sound[1:]
    # After a consonant and within its segment, an apostrophe marks an ejective, not stress.
    return regex.sub(r"(?<=[ptʈckqfθsʃʂɕɬxχʦʧʷ])['’]", "ʼ", sound)


@lru_cache(maxsize=1 << 14)
def _is_one_sound(text: str) -> bool:
    """A consonant, an affricate, a vowel, a diphthong or a tone, but not a syllable."""
    # PanPhon classes a glide among the consonants.
    vocalic = regex.sub("(?<=.)[jw]$", "i", text).replace(_NON_SYLLABIC, "")
    return any(
        regex.fullmatch(pattern, sound_classes(read_ipa(sounds).segments))
        for pattern, sounds in (("[^V]{0,3}", text), ("V{1,3}", vocalic))
    )
