"""Cosine cut-offs: one tuned on judged pairs, and an old one carried over to another space."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import sample
from linmap_core.evaluation.sweeps import changing_rows, f1_sweep, slider_stops
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.retrieval.views import HitCounts

if TYPE_CHECKING:
    from linmap_core.tasks.retrieval.metrics import Judgements
    from linmap_core.tasks.retrieval.search import Dense

RELEVANT, IRRELEVANT = "relevant", "irrelevant"
SCORES = ("pair_precision", "pair_recall", "pair_f1")
MOST_QUERIES = 2000
IRRELEVANT_EACH = 4
NOTE = (
    f"Each test query, up to {MOST_QUERIES:,}, stands with one relevant document and "
    f"{IRRELEVANT_EACH} drawn at random. A whole index holds far more irrelevant ones."
)
NEEDS_QUERIES = (
    "A cut-off can be carried over only with real queries, since stored passages lie closer to "
    "each other than queries do. Give a few hundred with --queries. They need no judgements."
)
_BINS_IN_ONE = 10_000
_MOST_COUNTS = 400


@dataclass(frozen=True, eq=False)
class Pairs:
    """Positions of queries and of documents, the relevant pairs first."""

    queries: Array
    documents: Array
    relevant: Array

    @classmethod
    def drawn(cls, judgements: "Judgements", queries: Array, itself: Array, seed: int) -> Self:
        """See `NOTE`. A random document that proves relevant counts as that."""
        random, some = np.random.default_rng(seed), sample(queries, MOST_QUERIES, seed)
        others = random.integers(len(judgements.classes), size=IRRELEVANT_EACH * len(some))
        documents = np.r_[judgements.draw(some, random), others]
        pairs = np.unique(np.c_[np.tile(some, IRRELEVANT_EACH + 1), documents], axis=0)
        pairs = random.permutation(pairs[pairs[:, 1] != itself[pairs[:, 0]]])
        relevant = judgements.gains(pairs[:, 0], pairs[:, 1:])[:, 0] > 0
        if relevant.all() or not relevant.any():
            raise InputError(
                "The labels tell nothing apart: to a query, every document is relevant or none is. "
                "Give labels that several rows share, or none, as with --columns label=."
            )
        order = np.argsort(~relevant, kind="stable")
        return cls(pairs[order, 0], pairs[order, 1], relevant[order])

    def cosines(self, system: "Dense") -> Array:
        """One for each pair."""
        return system.cosines(self.queries, self.documents[:, None])[:, 0]

    def sweep(self, cosines: Array, thresholds: Array) -> pd.DataFrame:
        """`SCORES` where the pairs whose `cosines` reach each threshold are accepted."""
        sweep = f1_sweep(self.relevant, cosines, thresholds)
        return sweep.rename(columns={key.removeprefix("pair_"): key for key in SCORES})


@dataclass(frozen=True, eq=False)
class Cutoff:
    """The `threshold` with the best F1 on dev, and the test pairs' cosines and sweep."""

    threshold: float
    scores: dict[str, float]
    cosines: Array
    sweep: pd.DataFrame

    @classmethod
    def tuned(cls, system: "Dense", dev: Pairs, test: Pairs) -> Self:
        """Of equally good stops, the middle one."""
        on_dev, on_test = dev.cosines(system), test.cosines(system)
        tried = dev.sweep(on_dev, slider_stops(on_dev))
        best = tried["threshold"][tried["pair_f1"] == tried["pair_f1"].max()]
        threshold = float(best.iloc[len(best) // 2])
        swept = test.sweep(on_test, np.union1d(slider_stops(on_test), threshold))
        scores = swept.set_index("threshold").loc[threshold].to_dict()
        return cls(threshold, scores, on_test, changing_rows(swept))


def hit_counts(system: "Dense", queries: Array) -> pd.DataFrame:
    """One system's rows of `HitCounts`, which lie a few percent of the hits apart."""
    counts = np.zeros(2 * _BINS_IN_ONE + 1, np.int64)
    for cosines in system.all_cosines(queries):
        bins = ((cosines.ravel().clip(-1, 1) + 1) * _BINS_IN_ONE).astype(np.int32)
        counts += np.bincount(bins, minlength=len(counts))
    from_the_top = np.cumsum(counts[::-1])
    wanted = np.geomspace(1, from_the_top[-1], _MOST_COUNTS).round()
    kept = np.unique(np.searchsorted(from_the_top, wanted))[::-1]
    cutoffs = (1 - kept / _BINS_IN_ONE).round(4)
    return pd.DataFrame({"cutoff": cutoffs, "hits": from_the_top[kept] / len(queries)})


def hits_at(study: Study, name: str, cutoff: float) -> float:
    """How many documents of the index reach the cut-off, for an average query."""
    rows = HitCounts.of(study)[name]
    return float(np.exp(np.interp(cutoff, rows["cutoff"], np.log(rows["hits"]), right=-np.inf)))


def equivalent(study: Study, old: str, name: str, cutoff: float) -> float | None:
    """The cut-off that gives `name` as many hits as `cutoff` gives `old`, unless that is none."""
    hits, rows = hits_at(study, old, cutoff), HitCounts.of(study)[name]
    if not hits:
        return None
    return round(float(np.interp(-np.log(hits), -np.log(rows["hits"]), rows["cutoff"])), 4)


def carried_sentence(study: Study, old: str, name: str, cutoff: float) -> str:
    """What `old`'s cut-off finds in the space `name`, and where to move it."""
    moved = equivalent(study, old, name, cutoff)
    if moved is None:
        return f"In {old}, no document reaches a cut-off of {cutoff:g} for any query."
    before, after = (hits_at(study, space, cutoff) for space in (old, name))
    return (
        f"A cut-off of {cutoff:g} gives {before:,.1f} hits a query in {old}, and {after:,.1f} in "
        f"{name}. For as many hits as before, move it to {moved:.3f}."
    )


def carried_table(study: Study, old: str, cutoff: float) -> pd.DataFrame:
    """Each space's hits at `old`'s cut-off, and its own cut-off for as many hits as `old` has."""
    return pd.DataFrame(
        {
            "Space": name,
            f"Hits a query at {cutoff:g}": round(hits_at(study, name, cutoff), 2),
            "Equivalent cut-off": cutoff if name == old else equivalent(study, old, name, cutoff),
        }
        for name in HitCounts.of(study).names
    )
