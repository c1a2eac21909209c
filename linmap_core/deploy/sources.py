"""Files to convert, read a batch at a time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_high
from typing import TypeVar

import numpy as np
import pyarrow as pa

from linmap_core.context import warn, within
from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key, read_table
from linmap_core.inputs.text import read_lines
from linmap_core.inputs.vectors import load_vectors, open_vectors
from linmap_core.spaces import Array, Space

T = TypeVar("T")
BATCH_VALUES = 2**21
TEXT_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows: their vectors, of shape (rows, width), or their texts, and any other columns."""

    content: Array | list[str]
    others: pa.Table | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """
    batches: at least one. Nothing is read until they are asked for.
    width: None for texts, and for a file with no rows.
    column, place: the name and the position that the vectors take among the other columns.
    space: that of the vectors, if the file says.
    counted: whether a word-vector file is to start with its numbers of rows and values.
    """

    path: Path
    rows: int
    width: int | None
    batches: Iterator[Batch]
    column: str = "vector"
    place: int | None = None
    space: Space | None = None
    counted: bool = True


def batch_rows(width: int) -> int:
    return max(min(BATCH_VALUES // max(width, 1), 65536), 1)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a library's complaint about the file into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, EOFError, pa.ArrowException) as error:
        raise InputError(f"{path}: damaged or cut short ({error}). Copy it again.") from error


def first_lines(path: Path) -> list[str]:
    with within(notes=[], progress=None):
        return list(islice(filter(str.strip, read_lines(path, errors="replace")), 20))


def open_npy(path: Path) -> Source:
    matrix = open_vectors(path).array
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise InputError(
            f"{path}: holds {matrix.dtype} of shape {matrix.shape}. Save numbers of shape "
            "(rows, width)."
        )
    rows, width = matrix.shape
    size = batch_rows(width)
    # Each batch maps the file anew, so that the pages of earlier ones leave memory.
    parts = (open_vectors(path).array[start : start + size] for start in range(0, rows or 1, size))
    return Source(path, rows, width, map(Batch, parts))


def open_whole(path: Path) -> Source:
    """Any other file of vectors. These formats cannot be read in parts."""
    loaded = load_vectors(path)
    rows, width = loaded.matrix.shape
    words = pa.table({"word": loaded.keys}) if loaded.keys else None
    size = batch_rows(width)
    parts = (slice(start, start + size) for start in range(0, rows, size))
    return Source(path, rows, width, (Batch(loaded.matrix[p], words and words[p]) for p in parts))


def holds_texts(path: Path, width: int) -> bool:
    """Whether this is a table or a list of texts, and not vectors of about `width` values."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".txt", ".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        return suffix == ".xlsx"
    numbers = [len(re.findall(r"\d[.,]\d", line)) for line in first_lines(path)]
    return median_high(numbers or [0]) < min(width, 8)


def open_texts(path: Path, column: str | None) -> Source:
    """A text on each line of a .txt file, or in a column of a table."""
    if ".txt" in path.name.lower()[-7:] and column is None:
        header = "".join(first_lines(path)[:1]).split("\t")
        if "text" not in map(column_key, header):
            return _open_lines(path)
    table = read_table(path, ["text"], columns={"text": column} if column else None, keep_all=True)
    others, texts = (
        pa.Table.from_pandas(table.as_given, preserve_index=False),
        table.strings("text"),
    )
    check_free(path, others.column_names)
    parts = (slice(start, start + TEXT_BATCH) for start in range(0, len(texts), TEXT_BATCH))
    batches = (Batch(texts[part], others[part]) for part in parts)
    return Source(path, len(table), None, batches)


def check_free(path: Path, columns: list[str]) -> None:
    """Encoded texts become the column `vector`, beside all that their table has."""
    if "vector" in columns:
        raise InputError(f"{path}: already has a column 'vector'. Rename it, to keep it.")


def _open_lines(path: Path) -> Source:
    filled = np.fromiter((bool(line.strip()) for line in read_lines(path)), bool)
    if not filled.any():
        raise InputError(f"{path}: holds no text. Put one text on each line.")
    if blank := int((~filled).sum()):
        warn(f"{path}: {blank:,} blank lines were skipped, so row numbers are not line numbers.")
    parts = batched(filter(None, map(str.strip, read_lines(path))), TEXT_BATCH)
    batches = (Batch(texts, pa.table({"text": texts})) for texts in parts)
    return Source(path, int(filled.sum()), None, batches)
