"""Held-out scores for every map and its baselines, and the pairs that the shared pages plot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linmap_core.context import track, within
from linmap_core.diagnostics.fit import Target
from linmap_core.diagnostics.methods import mean_name, unmapped_name
from linmap_core.evaluation.resampling import Resamples
from linmap_core.evaluation.splits import random_pairs
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps import Map, make_map, shuffled_maps
from linmap_core.spaces import Array, mapped_name
from linmap_core.study import Result
from linmap_core.study.results import random_control
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.compare.options import CompareOptions

Maps = Mapping[tuple[str, str, str], Map]
PAIRS_NOTE = (
    "A true pair is a mapped held-out row and its own target. A random pair is two different "
    "held-out rows."
)
# Shuffled pairs hold nothing to learn, so more of them would only cost time.
MOST_CONTROL_ROWS = 250
_MOST_PAIRS = 2000


@dataclass(frozen=True, eq=False)
class PreparedSpace:
    """What scoring needs of one space. All but `raw_test` have been through the run's steps.

    control: the training rows on which the shuffled control is fitted.
    mean: that of the training rows.
    """

    raw_test: Array
    test: Array
    control: Array
    mean: Array


class PairCosines:
    """Gathers the cosines of a sample of true pairs and of random pairs of held-out rows.

    positions: those of the held-out rows among the study's items.
    """

    def __init__(self, positions: Array, seed: int) -> None:
        random = np.random.default_rng(seed)
        true = random.permutation(len(positions))[:_MOST_PAIRS]
        others = random_pairs(len(positions), _MOST_PAIRS, random)
        self._first, self._second = np.vstack([np.column_stack([true, true]), others]).T
        self._pairs = pd.DataFrame(
            {
                "pair_type": np.repeat(["true pair", "random"], [len(true), len(others)]),
                "first": positions[self._first],
                "second": positions[self._second],
            }
        )
        self._cosines: dict[str, Array] = {}

    def add_map(self, name: str, mapped: Array, target: Array) -> None:
        """Both have rows of length 1."""
        self._cosines[name] = np.einsum("ij,ij->i", mapped[self._first], target[self._second])

    def add_space(self, name: str, directions: Array) -> None:
        """Within one space a true pair is a vector and itself, which shows nothing."""
        self.add_map(name, directions, directions)
        self._cosines[name][self._first == self._second] = np.nan

    def stored(self) -> dict[str, pd.DataFrame]:
        return JudgedPairs.made(self._pairs, self._cosines).stored()


def score_maps(
    maps: Maps,
    spaces: Mapping[str, PreparedSpace],
    resamples: Resamples,
    cosines: PairCosines,
    options: CompareOptions,
) -> list[Result]:
    """The maps, and then the baselines."""
    targets = {name: Target(space.test) for name, space in spaces.items()}
    results, baselines = [], []
    for name, target in targets.items():
        check_varied(f"{name} in the held-out rows", target.vectors)
        cosines.add_space(name, target.directions)
        fit = target.fit(np.tile(spaces[name].mean, (len(target.vectors), 1)), resamples)
        into = [mapped_name(*key) for key in maps if key[1] == name]
        mean = fit.result(mean_name(name), "baseline")
        baselines.append(replace(mean, method="mean", applies_to=into))
    ckas: dict[frozenset[str], float] = {}
    for source in track("Scoring", list(spaces)):
        x, others = spaces[source], [name for name in spaces if name != source]
        on_noise = {m: _tuned_on_noise(m, x, spaces[others[0]], options) for m in options.maps}
        for other in others:
            y, target, both = spaces[other], targets[other], frozenset((source, other))
            if both not in ckas:
                ckas[both] = targets[source].shape.cka(target.shape)
            names = {method: mapped_name(source, other, method) for method in options.maps}
            if x.test.shape == y.test.shape:
                fit = target.fit(x.test, resamples, ckas[both])
                unmapped = fit.result(unmapped_name(source, other), "baseline")
                baselines.append(replace(unmapped, method="no map", applies_to=[*names.values()]))
            for method, name in names.items():
                fitted = maps[source, other, method]
                true = _target_of(fitted, y.raw_test, target)
                fit = true.fit(fitted.transform_prepared(x.test), resamples)
                details = fitted.tuned_ | {"unmapped_cka": ckas[both]}
                results.append(fit.result(name, "mapped", (source, other, method), **details))
                cosines.add_map(name, fit.directions, true.directions)
                shuffled = shuffled_maps(on_noise[method], x.control, y.control, options.seed)
                baselines.append(_control(name, shuffled, x.test, target, resamples))
    return results + baselines


def _target_of(fitted: Map, vectors: Array, usual: Target) -> Target:
    """The rows that a map aims at: the `usual` ones, unless it moves the target's side too."""
    return Target(fitted.prepare_target_unchecked(vectors)) if fitted.moves_target else usual


def _tuned_on_noise(
    method: str, source: PreparedSpace, target: PreparedSpace, options: CompareOptions
) -> Map:
    """The control's parameters. Those tuned on true pairs would overfit noise, and flatter R².

    One fit serves all of a source's targets, since no shuffle differs from another in this respect.
    """
    order = np.random.default_rng(options.seed).permutation(len(target.control))
    with within(notes=[]):
        return make_map(method, tuned=options.rules.tunes).fit(
            source.control, target.control[order]
        )


def _control(
    name: str, shuffled: list[Map], source: Array, target: Target, resamples: Resamples
) -> Result:
    """The baseline of the map `name`: the median by R² of the maps fitted on shuffled pairs."""
    draws = [
        (_target_of(m, target.vectors, target), m.transform_unchecked(source)) for m in shuffled
    ]
    control = random_control(
        draws,
        score=lambda draw: draw[0].r2(draw[1]),
        result_of=lambda draw: (
            draw[0].fit(draw[1], resamples).result(f"{name}, shuffled", "baseline")
        ),
        applies_to=[name],
    )
    return replace(control, method="shuffled")
