"""From tokens to documents: running text, and mentions as spans of its characters."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.tasks.coref.corpus import Corpus, Document, Mention
from linmap_core.tasks.coref.read.parts import Part, Token, TokenMention, joined

Span = tuple[int, int]
_ATTACHES = re.compile(r"[.,;:!?%)\]]|n['’]t|['’](s|re|ve|ll|d|m)")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class TokenFile:
    """A file's parts, and what its name says of their mentions."""

    parts: list[Part]
    split: str = ""
    type: str = ""


@dataclass(frozen=True)
class _Placed:
    """A mention with its characters in a document. `prefix` makes its cluster's id unique."""

    source: TokenFile
    part: Part
    doc_id: str
    prefix: str
    mention: TokenMention
    spans: tuple[Span, ...]


def join_tokens(tokens: Iterable[Token]) -> tuple[str, list[Span]]:
    """The text, a sentence a line, and the character span of each token."""
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    for _, sentence in groupby(tokens, lambda token: token.sentence):
        before = None
        for token in sentence:
            if before is None:
                gap = "\n" if spans else ""
            elif token.gap is not None:
                gap = token.gap
            else:
                gap = "" if before in ("(", "[", "$") or _ATTACHES.fullmatch(token.word) else " "
            pieces += (gap, token.word)
            length += len(gap) + len(token.word)
            spans.append((length - len(token.word), length))
            before = token.word
    return "".join(pieces), spans


def characters_of(positions: Iterable[int], spans: Sequence[Span]) -> tuple[Span, ...]:
    """The characters of each run of neighbouring tokens."""
    runs = groupby(enumerate(positions), lambda pair: pair[1] - pair[0])
    ends = ([position for _, position in run] for _, run in runs)
    return tuple((spans[run[0]][0], spans[run[-1]][1]) for run in ends)


def as_corpus(title: str, sources: Sequence[TokenFile]) -> Corpus:
    """Mentions count file by file: as a file lists them, or else in the order of its text."""
    documents: dict[str, Document] = {}
    scopes: dict[Hashable, int] = {}
    placed: list[_Placed] = []
    for number, source in enumerate(sources):
        found = []
        for part, doc_id, mentions in _added_documents(title, source, documents):
            prefix = ""
            if part.scope:
                prefix = f"{scopes.setdefault((number, part.scope), len(scopes))}/"
            found += [_Placed(source, part, doc_id, prefix, m, spans) for m, spans in mentions]
        placed += sorted(found, key=lambda one: one.mention.row)
    worded = [one for one in placed if one.spans]
    if placed and not worded:
        raise InputError(
            f"{placed[0].part.file}: its mentions have no words. `linmap score` reads such a file, "
            "but a study needs one with the text."
        )
    _note([one for one in placed if not one.spans], "have no word in the text, as zero pronouns do")

    has_gold = any(one.mention.cluster for one in placed)
    kept: dict[Hashable, Mention] = {}
    repeats = []
    for row, one in enumerate(worded):
        cluster = None
        if has_gold:
            # Ids are stripped, so one that ends in a space cannot collide with the file's.
            cluster = one.prefix + (one.mention.cluster or f"singleton {row + 1} ")
        mention = Mention(one.doc_id, one.spans, cluster, one.source.type, one.source.split, row)
        if kept.setdefault((one.doc_id, one.spans, mention.type), mention) is not mention:
            repeats.append(mention)
    _note([worded[mention.row] for mention in repeats], "repeat an earlier span")
    fields = [one.mention.fields for one in worded]
    columns = pd.DataFrame(fields).fillna("") if any(fields) else None
    return Corpus(title, documents, list(kept.values()), repeats=repeats, user_columns=columns)


def _added_documents(
    title: str, source: TokenFile, documents: dict[str, Document]
) -> list[tuple[Part, str, list[tuple[TokenMention, tuple[Span, ...]]]]]:
    """Adds a file's documents to `documents`, and gives each with its id and its mentions.

    Files of events and of entities share their documents. Any other namesake gets a number.
    """
    added, taken = [], set()
    for part in _documents(source.parts):
        text, mentions = _text_and_spans(part)
        document = Document(text, part.topic)
        names = (f"{part.document} ({n})" if n > 1 else part.document for n in count(1))
        doc_id = next(
            n for n in names if n not in taken and documents.setdefault(n, document).text == text
        )
        taken.add(doc_id)
        added.append((part, doc_id, mentions))
    if renamed := [part.document for part, doc_id, _ in added if doc_id != part.document]:
        warn(
            f"{title}: {len(renamed):,} document(s) have the name of an earlier one. They count "
            "as other documents.",
            renamed,
        )
    return added


def _documents(parts: list[Part]) -> Iterator[Part]:
    sections = defaultdict(list)
    for number, part in enumerate(parts):
        sections[part.document if part.section else number].append(part)
    return map(joined, sections.values())


def _text_and_spans(part: Part) -> tuple[str, list[tuple[TokenMention, tuple[Span, ...]]]]:
    worded = {at: token for at, token in part.tokens.items() if token.word.strip()}
    text, spans = join_tokens(worded.values())
    if _SURROGATE.search("".join([text, part.document, *(m.cluster or "" for m in part.mentions)])):
        raise InputError(
            f"{part.file}: {part.document!r} holds half of a \\u surrogate pair. Remove it."
        )
    position = {at: new for new, at in enumerate(worded)}
    mentions = [
        (mention, characters_of((position[at] for at in mention.tokens if at in position), spans))
        for mention in part.mentions
    ]
    return text, sorted(mentions, key=lambda pair: _extent(pair[1]))


def _extent(spans: tuple[Span, ...]) -> Span:
    """Where a mention starts and ends. One with no words comes before all others."""
    return (spans[0][0], spans[-1][1]) if spans else (-1, -1)


def _note(skipped: list[_Placed], why: str) -> None:
    if skipped:
        part, mention = skipped[0].part, skipped[0].mention
        warn(
            f"{len(skipped):,} mention(s) {why}, and are left out. The first is in "
            f"{part.file.name}, {mention.place}."
        )
