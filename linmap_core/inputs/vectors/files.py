"""A file of vectors that is open, and its batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.batches import Batch
from linmap_core.spaces import Array

FORMATS = (
    ".npy, .npz, safetensors, .fvecs, Parquet, CSV, TSV, JSON Lines, word2vec text or binary, "
    "or fastText"
)
# The numbers of some rows, their words and their vectors.
WordPart = tuple[Array, list[str], Array]
# How databases and R write a missing value in CSV.
NULLS = ("", "NULL", "null", "\\N", "NA", "None")


class NoVectorsError(InputError):
    """A file is sound, and holds no vectors. It may hold texts."""


@dataclass(frozen=True, eq=False)
class VectorBatch(Batch):
    """Some rows of a file of vectors.

    matrix: finite, float32, of shape (rows, width).
    is_missing: for each row, whether it has no vector. Its row of `matrix` is then zeros.
    ids, words: what the file's columns of ids and of words or texts hold, if it has them.
    """

    matrix: Array
    is_missing: Array
    ids: list[str] | None = None
    words: list[str] | None = None


@dataclass(frozen=True, eq=False)
class VectorFile:
    """A file of vectors, whose rows are read only when `batches` is called.

    format: "array", "table", "word2vec" or "glove", which is word2vec's text with no counts.
    rows: None where that is known only after reading them.
    schema: that of the batches' `columns`, which for a table include the vectors as stored.
    vector_columns: the column that holds the vectors, or a column for each dimension.
    other_vectors: further columns that hold vectors.
    id_candidates: where no column is known to hold ids, those that could.
    ids_are_index: whether the column of ids has no name, as pandas' index and R's row names.
    array: the whole matrix, if the format stores one. It may be memory-mapped.
    """

    name: str
    format: str
    width: int
    rows: int | None
    schema: pa.Schema
    batches: Callable[[], Iterator[VectorBatch]]
    vector_columns: list[str] = field(default_factory=list)
    other_vectors: list[str] = field(default_factory=list)
    id_column: str | None = None
    word_column: str | None = None
    id_candidates: list[str] = field(default_factory=list)
    ids_are_index: bool = False
    array: Array | None = None


def of_words(
    name: str, format: str, width: int, rows: int | None, parts: Callable[[], Iterator[WordPart]]
) -> VectorFile:
    """A file with a word and its vector in each row. `rows` is what its first line promises."""
    limits.check_shape(name, columns=width)
    schema = pa.schema({"word": pa.string()})

    def batches() -> Iterator[VectorBatch]:
        count = damaged = 0
        for numbers, words, values in parts():
            columns, matrix = (
                pa.table({"word": words}, schema),
                finite(name, values, numbers, words),
            )
            yield VectorBatch(columns, numbers, matrix, np.zeros(len(words), bool), words=words)
            count += len(words)
            damaged += sum(1 for word in words if "\ufffd" in word)
        if rows not in (None, count):
            raise InputError(
                f"{name}: its first line promises {rows:,} vectors, and it holds {count:,}. Copy "
                "it again, or mend that line."
            )
        if damaged:
            warn(
                f"{name}: {damaged:,} words hold bytes that are no letters. If it is a text file, "
                "try --encoding."
            )

    return VectorFile(name, format, width, rows, schema, batches, word_column="word")


def finite(name: str, matrix: Array, numbers: Array, words: Sequence[str] | None = None) -> Array:
    """The matrix as float32. A row with NaN or infinity is refused by its number."""
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = np.asarray(matrix, np.float32)
    if not np.isfinite(matrix).all():
        row = int(np.isfinite(matrix).all(axis=1).argmin())
        word = f" ({words[row][:40]!r})" if words else ""
        raise InputError(
            f"{name}, row {numbers[row]}{word}: holds NaN, infinity or a number past 3e38. Mend "
            "or drop that row."
        )
    return matrix


def split_lists(cells: pa.Array) -> pa.Array:
    """Texts such as "[1, 2]", "{1,2}" and "1 2" as lists of texts. A blank one becomes null."""
    cells = pc.utf8_trim(pc.replace_substring(cells, ",", " "), "[]{}() \t\r\n")
    is_null = pc.is_in(cells, pa.array(NULLS, cells.type))
    return pc.ascii_split_whitespace(pc.if_else(is_null, None, cells))


def stack_lists(name: str, lists: pa.Array, width: int, numbers: Array) -> tuple[Array, Array]:
    """A column of lists as a matrix, and which rows are null or empty. Those become zeros."""
    widths = pc.list_value_length(lists).fill_null(0).to_numpy()
    is_missing = widths == 0
    if len(odd := np.flatnonzero((widths != width) & ~is_missing)):
        raise InputError(
            f"{name}, row {numbers[odd[0]]}: has {widths[odd[0]]:,} values, and the first vector "
            f"has {width:,}. Give every row the same width."
        )
    filled = numbers[~is_missing]
    values = as_numbers(name, pc.list_flatten(lists), lambda at: filled[at // width])
    if not is_missing.any():
        return values.reshape(len(lists), width), is_missing
    matrix = np.zeros((len(lists), width), np.float32)
    with np.errstate(over="ignore"):
        matrix[~is_missing] = values.reshape(len(filled), width)
    return matrix, is_missing


def as_numbers(name: str, values: pa.Array, row_of: Callable[[int], int]) -> Array:
    """Numbers, or texts that spell them, as an array. `row_of` gives the row of each value."""
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        return np.asarray(values.to_numpy(zero_copy_only=False))
    try:
        return np.asarray(values.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        pass
    # Spreadsheets write decimal commas and minus signs, and people leave spaces.
    parsed = np.empty(len(values))
    for at, cell in enumerate(values.to_pylist()):
        try:
            parsed[at] = float((cell or "").replace(",", ".").replace("−", "-"))
        except ValueError:
            found = repr(cell[:20]) if cell else "a blank"
            raise InputError(
                f"{name}, row {row_of(at)}: has {found} where a number is needed. Mend or drop "
                "that row."
            ) from None
    return parsed
