"""The map methods side by side: by their fit, and by the study's own score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linmap_core.context import within
from linmap_core.diagnostics.fit import Target
from linmap_core.diagnostics.pair import SpacePair, scores_the_fit, spaces_of
from linmap_core.evaluation.comparison import Difference, paired_differences
from linmap_core.evaluation.resampling import Estimate, Resamples
from linmap_core.study import Result, Study

MEAN, NO_MAP = "target's mean", "no map"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Some results by one score. `results` and `estimates` are keyed by the names to show."""

    key: str
    results: dict[str, Result]
    estimates: dict[str, Estimate]

    @classmethod
    def of(cls, study: Study, results: Mapping[str, Result], key: str) -> "Comparison":
        """Those of `results`, which are the study's, that have the score `key`."""
        scored = {name: result for name, result in results.items() if key in result.scores}
        return cls(key, scored, {name: study.estimate(r, key) for name, r in scored.items()})

    @property
    def kinds(self) -> dict[str, str]:
        return {name: result.kind for name, result in self.results.items()}

    def best(self, kind: str, but: str = "") -> str | None:
        """The name of the top result of a kind, and so picked on test."""
        names = (name for name in self.kinds if self.kinds[name] == kind and name != but)
        return max(names, key=lambda name: self.estimates[name].value, default=None)

    def differences(self) -> list[Difference]:
        """Each map against each other result, the better first."""
        found = paired_differences(self.estimates)
        return [d for d in found if "mapped" in (self.kinds[d.first], self.kinds[d.second])]


def mean_name(target: str) -> str:
    return f"mean of {target}"


def unmapped_name(source: str, target: str) -> str:
    return f"{source} as {target}, {NO_MAP}"


def methods_of(study: Study, source: str, target: str) -> list[str]:
    """Those that the study fitted between two spaces, or else ridge."""
    methods = (r.method for r in study.maps.values() if (r.source, r.target) == (source, target))
    return list(dict.fromkeys(methods)) or ["ridge"]


def fit_results(pair: SpacePair, methods: Sequence[str]) -> dict[str, Result]:
    """Each method's fit on the held-out rows, then that of the baselines.

    A map that moves the target is scored against the moved target.
    """
    with within(notes=[]):
        units = pair.test_rows if pair.test_groups is None else pair.test_groups
        resamples = Resamples(units, "groups")
    target, results = Target(pair.target.test), {}
    for method in methods:
        fitted = pair.fit(method)
        mapped, true = pair.held_out(fitted)
        against = Target(true) if fitted.moves_target else target
        results[method] = against.fit(mapped, resamples).result(method, "mapped")
    baselines = {}
    if pair.source.test.shape == pair.target.test.shape:
        baselines[NO_MAP] = pair.source.test
    baselines[MEAN] = np.tile(pair.target.train.mean(axis=0), (len(pair.test_rows), 1))
    for name, guess in baselines.items():
        results[name] = target.fit(guess, resamples).result(name, "baseline")
    return results


def known_fits(study: Study, source: str, target: str) -> dict[str, Result]:
    """`fit_results` where those are the study's own results, as in a comparison. Else empty."""
    by_method = _results_by_method(study, source, target)
    if not scores_the_fit(study) or not any(r.other_draws for r in by_method.values()):
        return {}
    results = {result.name: result for result in study.results}
    names = {NO_MAP: unmapped_name(source, target), MEAN: mean_name(target)}
    return by_method | {short: results[name] for short, name in names.items() if name in results}


def by_task(study: Study, source: str, target: str) -> Comparison | None:
    """The study's results for this pair, beside its native spaces and the best baseline."""
    by_method = _results_by_method(study, source, target)
    if not by_method:
        return None
    first = next(iter(by_method.values()))
    # A result may be one part of another, which then has the score and its draws.
    shown = {name: study.result(r.part_of) if r.part_of else r for name, r in by_method.items()}
    leading = next(iter(shown.values()))
    keys = study.map_score, study.headline, *leading.scores
    key = next(key for key in keys if key in leading.scores)
    for result in study.results:
        is_one_end = result.kind == "native" and result.source in (first.source, first.target)
        if is_one_end and result.variant == first.variant:
            shown[result.name] = result
    shown |= {best.name: best for best in study.baselines(leading, key)[:1]}
    return Comparison.of(study, shown, key)


def _results_by_method(study: Study, source: str, target: str) -> dict[str, Result]:
    """The scored results that map between two spaces, of one variant and one mode."""
    mapped = [r for r in study.results if r.kind == "mapped" and r.method and r.scores]
    mapped = [result for result in mapped if spaces_of(study, result) == (source, target)]
    if not mapped:
        return {}
    first = next((result for result in mapped if result.may_lead), mapped[0])
    alike = [r for r in mapped if (r.variant, r.mode) == (first.variant, first.mode)]
    if len({result.method for result in alike}) < len(alike):
        return {result.name: result for result in alike}
    return {result.method: result for result in alike}
