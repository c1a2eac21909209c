"""word2vec's binary files, and fastText's models."""

import re
import struct
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.batches import batched
from linmap_core.inputs.text import read_blocks
from linmap_core.inputs.vectors.arrays import of_matrix
from linmap_core.inputs.vectors.files import VectorFile, WordPart, of_words

FASTTEXT = struct.pack("<i", 793712314)
_WORD2VEC = re.compile(rb"\s*(\d{1,12}) +(\d{1,12}) *\r?\n")
_LONGEST_WORD = 2**16


def need_gensim(work: str) -> None:
    if not find_spec("gensim"):
        raise InputError(
            f"{work} needs gensim, which has no build for Python 3.14. Install linmap with Python "
            "3.11, 3.12 or 3.13."
        )


def is_word2vec(head: bytes) -> bool:
    """Whether a file is in word2vec's binary format, for which there is no agreed ending.

    About a tenth of the bytes of floats are control characters, which text hardly has.
    """
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1f]", head[:65536]))
    return bool(_WORD2VEC.match(head)) and 100 * controls > len(head[:65536])


def open_word2vec(path: Path, head: bytes) -> VectorFile:
    """Not through gensim, which can only load the whole file."""
    rows, width = map(int, head.split(maxsplit=2)[:2])

    def parts() -> Iterator[WordPart]:
        done = 0
        for part in batched(_entries(path, 4 * width), lambda entry: len(entry[1])):
            words, vectors = zip(*part, strict=True)
            matrix = np.frombuffer(b"".join(vectors), "<f4").reshape(len(part), width)
            yield done + 1 + np.arange(len(part)), list(words), matrix
            done += len(part)

    return of_words(str(path), "word2vec", width, rows, parts)


def open_fasttext(path: Path, head: bytes) -> VectorFile:
    """The vocabulary's vectors with their subwords, as in the model's .vec file."""
    need_gensim(f"Reading {path}")
    refusal = InputError(
        f"{path}: a fastText model that is supervised, quantised or cut short. Give its word "
        "vectors as a .vec file."
    )
    size = 0
    for block in read_blocks(path):
        size += len(block)
        limits.check_unpacked(path, size, limits.VECTOR_BYTES)
    try:
        width, buckets, entries, rows = struct.unpack_from("<8xi28xi20xii", head)
        limits.check_shape(path, rows, width)
        # gensim believes these counts, and never stops reading a vocabulary that is cut short.
        if entries != rows or not 0 < 4 * (rows + buckets) * width <= size:
            raise refusal
        from gensim.models.fasttext import load_facebook_vectors

        loaded = load_facebook_vectors(str(path.resolve()))
    except (struct.error, AssertionError, NotImplementedError, MemoryError) as error:
        raise refusal from error
    return of_matrix(str(path), loaded.vectors, words=list(loaded.index_to_key), format="word2vec")


def _entries(path: Path, size: int) -> Iterator[tuple[str, bytes]]:
    """Each word, and the `size` bytes of its vector."""
    rest = None
    for block in read_blocks(path):
        data = block.lstrip().partition(b"\n")[2] if rest is None else rest + block
        start = 0
        while (space := data.find(b" ", start)) >= 0 and space + 1 + size <= len(data):
            word = data[start:space].lstrip(b"\n").decode(errors="replace")
            start = space + 1 + size
            yield word, data[space + 1 : start]
        rest = data[start:]
        if len(rest) > size + _LONGEST_WORD:
            return
