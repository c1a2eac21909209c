"""What every tokenised format is read into, before it becomes a corpus or is scored."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from linmap_core.context import warn
from linmap_core.inputs.text import File

Role = Literal["corpus", "key", "response"]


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
    own: what such a file says of it, by field.
    """

    tokens: tuple[int, ...]
    cluster: str | None
    place: str
    zeros: tuple[tuple[int, int], ...] = ()
    row: int = 0
    own: Mapping[str, str] = field(default_factory=dict, compare=False)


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
