"""What a model reads for a mention: its passage, its document, its sentence, or two sentences.

A map needs no labels, so it can also be fitted on every word of the training passages.
"""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from zlib import crc32

from linmap_core.encoders import Passage, parse_model, words_in
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.mentions import sentence_around, sentence_places, sentence_starts

# About 85 tokens of English. Counting characters gives every model the same passages.
PASSAGE_CHARACTERS = 400
# This bounds memory and the cache: it is 123 MB for a model that is 768 wide.
MOST_WORDS = 40_000
_JOINT = " | "


def passages_of(corpus: Corpus, mentions: Sequence[Mention], context: str) -> list[Passage]:
    """Each mention in the text that `--context` names."""
    within = {"passage": in_passages, "document": in_documents, "sentence": in_sentences}
    return within[context](corpus, mentions)


def in_documents(corpus: Corpus, mentions: Sequence[Mention]) -> list[Passage]:
    return [Passage(corpus.documents[m.doc_id].text, m.spans) for m in mentions]


def in_passages(corpus: Corpus, mentions: Sequence[Mention]) -> list[Passage]:
    """Nearby mentions share a passage, and so one pass of the model.

    A document's passages depend on its text alone, and not on which mentions are marked in it.
    """
    texts = {m.doc_id: corpus.documents[m.doc_id].text for m in mentions}
    starts = {doc_id: passage_starts(text) for doc_id, text in texts.items()}
    return [
        _cut(texts[m.doc_id], m, *sentence_around(starts[m.doc_id], m.spans[0][0], m.spans[-1][1]))
        for m in mentions
    ]


def in_sentences(corpus: Corpus, mentions: Sequence[Mention]) -> list[Passage]:
    places = zip(mentions, sentence_places(corpus, mentions), strict=True)
    return [_cut(corpus.documents[m.doc_id].text, m, *place) for m, place in places]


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


def passage_starts(text: str) -> list[int]:
    """Where each passage starts, and then the text's length.

    A passage is as many whole sentences as fit in `PASSAGE_CHARACTERS`, and at least one.
    """
    starts = [0]
    for start, end in pairwise(sentence_starts(text)):
        if starts[-1] < start < end and end - starts[-1] > PASSAGE_CHARACTERS:
            starts.append(start)
    return [*starts, len(text)]


def context_for(model: str, wanted: str) -> str:
    """A bi-encoder that was trained on sentences says so in its config, and reads sentences."""
    try:
        config = Path(parse_model(model).source).expanduser() / "config.json"
        trained_on = json.loads(config.read_bytes()).get("linmap_context")
    except (OSError, ValueError, AttributeError):  # A broken config is the encoder's to report.
        return wanted
    return "sentence" if trained_on == "sentence" else wanted


def beside(passage: Passage, other: str) -> Passage:
    """The mention with another sentence. Either order gives one text, so one pass serves both."""
    if other == passage.text:
        return passage
    if passage.text < other:
        return Passage(passage.text + _JOINT + other, passage.spans)
    return Passage(other + _JOINT + passage.text, _moved(passage.spans, len(other + _JOINT)))


def _cut(text: str, mention: Mention, low: int, high: int) -> Passage:
    """The mention in `text[low:high]`, less any trailing spaces that are not its own."""
    spans = _moved(mention.spans, -low)
    return Passage(text[low:high].rstrip().ljust(spans[-1][1]), spans)


def _moved(spans: tuple[tuple[int, int], ...], shift: int) -> tuple[tuple[int, int], ...]:
    return tuple((start + shift, end + shift) for start, end in spans)
