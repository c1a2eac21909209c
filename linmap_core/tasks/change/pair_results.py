"""Each method on each pair of periods, in the form that the shared pages and the report read.

At such a result's own threshold, each word meets its own cut: the edge of its noise band. So the
words that it flags are those beyond noise, on every page.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.evaluation.sweeps import changing_rows, slider_step, slider_stops
from linmap_core.spaces import Array, cosines, mapped_name
from linmap_core.study import Result, Study
from linmap_core.study.records import Slider
from linmap_core.study.views import Items, JudgedPairs, Sweeps
from linmap_core.tasks.change import BY_NOISE, BY_TENTH, SHUFFLED
from linmap_core.tasks.change.alignment import Alignment
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import Ranking
from linmap_core.tasks.change.static import PROBE_WORDS
from linmap_core.tasks.change.views import pair_scores, ranked_words

PAIRS_A_TYPE = 2000
PAIRS_NOTE = (
    "Each word's cosine with itself in the other period, by a map that was fitted without it, "
    "beside the same after one shuffle of the periods and with a random word. Up to "
    f"{PAIRS_A_TYPE:,} words of each type."
)


@dataclass(frozen=True, eq=False)
class RankedPair:
    """One ranking on one pair of periods, whose words `alignment` holds in one space."""

    ranking: Ranking
    periods: PeriodPair
    alignment: Alignment

    @property
    def name(self) -> str:
        if method := self.ranking.choices.map:
            return mapped_name(*self.periods, method)
        return f"{self.periods.earlier} ↔ {self.periods.later} ({self.ranking.choices.model})"

    def cosines(self, words: pd.Index, distance: str) -> Array:
        """1 less a column of the ranking's distances. NaN for a word or column that it lacks."""
        table = self.ranking.changes[self.periods].reindex(index=words, columns=[distance])
        return np.asarray(1 - table[distance].to_numpy(np.float32))

    def cosines_between(self, first: pd.Index, second: pd.Index) -> Array:
        """Of each earlier word in `first` with the later word in `second`."""
        earlier, later = (pd.Index(self.alignment.words).get_indexer(w) for w in (first, second))
        found = cosines(self.alignment.mapped[earlier], self.alignment.true[later])
        return np.where((earlier < 0) | (later < 0), np.nan, found).astype(np.float32)


def add_pair_results(
    study: Study, pairs: Sequence[RankedPair], targets: list[str], seed: int
) -> Slider:
    """Add the results and the shared tables, and return the slider over them.

    They are made from the study's own `Changes`, so that all views of a figure agree.
    """
    scored, sweeps = [], []
    for pair in pairs:
        words = ranked_words(study, pair.ranking.name, pair.periods)
        if len(words):
            scored.append(pair)
            sweep, threshold = _sweep(pair, words)
            sweeps.append(sweep.assign(result=pair.name))
            step = slider_step(float(np.ptp(sweep["threshold"])))
            study.results.append(_result(study, pair, words, set(targets), threshold, step))
    table = pd.concat(sweeps, ignore_index=True)
    study.tables |= Sweeps(table).stored()
    study.tables |= _judged_pairs(Items.of(study), scored, targets, seed).stored()
    curves = [key for key in ("flagged", "control_flagged") if key in table]
    counts = [key for key in ("flagged_words", "control_words") if key in table]
    return Slider("Flag a word as changed below this cosine", curves, [*counts, *curves])


def _result(
    study: Study,
    pair: RankedPair,
    words: pd.DataFrame,
    targets: set[str],
    threshold: float,
    step: float,
) -> Result:
    scores, choices = {}, pair.ranking.choices
    against_gold = pair_scores(study, pair.ranking.name).get(str(pair.periods))
    if against_gold and against_gold.spearman is not None:
        scores["pair_spearman"] = against_gold.spearman
    if probes := [word for word in pair.alignment.words if word not in targets][:PROBE_WORDS]:
        scores["top1"] = float(pair.alignment.hits(probes).mean())
    scores["cosine"] = float(1 - words["change"].mean())
    if "excess" in words:
        scores["above_noise"] = float((words["excess"] > 0).mean())
    return Result(
        pair.name,
        pair.ranking.kind,
        scores,
        *pair.periods,
        method=choices.map,
        variant=choices.model,
        threshold=threshold,
        threshold_from=BY_NOISE if "excess" in words else BY_TENTH,
        step=step,
        part_of=pair.ranking.name,
        may_lead=False,
    )


def _judged_pairs(
    items: Items, pairs: Sequence[RankedPair], targets: list[str], seed: int
) -> JudgedPairs:
    words = pd.Index(items.labels)
    order = np.random.default_rng(seed).permutation(len(words))
    is_target = words.isin(targets)[order]
    blocks, scores = [], []
    for pair_type, rows, distance in (
        ("same word", order[~is_target], "change"),
        ("target word", order[is_target], "change"),
        (SHUFFLED, order, "control"),
    ):
        same = rows[:PAIRS_A_TYPE]
        blocks.append(pd.DataFrame({"pair_type": pair_type, "first": same, "second": same}))
        scores.append({p.name: p.cosines(words[same], distance) for p in pairs})
    if len(order) > 1:
        first = order[:PAIRS_A_TYPE]
        second = np.roll(first, 1)
        blocks.append(pd.DataFrame({"pair_type": "random", "first": first, "second": second}))
        scores.append({p.name: p.cosines_between(words[first], words[second]) for p in pairs})
    ends = pd.concat(blocks, ignore_index=True)
    table = pd.concat(map(pd.DataFrame, scores), ignore_index=True)
    is_scored = table.notna().any(axis=1)
    ends, table = ends[is_scored], table[is_scored]
    cuts = {
        pair.name: pair.cosines(words[ends["first"]], "noise_high")
        for pair in pairs
        if "noise_high" in pair.ranking.changes[pair.periods]
    }
    return JudgedPairs.made(ends, dict(table.items()), cuts)


def _sweep(pair: RankedPair, words: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """How many words each threshold flags, and the result's own threshold.

    The control's count is the median over the shuffles.
    """
    real = 1 - words["change"].to_numpy(float)
    shuffles = pair.ranking.shuffles.get(pair.periods, pd.DataFrame()).reindex(words.index)
    shuffled = [1 - draw.to_numpy(float) for _, draw in shuffles.items() if draw.notna().any()]
    every = np.concatenate([real, *shuffled])
    if "noise_high" in words:
        cuts = 1 - words["noise_high"].to_numpy(float)
        threshold = float(np.median(cuts))
    else:
        threshold = float(np.quantile(real, 0.1))
        cuts = np.full(len(real), threshold)
    stops = np.union1d(slider_stops(every[np.isfinite(every)]), [threshold])

    def flagged_shares(values: Array) -> Array:
        known = np.isfinite(values)
        counts = np.searchsorted(np.sort(values[known]), stops)
        counts[stops == threshold] = np.count_nonzero(values[known] < cuts[known])
        return np.asarray(counts / known.sum())

    sweep = pd.DataFrame({"threshold": stops, "flagged": flagged_shares(real)})
    sweep["flagged_words"] = np.rint(sweep["flagged"] * len(real)).astype(int)
    if shuffled:
        shares = np.median([flagged_shares(draw) for draw in shuffled], axis=0)
        sweep["control_words"] = np.rint(shares * len(real)).astype(int)
        sweep["control_flagged"] = sweep["control_words"] / len(real)
    return changing_rows(sweep), threshold
