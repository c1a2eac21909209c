"""Thresholds: any spaces under one line, and scores that follow the hand."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from linmap_core.evaluation.metrics import shown
from linmap_core.plots.scored_space import ScoredSpace
from linmap_core.plots.scores import BEATS
from linmap_core.plots.slider import (
    baseline_values,
    opening_names,
    slider_of,
    sweep_labels,
    sweep_names,
    threshold_curves,
)
from linmap_core.study import Study
from linmap_core.ui import selection
from linmap_core.ui.controls import several
from linmap_core.ui.live import live_slider
from linmap_core.ui.widgets import figure_downloads, table

OnRelease = Callable[[Study, float, list[str]], None]


def render(study: Study, on_release: OnRelease | None = None) -> None:
    """`on_release(study, threshold, labels)` draws what stands below the slider."""
    if not sweep_names(study):
        st.info("This study has no thresholds. Run it again with at least one model.")
        return
    st.write("Drag the line, or use the arrow keys, and watch each space's scores follow.")
    slider = st.container()
    labels = several("Spaces on the slider", sweep_labels(study), "spaces", _opening(study))
    if not labels:
        st.info("Choose at least one space.")
        return
    threshold = _threshold(leading_space(study, labels))
    with slider:
        live_slider(study, labels, threshold)
    figure_downloads(
        lambda: threshold_curves(study, labels, threshold),
        "threshold-curves",
        "The curves above, as a figure.",
    )
    (on_release or every_space)(study, threshold, labels)


def leading_space(study: Study, labels: list[str]) -> ScoredSpace:
    """The selected space, or with none selected the first on the slider."""
    first = ScoredSpace.labelled(study, labels[0])
    name = selection.space(study, sweep_names(study), first.name)
    if name == first.name and not _is_selected():
        return first
    return ScoredSpace(study, name, selection.mixed(study, name))


def every_space(study: Study, threshold: float, _labels: list[str]) -> None:
    """The table of all spaces at the line."""
    st.subheader(f"Every space at {threshold:g}", anchor=False)
    caption = "These scores are picked on test. Home has those to report."
    table(table_at(study, threshold), "scores-at-threshold", caption)


def table_at(study: Study, threshold: float) -> pd.DataFrame:
    """A row for each space and baseline. A space with a coarser step says where it was cut."""
    setup, baselines = slider_of(study), baseline_values(study)
    main = setup.curves[-1]
    rows = {name: dict(values) for name, values in baselines.items()}
    for label in sweep_labels(study):
        space = ScoredSpace.labelled(study, label)
        rows[label] = space.scores_at(threshold) | {"cut": space.stop(threshold)}
        own = study.baselines(space.result, main) if space.result else []
        if own and label not in baselines:
            rows[label]["above"] = rows[label][main] > max(r.scores[main] for r in own) + 1e-6
    found = pd.DataFrame.from_dict(rows, orient="index")
    found = found.loc[sorted(rows, key=lambda label: label in baselines)]
    frame = pd.DataFrame({"Space": found.index})
    if (found["cut"].dropna() != threshold).any():
        frame["Cut at"] = found["cut"].to_numpy()
    for key in setup.columns:
        values = found[key].to_numpy(float)
        exact = values.round(1) if key in setup.counts else [float(shown(key, v)) for v in values]
        frame[study.label(key)] = exact
    if "above" in found:
        frame["Above the baselines"] = [BEATS.get(above, "") for above in found["above"]]
    return frame


def _is_selected() -> bool:
    asked = selection.current()
    return bool(asked.space or asked.source or asked.target or asked.grid)


def _opening(study: Study) -> list[str]:
    """The selected space with its source and target, or else the leading ones."""
    if not _is_selected():
        return opening_names(study)
    swept, pair = sweep_labels(study), selection.pair(study)
    leading = leading_space(study, opening_names(study)).label
    lanes = [s.label for _, s in pair.grid.lanes(study, pair.source, pair.target)] if pair else []
    beside = lanes if leading in lanes else opening_names(study)
    return [label for label in dict.fromkeys([leading, *beside]) if label in swept]


def _threshold(space: ScoredSpace) -> float:
    threshold, _ = selection.threshold(space.study, space.name, space.mixed)
    if threshold is None and space.sweep is not None:
        threshold = space.stop(float(space.sweep["threshold"].median()))
    return threshold or 0.0
