"""Scores by threshold: which results have them, and their table at one threshold."""

from collections.abc import Sequence

import pandas as pd

from linmap_core.plots.pair_grid import native_ends
from linmap_core.plots.scores import BEATS
from linmap_core.study import Result, Selection, Study
from linmap_core.study.records import Slider
from linmap_core.study.views import Sweeps

_MOST_OPENING = 4


def slider_of(study: Study) -> Slider:
    """The set-up of a study that has sweeps."""
    slider = study.presentation.slider
    assert slider is not None, "A study with sweeps sets up its slider."
    return slider


def sweep_names(study: Study) -> list[str]:
    """The results that have a score at every threshold."""
    sweeps = Sweeps.find(study)
    return sweeps.names if sweeps else []


def companions(selection: Selection) -> list[str]:
    """The selected result, and those to draw beside it: its native ends, then the leaders.

    One axis holds one kind of score, so a classifier and a space's cosines are kept apart.
    """
    study = selection.study
    results = [selection.result, *native_ends(study, selection.result).values()]
    results += [
        leader for kind in ("learned", "mapped", "native") if (leader := study.leader(kind))
    ]
    swept = sweep_names(study)
    alike = [result for result in results if _has_space(result) == _has_space(selection.result)]
    names = dict.fromkeys(result.name for result in alike if result.name in swept)
    return list(names)[:_MOST_OPENING]


def _has_space(result: Result) -> bool:
    return bool(result.source or result.space)


def baseline_values(study: Study, names: Sequence[str]) -> dict[str, dict[str, float]]:
    """The values of the slider's curves and columns, for each baseline that these results meet."""
    slider = slider_of(study)
    keys, found = [*slider.curves, *slider.columns], {}
    for name in names:
        for baseline in study.baselines(study.result(name), slider.curves[-1]):
            values = baseline.scores | baseline.counts
            found[baseline.name] = {key: values[key] for key in keys if key in values}
    return found


def scores_at(study: Study, threshold: float | None) -> pd.DataFrame:
    """A row for each result with a sweep, and for each baseline. With None, each at its own cut."""
    slider, names = slider_of(study), sweep_names(study)
    metrics, main = [study.metric(key) for key in slider.columns], slider.curves[-1]

    def printed(values: dict[str, float]) -> dict[str, float]:
        return {m.label: float(m.shown(values[m.key])) for m in metrics if m.key in values}

    rows = {name: printed(values) for name, values in baseline_values(study, names).items()}
    swept: dict[str, dict[str, object]] = {}
    for name in names:
        selection = Selection.of(study, name, threshold).on_step()
        swept[name] = {"Threshold": selection.threshold, **printed(selection.scores())}
        # Scores at any other threshold have no interval, and so no verdict.
        if threshold is None:
            swept[name]["Beats baselines"] = BEATS[study.beats_baselines(selection.result, main)]
    table = [{"Result": name, **row} for name, row in swept.items()]
    table += [{"Result": name, **row} for name, row in rows.items() if name not in swept]
    return pd.DataFrame(table)
