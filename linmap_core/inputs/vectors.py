"""Vectors from files: .npy, .npz, safetensors, Parquet, and word2vec text or binary."""

import gzip
import math
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.lib import format as npy

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.archives import open_zip
from linmap_core.inputs.grids import check_parquet
from linmap_core.inputs.tables import column_key
from linmap_core.inputs.text import ZIP_ERRORS, check_file
from linmap_core.spaces import Array, Embeddings, Space

Vectors = tuple[list[str] | None, Array]
MAPPED_FROM_BYTES = 64 * 2**20
_CHECKED_VALUES = 2**22
_WORD_NAMES = ("word", "words", "token", "tokens", "vocab", "text", "id")
_VECTOR_NAMES = ("vectors", "vector", "embeddings", "embedding")
_FORMATS = ".npy, .npz, safetensors, Parquet, or word2vec text or binary"


def read_vectors(path: str | Path) -> Vectors:
    """The file's words, if it has any, and finite vectors of shape (rows, width).

    They are float32, except that a large .npy file is memory-mapped with the type that it has.
    """
    path = Path(path).expanduser()
    check_file(path, None if path.suffix.lower() == ".npy" else limits.VECTOR_BYTES)
    try:
        with path.open("rb") as stream:
            start = stream.read(9)
        if start.startswith(npy.MAGIC_PREFIX):
            words, vectors = _npy(path)
        elif start.startswith(b"PK"):
            words, vectors = _npz(path)
        elif start.startswith(b"PAR1"):
            words, vectors = _parquet(path)
        elif start[5:] == b"\0\0\0{":
            words, vectors = _safetensors(path)
        elif start.startswith(b"\x80"):
            raise _pickled(path)
        else:
            words, vectors = _word2vec(path, start.startswith(b"\x1f\x8b"))
    except InputError:
        raise
    except (OSError, ValueError, zlib.error, *ZIP_ERRORS) as error:
        raise InputError(
            f"{path}: damaged or cut short ({error}). Save it again as {_FORMATS}."
        ) from error
    return words, _checked(path, words, vectors)


def given_vectors(files: Mapping[str, str | Path], rows: int) -> list[Embeddings]:
    """A space for each named file, which must have one row for each of the table's `rows`."""
    spaces = []
    for name, path in files.items():
        vectors = read_vectors(path)[1]
        if len(vectors) != rows:
            raise InputError(
                f"{path}: has {len(vectors):,} rows, and the data has {rows:,}. Give one vector "
                "for each row of the data, in the same order."
            )
        spaces.append(Embeddings(Space(name), vectors))
    return spaces


def _checked(path: Path, words: list[str] | None, vectors: Array) -> Array:
    if vectors.ndim != 2 or not vectors.size or vectors.dtype.kind not in "fiub":
        raise InputError(
            f"{path}: holds {vectors.dtype} of shape {vectors.shape}. Save numbers of shape "
            "(rows, width)."
        )
    if words is not None and len(words) != len(vectors):
        raise InputError(
            f"{path}: has {len(words):,} words for {len(vectors):,} vectors. Give one word a row."
        )
    step = max(_CHECKED_VALUES // vectors.shape[1], 1)
    for start in range(0, len(vectors), step):
        with np.errstate(over="ignore"):
            finite = np.isfinite(vectors[start : start + step].astype(np.float32)).all(axis=1)
        if not finite.all():
            row = start + int(finite.argmin())
            word = f" ({words[row]!r})" if words else ""
            raise InputError(
                f"{path}, row {row + 1}{word}: holds NaN or infinity. Mend or drop that row."
            )
    if isinstance(vectors, np.memmap) and vectors.nbytes >= MAPPED_FROM_BYTES:
        return vectors if vectors.dtype.kind == "f" else vectors.astype(np.float32)
    return np.array(
        vectors,
        dtype=np.float32,
        order="C",
        copy=isinstance(vectors, np.memmap) or None,
    )


def _pickled(path: Path) -> InputError:
    return InputError(
        f"{path}: holds pickled Python objects, which linmap never loads because they can run "
        "code. Save plain numbers, as with numpy.save(path, numpy.asarray(vectors, 'float32'))."
    )


def _header(stream: IO[bytes], path: Path) -> int:
    """The bytes that a .npy stream says it holds."""
    is_old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise _pickled(path)
    return math.prod(shape) * dtype.itemsize


def _npy(path: Path) -> Vectors:
    with path.open("rb") as stream:
        _header(stream, path)
    return None, np.load(path, mmap_mode="r", allow_pickle=False)


def _npz(path: Path) -> Vectors:
    arrays = {}
    with open_zip(path, str(path), limits.VECTOR_BYTES) as archive:
        if any(name.endswith(".pkl") for name in archive.namelist()):
            raise _pickled(path)
        for entry in archive.infolist():
            if entry.filename.endswith(".npy"):
                with archive.open(entry) as stream:
                    if _header(stream, path) > entry.file_size:
                        raise ValueError(f"{entry.filename} is shorter than its header says")
                    stream.seek(0)
                    arrays[entry.filename[:-4]] = npy.read_array(stream, allow_pickle=False)
    lists = {k: a for k, a in arrays.items() if a.ndim == 1 and a.dtype.kind in "US"}
    matrix = arrays[_the_matrix(path, [k for k, a in arrays.items() if a.ndim == 2])]
    name = _the_words(list(lists))
    if name is None:
        return None, matrix
    return [w.decode() if isinstance(w, bytes) else w for w in lists[name].tolist()], matrix


def _safetensors(path: Path) -> Vectors:
    from safetensors import SafetensorError, deserialize, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            slices = {key: file.get_slice(key) for key in file.keys()}  # noqa: SIM118
            name = _the_matrix(path, [k for k, s in slices.items() if len(s.get_shape()) == 2])
            if slices[name].get_dtype() != "BF16":
                return None, file.get_tensor(name)
        # NumPy has no bfloat16, which is the upper half of a float32.
        tensor = dict(deserialize(path.read_bytes()))[name]
    except (SafetensorError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from error
    halves = np.frombuffer(tensor["data"], "<u2").reshape(tensor["shape"])
    return None, (halves.astype(np.uint32) << 16).view(np.float32)


def _parquet(path: Path) -> Vectors:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        check_parquet(file.metadata, str(path), limits.VECTOR_BYTES)
        table = file.read()

    def columns(*tests: Any) -> list[str]:
        return [field.name for field in table.schema if any(test(field.type) for test in tests)]

    named = _the_words(columns(pa.types.is_string, pa.types.is_large_string))
    words = None if named is None else [word or "" for word in table[named].to_pylist()]
    if lists := columns(pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list):
        column = table[_the_matrix(path, lists)]
        widths = pc.list_value_length(column).fill_null(0).to_numpy()
        if len(set(widths)) > 1:
            row = int((widths != widths[0]).argmax())
            raise InputError(
                f"{path}, row {row + 1}: has {widths[row]} values, and row 1 has {widths[0]}. "
                "Give every row the same width."
            )
        return words, pc.list_flatten(column).to_numpy().reshape(len(table), -1)
    # Whole numbers beside floats are ids or labels, not dimensions.
    numeric = columns(pa.types.is_floating) or columns(pa.types.is_integer)
    if not numeric:
        raise InputError(f"{path}: has no numbers. Add a column of lists, or one a dimension.")
    return words, np.column_stack([table[name].to_numpy() for name in numeric])


def _the_matrix(path: Path, names: list[str]) -> str:
    chosen = names if len(names) == 1 else [n for n in names if column_key(n) in _VECTOR_NAMES]
    if len(chosen) != 1:
        found = f"several matrices ({', '.join(names[:6])})" if names else "no matrix"
        raise InputError(
            f"{path}: holds {found}. Save one of shape (rows, width), or call it 'vectors'."
        )
    return chosen[0]


def _the_words(names: list[str]) -> str | None:
    usual = (name for key in _WORD_NAMES for name in names if column_key(name) == key)
    return next(usual, names[0] if len(names) == 1 else None)


def _word2vec(path: Path, packed: bool) -> Vectors:
    with cast(IO[bytes], gzip.open(path) if packed else path.open("rb")) as stream:
        first = stream.readline(limits.CELL_CHARACTERS).removeprefix(b"\xef\xbb\xbf")
        size = path.stat().st_size
        room = min(
            limits.VECTOR_BYTES,
            max(limits.SMALL_BYTES, size * limits.PACKING_RATIO) if packed else size,
        )
        if not re.fullmatch(rb"\s*\d{1,12}\s+\d{1,12}\s*", first):
            return _text_vectors(path, stream, first, None, room)
        rows, width = map(int, first.split())
        if 2 * rows * width > room:
            raise InputError(
                f"{path}: its first line promises {rows:,} vectors of {width:,} values, more than "
                "the file or the limit allows. Copy it again, or use fewer words."
            )
        after = stream.tell()
        sample = stream.read(200 + 4 * width).lstrip().partition(b" ")[2][: 4 * width]
        stream.seek(after)
        if re.match(rb"[-+.\deE ]+(\r?\n|$)|[\t -~]{12}|(?i:nan|-?inf)\s", sample) or not sample:
            return _text_vectors(path, stream, b"", rows, room)
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load_word2vec_format(
        str(path.resolve()), binary=True, unicode_errors="replace"
    )
    count = len(loaded.key_to_index)
    return list(loaded.index_to_key[:count]), loaded.vectors[:count]


def _text_vectors(
    path: Path, stream: IO[bytes], first: bytes, promised: int | None, room: int
) -> Vectors:
    """Not through gensim, which can name no line, and stops at GloVe's words with spaces."""
    words, vectors, width = [], [], 0
    number = 0 if promised is None else 1
    while line := first or stream.readline(limits.CELL_CHARACTERS):
        first, number, room = b"", number + 1, room - len(line)
        if room < 0 or number > limits.ROWS:
            raise InputError(f"{path}: unpacks past the limits on size. Use fewer words.")
        if not (parts := line.split()):
            continue
        width = width or len(parts) - 1
        try:
            if not 0 < width < len(parts) or (
                len(parts) > width + 1 and _is_number(parts[-width - 1])
            ):
                raise ValueError
            vectors.append(np.array(parts[-width:], dtype=np.float32))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: not a word and {width or 'some'} numbers with spaces "
                f"between them. Vectors come as {_FORMATS}."
            ) from None
        words.append(b" ".join(parts[:-width]).decode(errors="replace"))
    if promised is not None and promised != len(words):
        raise InputError(
            f"{path}: its first line promises {promised:,} vectors, and it holds {len(words):,}. "
            "Copy it again, or mend that line."
        )
    # numpy.savetxt writes no words, and its first dimension must not be taken for them.
    if words and all(_is_number(word.encode()) and not word.isdigit() for word in words):
        return None, np.column_stack([np.array(words, dtype=np.float32), vectors])
    return words, np.array(vectors)


def _is_number(text: bytes) -> bool:
    return bool(re.fullmatch(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text))
