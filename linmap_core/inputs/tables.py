"""A whole table in memory: which column has which role, and its cells as typed values."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.batches import (
    Batch,
    Data,
    TableFile,
    as_strings,
    has_named_columns,
    listed,
    of_grid,
    open_table,
    pick,
)
from linmap_core.inputs.grids import column_key, filled_width, find_table, grids
from linmap_core.inputs.text import as_file
from linmap_core.spaces import Array

__all__ = ["Table", "column_key", "preview", "read_rows", "read_table"]

T = TypeVar("T")
# The names in `--columns` that are meant for tables of vectors, and not for the data.
VECTOR_ROLES = ("vector", "vector_id")
SAMPLE_ROWS = 200
# One word that is no fraction.
_ID = re.compile(r"(?![-+]?\d*[.,]\d*[1-9]\d*$)\S+")
_BOOLEANS = dict.fromkeys(("1", "1.0", "yes", "y", "true", "t"), True) | dict.fromkeys(
    ("0", "0.0", "no", "n", "false", "f"), False
)
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | (
    dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev")
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,\s'’]\d{3})+")


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds strings as typed, indexed by the row number that the user sees.

    An optional column that the file lacks, or leaves wholly blank, is not in it. `as_given`, if it
    was asked for, has every named column under the user's own name. `unused` has the first cells of
    each named column that has no role.
    """

    name: str
    frame: pd.DataFrame
    as_given: pd.DataFrame | None = None
    unused: Mapping[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, row {row}: {message}")

    def strings(self, column: str, *, blank: bool = False) -> list[str]:
        """Cells without the spaces around them. A blank one is an error unless `blank`."""
        return self._parsed(column, lambda cell: cell if cell or blank else None, "some text")

    def integers(self, column: str) -> Array:
        return np.array(self._parsed(column, _integer, "a whole number"), dtype=np.int64)

    def numbers(self, column: str) -> Array:
        """A comma is a decimal mark, unless each one in the column could also group thousands."""
        with_comma = [cell for cell in self.strings(column, blank=True) if "," in cell]
        decimal = "," if not all(map(_GROUPED.fullmatch, with_comma)) else "."
        values = self._parsed(column, lambda cell: _number(cell, decimal), "a number such as 1.25")
        return np.array(values, dtype=float)

    def booleans(self, column: str) -> Array:
        values = self._parsed(column, lambda c: _BOOLEANS.get(c.lower()), "1 or 0, or yes or no")
        return np.array(values, dtype=bool)

    def splits(self) -> Array | None:
        """Each row's "train", "dev" or "test", or None if the table has no `split`."""
        if "split" not in self:
            return None
        return np.array(
            self._parsed("split", lambda c: _SPLITS.get(c.lower()), "train, dev or test")
        )

    def _parsed(self, column: str, parse: Callable[[str], T | None], expected: str) -> list[T]:
        values = []
        for row, cell in zip(self.frame.index, self.frame[column].tolist(), strict=True):
            value = parse(cell.strip())
            if value is None:
                found = repr(cell[:40]) if cell.strip() else "blank"
                raise self.error(row, f"{column} is {found}. Write {expected}.")
            values.append(value)
        return values


def read_table(
    source: Data | TableFile,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    columns: Mapping[str, str] | None = None,
    aliases: Mapping[str, Sequence[str]] | None = None,
    quoted: bool = True,
    keep_all: bool = False,
) -> Table:
    """The named columns of a file or a DataFrame, under our names.

    columns: maps our names to the user's, as `--columns` does. "" leaves an optional column out.
    aliases: the other names that the docs list for a column. They count where the table lacks our
        own name, and a table that has several of them is refused.
    quoted: if False, quotation marks in tab-separated text are ordinary characters, as in DWUG.
    keep_all: fills `Table.as_given`.
    """
    known, aliases = [*required, *optional], aliases or {}
    columns = {ours: name for ours, name in (columns or {}).items() if ours not in VECTOR_ROLES}
    if unknown := [name for name in columns if name not in known]:
        raise InputError(f"{unknown[0]!r} is not a column of this table: {', '.join(known)}.")
    if isinstance(source, TableFile):
        table = source
    else:
        wanted = [columns.get(ours, ours) for ours in known]
        wanted += [alias for ours in known for alias in aliases.get(ours, ())]
        table = open_table(source, [name for name in wanted if name], quoted=quoted)
    chosen = _roles(table, required, optional, columns, aliases)
    named = _named_columns(table) if keep_all else []
    limits.check_shape(table.name, table.rows or 0)
    batches = table.batches()
    first = list(islice(batches, 1))
    loaded = _load(table, [*chosen.values(), *named], chain(first, batches))
    kept = [
        ours
        for ours in known
        if ours in required or (ours in chosen and any(map(str.strip, loaded[chosen[ours]])))
    ]
    for ours in chosen:
        if "." in chosen[ours] and not any(loaded[chosen[ours]]):
            raise InputError(f"{table.name}: no row has {chosen[ours]!r}. Check its spelling.")
    frame = loaded[[chosen[ours] for ours in kept]].set_axis(kept, axis=1)
    sample = first_cells(table, first[0].columns)
    unused = {n: sample[n] for n in sample if n not in chosen.values() and table.written(n)}
    result = Table(table.name, frame, loaded[named] if keep_all else None, unused)
    if "split" in optional and "split" not in chosen and "split" not in columns:
        _check_no_split(result)
    return result


def read_rows(source: Data, *, quoted: bool = True) -> Table:
    """A table whose header is optional. Its columns are "column 1", "column 2", and so on.

    A title above the table is skipped. A header, if there is one, is the first row.
    """
    if isinstance(source, pd.DataFrame) or has_named_columns(source):
        table = open_table(source)
        header = pd.DataFrame([table.header], [0], table.schema.names, dtype=object)
        frame = pd.concat([header, _load(table, table.schema.names, table.batches())])
    else:
        file = as_file(source)
        found = find_table(file, grids(file, quoted))
        width = max(filled_width(cells) for _, cells in found.head[found.first :])
        table = of_grid(file, found.grid, [""] * width, skip=found.first)
        frame = _load(table, table.schema.names, table.batches())
    used = [name for name in frame if any(map(str.strip, frame[name]))]
    names = [f"column {place}" for place in range(1, len(used) + 1)]
    return Table(table.name, frame[used].set_axis(names, axis=1))


def preview(source: Data, wanted: Sequence[str] = (), *, rows: int = 5) -> pd.DataFrame:
    """The first rows under the header that was found. `wanted` names help to find it."""
    table = open_table(source, wanted)
    first = [Batch(b.columns[:rows], b.numbers[:rows]) for b in islice(table.batches(), 1)]
    return _load(table, _named_columns(table), first)


def find_role(
    table: TableFile,
    ours: str,
    aliases: Sequence[str] = (),
    taken: Collection[str] = (),
    flag: str = "",
) -> str | None:
    """The column called `ours`, or else the only one called by an alias, or None.

    taken: columns that have another role.
    flag: the role's name in `--columns`, if that is not `ours`.
    """
    for names in ([ours], aliases):
        matches = [column for name in names for column in table.matches(name)]
        found = [column for column in dict.fromkeys(matches) if column not in taken]
        if len(found) > 1:
            raise InputError(
                f"{table.name}: two columns could be {ours!r}: {listed(found)}. Rename one, or "
                f"say which with --columns {flag or ours}=NAME."
            )
        if found:
            return found[0]
    return None


def first_cells(table: TableFile, first_batch: pa.Table) -> dict[str, list[str]]:
    """The cells of the first rows, which show what a column holds. Lists are left out."""
    head = first_batch[:SAMPLE_ROWS]
    head = head.filter(_filled(head))
    return {
        name: [cell.strip() for cell in as_strings(pick(head, name))]
        for name, kind in table.fields.items()
        if not pa.types.is_nested(kind)
    }


def like_ids(sample: Mapping[str, Sequence[str]]) -> list[str]:
    """Those of these columns that could hold ids: their cells are distinct single words."""
    return [
        name
        for name, cells in sample.items()
        if len(set(cells)) == len(cells) and all(map(_ID.fullmatch, cells))
    ]


def _roles(
    table: TableFile,
    required: Sequence[str],
    optional: Sequence[str],
    columns: Mapping[str, str],
    aliases: Mapping[str, Sequence[str]],
) -> dict[str, str]:
    """The table's column for each of our names that it has."""
    chosen = {ours: _given(table, ours, theirs) for ours, theirs in columns.items() if theirs}
    taken = set(chosen.values())
    for ours in required:
        if ours not in chosen:
            found = find_role(table, ours, aliases.get(ours, ()))
            chosen[ours] = found or _given(table, ours, ours)
    for ours in optional:
        if ours not in columns and (found := find_role(table, ours, aliases.get(ours, ()), taken)):
            chosen[ours] = found
    return chosen


def _check_no_split(table: Table) -> None:
    """Splits under another name would be dealt anew, and test rows would reach the fit."""
    found = [
        name
        for name, cells in table.unused.items()
        if len(cells) > 1 and {cell.lower() for cell in cells} <= _SPLITS.keys()
    ]
    if found:
        raise InputError(
            f"{table.name}: no column is called split, and {listed(found)} holds splits. Use them "
            f"with --columns split={found[0]}, or let linmap split the rows with --columns split=."
        )


def _given(table: TableFile, ours: str, theirs: str) -> str:
    if found := table.find(theirs):
        return found
    raise InputError(
        f"{table.name}: there is no column {theirs!r}. The header has {listed([*table.fields])}. "
        f"Rename a column, or say which one holds {ours!r} with --columns {ours}=NAME."
    )


def _named_columns(table: TableFile) -> list[str]:
    return [name for name in table.schema.names if table.written(name)]


def _load(table: TableFile, names: Sequence[str], batches: Iterable[Batch]) -> pd.DataFrame:
    """These columns of the batches as text, without the rows that are blank in every column."""
    cells: dict[str, list[str]] = {name: [] for name in names}
    numbers: list[int] = []
    # A mention table repeats its document in every row, and one copy is enough.
    seen: dict[str, str] = {}
    size = 0
    for batch in batches:
        limits.check_shape(table.name, len(numbers) + len(batch.numbers))
        is_filled = _filled(batch.columns)
        for name, column in cells.items():
            values = pick(batch.columns, name).filter(is_filled)
            size += values.nbytes
            limits.check_unpacked(table.name, size, limits.UNPACKED_BYTES)
            column += [seen.setdefault(cell, cell) for cell in as_strings(values)]
        numbers += batch.numbers[is_filled].tolist()
    if not numbers:
        raise InputError(f"{table.name}: there are no rows under the header. Add some.")
    return pd.DataFrame(cells, index=numbers, dtype=object)


def _filled(columns: pa.Table) -> Array:
    """Whether each row holds anything. Most tables show it in their first column."""
    is_filled = np.zeros(len(columns), bool)
    for column in columns.columns:
        blank = np.flatnonzero(~is_filled)
        if not len(blank):
            break
        is_filled[blank] = [bool(cell.strip()) for cell in as_strings(column.take(blank))]
    return is_filled


def _integer(cell: str) -> int | None:
    if _GROUPED.fullmatch(cell):
        cell = re.sub(r"[,\s'’]", "", cell)
    # "1.000" is refused: it is one or a thousand.
    if whole := re.fullmatch(r"([+-]?\d{1,18})([.,]0{1,2})?", cell):
        return int(whole[1])
    value = _number(cell, ",") if "e" in cell.lower() else None
    return int(value) if value is not None and value.is_integer() and abs(value) < 2**53 else None


def _number(cell: str, decimal: str) -> float | None:
    with suppress(ValueError):
        value = float(cell.replace(decimal, ".").replace("−", "-"))
        if math.isfinite(value):
            return value
    return None
