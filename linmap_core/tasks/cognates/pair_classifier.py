"""The classifier that a study keeps for new pairs. It needs no model, and no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.cognates.alignment import GAP
from linmap_core.tasks.cognates.correspondences import LEVELS, CodedPairs, Correspondences
from linmap_core.tasks.cognates.feature_sets import system_name
from linmap_core.tasks.cognates.features import correspondence_learner, distance_blocks
from linmap_core.tasks.cognates.folds import Folds

KEPT_SET = "ed-sc"
KEPT_SYSTEM = system_name(KEPT_SET, "logistic")


@dataclass(frozen=True, eq=False)
class PairClassifier:
    """A logistic regression on `KEPT_SET`, fitted on all of a study's pairs.

    Its methods take pairs as `build_pairs` makes them. `weights` are those of unscaled features.
    """

    correspondences: Mapping[str, Correspondences]
    mean: Array
    weights: Array
    intercept: float
    threshold: float

    @classmethod
    def fit(cls, pairs: pd.DataFrame, folds: Folds) -> Self:
        """The regression learns from out-of-fold correspondences, as new pairs will have."""
        # Judging a typed pair should not wait for scikit-learn's import.
        from linmap_core.tasks.cognates.classifiers import (
            fit_regression,
            probability_cut,
            standardised,
        )

        learn, labels = correspondence_learner(pairs), folds.labels
        held_out = [learn(folds.without([part]))[folds.parts == part] for part in set(folds.parts)]
        x = pd.concat([*distance_blocks(pairs).values(), pd.concat(held_out).sort_index()], axis=1)
        z, mean, spread = standardised(x.to_numpy(), np.ones(len(x), bool))
        weights, intercept = fit_regression(z, labels)
        learned = {at: Correspondences.learn(CodedPairs.of(pairs, at)[labels]) for at in LEVELS}
        threshold = probability_cut(labels, z @ weights + intercept)
        return cls(learned, mean, weights / spread, intercept, threshold)

    @classmethod
    def of(cls, study: Study) -> Self:
        learned = {level: Correspondences.restore(study.arrays, level) for level in LEVELS}
        mean, weights, offsets = (
            study.arrays[f"verdict.{n}"] for n in ("mean", "weights", "offsets")
        )
        return cls(learned, mean, weights, *offsets.tolist())

    def state(self) -> dict[str, Array]:
        """What `of` reads from a study's arrays."""
        state = {"verdict.mean": self.mean, "verdict.weights": self.weights}
        state["verdict.offsets"] = np.array([self.intercept, self.threshold])
        for level, learned in self.correspondences.items():
            state |= learned.state(level)
        return state

    def features(self, pairs: pd.DataFrame) -> pd.DataFrame:
        found = pd.concat(distance_blocks(pairs).values(), axis=1)
        for level, learned in self.correspondences.items():
            wider, coded = learned.covering(CodedPairs.of(pairs, level))
            found = found.assign(**wider.features(coded))
        return found

    def contributions(self, features: pd.DataFrame) -> pd.DataFrame:
        """Each feature's share of the logit, against the average pair."""
        return (features - self.mean) * self.weights

    def probabilities(self, features: pd.DataFrame) -> Array:
        logits = self.contributions(features).to_numpy().sum(axis=1) + self.intercept
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))

    def aligned(self, pair: pd.DataFrame) -> pd.DataFrame:
        """One pair's sounds `a` and `b` (empty for a gap), their `log_odds`, and times `seen`."""
        learned, coded = self.correspondences["sound"].covering(CodedPairs.of(pair, "sound"))
        columns, odds = learned.align(coded)
        rows = [
            (
                "" if i == GAP else learned.a[i],
                "" if j == GAP else learned.b[j],
                learned.counts[i, j],
            )
            for _, i, j in columns
        ]
        return (
            pd.DataFrame(rows, columns=["a", "b", "seen"])
            .astype({"seen": int})
            .assign(log_odds=odds)
        )

    def regular_correspondences(self) -> pd.DataFrame:
        """The unlike sounds that the study's cognates pair at least twice, commonest first."""
        learned = self.correspondences["sound"]
        odds = learned.log_odds("sound")
        rows = [
            (learned.a[i], learned.b[j], int(learned.counts[i, j]), odds[i, j])
            for i, j in np.argwhere(learned.counts[:-1, :-1] >= 2)
            if learned.a[i] != learned.b[j]
        ]
        table = pd.DataFrame(rows, columns=["a", "b", "seen", "log_odds"])
        return table.sort_values("seen", ascending=False, ignore_index=True)
