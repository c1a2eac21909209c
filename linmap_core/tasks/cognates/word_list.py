"""Words of two languages, and what is known of their pairs."""

from dataclasses import dataclass, field

import pandas as pd

from linmap_core.tasks.cognates.sounds import read_ipa

COGNATE, SYNONYM, HARD, RANDOM = "cognate", "synonym", "hard negative", "random"
OTHER = "other negative"
PAIR_TYPES = (COGNATE, SYNONYM, HARD, RANDOM, OTHER)
MAX_WORD_LENGTH = 100
MAX_PAIRS = 200_000


@dataclass(frozen=True)
class Language:
    """`mapping` names its transcription rules. Without one, the data gives each word's IPA."""

    code: str
    name: str
    mapping: str | None


@dataclass(frozen=True)
class Word:
    text: str
    ipa: str
    gloss: str = ""
    sentence: str = ""

    @property
    def sounds(self) -> tuple[str, ...]:
        return read_ipa(self.ipa).segments


@dataclass(frozen=True)
class CognatePair:
    """`a` is of the first language. Cognates that share one of `groups` stay in one fold."""

    a: Word
    b: Word
    pair_type: str
    groups: tuple[str, ...] = ()
    split: str = ""


@dataclass(frozen=True)
class Reflexes:
    """One cognate set in the list's related languages: `ipa` has a word for each language.

    ours: how many words at the start of `ipa` belong to the two languages that are studied.
    kin: those two languages' words with the same meaning or set. Learning from this set could give
        their pairs away.
    """

    ipa: tuple[str, ...]
    ours: int
    kin: frozenset[str]


@dataclass(frozen=True)
class WordList:
    """`related` holds more spellings, as (a, b), that must never be made a negative.

    `rows` is a table of pairs as typed, with all its columns and a row for each of `pairs`.
    """

    title: str
    languages: tuple[Language, Language]
    pairs: tuple[CognatePair, ...]
    related: frozenset[tuple[str, str]] = frozenset()
    counts: dict[str, int] = field(default_factory=dict)
    credits: tuple[str, ...] = ()
    rows: pd.DataFrame | None = field(default=None, compare=False)
    relatives: tuple[Reflexes, ...] = ()

    def words(self, side: int) -> list[Word]:
        """The distinct words of the first language (side 0) or of the second (side 1)."""
        found: dict[str, Word] = {}
        for pair in self.pairs:
            word = pair.a if side == 0 else pair.b
            found.setdefault(word.text, word)
        return list(found.values())

    @property
    def directions(self) -> list[str]:
        """The names of first language → second language, and of the reverse."""
        a, b = (language.code for language in self.languages)
        return [f"{a}-{b}", f"{b}-{a}"] if a != b else ["a-b", "b-a"]

    @property
    def has_sentences(self) -> bool:
        return any(pair.a.sentence or pair.b.sentence for pair in self.pairs)
