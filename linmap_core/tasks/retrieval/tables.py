"""The items, vectors and tables that a retrieval study keeps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.spaces import Array, Embeddings
from linmap_core.study.views import Items, JudgedPairs, Sweeps
from linmap_core.tasks.retrieval.collection import Collection
from linmap_core.tasks.retrieval.cutoffs import IRRELEVANT, RELEVANT
from linmap_core.tasks.retrieval.metrics import NO_HIT
from linmap_core.tasks.retrieval.scoring import Scored, Scorer
from linmap_core.tasks.retrieval.sides import Side
from linmap_core.tasks.retrieval.views import Hits, QueryScores, Reranking, RerankingCost

# The column of the items that marks those on which an exported map is fitted.
PAIRED = "paired"
# Of each text, a study keeps this many characters.
_MOST_CHARACTERS = 600


def item_tables(
    collection: Collection,
    sides: Sequence[Side],
    scorer: Scorer,
    train: Array,
    paired: Array,
    scored: Sequence[Scored],
) -> tuple[dict[str, Embeddings], dict[str, pd.DataFrame]]:
    """The items are the test queries, then the `paired` documents and those of the judged pairs.

    `train` are the documents that the first fold's maps saw.
    """
    test, pairs = scorer.test, scorer.test_pairs
    documents = np.union1d(paired, pairs.documents)
    rows = pd.concat([collection.queries.iloc[test], collection.documents.iloc[documents]])
    items = {
        "label": shortened(rows["text"]).to_numpy(),
        "id": rows["id"].to_numpy(),
        "role": np.repeat(["query", "document"], [len(test), len(documents)]),
        "split": np.r_[["test"] * len(test), np.where(np.isin(documents, train), "train", "test")],
        PAIRED: np.r_[[collection.has_stand_ins] * len(test), np.isin(documents, paired)],
    }
    if rows["label"].any():
        items["category"] = rows["label"].to_numpy()
    spaces = {}
    for side in sides:
        queries = side.queries[test] if side.stand_ins is None else side.stand_ins
        vectors = np.vstack([queries.vectors, side.documents.vectors[documents]], dtype="f4")
        spaces[side.name] = replace(side.documents, vectors=vectors)
    ends = {
        "pair_type": np.where(pairs.relevant, RELEVANT, IRRELEVANT),
        "first": np.searchsorted(test, pairs.queries),
        "second": len(test) + np.searchsorted(documents, pairs.documents),
    }
    cutoffs = {s.result.name: s.cutoff for s in scored if s.cutoff and s.result.kind != "baseline"}
    judged = JudgedPairs.made(pd.DataFrame(ends), {n: c.cosines for n, c in cutoffs.items()})
    sweeps = Sweeps(_by_result({name: cutoff.sweep for name, cutoff in cutoffs.items()}))
    return spaces, Items(pd.DataFrame(items)).stored() | judged.stored() | sweeps.stored()


def result_tables(
    collection: Collection, scorer: Scorer, scored: Sequence[Scored]
) -> dict[str, pd.DataFrame]:
    """Each result's hits, its scores by query, and what re-ranking does for it."""
    queries = range(len(scorer.test))
    by_query = {s.result.name: pd.DataFrame(s.by_query).assign(query=queries) for s in scored}
    reranked = [s for s in scored if not s.curve.empty]
    views = (
        Hits(_hits(collection, scorer, scored)),
        QueryScores(_by_result(by_query)),
        Reranking(_by_result({s.result.name: s.curve for s in reranked})),
        RerankingCost(_by_result({s.result.name: s.cost for s in reranked})),
    )
    return {view.key: view.frame for view in views}


def shortened(texts: pd.Series) -> pd.Series:
    """The texts as a study keeps them."""
    return texts.where(texts.str.len() <= _MOST_CHARACTERS, texts.str[:_MOST_CHARACTERS] + "…")


def _by_result(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    named = (table.assign(result=name) for name, table in tables.items())
    return pd.concat(named, ignore_index=True)


def _hits(collection: Collection, scorer: Scorer, scored: Sequence[Scored]) -> pd.DataFrame:
    tables = {}
    for one in scored:
        found = one.ranking.found
        at = np.nonzero(found != NO_HIT)
        tables[one.result.name] = pd.DataFrame(
            {
                "query": at[0],
                "rank": at[1] + 1,
                "document": found[at],
                "grade": scorer.judgements.gains(scorer.test, found)[at],
                "score": one.ranking.scores[at],
            }
        )
    hits = _by_result(tables)
    # As categories, an id and a text are stored once, however often they are found.
    found, codes = np.unique(hits.pop("document"), return_inverse=True)
    rows = collection.documents.iloc[found]
    return hits.astype({"result": "category"}).assign(
        doc_id=pd.Categorical(rows["id"])[codes],
        text=pd.Categorical(shortened(rows["text"]))[codes],
    )
