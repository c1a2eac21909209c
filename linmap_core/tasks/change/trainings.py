"""What word2vec is trained on, and which spaces a run needs.

Corpora become cached files of words, with shuffled twins for the control. The spaces wait in the
cache too, and are loaded one set at a time.
"""

import heapq
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

from linmap_core.context import warn, within
from linmap_core.encoders.cache import content_key, locked
from linmap_core.encoders.word2vec import Settings, TokenFile, Training, train, word2vec_folder
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.files import atomic_write
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.read.corpora import Corpus
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.words import Lexicon

_TOKENS_TO_SEE = 8_000_000
Sentences = Callable[[], Iterable[list[str]]]


@dataclass(frozen=True)
class SpaceSet:
    """One word2vec space for each period, all trained alike.

    number: counts the repeats, which differ in their seeds.
    control: whether the periods are shuffled, which is done anew for each repeat.
    """

    lemmatise: str
    width: int
    number: int = 0
    control: bool = False


def train_spaces(data: ChangeData, options: ChangeOptions) -> dict[SpaceSet, list[Training]]:
    """Each set's trainings, the main set first. Whatever the cache lacks is trained."""
    # A score against gold needs several shuffles. A noise band pools many words, so one will do.
    shuffles = 0
    if options.control:
        shuffles = 1 if data.gold is None else CONTROL_DRAWS
    trainings = {}
    for way in options.lemmatise:
        files = token_files(data, way, options.language)
        controls = [shuffled(files, options.seed + number) for number in range(shuffles)]
        whole = pooled(files) if options.warm_start else None
        for width in options.widths:
            sets = {SpaceSet(way, width, number): files for number in range(options.runs)}
            for number, twins in enumerate(controls):
                sets[SpaceSet(way, width, number, control=True)] = twins
            for run, corpora in sets.items():
                start = None
                if whole:
                    pool = _training("all periods", whole, replace(run, control=False), options)
                    start = replace(pool, is_start=True)
                trainings[run] = [
                    replace(_training(period, file, run, options), start=start)
                    for period, file in zip(data.periods, corpora, strict=True)
                ]
    train(list(chain.from_iterable(trainings.values())))
    return trainings


def default_epochs(tokens: int) -> int:
    """The slides' 5, and up to 25 for a small corpus, which 5 leave half trained."""
    return min(max(round(_TOKENS_TO_SEE / tokens), 5), 25)


def _training(period: str, file: TokenFile, run: SpaceSet, options: ChangeOptions) -> Training:
    if len(file.vocabulary(options.min_count)) < 2:
        raise InputError(
            f"The period {period!r} has {file.tokens:,} tokens, and hardly a word that occurs "
            f"{options.min_count} times. Add text, or lower --min-count."
        )
    key = content_key(options.seed, period, run.width, run.number, run.control)
    settings = Settings(
        seed=int(key[:7], 16),
        width=run.width,
        epochs=options.epochs or default_epochs(file.tokens),
        window=options.window,
        min_count=options.min_count,
        architecture=options.architecture,
    )
    return Training(period, file, settings)


def tokenise(corpus: Corpus, lexicon: Lexicon) -> TokenFile:
    """The corpus as a file of words, from the cache if an earlier run made it."""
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

    def dealt_to(number: int) -> Iterator[list[str]]:
        dealer = random.Random(seed)
        for words in _interleaved(files):
            if dealer.choices(range(len(files)), cum_weights=bounds)[0] == number:
                yield words

    names = [file.path.name for file in files]
    return [
        _cached(content_key(names, seed, number), partial(dealt_to, number))
        for number in range(len(files))
    ]


def _interleaved(files: Sequence[TokenFile]) -> Iterator[list[str]]:
    return (line.split() for _, line in heapq.merge(*map(_placed_lines, files)))


def _placed_lines(file: TokenFile) -> Iterator[tuple[float, str]]:
    """Each line after its place in the file, from 0 to 1, so that periods interleave evenly."""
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
