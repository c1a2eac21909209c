"""One change of model: its maps in both directions, their controls, and the two curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.context import track, within
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import median_draw
from linmap_core.maps import MAPS, shuffled_maps
from linmap_core.spaces import Array, mapped_name
from linmap_core.study import Result
from linmap_core.tasks.retrieval.folds import FoldedMap, Folds, Recipe, fit_in_folds
from linmap_core.tasks.retrieval.options import FEWEST_PAIRS
from linmap_core.tasks.retrieval.scoring import Reranker, Scored, Scorer
from linmap_core.tasks.retrieval.search import Dense, Ranking, UnitRows
from linmap_core.tasks.retrieval.sides import Side
from linmap_core.tasks.retrieval.views import INDEX, QUERIES, WAYS, Way

# The learning curve's sizes, as multiples of --pairs, and the shares that are re-embedded.
SIZES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4)
SHARES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
# True pairs lead shuffled ones by at least this many standard errors.
_LEAST_LEAD = 3
_MOST_SHUFFLED_PAIRS = 250


def dense(queries: Side, documents: Side) -> Dense:
    """One model's queries against another's documents, or its own, with no map."""
    return Dense.of(UnitRows(queries.queries.vectors), UnitRows(documents.documents.vectors))


def recipes_for(methods: Sequence[str]) -> list[Recipe]:
    """Each method in each way that it can serve."""
    recipes = [Recipe(INDEX, method) for method in methods]
    # A map that moves both sides rewrites the index, whichever side is called its source.
    recipes += [Recipe(QUERIES, method) for method in methods if not MAPS[method].moves_target]
    if "orthogonal" in methods:
        # Centring uses the documents' means, and a model's queries may lie far from those.
        recipes.append(Recipe(QUERIES, "orthogonal", {"fit_intercept": False}))
    return recipes


@dataclass(frozen=True, eq=False)
class Candidate:
    """A map in folds, the search that goes through it, and its nDCG@10 on dev."""

    name: str
    folded: FoldedMap
    system: Dense
    on_dev: float


@dataclass(frozen=True, eq=False)
class Migration:
    """
    order: the documents that a scored map may see, shuffled. Each sees `pairs` of them.
    groups: for each document, a number that its repeats share.
    sampled: the documents' positions in the whole index.
    """

    old: Side
    new: Side
    scorer: Scorer
    recipes: Sequence[Recipe]
    order: Array
    groups: Array
    pairs: int
    sampled: Array
    seed: int

    @cached_property
    def candidates(self) -> list[Candidate]:
        """A map for each way and method, the best on dev first."""
        found = []
        for folded in self._fitted(self.recipes, self.pairs):
            recipe, system = folded.recipe, folded.in_sample()
            name = mapped_name(*recipe.ends(self.old.name, self.new.name), recipe.method)
            found.append(Candidate(name, folded, system, self.scorer.ndcg(system, self.scorer.dev)))
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: -candidate.on_dev):
            best.setdefault(candidate.name, candidate)
        return list(best.values())

    @cached_property
    def by_way(self) -> dict[str, list[Candidate]]:
        """The `candidates` of each way that has any."""
        found = {way: [c for c in self.candidates if c.folded.recipe.way == way] for way in WAYS}
        return {way: candidates for way, candidates in found.items() if candidates}

    def check_pairs(self) -> None:
        """Refuse pairs that no map can tell from shuffled ones."""
        if not any(c.folded.lead_over_shuffled() >= _LEAST_LEAD for c in self.candidates):
            raise InputError(
                f"The vectors of {self.old.name} and {self.new.name} pair up no better than "
                "shuffled ones, so there is nothing for a map to learn. Check that both hold the "
                "same documents, with the same ids or in the same order. If they do, give more "
                f"than {len(self.groups):,} documents."
            )

    def results(self, reference: Ranking) -> Iterator[Scored]:
        """Every map, and the controls that it has to beat. `reference` is the new model's."""
        new = dense(self.new, self.new)
        for way, candidates in self.by_way.items():
            for candidate in track(f"Scoring: {WAYS[way].lower()}", candidates):
                reranker = Reranker(new, candidate.folded.in_whole_index(self.sampled))
                blank = self._blank(candidate)
                yield self.scorer.scored(blank, candidate.system, reference, reranker)
            yield self._shuffled(candidates, reference)
        if self.old.documents.shape == self.new.documents.shape:
            name = f"{self.new.name} on {self.old.name}, no map"
            every = [candidate.name for candidate in self.candidates]
            blank = Result(name, "baseline", {}, method="no map", applies_to=every)
            yield self.scorer.scored(blank, dense(self.new, self.old), reference)

    def learning(self) -> pd.DataFrame:
        """The rows of `Learning`. Only `pairs` itself may take over half of the documents."""
        best = [candidates[0] for candidates in self.by_way.values()]
        most = max(self.pairs, len(self.order) // 2)
        sizes = {min(round(multiple * self.pairs), most) for multiple in SIZES}
        rows = []
        for size in track("Fitting on fewer and more pairs", sorted(sizes)):
            if size < FEWEST_PAIRS:
                continue
            systems = [candidate.system for candidate in best]
            if size != self.pairs:
                with within(notes=[], progress=None):
                    refitted = self._fitted([c.folded.recipe for c in best], size)
                systems = [folded.in_sample() for folded in refitted]
            for candidate, system in zip(best, systems, strict=True):
                recipe = candidate.folded.recipe
                point = self.scorer.point(self.scorer.searcher.top(system, self.scorer.test))
                rows.append(
                    {"converts": recipe.way, "pairs": size, "method": recipe.method} | point
                )
        return pd.DataFrame(rows).assign(old=self.old.name, new=self.new.name)

    def transition(self) -> pd.DataFrame:
        """The rows of `Transition`. Documents are re-embedded in random order."""
        order = np.random.default_rng(self.seed).permutation(len(self.groups))
        new, converted = dense(self.new, self.new), self.by_way[INDEX][0].system
        searcher, dev, test = self.scorer.searcher, self.scorer.dev, self.scorer.test
        rows: list[dict[str, Any]] = []
        for share in track("Searching a part-converted index", SHARES):
            fresh, stale = np.split(order, [round(share * len(order))])
            on_dev = searcher.top(new, dev, fresh), searcher.top(converted, dev, stale)
            of_fresh, of_stale = (
                searcher.top(new, test, fresh),
                searcher.top(converted, test, stale),
            )
            for corrected, offset in ((False, 0.0), (True, even_offset(*on_dev, share))):
                raised = Ranking(of_stale.found, of_stale.scores + offset)
                hits = searcher.merged(test, [of_fresh, raised])
                lean = float(np.isin(hits.found, fresh).mean())
                row = {"share": share, "corrected": corrected, "offset": offset, "lean": lean}
                rows.append(row | self.scorer.point(hits))
        return pd.DataFrame(rows).assign(old=self.old.name, new=self.new.name)

    def _fitted(self, recipes: Sequence[Recipe], pairs: int) -> list[FoldedMap]:
        return fit_in_folds(recipes, Folds.of(self.order, self.groups, pairs), self.old, self.new)

    def _blank(self, candidate: Candidate) -> Result:
        recipe = candidate.folded.recipe
        way = Way(self.old.name, self.new.name, recipe.way, MAPS[recipe.method].moves_target)
        source, target = recipe.ends(way.old, way.new)
        return Result(
            candidate.name,
            "mapped",
            {},
            source,
            target,
            recipe.method,
            details=way.stored(),
            dev_score=candidate.on_dev,
        )

    def _shuffled(self, candidates: Sequence[Candidate], reference: Ranking) -> Scored:
        """The best of one way's maps, fitted on pairs that do not belong together."""
        best = candidates[0].folded
        rows = np.sort(self.order[: min(self.pairs, _MOST_SHUFFLED_PAIRS)])
        source, target = best.recipe.ends(self.old.documents[rows], self.new.documents[rows])
        maps = shuffled_maps(best.maps[0], source, target, self.seed)
        queries, index = self.new.queries.vectors, UnitRows(self.old.documents.vectors)
        systems = [
            Dense([best.recipe.shard(m, queries, index, np.arange(len(index)))]) for m in maps
        ]
        draws = [self.scorer.ndcg(system, self.scorer.test) for system in systems]
        name, names = f"{candidates[0].name}, shuffled", [c.name for c in candidates]
        blank = Result(name, "baseline", {}, method="shuffled", applies_to=names)
        median = systems[median_draw(draws)]
        return self.scorer.scored(blank.with_control_draws(draws), median, reference)


def even_offset(fresh: Ranking, converted: Ranking, share: float) -> float:
    """What to add to the `converted` part's cosines, so that `share` of the hits are `fresh`.

    The j-th best converted hit enters a top ten just when it passes the j-th last fresh one. So
    the converted hits number as many as the gaps between those two that lie below the offset.
    """
    if share in (0, 1):
        return 0.0
    # A part with too few documents has gaps that no offset closes. Cosines lie within ±1.
    gaps = fresh.scores[:, ::-1].clip(-3) - converted.scores.clip(-3)
    return round(float(np.quantile(gaps.clip(-2, 2), 1 - share)), 4)
