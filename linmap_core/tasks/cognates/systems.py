"""Systems run through the folds: baselines, cosines, and each feature set with each classifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from linmap_core.context import track
from linmap_core.spaces import Array
from linmap_core.study.results import Kind
from linmap_core.tasks.cognates.classifiers import Fitted, classifier, cut, logistic
from linmap_core.tasks.cognates.cosines import Cosine
from linmap_core.tasks.cognates.feature_sets import system_name
from linmap_core.tasks.cognates.features import SPELLING, Features
from linmap_core.tasks.cognates.folds import Fold, Folds
from linmap_core.tasks.cognates.networks import Training
from linmap_core.tasks.cognates.views import ALL_POSITIVE, CHOSEN, SystemDetails

# Two baselines, and the feature that each one cuts.
EDIT_DISTANCES = {"edit-distance": SPELLING, "ipa-edit-distance": "IPA Levenshtein"}


@dataclass(frozen=True, eq=False)
class System:
    """A way to tell cognates, fitted in every fold.

    `fits` has each fold's model, with the mask of the pairs that it was tested on. The other fields
    are those of its `Result`.
    """

    name: str
    kind: Kind
    fits: list[tuple[Array, Fitted]]
    details: SystemDetails
    method: str = ""
    source: str = ""
    target: str = ""
    variant: str = ""

    def scores_and_cuts(self) -> tuple[Array, Array]:
        """Each pair's raw score and cut, from the model that tested it. Untested pairs have NaN."""
        scores, cuts = np.full((2, len(self.fits[0][0])), np.nan)
        for test, fitted in self.fits:
            scores[test], cuts[test] = fitted.values[test], fitted.threshold
        return scores, cuts

    @property
    def dev_losses(self) -> list[float]:
        return [fitted.dev_loss for _, fitted in self.fits]

    @property
    def threshold(self) -> float:
        """The median of the folds' cuts."""
        return float(np.median([fitted.threshold for _, fitted in self.fits]))


def baselines(pairs: pd.DataFrame, folds: Folds, features: Features) -> list[System]:
    y, distances = folds.labels, features.table("ed", folds.folds[0])

    def second_word(fold: Fold) -> Fitted:
        grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), lowercase=False)
        return logistic(grams.fit(pairs["second"][fold.train]).transform(pairs["second"]), y, fold)

    fitters: dict[str, Callable[[Fold], Fitted]] = {
        ALL_POSITIVE: lambda _: Fitted(np.ones(len(y)), 0.5),
        **{n: partial(cut, 1 - distances[f].to_numpy(), y) for n, f in EDIT_DISTANCES.items()},
        "second-word": second_word,
    }
    return [baseline(name, _through(folds.folds, fit)) for name, fit in fitters.items()]


def baseline(name: str, fits: list[tuple[Array, Fitted]]) -> System:
    return System(name, "baseline", fits, SystemDetails(), method=name)


def cut_cosines(cosines: list[Cosine], folds: Folds) -> list[System]:
    return [
        System(
            cosine.name,
            "mapped" if cosine.method else "native",
            _through(folds.folds, partial(cut, cosine.values.astype(float), folds.labels)),
            SystemDetails("cosine"),
            method=cosine.method,
            source=cosine.source,
            target=cosine.target,
            variant=cosine.level,
        )
        for cosine in cosines
    ]


def learned(
    pairs: pd.DataFrame,
    folds: Folds,
    features: Features,
    sets: Sequence[str],
    kinds: Sequence[str],
    training: Training,
    pair_specific: bool,
) -> list[System]:
    """A pair-specific system holds two models a fold, each trained and tested in one direction."""
    directions = [(pairs["direction"] == direction).to_numpy() for direction in (0, 1)]
    narrowed = [
        replace(fold, train=fold.train & rows, dev=fold.dev & rows, test=fold.test & rows)
        for fold, rows in product(folds.folds, directions)
    ]
    scopes = [False, True] if pair_specific else [False]
    systems = []
    for name, kind, specific in track("Training classifiers", list(product(sets, kinds, scopes))):
        fit = classifier(kind, training)
        fits = [
            (fold.test, fit(features.table(name, fold).to_numpy(float), folds.labels, fold))
            for fold in (narrowed if specific else folds.folds)
        ]
        details = SystemDetails("probability", name, kind, specific)
        systems.append(System(system_name(name, kind, specific), "learned", fits, details))
    return systems


def chosen_in_folds(systems: list[System]) -> list[System]:
    """In each fold, the bidirectional system with the least dev loss. No test pair has a say.

    The list is empty if there was nothing to choose.
    """
    candidates = [system for system in systems if not system.details.pair_specific]
    losses = np.array([system.dev_losses for system in candidates])
    if len(candidates) < 2 or np.isinf(losses).all():
        return []
    winners = [candidates[n] for n in losses.argmin(axis=0)]
    fits = [system.fits[fold] for fold, system in enumerate(winners)]
    details = SystemDetails("probability", chosen=[system.name for system in winners])
    return [System(CHOSEN, "learned", fits, details)]


def _through(folds: list[Fold], fit: Callable[[Fold], Fitted]) -> list[tuple[Array, Fitted]]:
    return [(fold.test, fit(fold)) for fold in folds]
