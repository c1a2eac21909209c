"""Choose the constants of the learned correspondences, on languages that no result is given for.

Each constant in turn takes the value with the least cross-validated log loss of `ed-sc`, averaged
over six pairs of IE-CoR from outside Indo-Iranic. The search starts from the middle of each range,
so that it owes nothing to the values in the code.

Usage: python benchmarks/cognates_constants.py
"""

import warnings
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from linmap_core.errors import LinmapWarning
from linmap_core.evaluation.protocols import HELD_OUT
from linmap_core.tasks.cognates import correspondences
from linmap_core.tasks.cognates.classifiers import classifier
from linmap_core.tasks.cognates.features import build_features
from linmap_core.tasks.cognates.folds import Folds, make_folds
from linmap_core.tasks.cognates.networks import EARLY_STOPPING
from linmap_core.tasks.cognates.pairs import build_pairs
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list

PAIRS = ("spa,ita", "fra,ron", "deu,swe", "eng,nld", "pol,rus", "lit,lav")
RANGES: dict[str, tuple[float, ...]] = {
    "rounds": (1, 2, 4),
    "prior_count": (0.1, 0.3, 1.0, 3.0, 10.0),
    "prior_gap": (0.05, 0.1, 0.2, 0.4, 0.7),
    "steepness": (0.25, 0.5, 1.0, 1.5, 2.5),
    "letters_apart": (1.0, 2.0, 3.0, 5.0, 8.0),
    "decay": (0.3, 0.5, 0.7, 0.8, 0.9),
}


@cache
def pairs_and_folds(languages: str) -> tuple[pd.DataFrame, Folds]:
    word_list = read_word_list("iecor", languages.split(","))
    pairs = build_pairs(word_list, choose_lexicons(word_list))
    return pairs, make_folds(pairs, HELD_OUT, seed=0)


def loss_on(languages: str) -> float:
    pairs, folds = pairs_and_folds(languages)
    features = build_features(pairs, folds, [], {"sc"}, HELD_OUT, EARLY_STOPPING)
    fit, probabilities = classifier("logistic", EARLY_STOPPING), np.zeros(len(pairs))
    for fold in folds.folds:
        fitted = fit(features.table("ed-sc", fold).to_numpy(float), folds.labels, fold)
        probabilities[fold.test] = fitted.values[fold.test]
    return float(log_loss(folds.labels, probabilities))


@cache
def mean_loss(**constants: float) -> float:
    with patch.object(correspondences, "CONSTANTS", correspondences.Constants(**constants)):
        return float(np.mean([loss_on(languages) for languages in PAIRS]))


def main() -> None:
    warnings.simplefilter("ignore", LinmapWarning)
    best, before = {name: values[len(values) // 2] for name, values in RANGES.items()}, None
    while best != before:
        before = dict(best)
        for name, values in RANGES.items():
            losses = {value: mean_loss(**best | {name: value}) for value in values}
            best[name] = min(losses, key=losses.__getitem__)
            print(name, ", ".join(f"{v}: {loss:.4f}" for v, loss in losses.items()), flush=True)
    print(f"Chosen: {best}, log loss {mean_loss(**best):.4f}")
    print(f"In the code: {correspondences.CONSTANTS}")


if __name__ == "__main__":
    main()
