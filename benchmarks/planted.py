"""Vectors with clusters planted in them, for timings that depend on size alone."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.runs import run_task

# Those of BERT-base, BERT-large, MiniLM and MPNet.
WIDTHS = (768, 1024, 384, 768)
_MEANINGS = 64


def planted_spaces(clusters: Array, widths: Sequence[int]) -> list[Array]:
    """Noisy linear views of one hidden space, in which a cluster's members lie together."""
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32)

    hidden = normal(clusters.max() + 1, _MEANINGS)[clusters] + 0.8 * normal(
        len(clusters), _MEANINGS
    )
    return [hidden @ normal(_MEANINGS, width) / 8 + normal(len(hidden), width) for width in widths]


def ecbplus_vectors(folder: Path, widths: Sequence[int]) -> dict[str, str]:
    """Files of planted vectors for ECB+'s mentions, by the names A, B and so on."""
    gold = pd.factorize(np.array([m.cluster for m in read_corpus("ecbplus").mentions]))[0]
    files = {name: str(folder / f"{name}.npy") for name in ascii_uppercase[: len(widths)]}
    for path, vectors in zip(files.values(), planted_spaces(gold, widths), strict=True):
        np.save(path, vectors)
    return files


@cache
def ecbplus_study(mentions: str = "event") -> Study:
    """ECB+'s own mentions and clusters, in 4 planted spaces and their 12 maps."""
    with TemporaryDirectory() as folder:
        files = ecbplus_vectors(Path(folder), WIDTHS)
        return run_task("coref", "ecbplus", vectors=files, mentions=mentions, maps=["ridge"])
