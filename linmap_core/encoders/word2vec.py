"""word2vec spaces, trained by gensim from token files on disk, and cached."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from linmap_core.context import report
from linmap_core.encoders.cache import content_key, locked
from linmap_core.errors import InputError
from linmap_core.files import atomic_write, cache_folder
from linmap_core.inputs.vectors.binary import need_gensim
from linmap_core.spaces import Array, Embeddings, Space

# Each training in progress holds two matrices of its vocabulary.
_MOST_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A row for each of `words`, which run from the most frequent to the least."""

    words: list[str]
    embeddings: Embeddings

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return word in self.rows

    def __getitem__(self, words: Sequence[str]) -> Embeddings:
        return self.embeddings[np.array([self.rows[word] for word in words], dtype=int)]


@dataclass(frozen=True, eq=False)
class TokenFile:
    """A sentence a line, with spaces between its words. The file's name is its content key."""

    path: Path
    counts: Mapping[str, int]
    sentences: int

    @cached_property
    def tokens(self) -> int:
        return sum(self.counts.values())

    def vocabulary(self, min_count: int) -> list[str]:
        kept = (word for word, count in self.counts.items() if count >= min_count)
        return sorted(kept, key=lambda word: (-self.counts[word], word))


@dataclass(frozen=True)
class Settings:
    """Spaces with one `seed` start from the same vectors, and so look aligned with no map."""

    seed: int
    width: int = 100
    epochs: int = 5
    window: int = 5
    min_count: int = 5
    architecture: str = "skip-gram"


@dataclass(frozen=True)
class Training:
    """One space to be trained.

    start: a training whose weights this one goes on from. Its corpus must include this one's.
    is_start: whether others go on from this one, which then keeps its context vectors too.
    """

    name: str
    corpus: TokenFile
    settings: Settings
    start: "Training | None" = None
    is_start: bool = False

    @property
    def path(self) -> Path:
        need_gensim("Training word2vec")
        parts = [self.corpus.path.name, asdict(self.settings), version("gensim")]
        if self.start:
            parts.append(self.start.path.name)
        elif self.is_start:
            parts.append("start")
        return word2vec_folder() / f"{content_key(*parts)}.safetensors"

    def load(self) -> WordVectors:
        """The vectors that `train` left in the cache."""
        stored = load_file(self.path)
        words = stored["words"].tobytes().decode().split("\n")
        space = Space(self.name, "word2vec", self.path.stem)
        return WordVectors(words, Embeddings(space, stored["vectors"]))


def word2vec_folder() -> Path:
    return cache_folder() / "word2vec"


def train(trainings: Sequence[Training]) -> None:
    """Fill the cache. A space trains on one thread, to be repeatable, and several train at once."""
    stop = threading.Event()
    feeds = [_Feed(training, stop) for training in trainings if not _is_whole(training.path)]
    starts = {start.path: start for feed in feeds if (start := feed.training.start)}
    if starts:
        train(list(starts.values()))
    total = sum(feed.training.corpus.tokens * feed.training.settings.epochs for feed in feeds)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
        try:
            pending = {pool.submit(_train, feed) for feed in feeds}
            while pending:
                finished, pending = wait(pending, 0.5, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                done = sum(feed.tokens_read for feed in feeds) if pending else total
                report("Training word2vec", done, total)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


class _Feed:
    """The sentences of one epoch, again and again.

    gensim reads them on a thread of its own, and waits for ever if that thread raises.
    """

    def __init__(self, training: Training, stop: threading.Event) -> None:
        self.training, self.stop = training, stop
        self.tokens_read = 0

    def __iter__(self) -> Iterator[list[str]]:
        try:
            with self.training.corpus.path.open(encoding="utf-8") as lines:
                for line in lines:
                    if self.stop.is_set():
                        return
                    words = line.split()
                    self.tokens_read += len(words)
                    yield words
        except (OSError, UnicodeDecodeError):
            return


def _train(feed: _Feed) -> None:
    from gensim.models import Word2Vec

    corpus, settings, path = feed.training.corpus, feed.training.settings, feed.training.path
    with locked(path):
        if _is_whole(path):
            return
        model = Word2Vec(
            vector_size=settings.width,
            window=settings.window,
            min_count=settings.min_count,
            sg=1 if settings.architecture == "skip-gram" else 0,
            seed=settings.seed,
            workers=1,
        )
        words = corpus.vocabulary(settings.min_count)
        model.build_vocab_from_freq({word: corpus.counts[word] for word in words})
        rows = [model.wv.key_to_index[word] for word in words]
        if start := feed.training.start:
            earlier = start.load()
            model.wv.vectors[rows] = earlier[words].vectors
            contexts = load_file(start.path)["contexts"]
            model.syn1neg[rows] = contexts[[earlier.rows[word] for word in words]]
        model.train(feed, total_words=corpus.tokens, epochs=settings.epochs)
        if feed.stop.is_set():
            return
        if feed.tokens_read != corpus.tokens * settings.epochs:
            corpus.path.unlink(missing_ok=True)
            raise InputError(f"{corpus.path}: the cache was damaged or cleared. Run it again.")
        stored: dict[str, Array] = {
            "words": np.frombuffer("\n".join(words).encode(), np.uint8),
            "vectors": model.wv.vectors[rows],
        }
        if feed.training.is_start:
            stored["contexts"] = model.syn1neg[rows]
        with atomic_write(path) as scratch:
            try:
                save_file(stored, scratch)
            except SafetensorError as error:
                raise OSError(str(error)) from error


def _is_whole(path: Path) -> bool:
    try:
        with safe_open(path, framework="numpy"):
            return True
    except (OSError, SafetensorError):
        return False
