"""A user's own mentions: a row for each, with its whole document."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import regex

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.join import Rows
from linmap_core.inputs.tables import Table, column_key, read_table
from linmap_core.tasks.coref.corpus import Corpus, Document, Mention

REQUIRED = ("doc_id", "text", "start", "end")
OPTIONAL = ("cluster", "type", "split", "topic", "id")
_ODD_SPANS = 0.1
# The usual slips in counting offsets, as what mends start and end.
_SLIPS = {
    (0, 1): "Add 1 to each end",
    (-1, 0): "Take 1 from each start",
    (-1, -1): "Take 1 from each start and end",
    (0, -1): "Take 1 from each end",
    (1, 1): "Add 1 to each start and end",
}
_CRLF = regex.compile("\r\n?")
# What saving a file can turn into two characters after spans were counted, and how to undo it.
_BEFORE_SAVING: dict[str, Callable[[str], str]] = {
    "a CRLF line end": lambda text: _CRLF.sub("\n", text),
    "an accented letter": lambda text: normalize("NFC", text),
    "a CRLF line end or an accented letter": lambda text: normalize("NFC", _CRLF.sub("\n", text)),
}
_INSIDE_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]{2}")
# A column may hold what one of ours does if its name has one of these in it.
_HINTS = {"cluster": ("cluster", "coref", "chain", "gold"), "topic": ("topic", "story")}
_TYPES = {"event": "event", "events": "event", "entity": "entity", "entities": "entity"}


def read_mention_table(
    source: Path | pd.DataFrame, columns: Mapping[str, str] | None = None
) -> Corpus:
    aliases = {"id": ("mention_id",)}
    table = read_table(source, REQUIRED, OPTIONAL, columns=columns, aliases=aliases, keep_all=True)
    title = "DataFrame" if isinstance(source, pd.DataFrame) else Path(table.name).name
    _check_unread_columns(table, columns or {})
    ids = table.strings("doc_id")
    spans = list(zip(table.integers("start").tolist(), table.integers("end").tolist(), strict=True))
    texts = _as_counted(table, _texts(table, ids), ids, spans)
    splits = table.splits()
    clusters = _clusters(table)
    mentions: dict[tuple[str, int, int, str], Mention] = {}
    repeats = {}
    for i, (row, doc_id, (start, end), kind) in enumerate(
        zip(table.frame.index, ids, spans, _types(table), strict=True)
    ):
        text = texts[doc_id]
        if not 0 <= start < end <= len(text):
            raise table.error(
                row,
                f"the span {start}:{end} is empty or lies outside its text of {len(text):,} "
                "characters. Count characters from 0, and put end after the last one.",
            )
        if text[start:end].isspace():
            raise table.error(row, f"the span {start}:{end} holds only spaces. Check its offsets.")
        split = "" if splits is None else str(splits[i])
        mention = Mention(doc_id, ((start, end),), clusters[i], kind, split, i)
        if mentions.setdefault((doc_id, start, end, kind), mention) is not mention:
            repeats[f"{text[start:end][:40]} (row {row}, {doc_id} {start}:{end})"] = mention
    if repeats:
        warn(
            f"{title}: {len(repeats):,} row(s) repeat an earlier span, and only its first row "
            "counts.",
            repeats,
        )
    _check_offsets(table, texts, ids, spans)
    if splits is not None and "test" not in splits:
        raise InputError(
            f"{table.name}: no row's split is test. Mark some, or drop the split column."
        )
    named = zip(ids, table.strings("topic", blank=True), strict=True) if "topic" in table else ()
    topics = {doc_id: topic for doc_id, topic in named if topic}
    return Corpus(
        title,
        {doc_id: Document(text, topics.get(doc_id, "")) for doc_id, text in texts.items()},
        list(mentions.values()),
        repeats=list(repeats.values()),
        user_columns=other_columns(table, columns or {}, REQUIRED),
        table_rows=Rows.of(table, source, columns or {}),
    )


def _check_unread_columns(table: Table, columns: Mapping[str, str]) -> None:
    """Refuses a table that seems to have one of the optional columns under another name."""
    for ours in ("cluster", "type", "topic"):
        if ours in table or ours in columns:
            continue
        if candidates := [n for n, cells in table.unused.items() if _may_hold(ours, n, cells)]:
            raise InputError(
                f"{table.name}: has no column {ours}, which decides the scores, but it has "
                f"{', '.join(map(repr, candidates))}. Name the one to use, as in --columns "
                f"'{ours}={candidates[0]}', or give --columns {ours}= to use none."
            )


def _may_hold(ours: str, name: str, cells: list[str]) -> bool:
    values = {cell.strip().lower() for cell in cells} - {""}
    if not values:
        return False
    if ours in _HINTS:
        return any(hint in column_key(name) for hint in _HINTS[ours])
    return values.issubset(_TYPES)


def other_columns(table: Table, columns: Mapping[str, str], ours: Sequence[str]) -> pd.DataFrame:
    """The user's columns, without the texts and without those of `ours` that bear our name."""
    assert table.as_given is not None
    known = {column_key(name) for name in ours if name not in columns}
    known.add(column_key(columns.get("text", "text")))
    return table.as_given[[name for name in table.as_given if column_key(name) not in known]]


def _texts(table: Table, ids: list[str]) -> dict[str, str]:
    """One row of a document is enough to hold its text."""
    texts: dict[str, str] = {}
    for row, doc_id, text in zip(table.frame.index, ids, table.frame["text"].tolist(), strict=True):
        if text and texts.setdefault(doc_id, text) != text:
            raise table.error(
                row,
                f"document {doc_id!r} has another text in an earlier row. Put the whole document "
                "in text, or give each text its own doc_id.",
            )
    for row, doc_id in zip(table.frame.index, ids, strict=True):
        if doc_id not in texts:
            raise table.error(row, f"document {doc_id!r} has no text in any row. Add it.")
    return texts


def _as_counted(
    table: Table, texts: dict[str, str], ids: list[str], spans: list[tuple[int, int]]
) -> dict[str, str]:
    """The texts as they are saved, or one of `_BEFORE_SAVING` if more spans then fit words."""

    def fitting(candidate: dict[str, str]) -> int:
        return sum(1 for i, span in zip(ids, spans, strict=True) if _is_whole(candidate[i], *span))

    best, note = texts, ""
    for counting, restored in _BEFORE_SAVING.items():
        candidate = {doc_id: restored(text) for doc_id, text in texts.items()}
        if candidate != texts and fitting(candidate) > fitting(best):
            best, note = candidate, counting
    if note:
        warn(
            f"{Path(table.name).name}: the spans fit whole words only if {note} counts as one "
            "character, so they were read that way."
        )
    return best


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether the span lies in the text, cuts no word, and has no space at either end."""
    words = text[start:end]
    cuts_word = any(at > 0 and _INSIDE_WORD.match(text, at - 1) for at in (start, end))
    return 0 <= start < end <= len(text) and words == words.strip() and not cuts_word


def _check_offsets(
    table: Table, texts: dict[str, str], ids: list[str], spans: list[tuple[int, int]]
) -> None:
    """Spans may cut words in scripts with no spaces, but not all by the same one character."""

    def odd_spans(start_by: int, end_by: int) -> list[str]:
        return [
            f"{texts[doc_id][start:end][:40]} (row {row})"
            for row, doc_id, (start, end) in zip(table.frame.index, ids, spans, strict=True)
            if not _is_whole(texts[doc_id], start + start_by, end + end_by)
        ]

    odd, tolerated = odd_spans(0, 0), _ODD_SPANS * len(spans)
    if len(odd) <= tolerated:
        return
    problem = f"{len(odd):,} of {len(spans):,} spans cut a word or take in a space"
    rule = "Offsets count characters from 0, and end lies after the last one."
    for slip, remedy in _SLIPS.items():
        if len(odd_spans(*slip)) <= tolerated:
            raise InputError(f"{table.name}: {problem}, such as {odd[0]!r}. {rule} {remedy}.")
    warn(f"{Path(table.name).name}: {problem}. {rule}", odd)


def _types(table: Table) -> list[str]:
    if "type" not in table:
        return [""] * len(table)
    cells = table.strings("type", blank=True)
    for row, cell in zip(table.frame.index, cells, strict=True):
        if not _TYPES.get(cell.lower()):
            found = repr(cell[:40]) if cell else "blank"
            raise table.error(row, f"type is {found}. Write event or entity, or drop the column.")
    return [_TYPES[cell.lower()] for cell in cells]


def _clusters(table: Table) -> list[str | None]:
    if "cluster" not in table:
        return [None] * len(table)
    # Cells are stripped, so a name that ends in a space cannot collide with the user's.
    return [
        cell or f"singleton {i + 1} " for i, cell in enumerate(table.strings("cluster", blank=True))
    ]
