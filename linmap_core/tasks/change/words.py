"""What counts as a word: tokens, letter case and lemmas."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version

import regex
from simplemma import lemmatize
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from linmap_core.errors import InputError

# A part of speech, as SemEval and DWUG add it to English targets.
TAG = regex.compile(r"(?<=\w)_(?:nn|vb|jj|rb)\b", regex.IGNORECASE)
# Cached token files are keyed by this. Raise it with any change to how a text becomes words.
_RULES = 2
# Unlike re's, this \w takes in vowel signs and accents. It keeps plane_nn and dico#2 whole.
_TOKEN = r"\w+(?:[-\u2010\u2011\xad\u2060{apostrophes}]\w+)*(?:#\d+)?"
_LEMMA = r"(?<!\S)\S*\w\S*"
# Their apostrophe stands between a word and its article or ending: l'eau, İzmir'de.
_APOSTROPHE_DIVIDES = ("ca", "fr", "it", "tr")
_PLAIN = str.maketrans("’ʼ\u2010\u2011", "''--", "\xad\u200b\u2060\ufeff")


@dataclass(frozen=True)
class Spelling:
    """Gives the one spelling under which a word is counted and looked up.

    That is in lower case, except for the words `apart`, and for all words if `as_written`.
    """

    language: str | None = None
    apart: frozenset[str] = frozenset()
    as_written: bool = False

    def __call__(self, word: str) -> str:
        word = plain(word)
        return word if self.as_written or word in self.apart else self.lowered(word)

    def lowered(self, word: str) -> str:
        word = word.replace("I", "ı") if self.language == "tr" else word
        return unicodedata.normalize("NFC", word.replace("İ", "i").lower()).replace("ё", "е")

    def telling_apart(self, words: Iterable[str]) -> "Spelling":
        """Those of `words` that would become one, such as Turkey and turkey, stay as they are."""
        lowered = {word: self.lowered(word) for word in map(plain, words)}
        sharing = Counter(lowered.values())
        twins = {word for word, low in lowered.items() if sharing[low] > 1 and word != low}
        return replace(self, apart=self.apart | twins)


def plain(word: str) -> str:
    """One Unicode form, one kind of hyphen and apostrophe, and underscores in a phrase."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word.translate(_PLAIN))
    return "_".join(word.split())


def look_up(typed: str, known: Collection[str]) -> str:
    """The spelling under which a study holds a word, whatever its run's `Spelling` was."""
    spellings = [plain(typed), Spelling()(typed), Spelling("tr")(typed), plain(typed).capitalize()]
    return next((word for word in spellings if word in known), spellings[1])


def check_language(language: str) -> None:
    if language not in SUPPORTED_LANGUAGES:
        raise InputError(
            f"There is no lemmatiser for the language {language!r}. Leave --language out, or "
            f"choose from: {', '.join(sorted(SUPPORTED_LANGUAGES))}."
        )


@dataclass(frozen=True)
class _Phrase:
    """A target that is not one token: so many `tokens`, and characters `before` and `after`."""

    word: str
    tokens: int
    before: int
    after: int


class Lexicon(dict[str, str]):
    """From a token as written to the word it counts as. Each form is worked out once."""

    def __init__(
        self,
        lemmatise: str,
        language: str | None,
        targets: Collection[str],
        spelling: Spelling | None = None,
    ) -> None:
        super().__init__()
        self.lemmatise, self.spelling = lemmatise, spelling or Spelling(language)
        self.language = None if lemmatise == "none" or self.spelling.as_written else language
        # Only the targets that alter the outcome are kept, so that a new list reuses the cache.
        self.targets = frozenset(
            word
            for word in targets
            if self.language
            and (
                lemmatise == "targets"
                or {self._lemma(word), self._lemma(word.capitalize())} != {word}
            )
        )
        token = _TOKEN.format(apostrophes="" if language in _APOSTROPHE_DIVIDES else "'’")
        token = _LEMMA if self.spelling.as_written else token
        symbols = sorted((w for w in targets if w and not regex.search(r"\w", w)), reverse=True)
        self.token = regex.compile("|".join([*map(regex.escape, symbols), token]))
        self.phrases: dict[str, list[_Phrase]] = {}
        for word in sorted(targets, key=lambda word: (-len(word), word)):
            found = list(self.token.finditer(word if TAG.search(word) else word.replace("_", " ")))
            if found and found[0][0] != word:
                phrase = _Phrase(word, len(found), found[0].start(), len(word) - found[-1].end())
                first = found[0][0]
                for key in {self[first], self[first.capitalize()], self[first.upper()]}:
                    self.phrases.setdefault(key, []).append(phrase)

    def __missing__(self, token: str) -> str:
        word = self.spelling(token)
        # A target is a lemma already: "united" on the list must not vanish into "unite".
        if self.language and word not in self.targets:
            lemma = self._lemma(token)
            if self.lemmatise == "all" or lemma in self.targets:
                word = lemma
        self[token] = word
        return word

    def words(self, text: str) -> list[str]:
        words = [self[token] for token in self.token.findall(text)]
        if self.phrases and not self.phrases.keys().isdisjoint(words):
            return [word for word, _, _ in self.spans(text)]
        return words

    def spans(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each word with its start and end. A target of several tokens is one word."""
        found, place = list(self.token.finditer(text)), 0
        while place < len(found):
            token = found[place]
            span, size = (self[token[0]], token.start(), token.end()), 1
            for phrase in self.phrases.get(span[0], ()):
                tokens = found[place : place + phrase.tokens]
                start, end = tokens[0].start() - phrase.before, tokens[-1].end() + phrase.after
                *head, last = text[max(start, 0) : end].split()
                inflected = "_".join([*map(self.spelling, head), self[last]])
                if phrase.word in (self.spelling(text[start:end]), inflected):
                    span, size = (phrase.word, start, end), len(tokens)
                    break
            yield span
            place += size

    def fingerprint(self) -> list[object]:
        return [
            _RULES,
            [self.lemmatise, self.language, sorted(self.targets), version("simplemma")],
            [self.spelling.language, sorted(self.spelling.apart), self.token.pattern],
            sorted({phrase.word for phrases in self.phrases.values() for phrase in phrases}),
        ]

    def _lemma(self, token: str) -> str:
        # simplemma lowers I by English rules.
        word = self.spelling(token) if self.language == "tr" else plain(token)
        return self.spelling(lemmatize(word, str(self.language)) or word)
