"""Delimited text and workbooks as numbered rows of cells, and where the table starts in them."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from linmap_core.context import current
from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.archives import open_zip
from linmap_core.inputs.text import File, ending, read_blocks, read_bytes, read_lines

Row = tuple[int, list[str]]
# One way to read a file: a sheet of a workbook, or text with one separator.
Grid = Callable[[], Iterator[Row]]

HEADER_ROWS = 30
SEPARATORS = "\t;,|"
WORKBOOKS = (".xlsx", ".xlsm")
_KEPT_LINES = 256
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\r?\n')
_DAMAGED_WORKBOOK = "not a whole .xlsx workbook. Save it again as .xlsx or CSV."
_NOT_DELIMITED = {
    rb"PAR1": "holds Parquet. End its name in .parquet.",
    rb"PK\x03\x04": "is a zip. If it is a workbook, end its name in .xlsx.",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected workbook. Save it as plain .xlsx.",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "holds JSON. End its name in .jsonl or .json.",
}


@dataclass(frozen=True)
class FoundTable:
    """A grid, its first filled rows, and the place among those of the table's first row."""

    grid: Grid
    head: list[Row]
    first: int


class _Fit(NamedTuple):
    """How well a grid reads as the table that is sought. Earlier fields count first."""

    wanted_names: int
    has_expected_cells: bool
    has_columns: bool
    share_of_even_rows: float
    earliness: int


def column_key(name: str) -> str:
    """What is left of a column's name without letter case, spaces and punctuation between words."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def as_cell(value: Any) -> str:
    """A typed value as it would stand in a CSV file. A whole number has no decimal point."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def grids(file: File, quoted: bool = True, separators: str = SEPARATORS) -> list[Grid]:
    """The ways to read the file, the likeliest first.

    With `quoted=False`, quotation marks in tab-separated text are ordinary characters, as in DWUG.
    """
    start = next(read_blocks(file), b"")
    if ending(file) in WORKBOOKS and not start.startswith(b"\xd0\xcf"):
        return _sheets(file)
    for signature, remedy in _NOT_DELIMITED.items():
        if re.match(signature, start):
            raise InputError(f"{file}: {remedy}")
    head = list(islice(read_lines(file, keep_ends=True), _KEPT_LINES))
    hint = _SEPARATOR_HINT.match("".join(head[:1]))

    def lines() -> Iterator[str]:
        yield from head[1:] if hint else head
        if len(head) == _KEPT_LINES:
            yield from islice(read_lines(file, keep_ends=True), _KEPT_LINES, None)

    def grid(separator: str) -> Grid:
        dialect: dict[str, Any] = {"delimiter": separator, "strict": True}
        dialect["skipinitialspace"] = separator == " " or _is_padded(head, separator)
        is_tabbed = separator == "\t" and ending(file) in (".tsv", ".tab", ".txt")
        if is_tabbed or (separator == "\t" and any("\t" in line for line in head[:HEADER_ROWS])):
            # A quoting writer leaves traces: doubled quotation marks, or a quoted header.
            may_quote = quoted or start.startswith(b'"') or any('""' in line for line in lines())
            if not (may_quote and _quotes_pair_up(lines(), dialect)):
                dialect["quoting"] = csv.QUOTE_NONE
        return lambda: _separated(lines(), str(file), dialect)

    csv.field_size_limit(limits.CELL_CHARACTERS)
    return [grid(separator) for separator in (hint[1] if hint else separators)]


def find_table(
    file: File,
    ways: Sequence[Grid],
    wanted: Sequence[str] = (),
    is_expected: Callable[[list[str]], bool] = any,
) -> FoundTable:
    """The way to read the file that has most of the `wanted` names in a row, or is most even.

    is_expected: whether a row's cells are of the kind that is sought, such as numbers.
    """
    keys = {column_key(name) for name in wanted}
    candidates, errors = [], []
    for grid in ways:
        head: list[Row] = []
        try:
            head.extend(islice(filled_rows(file, grid), HEADER_ROWS))
            has_expected_cells = any(is_expected(cells) for _, cells in head[-3:])
        except InputError as failure:
            errors.append(failure)
            has_expected_cells = False
        if not head:
            continue
        named = [len(keys & {column_key(c) for c in cells if len(c) < 200}) for _, cells in head]
        first = named.index(max(named)) if max(named) else _below_title(head)
        widths = [len(cells) for _, cells in head[first:]]
        even = widths.count(widths[0]) / len(widths)
        has_columns = filled_width(head[first][1]) > 1 and even > 0.8 and first < 0.8 * len(head)
        fit = _Fit(max(named), has_expected_cells, has_columns, even, earliness=-first)
        candidates.append((fit, FoundTable(grid, head, first)))
    if not candidates:
        raise (errors[0] if errors else InputError(f"{file}: the table is empty. Add some rows."))
    fit, found = max(candidates, key=lambda candidate: candidate[0])
    # The right separator may have met a limit, and left only ways that make no table.
    is_table = fit.wanted_names > 0 if keys else fit.has_columns
    for error in errors:
        if isinstance(error, limits.LimitError) and not is_table:
            raise error
    return found


def filled_rows(file: File, grid: Grid) -> Iterator[Row]:
    for number, cells in grid():
        if len(cells) > limits.COLUMNS:
            limits.check_shape(file, columns=len(cells))
        if any(map(str.strip, cells)):
            yield number, cells


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def sheet_names(file: File) -> list[str]:
    return [sheet.title for sheet in _worksheets(file)]


def _below_title(head: list[Row]) -> int:
    """Skips a title: rows with one cell, above a table with several in nearly every row."""
    several = [sum(1 for cell in cells if cell.strip()) > 1 for _, cells in head]
    first = several.index(True) if any(several) else 0
    if several[first:].count(True) < 0.8 * len(several[first:]):
        return 0
    # A title can hold the separator too, and is then narrower than what follows.
    widths = [filled_width(cells) for _, cells in head]
    usual = median(widths[first:])
    return next(at for at in range(first, len(head)) if several[at] and widths[at] >= usual)


def _is_padded(head: list[str], separator: str) -> bool:
    """Whether the file is typed as "a, b, c", where the space is no part of a cell."""
    first = "".join([line.rstrip("\r\n") for line in head if separator in line][:2])
    return f"{separator} " in first and not re.search(re.escape(separator) + '[^ "]', first)


def _quotes_pair_up(lines: Iterable[str], dialect: dict[str, Any]) -> bool:
    """Whether the text can be read as quoted. Tab-separated text is often written unquoted."""
    try:
        for _ in csv.reader(lines, **dialect):
            pass
    except csv.Error:
        return False
    return True


def _separated(lines: Iterable[str], name: str, dialect: dict[str, Any]) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(lines, **dialect), 1):
            yield number, cells
    except csv.Error as error:
        if "limit" in str(error):
            raise limits.LimitError(
                f"{name}, row {number + 1}: a cell is over the limit of "
                f"{limits.CELL_CHARACTERS:,} characters. Split it."
            ) from error
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark is not closed where its cell ends. Double "
            "any mark inside a quoted cell, and check that the file is not cut short."
        ) from error


def _worksheets(file: File) -> list[Any]:
    from openpyxl import load_workbook

    data = read_bytes(file)
    open_zip(io.BytesIO(data), str(file)).close()
    # openpyxl passes on whatever its zip and XML parsers raise.
    try:
        return list(load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets)
    except Exception as error:
        raise InputError(f"{file}: {_DAMAGED_WORKBOOK}") from error


def _sheets(file: File) -> list[Grid]:
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()
        try:
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [unescape(as_cell(value)) for value in values]
        except Exception as error:
            raise InputError(f"{file}: {_DAMAGED_WORKBOOK}") from error

    sheets, asked = _worksheets(file), current().sheet
    if asked and len(sheets) > 1:
        titles = ", ".join(sheet.title for sheet in sheets)
        sheets = [s for s in sheets if s.title.strip().casefold() == asked.strip().casefold()]
        if not sheets:
            raise InputError(f"{file}: has no sheet {asked!r}. Give --sheet one of: {titles}.")
    for sheet in sheets:
        limits.check_shape(file, sheet.max_row or 0)
    return [partial(rows, sheet) for sheet in sheets]
