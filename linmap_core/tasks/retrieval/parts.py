"""The parts of an index, which are clusters of its old vectors, and the scores in each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from linmap_core.evaluation.splits import sample
from linmap_core.spaces import Array
from linmap_core.tasks.retrieval.scoring import Scored, Scorer
from linmap_core.tasks.retrieval.search import UnitRows
from linmap_core.tasks.retrieval.views import FEWEST_PART_QUERIES, NDCG, RERANKED, WHOLE

MOST_PARTS = 8
# The parts are so few that they have this many documents and test queries, on average.
_USUAL_LEAST_SIZE = 20
_MOST_CLUSTERED = 5000
# A part is harmed by a loss of this much nDCG@10, if that is also this many standard errors.
# Eight parts that are not harmed then give a false alarm in under one study of twenty.
_LEAST_LOSS, _LEAST_ERRORS = 0.03, 2.5


def part_table(
    vectors: Array,
    texts: pd.Series,
    scorer: Scorer,
    old: Scored,
    new: Scored,
    maps: Sequence[Scored],
    seed: int,
) -> pd.DataFrame:
    """The rows of `Parts`, from the old `vectors` of the documents and their `texts`.

    A query belongs to the part of one of its relevant documents. The largest part is number 1.
    """
    documents, clustered = UnitRows(vectors), sample(np.arange(len(texts)), _MOST_CLUSTERED, seed)
    count = int(np.clip(min(len(texts), len(scorer.test)) // _USUAL_LEAST_SIZE, 1, MOST_PARTS))
    means = KMeans(count, n_init=1, max_iter=30, random_state=seed % 2**32)
    distances = means.fit_transform(documents[clustered])
    shares = np.bincount(means.labels_, minlength=count) / len(clustered)
    relevant = scorer.judgements.draw(scorer.test, np.random.default_rng(seed))
    cluster_of_query = means.predict(documents[relevant])

    rows = []
    for part, cluster in enumerate(np.argsort(-shares, kind="stable"), start=1):
        asks = cluster_of_query == cluster
        example = texts.iloc[clustered[distances[:, cluster].argmin()]]
        about = {"part": part, "share": shares[cluster], "example": example, "queries": asks.sum()}
        for scored in (old, new, *maps):
            for key in (NDCG, RERANKED, WHOLE):
                if key in scored.by_query:
                    outcome = _outcome(scored, key, asks, old, new)
                    rows.append(about | {"result": scored.result.name, "score": key} | outcome)
    return pd.DataFrame(rows)


def _outcome(
    scored: Scored, key: str, asks: Array, old: Scored, new: Scored
) -> dict[str, float | bool]:
    """For the queries that `asks` marks. The new model is known only in the sample."""
    if asks.sum() < FEWEST_PART_QUERIES:
        return {NDCG: np.nan, "harmed": False}
    ndcgs = scored.by_query[key]
    if key == WHOLE:
        losses = old.by_query[WHOLE] - ndcgs, new.by_query[NDCG] - scored.by_query[NDCG]
    else:
        losses = old.by_query[NDCG] - ndcgs, new.by_query[NDCG] - ndcgs
    return {NDCG: float(ndcgs[asks].mean()), "harmed": all(_is_loss(loss[asks]) for loss in losses)}


def _is_loss(losses: Array) -> bool:
    standard_error = losses.std(ddof=1) / np.sqrt(len(losses))
    return bool(losses.mean() > max(_LEAST_LOSS, _LEAST_ERRORS * standard_error))
