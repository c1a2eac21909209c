"""The items, vectors and tables that a retrieval study keeps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.spaces import Array, Embeddings
from linmap_core.study.views import Items, Similarities, Sweeps
from linmap_core.tasks.retrieval.collection import Collection
from linmap_core.tasks.retrieval.cutoffs import IRRELEVANT, RELEVANT
from linmap_core.tasks.retrieval.metrics import NO_HIT
from linmap_core.tasks.retrieval.scoring import Scored, Scorer
from linmap_core.tasks.retrieval.sides import Side
from linmap_core.tasks.retrieval.views import Hits, QueryScores

# Of each text, a study keeps this many characters.
_MOST_CHARACTERS = 600


def kept_parts(
    collection: Collection,
    sides: Sequence[Side],
    scorer: Scorer,
    fitted_on: Array,
    scored: Sequence[Scored],
) -> tuple[dict[str, Embeddings], dict[str, pd.DataFrame]]:
    """The items are the test queries, then the documents of the maps and of the KDE plots.

    So a study does not grow with its index.
    """
    test, pairs = scorer.test, scorer.test_pairs
    documents = np.union1d(fitted_on, pairs.documents)
    rows = pd.concat([collection.queries.iloc[test], collection.documents.iloc[documents]])
    is_train = np.r_[np.zeros(len(test), bool), np.isin(documents, fitted_on)]
    items = {
        "label": _shortened(rows["text"]).to_numpy(),
        "id": rows["id"].to_numpy(),
        "role": np.repeat(["query", "document"], [len(test), len(documents)]),
        "split": np.where(is_train, "train", "test"),
    } | ({"category": rows["label"].to_numpy()} if rows["label"].any() else {})
    spaces = {
        side.name: replace(
            side.documents,
            vectors=np.vstack(
                [side.queries.vectors[test], side.documents.vectors[documents]], dtype="f4"
            ),
        )
        for side in sides
    }
    cutoffs = {s.result.name: s.cutoff for s in scored if s.cutoff and s.result.kind != "baseline"}
    similarities = {
        "pair_type": np.where(pairs.relevant, RELEVANT, IRRELEVANT),
        "first": np.searchsorted(test, pairs.queries),
        "second": len(test) + np.searchsorted(documents, pairs.documents),
    } | {name: cutoff.cosines for name, cutoff in cutoffs.items()}
    sweeps = [cutoff.sweep.assign(result=name) for name, cutoff in cutoffs.items()]
    by_query = [
        pd.DataFrame(s.by_query).assign(result=s.result.name, query=range(len(test)))
        for s in scored
    ]
    views = (
        Items(pd.DataFrame(items)),
        Similarities(pd.DataFrame(similarities)),
        Sweeps(pd.concat(sweeps, ignore_index=True)),
        QueryScores(pd.concat(by_query, ignore_index=True)),
        Hits(_hits(collection, scorer, scored)),
    )
    return spaces, {view.key: view.frame for view in views}


def _hits(collection: Collection, scorer: Scorer, scored: Sequence[Scored]) -> pd.DataFrame:
    parts = []
    for own in scored:
        found = own.ranking.found
        at = np.nonzero(found != NO_HIT)
        grades = scorer.judgements.gains(scorer.test, found)
        columns = {"query": at[0], "rank": at[1] + 1, "document": found[at], "grade": grades[at]}
        parts.append(
            pd.DataFrame(columns).assign(result=own.result.name, score=own.ranking.scores[at])
        )
    hits = pd.concat(parts, ignore_index=True)
    # As categories, an id and a text are stored once, however often they are found.
    found, codes = np.unique(hits.pop("document"), return_inverse=True)
    rows = collection.documents.iloc[found]
    return hits.astype({"result": "category"}).assign(
        doc_id=pd.Categorical(rows["id"])[codes],
        text=pd.Categorical(_shortened(rows["text"]))[codes],
    )


def _shortened(texts: pd.Series) -> pd.Series:
    return texts.where(texts.str.len() <= _MOST_CHARACTERS, texts.str[:_MOST_CHARACTERS] + "…")
