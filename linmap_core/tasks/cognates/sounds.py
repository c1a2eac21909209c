"""IPA strings as PanPhon's segments and articulatory features."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import yaml

from linmap_core.spaces import Array

_SIGNS = {"+": 1, "0": 0, "-": -1}
# Characters that people type for an IPA symbol, and IPA spellings that PanPhon lacks.
_LOOK_ALIKES = str.maketrans(
    {"g": "ɡ", ":": "ː", "ε": "ɛ", "α": "ɑ", "γ": "ɣ", "φ": "ɸ", "ǝ": "ə", "ә": "ə", "ɩ": "ɪ"}
    | {"ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "\u035c": "\u0361"}
    | {"ɚ": "ə˞", "ɝ": "ɜ˞", "¹": "˩", "²": "˨", "³": "˧", "⁴": "˦", "⁵": "˥"}
    | {"ɿ": "z̩", "ʅ": "ʐ̩", "ȵ": "ɲ", "ȶ": "c", "ȡ": "ɟ", "ᴀ": "a", "ᴇ": "e̞", "\u030a": "\u0325"}
)
TIE = "\u0361"
ACCENTS = "\u0300\u0301\u0302\u030c"
_RETROFLEX = {"t͡ʂ": "ʈ͡ʂ", "d͡ʐ": "ɖ͡ʐ"}
# Stress, accents, boundaries and brackets are not sounds, so leaving them out loses none.
_NOT_SOUNDS = re.compile(rf"[\sˈˌˑ.,‿/\[\]()*\-{ACCENTS}\u200b-\u200d]")
# An apostrophe marks an ejective if it follows a voiceless obstruent, and no consonant but a glide
# comes next. Elsewhere it could be stress, a glottal stop or a soft consonant, so it is unknown.
_VOWELS = "aeiouyæøœɐɑɒɔɘəɛɜɞɤɨɪɯɵɶʉʊʌʏ"
_EJECTIVE = re.compile(rf"(?<=[ptʈckqfθsʃʂɕɬxχʷ])['’‘′](?=[{_VOWELS}jwʷʲː\s]|$)")
# PanPhon writes a breathy consonant as b̤, and has no such release on a vowel.
_BREATHY = "\u0324"


@dataclass(frozen=True, eq=False)
class SoundTable:
    """PanPhon's data. `features` has shape (segments, features), with values -1, 0 and 1."""

    rows: dict[str, int]
    features: Array
    weights: Array
    classes: tuple[str, ...]
    longest: int


@dataclass(frozen=True)
class Reading:
    """The segments of a transcription, and the symbols in it that PanPhon does not know."""

    segments: tuple[str, ...]
    unknown: tuple[str, ...]

    @property
    def text(self) -> str:
        return "".join(self.segments)


@cache
def sound_table() -> SoundTable:
    # PanPhon's own loader takes seconds, and fails under a locale that is not UTF-8.
    spec = find_spec("panphon")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "data"

    def lines(name: str) -> list[str]:
        return (folder / name).read_text(encoding="utf-8").splitlines()

    (_, *names), *body = csv.reader(lines("ipa_all.csv"))
    features = np.array([[_SIGNS[sign] for sign in row[1:]] for row in body], np.int8)
    rows = {unicodedata.normalize("NFD", row[0]): n for n, row in enumerate(body)}
    # PanPhon pairs weights with features by position, and has none for the two tone features.
    given = [float(weight) for weight in lines("feature_weights.csv")[1].split(",")]
    weights = np.pad(given, (0, len(names) - len(given)))
    classes = np.full(len(body), "")
    for rule in reversed(yaml.safe_load("\n".join(lines("dolgopolsky_prime.yml")))):
        wanted = re.findall(r"([-0+])(\w+)", rule["def"])
        fits = [features[:, names.index(name)] == _SIGNS[sign] for sign, name in wanted]
        classes[np.all(fits, axis=0)] = rule["label"]
    return SoundTable(rows, features, weights, tuple(classes.tolist()), max(map(len, rows)))


@lru_cache(maxsize=1 << 17)
def read_ipa(ipa: str) -> Reading:
    """Split `ipa` into the longest segments that PanPhon knows, from the left.

    Sounds that a tie bar joins are one segment, even where PanPhon lacks it, as with diphthongs.
    """
    rows, longest = sound_table().rows, sound_table().longest
    text = unicodedata.normalize("NFD", ipa).translate(_LOOK_ALIKES)
    text = _NOT_SOUNDS.sub("", _EJECTIVE.sub("ʼ", text))
    for written, known in _RETROFLEX.items():
        text = text.replace(written, known)
    segments: list[list[str]] = []
    unknown: list[str] = []
    start, tied = 0, False
    while start < len(text):
        ends = range(min(len(text), start + longest), start, -1)
        end = next((end for end in ends if text[start:end] in rows), start + 1)
        piece, start = text[start:end], end
        if piece == TIE and segments:
            tied = True
            continue
        if piece not in rows and segments and (marked := _marked(segments[-1][-1], piece)):
            segments[-1][-1] = marked
        elif piece not in rows and piece != "ʱ":
            unknown.append(piece)
        else:
            # A breathy release that marks no consonant is read as a sound in itself.
            sound = piece if piece in rows else "ɦ"
            if tied:
                segments[-1].append(sound)
            else:
                segments.append([sound])
        tied = False
    return Reading(tuple(TIE.join(parts) for parts in segments), tuple(unknown))


def _marked(segment: str, mark: str) -> str | None:
    """PanPhon's spelling of `segment` with one more diacritic, which it knows in one order only."""
    if mark == "ʱ" and sound_classes((segment,)) != "V":
        mark = _BREATHY
    orders = (segment[:n] + mark + segment[n:] for n in range(len(segment), 0, -1))
    return next((order for order in orders if order in sound_table().rows), None)


@lru_cache(maxsize=1 << 14)
def _rows(segment: str) -> tuple[int, ...]:
    """The segment's row in PanPhon's table, or else the rows of its tied parts."""
    rows = sound_table().rows
    if segment in rows:
        return (rows[segment],)
    ties = [n for n, symbol in enumerate(segment) if symbol == TIE and segment[:n] in rows]
    return (rows[segment[: ties[-1]]], *_rows(segment[ties[-1] + 1 :]))


@lru_cache(maxsize=1 << 17)
def sound_classes(segments: tuple[str, ...]) -> str:
    """A Dolgopolsky class for each segment that has one: of tied sounds, the first's."""
    return "".join(sound_table().classes[_rows(segment)[0]] for segment in segments)


def feature_rows(segments: tuple[str, ...] | list[str]) -> Array:
    """Shape (segments, features). Where tied sounds differ in a feature, it is 0: unspecified."""
    features = sound_table().features
    found = features[[_rows(segment)[0] for segment in segments]]
    for row, segment in zip(found, segments, strict=True):
        for other in _rows(segment)[1:]:
            row[row != features[other]] = 0
    return found
