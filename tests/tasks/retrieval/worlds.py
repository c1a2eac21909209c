"""Made-up indexes whose every vector is known, and a brute-force search of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import ndcg_score
from sklearn.preprocessing import normalize

import linmap


@dataclass
class World:
    """Rows with a label and two models' vectors. The last `queries` rows are the queries."""

    labels: np.ndarray
    old: np.ndarray
    new: np.ndarray
    queries: int

    def run(self, rows=slice(None), judged=True, real_queries=True, **options):
        table = pd.DataFrame({"text": [f"row{n}" for n in range(len(self.labels))]})
        if judged:
            table["label"] = [f"topic {label}" for label in self.labels]
        if real_queries:
            table["split"] = np.where(table.index < len(table) - self.queries, "train", "test")
        vectors = {"old": self.old[rows], "new": self.new[rows]}
        table = table.iloc[rows].reset_index(drop=True)
        return linmap.run("retrieval", table, vectors=vectors, **options)

    def cosines(self, way, fitted=None):
        """Every query against every document: for `old`, for `new`, or through a map."""
        asked, stored = slice(-self.queries, None), slice(-self.queries)
        queries = self.old[asked] if way == "old" else self.new[asked]
        documents = self.new[stored] if way == "new" else self.old[stored]
        if way == "index":
            queries, documents = fitted.prepare_target(queries), fitted.transform(documents)
        if way == "queries":
            queries = fitted.transform(queries)
        return normalize(queries) @ normalize(documents).T

    def reranked(self, cosines, depth):
        is_hit = cosines >= np.sort(cosines, axis=1)[:, [-depth]]
        return np.where(is_hit, self.cosines("new"), -2)

    def ndcg(self, cosines, queries=slice(None)):
        relevant = self.labels[-self.queries :, None] == self.labels[: -self.queries]
        return ndcg_score(relevant[queries], cosines[queries], k=10, ignore_ties=True)


def topics(rows, count, width, seed=0):
    """Each row's topic, and the centre of that topic."""
    random = np.random.default_rng(seed)
    labels = random.integers(count, size=rows)
    return labels, random.normal(size=(count, width))[labels], random


def rotated(vectors, random):
    width = vectors.shape[1]
    return (vectors @ np.linalg.qr(random.normal(size=(width, width)))[0]).astype("f4")


def easy(rows=1500, queries=300):
    """The old model holds all that the new one does, beside noise along other axes."""
    labels, centres, random = topics(rows, 30, 16)
    new = centres + 0.8 * random.normal(size=centres.shape)
    old = np.c_[new, 1.5 * random.normal(size=(rows, 8))]
    return World(labels, rotated(old, random), new.astype("f4"), queries)


def blurred(noise, rows=1500, queries=300):
    """The old model has lost what no map can bring back."""
    labels, centres, random = topics(rows, 100, 24)
    new, old = (centres + size * random.normal(size=centres.shape) for size in (0.5, noise))
    return World(labels, rotated(old, random), new.astype("f4"), queries)
