"""Which tokens the model reads for each passage, and which of its outputs are pooled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import regex

from linmap_core.errors import InputError
from linmap_core.spaces import Array

if TYPE_CHECKING:
    from linmap_core.encoders.tokenizer import Tokenizer, Tokens


# A character of a script that leaves no spaces, or else a run of letters, marks and digits.
_WORD = regex.compile(r"[\p{Han}]|[[\w]--[\p{Han}]]+", regex.V1)


@dataclass(frozen=True)
class Passage:
    """A whole text, or a mention in it. `spans` are its pieces, in characters, end exclusive."""

    text: str
    spans: tuple[tuple[int, int], ...] = ()


def words_in(text: str, start: int = 0, end: int | None = None) -> list[Passage]:
    """Each word of `text[start:end]` as a mention in the whole text.

    Words are spans of characters, so they are the same rows in every model.
    """
    return [Passage(text, (word.span(),)) for word in _WORD.finditer(text, start, end)]


@dataclass
class Window:
    """One pass of the model. `pools` pairs a passage's number with the positions to add up.

    `text` is for a model that tokenises by itself.
    """

    ids: list[int]
    attends_globally: list[int] = field(default_factory=list)
    pools: list[tuple[int, list[int]]] = field(default_factory=list)
    text: str = ""


@dataclass(frozen=True)
class Windowing:
    """The windows that some passages need.

    `token_counts` has shape (passages, 2): how many of each one's tokens are unknown, and how many
    it has.
    """

    windows: list[Window]
    token_counts: Array


def plan_windows(
    passages: Sequence[Passage], tokenizer: "Tokenizer", pooling: str, markers: bool, alone: bool
) -> Windowing:
    """Mentions of one text share its windows, unless `markers` or `alone` gives each its own.

    A passage's window depends on its own text and span only, which is what lets it be cached.
    The pooling `end` takes the closing special token of a whole text.
    """
    texts = list(dict.fromkeys(passage.text for passage in passages))
    tokenised = dict(zip(texts, tokenizer(texts), strict=True))
    windows: dict[object, Window] = {}
    token_counts = np.zeros((len(passages), 2), np.float32)
    lead = len(tokenizer.prefix)
    for number, passage in enumerate(passages):
        ids = tokenised[passage.text].ids
        covered = _covered_tokens(passage, tokenised[passage.text])
        unknown = [i for i in covered if ids[i] == tokenizer.unknown]
        token_counts[number] = len(unknown), len(covered)
        # The focus is what one window must hold whole. A whole text has none.
        focus = covered if passage.spans else []
        if markers and focus:
            first, end = covered[0], covered[-1] + 1
            opening, closing = tokenizer.markers
            ids = [*ids[:first], opening, *ids[first:end], closing, *ids[end:]]
            covered = [i + 1 for i in covered]
            focus = [first, *covered, end + 1]
        private = bool(focus) and (markers or alone)
        starts = _starts(len(ids), tokenizer.window, focus, private)
        if pooling == "first":
            starts = starts[:1]
        elif pooling in ("last", "end"):
            starts = starts[-1:]
        for start in starts:
            inside = range(start, start + tokenizer.window)
            key = (number if private else passage.text, start)
            if key not in windows:
                framed = [*tokenizer.prefix, *ids[start : inside.stop], *tokenizer.suffix]
                marked = [i - start + lead for i in focus if private and i in inside]
                windows[key] = Window(framed, [0, *marked])
            held = [i - start + lead for i in covered if i in inside]
            windows[key].pools.append((number, _pooled(pooling, held, len(windows[key].ids))))
    return Windowing(list(windows.values()), token_counts)


def _pooled(pooling: str, held: list[int], length: int) -> list[int]:
    """The positions to pool in a window of this length, where the passage's tokens are `held`."""
    if pooling == "mean":
        return list(range(length))
    return {"span": held, "first": [0], "last": held[-1:], "end": [length - 1]}[pooling]


def batches(windows: list[Window], token_budget: int) -> Iterator[list[Window]]:
    """Longest first, so that padding is slight and a resumed run forms the same batches."""
    ordered = sorted(windows, key=lambda window: -len(window.ids))
    start = 0
    while start < len(ordered):
        size = max(token_budget // len(ordered[start].ids), 1)
        yield ordered[start : start + size]
        start += size


def unreadable(text: str) -> InputError:
    """The error for a text that has no tokens."""
    return InputError(
        f"The text {text[:40]!r} has nothing that the model can read. Remove its row."
    )


def _covered_tokens(passage: Passage, tokens: "Tokens") -> list[int]:
    if not tokens.ids:
        raise unreadable(passage.text)
    if not passage.spans:
        return list(range(len(tokens.ids)))
    starts, ends = tokens.offsets.T
    overlaps = np.zeros(len(starts), bool)
    for start, end in passage.spans:
        if not 0 <= start < end <= len(passage.text):
            raise InputError(
                f"The span {start}:{end} lies outside its text, {passage.text[:40]!r}, which has "
                f"{len(passage.text):,} characters."
            )
        overlaps |= (starts < end) & (ends > start)
    # A lone "▁" can share the offsets of the token after it.
    covered = np.flatnonzero(overlaps & ~tokens.blank)
    if not len(covered):  # The tokenizer dropped the span's characters.
        return [int(np.abs(starts - passage.spans[0][0]).argmin())]
    return [int(i) for i in covered]


def _starts(length: int, size: int, focus: list[int], private: bool) -> list[int]:
    """Where the windows that a passage needs begin."""
    if length <= size:
        return [0]
    if not focus:
        return list(range(0, length, size))
    first, last, final = focus[0], focus[-1], length - size
    if last - first >= size:
        return sorted({first + (i - first) // size * size for i in focus})
    centred = min(max((first + last + 1 - size) // 2, 0), final)
    if private:
        return [centred]
    # Shared windows overlap by a quarter, and a mention takes the one that centres it best.
    shared = min([*range(0, final, max(size * 3 // 4, 1)), final], key=lambda s: abs(s - centred))
    margin = size // 16
    holds = shared <= max(first - margin, 0) and min(last + margin, length - 1) < shared + size
    return [shared if holds else centred]
