"""The words of the training texts. A map needs no labels, so it can be fitted on all of them."""

from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from linmap_core.encoders import Passage, encode_words, words_in
from linmap_core.spaces import Embeddings
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.passages import passages_of

# This bounds memory and the cache: it is 123 MB for a model that is 768 wide.
MOST_WORDS = 40_000


def training_words(corpus: Corpus, mentions: Sequence[Mention], context: str) -> list[Passage]:
    """The words of the texts that a model reads for the train `mentions`, text by text.

    A document that also has a dev or test mention gives none, since that mention is one of its
    words. Where there are over `MOST_WORDS`, texts are drawn by their hash, so that
    other seeds and the other type of mention find the same words in the cache.
    """
    held_out = {mention.doc_id for mention in corpus.mentions if mention.split != "train"}
    train = [mention for mention in mentions if mention.doc_id not in held_out]
    texts = sorted({passage.text for passage in passages_of(corpus, train, context)})
    words: list[Passage] = []
    for text in sorted(texts, key=lambda text: crc32(text.encode(errors="replace"))):
        words += words_in(text)
        if len(words) >= MOST_WORDS:
            break
    return words[:MOST_WORDS]


def word_vectors(model: str, words: list[Passage], mentions: Embeddings) -> Embeddings:
    """The words in the space of the model's `mentions`, whose passes left them in the cache."""
    vectors = np.vstack(
        [chunk.in_space(mentions.space).vectors for chunk in encode_words(model, words)]
    )
    return replace(mentions, vectors=vectors)
