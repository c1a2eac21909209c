"""The maps between a run's spaces, their controls, and the mixed spaces that judge them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.evaluation.splits import sample
from linmap_core.maps import Map, fit_all_pairs, shuffled_maps
from linmap_core.spaces import Array, Embeddings, mapped_name
from linmap_core.tasks.coref.mentions import stories
from linmap_core.tasks.coref.run_data import RunData

# A control needs no more than this many rows to show what chance gives.
_MOST_SHUFFLED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class FittedMap:
    """
    rows: the items that it was fitted on. There are none if it comes from an earlier study.
    is_left_out: whether the study keeps no weights, and fits it again on its train items.
    """

    source: str
    target: str
    map: Map
    rows: Array
    is_left_out: bool = False

    @property
    def name(self) -> str:
        return mapped_name(self.source, self.target, self.map.method)

    def shuffled(self, source: Embeddings, target: Embeddings, seed: int) -> list[Map]:
        """The same map fitted on items paired at random, once for each draw of its control."""
        rows = sample(self.rows, _MOST_SHUFFLED_ROWS, seed)
        return shuffled_maps(self.map, source.vectors[rows], target.vectors[rows], seed)


def fit_maps(data: RunData, spaces: Mapping[str, Embeddings]) -> list[FittedMap]:
    """A map of each method from every space into every other."""
    items, options, holds_out = data.items, data.options, data.options.rules.holds_out
    rows = np.flatnonzero(items["split"] == "train" if holds_out else items["scored"])
    if len(spaces) < 2:
        return []
    if len(rows) < 2:
        warn("There are no training mentions, so no map was fitted.")
        return []
    groups = items["group"].to_numpy()[rows]
    maps = fit_all_pairs(spaces, rows, options.maps, tuned=options.rules.tunes, groups=groups)
    return [
        FittedMap(source, target, fitted, rows, is_left_out=options.compact and holds_out)
        for (source, target, _), fitted in maps.items()
    ]


def mixed_vectors(fitted: Map, source: Array, target: Array, is_mapped: Array) -> Array:
    """The source's vectors through the map where `is_mapped`, and elsewhere the target's."""
    vectors = np.array(fitted.prepare_target_unchecked(target))
    vectors[is_mapped] = fitted.transform_unchecked(source[is_mapped])
    return vectors


def mapped_half(items: pd.DataFrame, seed: int) -> Array:
    """Whether a mixed space maps each mention: half of each story's documents, drawn by `seed`."""
    mapped = np.zeros(len(items), bool)
    for rows in items.groupby(items["split"].mask(items["scored"], "scored")).indices.values():
        part = items.iloc[rows]
        unit = pd.factorize(part["doc_id"], sort=True)[0]
        within = "cluster" in part and part.groupby("cluster")["doc_id"].nunique().max() == 1
        if within or not unit.any():
            unit = part.groupby(["doc_id", "start", "end"]).ngroup().to_numpy()
            if part["scored"].all():
                warn("No cluster spans two documents, so mixed spaces map half of the mentions.")
        story = stories(part)[np.unique(unit, return_index=True)[1]]
        order = np.lexsort((np.random.default_rng(seed).random(len(story)), story))
        mapped[rows] = np.argsort(order)[unit] % 2 == 0
    return mapped
