"""The one reader of vectors: `open_vectors` streams a file, `load_vectors` joins the batches."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import IO, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.batches import TABLE_ENDINGS, has_named_columns, open_table
from linmap_core.inputs.grids import column_key
from linmap_core.inputs.text import ZIP_ERRORS, check_file, ending, read_blocks
from linmap_core.inputs.vectors import arrays, binary
from linmap_core.inputs.vectors.columns import TEXT_NAMES, is_numbering, of_table, open_delimited
from linmap_core.inputs.vectors.files import FORMATS, NoVectorsError, VectorBatch, VectorFile
from linmap_core.inputs.vectors.word_lines import open_word_lines
from linmap_core.spaces import Array

__all__ = ["NoVectorsError", "VectorBatch", "VectorFile", "Vectors", "load_vectors", "open_vectors"]

Source: TypeAlias = str | Path | pd.DataFrame | ArrayLike
MAPPED_FROM_BYTES = 64 * 2**20
_PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib", ".kv", ".model")


@dataclass(frozen=True, eq=False)
class Vectors:
    """Every row of a file or an array, in its order.

    origin: the path, or the name of an array, for messages.
    source: what was read, by which a join knows the data's own file.
    ids, words: what the file's columns of ids and of words or texts hold, if it has them.
    matrix: finite, of shape (rows, width), and not constant. It is float32, except that an array
        in memory, and a large one on disk, which is memory-mapped, keep the type that they have.
    is_zero: for each row, whether it has no vector, or one of zeros, which means the same.
    numbers: the number under which the user sees each row.
    is_vocabulary: whether `words` are single words, where a repeat is a blemish of the file.
    id_candidates, ids_are_index: as in `VectorFile`.
    """

    origin: str
    source: object
    ids: list[str] | None
    words: list[str] | None
    matrix: Array
    is_zero: Array
    numbers: Array
    is_vocabulary: bool
    id_candidates: list[str]
    ids_are_index: bool

    @property
    def keys(self) -> list[str] | None:
        """What names the rows: the words, or else the ids, unless those only number the rows."""
        return self.words or (None if self.ids is None or is_numbering(self.ids) else self.ids)


def open_vectors(
    source: Source,
    columns: Mapping[str, str] | None = None,
    name: str = "the array",
    keys: bool = True,
) -> VectorFile:
    """A file of any format, a folder of Parquet files, a DataFrame or an array.

    columns: may name a table's `vector`, its `vector_id` or `id`, and its `text`. A name that the
        table lacks is passed over, since one `--columns` serves all the files of a run.
    name: what messages call an array.
    keys: whether to look for a table's columns of ids and words, which only a join needs.
    """
    columns = columns or {}
    if isinstance(source, pd.DataFrame):
        return of_table(open_table(source), columns, keys)
    if not isinstance(source, str | Path):
        try:
            matrix = np.asarray(source)
        except (ValueError, TypeError) as error:
            raise InputError(f"{name}: not an array of shape (rows, width): {error}") from error
        return arrays.of_matrix(name, matrix)
    path = Path(source).expanduser()
    if has_named_columns(path):
        return of_table(open_table(path), columns, keys)
    check_file(path)
    try:
        return _open_file(path, columns, keys)
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, TokenError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{path}: damaged or cut short ({error}). Save it again as {FORMATS}."
        ) from error


def load_vectors(
    source: Source, name: str = "the array", columns: Mapping[str, str] | None = None
) -> Vectors:
    """All that `open_vectors` streams. A space whose vectors are all the same is refused."""
    file = open_vectors(source, columns, name)
    matrix = _usable_as_it_is(file, source)
    has_limits = file.array is None
    if has_limits:
        limits.check_shape(file.name, file.rows or 0)
    rows, ids, words, zeros, numbers = 0, [], [], [], []
    with tempfile.SpooledTemporaryFile(MAPPED_FROM_BYTES) as spool:
        for batch in file.batches():
            rows += len(batch.matrix)
            if has_limits:
                limits.check_shape(file.name, rows)
                limits.check_unpacked(file.name, 4 * rows * file.width, limits.VECTOR_BYTES)
            if matrix is None:
                _write(spool, batch.matrix, file.name)
            ids += batch.ids or []
            words += batch.words or []
            numbers.append(batch.numbers)
            zeros.append(~batch.matrix.any(axis=1))
        if not rows:
            raise InputError(f"{file.name}: has no rows. Save it again.")
        if matrix is None:
            matrix = _read_back(spool).reshape(rows, file.width)
    vectors = Vectors(
        origin=file.name,
        source=source,
        ids=ids or None,
        words=words or None,
        matrix=matrix,
        is_zero=np.concatenate(zeros),
        numbers=np.concatenate(numbers),
        is_vocabulary=column_key(file.word_column or "text") not in TEXT_NAMES,
        id_candidates=file.id_candidates,
        ids_are_index=file.ids_are_index,
    )
    _refuse_constant(vectors)
    _refuse_total(vectors)
    return vectors


def check_varied(name: str, vectors: Array) -> None:
    """Refuses a constant space, in which every score would be an accident of ties."""
    load_vectors(vectors, name)


def _usable_as_it_is(file: VectorFile, source: Source) -> Array | None:
    """An array that the caller gave, or a large one of floats on disk. Others are copied."""
    stored = file.array
    if stored is None or not isinstance(source, str | Path):
        return stored
    is_large = isinstance(stored, np.memmap) and stored.nbytes >= MAPPED_FROM_BYTES
    return stored if is_large and stored.dtype.kind == "f" else None


def _write(spool: IO[bytes], matrix: Array, name: str) -> None:
    try:
        spool.write(matrix.tobytes())
        spool.flush()
    except OSError as error:
        raise InputError(
            f"{name}: its vectors do not fit in {tempfile.gettempdir()} ({error.strerror}). Free "
            "some space, set TMPDIR, or save them as .npy."
        ) from error


def _read_back(spool: IO[bytes]) -> Array:
    if spool.tell() > MAPPED_FROM_BYTES:
        return np.memmap(spool, np.float32, "r")
    spool.seek(0)
    return np.frombuffer(bytearray(spool.read()), np.float32)


def _refuse_constant(vectors: Vectors) -> None:
    matrix, filled = vectors.matrix, np.flatnonzero(~vectors.is_zero)
    rows = (matrix[row].astype(np.float32) for row in filled)
    if len(matrix) > 1 and all(np.array_equal(a, b) for a, b in pairwise(rows)):
        but = ", apart from rows of zeros" if 0 < len(filled) < len(matrix) else ""
        raise InputError(
            f"All vectors of {vectors.origin} are the same{but}. A constant space tells no rows "
            "apart: check how it was made."
        )


def _refuse_total(vectors: Vectors) -> None:
    """A spreadsheet's last row may hold its columns' sums. "total" is a word too."""
    names, matrix = vectors.ids or vectors.words or [""], vectors.matrix
    if len(matrix) < 3 or column_key(names[-1]) not in ("total", "totals", "grandtotal", "sum"):
        return
    sums = matrix[:-1].sum(axis=0, dtype=float)
    if np.linalg.norm(matrix[-1] - sums) < 0.05 * np.linalg.norm(sums):
        raise InputError(
            f"{vectors.origin}, row {vectors.numbers[-1]}: {names[-1]!r} holds the sums of the "
            "rows above it, and is no vector. Delete that row."
        )


def _open_file(path: Path, columns: Mapping[str, str], keys: bool) -> VectorFile:
    kind = ending(path)
    if kind in TABLE_ENDINGS:
        return of_table(open_delimited(path), columns, keys)
    if kind in (".npy", ".npz", ".safetensors", *arrays.VECS) and path.suffix.lower() == ".gz":
        raise InputError(f"{path}: an array is read in place, and cannot be gzipped. Unpack it.")
    if kind in arrays.VECS:
        return arrays.open_vecs(path)
    head = next(read_blocks(path), b"")
    if kind in _PICKLES or head.startswith(b"\x80"):
        raise arrays.pickled(path)
    if kind == ".npy":
        return arrays.open_npy(path)
    if kind == ".npz":
        return arrays.open_npz(path, columns)
    if kind == ".safetensors":
        return arrays.open_safetensors(path, columns.get("vector"))
    # Word vectors have no agreed endings: .bin, .txt, .vec and .w2v each hold several formats.
    if head.startswith(binary.FASTTEXT):
        return binary.open_fasttext(path, head)
    if binary.is_word2vec(head):
        return binary.open_word2vec(path, head)
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(
            f"{path}: is in no format that its ending names. Vectors come as {FORMATS}."
        )
    return open_word_lines(path) or of_table(open_delimited(path), columns, keys)
