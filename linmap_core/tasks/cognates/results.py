"""From the systems that were run to a study's results, tables and finding."""

import numpy as np
import pandas as pd

from linmap_core.evaluation.comparison import beats
from linmap_core.evaluation.resampling import Estimate, Resamples
from linmap_core.evaluation.sweeps import (
    changing_rows,
    f1_of_counts,
    f1_scores,
    f1_sweep,
    slider_stops,
)
from linmap_core.spaces import Array
from linmap_core.study import Result, Study
from linmap_core.study.records import Slider
from linmap_core.study.views import Sweeps
from linmap_core.tasks.cognates.cosines import WordSpaces
from linmap_core.tasks.cognates.features import Features
from linmap_core.tasks.cognates.folds import Folds
from linmap_core.tasks.cognates.systems import System
from linmap_core.tasks.cognates.views import (
    ALL_POSITIVE,
    BASELINE,
    BOTH_WAYS,
    CHOSEN,
    Ablations,
    PairFeatures,
    ScoredPairs,
    Weights,
)
from linmap_core.tasks.cognates.word_list import PAIR_TYPES

_SCORES = ("precision", "recall", "f1")
SLIDER = Slider("Cosine or probability", _SCORES, _SCORES)


def tested_pairs(
    pairs: pd.DataFrame, words: WordSpaces, directions: list[str], tested: Array
) -> pd.DataFrame:
    """The `tested` rows of `build_pairs`, with the columns of `ScoredPairs`.

    The index still gives each one's place among all the pairs.
    """
    table = pairs.assign(
        first=words.first,
        second=words.second,
        first_label=pairs["first"],
        second_label=pairs["second"],
        direction=np.take(directions, pairs["direction"]),
    )
    return table.loc[tested, list(ScoredPairs.about)]


def f1_estimate(labels: Array, accepted: Array, resamples: Resamples) -> Estimate:
    counts = np.column_stack([labels & accepted, accepted, labels]).astype(np.float32)
    draws = f1_of_counts(*resamples.sums(counts).T)["f1"]
    return Estimate(f1_scores(labels, accepted)["f1"], draws)


class Scoreboard:
    """Scores the systems on `tested_pairs`.

    Every result and table comes from one array of scores and one of cuts for each system, and so
    they all agree.
    """

    def __init__(self, pairs: pd.DataFrame, systems: list[System], compact: bool) -> None:
        self._pairs, self._systems, self._compact = pairs, systems, compact
        self._labels = pairs["label"].to_numpy(bool)
        self._resamples = Resamples(pairs["group"], "cognate families")
        self._scores, self._cuts, self._accepted = {}, {}, {}
        for system in systems:
            scores, cuts = (values[pairs.index] for values in system.scores_and_cuts())
            accepted = scores >= cuts
            # Rounding keeps the file small. Some models' cosines all lie within 0.01 of 1.
            rounded = scores.round(3 if compact and system.kind == "learned" else 6)
            self._scores[system.name] = np.where((rounded >= cuts) == accepted, rounded, scores)
            self._cuts[system.name], self._accepted[system.name] = cuts, accepted

    def results(self, threshold_from: str) -> list[Result]:
        dev_scores = self._dev_scores()
        return [
            Result(
                system.name,
                system.kind,
                f1_scores(self._labels, self._accepted[system.name]),
                source=system.source,
                target=system.target,
                method=system.method,
                variant=system.variant,
                threshold=None if system.name == ALL_POSITIVE else system.threshold,
                draws=f1_estimate(self._labels, self._accepted[system.name], self._resamples).draws,
                details=system.details.stored(),
                threshold_from=threshold_from,
                dev_score=dev_scores.get(system.name),
                may_lead=not system.details.pair_specific,
            )
            for system in self._systems
        ]

    def tables(self, features: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """`features` is indexed by the pairs' places, as `tested_pairs` is."""
        systems = [system for system in self._systems if system.name != ALL_POSITIVE]
        order = np.argsort(self._pairs["pair_type"].map(PAIR_TYPES.index).to_numpy(), kind="stable")
        pairs = self._pairs.iloc[order]
        scores = {s.name: self._scores[s.name][order] for s in systems}
        cuts = {s.name: self._cuts[s.name][order] for s in systems if len(s.fits) > 1}
        shown = features.loc[pairs.index].round(3 if self._compact else 6)
        return (
            ScoredPairs.made(pairs, scores, cuts).stored()
            | PairFeatures(shown.astype(np.float32).reset_index(drop=True)).stored()
            | self._sweeps(systems).stored()
            | self._ablations().stored()
        )

    def _dev_scores(self) -> dict[str, float]:
        """The tuning F1 of the native and of the mapped cosine that every fold would choose.

        Where the folds differ there is none, as a mean over them would draw on every test pair.
        """
        found = {}
        for kind in ("native", "mapped"):
            if rivals := [system for system in self._systems if system.kind == kind]:
                losses = np.array([system.dev_losses for system in rivals])
                if len(best := np.unique(losses.argmin(axis=0))) == 1:
                    found[rivals[best[0]].name] = 1 - float(losses[best[0]].mean())
        return found

    def _sweeps(self, systems: list[System]) -> Sweeps:
        """At a system's own threshold each pair meets its fold's cut, as in the reported scores."""
        curves = []
        for system in systems:
            scores = self._scores[system.name]
            stops = np.union1d(slider_stops(scores), [system.threshold])
            curve = f1_sweep(self._labels, scores, stops)
            reported = f1_scores(self._labels, self._accepted[system.name])
            curve.loc[stops == system.threshold, list(reported)] = list(reported.values())
            curves.append(changing_rows(curve).assign(result=system.name))
        whole = pd.concat(curves, ignore_index=True)[[*Sweeps.columns, *_SCORES]]
        return Sweeps(whole.astype(dict.fromkeys(_SCORES, np.float32)))

    def _ablations(self) -> Ablations:
        """The thesis's Tables 3.6 and 3.8."""
        directions = self._pairs["direction"].to_numpy()
        masks = {BOTH_WAYS: np.ones(len(directions), bool)}
        masks |= {name: directions == name for name in dict.fromkeys(directions)}
        baselines = [system for system in self._systems if system.kind == "baseline"]
        learned = [system for system in self._systems if system.kind == "learned"]
        rows = []
        for direction, mask in masks.items():
            labels = self._labels & mask
            accepted = {s.name: self._accepted[s.name] & mask for s in (*baselines, *learned)}
            f1 = {n: f1_estimate(labels, said, self._resamples) for n, said in accepted.items()}
            for system in (*baselines, *learned):
                details, estimate = system.details, f1[system.name]
                if details.pair_specific and direction == BOTH_WAYS:
                    continue
                low, high = estimate.interval or (np.nan, np.nan)
                rows.append(
                    {
                        "system": system.name,
                        "feature_set": details.feature_set or system.name,
                        "classifier": _classifier_of(system),
                        "direction": f"{direction}*" if details.pair_specific else direction,
                        **f1_scores(labels, accepted[system.name]),
                        "low": low,
                        "high": high,
                        "beats_baselines": bool(beats(estimate, (f1[s.name] for s in baselines))),
                    }
                )
        return Ablations(pd.DataFrame(rows))


def _classifier_of(system: System) -> str:
    if system.kind == "baseline":
        return BASELINE
    return system.details.classifier or CHOSEN


def regression_weights(systems: list[System], features: Features, folds: Folds) -> Weights:
    """The weights of the regressions that learn from both directions."""
    rows = []
    for system in systems:
        found = [fitted.weights for _, fitted in system.fits if fitted.weights is not None]
        if found and not system.details.pair_specific:
            name = system.details.feature_set
            columns = features.table(name, folds.folds[0]).columns
            for feature, values in zip(columns, np.transpose(found), strict=True):
                rows.append((name, feature, values.mean(), values.min(), values.max()))
    return Weights(pd.DataFrame(rows, columns=Weights.columns))


def finding(study: Study) -> str:
    """The classifier to report, and how it stands against the baselines."""
    winner, top = study.winner("learned"), study.best("learned")
    assert winner and top
    reported = study.result(winner.name)
    f1, top_f1 = (study.metric().shown(result.scores["f1"]) for result in (reported, top))
    who = f"The classifier {CHOSEN}" if reported.name == CHOSEN else str(winner)
    sentences = [f"{who} has {f1} F1.", study.against_baselines(reported)]
    if top_f1 != f1:
        sentences.append(f"The best single one, {top.name}, has {top_f1}, but is picked on test.")
    return " ".join(sentences)
