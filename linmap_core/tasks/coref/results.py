"""The rows of a coreference study: baselines, spaces, maps with their controls, and learners."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import block_diag, csr_array

from linmap_core.encoders import Passage
from linmap_core.maps import Map
from linmap_core.spaces import Array, Embeddings, mapped_name
from linmap_core.study.results import Kind, Result, random_control
from linmap_core.tasks.coref import CONLL, MIXED, NO_MAP
from linmap_core.tasks.coref.clustering.halves import GAIN
from linmap_core.tasks.coref.clustering.linkage import Clustering, members_of
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.mapping import FittedMap, halves_of, mixed_vectors
from linmap_core.tasks.coref.mentions import baseline_labels
from linmap_core.tasks.coref.scoring.evaluator import Evaluator, Linked
from linmap_core.tasks.coref.scoring.thresholds import WEIGHT
from linmap_core.tasks.coref.training.cross_encoder import WEIGHTS, Rescored, rescore
from linmap_core.tasks.coref.training.trained import CROSS_ENCODER, PAIR_SCORER

# Gives the vectors of some items.
VectorsOf = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Results:
    """A space gets a result for each of the `clusterings`, and a learner one for the last."""

    evaluator: Evaluator
    clusterings: list[Clustering]

    def add_baselines(self) -> None:
        evaluator = self.evaluator
        if evaluator.gold is None:
            return
        for name, labels in baseline_labels(evaluator.items.iloc[evaluator.rows]).items():
            method = name if name in ("all-in-one", "singletons") else "same-lemma"
            evaluator.results.append(self._baseline(name, method, labels))

    def add_space(self, space: Embeddings, kind: Kind, has_cell: bool = True) -> None:
        """Scores an unmapped space. With `has_cell`, it stands on the heat map's diagonal."""
        name = space.space.name
        end = name if has_cell else ""
        for clustering in self.clusterings:
            result = _labelled(Result(name, kind, {}, end, end, space=name), clustering)
            self.evaluator.add(result, self._linked(clustering, _rows_of(space)))

    def add_map(self, fitted: FittedMap, source: Embeddings, target: Embeddings) -> None:
        """Scores a map with every mention mapped, then mixed, and then its shuffled control."""
        evaluator, is_mapped = self.evaluator, self.evaluator.items["mapped"].to_numpy()
        sources, targets = _rows_of(source), _rows_of(target)

        def all_mapped(rows: Array) -> Array:
            return fitted.map.transform_unchecked(sources(rows))

        def mixed_by(one: Map) -> VectorsOf:
            return lambda rows: mixed_vectors(one, sources(rows), targets(rows), is_mapped[rows])

        controls = []
        if evaluator.gold is not None and len(fitted.rows):
            controls = fitted.shuffled(source, target, evaluator.options.seed)
        halves = halves_of(fitted.map, is_mapped)
        cell = fitted.source, fitted.target, fitted.map.method
        details = self._fit_details(fitted, sources, targets)
        plain = Result(fitted.name, "mapped", {}, *cell, details=details, space=fitted.name)
        for clustering in self.clusterings:
            result = _labelled(plain, clustering)
            whole = replace(result, mode="mapped", may_lead=False)
            evaluator.add(whole, self._linked(clustering, all_mapped))
            mixed = replace(
                result, name=f"{result.name}, mixed", mode="mixed", mapped_items="mapped"
            )
            corrected = replace(clustering, halves=halves)
            if halves:
                mixed = replace(mixed, details=details | {GAIN: halves.gain})
            evaluator.add(mixed, self._linked(corrected, mixed_by(fitted.map)))
            evaluator.results[-2] = _with_mixed_score(*evaluator.results[-2:])
            if controls:
                draws = (self._linked(corrected, mixed_by(control)) for control in controls)
                labels = [evaluator.labels(mixed, linked) for linked in draws]
                self._add_control(f"{result.name}, shuffled", labels, mixed)

    def add_no_map(self, source: Embeddings, target: Embeddings) -> None:
        """The baseline of all the mixed results from `source` into `target`, which are as wide."""
        evaluator, is_mapped = self.evaluator, self.evaluator.items["mapped"].to_numpy()
        ends = source.space.name, target.space.name

        def as_they_are(rows: Array) -> Array:
            return np.where(is_mapped[rows, None], source.vectors[rows], target.vectors[rows])

        for clustering in self.clusterings:
            mixed = [
                result.name
                for result in evaluator.results
                if (result.source, result.target) == ends
                if result.mode == "mixed" and result.variant == clustering.variant
            ]
            pair = _labelled(Result(mapped_name(*ends), "baseline", {}), clustering)
            result = replace(pair, name=f"{pair.name}, {NO_MAP}")
            linked = self._linked(clustering, as_they_are)
            cut = evaluator.thresholds.cut(result, linked.tree, linked.dev_tree)
            baseline = self._baseline(result.name, NO_MAP, linked.tree.cut(cut.threshold))
            evaluator.results.append(
                replace(
                    baseline, applies_to=mixed, threshold=cut.threshold, threshold_from=cut.source
                )
            )

    def add_cross_encoder(self, model: str, passages: Sequence[Passage], space: Embeddings) -> None:
        """Rescores the neighbours in `space`, with the weight that does best on dev."""
        evaluator, clustering = self.evaluator, self.clusterings[-1]
        result = _labelled(Result(CROSS_ENCODER, "learned", {}, space=space.space.name), clustering)

        def rescored(rows: Array) -> Rescored:
            groups = clustering.groups_of(rows)
            return rescore(model, [passages[row] for row in rows], space.vectors[rows], groups)

        dev_trees = {}
        if len(dev := evaluator.thresholds.rows):
            on_dev = rescored(dev)
            dev_trees = {weight: on_dev.tree(dev, clustering, weight) for weight in WEIGHTS}
        weight, scored = evaluator.thresholds.weight(result, dev_trees), rescored(evaluator.rows)
        tree = scored.tree(evaluator.rows, clustering, weight)
        linked = Linked(scored.vectors, tree, dev_trees.get(weight))
        evaluator.add(replace(result, details={WEIGHT: weight}), linked)

    def add_pair_scorer(
        self, natives: Sequence[Embeddings], texts: Mapping[str, str], weights: Array
    ) -> None:
        """The pages project its mentions in the first of the `natives`."""
        from linmap_core.tasks.coref.training.pair_scorer import PairScorer, spaces_weighed

        evaluator, clustering = self.evaluator, self.clusterings[-1]
        spaces = [space.vectors for space in natives[: spaces_weighed(weights)]]
        scorer = PairScorer(evaluator.items, texts, spaces)

        def scored(rows: Array) -> tuple[Tree, csr_array]:
            groups = members_of(clustering.groups_of(rows))
            blocks = {at[0]: scorer.scores(rows[at], weights) for at in groups}
            tree = clustering.by_group(rows, lambda at: clustering.link_scored(blocks[at[0]]))
            order = np.argsort(np.concatenate(groups))
            return tree, csr_array(block_diag(list(blocks.values())))[order][:, order]

        (tree, scores), dev = scored(evaluator.rows), evaluator.thresholds.rows
        dev_tree = scored(dev)[0] if len(dev) else None
        result = Result(PAIR_SCORER, "learned", {}, space=natives[0].space.name)
        linked = Linked(natives[0].vectors[evaluator.rows], tree, dev_tree, scores)
        evaluator.add(_labelled(result, clustering), linked)

    def _linked(self, clustering: Clustering, vectors_of: VectorsOf) -> Linked:
        rows, dev = self.evaluator.rows, self.evaluator.thresholds.rows
        vectors = vectors_of(rows)
        dev_tree = clustering.tree(dev, vectors_of(dev)) if len(dev) else None
        return Linked(vectors, clustering.tree(rows, vectors), dev_tree, halves=clustering.halves)

    def _baseline(self, name: str, method: str, labels: Array) -> Result:
        """In a study with maps, its score is also the one that a mixed space has to beat."""
        result = self.evaluator.scored(Result(name, "baseline", {}, method=method), labels)
        return _with_mixed_score(result, result) if "mapped" in self.evaluator.items else result

    def _add_control(self, name: str, draws: Sequence[Array], applies_to: Result) -> None:
        control = random_control(
            draws,
            self.evaluator.conll_f1,
            lambda labels: self._baseline(name, "shuffled", labels),
            [applies_to.name],
        )
        self.evaluator.results.append(control)

    def _fit_details(
        self, fitted: FittedMap, sources: VectorsOf, targets: VectorsOf
    ) -> dict[str, float]:
        """What the map tuned, and its R² on the scored mentions that it was not fitted on."""
        rows = np.setdiff1d(self.evaluator.rows, fitted.rows)
        if len(rows) < 2:
            rows = self.evaluator.rows
        if len(rows) < 2:
            return dict(fitted.map.tuned_)
        return {"r2": fitted.map.score(sources(rows), targets(rows))} | fitted.map.tuned_


def _with_mixed_score(result: Result, mixed: Result) -> Result:
    """`--json` repeats the mixed space's CoNLL F1 in the row of its map."""
    if CONLL not in mixed.scores:
        return result
    return replace(result, scores=result.scores | {MIXED: mixed.scores[CONLL]})


def _rows_of(space: Embeddings) -> VectorsOf:
    """Gives some rows of the space, with no copy where they are all of them."""
    return lambda rows: space.vectors if len(rows) == len(space) else space.vectors[rows]


def _labelled(result: Result, clustering: Clustering) -> Result:
    if not clustering.variant:
        return result
    return replace(result, name=f"{result.name} [{clustering.variant}]", variant=clustering.variant)
