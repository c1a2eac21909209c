"""Vectors in a table: which columns hold them, which one the ids and which one the words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.batches import Batch, TableFile, as_strings, listed, of_grid, pick
from linmap_core.inputs.grids import SEPARATORS, column_key, filled_width, find_table, grids
from linmap_core.inputs.tables import find_role, first_cells, like_ids
from linmap_core.inputs.text import File
from linmap_core.inputs.vectors.files import (
    FORMATS,
    NULLS,
    NoVectorsError,
    VectorBatch,
    VectorFile,
    as_numbers,
    finite,
    split_lists,
    stack_lists,
)
from linmap_core.spaces import Array

VECTOR_NAMES = ("vectors", "vector", "embeddings", "embedding", "values")
DOCUMENT_IDS = ("doc_id", "corpus-id", "document_id", "docno", "passage_id", "pid")
QUERY_IDS = ("query_id", "qid", "question_id")
ID_NAMES = ("ids", "uuid", "pk", *DOCUMENT_IDS, *QUERY_IDS)
WORD_NAMES = ("word", "words", "token", "term", "vocab")
TEXT_NAMES = ("text", "sentence")
NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.I | re.A)
# The keys of the names that pandas and R give to a column of row labels.
_UNNAMED = re.compile(r"|index(level\d+)?|rownames?|unnamed:\d+|\.\.\.1")
_FRACTION = re.compile(r"\d[.,]\d")
_LIST = re.compile(rf"[\[{{(]?\s*({NUMBER.pattern})(\s*,\s*|\s+)({NUMBER.pattern})", re.I | re.A)
_LIST_START = re.compile(rf"[\[{{]\s*({NUMBER.pattern}),?$", re.I | re.A)
# In fewer rows, a true dimension may hold only whole numbers by chance.
_TELLING_ROWS = 10

Sample = Mapping[str, list[str]]


@dataclass(frozen=True)
class KeyColumns:
    """The columns that name a table's rows. `candidates` could hold ids, where none is known to."""

    ids: str | None = None
    words: str | None = None
    candidates: Sequence[str] = ()


def open_delimited(file: File) -> TableFile:
    """Vectors as pandas, R, NumPy and databases save them, with a header or without one."""
    ways = grids(file, separators=SEPARATORS + " ")
    found = find_table(file, ways, is_expected=_holds_vector)
    rows, first = [cells for _, cells in found.head], found.first
    last_rows = rows[1:][-3:] or rows
    if all(map(_cuts_a_list, last_rows)):
        raise InputError(
            f"{file}, row {found.head[-1][0]}: a list is cut into several cells. Put quotation "
            "marks around each list, or separate the columns with tabs."
        )
    # NumPy starts its comments and its header with "#".
    while rows[first][0].startswith("#") and first + 1 < len(rows):
        if _holds_vector(rows[first]) or _holds_vector(rows[first + 1]):
            break
        first += 1
    if _is_header(rows[first], last_rows):
        first += 1
    header = rows[first - 1] if first and _is_header(rows[first - 1], last_rows) else []
    width = max(map(filled_width, rows[first:]), default=0)
    if header[:1] == ["#"] and len(header) > width > 0:
        header = header[1:]
    if not header or len(header) < width - 1:
        header = [""] * filled_width(rows[first])
    elif len(header) == width - 1 and filled_width(rows[first]) == width:
        # R gives the column of row names no name.
        header = ["", *header]
    return of_grid(file, found.grid, [name.removeprefix("# ") for name in header], skip=first)


def of_table(table: TableFile, columns: Mapping[str, str], keys: bool) -> VectorFile:
    """The vectors of a table. `columns` and `keys` are those of `open_vectors`."""
    first = next((batch.columns for batch in table.batches()), table.schema.empty_table())
    sample = first_cells(table, first)
    given = {role: table.find(name) for role, name in columns.items() if name}
    has_text = any(given.get(name) or table.matches(name) for name in TEXT_NAMES)
    lists = _list_columns(table.fields, sample, has_text)
    named = given.get("vector")
    # The name may be meant for another of the files that are joined.
    if columns.get("vector") and not named and not (lists and keys):
        raise NoVectorsError(
            f"{table.name}: there is no column {columns['vector']!r}. It has "
            f"{listed([*table.fields])}."
        )
    if named and named not in lists and sample.get(named) and not any(map(_is_list, sample[named])):
        raise NoVectorsError(f"{table.name}: the column {named!r} holds no lists of numbers.")
    is_listed = bool(named or lists)
    if is_listed:
        values = [named or the_vectors(table.name, lists)]
        width = _first_width(table, values[0])
    else:
        values = _dimensions(table, sample, has_text)
        width = len(values)
    used = {*values, *lists}
    rest = {name: cells for name, cells in sample.items() if name not in used}
    found = key_columns(table, rest, columns) if keys else KeyColumns()
    is_index = found.ids in _unnamed(table)

    def batches() -> Iterator[VectorBatch]:
        for batch in table.batches():
            if is_listed:
                cells = _as_lists(table.name, values[0], batch)
                matrix, is_missing = stack_lists(table.name, cells, width, batch.numbers)
            else:
                matrix, is_missing = _stack_columns(table.name, values, batch)
            ids = _ids(table.name, found.ids, batch, is_index) if found.ids else None
            words = _words(found.words, batch) if found.words else None
            matrix = finite(table.name, matrix, batch.numbers, words or ids)
            yield VectorBatch(batch.columns, batch.numbers, matrix, is_missing, ids, words)

    return VectorFile(
        table.name,
        "table",
        width,
        table.rows,
        table.schema,
        batches,
        vector_columns=values,
        other_vectors=[name for name in lists if name not in values],
        id_column=found.ids,
        word_column=found.words,
        id_candidates=list(found.candidates),
        ids_are_index=is_index,
    )


def the_vectors(name: str, candidates: list[str]) -> str:
    """The only candidate, or the only one that has one of `VECTOR_NAMES`."""
    chosen = candidates if len(candidates) == 1 else list(filter(_has_vector_name, candidates))
    if len(chosen) != 1:
        found = f"several sets of vectors ({listed(candidates)})" if candidates else "no matrix"
        raise InputError(
            f"{name}: holds {found}. Call one 'vectors', or name it with --columns vector=NAME "
            "(--column NAME for apply)."
        )
    return chosen[0]


def is_numbering(ids: Sequence[str]) -> bool:
    """Whether these are the rows' own numbers, from 0 or from 1."""
    return any(all(id_ == str(n) for n, id_ in enumerate(ids, first)) for first in (0, 1))


def is_mostly(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether over half of the cells pass. A faulty one can then be refused with its row."""
    return len([*filter(test, cells)]) > len(cells) / 2


def _is_header(cells: list[str], last_rows: list[list[str]]) -> bool:
    """A header holds names, or rising whole numbers, since pandas calls its columns 0, 1, 2."""
    if any(map(_is_list, cells)):
        return False
    numbers = [cell for cell in map(str.strip, cells) if NUMBER.fullmatch(cell)]
    if not all(map(str.isdecimal, numbers)):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    if any(_FRACTION.search(cell) for row in last_rows for cell in row):
        return all(step > 0 for step in steps)
    return not numbers or (steps == {1} and len(numbers) > 3)


def _holds_vector(cells: list[str]) -> bool:
    if _cuts_a_list(cells):
        return False
    some = [cell.strip() for cell in cells[:25] + cells[25:][-25:]]
    return any(map(_is_list, some)) or sum(1 for cell in some if NUMBER.fullmatch(cell)) > 1


def _cuts_a_list(cells: list[str]) -> bool:
    """Whether the separator fell inside a list, and left a cell such as "[0.5"."""
    return any(_LIST_START.search(cell[-40:]) for cell in cells[:-1])


def _is_list(cell: str) -> bool:
    """Whether the cell starts as "[1, 2]", "{1,2}", "0.5,1.5" and "0.5 1.5" do."""
    start = cell[:100].strip()
    if not _LIST.match(start) or re.search(r"[a-df-z]{2}", re.sub("nan|inf", "", start.lower())):
        return False
    return start[0] in "[{(" or "." in start or len(re.split(r"[\s,]+", start)) > 3


def _has_vector_name(name: str) -> bool:
    inner = column_key(name.rpartition(".")[2])
    return column_key(name) in VECTOR_NAMES or (inner in VECTOR_NAMES and inner != "values")


def _list_columns(fields: Mapping[str, pa.DataType], sample: Sample, has_text: bool) -> list[str]:
    """The columns with a vector in each cell.

    Lists of whole numbers are tokens or offsets, unless their name says that they are vectors, or
    the table has neither texts nor other lists.
    """
    sure, whole = [], []
    for name, kind in fields.items():
        if name in sample:
            cells = [cell for cell in sample[name] if cell not in NULLS]
            is_list = is_mostly(cells, _is_list)
            has_fractions = any("." in cell for cell in cells)
            # Under such a name, cells that cannot be read are an error, and no other column.
            is_list = is_list or (_has_vector_name(name) and not _is_numeric(cells))
        else:
            item = getattr(kind, "value_type", pa.null())
            has_fractions = pa.types.is_floating(item) or pa.types.is_decimal(item)
            is_list = has_fractions or pa.types.is_integer(item) or _has_vector_name(name)
        if is_list and (has_fractions or _has_vector_name(name)):
            sure.append(name)
        elif is_list:
            whole.append(name)
    return sure if sure or has_text else whole


def _dimensions(table: TableFile, sample: Sample, has_text: bool) -> list[str]:
    """The columns of a table that has one for each dimension."""
    numeric = [name for name, cells in sample.items() if _is_numeric(cells)]
    series = defaultdict(list)
    for name in numeric:
        if stem := re.fullmatch(r"(\D*)(\d+)", table.written(name)):
            series[stem[1]].append((int(stem[2]), name))
    found = [[name for _, name in sorted(names)] for names in series.values() if len(names) > 1]
    if len(found) > 1:
        raise InputError(
            f"{table.name}: holds several series of columns, from {listed([n[0] for n in found])}. "
            "Keep only those of one model."
        )
    candidates = found[0] if found else numeric
    if not found or table.written(candidates[0]).isdigit():
        # pandas' names 0, 1, 2 may number a column of ids as well.
        names = _without_counts(candidates, sample)
    elif has_text and all(_is_whole(sample[name]) for name in candidates):
        names = []  # Beside texts, whole numbers in a series are labels.
    else:
        names = candidates
    if (has_text and not found) or len(names) < min(2, len(sample)) or not names:
        raise NoVectorsError(
            f"{table.name}: has no vectors among its columns, {listed([*table.fields])}. Give a "
            "column of lists, or columns of numbers named in a series, such as V1, V2."
        )
    if dropped := [n for n in candidates[1:] if n not in names]:
        warn(
            f"{table.name}: {listed(dropped)} hold whole numbers, and were not read as dimensions."
        )
    if not found and any(map(table.written, names)):
        warn(f"{table.name}: the columns {listed(names)} were read as the vectors' dimensions.")
    return names


def _without_counts(names: list[str], sample: Sample) -> list[str]:
    """The numeric columns, less those of whole numbers at either end, which are ids or counts.

    A column of zeros is a dimension.
    """

    def is_count(cells: list[str]) -> bool:
        is_telling = len(cells) >= _TELLING_ROWS or not re.search(r"[.,]", "".join(cells))
        return (
            is_telling
            and _is_whole(cells)
            and any(_whole(cell) not in ("0", "-0") for cell in cells)
        )

    if all(_is_whole(sample[name]) for name in names):
        first = sample[names[0]] if names else []
        is_index = len(first) >= _TELLING_ROWS and is_numbering([_whole(cell) for cell in first])
        names = names[1:] if is_index else names
        return [name for name in names if column_key(name) not in ("id", *ID_NAMES)]
    kept = [at for at, name in enumerate(names) if not is_count(sample[name])]
    return names[kept[0] : kept[-1] + 1]


def key_columns(table: TableFile, rest: Sample, columns: Mapping[str, str]) -> KeyColumns:
    """Which of the columns in `rest`, which hold no vectors, have the ids and the words."""
    given = {role: table.find(name) for role, name in columns.items() if name}
    found = _named_or_only(table, rest, given)
    return KeyColumns(words=found.words) if columns.get("vector_id") == "" else found


def _named_or_only(table: TableFile, rest: Sample, given: Mapping[str, str | None]) -> KeyColumns:
    """Columns known by their names, or else the row labels, or else the only candidate."""
    taken = [name for name in table.fields if name not in rest]
    ids = given.get("vector_id") or given.get("id")
    ids = ids or find_role(table, "id", ID_NAMES, taken, flag="vector_id")
    words = given.get("text") or find_role(table, "word", WORD_NAMES, taken, flag="text")
    words = words or find_role(table, "text", TEXT_NAMES, taken)
    if ids:
        return KeyColumns(ids, words)
    numbering = [name for name, cells in rest.items() if is_numbering([*map(_whole, cells)])]
    others = {n: cells for n, cells in rest.items() if any(cells) and n not in (words, *numbering)}
    if words:
        return KeyColumns(words=words, candidates=like_ids(others))
    unnamed = _unnamed(table)
    candidates = [
        name
        for name, cells in others.items()
        if name in unnamed or like_ids({name: cells}) or _like_words(cells)
    ]
    if not candidates:
        return KeyColumns(ids=next(iter(numbering), None))
    if len(candidates) > 1 and candidates[0] not in unnamed:
        return KeyColumns(candidates=candidates)
    if _is_numeric(rest[candidates[0]]):
        return KeyColumns(ids=candidates[0])
    return KeyColumns(words=candidates[0])


def _like_words(cells: list[str]) -> bool:
    """Whether the cells could be words. A column that often repeats holds labels instead."""
    return not _is_numeric(cells) and len(set(cells)) > 0.9 * len(cells)


def _unnamed(table: TableFile) -> list[str]:
    return [n for n in table.schema.names if _UNNAMED.fullmatch(column_key(table.written(n)))]


def _is_numeric(cells: Sequence[str]) -> bool:
    return is_mostly([cell for cell in cells if cell], NUMBER.fullmatch)


def _is_whole(cells: Sequence[str]) -> bool:
    return all(_whole(cell).lstrip("-+").isdigit() for cell in cells if NUMBER.fullmatch(cell))


def _whole(cell: str) -> str:
    """A whole number that NumPy or R wrote as a float, in its digits. Any other cell as it is."""
    if not re.fullmatch(r"-?\d+[.,]\d+(e[-+]\d\d)?", cell):
        return cell
    number = Decimal(cell.replace(",", "."))
    return str(int(number)) if number == int(number) else cell


def _ids(name: str, column: str, batch: Batch, is_index: bool) -> list[str]:
    cells = pick(batch.columns, column)
    if pa.types.is_floating(cells.type):
        values = np.abs(np.nan_to_num(cells.to_numpy()))
        if (np.spacing(values) > 1).any():
            raise InputError(
                f"{name}: the ids in {column!r} were saved as floats, which lost their last "
                "digits. Export them as text or as integers."
            )
    ids = [cell.strip() for cell in as_strings(cells)]
    return [_whole(id_) for id_ in ids] if is_index else ids


def _words(column: str, batch: Batch) -> list[str]:
    return [cell.strip() or cell for cell in as_strings(pick(batch.columns, column))]


def _as_lists(name: str, column: str, batch: Batch) -> pa.Array:
    cells = pick(batch.columns, column).combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if cells.type in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return split_lists(cells.cast(pa.string()))
    if not hasattr(cells.type, "value_type") or pa.types.is_nested(cells.type.value_type):
        raise InputError(
            f"{name}: the column {column!r} holds {cells.type}. Save one list of numbers a row."
        )
    return cells


def _first_width(table: TableFile, column: str) -> int:
    for batch in table.batches():
        lists = _as_lists(table.name, column, batch)
        widths = pc.list_value_length(lists).fill_null(0).to_numpy()
        for row in islice(np.flatnonzero(widths), 1):
            # A column that holds no numbers is refused now, and not for its width.
            stack_lists(table.name, lists[row : row + 1], widths[row], batch.numbers[row:][:1])
            return int(widths[row])
    if table.rows == 0:
        return int(getattr(table.fields.get(column), "list_size", 0))
    raise InputError(f"{table.name}: no row has a vector in {column!r}. Vectors come as {FORMATS}.")


def _stack_columns(name: str, columns: list[str], batch: Batch) -> tuple[Array, Array]:
    """The matrix, and which rows are blank in every dimension. Those become zeros."""
    cells = [pick(batch.columns, column).combine_chunks() for column in columns]
    is_missing = np.ones(len(batch.numbers), bool)
    for column in cells:
        if not is_missing.any():
            break
        is_missing &= np.isin(as_strings(pa.chunked_array([column])), NULLS)
    filled = batch.numbers[~is_missing]
    matrix = np.zeros((len(is_missing), len(cells)))
    for at, column in enumerate(cells):
        matrix[~is_missing, at] = as_numbers(name, column.filter(~is_missing), filled.__getitem__)
    return matrix, is_missing
