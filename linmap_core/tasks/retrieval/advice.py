"""Which way to migrate: the cheapest that keeps the new model's quality and beats staying put."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from linmap_core.evaluation.comparison import beats, paired_interval
from linmap_core.evaluation.resampling import Estimate, interval
from linmap_core.study import Study
from linmap_core.tasks.retrieval import cutoffs
from linmap_core.tasks.retrieval.views import (
    INDEX,
    NDCG,
    RERANKED,
    WAYS,
    WHOLE,
    HitCounts,
    Parts,
    RerankingCost,
    Setting,
    Way,
    best_map,
    rivals,
    ways,
)

STAY, CONVERT, MAP_QUERIES = "stay", "convert", "map-queries"
RERANK, RE_EMBED, UNKNOWN = "rerank", "re-embed", "unknown"
# A shortcut is advised only if it keeps this share of the new model's nDCG@10.
ENOUGH = 0.95
# Smaller parts of the index may go without test queries, and no word is said.
_LARGEST_UNASKED_SHARE = 0.05
_NEARLY_ALL = 0.9
_GAIN = "Gain on staying put"


@dataclass(frozen=True, eq=False)
class Plan:
    """A way to serve searches: a result by its `name`, alone or `reranked` by the new model."""

    study: Study
    way: Way
    name: str
    reranked: bool = False

    @classmethod
    def of(cls, study: Study, map_name: str) -> Self:
        """That map alone."""
        return cls(study, ways(study)[map_name], map_name)

    @property
    def key(self) -> str:
        return RERANKED if self.reranked else NDCG

    @property
    def score(self) -> float:
        return self.study.result(self.name).scores[self.key]

    @property
    def uses_map(self) -> bool:
        return self.name not in (self.way.old, self.way.new)

    @property
    def title(self) -> str:
        """What to do, as an order."""
        if self.name == self.way.new:
            return "Re-embed everything"
        mapping = "Map both sides" if self.way.moves_both else WAYS[self.way.converts]
        if not self.reranked:
            return mapping if self.uses_map else "Stay put"
        top = f"the top {Setting.of(self.study).rerank}"
        return f"{mapping} and re-rank {top}" if self.uses_map else f"Re-rank {top}"

    @property
    def cost(self) -> str:
        """What a map or re-ranking takes, beyond the documents that are already embedded."""
        costs = []
        if self.uses_map and self.way.converts == INDEX:
            costs.append("each stored vector is mapped once")
        if self.uses_map and (self.way.converts != INDEX or self.way.moves_both):
            costs.append("each query is mapped")
        if self.reranked and not self.uses_map:
            costs.append("both models embed each query")
        if self.reranked:
            queries = self.study.counts["queries"]
            costs.append(f"{self.embedded:.0%} of the index is embedded over {queries:,} queries")
        return ", and ".join(costs)

    @property
    def embedded(self) -> float:
        """The share of the index that the new model embeds to serve all the test queries."""
        if not self.reranked:
            return 1.0 if self.name == self.way.new else 0.0
        shares = RerankingCost.of(self.study).in_the_end(self.name)
        return float(shares[Setting.of(self.study).rerank])

    @property
    def share(self) -> float:
        """Its nDCG@10 as a share of the new model's."""
        new = self.study.result(self.way.new).scores[NDCG]
        return self.score / new if new else np.nan

    @property
    def share_interval(self) -> tuple[float, float] | None:
        """The 95% interval of `share`, paired by query."""
        mine = self.study.estimate(self.study.result(self.name), self.key).draws
        new = self.study.result(self.way.new).draws
        if mine is None or new is None:
            return None
        return interval(mine / np.where(new > 0, new, np.nan))

    @property
    def is_known_in_whole(self) -> bool:
        """Whether it was scored over the whole index too, and not only in a sample of it."""
        return not self.reranked and WHOLE in self.study.result(self.name).scores

    @property
    def where(self) -> str:
        """Where `against_staying` was measured, if the study has a sample, to end a phrase."""
        if self.is_known_in_whole:
            return " in the whole index"
        return " in the sample" if Setting.of(self.study).sampled else ""

    def against_staying(self) -> tuple[Estimate, Estimate]:
        """Its estimate and the old model's, over the whole index where both are known there."""
        mine, old = (self.study.result(name) for name in (self.name, self.way.old))
        if self.is_known_in_whole:
            return self.study.estimate(mine, WHOLE), self.study.estimate(old, WHOLE)
        return self.study.estimate(mine, self.key), self.study.estimate(old)

    @property
    def beats_staying(self) -> bool:
        mine, old = self.against_staying()
        return bool(beats(mine, [old]))

    def worst_part(self, in_sample: bool = False) -> dict[str, Any] | None:
        """The part of the index that it harms, or else where it gains least on the old model.

        It is measured where `against_staying` is, unless `in_sample` is asked for.
        """
        parts = Parts.find(self.study)
        if parts is None or self.name not in parts.names:
            return None
        mine, old = (WHOLE, WHOLE) if self.is_known_in_whole and not in_sample else (self.key, NDCG)
        rows = parts.scored(self.name, mine).assign(old=parts.scored(self.way.old, old)[NDCG])
        rows = rows.assign(gain=rows[NDCG] - rows["old"]).dropna(subset="gain").reset_index()
        rows = rows.sort_values(["harmed", "gain"], ascending=[False, True])
        worst = rows[["part", "share", "queries", NDCG, "old", "harmed"]].head(1)
        return next(iter(worst.to_dict("records")), None)

    def objection(self) -> str:
        """Why it is not advised, as the end of a sentence about it. Empty if it will do."""
        keeps, worst = f"keeps {self.share:.1%}", self.worst_part()
        if not self.beats_staying:
            return f"{keeps}, and does not beat staying put ({self.comparison()})"
        if worst and worst["harmed"]:
            return (
                f"{keeps}, but one part of the index ({worst['share']:.0%} of it) falls from "
                f"{worst['old']:.3f} to {worst[NDCG]:.3f}"
            )
        if not self.share >= ENOUGH:
            return f"keeps only {self.share:.1%}"
        return ""

    def comparison(self) -> str:
        """Its score against the old model's, and where they were measured."""
        mine, old = self.against_staying()
        return f"{mine.value:.3f} against {old.value:.3f}{self.where}"


@dataclass(frozen=True, eq=False)
class Advice:
    """The `action` to take, the `plan` that serves it, and a `sentence` that says why."""

    action: str
    plan: Plan
    sentence: str

    def reported(self) -> dict[str, Any]:
        """What `--json` prints. Without judgements, there is no share and no gain to report."""
        plan, study = self.plan, self.plan.study
        setting = Setting.of(study)
        report: dict[str, Any] = {"action": self.action}
        if self.action != UNKNOWN:
            mine, old = plan.against_staying()
            report |= {
                "map": plan.name if plan.uses_map else None,
                "rerank": setting.rerank if plan.reranked else None,
                "share": plan.share,
                "share_interval": plan.share_interval,
                "gain": mine.value - old.value,
                "gain_interval": paired_interval(mine, old),
                "worst_part": plan.worst_part(),
            }
        if setting.cutoff is not None:
            report["cutoffs"] = {
                name: cutoffs.equivalent(study, plan.way.old, name, setting.cutoff)
                for name in HitCounts.of(study).names
                if name != plan.way.old
            }
        return report


def advise(study: Study, first_stages: Sequence[str]) -> Advice:
    """Dev chose the map, and the order of the `first_stages` whose hits may be re-ranked.

    A map alone costs least, then re-ranking, and re-embedding most.
    """
    mapped = Plan.of(study, best_map(study))
    old, new = (replace(mapped, name=name) for name in (mapped.way.old, mapped.way.new))
    if (worst := mapped.worst_part()) and worst["harmed"]:
        # Re-ranking cannot bring back the documents that the map has lost.
        first_stages = [old.name]
    rerankings = [replace(mapped, name=name, reranked=True) for name in first_stages]
    reranked = next((plan for plan in rerankings if not plan.objection()), rerankings[0])
    if not Setting.of(study).judged:
        return Advice(UNKNOWN, mapped, _unknown(mapped))
    if not new.beats_staying:
        sentence = (
            f"Stay put: {new.name} is not clearly better than {old.name} even with everything "
            f"re-embedded (nDCG@10 {new.comparison()}). The best map keeps {mapped.share:.1%} of "
            f"{new.name}'s score, and re-ranking {reranked.share:.1%}."
        )
        return Advice(STAY, old, sentence)
    if not mapped.objection():
        action = CONVERT if mapped.way.converts == INDEX else MAP_QUERIES
        return Advice(action, mapped, _in_favour(mapped) + _unasked(mapped))
    against_map = (
        f"The best map alone, from {Setting.of(study).pairs:,} pairs, {mapped.objection()}."
    )
    if not reranked.objection():
        return Advice(RERANK, reranked, f"{_in_favour(reranked)} {against_map}{_unasked(mapped)}")
    sentence = (
        f"Re-embed everything: {new.name} beats {old.name} (nDCG@10 {new.comparison()}), and no "
        f"shortcut holds on to that. {against_map} Re-ranking the top {Setting.of(study).rerank} "
        f"{reranked.objection()}."
    )
    return Advice(RE_EMBED, new, sentence)


def verdict(advice: Advice, name: str) -> str:
    """What the map `name` says of itself when it is exported or applied."""
    study = advice.plan.study
    if name == best_map(study) and advice.plan.uses_map:
        return advice.sentence
    if advice.action == UNKNOWN:
        kept = study.result(name).scores["kept10"]
        return f"This map finds {kept:.1%} of the new model's top ten. {_BRING}"
    plan = Plan.of(study, name)
    return (
        f"This map is not advised. It keeps {plan.share:.1%} of {plan.way.new}'s nDCG@10, and "
        f"against staying put it scores {plan.comparison()}. {advice.sentence}"
    )


_BRING = (
    "Without judgements, linmap cannot tell whether that beats staying put. Bring a few hundred "
    "real queries and their relevant documents (--queries and --qrels), or a label for each row."
)


def _unknown(mapped: Plan) -> str:
    kept = mapped.study.result(mapped.name).scores["kept10"]
    return f"No verdict: {mapped.name} finds {kept:.1%} of {mapped.way.new}'s own top ten. {_BRING}"


def _in_favour(plan: Plan) -> str:
    how = (
        f", with the map {plan.name}" if plan.uses_map else f" of the old index with {plan.way.new}"
    )
    sentences = [
        f"{plan.title}{how}.",
        f"That keeps {plan.share:.1%} of {plan.way.new}'s nDCG@10, and beats staying put with "
        f"{plan.way.old} ({plan.comparison()}).",
    ]
    if worst := plan.worst_part():
        sentences.append(
            f"It gains least in a part that is {worst['share']:.0%} of the index "
            f"({worst[NDCG]:.3f} against {worst['old']:.3f})."
        )
    sentences.append(f"The cost: {plan.cost}.")
    if plan.reranked and plan.embedded >= _NEARLY_ALL:
        sentences.append("At that rate, it only spreads the cost of re-embedding over time.")
    result = plan.study.result(plan.name)
    if not plan.reranked and not plan.study.beats_baselines(result):
        sentences.append(plan.study.against_baselines(result))
    return " ".join(sentences)


def _unasked(plan: Plan) -> str:
    parts = Parts.of(plan.study).scored(plan.name)
    share = parts["share"][parts[NDCG].isna()].sum()
    if share <= _LARGEST_UNASKED_SHARE:
        return ""
    return f" Parts that hold {share:.0%} of the index have too few test queries to be checked."


def plan_table(study: Study, name: str) -> pd.DataFrame:
    """Every way from the old model of the map `name` to its new one, the cheapest first."""
    maps = [Plan.of(study, rival) for rival in rivals(study, name)]
    old, new = (replace(maps[0], name=model) for model in (maps[0].way.old, maps[0].way.new))
    # The old model's own hits are re-ranked only by the newest model.
    is_newest = new.name == ways(study)[best_map(study)].new
    first_stages = [old, *maps] if is_newest else maps
    reranked = [
        replace(plan, reranked=True)
        for plan in first_stages
        if RERANKED in study.result(plan.name).scores
    ]
    table = pd.DataFrame(_row(plan) for plan in (old, *maps, *reranked, new))
    # Without judgements the new model is taken to be right, so there is no gain to speak of.
    return table if Setting.of(study).judged else table.drop(columns=[_GAIN])


def _row(plan: Plan) -> dict[str, Any]:
    share, gain = f"{plan.share:.1%}", ""
    if plan.name != plan.way.new and (bounds := plan.share_interval):
        share += f" ({bounds[0]:.1%} to {bounds[1]:.1%})"
    if plan.reranked or plan.name != plan.way.old:
        mine, old = plan.against_staying()
        bounds_shown = plan.study.metric().shown_interval(paired_interval(mine, old))
        gain = f"{mine.value - old.value:+.3f} ({bounds_shown}){plan.where}"
    return {
        "Way": plan.title,
        "Searches": plan.name,
        "nDCG@10": round(plan.score, 3),
        "Share of the new model's": share,
        _GAIN: gain,
        "Embeds": f"{plan.embedded:.0%}",
    }
