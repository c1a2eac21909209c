"""Tables: those with a row for each usage, as DWUG's have, or for each dated text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import PurePath

import regex

from linmap_core.context import track, warn
from linmap_core.errors import InputError
from linmap_core.inputs.batches import Data, open_table
from linmap_core.inputs.tables import Table, read_table
from linmap_core.tasks.change.words import TAG, Spelling

COLUMNS = ("lemma", "grouping", "context", "indexes_target_token")
_SPAN = re.compile(r"(-?\d{1,9})\s*:\s*(-?\d{1,9})")
_NO_SPAN = ("", ":", "-", "na", "nan", "n/a", "none", "null")
# Two letters of one word. In scripts without spaces, a word may end between any two.
_JOINED = regex.compile(
    r"[[\p{L}\p{M}]--[\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmr}\p{Mymr}\p{Tibt}]]{2}", regex.V1
)
# Published tables have a few stray spans. With more, the offsets are counted another way.
_MOST_MISSES = 0.2
_HOW_TO_COUNT = "Count indexes_target_token in characters from 0, with the end exclusive."
_DATE_COLUMNS = ("date", "year")
# Only the year is needed, so the order of day and month does not matter. 20200115 is a date too.
_YEAR = re.compile(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)")


@dataclass(frozen=True)
class Usage:
    """`context[start:end]` is the word as written."""

    word: str
    period: str
    context: str
    start: int
    end: int


class _Fault(Enum):
    EMPTY = "have a blank or empty span, and were left out"
    MISS = "have a span that misses its word, and were left out"
    UNLIKE = "have a span that looks unlike its lemma, and were kept as irregular forms"


def has_usages(source: Data, columns: Mapping[str, str]) -> bool:
    """Whether a table has a row for each usage of a word, and not for each text."""
    if columns.keys() & {"date", "text"}:
        return False
    table = open_table(source, [*COLUMNS, *_DATE_COLUMNS, "text", *columns.values()])
    return any(name in columns or table.matches(name) for name in ("lemma", "indexes_target_token"))


def read_dated_texts(source: Data, columns: Mapping[str, str]) -> dict[str, list[str]]:
    """The texts of each year."""
    table = read_table(source, ["date", "text"], columns=columns, aliases={"date": ["year"]})
    dates, texts = table.strings("date"), table.strings("text", blank=True)
    by_year: dict[str, list[str]] = {}
    for row, date, text in zip(table.frame.index, dates, texts, strict=True):
        found = _YEAR.search(date)
        if found is None:
            raise table.error(
                row, f"date is {date[:40]!r}. Write its year with four digits, as in 1987-03-21."
            )
        by_year.setdefault(found[1], []).append(text)
    return by_year


def read_usages(files: Sequence[Data], columns: Mapping[str, str] | None = None) -> list[Usage]:
    """Each distinct usage once: published sets repeat one for every pair it was judged in.

    Lemmas are as the table writes them.
    """
    usages: list[Usage] = []
    faults: dict[_Fault, list[tuple[str, int, Usage]]] = {}
    rows = 0
    for file in track("Reading usages", files):
        table = read_table(file, COLUMNS, columns=columns, quoted=False)
        rows += len(table)
        for row, usage in _usages(table):
            if fault := _fault(usage):
                faults.setdefault(fault, []).append((table.name, row, usage))
            if fault in (None, _Fault.UNLIKE):
                usages.append(usage)
    for fault, found in faults.items():
        file, row, usage = found[0]
        held = usage.context[usage.start : usage.end][:40]
        if not usages or (fault is _Fault.MISS and len(found) > _MOST_MISSES * rows):
            raise InputError(
                f"{file}, row {row}: the span holds {held!r} for {usage.word!r}, and "
                f"{len(found):,} of the {rows:,} spans miss their word like it. {_HOW_TO_COUNT}"
            )
        warn(
            f"{len(found):,} of the {rows:,} usages {fault.value}. The first is in row {row} of "
            f"{PurePath(file).name}.",
            [f"{held} for {usage.word}"],
        )
    distinct = list(dict.fromkeys(usages))
    if repeats := len(usages) - len(distinct):
        warn(f"{repeats:,} of the {len(usages):,} usages repeat an earlier one, and count once.")
    return distinct


def _usages(table: Table) -> Iterator[tuple[int, Usage]]:
    lemmas, periods = table.strings("lemma"), table.strings("grouping")
    spans = table.strings("indexes_target_token", blank=True)
    for row, lemma, period, context, span in zip(
        table.frame.index, lemmas, periods, table.frame["context"], spans, strict=True
    ):
        match = _SPAN.fullmatch("0:0" if span.lower() in _NO_SPAN else span)
        if match is None:
            raise table.error(
                row,
                f"indexes_target_token is {span[:40]!r}. Write start:end in characters, such as "
                "12:16. In a spreadsheet, format the column as text, or it becomes a time.",
            )
        yield row, Usage(lemma, period, context, int(match[1]), int(match[2]))


def _fault(usage: Usage) -> _Fault | None:
    context, start, end = usage.context, usage.start, usage.end
    # A search that fails to find the word gives -1.
    if start == end or start < 0 or not context.strip():
        return _Fault.EMPTY
    lemma, held = Spelling()(TAG.sub("", usage.word)), Spelling()(context[start:end])
    if end > len(context) or not (lemma in held or regex.search(r"\w", held)):
        return _Fault.MISS
    cuts_start, cuts_end = (at > 0 and _JOINED.match(context, at - 1) for at in (start, end))
    is_too_wide = held.count("_") > usage.word.count("_") + usage.word.count(" ")
    if cuts_start or cuts_end:
        # A span may mark the word inside a compound, or without its ending.
        is_part = lemma in held or (not cuts_end and held.startswith(lemma[:3]))
        return None if is_part and not is_too_wide else _Fault.MISS
    is_alike = lemma[:2] in held or held[0] == lemma[:1]
    return None if is_alike and not is_too_wide else _Fault.UNLIKE
