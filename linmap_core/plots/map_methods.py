"""The kinds of map compared: the chart of one score, and the sentences that sum the charts up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import plotly.graph_objects as go

from linmap_core.diagnostics.methods import Comparison
from linmap_core.evaluation.comparison import paired_interval
from linmap_core.evaluation.metrics import FIT_METRICS, Metric
from linmap_core.evaluation.winners import ON_TEST, Winner
from linmap_core.plots.scores import ScoreRow, score_chart
from linmap_core.study import Result, Study

NETWORK = "mlp"
# A map that fits badly has an R² far below 0, which would squeeze the others into one spot.
_LOWEST_SCORE = -1


@dataclass(frozen=True, eq=False)
class MethodScores:
    """The maps between two spaces by one score. `study` holds their results and baselines."""

    study: Study
    comparison: Comparison
    title: str

    @classmethod
    def of_fits(cls, study: Study, fits: Mapping[str, Result], key: str) -> Self:
        """By one of the `FIT_METRICS`, from `fit_results`."""
        # The study chose its leader by another score, so a winner by this one is picked on test.
        plain: dict[str, Any] = {"applies_to": (), "dev_score": None}
        results = {name: replace(r, name=name, **plain) for name, r in fits.items()}
        of_fits = replace(
            study, results=[*results.values()], headline="r2", metrics=FIT_METRICS, primary=None
        )
        return cls(of_fits, Comparison.of(of_fits, results, key), f"held-out {of_fits.label(key)}")

    @property
    def metric(self) -> Metric:
        return self.study.metric(self.comparison.key)

    def chart(self) -> go.Figure:
        rows = [
            ScoreRow.of(self.study, result, self.metric.key, label=name)
            for name, result in self.comparison.results.items()
        ]
        return score_chart(rows, self.metric, lowest=_LOWEST_SCORE)

    def sentence(self) -> str:
        """The best map's score, beside those of the native spaces and the baselines."""
        comparison = self.comparison
        best = comparison.best("mapped")
        if best is None:
            return "No map has this score."
        scores = {name: self.metric.shown(e.value) for name, e in comparison.estimates.items()}
        leader, basis = self.study.winner("mapped"), ""
        if list(comparison.kinds.values()).count("mapped") > 1:
            basis = ON_TEST
            if leader and leader.basis and leader.name == comparison.results[best].name:
                basis = leader.basis
        text = f"{scores[best]} with {Winner(best, basis)}"
        if natives := [name for name, kind in comparison.kinds.items() if kind == "native"]:
            text += f", against {' and '.join(f'{scores[name]} in {name}' for name in natives)}"
        verdict = self.study.against_baselines(comparison.results[best], comparison.key)
        return f"{text}. {verdict}".strip()


def linearity_sentence(by_score: Sequence[MethodScores]) -> str:
    """Whether `mlp` gains on the best other map, by each score. Empty if it was not fitted."""
    gains, no_gains = [], []
    for scores in by_score:
        estimates, metric = scores.comparison.estimates, scores.metric
        linear = scores.comparison.best("mapped", but=NETWORK)
        if NETWORK not in estimates or linear is None:
            continue
        bounds = paired_interval(estimates[NETWORK], estimates[linear])
        if bounds and bounds[0] > 0:
            gap = metric.shown(estimates[NETWORK].value - estimates[linear].value)
            gains.append(f"{gap} ({metric.shown_interval(bounds)}) over {linear} in {scores.title}")
        else:
            no_gains.append(scores.title)
    unclear = " or ".join(no_gains)
    if gains:
        rest = f", and nothing clear in {unclear}" if unclear else ""
        return f"Not quite: {NETWORK} gains {' and '.join(gains)}{rest}."
    if unclear:
        return f"Yes, here: {NETWORK} gains nothing clear on the best linear map in {unclear}."
    return ""
