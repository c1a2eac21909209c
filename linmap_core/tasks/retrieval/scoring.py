"""Scoring any system on the dev and the test queries of one collection."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from linmap_core.evaluation.resampling import Resamples, interval
from linmap_core.evaluation.splits import folded
from linmap_core.spaces import Array
from linmap_core.study import Result
from linmap_core.tasks.retrieval.collection import Collection
from linmap_core.tasks.retrieval.cutoffs import Cutoff, Pairs
from linmap_core.tasks.retrieval.metrics import DEPTH, NO_HIT, Judgements, kept
from linmap_core.tasks.retrieval.search import Dense, Ranking, Searcher, System
from linmap_core.tasks.retrieval.views import NDCG, RERANKED, WHOLE

# The re-ranking curve passes through these depths, and the one that was asked for.
RERANK_DEPTHS = (10, 20, 50, 100, 200)
_COST_POINTS = 25


@dataclass(frozen=True, eq=False)
class Reranker:
    """The `new` model, which re-ranks a system's hits.

    `whole` is that system over the whole index, if the scored documents are only a sample of it.
    """

    new: Dense
    whole: Dense | None


@dataclass(frozen=True, eq=False)
class Scored:
    """A result, with its hits and its scores for each test query.

    `curve` and `cost` are its rows of `Reranking` and `RerankingCost`, if it was re-ranked.
    """

    result: Result
    ranking: Ranking
    by_query: dict[str, Array]
    cutoff: Cutoff | None = None
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    cost: pd.DataFrame = field(default_factory=pd.DataFrame)


class Scorer:
    """With no judgements, the `newest` model's own hits are the relevant ones.

    `paired` are the documents that the first fold's maps see, and `rerank` the depth to report.
    """

    def __init__(
        self, collection: Collection, newest: Dense, paired: Array, rerank: int, seed: int
    ) -> None:
        queries, documents = collection.queries, len(collection.documents)
        self.searcher = Searcher(collection)
        self.dev, self.test = collection.rows("dev"), collection.rows("test")
        self.judgements = collection.judgements or Judgements.of_hits(
            self.searcher.top(newest, np.arange(len(queries))).found, documents
        )
        self.dev_pairs, self.test_pairs = (
            Pairs.drawn(self.judgements, rows, queries["itself"].to_numpy(), seed)
            for rows in (self.dev, self.test)
        )
        self._collection, self._rerank, self._seed = collection, rerank, seed
        self._depths = sorted({*RERANK_DEPTHS, rerank})
        self._whole_searcher = Searcher(collection.whole) if collection.whole else None
        self._unpaired = np.setdiff1d(np.arange(documents), paired)
        self._resamples = Resamples(queries["text"].iloc[self.test].map(folded), "queries")

    def ndcg(self, system: System, queries: Array) -> float:
        """The mean nDCG@10 of these queries."""
        return float(self._ndcgs(queries, self.searcher.top(system, queries)).mean())

    def reranked_on_dev(self, system: Dense, new: Dense) -> float:
        """The dev queries' mean nDCG@10 once the `new` model has re-ranked their hits."""
        hits = self.searcher.top(system, self.dev, depth=self._rerank)
        [reranked] = self.searcher.reranked(self.dev, hits, new, [self._rerank])
        return float(self._ndcgs(self.dev, reranked).mean())

    def point(self, ranking: Ranking) -> dict[str, float]:
        """The test queries' nDCG@10 with its interval, for a curve."""
        return self._point(self._ndcgs(self.test, ranking))

    def scored(
        self,
        blank: Result,
        system: System,
        reference: Ranking | None = None,
        reranker: Reranker | None = None,
    ) -> Scored:
        """`blank` with its scores. `reference` holds the new model's hits, if these are not."""
        hits = self.searcher.top(system, self.test, depth=self._depths[-1] if reranker else DEPTH)
        ranking = hits.first(DEPTH)
        by_query = self.judgements.scores(self.test, ranking.found)
        by_query["kept10"] = kept(ranking.found, (reference or ranking).found)
        unseen = self.searcher.top(system, self.test, self._unpaired).found
        by_query["unseen_ndcg10"] = self.judgements.scores(self.test, unseen, self._unpaired)[NDCG]
        scored = Scored(blank, ranking, by_query)
        if reranker:
            scored = self._with_reranking(scored, hits, reranker)
        scored = replace(scored, result=self._with_means(blank, scored.by_query))
        if not isinstance(system, Dense):
            return scored
        cutoff = Cutoff.tuned(system, self.dev_pairs, self.test_pairs)
        result = replace(scored.result, scores=scored.result.scores | cutoff.scores)
        if blank.kind != "baseline":
            result = replace(result, threshold=cutoff.threshold, threshold_from="dev-tuned")
        return replace(scored, result=result, cutoff=cutoff)

    def _with_reranking(self, scored: Scored, hits: Ranking, reranker: Reranker) -> Scored:
        rankings = self.searcher.reranked(self.test, hits, reranker.new, self._depths)
        ndcgs = dict(zip(self._depths, (self._ndcgs(self.test, r) for r in rankings), strict=True))
        index, by_query = self._collection, dict(scored.by_query)
        if reranker.whole and index.whole and self._whole_searcher:
            index = index.whole
            hits = self._whole_searcher.top(reranker.whole, self.test, depth=self._depths[-1])
        if index is not self._collection and index.judgements:
            by_query[WHOLE] = index.judgements.scores(self.test, hits.first(DEPTH).found)[NDCG]
            # A sample's top K reaches much deeper than the whole index's. So no query may score
            # more than it would with the whole index's top K in their best possible order.
            for depth in self._depths:
                best = index.judgements.best_order(self.test, hits.first(depth).found)
                ceiling = index.judgements.scores(self.test, best)[NDCG]
                ndcgs[depth] = np.minimum(ndcgs[depth], ceiling)
        curve = [{"depth": depth} | self._point(values) for depth, values in ndcgs.items()]
        return replace(
            scored,
            by_query=by_query | {RERANKED: ndcgs[self._rerank]},
            curve=pd.DataFrame(curve),
            cost=self._cost(hits, len(index.documents)),
        )

    def _cost(self, hits: Ranking, documents: int) -> pd.DataFrame:
        """The queries arrive in random order, and each document is embedded only once."""
        found = np.random.default_rng(self._seed).permutation(hits.found)
        arrived = np.unique(np.geomspace(1, len(found), _COST_POINTS).round().astype(int))
        parts = []
        for depth in self._depths:
            distinct, first_place = np.unique(found[:, :depth], return_index=True)
            first_query = np.sort(first_place[distinct != NO_HIT] // depth)
            embedded = np.searchsorted(first_query, arrived) / documents
            parts.append(pd.DataFrame({"depth": depth, "queries": arrived, "embedded": embedded}))
        return pd.concat(parts, ignore_index=True)

    def _with_means(self, blank: Result, by_query: dict[str, Array]) -> Result:
        """A query that has no score of some kind is left out of that score's mean."""
        scores, draws = {}, {}
        for key, values in by_query.items():
            is_known = np.isfinite(values)
            if is_known.any():
                scores[key] = float(values[is_known].mean())
                totals, counts = self._resamples.sums(np.c_[np.nan_to_num(values), is_known]).T
                draws[key] = totals / np.where(counts > 0, counts, np.nan)
        return replace(blank, scores=scores, draws=draws.pop(NDCG), other_draws=draws)

    def _ndcgs(self, queries: Array, ranking: Ranking) -> Array:
        return self.judgements.scores(queries, ranking.found)[NDCG]

    def _point(self, ndcgs: Array) -> dict[str, float]:
        low, high = interval(self._resamples.means(ndcgs)) or (np.nan, np.nan)
        return {NDCG: float(ndcgs.mean()), "low": low, "high": high}
