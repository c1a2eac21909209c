"""LingPy's SCA distance on the pairs and folds of a held-out cognate study.

Usage: python benchmarks/cognates_sca.py STUDY.linmap
"""

import sys

import numpy as np
from lingpy import Pairwise

from linmap_core.evaluation.resampling import Resamples, interval
from linmap_core.evaluation.sweeps import f1_scores
from linmap_core.spaces import Array
from linmap_core.study import open_study
from linmap_core.tasks.cognates.classifiers import best_cut
from linmap_core.tasks.cognates.results import f1_estimate
from linmap_core.tasks.cognates.sounds import read_ipa
from linmap_core.tasks.cognates.views import ScoredPairs

# The default of `LexStat.cluster`.
USUAL_CUT = 0.3


def sca_distance(first: str, second: str) -> float:
    """With the settings that `LexStat.cluster(method="sca")` has by default."""
    pair = Pairwise(*(" ".join(read_ipa(ipa).segments) + " " for ipa in (first, second)))
    pair.align(distance=True, mode="overlap", gop=-2, scale=0.5, factor=0.3)
    return float(pair.alignments[0][2])


def main(path: str) -> None:
    study = open_study(path)
    pairs = ScoredPairs.of(study).frame
    labels, folds = pairs["label"].to_numpy(), pairs["fold"].to_numpy()
    distances = np.array(list(map(sca_distance, pairs["ipa_first"], pairs["ipa_second"])))
    systems: dict[str, Array] = {f"SCA at {USUAL_CUT}": distances <= USUAL_CUT}
    if len(set(folds)) > 1:
        cuts = {k: best_cut(labels[folds != k], -distances[folds != k])[0] for k in set(folds)}
        systems["SCA, cut tuned in the folds"] = -distances >= np.array([cuts[k] for k in folds])
    resamples = Resamples(pairs["group"], "cognate families")
    for name, said in systems.items():
        found = ", ".join(f"{key} {value:.3f}" for key, value in f1_scores(labels, said).items())
        bounds = interval(np.asarray(f1_estimate(labels, said, resamples).draws))
        print(f"{name}: {found}, interval {np.round(bounds or (), 3)}")


if __name__ == "__main__":
    main(sys.argv[1])
