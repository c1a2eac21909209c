"""Parquet files, and folders of them, read in parts of a bounded size."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.text import File, check_file, read_bytes

ENDINGS = (".parquet", ".parq", ".pq")
# What marks a table whose Parquet files still hold its deleted and replaced rows.
_VERSIONED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def parquet_shards(folder: Path) -> list[Path]:
    """The Parquet files in a folder and its partitions, linked ones too, sorted by path."""
    for above in folder.resolve().parents:
        _refuse_versioned(above)
    shards = []
    for place, folders, names in os.walk(folder, followlinks=True):
        here = Path(place)
        limits.check_depth(folder, len(here.relative_to(folder).parts))
        _refuse_versioned(here)
        # Spark starts the names of its own files with a dot or an underscore.
        folders[:] = [name for name in folders if name[0] not in "._" or "=" in name]
        shards += [here / name for name in names if name[0] not in "._" and _is_shard(here / name)]
        limits.check_files(folder, len(shards))
    if not shards:
        raise InputError(f"{folder}: holds no .parquet file. Give one file of any other kind.")
    return sorted(shards)


def survey(source: File) -> tuple[pa.Schema, int]:
    """The columns and the number of rows of a file, or of all the shards of a folder."""
    schemas, rows = [], 0
    for shard, partition in _shards(source):
        with _opened(shard) as file:
            schemas.append(_completed(file.schema_arrow.empty_table(), partition, 0).schema)
            rows += file.metadata.num_rows
    if len(schemas) == 1:
        return schemas[0], rows
    try:
        return pa.unify_schemas(schemas, promote_options="permissive"), rows
    except pa.ArrowException as error:
        raise InputError(
            f"{source}: its files disagree on a column ({error}). Give the shards of one table."
        ) from error


def read_parts(source: File, schema: pa.Schema) -> Iterator[pa.Table]:
    """A few rows at a time, since a cell that is stored once may unpack into every row."""
    step = 256 if len(schema) < 100 else 2048
    for shard, partition in _shards(source):
        with _opened(shard) as file:
            done = 0
            for group in range(file.num_row_groups):
                for part in file.iter_batches(step, row_groups=[group], use_threads=False):
                    table = pa.Table.from_batches([part], file.schema_arrow)
                    yield _conformed(_completed(table, partition, done), schema)
                    done += len(part)


def _shards(source: File) -> list[tuple[File, dict[str, str]]]:
    """Each file, with the columns that folders such as `split=train` give it."""
    if not (isinstance(source, Path) and source.is_dir()):
        return [(source, {})]
    shards: list[tuple[File, dict[str, str]]] = []
    for shard in parquet_shards(source):
        named = [part.split("=", 1) for part in shard.parent.relative_to(source).parts]
        shards.append((shard, {pair[0]: unquote(pair[1]) for pair in named if len(pair) == 2}))
    return shards


@contextmanager
def _opened(shard: File) -> Iterator[pq.ParquetFile]:
    check_file(shard)
    is_plain = isinstance(shard, Path) and shard.suffix.lower() != ".gz"
    try:
        with pq.ParquetFile(
            shard if is_plain else pa.BufferReader(read_bytes(shard)),
            # Without these two settings, a whole row group is read at once.
            buffer_size=2**20,
            pre_buffer=False,
            # In nanoseconds, Spark's 9999-12-31 would overflow.
            coerce_int96_timestamp_unit="us",
        ) as file:
            limits.check_shape(shard, columns=file.metadata.num_columns)
            yield file
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{shard}: not a whole Parquet file ({error}). Save it again.") from error


def _completed(table: pa.Table, partition: dict[str, str], rows_before: int) -> pa.Table:
    """Adds the columns that are stored outside the rows: partitions, and pandas' range index."""
    for name, value in partition.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(value, len(table)))
    metadata = table.schema.metadata or {}
    if b'"range"' not in metadata.get(b"pandas", b""):
        return table
    for index in table.schema.pandas_metadata["index_columns"]:
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names):
            values = index["start"] + index["step"] * (rows_before + np.arange(len(table)))
            table = table.add_column(0, str(index["name"]), pa.array(values))
            table = table.replace_schema_metadata(
                {key: value for key, value in metadata.items() if key != b"pandas"}
            )
    return table


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    columns = [
        table[f.name].cast(f.type) if f.name in table.column_names else pa.nulls(len(table), f.type)
        for f in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def _is_shard(path: Path) -> bool:
    """Whether the file is Parquet. Hive and Trino give theirs no ending."""
    if path.suffix.lower() in ENDINGS:
        return True
    if path.suffix or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def _refuse_versioned(folder: Path) -> None:
    for mark, kind in _VERSIONED.items():
        if any(folder.glob(mark)):
            raise InputError(
                f"{folder}: is a table in {kind} format, whose files still hold deleted and "
                "replaced rows. Export its current rows as plain Parquet, as with "
                f"spark.read.format({kind.lower()!r}).load(…).write.parquet(…)."
            )
