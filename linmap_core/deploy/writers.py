"""Writing converted batches, in the format that a file's ending names."""

import csv
import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.lib import format as npy

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.files import atomic_write, check_output
from linmap_core.inputs.batches import as_strings, listed, pick, replace_column
from linmap_core.inputs.vectors import VectorBatch, VectorFile
from linmap_core.spaces import Array, Space

WriteTable = Callable[[pa.Table], None]
# Takes a batch of the input, and the vectors that are to replace its own.
WriteVectors = Callable[[VectorBatch, Array], None]

TABLE_ENDINGS = (".parquet", ".csv", ".tsv", ".jsonl")
WORD_ENDINGS = (".vec", ".txt", ".bin")
ENDINGS = (".npy", *TABLE_ENDINGS, *WORD_ENDINGS)
NEW_COLUMN = "vector"
# Parquet metadata that gives the space of each converted column, so that none is converted twice.
SPACES_KEY = b"linmap"
# Other libraries' copies of the schema, which would give the vectors their old type and width.
_STALE_KEYS = (b"huggingface", b"org.apache.spark.sql.parquet.row.metadata")


@dataclass(frozen=True)
class Output:
    """A file to write, and the ending that names its format."""

    path: Path
    ending: str

    @classmethod
    def named(cls, name: str | Path, endings: tuple[str, ...], source: Path) -> Self:
        """A user's output, once it is known to have one of `endings` and to harm no file."""
        path = Path(name).expanduser()
        check_output(path, [source])
        if path.suffix.lower() not in endings:
            raise InputError(f"{path}: end the name in one of {', '.join(endings)}.")
        return cls(path, path.suffix.lower())


def stated_space(file: VectorFile) -> Space | None:
    """The space that `apply` converted this file's vectors into, if it wrote the file."""
    stated = _stated_spaces(file.schema).get(_column_of(file))
    return Space(**stated) if stated else None


def other_columns(file: VectorFile, table: pa.Table) -> pa.Table:
    """A batch's columns, with nested fields brought to the top, and without any vectors."""
    table = _flattened(table)
    vectors = {*file.vector_columns, *file.other_vectors}
    return table.drop_columns([name for name in table.column_names if name in vectors])


@contextmanager
def vector_writer(
    out: Output, file: VectorFile, width: int, space: Space
) -> Iterator[WriteVectors]:
    """Writes the rows of `file` with new vectors of this `width` and `space`, all or none."""
    with atomic_write(out.path) as path:
        if out.ending in TABLE_ENDINGS:
            writer = _table_of_vectors(path, out.ending, file, space)
        else:
            is_npy = out.ending == ".npy"
            writer = _npy(path, width) if is_npy else _word_vectors(path, out.ending, file, width)
            _warn_of_dropped(file, kept=None if is_npy else file.word_column or file.id_column)
        with writer as write:
            yield write


@contextmanager
def table_writer(out: Output) -> Iterator[WriteTable]:
    """Writes tables of one schema, one after another, all or none."""
    with atomic_write(out.path) as path, _tables(path, out.ending) as write:
        yield write


def _warn_of_dropped(file: VectorFile, kept: str | None) -> None:
    others = other_columns(file, file.schema.empty_table()).column_names + file.other_vectors
    if dropped := [name for name in others if name != kept]:
        warn("This format has no place for other columns. Parquet would keep them.", dropped)


def _tables(path: Path, ending: str) -> AbstractContextManager[WriteTable]:
    if ending == ".parquet":
        return _parquet(path)
    if ending == ".jsonl":
        return _json_lines(path)
    return _delimited(path, "\t" if ending == ".tsv" else ",")


@contextmanager
def _npy(path: Path, width: int) -> Iterator[WriteVectors]:
    header = {"descr": "<f4", "fortran_order": False, "shape": (0, width)}
    with path.open("wb") as stream:
        npy.write_array_header_1_0(stream, header)
        start = stream.tell()

        def write(_: VectorBatch, vectors: Array) -> None:
            stream.write(np.ascontiguousarray(vectors, "<f4").data)
            if hasattr(os, "posix_fadvise"):
                # The disk starts on these rows while the next are computed, and not at the end.
                os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

        yield write
        # NumPy pads its header so that the number of rows can be filled in afterwards.
        rows = (stream.tell() - start) // (4 * width)
        stream.seek(0)
        npy.write_array_header_1_0(stream, header | {"shape": (rows, width)})


@contextmanager
def _word_vectors(path: Path, ending: str, file: VectorFile, width: int) -> Iterator[WriteVectors]:
    is_binary = ending == ".bin"
    separator, numbers = (" ", "") if is_binary else ("\n", " %.8g" * width)

    def write(batch: VectorBatch, vectors: Array) -> None:
        words = batch.words or batch.ids or []
        if len(words) != len(vectors):
            raise InputError(f"{file.name}: has no words. Write .npy or .parquet instead.")
        for number, word, vector in zip(batch.numbers, words, vectors, strict=True):
            if separator in word:
                raise InputError(
                    f"{file.name}, row {number:,}: the word {word[:40]!r} would be cut in two in "
                    "this format. Write .parquet instead."
                )
            if is_binary:
                stream.write(b"%s %s\n" % (word.encode(), vector.astype("<f4").tobytes()))
            else:
                stream.write(f"{word}{numbers % tuple(vector.tolist())}\n".encode())

    with path.open("wb") as stream:
        if is_binary or file.format != "glove":
            rows = file.rows or sum(len(batch.numbers) for batch in file.batches())
            stream.write(f"{rows} {width}\n".encode())
        yield write


@contextmanager
def _table_of_vectors(
    path: Path, ending: str, file: VectorFile, space: Space
) -> Iterator[WriteVectors]:
    name = _column_of(file)
    if name in file.schema.names and name not in file.vector_columns:
        raise InputError(f"{file.name}: already has a column {name!r}. Rename it, to keep it.")
    if not _can_replace(file):
        raise InputError(
            f"{file.name}: {listed(file.vector_columns, 2)} cannot be replaced where it stands. "
            "Export the vectors as a column of their own, or write .npy."
        )
    if file.other_vectors:
        warn(
            f"The vectors in {name!r} were converted, and those in another column stay in their "
            "old space. Convert the output again with --column for each that needs it.",
            file.other_vectors,
        )
    metadata = _metadata(file, space)
    with _tables(path, ending) as write_table:

        def write(batch: VectorBatch, vectors: Array) -> None:
            table = batch.columns
            old = pick(table, name).combine_chunks() if len(file.vector_columns) == 1 else None
            cells = _as_cells(vectors, batch.is_missing, old, ending)
            write_table(_with_vectors(file, table, cells).replace_schema_metadata(metadata))

        yield write


def _column_of(file: VectorFile) -> str:
    return file.vector_columns[0] if len(file.vector_columns) == 1 else NEW_COLUMN


def _can_replace(file: VectorFile) -> bool:
    """The vectors must be whole columns, or one field of a column of records."""
    if set(file.vector_columns) <= set(file.schema.names):
        return True
    return len(file.vector_columns) == 1 and file.vector_columns[0] in (
        _flattened(file.schema.empty_table()).column_names
    )


def _flattened(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _with_vectors(file: VectorFile, table: pa.Table, cells: pa.Array) -> pa.Table:
    """The new vectors take the place of the old ones, or else come last."""
    if not table.num_columns:
        return pa.table({NEW_COLUMN: cells})
    if not file.vector_columns:
        return table.append_column(NEW_COLUMN, cells)
    if len(file.vector_columns) == 1:
        return replace_column(table, file.vector_columns[0], cells)
    place = table.column_names.index(file.vector_columns[0])
    return table.drop_columns(file.vector_columns).add_column(place, NEW_COLUMN, cells)


def _as_cells(vectors: Array, is_missing: Array, old: pa.Array | None, ending: str) -> pa.Array:
    """The vectors as a column for this format. `old` is the column that they replace."""
    width = vectors.shape[1]
    mask = pa.array(is_missing) if is_missing.any() else None
    lists = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), width, mask=mask)
    if ending == ".parquet":
        # Older readers of Parquet fail on a null among lists of a fixed size.
        is_fixed = old is None or pa.types.is_fixed_size_list(old.type)
        return lists if is_fixed else lists.cast(pa.list_(pa.float32()))
    # As text, a number has the fewest digits that tell it from its neighbours in float32.
    digits = lists.cast(pa.list_(pa.float32())).cast(pa.list_(pa.string()))
    if ending == ".jsonl":
        return digits.cast(pa.list_(pa.float64()))
    joined = pc.binary_join(digits, ",")
    bracketed = pc.binary_join_element_wise("[", joined, "]", "")
    if old is None or not pa.types.is_string(old.type):
        return bracketed
    # A database reads back the spelling that it wrote: PostgreSQL's braces, and its own nulls.
    braced = pc.binary_join_element_wise("{", joined, "}", "")
    cells = pc.if_else(pc.starts_with(old, "{"), braced, bracketed)
    return pc.coalesce(cells, old)


def _stated_spaces(schema: pa.Schema) -> dict[str, Any]:
    return dict(json.loads((schema.metadata or {}).get(SPACES_KEY, "{}")))


def _metadata(file: VectorFile, space: Space) -> dict[bytes, bytes]:
    """The input's metadata, made true of the converted file."""
    kept = {key: v for key, v in (file.schema.metadata or {}).items() if key not in _STALE_KEYS}
    if b"pandas" in kept:
        # The entry stays for the sake of the index. pandas infers the types that it leaves out.
        described, changed = json.loads(kept[b"pandas"]), tuple(file.vector_columns)
        described["column_indexes"] = []
        described["columns"] = [
            column
            for column in described["columns"]
            if not any(f"{name}.".startswith(f"{column['field_name']}.") for name in changed)
        ]
        kept[b"pandas"] = json.dumps(described).encode()
    spaces = _stated_spaces(file.schema) | {_column_of(file): asdict(space)}
    return kept | {SPACES_KEY: json.dumps(spaces).encode()}


@contextmanager
def _parquet(path: Path) -> Iterator[WriteTable]:
    with ExitStack() as stack:
        writer = None

        def write(table: pa.Table) -> None:
            nonlocal writer
            if writer is None:
                # Dictionaries and statistics of vectors are slow to make, and of no use.
                plain = [f.name for f in table.schema if not pa.types.is_nested(f.type)]
                opened = pq.ParquetWriter(
                    path, table.schema, use_dictionary=plain, write_statistics=plain
                )
                writer = stack.enter_context(opened)
            writer.write_table(table)

        yield write


@contextmanager
def _json_lines(path: Path) -> Iterator[WriteTable]:
    as_json = partial(json.dumps, ensure_ascii=False, default=str)
    with path.open("w", encoding="utf-8", newline="") as stream:
        yield lambda table: stream.writelines(f"{as_json(row)}\n" for row in table.to_pylist())


@contextmanager
def _delimited(path: Path, separator: str) -> Iterator[WriteTable]:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)

        def write(table: pa.Table) -> None:
            if not stream.tell():
                writer.writerow(table.column_names)
            writer.writerows(zip(*map(as_strings, table.columns), strict=True))

        yield write
