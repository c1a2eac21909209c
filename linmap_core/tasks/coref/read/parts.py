"""What every tokenised format is read into, before it becomes a corpus or is scored."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.text import File

Role = Literal["corpus", "key", "response"]
# In the CoNLL formats (3 opens a mention, 3) closes one, and (3) does both. A bracket is its id,
# whether it opens, and whether it closes.
Bracket = tuple[str, bool, bool]


@dataclass(frozen=True, slots=True)
class Token:
    """
    word: "" if it is no part of the text.
    place: where it stands in its file, such as "line 7".
    gap: what parts it from the word before, if the file says.
    """

    word: str
    sentence: Hashable
    place: str
    gap: str | None = None


@dataclass(frozen=True, slots=True)
class TokenMention:
    """
    tokens: their numbers in its part, rising.
    cluster: its id in the file. None for a mention that is linked to no other.
    zeros: the empty nodes in it, each as the token that it follows and its rank there.
    row: its position in a file that lists mentions. Others count in the order of the text.
    fields: what such a file says of it, by field.
    """

    tokens: tuple[int, ...]
    cluster: str | None
    place: str
    zeros: tuple[tuple[int, int], ...] = ()
    row: int = 0
    fields: Mapping[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, eq=False)
class Part:
    """A document, or one `section` of it, with tokens by their number.

    scope: the parts that share it share cluster ids. "" reaches across files too.
    alias: the name that pairs it with another file's part, if that is not `document`.
    whole: False if only the tokens of its mentions are known.
    """

    file: File
    document: str
    scope: str
    tokens: dict[int, Token] = field(default_factory=dict)
    mentions: list[TokenMention] = field(default_factory=list)
    section: str = ""
    alias: str = ""
    topic: str = ""
    whole: bool = True

    def words(self, mention: TokenMention) -> str:
        return " ".join(self.tokens[at].word for at in mention.tokens)


def joined(parts: Sequence[Part]) -> Part:
    """One part, whose tokens count from 0 through all of these."""
    tokens: list[Token] = []
    mentions = []
    for index, part in enumerate(parts):
        number = {old: new for new, old in enumerate(part.tokens, len(tokens))}
        tokens += [Token(t.word, (index, t.sentence), t.place, t.gap) for t in part.tokens.values()]
        mentions += [replace(m, tokens=tuple(number[at] for at in m.tokens)) for m in part.mentions]
    return replace(parts[0], tokens=dict(enumerate(tokens)), mentions=mentions)


def without_repeats(parts: Iterable[Part]) -> list[Part]:
    """A span that is marked twice stays in the cluster of its first mention."""
    kept, repeats = [], []
    for part in parts:
        first: dict[Hashable, TokenMention] = {}
        for mention in part.mentions:
            if (owner := first.setdefault((mention.tokens, mention.zeros), mention)) is not mention:
                repeats.append((part, owner))
        kept.append(replace(part, mentions=list(first.values())))
    if repeats:
        warn(
            f"{repeats[0][0].file.name}: {len(repeats):,} mark(s) repeat a span, which counts only "
            "in the first of its clusters.",
            (f"{part.words(m)} ({m.place}, cluster {m.cluster})" for part, m in repeats),
        )
    return kept


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this keeps a word whole if it holds a form feed or the like."""
    return re.split(r"\r\n?|\n", text)


def paired(
    file: File, marks: Iterable[tuple[str, list[Bracket]]]
) -> list[tuple[str, int, int, str]]:
    """Each mention's id, first token, last token and place, from each token's place and brackets.

    The mentions come in the order in which they close.
    """
    opened: dict[str, list[tuple[int, str]]] = defaultdict(list)
    spans = []
    for at, (place, brackets) in enumerate(marks):
        for name, opens, closes in brackets:
            if opens:
                opened[name].append((at, place))
            if closes and not opened[name]:
                raise InputError(
                    f"{file}, {place}: {name}) closes a mention that was never opened. Add "
                    f"({name} at its first word, in the same document."
                )
            if closes:
                first, start = opened[name].pop()
                spans.append((name, first, at, start))
    for name, starts in opened.items():
        if starts:
            raise InputError(
                f"{file}, {starts[0][1]}: the mention ({name} is never closed. Add {name}) at its "
                "last word, in the same document."
            )
    return spans
