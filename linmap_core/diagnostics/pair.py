"""Two of a study's spaces, cut into rows to fit on and rows to judge on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import sample, split_by_group
from linmap_core.maps import make_map
from linmap_core.maps.steps import fit_steps
from linmap_core.spaces import Array
from linmap_core.study import Result, Study
from linmap_core.study.views import Items

if TYPE_CHECKING:
    from linmap_core.maps import Map

MOST_TRAIN = 20_000
MOST_TEST = 2000
FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class SplitSpace:
    """One space's prepared vectors."""

    name: str
    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class SpacePair:
    """A source and a target, split alike.

    test_rows: the positions of the held-out rows among the study's items.
    map_names: the study's own maps by (source, target, method), where they still apply.
    sampled: whether the study has more rows than are used here.
    """

    study: Study
    source: SplitSpace
    target: SplitSpace
    test_rows: Array
    train_groups: Array | None
    test_groups: Array | None
    map_names: Mapping[tuple[str, str, str], str]
    sampled: bool

    def reversed(self) -> "SpacePair":
        return replace(self, source=self.target, target=self.source)

    def fit(self, method: str, rows: Array | None = None) -> "Map":
        """A map between the prepared vectors.

        It is the study's own if there is one, and else is tuned anew on the training rows. With
        `rows`, it is tuned anew on those among them.
        """
        name = self.map_names.get((self.source.name, self.target.name, method))
        with within(notes=[]):
            if name and rows is None:
                judged = self.study.judged_map(name)
                params: dict[str, Any] = judged.fitted_params() | {"steps": ()}
                return make_map(method, **params).restore(judged.state(), None, None)
            some = slice(None) if rows is None else rows
            groups = None if self.train_groups is None else self.train_groups[some]
            return make_map(method).fit(self.source.train[some], self.target.train[some], groups)

    def held_out(self, fitted: "Map") -> tuple[Array, Array]:
        """The held-out rows as the map gives them, and the target's that they should match."""
        mapped = fitted.transform_unchecked(self.source.test)
        return mapped, fitted.prepare_target_unchecked(self.target.test)


def scores_the_fit(study: Study) -> bool:
    """Whether the study's own scores are those of its maps' fit on held-out rows."""
    return study.headline == "r2" and study.rules.holds_out


def spaces_of(study: Study, result: Result) -> tuple[str, str]:
    """The keys in `study.embeddings` of a result's source and target."""
    joined = study.maps.get(result.space_name, result)
    return joined.source, joined.target


def space_pairs(study: Study) -> list[tuple[str, str]]:
    """The (source, target) pairs that can be examined: the leader's, then the best results'."""
    leader = study.leader("mapped")
    mapped = [result for result in study.results if result.kind == "mapped" and result.source]
    best_first = sorted(mapped, key=lambda result: -result.scores.get(study.headline, 0))
    opening = [leader] if leader and leader.source else mapped[:1]
    names = list(study.embeddings)
    pairs = [
        *(spaces_of(study, result) for result in (*opening, *best_first)),
        *((record.source, record.target) for record in study.maps.values()),
        *((source, target) for source in names for target in names),
    ]
    return [(a, b) for a, b in dict.fromkeys(pairs) if a != b and a in names and b in names]


def pair_of(study: Study, source: str, target: str, step: str | None = None) -> SpacePair:
    """Two of the study's spaces, prepared by its maps' steps and then by `step`."""
    items = Items.of(study)
    train, test, groups = study.rows("train"), study.rows("test"), items.groups
    fewest = 2 if scores_the_fit(study) else FEWEST_ROWS
    has_split = min(len(train), len(test)) >= fewest
    if not has_split:
        train, test = _split(len(items.frame), groups)
    between = {
        name: r for name, r in study.maps.items() if {r.source, r.target} == {source, target}
    }
    steps_of = {name: tuple(record.params.get("steps", ())) for name, record in between.items()}
    steps = next(iter(steps_of.values()), ()) + ((step,) if step else ())
    map_names = {}
    # Under the paper protocol nothing was tuned, and the maps may have seen the test rows.
    if has_split and study.rules.holds_out:
        map_names = {
            (record.source, record.target, record.method): name
            for name, record in between.items()
            if steps_of[name] == steps
        }
    all_rows = len(train) + len(test)
    train = sample(train, MOST_TRAIN)
    test = test if scores_the_fit(study) else sample(test, MOST_TEST)

    def split(space: str) -> SplitSpace:
        vectors = study.embeddings[space].vectors
        if steps and map_names:
            (first, _, _), name = next(iter(map_names.items()))
            with within(notes=[]):
                judged = study.judged_map(name)
            prepare = judged.source_steps_ if space == first else judged.target_steps_
        else:
            prepare = fit_steps(steps, vectors[train])
        return SplitSpace(space, prepare(vectors[train]), prepare(vectors[test]))

    return SpacePair(
        study,
        split(source),
        split(target),
        test,
        None if groups is None else groups[train],
        None if groups is None else groups[test],
        map_names,
        sampled=len(train) + len(test) < all_rows,
    )


def _split(count: int, groups: Array | None) -> tuple[Array, Array]:
    if count < 5 * FEWEST_ROWS:
        raise InputError(
            f"This study has {count} items, too few to fit a map and hold some out. Run it on at "
            f"least {5 * FEWEST_ROWS}."
        )
    keys = range(count) if groups is None or len(set(groups)) < 5 * FEWEST_ROWS else groups
    with within(notes=[]):
        splits = split_by_group(keys, shares={"train": 0.8, "test": 0.2})
    return np.flatnonzero(splits == "train"), np.flatnonzero(splits == "test")
