"""A table with a row for each dated text."""

import re
from collections.abc import Mapping

from linmap_core.inputs.batches import Data, open_table
from linmap_core.inputs.tables import read_table
from linmap_core.tasks.change.read.usages import COLUMNS as USAGE_COLUMNS

_DATE_COLUMNS = ("date", "year")
# Only the year is needed, so the order of day and month does not matter. 20200115 is a date too.
_YEAR = re.compile(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)")


def has_usages(source: Data, columns: Mapping[str, str]) -> bool:
    """Whether a table has a row for each usage of a word, and not for each text."""
    if columns.keys() & {"date", "text"}:
        return False
    table = open_table(source, [*USAGE_COLUMNS, *_DATE_COLUMNS, "text", *columns.values()])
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
