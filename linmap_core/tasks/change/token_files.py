"""Corpora as cached files of words, which word2vec streams, and their shuffled twins."""

import heapq
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from linmap_core.context import warn, within
from linmap_core.encoders.cache import content_key, locked
from linmap_core.encoders.word2vec import TokenFile, word2vec_folder
from linmap_core.files import atomic_write
from linmap_core.tasks.change.read.corpora import Corpus
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.words import Lexicon

Sentences = Callable[[], Iterable[list[str]]]


def tokenise(corpus: Corpus, lexicon: Lexicon) -> TokenFile:
    key = content_key(corpus.fingerprint, lexicon.fingerprint())
    return _cached(key, lambda: corpus.tokenised(lexicon))


def token_files(data: ChangeData, lemmatise: str, language: str | None) -> list[TokenFile]:
    """A file for each period."""
    lexicon = data.lexicon(lemmatise, language)
    return [tokenise(corpus, lexicon) for corpus in data.corpora.values()]


def pooled(files: Sequence[TokenFile]) -> TokenFile:
    """All periods in one file."""
    return _cached(content_key([file.path.name for file in files]), lambda: _interleaved(files))


def shuffled(files: Sequence[TokenFile], seed: int) -> list[TokenFile]:
    """The same sentences, dealt at random into periods of about the same sizes."""
    bounds = list(accumulate(file.tokens for file in files))

    def hand(number: int) -> Iterator[list[str]]:
        dealer = random.Random(seed)
        for words in _interleaved(files):
            if dealer.choices(range(len(files)), cum_weights=bounds)[0] == number:
                yield words

    names = [file.path.name for file in files]
    return [
        _cached(content_key(names, seed, number), lambda n=number: hand(n))  # type: ignore[misc]
        for number in range(len(files))
    ]


def _interleaved(files: Sequence[TokenFile]) -> Iterator[list[str]]:
    return (line.split() for _, line in heapq.merge(*map(_placed_lines, files)))


def _placed_lines(file: TokenFile) -> Iterator[tuple[float, str]]:
    """With each line's relative place, so that the periods interleave evenly."""
    with file.path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines):
            yield number / file.sentences, line


def _cached(key: str, sentences: Sentences) -> TokenFile:
    path = word2vec_folder() / f"{key}.txt"
    with locked(path):
        return _read(path) or _write(path, sentences)


def _read(path: Path) -> TokenFile | None:
    try:
        size, sentences, counts, notes = json.loads(path.with_suffix(".json").read_bytes())
        if path.stat().st_size != size:
            return None
    except (OSError, ValueError):
        return None
    # What was assumed of the texts, such as their encoding, holds for every run that uses them.
    for note in notes:
        warn(note)
    return TokenFile(path, counts, sentences)


def _write(path: Path, sentences: Sentences) -> TokenFile:
    counts: Counter[str] = Counter()
    lines = 0
    notes: list[str] = []
    try:
        with (
            within(notes=notes),
            atomic_write(path) as scratch,
            scratch.open("w", encoding="utf-8", newline="\n") as out,
        ):
            for words in filter(None, sentences()):
                counts.update(words)
                out.write(" ".join(words) + "\n")
                lines += 1
    finally:
        for note in notes:
            warn(note)
    with atomic_write(path.with_suffix(".json")) as scratch:
        scratch.write_text(
            json.dumps([path.stat().st_size, lines, counts, notes]), encoding="ascii"
        )
    return TokenFile(path, counts, lines)
