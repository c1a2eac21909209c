"""Where each result's threshold comes from: tuning in this run, or an earlier study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.evaluation.winners import ON_DEV, ON_TEST, ON_TRAIN
from linmap_core.spaces import Array
from linmap_core.study import Result, Study
from linmap_core.tasks.coref import CONLL
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.scoring.metrics import score_labels
from linmap_core.tasks.coref.scoring.sweep import best_threshold, sweep

THESIS_THRESHOLDS = (0.6, 0.75, 0.95)
# The key in a cross-encoder's `details` of how far it moves a candidate's cosine.
WEIGHT = "weight"


@dataclass(frozen=True)
class Cut:
    """A threshold, how it was set, and its CoNLL F1 on the mentions that tune."""

    threshold: float
    source: str
    dev_score: float | None = None


class Thresholds(Protocol):
    """Gives each result its threshold.

    rows: the items that tune, of which there may be none.
    basis: what a winner by `Cut.dev_score` was chosen on.
    """

    rows: Array
    basis: str

    def cut(self, result: Result, tree: Tree, dev_tree: Tree | None) -> Cut:
        """The result's threshold. `tree` links the scored items, and `dev_tree` the `rows`."""

    def weight(self, result: Result, dev_trees: Mapping[float, Tree]) -> float:
        """A cross-encoder's weight, given a tree of the `rows` for each candidate."""


class TunedThresholds:
    """Thresholds tuned on the dev mentions, or on the train mentions if there is no dev split."""

    def __init__(self, items: pd.DataFrame, options: CorefOptions) -> None:
        self._options, self._scored = options, items[items["scored"]]
        self._split = "dev" if (items["split"] == "dev").any() else "train"
        self.basis = ON_DEV if self._split == "dev" else ON_TRAIN
        self.rows = np.flatnonzero((items["split"] == self._split) & ~items["scored"])
        self._gold = pd.factorize(items["cluster"])[0] if "cluster" in items else None

    def cut(self, result: Result, tree: Tree, dev_tree: Tree | None) -> Cut:
        options = self._options
        if dev_tree:
            return self._on_dev(dev_tree)
        if options.threshold is not None:
            return Cut(options.threshold, "given")
        if self._gold is not None and not options.rules.tunes:
            gold = self._gold[self._scored.index]
            table = sweep(tree, gold, options.singletons, np.array(THESIS_THRESHOLDS))
            return Cut(THESIS_THRESHOLDS[table["muc_f1"].to_numpy().argmax()], ON_TEST)
        warn(
            "There are no dev clusters to tune on, so each threshold is the one that gives about "
            "as many clusters as there are lemmas. Set your own with --threshold."
        )
        curve = sweep(tree, None)
        gap = (curve["clusters"] - self._scored["lemma"].nunique()).abs()
        return Cut(float(curve["threshold"][gap.idxmin()]), "untuned")

    def weight(self, result: Result, dev_trees: Mapping[float, Tree]) -> float:
        return max(dev_trees, key=lambda weight: self._on_dev(dev_trees[weight]).dev_score or 0.0)

    def _on_dev(self, tree: Tree) -> Cut:
        assert self._gold is not None
        gold = self._gold[self.rows]
        given, singletons = self._options.threshold, self._options.singletons
        if given is not None:
            return Cut(given, "given", score_labels(gold, tree.cut(given), singletons)[CONLL])
        threshold, score = best_threshold(sweep(tree, gold, singletons), tree.step())
        return Cut(threshold, f"{self._split}-tuned", score)


class InheritedThresholds:
    """The thresholds of an earlier study, unless one is `given` for all results."""

    def __init__(self, earlier: Study, given: float | None) -> None:
        self._earlier, self._given = earlier, given
        self.rows, self.basis = np.zeros(0, int), earlier.dev_basis

    def cut(self, result: Result, tree: Tree, dev_tree: Tree | None) -> Cut:
        then = self._counterpart(result)
        if self._given is not None:
            return Cut(self._given, "given", then.dev_score)
        return Cut(then.threshold or 0.0, then.threshold_from, then.dev_score)

    def weight(self, result: Result, dev_trees: Mapping[float, Tree]) -> float:
        return float(self._counterpart(result).details.get(WEIGHT, 0.0))

    def _counterpart(self, result: Result) -> Result:
        """The earlier result of that name. If its map was never mixed, the map's only result."""
        results = self._earlier.results
        named = [r for r in results if r.name == result.name]
        alike = [r for r in results if (r.space, r.variant) == (result.space, result.variant)]
        return (named or alike)[0]
