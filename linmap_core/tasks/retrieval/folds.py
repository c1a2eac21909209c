"""Maps fitted in folds, so that no document is searched through a map that saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from linmap_core.maps import make_map
from linmap_core.maps.rows import ReusedRows
from linmap_core.spaces import Array, unit
from linmap_core.tasks.retrieval.search import Dense, Shard, UnitRows
from linmap_core.tasks.retrieval.sides import Side
from linmap_core.tasks.retrieval.views import INDEX

if TYPE_CHECKING:
    from linmap_core.maps.base import Map

_MOST_ROWS_MATCHED = 500


@dataclass(frozen=True, eq=False)
class Folds:
    """The documents that each fold's map is fitted on, and each document's fold."""

    training: Sequence[Array]
    fold_of: Array

    @classmethod
    def of(cls, order: Array, groups: Array, pairs: int) -> Self:
        """Each map sees `pairs` documents of `order`, which must hold more than that.

        The first map sees the first of them, and serves all other documents. Those that it saw
        are dealt among as few further maps as can be. Repeats, by `groups`, share a fold.
        """
        first, spare = order[:pairs], order[pairs:]
        training, fold_of = [np.sort(first)], np.zeros(len(groups), int)
        for held_out in np.array_split(first, ceil(pairs / len(spare))):
            fold_of[np.isin(groups, groups[held_out])] = len(training)
            training.append(np.sort(np.r_[spare, first[~np.isin(first, held_out)]][:pairs]))
        return cls(training, fold_of)


@dataclass(frozen=True)
class Recipe:
    """What a map converts, and its method with any parameters that differ from the defaults."""

    way: str
    method: str
    params: Mapping[str, Any] = field(default_factory=dict)

    def ends(self, old: Any, new: Any) -> tuple[Any, Any]:
        """The map's source and its target."""
        return (old, new) if self.way == INDEX else (new, old)

    def shard(self, fitted: "Map", queries: Array, index: UnitRows, positions: Array) -> Shard:
        """The new model's `queries` against these documents of the old `index`."""
        for_index, for_queries = self.ends(
            fitted.transform_unchecked, fitted.prepare_target_unchecked
        )
        documents = UnitRows(index.vectors, for_index, index.only(positions).rows)
        return Shard(UnitRows(queries, for_queries), documents, positions)


@dataclass(frozen=True, eq=False)
class FoldedMap:
    """One map for each of the `folds`, all by one `recipe`."""

    recipe: Recipe
    folds: Folds
    maps: Sequence["Map"]
    old: Side
    new: Side

    def in_sample(self) -> Dense:
        """The search of the documents that both models embedded."""
        return self._system(UnitRows(self.old.documents.vectors), self.folds.fold_of)

    def in_whole_index(self, sampled: Array) -> Dense | None:
        """The search of all the old vectors, among which the sample lies at `sampled`."""
        if self.old.whole is None:
            return None
        index = self.old.whole
        fold_of = np.zeros(len(index), int)
        fold_of[sampled] = self.folds.fold_of
        return self._system(index, fold_of)

    def lead_over_shuffled(self) -> float:
        """How much nearer held-out vectors land to their own partners than to others' partners.

        It is in standard errors, so shuffled pairs give about 0.
        """
        source, target = self.recipe.ends(self.old.documents.vectors, self.new.documents.vectors)
        total, variance = 0.0, 0.0
        for fold, fitted in enumerate(self.maps):
            rows = np.flatnonzero(self.folds.fold_of == fold)[:_MOST_ROWS_MATCHED]
            mapped = fitted.transform_unchecked(np.asarray(source[rows], "f4"))
            true = fitted.prepare_target_unchecked(np.asarray(target[rows], "f4"))
            cosines = unit(mapped - mapped.mean(axis=0)) @ unit(true - true.mean(axis=0)).T
            total += float(np.trace(cosines) - len(rows) * cosines.mean())
            variance += float(len(rows) * cosines.var())
        return total / variance**0.5 if variance else 0.0

    def _system(self, index: UnitRows, fold_of: Array) -> Dense:
        queries = self.new.queries.vectors
        return Dense(
            [
                self.recipe.shard(fitted, queries, index, np.flatnonzero(fold_of == fold))
                for fold, fitted in enumerate(self.maps)
            ]
        )


def fit_in_folds(recipes: Sequence[Recipe], folds: Folds, old: Side, new: Side) -> list[FoldedMap]:
    """The recipes share each fold's decompositions. Only the first fold tunes its parameters."""
    maps: list[list[Map]] = [[] for _ in recipes]
    for rows in folds.training:
        pair = ReusedRows(old.documents[rows]), ReusedRows(new.documents[rows])
        for recipe, earlier in zip(recipes, maps, strict=True):
            params = earlier[0].fitted_params() if earlier else recipe.params
            source, target = recipe.ends(*pair)
            earlier += make_map(recipe.method, **params).fit_many(source, [target], factored=True)
    return [
        FoldedMap(recipe, folds, fitted, old, new)
        for recipe, fitted in zip(recipes, maps, strict=True)
    ]
