"""Every word's vector, from the pass that reads the mentions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.encoders import (
    Passage,
    encode,
    encode_layers,
    encode_words,
    interface,
    reads_words_in_one_pass,
    transformer,
    words_in,
)
from linmap_core.encoders.cache import cache_sizes, clear_cache

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXTS = [f"The dam {i} broke, at dawn." for i in range(12)]
WORDS = [word for text in TEXTS for word in words_in(text)]
MENTIONS = [Passage(text, ((0, 7),)) for text in TEXTS]


def spelt(words):
    return [word.text[slice(*word.spans[0])] for word in words]


def test_words_keep_their_vowel_signs_and_leave_out_punctuation():
    assert spelt(words_in("Café, কুলি: 水坝 no-1")) == ["Café", "কুলি", "水", "坝", "no", "1"]
    assert spelt(words_in("one two three", 4, 7)) == ["two"]


@given(st.text())
def test_words_stand_in_order_and_never_overlap(text):
    edges = [edge for word in words_in(text) for edge in word.spans[0]]
    assert edges == sorted(edges)
    assert all(word.strip() for word in spelt(words_in(text)))


def test_one_pass_gives_the_mentions_and_all_words(tiny_bert, passes):
    encode(tiny_bert, MENTIONS, also=WORDS)
    found = np.vstack(list(encode_words(tiny_bert, WORDS)))
    assert len(passes) == len(TEXTS)
    clear_cache()
    assert found == pytest.approx(encode(tiny_bert, WORDS).vectors, abs=1e-5)


def test_chunks_are_small_pair_up_and_share_one_loaded_model(
    tiny_bert, tiny_gpt2, passes, monkeypatch
):
    loads, load = [], transformer.load_network
    monkeypatch.setattr(transformer, "load_network", lambda *a: loads.append(a) or load(*a))
    monkeypatch.setattr(interface, "CHUNK_WORDS", 20)
    both = zip(encode_words(tiny_bert, WORDS), encode_words(tiny_gpt2, WORDS), strict=True)
    assert [(len(first), len(second)) for first, second in both] == [(24, 24)] * 3
    assert (len(passes), len(loads)) == (2 * len(TEXTS), 2)


def test_layers_stand_side_by_side_and_the_cache_can_be_passed_by(tiny_bert):
    (found,) = encode_words(tiny_bert, WORDS, layers=(0, 2), cached=False)
    assert cache_sizes()["vectors"] == 0
    assert np.array_equal(found, np.hstack(encode_layers(tiny_bert, WORDS, (0, 2))))


def test_a_model_says_whether_one_pass_gives_all_words(tiny_bert, make_model):
    assert reads_words_in_one_pass(f"{tiny_bert}@1")
    assert not reads_words_in_one_pass(f"{tiny_bert}:mean")
    assert not reads_words_in_one_pass(make_model("tiny-longformer", "longformer"))
    assert not reads_words_in_one_pass("m[url=http://127.0.0.1/v1]")
