"""The sentences and tables that the Migration page and the offline report share."""

import pandas as pd

from linmap_core.study import Study
from linmap_core.tasks.retrieval import cutoffs
from linmap_core.tasks.retrieval.advice import ENOUGH, Plan, plan_table
from linmap_core.tasks.retrieval.views import (
    FEWEST_PART_QUERIES,
    NDCG,
    WAYS,
    HitCounts,
    Hits,
    Learning,
    Parts,
    Reranking,
    RerankingCost,
    Setting,
    Transition,
    Way,
    best_map,
    query_table,
    roles,
    ways,
)
from linmap_core.tasks.task import Listing

PLANS_NOTE = (
    f"The advice is the cheapest way that keeps {ENOUGH:.0%} of the new model's score, beats "
    "staying put, and harms no part of the index. Brackets hold 95% intervals, paired by "
    "query. Embeds is the share of the index that the new model embeds to serve the test queries."
)
PARTS_NOTE = (
    "A part is a cluster of the old vectors, shown with its share of the index. One with fewer "
    f"than {FEWEST_PART_QUERIES} test queries has no score."
)
_WORST_QUERIES, _HITS_EACH = 50, 3
# More pairs, or more hits to re-rank, hardly help within this share of the best score.
_NEAR_BEST = 0.01
_HEADINGS = {
    "converts": "Way",
    "result": "Searches",
    "depth": "Hits re-ranked",
    "embedded": "Share of the index embedded",
    "pairs": "Pairs",
    "method": "Method",
    "share": "Share re-embedded",
    "offset": "Offset",
    "lean": "Hits from that part",
    NDCG: "nDCG@10",
    "low": "95% interval, from",
    "high": "to",
}


def listings(study: Study) -> list[Listing]:
    """All are for the map that dev chose."""
    name = best_map(study)
    way = ways(study)[name]
    found = [Listing("Every way", PLANS_NOTE, plan_table(study, name))]
    if Reranking.find(study):
        found.append(Listing("Re-ranking", reranking_sentence(study, name), reranking_table(study)))
    if Parts.find(study):
        lead = f"{parts_sentence(study, name)} {PARTS_NOTE}"
        found.append(Listing("Parts of the index", lead, parts_table(study, name)))
    learning, transition = Learning.of(study)[way], Transition.of(study)[way]
    sizes = _headed(learning.assign(converts=learning["converts"].map(WAYS)))
    shares = _headed(transition.drop_duplicates(["share", "offset"]))
    found.append(Listing("How many pairs", learning_sentence(study, way, learning), sizes))
    found.append(Listing("Part converted", transition_sentence(transition), shares))
    if HitCounts.find(study):
        cutoff = old_cutoff(study)
        lead = cutoffs.carried_sentence(study, way.old, name, cutoff)
        found.append(
            Listing("The old cut-off", lead, cutoffs.carried_table(study, way.old, cutoff))
        )
    return [*found, _worst_queries(study, name)]


def old_cutoff(study: Study) -> float:
    """The one that the user named, or else the one that dev tuned for the old model."""
    named, old = Setting.of(study).cutoff, ways(study)[best_map(study)].old
    return float(study.result(old).threshold or 0) if named is None else named


def reranking_sentence(study: Study, name: str) -> str:
    """What re-ranking keeps with and without the map, and what it costs."""
    way = ways(study)[name]
    plain, mapped = (Plan(study, way, result, reranked=True) for result in (way.old, name))
    return (
        f"With the top {Setting.of(study).rerank} re-ranked by {way.new}, the old index keeps "
        f"{plain.share:.1%} of its nDCG@10 with no map, and {mapped.share:.1%} with one. After "
        f"{study.counts['queries']:,} queries, {plain.embedded:.0%} or {mapped.embedded:.0%} of "
        "the index has been embedded."
    )


def reranking_table(study: Study) -> pd.DataFrame:
    """Every point of the re-ranking curves, with its cost after all the test queries."""
    embedded = RerankingCost.of(study).frame.groupby(["result", "depth"])["embedded"].max()
    return _headed(Reranking.of(study).frame.join(embedded, on=["result", "depth"]))


def parts_sentence(study: Study, name: str) -> str:
    """The map's worst part beside its mean."""
    plan = Plan.of(study, name)
    worst, old = plan.worst_part(in_sample=True), study.result(plan.way.old).scores[NDCG]
    if worst is None:
        return "No part of the index has enough test queries for a score."
    where = "In the sample, " if Setting.of(study).sampled else ""
    return (
        f"{where}{name} averages {plan.score:.3f}, against {old:.3f} for {plan.way.old}. "
        f"It gains least in part {worst['part']}, which is {worst['share']:.0%} of the index: "
        f"{worst[NDCG]:.3f} against {worst['old']:.3f}."
    )


def parts_table(study: Study, name: str) -> pd.DataFrame:
    """Each part's size, its nDCG@10 by `roles`, and its most central document."""
    parts = Parts.of(study)
    rows = parts.scored(name)
    sizes = {"Share of the index": rows["share"].round(3), "Test queries": rows["queries"]}
    scores = {role: parts.scored(n)[NDCG].round(3) for role, n in roles(study, name).items()}
    table = pd.DataFrame(sizes | scores | {"Typical document": rows["example"]})
    return table.rename_axis("Part").reset_index()


def learning_sentence(study: Study, way: Way, rows: pd.DataFrame) -> str:
    """From how many pairs on this way scores nearly its best."""
    curve = rows[rows["converts"] == way.converts]
    enough = curve[curve[NDCG] >= (1 - _NEAR_BEST) * curve[NDCG].max()].iloc[0]
    most, new = curve["pairs"].max(), study.result(way.new).scores[NDCG]
    more = f"More, up to {most:,}, add under {_NEAR_BEST:.0%}."
    if enough["pairs"] == most:
        more = "That is the most that was tried, so more may help."
    return (
        f"{WAYS[way.converts]} with {enough['pairs']:,} pairs, and nDCG@10 is {enough[NDCG]:.3f}, "
        f"against {new:.3f} with all re-embedded. {more}"
    )


def transition_sentence(rows: pd.DataFrame) -> str:
    """How the hits lean halfway, and what the offset does to them."""
    plain, corrected = rows[rows["share"] == 0.5].sort_values("corrected").itertuples()
    return (
        f"With half of the index re-embedded, {plain.lean:.0%} of the hits come from that half, "
        f"and nDCG@10 is {plain.ndcg10:.3f}. Offset the converted half's cosines by "
        f"{corrected.offset:+.4f}, and those are {corrected.lean:.0%} and {corrected.ndcg10:.3f}."
    )


def _headed(curve: pd.DataFrame) -> pd.DataFrame:
    return curve.filter(list(_HEADINGS)).rename(columns=_HEADINGS)


def _worst_queries(study: Study, name: str) -> Listing:
    queries = query_table(study, name)
    worst = queries.loc[(queries["Mapped"] - queries["New"]).nsmallest(_WORST_QUERIES).index]
    for role, result in roles(study, name).items():
        hits = Hits.of(study)[result]
        hits = hits[hits["query"].isin(worst.index) & (hits["rank"] <= _HITS_EACH)]
        lines = hits["rank"].astype(str) + (hits["grade"] > 0).map({True: ". ✓ ", False: ". "})
        lines += hits["text"].astype(str)
        worst[f"{role} hits"] = lines.groupby(hits["query"]).agg(" ".join)
    lead = (
        f"The {len(worst):,} of {len(queries):,} queries whose nDCG@10 falls furthest below the "
        f"new model's, each with its first {_HITS_EACH} hits. ✓ marks a relevant one."
    )
    return Listing("Worst queries", lead, worst)
