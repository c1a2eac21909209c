"""Streaming Parquet in and out, with its other columns."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linmap_core.deploy.sources import TEXT_BATCH, Batch, Source, batch_rows, check_free
from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key
from linmap_core.inputs.vectors.columns import the_vectors
from linmap_core.spaces import Array, Space

# Names the vectors' column and their space, so that a converted file is not converted again.
_SPACE_KEY = b"linmap"


def open_parquet(path: Path, column: str | None) -> Source:
    """Vectors from a column of lists or from a column for each dimension, or else texts."""
    with pq.ParquetFile(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
    names = _content_columns(path, schema, column)
    if _is_text(schema.field(names[0]).type):
        check_free(path, schema.names)
        return Source(path, rows, None, _text_batches(path, names[0]))
    is_list = _is_list(schema.field(names[0]).type)
    width = len(names)
    if is_list:
        first = next(_tables(path, 1))[names[0]].to_pylist()
        if first and not first[0]:
            raise InputError(f"{path}, row 1: has no vector. Fill or drop that row.")
        width = len(first[0]) if first else 0
    said = json.loads((schema.metadata or {}).get(_SPACE_KEY, "{}")).get(names[0])
    return Source(
        path,
        rows,
        width or None,
        _vector_batches(path, names, width, is_list),
        names[0] if is_list else "vector",
        schema.names.index(names[0]),
        Space(**said) if said else None,
    )


def write_parquet(
    path: Path, source: Source, width: int, batches: Iterable[Batch], space: Space | None
) -> None:
    with ExitStack() as stack:
        writer = None
        for batch in batches:
            vectors = pa.FixedSizeListArray.from_arrays(np.ravel(batch.content), width)
            table, metadata = pa.table({source.column: vectors}), {}
            if (others := batch.others) is not None and others.num_columns:
                place = others.num_columns if source.place is None else source.place
                table = others.add_column(place, source.column, vectors)
                # Hugging Face's entry would give the vectors their old width.
                metadata = dict(others.schema.metadata or {})
                metadata.pop(b"huggingface", None)
            metadata[_SPACE_KEY] = json.dumps({source.column: asdict(space) if space else None})
            table = table.replace_schema_metadata(metadata)
            plain = [name for name in table.column_names if name != source.column]
            writer = writer or stack.enter_context(
                pq.ParquetWriter(path, table.schema, use_dictionary=plain, write_statistics=plain)
            )
            writer.write_table(table)


def _is_text(kind: pa.DataType) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and bool(
        pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)
    )


def _content_columns(path: Path, schema: pa.Schema, column: str | None) -> list[str]:
    lists = [field.name for field in schema if _is_list(field.type)]
    texts = [field.name for field in schema if _is_text(field.type)]
    if column is not None:
        if column not in lists + texts:
            raise InputError(
                f"{path}: has no column {column!r} of vectors or texts. It has: "
                f"{', '.join(lists + texts) or 'none'}."
            )
        return [column]
    # Lists of whole numbers beside anything else are tokens or tags.
    if floats := [n for n in lists if pa.types.is_floating(schema.field(n).type.value_type)]:
        try:
            return [the_vectors(str(path), floats)]
        except InputError as error:
            raise InputError(f"{error} Or name one with --column.") from None
    alike = defaultdict(list)
    for field in schema:
        if pa.types.is_floating(field.type):
            alike[re.sub(r"\d+$", "", field.name)].append(field.name)
    if len(dimensions := max(alike.values(), key=len, default=[])) > 1:
        return dimensions
    if found := [name for name in texts if column_key(name) == "text"] or lists:
        return found[:1]
    raise InputError(
        f"{path}: has no column of vectors, and none called 'text'. Name one with --column."
    )


def _tables(path: Path, rows: int) -> Iterator[pa.Table]:
    # Without these settings, a whole row group is read at once.
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        if not file.metadata.num_rows:
            yield file.schema_arrow.empty_table()
        for group in range(file.num_row_groups):
            for part in file.iter_batches(rows, row_groups=[group], use_threads=False):
                yield pa.Table.from_batches([part], file.schema_arrow)


def _text_batches(path: Path, name: str) -> Iterator[Batch]:
    done = 0
    for table in _tables(path, TEXT_BATCH):
        texts = [(text or "").strip() for text in table[name].to_pylist()]
        if "" in texts:
            row = done + texts.index("") + 1
            raise InputError(f"{path}, row {row:,}: has no text. Fill or drop that row.")
        done += len(texts)
        yield Batch(texts, table)


def _vector_batches(path: Path, names: list[str], width: int, is_list: bool) -> Iterator[Batch]:
    done = 0
    for table in _tables(path, batch_rows(width)):
        if is_list:
            vectors = _matrix(path, table[names[0]], width, done)
        else:
            vectors = np.column_stack([table[name].to_numpy() for name in names])
        done += len(table)
        yield Batch(vectors, table.drop_columns(names))


def _matrix(path: Path, lists: pa.ChunkedArray, width: int, done: int) -> Array:
    widths = pc.list_value_length(lists).fill_null(0).to_numpy()
    if len(odd := np.flatnonzero(widths != width)):
        raise InputError(
            f"{path}, row {done + odd[0] + 1:,}: has {widths[odd[0]]} values, and row 1 has "
            f"{width}. Give every row the same width."
        )
    return np.asarray(pc.list_flatten(lists).to_numpy().reshape(len(lists), width))
