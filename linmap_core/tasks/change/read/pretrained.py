"""Pre-trained word vectors, a file for each period."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from linmap_core.encoders.word2vec import WordVectors
from linmap_core.errors import InputError
from linmap_core.inputs.join import word_rows
from linmap_core.inputs.vectors import Vectors, load_vectors
from linmap_core.spaces import Embeddings, Space, unit
from linmap_core.tasks.change.words import Spelling

# Unit vectors that differ by less differ by rounding.
_ROUNDING = 1e-6


def read_pretrained(
    files: Mapping[str, str], spelling: Spelling
) -> tuple[dict[str, WordVectors], Spelling]:
    """The spaces by period, and the spelling of their words.

    If any file has both Bank and bank, they are two words in all, so that one period's Bank is
    never compared with another's bank.
    """
    loaded = {period: load_vectors(path) for period, path in files.items()}
    for file in loaded.values():
        spelling = spelling.telling_apart(list(compress(file.keys or (), ~file.is_zero)))
    return {period: _space(period, file, spelling) for period, file in loaded.items()}, spelling


def _space(period: str, file: Vectors, spelling: Spelling) -> WordVectors:
    rows = word_rows(file, spelling)
    vectors = file.matrix[list(rows.values())]
    if np.ptp(unit(vectors), axis=0).max() < _ROUNDING:
        raise InputError(
            f"{file.origin}: the space is constant: all its vectors point the same way, so "
            "no word differs from another. Export the vectors again."
        )
    return WordVectors(list(rows), Embeddings(Space(period), vectors))
