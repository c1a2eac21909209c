"""The one table reader. A file of any format, or a DataFrame, gives batches of named columns.

Loading a table joins its batches and `apply` streams them, so the two read the same rows.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linmap_core.errors import InputError
from linmap_core.inputs import json_records, limits, parquet
from linmap_core.inputs.grids import (
    HEADER_ROWS,
    WORKBOOKS,
    Grid,
    Row,
    as_cell,
    column_key,
    filled_rows,
    filled_width,
    find_table,
    grids,
)
from linmap_core.inputs.text import File, as_file, ending, read_lines
from linmap_core.spaces import Array

T = TypeVar("T")
Data: TypeAlias = str | File | pd.DataFrame
BATCH_BYTES = 2**23
BATCH_ROWS = 2**16
FRAME_NAME = "the DataFrame"
_FRAME_ROWS = 2048
JSON = (".jsonl", ".ndjson", ".json")
TABLE_ENDINGS = (".csv", ".tsv", ".tab", *WORKBOOKS, *JSON, *parquet.ENDINGS)
# In prose, a space follows each comma and semicolon.
_BETWEEN_NAMES = re.compile(r"\t|[,;|](?! )")
# A word with a digit in it, a tab and a text, as TREC's and MS MARCO's files have.
_ID_AND_TEXT = re.compile(r"\S*\d\S*\t[^\t]*\t*")


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows, with all their columns, and the number under which the user sees each."""

    columns: pa.Table
    numbers: Array


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table that is open, and whose rows are read only when `batches` is called.

    schema: that of every batch. Cells of delimited text and of workbooks are strings.
    header: the columns' names as they were written. In `schema`, a blank name is "column 3", and
        a repeated one is "note (column 4)".
    rows: None where that is known only after reading them.
    """

    name: str
    schema: pa.Schema
    header: list[str]
    rows: int | None
    batches: Callable[[], Iterator[Batch]]

    @cached_property
    def fields(self) -> dict[str, pa.DataType]:
        """The type of each column, with the fields of nested records named as `payload.text`."""
        return dict(_leaves(self.schema))

    def written(self, column: str) -> str:
        """A column's name as the file has it, which may be blank or another column's too."""
        place = self.schema.get_field_index(column)
        return self.header[place] if place >= 0 else column

    def matches(self, name: str) -> list[str]:
        """The columns that `name` may mean: those spelt exactly so, or else those spelt alike."""
        columns = dict.fromkeys([*self.schema.names, *self.fields])
        if exact := [column for column in columns if self.written(column) == name]:
            return exact
        if alike := [c for c in columns if column_key(self.written(c)) == column_key(name)]:
            return alike
        # A column of JSON text or a map declares no fields, so any is taken on trust.
        outer, _, inner = name.partition(".")
        holders = self.matches(outer) if outer and inner else []
        return [
            f"{h}.{inner}" for h in holders if not pa.types.is_struct(self.schema.field(h).type)
        ]

    def find(self, name: str) -> str | None:
        """The one column that `name` means, or None."""
        found = self.matches(name)
        if len(found) > 1:
            raise InputError(
                f"{self.name}: two columns are called {name!r}: {listed(found)}. Rename one."
            )
        return found[0] if found else None


def open_table(source: Data, wanted: Sequence[str] = (), *, quoted: bool = True) -> TableFile:
    """A table with a header, a folder of Parquet files or a DataFrame.

    wanted: names that help to find the separator, the sheet and the header below a title.
    quoted: if False, quotation marks in tab-separated text are ordinary characters, as in DWUG.
    """
    if isinstance(source, pd.DataFrame):
        return _of_frame(source)
    file = as_file(source)
    if file.is_dir() or ending(file) in parquet.ENDINGS:
        schema, rows = parquet.survey(file)
        return _of_arrow(str(file), schema, rows, lambda: parquet.read_parts(file, schema))
    if ending(file) in JSON:
        return _of_json(file)
    outer_names = [name.partition(".")[0] for name in wanted]
    found = find_table(file, grids(file, quoted), [*wanted, *outer_names])
    return of_grid(file, found.grid, found.head[found.first][1], skip=found.first + 1)


def open_texts(source: Data, names: Sequence[str] = ("text",)) -> TableFile:
    """A table, or lines of text with the column `text`.

    A `.txt` or `.tsv` file is a table if it `has_header`. If not, and each line is an id, a tab and
    a text, it has the columns `id` and `text`. Any other `.txt` file has a text on each line.
    """
    if isinstance(source, pd.DataFrame):
        return open_table(source)
    file = as_file(source)
    if ending(file) not in (".txt", ".tsv") or has_header(file, names):
        return open_table(file, names)
    head = _first_lines(file)
    if head and all(map(_ID_AND_TEXT.fullmatch, head)):
        return of_grid(file, grids(file, quoted=False, separators="\t")[0], ["id", "text"])
    if ending(file) == ".tsv":
        return open_table(file, names)
    return of_grid(file, lambda: ((n, [t]) for n, t in enumerate(read_lines(file), 1)), ["text"])


def has_header(file: File, names: Sequence[str]) -> bool:
    """Whether a header with one of `names` stands among the first lines of a text file.

    This is the only test that tells a table from lines of text.
    """
    rows = [_BETWEEN_NAMES.split(line) for line in _first_lines(file)]
    # In a list of words, "text" is a word anywhere but on the first line.
    headers = rows[:1] + [cells for cells in rows if len(cells) > 1]
    keys = {column_key(name) for name in names}
    return any(column_key(cell.strip('"')) in keys for cells in headers for cell in cells)


def has_named_columns(source: Data) -> bool:
    """Whether the format itself names the columns, so that there is no header to look for."""
    if isinstance(source, pd.DataFrame):
        return True
    return as_file(source).is_dir() or ending(as_file(source)) in (*JSON, *parquet.ENDINGS)


def of_grid(file: File, grid: Grid, header: list[str], skip: int = 0) -> TableFile:
    """The filled rows of a grid, but for the first `skip`, as columns with these names."""
    names = [cell.strip() for cell in header]
    schema = pa.schema(dict.fromkeys(_distinct(names), pa.string()))
    width = len(names)

    def rows() -> Iterator[Row]:
        for number, cells in islice(filled_rows(file, grid), skip, None):
            # Tables that were joined end to end repeat their header, and Markdown fences them.
            if width > 1 and cells in (header, ["```"]):
                continue
            if len(cells) > width and filled_width(cells) > width:
                raise InputError(
                    f"{file}, row {number}: {filled_width(cells)} cells in a table of {width} "
                    "columns. Name every column, and put quotation marks around a cell that "
                    "holds the separator."
                )
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]

    def batches() -> Iterator[Batch]:
        for part in batched(rows(), lambda row: 8 * width + sum(map(len, row[1]))):
            cells = pa.array(list(chain.from_iterable(row for _, row in part)), pa.string())
            columns = [cells.take(np.arange(at, len(cells), width)) for at in range(width)]
            numbers = np.array([number for number, _ in part])
            yield Batch(pa.Table.from_arrays(columns, schema=schema), numbers)

    return TableFile(str(file), schema, names, None, batches)


def batched(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """The items in lists of about `BATCH_BYTES`."""
    part: list[T] = []
    size = 0
    for item in items:
        part.append(item)
        size += size_of(item)
        if size >= BATCH_BYTES or len(part) >= BATCH_ROWS:
            yield part
            part, size = [], 0
    if part:
        yield part


def pick(table: pa.Table, name: str) -> pa.ChunkedArray:
    """A column, or a field such as `payload.text` of a column of records, maps or JSON text."""
    if name in table.column_names:
        return table[name]
    outer = max((column for column in table.column_names if name.startswith(f"{column}.")), key=len)
    column, inner = table[outer], name[len(outer) + 1 :]
    if pa.types.is_struct(column.type):
        return pick(pa.Table.from_struct_array(column), inner)
    values = [_inside(value, inner.split(".")) for value in column.to_pylist()]
    return pa.chunked_array([[as_cell(value) for value in values]], pa.string())


def replace_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """The table with other values in a column, or in a field of a column of records."""
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, values)
    outer = max((column for column in table.column_names if name.startswith(f"{column}.")), key=len)
    fields = pa.Table.from_struct_array(table[outer])
    fields = replace_column(fields, name[len(outer) + 1 :], values)
    records = pa.StructArray.from_arrays(
        [column.combine_chunks() for column in fields.columns],
        fields=list(fields.schema),
        mask=pc.is_null(table[outer]).combine_chunks(),
    )
    return replace_column(table, outer, records)


def as_strings(column: pa.ChunkedArray) -> list[str]:
    """The cells as text, digit for digit. A missing value is blank."""
    if pa.types.is_string(column.type) and not column.null_count:
        return list(column.to_pylist())
    return [as_cell(value) for value in column.to_pylist()]


def listed(names: Sequence[str], most: int = 12) -> str:
    """Columns' names for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:30]) for name in names[:most]) + more


def _first_lines(file: File) -> list[str]:
    return list(islice(filter(str.strip, read_lines(file)), HEADER_ROWS))


def _of_json(file: File) -> TableFile:
    schema, rows = json_records.survey(file)

    def batches() -> Iterator[Batch]:
        for part in batched(json_records.read_records(file), lambda row: row[2] + 8 * len(schema)):
            numbers, records, _ = zip(*part, strict=True)
            yield Batch(json_records.as_table(list(records), schema), np.array(numbers))

    return TableFile(str(file), schema, schema.names, rows, batches)


def _of_arrow(
    name: str, stored: pa.Schema, rows: int, parts: Callable[[], Iterable[pa.Table]]
) -> TableFile:
    """A table that `parts` gives a few rows at a time, under the `stored` names of its columns."""
    names = _distinct(stored.names)

    def renamed(table: pa.Table) -> pa.Table:
        return table.rename_columns(names).replace_schema_metadata(stored.metadata)

    def batches() -> Iterator[Batch]:
        done = 0
        for some in batched(parts(), lambda part: part.nbytes + 64 * len(part)):
            table = renamed(pa.concat_tables(some).combine_chunks())
            yield Batch(table, done + 1 + np.arange(len(table)))
            done += len(table)

    return TableFile(name, renamed(stored.empty_table()).schema, stored.names, rows, batches)


def _of_frame(frame: pd.DataFrame) -> TableFile:
    """An index is a column too, unless it is only pandas' own numbering of the rows."""
    limits.check_shape(FRAME_NAME, columns=frame.shape[1])
    header, series = [str(name) for name in frame.columns], [cells for _, cells in frame.items()]
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if name not in frame.columns and (name is not None or index.dtype.kind not in "iu"):
            header.insert(0, "" if name is None else str(name))
            series.insert(0, index.to_series())
    table = pa.Table.from_arrays([_arrow_array(cells) for cells in series], header)
    parts = [table.slice(start, _FRAME_ROWS) for start in range(0, len(table), _FRAME_ROWS)]
    return _of_arrow(FRAME_NAME, table.schema, len(table), lambda: parts)


def _arrow_array(cells: pd.Series) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # The cells are of several types, as a spreadsheet's often are.
        return pa.array(map(as_cell, cells.astype(object).where(cells.notna(), None)), pa.string())


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, written in enumerate(header, 1):
        name = written or f"column {place}"
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)


def _leaves(fields: Iterable[pa.Field], prefix: str = "") -> Iterator[tuple[str, pa.DataType]]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from _leaves(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, field.type


def _inside(value: Any, keys: list[str]) -> Any:
    """What stands under these keys in JSON text or in a map's pairs, or None."""
    try:
        value = json.loads(value) if isinstance(value, str) else dict(value)
        for key in keys:
            value = value[key]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return value
