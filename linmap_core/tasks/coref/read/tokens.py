"""From tokens to documents: running text, and mentions as spans of its characters."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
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
class Source:
    """A file's parts, and what its name says of their mentions."""

    parts: list[Part]
    split: str = ""
    type: str = ""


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


def spans_of(positions: Iterable[int], spans: Sequence[Span]) -> tuple[Span, ...]:
    """The characters of each run of neighbouring tokens."""
    runs = groupby(enumerate(positions), lambda pair: pair[1] - pair[0])
    ends = ([position for _, position in run] for _, run in runs)
    return tuple((spans[run[0]][0], spans[run[-1]][1]) for run in ends)


def as_corpus(title: str, sources: Sequence[Source]) -> Corpus:
    """Mentions count file by file: as a file lists them, or else in the order of its text."""
    documents: dict[str, Document] = {}
    kept: dict[Hashable, Mention] = {}
    scopes: dict[Hashable, int] = {}
    labelled = any(m.cluster for s in sources for part in s.parts for m in part.mentions)
    rows: list[Mapping[str, str]] = []
    wordless, repeats, dropped, renamed = [], [], [], []
    for number, source in enumerate(sources):
        found, own = [], set()
        for part in _documents(source.parts):
            text, mentions = _text_and_spans(part)
            # Files of events and of entities share their documents.
            names = (f"{part.document} ({n})" if n > 1 else part.document for n in count(1))
            document = Document(text, part.topic)
            doc_id = next(
                n for n in names if n not in own and documents.setdefault(n, document).text == text
            )
            own.add(doc_id)
            renamed += [part.document] if doc_id != part.document else []
            scope = f"{scopes.setdefault((number, part.scope), len(scopes))}/" if part.scope else ""
            for mention, spans in mentions:
                if spans:
                    found.append((part, doc_id, scope, mention, spans))
                else:
                    wordless.append((part, mention))
        for part, doc_id, scope, mention, spans in sorted(found, key=lambda entry: entry[3].row):
            row = len(rows)
            rows.append(mention.own)
            # Ids are stripped, so one that ends in a space cannot collide with the file's.
            cluster = scope + (mention.cluster or f"singleton {row + 1} ") if labelled else None
            new = Mention(doc_id, spans, cluster, source.type, source.split, row)
            if kept.setdefault((doc_id, spans, source.type), new) is not new:
                repeats.append((part, mention))
                dropped.append(new)
    if wordless and not kept:
        raise InputError(
            f"{wordless[0][0].file}: its mentions have no words. `linmap score` reads such a file, "
            "but a study needs one with the text."
        )
    _note(wordless, "have no word in the text, as zero pronouns do")
    _note(repeats, "repeat an earlier span")
    if renamed:
        warn(
            f"{title}: {len(renamed):,} document(s) have the name of an earlier one. They count "
            "as other documents.",
            renamed,
        )
    columns = pd.DataFrame(rows).fillna("") if any(rows) else None
    return Corpus(title, documents, list(kept.values()), repeats=dropped, own_columns=columns)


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
        (mention, spans_of((position[at] for at in mention.tokens if at in position), spans))
        for mention in part.mentions
    ]
    return text, sorted(mentions, key=lambda pair: pair[1] and (pair[1][0][0], pair[1][-1][1]))


def _note(skipped: list[tuple[Part, TokenMention]], why: str) -> None:
    if skipped:
        part, mention = skipped[0]
        warn(
            f"{len(skipped):,} mention(s) {why}, and are left out. The first is in "
            f"{part.file.name}, {mention.place}."
        )
