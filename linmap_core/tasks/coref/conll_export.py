"""Clusters written as CoNLL-2012."""

import re
import string
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import quote

from linmap_core.context import warn

Span = tuple[int, int]
_PUNCTUATION = re.escape(string.punctuation + "“”‘’«»—–…।")
_TOKEN = re.compile(rf"[^\s{_PUNCTUATION}]+|\S")


def write_conll(
    documents: dict[str, str], mentions: Iterable[tuple[str, int, int, int]], text: bool = True
) -> str:
    """CoNLL text for (document id, start, end, cluster number) mentions.

    Scorers keep clusters apart between `#begin document` blocks, so all documents go in one
    block, and the first column tells them apart. Without `text`, documents are numbered and each
    word is _.
    """
    by_document = defaultdict(list)
    for doc_id, start, end, cluster in mentions:
        if not documents[doc_id][start:end].strip() or cluster < 0:
            raise ValueError(f"Cannot write {doc_id} {start}:{end} in cluster {cluster}.")
        by_document[doc_id].append((start, end, cluster))
    lines = ["#begin document (linmap); part 000"]
    for count, (doc_id, content) in enumerate(documents.items(), 1):
        name = re.sub(r"[\s%#]", lambda match: quote(match[0]), doc_id) if text else f"d{count}"
        cuts = sorted({0, len(content)}.union(*(mention[:2] for mention in by_document[doc_id])))
        tokens = [t.span() for a, b in pairwise(cuts) for t in _TOKEN.finditer(content, a, b)]
        marks = _brackets(doc_id, tokens, by_document[doc_id])
        number = previous = 0
        for (start, end), mark in zip(tokens, marks, strict=True):
            if number and "\n" in content[previous:start]:
                lines.append("")
                number = 0
            word = content[start:end] if text else "_"
            lines.append(f"{name}\t0\t{number}\t{word}\t{mark}")
            number, previous = number + 1, end
        lines.append("")
    return "\n".join([*lines, "#end document", ""])


def _brackets(doc_id: str, tokens: list[Span], mentions: list[tuple[int, int, int]]) -> list[str]:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    spans = {(bisect_left(starts, a), bisect_right(ends, b) - 1, c) for a, b, c in mentions}
    marks: list[list[str]] = [[] for _ in tokens]
    open_until: dict[int, list[int]] = defaultdict(list)
    for first, last, cluster in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        if any(first <= end < last for end in open_until[cluster]):
            warn("Two mentions of a cluster overlap, which CoNLL can only show nested.", [doc_id])
        if first == last:
            marks[first].append(f"({cluster})")
        else:
            open_until[cluster].append(last)
            marks[first].append(f"({cluster}")
            marks[last].insert(0, f"{cluster})")
    return ["|".join(mark) or "-" for mark in marks]
