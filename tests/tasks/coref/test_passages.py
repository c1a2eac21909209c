"""What a model reads for a mention."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.tasks.coref.corpus import Corpus, Document, Mention
from linmap_core.tasks.coref.mentions import sentence_starts
from linmap_core.tasks.coref.passages import PASSAGE_CHARACTERS, passage_starts, passages_of

TEXTS = st.lists(st.integers(1, 120), min_size=1, max_size=12).map(
    lambda sizes: "\n".join(" ".join(f"w{n}" for n in range(size)) for size in sizes)
)


def corpus_of(text, spans):
    mentions = [Mention("d", (span,), None, "", "test", row) for row, span in enumerate(spans)]
    return Corpus("", {"d": Document(text)}, mentions)


@given(TEXTS)
def test_a_passage_is_whole_sentences_and_only_a_lone_one_exceeds_the_budget(text):
    sentences, starts = sentence_starts(text), passage_starts(text)
    assert set(starts) <= set(sentences)
    for low, high in pairwise(starts):
        assert high - low <= PASSAGE_CHARACTERS or (low, high) in pairwise(sentences)


@pytest.mark.parametrize("context", ["passage", "sentence", "document"])
@given(text=TEXTS, data=st.data())
def test_any_span_keeps_its_words(context, text, data):
    start, end = sorted(data.draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=2)))
    corpus = corpus_of(text, [(start, end)])
    [passage] = passages_of(corpus, corpus.mentions, context)
    assert passage.text[slice(*passage.spans[0])].split() == text[start:end].split()


def test_nearby_mentions_share_a_passage_and_distant_text_is_not_read():
    text = "A fire began.\nThe blaze spread.\n" + "Nothing else happened that day.\n" * 100
    corpus = corpus_of(text, [(2, 6), (18, 23)])
    one, other = passages_of(corpus, corpus.mentions, "passage")
    assert one.text == other.text
    assert len(one.text) <= PASSAGE_CHARACTERS
