"""Spelling to IPA, by Epitran's maps and by our own rules in its format."""

import csv
import logging
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

import regex

from linmap_core.tasks.cognates.transcription.languages import AS_TYPED, RULES, script_of
from linmap_core.tasks.cognates.transcription.notation import APOSTROPHES, given_ipa, headword

# Epitran's Vietnamese map gives a, à and á one tone. These are Hanoi's, by their marks.
_VIETNAMESE = "vie-Latn"
_TONES = {"\u0300": "˨˩", "\u0301": "˧˥", "\u0309": "˧˩˧", "\u0303": "˦˥", "\u0323": "˧˨"}
_LEVEL_TONE = "˧"


def transcribe(text: str, mapping: str) -> str:
    """The IPA of a word or a phrase, under a name that `mapping_for` gave."""
    if mapping == AS_TYPED:
        return given_ipa([text])[0]
    signs = letters_of(mapping) - {"-"}
    spaced = regex.sub(
        r"[^\P{P}']", lambda m: m[0] if m[0] in signs else " ", headword(text, mapping)
    )
    words = spaced.split() if "'" in signs else [word.strip("'") for word in spaced.split()]
    return " ".join(filter(None, (_word(word, mapping) for word in words)))


def is_foreign(text: str, mapping: str) -> bool:
    """Whether `text` has Latin letters that `mapping` would pass through as if they were IPA."""
    if mapping == AS_TYPED or script_of(mapping) == "Latn":
        return False
    latin = regex.findall(r"\p{Latin}", unicodedata.normalize("NFD", text.lower()))
    return not letters_of(mapping).issuperset(latin)


@cache
def letters_of(mapping: str) -> frozenset[str]:
    """The characters, decomposed, that the map has a reading for."""
    return frozenset("".join(_engine(mapping).g2p))


def _word(word: str, mapping: str) -> str:
    tone = ""
    if mapping == _VIETNAMESE and any(map(str.isalpha, word)):
        marked = unicodedata.normalize("NFD", word)
        tone = "".join(_TONES.get(mark, "") for mark in marked) or _LEVEL_TONE
        word = "".join(letter for letter in marked if letter not in _TONES)
    ipa = str(_engine(mapping).transliterate(word))
    return (ipa if "'" in letters_of(mapping) else ipa.replace("'", "")) + tone


@cache
def _engine(mapping: str) -> Any:
    """Epitran's own transducer. Where we have a map, it and our rule files replace Epitran's."""
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    from epitran.ppprocessor import PrePostProcessor
    from epitran.rules import Rules
    from epitran.simple import SimpleEpitran
    from epitran.stripdiacritics import StripDiacritics

    # Importing Epitran configures the root logger of whatever program it is in.
    root.handlers[:] = handlers
    root.setLevel(level)

    # The constructor reads only Epitran's folder. It also loads PanPhon's tables, which
    # transliteration never uses and which fail to load under a locale that is not UTF-8.
    engine = SimpleEpitran.__new__(SimpleEpitran)
    engine.tones, engine.ligatures = mapping != _VIETNAMESE, False
    engine.preproc = engine.postproc = True
    engine.nils = defaultdict(int)
    if (ours := RULES / f"{mapping}.csv").exists():
        rows = unicodedata.normalize("NFD", ours.read_text(encoding="utf-8")).splitlines()[1:]
        engine.g2p = {letters: [sounds] for letters, sounds in csv.reader(rows)}
    else:
        theirs = engine._load_grapheme_to_phoneme_map(mapping, False)
        engine.g2p = {key.translate(APOSTROPHES): sounds for key, sounds in theirs.items()}
    engine.regexp = engine._build_greedy_match_regex(engine.g2p)
    engine.strip_diacritics = StripDiacritics(mapping)
    for stage in "pre", "post":
        processor = PrePostProcessor(mapping, stage, False)
        if ours.exists():
            processor.rules = Rules([RULES / f"{mapping}.{stage}.txt"])
        setattr(engine, f"{stage}processor", processor)
    return engine
