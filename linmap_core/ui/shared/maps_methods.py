"""The Maps page's first section: the kinds of map by the task's score, by retrieval and by R²."""

import pandas as pd
import streamlit as st

from linmap_core.diagnostics.methods import Comparison, by_task, fit_results, known_fits, methods_of
from linmap_core.diagnostics.pair import scores_the_fit
from linmap_core.evaluation.metrics import FIT_METRICS, shown, shown_interval
from linmap_core.maps import MAPS
from linmap_core.plots.maps import method_chart
from linmap_core.plots.maps_words import linearity_sentence, methods_sentence
from linmap_core.study import Result, Study
from linmap_core.tasks.registry import task_of
from linmap_core.ui import address
from linmap_core.ui.shared.maps_choice import MapChoice, chosen_pair, rows_note
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table

_TERMS = (
    "**ridge** has the least squared error, **orthogonal** only rotates and rescales, **cca** "
    "keeps the target's spread, and **mlp** is ridge plus a small network. Lines are 95% "
    "intervals."
)


def render(study: Study, chosen: MapChoice, _method: str) -> None:
    fits = _fits(study, chosen, address.get("every_map") == "true")
    metrics = {metric.key: metric for metric in (*task_of(study).metrics, *FIT_METRICS)}
    task = None if scores_the_fit(study) else by_task(study, chosen.source, chosen.target)
    scope = " over all pairs" if any(result.facts.ranking for result in study.results) else ""
    titled = {f"{study.label(task.key)}{scope}, as the study was run": task} if task else {}
    titled["Held-out top-1"] = Comparison.of(fits, "top1")
    titled["Held-out R²"] = Comparison.of(fits, "r2")
    titled = {title: comparison for title, comparison in titled.items() if comparison.estimates}
    leading = list(titled.items())[:2]
    lines = [f"**{as_typed(title)}:** {as_typed(methods_sentence(c))}" for title, c in leading]
    linearity = linearity_sentence(titled) or "Turn on “Fit every kind of map” to see."
    st.markdown("  \n".join([*lines, f"**Is linear enough?** {as_typed(linearity)}"]))
    for half, (title, comparison) in zip(st.columns(2, gap="medium"), leading, strict=False):
        with half:
            about = metrics[comparison.key].about if comparison.key in metrics else ""
            name = "task" if comparison is task else comparison.key
            chart(method_chart(comparison, title), f"methods-by-{name}", as_typed(about))
    st.caption(_TERMS)
    scores = pd.DataFrame([{"Map": name} | result.scores for name, result in fits.items()])
    scores.insert(1, "top1", scores.pop("top1"))
    scores = scores.rename(columns={key: metric.label for key, metric in metrics.items()})
    column = st.column_config.NumberColumn
    helps = {metric.label: column(help=metric.about, format="%.3f") for metric in FIT_METRICS}
    caption = f"{rows_note(study, chosen)} Point at a heading for its meaning."
    table(scores.round(3), "fit", caption, column_config=helps)
    with st.expander("Which differences are real?"):
        caption = "Both are scored on the same resamples. It is real if its interval excludes 0."
        table(_differences(titled), "differences", caption, row_height=30)


def _differences(titled: dict[str, Comparison]) -> pd.DataFrame:
    rows = []
    for title, comparison in titled.items():
        for d in comparison.differences():
            by = (
                shown(comparison.key, d.difference),
                shown_interval(comparison.key, (d.low, d.high)),
            )
            rows.append((title, d.first, d.second, *by, "yes" if d.is_real else "no"))
    return pd.DataFrame(rows, columns=["Score", "Better", "Than", "By", "95% interval", "Real?"])


@per_study
def _fits(study: Study, chosen: MapChoice, every_map: bool) -> dict[str, Result]:
    own = methods_of(study, chosen.source, chosen.target)
    methods = list(dict.fromkeys([*own, *MAPS])) if every_map else own
    known = known_fits(study, chosen.source, chosen.target)
    if known and methods == own and not chosen.step:
        return known
    return fit_results(chosen_pair(study, chosen), methods)
