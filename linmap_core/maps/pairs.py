"""Many maps at once: between all ordered pairs of spaces, and on shuffled pairs of rows."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from linmap_core.context import track, within
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.files import cache_folder
from linmap_core.maps.registry import make_map
from linmap_core.maps.steps import chunks
from linmap_core.spaces import Array, Embeddings

if TYPE_CHECKING:
    from linmap_core.maps.base import Map, Vectors

IN_MEMORY_BYTES = 256 * 2**20


def fit_all_pairs(
    spaces: Mapping[str, Embeddings],
    rows: Array | Mapping[str, Array],
    methods: Sequence[str],
    *,
    tuned: bool = True,
    groups: Array | None = None,
    steps: Sequence[str] = (),
) -> dict[tuple[str, str, str], "Map"]:
    """A map of each method from every space into every other, keyed by (source, target, method).

    spaces: by name. Their vectors may be memory-mapped.
    rows: the positions of the training items, shape (items,). Where the spaces order their
        vectors differently, one such array for each name.
    tuned: False fixes the papers' parameters.
    groups: shape (items,). Tuning never splits a group.
    steps: what is done to both spaces before each map.
    """
    if len(spaces) < 2:
        return {}
    places = {name: rows[name] if isinstance(rows, Mapping) else rows for name in spaces}
    train = {name: _gather(spaces[name], places[name]) for name in spaces}
    params: dict[str, Any] = {"steps": tuple(steps)} if steps else {}
    fitted: dict[tuple[str, str, str], Map] = {}
    for method, source in track("Fitting maps", [(m, name) for m in methods for name in spaces]):
        others = [name for name in spaces if name != source]
        maps = make_map(method, tuned=tuned, **params).fit_many(
            train[source], [train[name] for name in others], groups
        )
        fitted |= {(source, name, method): m for name, m in zip(others, maps, strict=True)}
    return fitted


def shuffled_maps(fitted: "Map", source: "Vectors", target: "Vectors", seed: int) -> list["Map"]:
    """The random control of `fitted`: `CONTROL_DRAWS` maps on rows that each got another's target.

    They keep its tuned parameters. Tuned again on noise, ridge would shrink to one point, which is
    a weaker control. All share one decomposition of each side.
    """
    from linmap_core.maps.rows import ReusedRows

    rows = target if isinstance(target, ReusedRows) else ReusedRows(target)
    count, random = len(np.asarray(rows.vectors)), np.random.default_rng(seed)
    shuffles = [rows.shuffled(random.permutation(count)) for _ in range(CONTROL_DRAWS)]
    with within(notes=[]):
        blank = make_map(fitted.method, **fitted.fitted_params())
        return blank.fit_many(source, shuffles, factored=True)


def _gather(embeddings: Embeddings, rows: Array) -> Embeddings:
    """These rows, in memory if they are few, and else in a file that vanishes with them."""
    vectors = embeddings.vectors
    if len(rows) * vectors.shape[1] * vectors.dtype.itemsize <= IN_MEMORY_BYTES:
        return embeddings[rows]
    # The system's temporary folder may itself lie in memory.
    folder = cache_folder() if cache_folder().is_dir() else tempfile.gettempdir()
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            for some in chunks(len(rows)):
                file.write(vectors[rows[some]].tobytes())
            file.flush()
            on_disk = np.memmap(file, vectors.dtype, "r", shape=(len(rows), vectors.shape[1]))
    except OSError as error:
        raise InputError(
            f"{folder}: cannot hold the training rows ({error.strerror}). Free some space, or "
            "set LINMAP_CACHE to a larger disk."
        ) from error
    return replace(embeddings, vectors=on_disk)
