"""Migration advice on public data, against a brute-force search of the whole index.

python -m benchmarks.migration                     what a sample foretells
python -m benchmarks.migration --rebasis PYTHON    the maps beside those of rebasis
"""

import argparse
import subprocess
import tempfile
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

import linmap
from linmap_core.errors import LinmapWarning
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.retrieval.advice import Plan
from linmap_core.tasks.retrieval.read.data_sets import read_data_set
from linmap_core.tasks.retrieval.views import INDEX, QUERIES, WAYS, best_map, ways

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

    def paired(self, study: Study) -> Array:
        """The documents that the study's exported maps were fitted on."""
        items = study.tables["items"]
        return np.asarray(self.relevant.columns.get_indexer(items["id"][items["paired"]]))

    def ndcg(self, study: Study, cosines: Array, without: Array | None = None) -> float:
        """The nDCG@10 of the study's test queries, in the index or in one `without` some rows."""
        items = study.tables["items"]
        rows = self.relevant.index.get_indexer(items["id"][items["role"] == "query"])
        relevant, scores = self.relevant.to_numpy()[rows], cosines[rows]
        if without is not None:
            relevant, scores = (np.delete(table, without, axis=1) for table in (relevant, scores))
        answered = relevant.any(axis=1)
        relevant, scores = relevant[answered], scores[answered]
        best = np.argpartition(-scores, 10)[:, :10]
        best = np.take_along_axis(best, np.take_along_axis(-scores, best, 1).argsort(), 1)
        discounts = 1 / np.log2(np.arange(2, 12))
        ideal = np.cumsum(discounts)[relevant.sum(axis=1).clip(max=10) - 1]
        return float((np.take_along_axis(relevant, best, axis=1) @ discounts / ideal).mean())

    def share(self, study: Study, cosines: Array, without: Array | None = None) -> float:
        """`ndcg` as a share of the new model's."""
        new = self.cosines(study, "new")
        return self.ndcg(study, cosines, without) / self.ndcg(study, new, without)


def foretold(case: Case, size: int, seeds: int) -> None:
    """For each seed, what the sample says of the best map and of re-ranking, and what is so."""
    print(f"\n{case.title}. With no sample: {case.run().finding}")
    for seed in range(seeds):
        study = case.run(sample=size, seed=seed)
        mapped = Plan.of(study, best_map(study))
        reranked = replace(mapped, name="old", reranked=True)
        by_map, old, new = (case.cosines(study, name) for name in (mapped.name, "old", "new"))
        is_hit = old >= np.partition(old, -50, axis=1)[:, [-50]]
        low, high = mapped.share_interval or (np.nan, np.nan)
        mine, staying = mapped.against_staying()
        print(
            f"Seed {seed}: {study.reported['advice']['action']}. {mapped.name} keeps "
            f"{mapped.share:.1%} ({low:.1%} to {high:.1%}), truly {case.share(study, by_map):.1%}, "
            f"and {case.share(study, by_map, case.paired(study)):.1%} outside the sample. It gains "
            f"{mine.value - staying.value:.3f}, truly "
            f"{case.ndcg(study, by_map) - case.ndcg(study, old):.3f}. Re-ranking keeps "
            f"{reranked.share:.1%}, truly {case.share(study, np.where(is_hit, new, -2)):.1%}.",
            flush=True,
        )


def beside_rebasis(case: Case, size: int, python: str) -> None:
    """Both fit on one sample. linmap's map is chosen on dev, and that of rebasis on test."""
    study = case.run(sample=size)
    old, new = (case.documents[age][case.paired(study)] for age in ("old", "new"))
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
