"""Which documents tell the same story, judged from their text alone.

Each document is tied to its nearest few by TF-IDF, and Louvain's method finds the communities of
that graph. Unlike a cut at one cosine, this suits tight and loose stories alike.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import networkx
import numpy as np
import pandas as pd
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.neighbors import kneighbors_graph

from linmap_core.spaces import Array
from linmap_core.tasks.coref.mentions import same_lemma
from linmap_core.tasks.coref.scoring.metrics import score_labels

NEIGHBOURS = (1, 2, 3, 5, 8)
UNTUNED_NEIGHBOURS = 3
# News says what happened first. Later paragraphs drift into background that other stories share.
OPENING_CHARACTERS = 1500
# Python's own \w stops at an Indic vowel sign.
_WORD = regex.compile(r"\w\w+")


def group_documents(texts: Sequence[str], neighbours: Sequence[int]) -> list[Array]:
    """For each number of neighbours, a group for each text. The order of texts has no effect."""
    distinct, position = np.unique(
        np.array([text[:OPENING_CHARACTERS] for text in texts], object), return_inverse=True
    )
    if len(distinct) < 2:
        return [np.zeros(len(texts), int) for _ in neighbours]
    # The empty term keeps the vocabulary from being empty when no two documents share a word.
    vectorizer = TfidfVectorizer(analyzer=lambda t: ["", *_terms(t)], sublinear_tf=True, min_df=2)
    weights = vectorizer.fit_transform(distinct)
    found = []
    for count in neighbours:
        near = kneighbors_graph(weights, min(count, len(distinct) - 1), metric="cosine").tocoo()
        shared = weights[near.row, 1:].multiply(weights[near.col, 1:])
        near.data = np.asarray(shared.sum(axis=1)).ravel()
        ties = (near + near.T).tocsr()
        ties.eliminate_zeros()
        graph = networkx.from_scipy_sparse_array(ties)
        groups = np.arange(len(distinct))
        if ties.nnz:
            for community in networkx.community.louvain_communities(graph, seed=0):
                groups[list(community)] = min(community)
        found.append(groups[position])
    return found


def mention_groups(
    items: pd.DataFrame, texts: Mapping[str, str], neighbours: int | None, singletons: bool
) -> tuple[Array, int]:
    """A group for each mention, and the number of neighbours behind them.

    The scored documents are grouped apart from dev's and from train's. With no `neighbours`, it
    is the number under which the same-lemma rule does best on the mentions that are not scored.
    """
    tunable = "cluster" in items and not items["scored"].all()
    candidates = NEIGHBOURS if tunable and not neighbours else (neighbours or UNTUNED_NEIGHBOURS,)
    groups = np.zeros((len(candidates), len(items)), int)
    parts = items["split"].mask(items["scored"], "scored")
    for rows in items.groupby(parts).indices.values():
        document, ids = pd.factorize(items["doc_id"].iloc[rows])
        found = group_documents([texts[doc_id] for doc_id in ids], candidates)
        groups[:, rows] = np.array(found)[:, document] + groups.max() + 1
    if len(candidates) == 1:
        return groups[0], candidates[0]
    tuning = ~items["scored"].to_numpy()
    gold, lemmas = pd.factorize(items["cluster"][tuning])[0], items["lemma"][tuning]
    scores = [
        score_labels(gold, same_lemma(lemmas, grouping[tuning]), singletons)["conll_f1"]
        for grouping in groups
    ]
    return groups[np.argmax(scores)], candidates[int(np.argmax(scores))]


def _terms(text: str) -> list[str]:
    words = [word for word in _WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS]
    return words + [f"{a} {b}" for a, b in pairwise(words)]
