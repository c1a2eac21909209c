"""Documents as a reader sees them: cut into pieces at marked spans, searched, and summed up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from linmap_core.study.search import spans_of
from linmap_core.tasks.coref.mentions import context_around, sentence_around, sentence_starts

Span = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    """Text in which no span starts or ends.

    within: the numbers of the spans that hold it, the shortest first.
    closes: those among them that end with it.
    """

    text: str
    within: list[int]
    closes: list[int]


def pieces_of(text: str, spans: Sequence[Span]) -> Iterator[Piece]:
    """The whole text, in order. Spans may nest or cross."""
    opening: dict[int, list[int]] = {}
    for number, (start, _) in enumerate(spans):
        opening.setdefault(start, []).append(number)
    within: list[int] = []
    for start, end in pairwise(sorted({0, len(text), *(at for span in spans for at in span)})):
        within = [n for n in (*within, *opening.get(start, ())) if spans[n][1] > start]
        within.sort(key=lambda n: spans[n][1] - spans[n][0])
        yield Piece(text[start:end], within, [n for n in within if spans[n][1] == end])


def search(texts: Mapping[str, str], query: str) -> pd.DataFrame:
    """A row for each sentence that holds the query.

    Its first match is `context[left:right]`, and begins at `start` in its document.
    """
    rows: dict[tuple[str, Span], tuple[str, int, str, int, int]] = {}
    for doc_id, text in texts.items():
        found = spans_of(text, query)
        starts = sentence_starts(text) if found else []
        for start, end in found:
            low, high = context_around(starts, start, end)
            hit = doc_id, start, text[low:high], start - low, end - low
            rows.setdefault((doc_id, sentence_around(starts, start, end)), hit)
    columns = ["doc_id", "start", "context", "left", "right"]
    return pd.DataFrame(list(rows.values()), columns=columns)


def wording_of(labels: Iterable[str], most: int = 3) -> str:
    """The commonest words of some mentions, with counts that add up to all of them."""
    counts = Counter(" ".join(label.split()) for label in labels)
    shown = counts.most_common(most)
    rest = counts.total() - sum(count for _, count in shown)
    words = ", ".join(f"“{word}” ×{n:,}" if n > 1 else f"“{word}”" for word, n in shown)
    return f"{words} and {rest:,} more" if rest else words


def marked(items: pd.DataFrame) -> list[str]:
    """Each mention in its sentence, as plain text."""
    rows = zip(*(items[column].tolist() for column in ("context", "left", "right")), strict=True)
    return [f"{text[:left]}⟦{text[left:right]}⟧{text[right:]}" for text, left, right in rows]
