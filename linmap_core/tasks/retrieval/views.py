"""Typed views of what a retrieval study holds."""

from dataclasses import dataclass

import pandas as pd

from linmap_core.study import Study
from linmap_core.study.records import Record
from linmap_core.study.selection import Selection
from linmap_core.study.views import ByResult, Items, TableView

INDEX, QUERIES = "index", "queries"
WAYS = {INDEX: "Convert the index", QUERIES: "Map the queries"}
NDCG, RERANKED, WHOLE = "ndcg10", "reranked_ndcg10", "whole_ndcg10"
FEWEST_PART_QUERIES = 10


@dataclass(frozen=True)
class Way(Record):
    """Of a mapped result: the two models, and what goes through the map.

    `moves_both` marks a map into a third space, which the queries have to enter as well.
    """

    old: str
    new: str
    converts: str
    moves_both: bool = False


@dataclass(frozen=True)
class Setting(Record):
    """How a retrieval study was set up.

    pairs: how many documents the scored maps were fitted on.
    judged: False where the new model's own top ten stand in for judgements.
    converts: the way that was asked for, if any.
    rerank: how many hits the new model re-ranks.
    cutoff: the old model's cosine cut-off, if the user named one.
    sampled: whether the scored documents are a sample of the index.
    """

    pairs: int
    judged: bool
    converts: str | None = None
    rerank: int | None = None
    cutoff: float | None = None
    sampled: bool = False

    @classmethod
    def of(cls, study: Study) -> "Setting":
        return cls.read(study.extras)


@dataclass(frozen=True)
class Advised(Record):
    """The advice: its `action`, the `map` that it takes if any, and how many hits it re-ranks."""

    action: str
    map: str | None = None
    rerank: int | None = None

    @classmethod
    def of(cls, study: Study) -> "Advised":
        return cls.read(study.reported["advice"])


class Hits(ByResult):
    """Each test query's top ten. `query` is a position among the items. This is corpus text."""

    key, columns = "hits", ("result", "query", "rank", "doc_id", "text", "score", "grade")


class QueryScores(ByResult):
    """Each test query's own scores."""

    key, columns = "query_scores", ("result", "query", NDCG, "kept10")


class Reranking(ByResult):
    """nDCG@10 when the new model re-ranks a result's first `depth` hits."""

    key, columns = "reranking", ("result", "depth", NDCG, "low", "high")


class RerankingCost(ByResult):
    """The share of the index that is `embedded` once so many `queries` have been re-ranked."""

    key, columns = "reranking_cost", ("result", "depth", "queries", "embedded")

    def in_the_end(self, name: str) -> pd.Series:
        """For each depth, the share that all the test queries need."""
        return self[name].groupby("depth")["embedded"].max()


class Parts(ByResult):
    """nDCG@10 in each `part` of the index, which is a cluster of the old vectors.

    share: the part's share of the documents, and `example` its most central one.
    queries: how many test queries ask for its documents. With too few, there is no score.
    score: the key of the score that stands in the column `ndcg10`.
    harmed: whether the result is clearly worse there than both the old and the new model.
    """

    key = "parts"
    columns = ("part", "share", "example", "queries", "result", "score", NDCG, "harmed")

    def scored(self, name: str, score: str = NDCG) -> pd.DataFrame:
        """One result's rows, indexed by the part."""
        rows = self[name]
        return rows[rows["score"] == score].set_index("part")


class HitCounts(ByResult):
    """How many `hits` a real query has in the index, on average, at a rising cosine `cutoff`."""

    key, columns = "hit_counts", ("result", "cutoff", "hits")


class Curve(TableView):
    """A table with rows for each change from an `old` model to a `new` one."""

    def __getitem__(self, way: Way) -> pd.DataFrame:
        return self.frame[(self.frame["old"] == way.old) & (self.frame["new"] == way.new)]


class Learning(Curve):
    """nDCG@10 by the number of `pairs`, for each way, with the `method` that dev chose for it."""

    key = "learning"
    columns = ("old", "new", "converts", "pairs", "method", NDCG, "low", "high")


class Transition(Curve):
    """An index of which a `share` is re-embedded, and the rest converted by dev's best map.

    `lean` is the share of hits that come from the re-embedded part. Where `corrected`, an `offset`
    is added to the cosines of the converted part.
    """

    key = "transition"
    columns = ("old", "new", "share", "corrected", "offset", "lean", NDCG, "low", "high")


def ways(study: Study) -> dict[str, Way]:
    """Every mapped result's way, by its name: the way that was asked for, then the best on dev."""
    mapped = [result for result in study.results if result.kind == "mapped"]
    mapped.sort(key=lambda result: -(result.dev_score or 0))
    found = {result.name: Way.read(result.details) for result in mapped}
    asked = Setting.of(study).converts
    return {name: way for name, way in found.items() if way.converts == asked} | found


def rivals(study: Study, name: str) -> dict[str, Way]:
    """Those of `ways` that join the same two models as `name`, in the same order."""
    every = ways(study)
    ends = every[name].old, every[name].new
    return {rival: way for rival, way in every.items() if (way.old, way.new) == ends}


def best_map(study: Study) -> str:
    """The name of the map that dev chose between the oldest model and the newest."""
    assert study.primary, "Every retrieval study has a primary map."
    return study.primary.name


def roles(study: Study, name: str) -> dict[str, str]:
    """The three results that stand side by side for a map."""
    way = ways(study)[name]
    return {"Old": way.old, "Mapped": name, "New": way.new}


def query_table(study: Study, name: str) -> pd.DataFrame:
    """Each test `Query` and its nDCG@10 by `roles`, indexed by its position among the items."""
    scores = QueryScores.of(study)
    frame = pd.DataFrame(
        {role: scores[n].set_index("query")[NDCG] for role, n in roles(study, name).items()}
    )
    frame.insert(0, "Query", Items.of(study).labels)
    return frame


def predictions(selection: Selection, _text: bool = True) -> pd.DataFrame:
    """A result's run, which holds ids and no text. A picked threshold drops the hits below it."""
    hits = Hits.of(selection.study)[selection.name]
    if selection.picked is not None:
        hits = hits[hits["score"] >= selection.picked]
    run = hits[["doc_id", "rank", "score"]].astype({"doc_id": str}).reset_index(drop=True)
    run.insert(0, "query_id", Items.of(selection.study).frame["id"].to_numpy()[hits["query"]])
    return run
