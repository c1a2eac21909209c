"""Scores by threshold: which results have them, as curves, and as a table at one threshold."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.pair_grid import native_ends
from linmap_core.plots.scores import BEATS
from linmap_core.plots.theme import GREY, SERIES, grid_layout, literal, panel_axes, styled
from linmap_core.study import Selection, Study
from linmap_core.study.records import Slider
from linmap_core.study.views import Sweeps

_BASELINE_DASHES = ("solid", "dot", "dash", "dashdot", "longdash", "longdashdot")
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
    """The selected result, and those to draw beside it: its native ends, then the leaders."""
    study = selection.study
    results = [selection.result, *native_ends(study, selection.result).values()]
    results += [
        leader for kind in ("learned", "mapped", "native") if (leader := study.leader(kind))
    ]
    swept = sweep_names(study)
    return [name for name in dict.fromkeys(r.name for r in results) if name in swept][
        :_MOST_OPENING
    ]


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
        scores = selection.scores()
        swept[name] = {"Threshold": selection.threshold, **printed(scores)}
        baselines = study.baselines(selection.result, main)
        if baselines and selection.result.kind != "baseline" and main in scores:
            is_above = scores[main] > baselines[0].scores[main] + 1e-6
            swept[name]["Above the baselines"] = BEATS[bool(is_above)]
    table = [{"Result": name, **row} for name, row in swept.items()]
    table += [{"Result": name, **row} for name, row in rows.items() if name not in swept]
    return pd.DataFrame(table)


def threshold_curves(study: Study, names: list[str], threshold: float | None = None) -> go.Figure:
    """The slider's curves as a figure, for downloads."""
    slider, sweeps = slider_of(study), Sweeps.of(study)
    metrics = [study.metric(key) for key in slider.curves]
    figure = go.Figure(layout=grid_layout(1, len(metrics), [m.label for m in metrics], (0.06, 0)))
    thresholds = pd.concat([sweeps[name]["threshold"] for name in names])
    for panel, metric in enumerate(metrics):
        axes = panel_axes(panel)
        shared = {"mode": "lines", "showlegend": panel == 0, **axes}
        for name, colour in zip(names, cycle(SERIES)):
            x, y = sweeps[name]["threshold"].to_numpy(), sweeps[name][metric.key].to_numpy()
            line = {"color": colour, "shape": "hv"}
            figure.add_scatter(x=x, y=y * metric.scale, name=literal(name), line=line, **shared)
        baselines = baseline_values(study, names).items()
        for (name, values), dash in zip(baselines, cycle(_BASELINE_DASHES)):
            if metric.key in values:
                x, y = [thresholds.min(), thresholds.max()], [values[metric.key] * metric.scale] * 2
                dashed = {"color": GREY, "dash": dash, "width": 1.2}
                figure.add_scatter(x=x, y=y, name=literal(name), line=dashed, **shared)
        figure.layout[f"xaxis{panel + 1}"].title = slider.label
        if threshold is not None:
            ends = {"x0": threshold, "x1": threshold, "y0": 0, "y1": 1}
            place = {"xref": axes["xaxis"], "yref": f"{axes['yaxis']} domain"}
            figure.add_shape(type="line", line={"color": GREY, "width": 1.5}, **ends, **place)
    return styled(figure, 340, top=70)
