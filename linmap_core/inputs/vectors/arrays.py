"""Vectors saved as arrays: .npy, .npz, safetensors and .fvecs."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.archives import open_zip
from linmap_core.inputs.batches import BATCH_BYTES, BATCH_ROWS, open_table
from linmap_core.inputs.grids import as_cell, column_key
from linmap_core.inputs.tables import first_cells
from linmap_core.inputs.vectors.columns import (
    ID_NAMES,
    TEXT_NAMES,
    WORD_NAMES,
    key_columns,
    the_vectors,
)
from linmap_core.inputs.vectors.files import VectorBatch, VectorFile, finite
from linmap_core.spaces import Array

_KEY_NAMES = {column_key(name) for name in ("id", "index", *ID_NAMES, *WORD_NAMES, *TEXT_NAMES)}
# The type of the values in the formats of FAISS's benchmarks.
VECS = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}


def of_matrix(
    name: str,
    matrix: Array,
    ids: list[str] | None = None,
    words: list[str] | None = None,
    format: str = "array",
    mapped_anew: Callable[[], Array] | None = None,
) -> VectorFile:
    """A matrix in memory or on disk.

    mapped_anew: maps the file again for each batch, so that earlier ones leave memory.
    """
    if matrix.ndim != 2 or not matrix.shape[1] or matrix.dtype.kind not in "fiub":
        raise InputError(
            f"{name}: holds {matrix.dtype} of shape {matrix.shape}. Save numbers of shape "
            "(rows, width)."
        )
    rows, width = matrix.shape
    keys = {column: cells for column, cells in (("id", ids), ("word", words)) if cells is not None}
    schema = pa.schema(dict.fromkeys(keys, pa.string()))

    def batches() -> Iterator[VectorBatch]:
        step = max(min(BATCH_BYTES // (4 * width), BATCH_ROWS), 1)
        for start in range(0, rows, step):
            part = (mapped_anew() if mapped_anew else matrix)[start : start + step]
            numbers = start + 1 + np.arange(len(part))
            some = {column: cells[start : start + step] for column, cells in keys.items()}
            yield VectorBatch(
                pa.table(some, schema),
                numbers,
                finite(name, part, numbers, some.get("word")),
                np.zeros(len(part), bool),
                some.get("id"),
                some.get("word"),
            )

    return VectorFile(
        name,
        format,
        width,
        rows,
        schema,
        batches,
        id_column="id" if "id" in keys else None,
        word_column="word" if "word" in keys else None,
        array=matrix,
    )


def pickled(path: Path) -> InputError:
    return InputError(
        f"{path}: holds pickled Python objects, which linmap never loads because they can run "
        "code. Save plain numbers, as with numpy.save(path, numpy.asarray(vectors, 'float32'))."
    )


def open_npy(path: Path) -> VectorFile:
    def mapped() -> Array:
        return np.load(path, mmap_mode="r", allow_pickle=False)

    with path.open("rb") as stream:
        _stated_bytes(stream, path)
    return of_matrix(str(path), mapped(), mapped_anew=mapped)


def open_vecs(path: Path) -> VectorFile:
    """Each row is its width as an int32, and then its values."""
    width = int(np.fromfile(path, "<i4", 1).sum())
    if not 0 < width <= limits.COLUMNS:
        raise ValueError(f"its first vector would have {width:,} values")
    row = np.dtype([("width", "<i4"), ("values", VECS[path.suffix.lower()], (width,))])
    if (np.memmap(path, row, "r")["width"] != width).any():
        raise ValueError("its vectors differ in width")

    def mapped() -> Array:
        return np.memmap(path, row, "r")["values"]

    return of_matrix(str(path), mapped(), mapped_anew=mapped)


def open_npz(path: Path, columns: Mapping[str, str]) -> VectorFile:
    """The arrays beside the matrix give ids and words as a table's columns would."""
    arrays = {}
    with open_zip(path, str(path), limits.VECTOR_BYTES) as archive:
        for entry in archive.infolist():
            if entry.filename.endswith(".npy"):
                with archive.open(entry) as stream:
                    if _stated_bytes(stream, path) > entry.file_size:
                        raise ValueError(f"{entry.filename} is shorter than its header says")
                    stream.seek(0)
                    arrays[entry.filename[:-4]] = npy.read_array(stream, allow_pickle=False)
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    chosen = columns.get("vector")
    matrix = arrays[chosen if chosen in matrices else the_vectors(str(path), matrices)]
    flat = {name: array for name, array in arrays.items() if array.ndim == 1}
    named = [name for name in flat if column_key(name) in _KEY_NAMES]
    for name in named:
        if len(flat[name]) != len(matrix):
            raise InputError(
                f"{path}: has {len(flat[name]):,} {name} for {len(matrix):,} vectors. Give one "
                "a row."
            )
    fitting = [name for name in flat if len(flat[name]) == len(matrix)]
    strings = [name for name in fitting if flat[name].dtype.kind in "US"]
    # Beside strings, an array of numbers under any other name holds counts or labels.
    beside = pd.DataFrame({name: flat[name] for name in (named + strings if strings else fitting)})
    if beside.empty:
        return of_matrix(str(path), matrix)
    table = replace(open_table(beside), name=str(path))
    found = key_columns(table, first_cells(table, next(table.batches()).columns), columns)
    ids, words = (
        [*map(as_cell, flat[name].tolist())] if name else None for name in (found.ids, found.words)
    )
    return replace(of_matrix(str(path), matrix, ids, words), id_candidates=[*found.candidates])


def open_safetensors(path: Path, chosen: str | None) -> VectorFile:
    from safetensors import SafetensorError, deserialize, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            slices = {key: file.get_slice(key) for key in file.keys()}  # noqa: SIM118
            matrices = [key for key, tensor in slices.items() if len(tensor.get_shape()) == 2]
            name = chosen if chosen in matrices else the_vectors(str(path), matrices)
            if slices[name].get_dtype() != "BF16":
                return of_matrix(str(path), file.get_tensor(name))
        # NumPy has no bfloat16, which is the upper half of a float32.
        tensor = dict(deserialize(path.read_bytes()))[name]
    except (SafetensorError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from error
    halves = np.frombuffer(tensor["data"], "<u2").reshape(tensor["shape"])
    return of_matrix(str(path), (halves.astype(np.uint32) << 16).view(np.float32))


def _stated_bytes(stream: IO[bytes], path: Path) -> int:
    """The bytes that a .npy stream says it holds."""
    is_old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise pickled(path)
    return math.prod(shape) * dtype.itemsize
