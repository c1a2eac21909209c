"""The maps between a run's spaces, their controls, and the mixed spaces that judge them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import cast

import numpy as np
import pandas as pd

from linmap_core.context import current, track, warn
from linmap_core.encoders import encode_words
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import sample
from linmap_core.maps import Map, SharedMap, fit_all_pairs, shuffled_maps
from linmap_core.spaces import Array, Embeddings, Space, mapped_name
from linmap_core.tasks.coref.clustering.halves import Halves
from linmap_core.tasks.coref.mentions import stories
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.run_data import RunData
from linmap_core.tasks.extension import stored_spaces

# A control needs no more than this many rows to show what chance gives.
_MOST_SHUFFLED_ROWS = 20_000
# Spaces with nothing in common would otherwise have their noise raised without bound.
_LEAST_AGREEMENT = 0.25


@dataclass(frozen=True, eq=False)
class FittedMap:
    """A map between two of a run's spaces.

    rows: the items on which, or on whose texts, it was fitted. An earlier study's map has none.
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


def fit_maps(
    data: RunData, spaces: Mapping[str, Embeddings], models: Mapping[str, str]
) -> list[FittedMap]:
    """A map of each method from every space into every other.

    `models` has the model behind each space that has one. A shared map between two of those is
    fitted on the training words, and every other map on the train mentions.
    """
    items, options, holds_out = data.items, data.options, data.options.rules.holds_out
    rows = np.flatnonzero(items["split"] == "train" if holds_out else items["scored"])
    if len(spaces) < 2:
        return []
    if len(rows) < 2:
        warn("There are no training mentions, so no map was fitted.")
        return []
    words = _words_by_space(data, spaces, models)
    groups, is_left_out = items["group"].to_numpy()[rows], options.compact and holds_out
    fitted = []
    for method in options.maps:
        if method == "shared":
            fitted += _shared_maps(spaces, words, rows, options)
            continue
        maps = fit_all_pairs(spaces, rows, [method], tuned=options.rules.tunes, groups=groups)
        fitted += [FittedMap(a, b, one, rows, is_left_out) for (a, b, _), one in maps.items()]
    return fitted


def _words_by_space(
    data: RunData, spaces: Mapping[str, Embeddings], models: Mapping[str, str]
) -> dict[str, Embeddings]:
    """The training words' vectors. A study is too small for them, so a stored model reads too."""
    words = {}
    for name, model in models.items():
        try:
            if data.reads_words(model):
                chunks = [chunk.vectors for chunk in encode_words(model, data.words)]
                words[name] = replace(spaces[name], vectors=np.vstack(chunks))
        except InputError:
            if name not in stored_spaces():
                raise
            warn(
                f"The model behind {name} is not here as it was, so its new shared maps were "
                "fitted on the train mentions and not on all training words. Name it in --models."
            )
    return words


def _shared_maps(
    spaces: Mapping[str, Embeddings],
    words: Mapping[str, Embeddings],
    rows: Array,
    options: CorefOptions,
) -> list[FittedMap]:
    """One shared space for each two spaces, which serves both directions."""
    fitted, extended = {}, current().extended
    for a, b in track("Fitting shared spaces", list(combinations(spaces, 2))):
        if a in words and b in words:
            shared = SharedMap().fit(words[a], words[b])
        elif extended and (name := mapped_name(a, b, "shared")) in extended.maps:
            shared = cast(SharedMap, deepcopy(extended.judged_map(name)))
        else:
            shared = SharedMap().fit(spaces[a][rows], spaces[b][rows])
        # A study has no words to fit this map on again, so even a compact one keeps the weights.
        if options.compact:
            shared = _halved(shared)
        fitted[a, b] = FittedMap(a, b, shared, rows)
        fitted[b, a] = FittedMap(b, a, shared.swapped(), rows)
    return [fitted[ends] for ends in permutations(spaces, 2)]


def _halved(fitted: SharedMap) -> SharedMap:
    """With its weights rounded as `--compact` rounds vectors, before anything is scored."""
    for key in ("weights", "target_weights"):
        weights = fitted.arrays_[key]
        as_one_vector = Embeddings(Space(key), weights.reshape(1, -1))
        fitted.arrays_[key] = as_one_vector.halved().vectors.reshape(weights.shape)
    return fitted


def halves_of(fitted: Map, is_mapped: Array) -> Halves | None:
    """How a mixed space corrects its cosines: by 1 / √ρ across the halves of a shared space."""
    if not isinstance(fitted, SharedMap):
        return None
    return Halves(is_mapped, max(fitted.agreement_, _LEAST_AGREEMENT) ** -0.5)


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
        stays_in_documents = (
            "cluster" in part and part.groupby("cluster")["doc_id"].nunique().max() == 1
        )
        if stays_in_documents or part["doc_id"].nunique() == 1:
            unit = part.groupby(["doc_id", "start", "end"]).ngroup().to_numpy()
            if part["scored"].all():
                warn("No cluster spans two documents, so mixed spaces map half of the mentions.")
        story = stories(part)[np.unique(unit, return_index=True)[1]]
        order = np.lexsort((np.random.default_rng(seed).random(len(story)), story))
        mapped[rows] = np.argsort(order)[unit] % 2 == 0
    return mapped
