from collections import Counter

import numpy as np
import pytest

from linmap_core.context import within
from linmap_core.encoders.word2vec import Settings, Training, train
from linmap_core.tasks.change.read.corpora import TextCorpus
from linmap_core.tasks.change.trainings import shuffled, tokenise
from linmap_core.tasks.change.words import Lexicon


@pytest.fixture
def files(world, empty_cache):
    paths = sorted((world / "periods").iterdir())
    return [tokenise(TextCorpus(p.stem, (p,)), Lexicon("none", None, ())) for p in paths]


def trainings(files, epochs=1):
    return [Training(str(n), file, Settings(n, 8, epochs)) for n, file in enumerate(files)]


def test_a_space_is_the_same_alone_or_beside_others_and_after_damage(files):
    first, second = trainings(files)
    train([first, second])
    before = first.load()
    first.path.write_bytes(first.path.read_bytes()[:-10])
    untouched = second.path.stat().st_mtime_ns
    train([first, second])
    assert first.load().words == before.words
    np.testing.assert_array_equal(first.load().embeddings, before.embeddings)
    assert second.path.stat().st_mtime_ns == untouched


@pytest.mark.slow
def test_a_stopped_training_leaves_nothing_in_the_cache(files):
    def stop(*_):
        raise KeyboardInterrupt

    long = trainings(files, epochs=1000)
    with within(progress=stop), pytest.raises(KeyboardInterrupt):
        train(long)
    assert not any(training.path.exists() for training in long)


def test_an_edited_corpus_is_read_again(tmp_path):
    counts = []
    for text in ("one two", "one six"):
        (tmp_path / "p.txt").write_text(text)
        corpus = TextCorpus("p", (tmp_path / "p.txt",))
        counts.append(dict(tokenise(corpus, Lexicon("none", None, ())).counts))
    assert counts == [{"one": 1, "two": 1}, {"one": 1, "six": 1}]


def test_shuffling_deals_every_sentence_once_and_mixes_the_periods(files):
    def lines(own):
        return Counter(line for file in own for line in file.path.read_text().splitlines())

    mixed = shuffled(files, 0)
    assert lines(mixed) == lines(files)
    assert mixed[0].tokens == pytest.approx(files[0].tokens, rel=0.1)
    from_first = sum((lines(mixed[:1]) & lines(files[:1])).values())
    assert from_first / mixed[0].sentences == pytest.approx(0.5, abs=0.05)
