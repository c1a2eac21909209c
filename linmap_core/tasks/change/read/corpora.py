"""A period's text, from files or from a table, and samples of the usages of words in it."""

import hashlib
import heapq
import math
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import chain, islice

from simplemma import split_sentences

from linmap_core.context import current, track, warn, within
from linmap_core.encoders.cache import content_key
from linmap_core.inputs.text import File, read_blocks, read_lines
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.words import TAG, Lexicon

# Text with no punctuation has no sentences, and gensim drops what follows 10,000 words of one.
_PIECE = re.compile(r"\S.{0,999}\S{0,200}")


@dataclass(frozen=True, eq=False)
class TextCorpus:
    """Text that `is_lemmatised` has a sentence a line."""

    name: str
    files: tuple[File, ...]
    language: str | None = None
    is_lemmatised: bool = False

    @cached_property
    def fingerprint(self) -> str:
        """The files' names count too, because the cached notes on their encoding hold them."""
        digests = []
        for file in self.files:
            digest = hashlib.sha256()
            for block in read_blocks(file):
                digest.update(block)
            digests.append([file.name, digest.hexdigest()])
        encoding = current().encoding or f"chardet {version('chardet')}"
        return content_key(digests, self.language, self.is_lemmatised, encoding)

    def sentences(self) -> Iterator[str]:
        for file in track(f"Reading {self.name}", self.files):
            for lines in _lines(file):
                yield from _sentences(lines, self.language, self.is_lemmatised)

    def tokenised(self, lexicon: Lexicon) -> Iterator[list[str]]:
        return map(lexicon.words, self.sentences())


@dataclass(frozen=True, eq=False)
class TableCorpus:
    """The texts of a table's rows."""

    name: str
    texts: tuple[str, ...]
    language: str | None = None

    @cached_property
    def fingerprint(self) -> str:
        return content_key(self.texts, self.language)

    def sentences(self) -> Iterator[str]:
        for text in self.texts:
            yield from _sentences(text, self.language)

    def tokenised(self, lexicon: Lexicon) -> Iterator[list[str]]:
        return map(lexicon.words, self.sentences())


@dataclass(frozen=True, eq=False)
class UsageCorpus:
    name: str
    usages: tuple[Usage, ...]

    @cached_property
    def fingerprint(self) -> str:
        return content_key(sorted(map(_key, self.usages)))

    def sentences(self) -> Iterator[str]:
        return iter(dict.fromkeys(usage.context for usage in self.usages))

    def tokenised(self, lexicon: Lexicon) -> Iterator[list[str]]:
        """The table itself gives the lemma of each marked word, in any language."""
        # Tables run word by word, and word2vec would forget the early ones.
        for usage in sorted(self.usages, key=_key):
            text, start, end = usage.context, usage.start, usage.end
            marked = lexicon.words(text[start:end]) if lexicon.lemmatise == "none" else [usage.word]
            yield [*lexicon.words(text[:start]), *marked, *lexicon.words(text[end:])]


Corpus = TextCorpus | TableCorpus | UsageCorpus


def sample_usages(
    corpus: Corpus, lexicon: Lexicon, words: Collection[str], size: int, seed: int
) -> list[Usage]:
    """Up to `size` sentences for each word.

    Each sentence draws one lot, and a word keeps those with the highest. Words then share many
    of their sentences, which a study stores, and an encoder reads, only once.
    """
    lots = random.Random(f"{seed} {corpus.name}")
    kept: dict[str, list[tuple[float, str]]] = {word: [] for word in words}
    to_beat = dict.fromkeys(words, -1.0)
    for sentence in corpus.sentences():
        lot = lots.random()
        for word in lexicon.words(sentence):
            if lot > to_beat.get(word, math.inf) and (lot, sentence) not in kept[word]:
                heap = kept[word]
                heapq.heappush(heap, (lot, sentence))
                if len(heap) > size:
                    heapq.heappop(heap)
                if len(heap) == size:
                    to_beat[word] = heap[0][0]
    usages = []
    for word, heap in kept.items():
        for _, sentence in sorted(heap, reverse=True):
            start, end = next(span[1:] for span in lexicon.spans(sentence) if span[0] == word)
            # An encoder would read the tag of plane_nn as part of the word.
            start, end = (len(TAG.sub("", sentence[:at])) for at in (start, end))
            usages.append(Usage(word, corpus.name, TAG.sub("", sentence), start, end))
    return usages


def _sentences(text: str, language: str | None, by_line: bool = False) -> Iterator[str]:
    for line in text.splitlines():
        for sentence in [line] if by_line else split_sentences(line, language):
            yield from _PIECE.findall(sentence)


def _lines(file: File) -> Iterator[str]:
    """A note on the encoding is cached with the tokens, so it must not hold the file's folder."""
    lines, notes = read_lines(file, wrap=True), list[str]()
    try:
        with within(notes=notes):
            first = list(islice(lines, 1))
    finally:
        for note in notes:
            warn(note.replace(str(file), file.name))
    return chain(first, lines)


def _key(usage: Usage) -> str:
    return content_key(usage.word, usage.context, usage.start, usage.end)
