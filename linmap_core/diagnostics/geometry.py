"""The shape of a map, and of the spaces that it joins."""

from dataclasses import dataclass

import numpy as np

from linmap_core.context import within
from linmap_core.diagnostics.fit import Target
from linmap_core.diagnostics.pair import SpacePair
from linmap_core.maps import LinearMap, Map, RidgeMap
from linmap_core.spaces import Array, cosines, unit


@dataclass(frozen=True, eq=False)
class Anisotropy:
    """How unevenly a space uses its directions.

    mean_cosine: between two different rows. It is 0 when directions are spread evenly.
    spectrum: each principal axis's share of the variance, falling.
    """

    mean_cosine: float
    spectrum: Array

    @property
    def dimensions(self) -> float:
        """The participation ratio: how many equal axes would give as uneven a spectrum."""
        return float(1 / (self.spectrum**2).sum())


@dataclass(frozen=True, eq=False)
class Geometry:
    singular_values: Array
    from_rotation: float
    one_way_r2: float
    round_trip_r2: float
    round_trip_cosine: float
    spaces: dict[str, Anisotropy]


def geometry(pair: SpacePair, method: str) -> Geometry:
    """The shape of the pair's map, and what is left after mapping there and back."""
    there = pair.fit(method)
    mapped, true = pair.held_out(there)
    back: Map
    with within(notes=[]):
        if there.moves_target:
            # The map of the reversed pair starts from the target, and not from the shared space.
            back = RidgeMap().fit(there.transform_unchecked(pair.source.train), pair.source.train)
        else:
            back = pair.reversed().fit(method)
        if not isinstance(there, LinearMap):
            # Its shape is that of the nearest linear map.
            outputs = there.transform_unchecked(pair.source.train)
            there = RidgeMap(alpha=0).fit(pair.source.train, outputs)
    returned = back.transform_unchecked(mapped)
    values = np.linalg.svd(there.weights_.astype(np.float64), compute_uv=False)
    return Geometry(
        values,
        distance_from_rotation(values),
        Target(true).r2(mapped),
        Target(pair.source.test).r2(returned),
        float(cosines(returned, pair.source.test).mean()),
        {space.name: anisotropy(space.test) for space in (pair.source, pair.target)},
    )


def distance_from_rotation(singular_values: Array) -> float:
    """min ‖W − cQ‖ / ‖W‖ over rotations Q and factors c: 0 for a scaled rotation, at most 1."""
    values = np.asarray(singular_values, np.float64)
    return float(np.linalg.norm(values - values.mean()) / (np.linalg.norm(values) or np.nan))


def anisotropy(vectors: Array) -> Anisotropy:
    directions, rows = unit(vectors.astype(np.float64)), len(vectors)
    between = (directions.sum(axis=0) ** 2).sum() - (directions**2).sum()
    x = vectors - vectors.mean(axis=0, dtype=np.float64)
    variance = np.linalg.eigvalsh(x @ x.T if rows < x.shape[1] else x.T @ x)[::-1][: rows - 1]
    spectrum = np.maximum(variance, 0) / (variance.sum() or np.nan)
    return Anisotropy(float(between / (rows * (rows - 1))), spectrum)
