"""Migration advice on public data, against a brute-force search of the whole index.

python -m benchmarks.migration                     what a sample foretells
python -m benchmarks.migration --rebasis PYTHON    the maps beside those of rebasis
"""

import argparse
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import ndcg_score
from sklearn.preprocessing import normalize

import linmap
from linmap_core.errors import LinmapWarning
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.retrieval.read.data_sets import read_data_set
from linmap_core.tasks.retrieval.views import INDEX, QUERIES, WAYS, ways

SAMPLES = {"banking77": 2000, "xquad-sentences": 400}
CHANGES = (("e5-small-v2", "minilm-l6"), ("minilm-l6", "e5-small-v2"))


@dataclass
class Case:
    """A whole index and its queries, in both models. The vectors are keyed by old and new."""

    title: str
    tables: dict[str, Any]
    documents: dict[str, Array]
    queries: dict[str, Array]
    relevant: pd.DataFrame

    @classmethod
    def of(cls, name: str, old: str, new: str) -> Self:
        contents = read_data_set(name, ())
        index, asked = contents.parts
        if contents.qrels is None:
            relevant = asked["label"].to_numpy(str)[:, None] == index["label"].to_numpy(str)
            tables = {"data": index, "queries": asked}
        else:
            relevant = contents.qrels["doc_id"].to_numpy(str)[:, None] == index["id"].to_numpy(str)
            qrels = contents.qrels[["query_id", "doc_id"]]
            tables = {"data": index, "queries": asked[["id", "text"]], "qrels": qrels}
        documents, queries = (
            {
                age: linmap.encode(model, table["text"].str.strip().tolist(), role=role).vectors
                for age, model in (("old", old), ("new", new))
            }
            for table, role in ((index, "document"), (asked, "query"))
        )
        judged = pd.DataFrame(relevant, asked["id"], index["id"])
        return cls(f"{name}, {old} to {new}", tables, documents, queries, judged)

    def run(self, **options: Any) -> Study:
        vectors = {"vectors": self.documents, "query_vectors": self.queries}
        return linmap.run("retrieval", **self.tables, **vectors, **options)

    def cosines(self, study: Study, name: str) -> Array:
        """Those of a model, or of an exported map."""
        if name in self.queries:
            return _cosines(self.queries[name], self.documents[name])
        source = self.documents["old"] if study.map(name).purpose_ == INDEX else self.queries["new"]
        return self.through(ways(study)[name].converts, study.map(name).transform(source))

    def through(self, way: str, mapped: Array) -> Array:
        """The cosines where `mapped` stands for the index or for the queries."""
        if way == INDEX:
            return _cosines(self.queries["new"], mapped)
        return _cosines(mapped, self.documents["old"])

    def share(self, study: Study, cosines: Array) -> float:
        """The nDCG@10 of the study's test queries, as a share of the new model's."""
        items = study.tables["items"]
        rows = self.relevant.index.get_indexer(items["id"][items["role"] == "query"])
        mine, new = (
            ndcg_score(self.relevant.to_numpy()[rows], scores[rows], k=10, ignore_ties=True)
            for scores in (cosines, self.cosines(study, "new"))
        )
        return float(mine / new)


def foretold(case: Case, size: int, seeds: int) -> None:
    """A line a seed. Each share is the sample's, and then the whole index's."""
    print(f"\n{case.title}. With no sample, the advice is: {case.run().finding}")
    for seed in range(seeds):
        study = case.run(sample=size, seed=seed)
        best, new = study.leader("mapped"), study.result("new").scores["ndcg10"]
        assert best
        line = [f"seed {seed}", study.reported["advice"]["action"]]
        for result in (study.result("old"), best):
            cosines = case.cosines(study, result.name)
            is_hit = cosines >= np.partition(cosines, -50, axis=1)[:, [-50]]
            reranked = np.where(is_hit, case.cosines(study, "new"), -2)
            for key, scores in (("ndcg10", cosines), ("reranked_ndcg10", reranked)):
                shares = result.scores[key] / new, case.share(study, scores)
                line.append(f"{result.name} {key} {shares[0]:.1%}, {shares[1]:.1%}")
        print(" | ".join(line), flush=True)


def beside_rebasis(case: Case, size: int, python: str) -> None:
    """Both fit on one sample. linmap's map is chosen on dev, and that of rebasis on test."""
    study = case.run(sample=size)
    items = study.tables["items"]
    paired = case.relevant.columns.get_indexer(items["id"][items["paired"]])
    old, new = (case.documents[age][paired] for age in ("old", "new"))
    for way, source, target, rows in (
        (INDEX, old, new, case.documents["old"]),
        (QUERIES, new, old, case.queries["new"]),
    ):
        ours = next(name for name, its in ways(study).items() if its.converts == way)
        with tempfile.TemporaryDirectory() as folder:
            given, mapped = Path(folder, "given.npz"), Path(folder, "mapped.npz")
            np.savez(given, source=source, target=target, rows=rows)
            peer = Path(__file__).with_name("rebasis_peer.py")
            subprocess.run([python, "-I", peer, given, mapped], check=True, capture_output=True)
            theirs = {
                m: case.share(study, case.through(way, v)) for m, v in np.load(mapped).items()
            }
        best = max(theirs, key=theirs.__getitem__)
        share = case.share(study, case.cosines(study, ours))
        print(f"{case.title} | {WAYS[way]} | {ours} {share:.1%} | {best} {theirs[best]:.1%}")


def _cosines(queries: Array, documents: Array) -> Array:
    return np.asarray(normalize(queries) @ normalize(documents).T)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Migration advice against the whole index.")
    parser.add_argument("data", nargs="*", default=list(SAMPLES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rebasis", metavar="PYTHON", help="A Python that has rebasis installed.")
    given = parser.parse_args()
    warnings.simplefilter("ignore", LinmapWarning)
    for data in given.data:
        for models in CHANGES:
            if given.rebasis:
                beside_rebasis(Case.of(data, *models), SAMPLES[data], given.rebasis)
            else:
                foretold(Case.of(data, *models), SAMPLES[data], given.seeds)
