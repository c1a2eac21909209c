"""Judging clusterings: their scores on the scored mentions, and the tables that pages need."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from linmap_core.context import warn
from linmap_core.evaluation.resampling import Resamples
from linmap_core.evaluation.splits import pairs_within
from linmap_core.spaces import Array, cosines
from linmap_core.study import Result
from linmap_core.study.views import ByResult, JudgedPairs, Sweeps, TableView
from linmap_core.tasks.coref import CONLL
from linmap_core.tasks.coref.clustering.halves import Halves
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.mentions import stories
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.scoring.metrics import conll_draws, score_labels
from linmap_core.tasks.coref.scoring.sweep import sweep
from linmap_core.tasks.coref.scoring.thresholds import Thresholds
from linmap_core.tasks.coref.views import GoldPairScores, Links

PAIRS_A_TYPE = 2000
PAIRS_NOTE = (
    f"A stratified sample of up to {PAIRS_A_TYPE:,} pairs of scored mentions for each type. A pair "
    "takes the first type that fits it."
)
_CANDIDATE_PAIRS = 40_000
# A pair takes the first type whose column its two mentions share.
_TYPES = {"Coreferent": "cluster", "Same lemma": "lemma", "Same document": "doc_id", "Other": ""}


@dataclass(frozen=True, eq=False)
class Linked:
    """The scored mentions' vectors and tree, and the tree of those that tune, if any do.

    `scores`, shape (mentions, mentions), are what the tree was built from, if not from cosines.
    `halves` are those of all the items, if the cosines across them were corrected.
    """

    vectors: Array
    tree: Tree
    dev_tree: Tree | None
    scores: csr_array | None = None
    halves: Halves | None = None


class Evaluator:
    """Collects a study's results and their tables. `rows` are the items that are scored."""

    def __init__(self, items: pd.DataFrame, options: CorefOptions, thresholds: Thresholds) -> None:
        self.items, self.options, self.thresholds = items, options, thresholds
        self.results: list[Result] = []
        self.rows = np.flatnonzero(items["scored"])
        scored = items.iloc[self.rows]
        self._pairs = _sample_pairs(scored, options.seed)
        self._pair_scores: dict[str, Array] = {}
        self._parts: dict[type[ByResult], list[pd.DataFrame]] = defaultdict(list)
        self.gold: Array | None = None
        if "cluster" in items:
            self.gold = pd.factorize(items["cluster"])[0][self.rows]
            self._resamples = Resamples(stories(scored), "stories")
            if scored["cluster"].is_unique:
                warn("Every gold cluster is a singleton, so MUC is 0/0, which counts as 0.")

    def scored(self, result: Result, labels: Array) -> Result:
        """A copy of the result with the scores of these labels, one for each scored item."""
        result = replace(result, counts={"clusters": len(np.unique(labels))})
        if self.gold is None:
            return result
        singletons = self.options.singletons
        draws = conll_draws(self.gold, labels, self._resamples, singletons)
        return replace(result, scores=score_labels(self.gold, labels, singletons), draws=draws)

    def conll_f1(self, labels: Array) -> float:
        assert self.gold is not None
        return score_labels(self.gold, labels, self.options.singletons)[CONLL]

    def labels(self, result: Result, linked: Linked) -> Array:
        """The clusters at the threshold that this result would get."""
        return linked.tree.cut(self.thresholds.cut(result, linked.tree, linked.dev_tree).threshold)

    def add(self, result: Result, linked: Linked) -> None:
        """Set the result's threshold, score it, and keep its links, sweep and pairs."""
        tree, cut = linked.tree, self.thresholds.cut(result, linked.tree, linked.dev_tree)
        result = replace(
            result,
            threshold=cut.threshold,
            threshold_from=cut.source,
            dev_score=cut.dev_score,
            step=tree.step(),
        )
        self.results.append(self.scored(result, tree.cut(cut.threshold)))
        self._keep(Links, result, self._links(tree.first, tree.second, tree.similarity))
        stops = tree.thresholds()
        if round(cut.threshold / tree.step(), 6) % 1:  # It lies between two steps of this tree.
            stops = np.union1d(stops, [cut.threshold])
        self._keep(Sweeps, result, sweep(tree, self.gold, self.options.singletons, stops))
        self._keep_pairs(result, linked)

    def tables(self) -> list[TableView]:
        """All that was kept of the results."""
        views: list[TableView] = [
            view(pd.concat(parts, ignore_index=True).astype({"result": "category"}))
            for view, parts in self._parts.items()
        ]
        ends = {end: self.rows[self._pairs[end]] for end in ("first", "second")}
        return [*views, JudgedPairs.made(self._pairs.assign(**ends), self._pair_scores)]

    def _keep_pairs(self, result: Result, linked: Linked) -> None:
        first, second = (self._pairs[end].to_numpy() for end in ("first", "second"))
        if linked.scores is None or not len(first):
            values = cosines(linked.vectors[first], linked.vectors[second])
        else:
            values = linked.scores[first, second]
        if linked.halves:
            values = linked.halves[self.rows].corrected(values, first, second)
        self._pair_scores[result.name] = values.astype(np.float32)
        if linked.scores is not None and self.gold is not None:
            every = triu(linked.scores, 1)
            corefer = self.gold[every.row] == self.gold[every.col]
            links = self._links(every.row[corefer], every.col[corefer], every.data[corefer])
            self._keep(GoldPairScores, result, links)

    def _links(self, first: Array, second: Array, similarity: Array) -> pd.DataFrame:
        ends = {"first": self.rows[first], "second": self.rows[second]}
        return pd.DataFrame(ends | {"similarity": similarity})

    def _keep(self, view: type[ByResult], result: Result, rows: pd.DataFrame) -> None:
        self._parts[view].append(rows.assign(result=result.name))


def _sample_pairs(items: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The pairs that are plotted. `first` and `second` are positions in `items`."""
    random = np.random.default_rng(seed)
    earlier: list[Array] = []
    parts = []
    for pair_type, column in _TYPES.items():
        if column and column not in items:
            continue
        codes = pd.factorize(items[column])[0] if column else np.zeros(len(items), int)
        pairs = pairs_within(codes, _CANDIDATE_PAIRS, random)
        for other in earlier:
            pairs = pairs[other[pairs[:, 0]] != other[pairs[:, 1]]]
        first, second = pairs[:PAIRS_A_TYPE].T
        parts.append(pd.DataFrame({"pair_type": pair_type, "first": first, "second": second}))
        earlier.append(codes)
    return pd.concat(parts, ignore_index=True)
