"""Documents as sentences of words, and spans of those words as candidates for mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import regex

from linmap_core.tasks.coref.corpus import Document, Mention
from linmap_core.tasks.coref.mentions import sentence_starts

LOWEST_SCORE, UNTUNED_THRESHOLD = 0.05, 0.35
_THRESHOLDS = [step / 20 for step in range(1, 16)]
LONGEST_SENTENCE = 120
# Chinese and Japanese have no spaces, so there each character is a word.
_WORD = regex.compile(r"[\w--\p{Han}\p{Hiragana}\p{Katakana}]+|[^\s\p{C}]", regex.V1)
_ABBREVIATION = regex.compile(r"\b\p{Lu}\p{Ll}{1,3}\. $")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Sentence:
    """`spans` has each word's characters in its document.

    `words` are spelt alike whether a text was tokenised or typeset, so a tagger that learns from a
    corpus meets the same words in an article.
    """

    doc_id: str
    spans: tuple[tuple[int, int], ...]
    words: tuple[str, ...]


class Span(NamedTuple):
    """The words `first` to `last`, both included, of one of a list of sentences."""

    sentence: int
    first: int
    last: int
    type: str


Candidates = dict[Span, float]


def sentences_of(documents: Mapping[str, Document]) -> list[Sentence]:
    """The sentences in each document's annotated parts. A very long one is cut into several."""
    sentences = []
    for doc_id, document in documents.items():
        text = document.text
        for start, end in _stretches(document):
            found = list(_WORD.finditer(text, start, end))
            for at in range(0, len(found), LONGEST_SENTENCE):
                run = found[at : at + LONGEST_SENTENCE]
                words = tuple(normalize("NFKC", word[0]).translate(_STRAIGHT) for word in run)
                if any(letter.isalnum() for word in words for letter in word):
                    sentences.append(Sentence(doc_id, tuple(word.span() for word in run), words))
    return sentences


def _stretches(document: Document) -> Iterator[tuple[int, int]]:
    whole = ((0, len(document.text)),)
    for low, high in whole if document.annotated is None else document.annotated:
        text = document.text[low:high]
        inner = sentence_starts(text)[1:-1]
        # A title such as "Gov." ends no sentence, and belongs to the mention that follows it.
        cuts = [at for at in inner if not _ABBREVIATION.search(text[max(at - 8, 0) : at])]
        yield from ((low + start, low + end) for start, end in pairwise([0, *cuts, len(text)]))


def gold_spans(sentences: Sequence[Sentence], mentions: Iterable[Mention]) -> set[Span]:
    """The spans of the mentions that are whole words of one sentence, with no gap."""
    starts, ends = {}, {}
    for number, sentence in enumerate(sentences):
        for word, (start, end) in enumerate(sentence.spans):
            starts[sentence.doc_id, start] = ends[sentence.doc_id, end] = number, word
    found = set()
    for mention in mentions:
        (start, end), *rest = mention.spans
        first, last = starts.get((mention.doc_id, start)), ends.get((mention.doc_id, end))
        if first and last and first[0] == last[0] and not rest:
            found.add(Span(*first, last[1], mention.type))
    return found


def chosen(candidates: Candidates, thresholds: Mapping[str, float], nested: bool) -> list[Span]:
    """The spans that reach their type's threshold and clash with no likelier one of that type.

    Two spans clash if they overlap, unless mentions may be `nested` and one lies within the other.
    """
    kept: dict[tuple[int, str], list[Span]] = defaultdict(list)

    def clash(one: Span, other: Span) -> bool:
        within = (one.first - other.first) * (one.last - other.last) <= 0
        return one.first <= other.last and other.first <= one.last and not (nested and within)

    for span in sorted(candidates, key=lambda span: (-candidates[span], span.first - span.last)):
        rivals = kept[span.sentence, span.type]
        if candidates[span] >= thresholds[span.type] and not any(clash(span, r) for r in rivals):
            rivals.append(span)
    return sorted(span for spans in kept.values() for span in spans)


def are_nested(gold: set[Span]) -> bool:
    """Whether over one mention in twenty overlaps another, as noun phrases do and heads do not."""
    apart = chosen(dict.fromkeys(gold, 1.0), {span.type: 0 for span in gold}, nested=False)
    return len(apart) < 0.95 * len(gold)


def tuned_thresholds(
    candidates: Candidates, gold: set[Span], types: Sequence[str], nested: bool
) -> dict[str, float]:
    """For each type, the threshold with the best F1. A tie goes to the nearest to the default."""
    # A higher threshold only drops the least likely, so one choice serves them all.
    kept = chosen(candidates, dict.fromkeys(types, 0), nested)

    def best(kind: str) -> float:
        wanted = {span for span in gold if span.type == kind}

        def f1(threshold: float) -> float:
            found = {s for s in kept if s.type == kind and candidates[s] >= threshold}
            return 2 * len(found & wanted) / max(len(found) + len(wanted), 1)

        return max(_THRESHOLDS, key=lambda t: (f1(t), -abs(t - UNTUNED_THRESHOLD)))

    return {kind: best(kind) for kind in types}


def as_mentions(sentences: Sequence[Sentence], spans: Iterable[Span]) -> list[Mention]:
    """The spans as test mentions with no gold cluster."""
    mentions = []
    for row, span in enumerate(spans):
        sentence = sentences[span.sentence]
        place = sentence.spans[span.first][0], sentence.spans[span.last][1]
        mentions.append(Mention(sentence.doc_id, (place,), None, span.type, "test", row))
    return mentions
