"""The rows of a coreference study: baselines, spaces, maps with their controls, and learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import block_diag, csr_array

from linmap_core.encoders import Passage
from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.evaluation.splits import sample
from linmap_core.maps import Map, make_map
from linmap_core.spaces import Array, Embeddings, mapped_name
from linmap_core.study.records import Facts
from linmap_core.study.results import Kind, Result
from linmap_core.tasks.coref.clustering.linkage import Clustering, members_of
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.mentions import baseline_labels
from linmap_core.tasks.coref.scoring.evaluator import Evaluator, Linked
from linmap_core.tasks.coref.training.cross_encoder import WEIGHTS, Rescored, rescore
from linmap_core.tasks.coref.training.trained import CROSS_ENCODER, PAIR_SCORER, PAIR_WEIGHTS
from linmap_core.tasks.coref.views import Tuning

if TYPE_CHECKING:
    from linmap_core.tasks.coref.training.pair_scorer import PairScorer

# The shuffled targets of all draws are in memory at once.
_MOST_SHUFFLED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Results:
    """Adds a result for each of `clusterings`, which are keyed by their variant."""

    evaluator: Evaluator
    clusterings: dict[str, Clustering]

    def add_baselines(self) -> None:
        if self.evaluator.gold is not None:
            scored = self.evaluator.items.iloc[self.evaluator.rows]
            for name, labels in baseline_labels(scored).items():
                self.evaluator.add_baseline(name, labels)

    def add_space(self, name: str, kind: Kind, space: Embeddings, has_cell: bool = True) -> None:
        """One with a cell stands on the diagonal of the heat map."""
        end, details = name * has_cell, Facts(space=name).stored()
        for variant, clustering in self.clusterings.items():
            result = Result(name, kind, {}, end, end, variant=variant, details=details)
            self.evaluator.add(_labelled(result), self._linked(clustering, _rows_of(space)))

    def add_map(
        self, cell: tuple[str, str, str], fitted: Map, ends: Sequence[Embeddings], train: Array
    ) -> None:
        """`ends` are its source and target. Its control is fitted on the items `train`, if any."""
        evaluator, name, (source, target) = self.evaluator, mapped_name(*cell), map(_rows_of, ends)
        is_mapped = evaluator.items["mapped"].to_numpy()

        def mixed(linear_map: Map) -> Callable[[Array], Array]:
            def vectors_of(rows: Array) -> Array:
                vectors, own = target(rows).copy(), is_mapped[rows]
                vectors[own] = linear_map.transform_unchecked(source(rows[own]))
                return vectors

            return vectors_of

        held = np.setdiff1d(evaluator.rows, train)
        held = held if len(held) > 1 else evaluator.rows
        r2 = {"r2": fitted.score(source(held), target(held))} if len(held) > 1 else {}
        details = Facts(space=name).stored() | r2 | fitted.tuned_
        controls = self._shuffled(fitted, ends, train)
        for variant, clustering in self.clusterings.items():
            result = _labelled(Result(name, "mapped", {}, *cell, variant, details=details))
            own = self._linked(clustering, lambda rows: fitted.transform_unchecked(source(rows)))
            evaluator.add(result, own, self._linked(clustering, mixed(fitted)))
            draws = (self._linked(clustering, mixed(control)) for control in controls)
            if labels := [d.tree.cut(evaluator.cut(result.name, d).threshold) for d in draws]:
                evaluator.add_control(f"{result.name}, shuffled", result.name, labels)

    def add_cross_encoder(self, model: str, passages: Sequence[Passage], space: Embeddings) -> None:
        """Rescores the neighbours in `space`, with the weight that does best on dev."""
        evaluator, (variant, clustering) = self.evaluator, list(self.clusterings.items())[-1]
        result = _labelled(Result(CROSS_ENCODER, "learned", {}, variant=variant))

        def rescored(rows: Array) -> Rescored:
            groups = clustering.groups_of(rows)
            return rescore(model, [passages[row] for row in rows], space.vectors[rows], groups)

        if evaluator.earlier:
            weight = Tuning.read(evaluator.earlier.result(result.name).details).weight or 0.0
            dev_tree = None
        else:
            on_dev = rescored(evaluator.dev)
            trees = {weight: on_dev.tree(evaluator.dev, clustering, weight) for weight in WEIGHTS}
            weight = max(trees, key=lambda w: evaluator.on_dev(trees[w]).dev_score or 0.0)
            dev_tree = trees[weight]
        scored = rescored(evaluator.rows)
        linked = Linked(scored.vectors, scored.tree(evaluator.rows, clustering, weight), dev_tree)
        details = Facts(space=space.space.name).stored() | Tuning(weight=weight).stored()
        evaluator.add(replace(result, details=details), linked)

    def add_pair_scorer(self, scorer: "PairScorer", space: str) -> Array:
        """Gives its weights. The pages project its mentions in `space`."""
        evaluator, (variant, clustering) = self.evaluator, list(self.clusterings.items())[-1]
        if evaluator.earlier:
            weights = evaluator.earlier.arrays[PAIR_WEIGHTS]
        else:
            train = np.flatnonzero(evaluator.items["split"] == "train")
            weights = scorer.fit(train, clustering.groups_of(train), evaluator.options.seed)

        def scored(rows: Array) -> tuple[Tree, csr_array]:
            groups = members_of(clustering.groups_of(rows))
            blocks = {at[0]: scorer.scores(rows[at], weights) for at in groups}
            tree = clustering.by_group(rows, lambda at: clustering.link_scored(blocks[at[0]]))
            order = np.argsort(np.concatenate(groups))
            return tree, csr_array(block_diag(list(blocks.values())))[order][:, order]

        tree, scores = scored(evaluator.rows)
        dev_tree = scored(evaluator.dev)[0] if len(evaluator.dev) else None
        details = Facts(space=space).stored()
        result = Result(PAIR_SCORER, "learned", {}, variant=variant, details=details)
        linked = Linked(scorer.spaces[0][evaluator.rows], tree, dev_tree, scores)
        evaluator.add(_labelled(result), linked)
        return weights

    def _linked(self, clustering: Clustering, vectors_of: Callable[[Array], Array]) -> Linked:
        rows, dev = self.evaluator.rows, self.evaluator.dev
        vectors = vectors_of(rows)
        dev_tree = clustering.tree(dev, vectors_of(dev)) if len(dev) else None
        return Linked(vectors, clustering.tree(rows, vectors), dev_tree)

    def _shuffled(self, fitted: Map, ends: Sequence[Embeddings], train: Array) -> list[Map]:
        """The map keeps its own λ. Tuned again on noise, it would shrink to one point, which is
        a weaker control.
        """
        if self.evaluator.gold is None or not len(train):
            return []
        seed = self.evaluator.options.seed
        train, random = sample(train, _MOST_SHUFFLED_ROWS, seed), np.random.default_rng(seed)
        targets = [ends[1].vectors[random.permutation(train)] for _ in range(CONTROL_DRAWS)]
        blank = make_map(fitted.method, **fitted.fitted_params())
        return blank.fit_many(ends[0].vectors[train], targets)


def _rows_of(space: Embeddings) -> Callable[[Array], Array]:
    """Asking for all the rows copies none."""
    return lambda rows: space.vectors if len(rows) == len(space) else space.vectors[rows]


def _labelled(result: Result) -> Result:
    return replace(result, name=f"{result.name} [{result.variant}]") if result.variant else result
