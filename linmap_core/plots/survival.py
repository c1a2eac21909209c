"""What survives a study's leading map, in two sentences and one picture."""

from dataclasses import dataclass

import plotly.graph_objects as go

from linmap_core.evaluation.comparison import paired_interval
from linmap_core.evaluation.metrics import Metric
from linmap_core.plots.pair_grid import SOURCE, TARGET, native_ends
from linmap_core.plots.scores import ScoreRow, score_chart
from linmap_core.study import Result, Study

_MOST_BASELINES = 2


@dataclass(frozen=True, eq=False)
class Survival:
    """`kept` says what the map keeps and loses, and `verdict` whether that beats the baselines."""

    mapped: Result
    metric: Metric
    kept: str
    verdict: str
    rows: list[ScoreRow]

    def chart(self) -> go.Figure:
        return score_chart(self.rows, self.metric, as_bars=True)


def survival(study: Study) -> Survival | None:
    """None for a study with no scored map."""
    mapped = study.leader("mapped")
    if mapped is None:
        return None
    key = next((key for key in (study.map_score, study.headline) if key in mapped.scores), None)
    if key is None:
        return None
    natives = {end: r for end, r in native_ends(study, mapped).items() if key in r.scores}
    rows = [ScoreRow.of(study, r, key, label=f"{r.name} alone") for r in natives.values()]
    rows.insert(1 if SOURCE in natives else 0, ScoreRow.of(study, mapped, key))
    rows += [
        ScoreRow.of(study, baseline, key, label=f"Baseline: {baseline.name}")
        for baseline in study.baselines(mapped, key)[:_MOST_BASELINES]
    ]
    kept = _kept(study, mapped, natives.get(TARGET), key)
    return Survival(mapped, study.metric(key), kept, study.against_baselines(mapped, key), rows)


def _kept(study: Study, mapped: Result, target: Result | None, key: str) -> str:
    metric, score = study.metric(key), mapped.scores[key]
    subject = _subject(study, mapped)
    if target is None:
        return f"{subject} scores {metric.shown(score)} in {metric.label}."
    native = target.scores[key]
    bounds = paired_interval(study.estimate(mapped, key), study.estimate(target, key))
    # The gap is that of the printed scores, so that the sentence adds up.
    gap = abs(float(metric.shown(score)) - float(metric.shown(native))) / metric.scale
    outcome = f"a {'gain' if score > native else 'loss'} of {metric.shown(gap)}"
    if bounds is None or bounds[0] <= 0 <= bounds[1]:
        outcome += " that could be chance"
    ours, theirs = metric.shown(score), metric.shown(native)
    if 0 < score <= native:
        share = f"{score / native:.0%} of {target.source}'s own {metric.label}"
        return f"{subject} keeps {share}: {ours} against {theirs}, {outcome}."
    return (
        f"{subject} scores {ours} in {metric.label}, against {target.source}'s {theirs}: {outcome}."
    )


def _subject(study: Study, mapped: Result) -> str:
    """What was mapped into what."""
    if not mapped.source:
        parts = [result for result in study.results if result.part_of == mapped.name]
        if not parts:
            return mapped.name
        *others, last = dict.fromkeys(end for part in parts for end in (part.source, part.target))
        spaces = f"{', '.join(others)} and {last}"
        return f"The {parts[0].method} map between {spaces} ({mapped.name})"
    # Asking the map's class whether it moves the target would import scikit-learn for Home.
    if mapped.method == "shared":
        return f"A space shared by {mapped.source} and {mapped.target}"
    return f"{mapped.source}, mapped into the space of {mapped.target},"
