"""The Maps page's sections on how well a map fits: methods, λ, the learning curve and layers."""

import shlex

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from linmap_core.diagnostics.curves import lambda_path, learning_curve
from linmap_core.diagnostics.methods import by_task, fit_results, known_fits, methods_of
from linmap_core.diagnostics.pair import scores_the_fit
from linmap_core.evaluation.metrics import FIT_METRICS
from linmap_core.maps import MAPS
from linmap_core.plots.map_methods import MethodScores, linearity_sentence
from linmap_core.plots.maps import lambda_chart, layer_chart, learning_chart
from linmap_core.plots.scores import DAGGER
from linmap_core.plots.terms import terms_of
from linmap_core.study import Result, Study
from linmap_core.study.views import Layers
from linmap_core.tasks.registry import TASKS
from linmap_core.ui import address
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import switch
from linmap_core.ui.shared.maps import MapChoice
from linmap_core.ui.studies import open_path, per_study, run_and_follow
from linmap_core.ui.widgets import as_typed, chart, table, table_downloads

_METHODS = {
    "ridge": "has the least squared error",
    "shared": "moves both spaces into what they have in common",
    "orthogonal": "only rotates and rescales",
    "cca": "keeps the target's spread",
    "mlp": "is ridge plus a small network",
}
_PAPER_LAMBDA = 1.0
_NEARLY_ALL = 0.9
_LAYER_MEASURES = {"Held-out R²": "r2", "Top-1": "top1", "CKA": "cka"}


def methods(study: Study, chosen: MapChoice) -> None:
    """The kinds of map by the task's score, by retrieval and by R²."""
    fits = _fits(study, chosen, address.get("every_map") == "true")
    by_score = [MethodScores.of_fits(study, fits, key) for key in ("top1", "r2")]
    if not scores_the_fit(study) and (task := by_task(study, chosen.source, chosen.target)):
        scope = " over all pairs" if any(result.part_of for result in study.results) else ""
        by_score.insert(0, MethodScores(study, task, f"the study's {study.label(task.key)}{scope}"))
    by_score = [scores for scores in by_score if scores.comparison.estimates]
    lines = [f"**By {as_typed(s.title)}:** {as_typed(s.sentence())}" for s in by_score[:2]]
    linearity = linearity_sentence(by_score) or "Turn on “Fit every kind of map” to see."
    st.markdown("  \n".join([*lines, f"**Is linear enough?** {as_typed(linearity)}"]))
    for half, scores in zip(st.columns(2, gap="medium"), by_score, strict=False):
        with half:
            name = "task" if scores.study is study else scores.metric.key
            about = terms_of(scores.study).get(scores.metric.label, "")
            chart(scores.chart(), f"methods-by-{name}", as_typed(about))
    terms = ", ".join(f"**{name}** {about}" for name, about in _METHODS.items() if name in fits)
    st.caption(f"{terms}. {DAGGER}")
    fit_table = pd.DataFrame([{"Map": name} | result.scores for name, result in fits.items()])
    fit_table.insert(1, "top1", fit_table.pop("top1"))
    fit_table = fit_table.rename(columns={m.key: m.label for m in (*study.metrics, *FIT_METRICS)})
    column = st.column_config.NumberColumn
    helps = {metric.label: column(help=metric.about, format="%.3f") for metric in FIT_METRICS}
    caption = f"{chosen.rows_note(study)} Point at a heading for its meaning."
    table(fit_table.round(3), "fit", caption, column_config=helps)
    with st.expander("Which differences are real?"):
        caption = "Both are scored on the same resamples. It is real if its interval excludes 0."
        table(_differences(by_score), "differences", caption, row_height=30)


def _differences(by_score: list[MethodScores]) -> pd.DataFrame:
    rows = [
        {"Score": scores.title, "Better": found.first, "Than": found.second}
        | {"By": scores.metric.shown(found.difference)}
        | {"95% interval": scores.metric.shown_interval((found.low, found.high))}
        | {"Real?": "yes" if found.is_real else "no"}
        for scores in by_score
        for found in scores.comparison.differences()
    ]
    return pd.DataFrame(rows)


@per_study
def _fits(study: Study, chosen: MapChoice, every_map: bool) -> dict[str, Result]:
    fitted = methods_of(study, chosen.source, chosen.target)
    wanted = list(dict.fromkeys([*fitted, *MAPS])) if every_map else fitted
    known = known_fits(study, chosen.source, chosen.target)
    if known and wanted == fitted and not chosen.step:
        return known
    return fit_results(chosen.pair(study), wanted)


def penalty(study: Study, chosen: MapChoice) -> None:
    st.markdown(
        "λ holds a ridge map back from fitting noise. A small one suits the training rows "
        "(*in-sample*), and not the held-out ones. Drag the slider. Its λ is picked on test."
    )
    chart(_lambda_chart(study, chosen), "lambda", f"A ridge map. {chosen.rows_note(study)}")


def learning(study: Study, chosen: MapChoice) -> None:
    curve = _learning_curve(study, chosen)
    last = curve.iloc[-1]
    ending = f"With all {last['pairs']:,.0f} pairs, held-out R² is **{last['held_out']:.3f}**"
    enough = curve[curve["held_out"] >= _NEARLY_ALL * last["held_out"]]["pairs"].min()
    if not last["held_out"] > 0:
        st.markdown(f"{ending}: the map does no better than the target's mean.")
    elif enough < last["pairs"]:
        st.markdown(f"{ending}, and **{enough:,}** pairs already give nine tenths of that.")
    else:
        st.markdown(f"{ending} and still rising, so more pairs should help.")
    caption = f"Each smaller map is tuned on its own pairs. {chosen.rows_note(study)}"
    chart(learning_chart(curve), "learning-curve", caption)


@per_study
def _lambda_chart(study: Study, chosen: MapChoice) -> go.Figure:
    pair = chosen.pair(study)
    tuned = float(pair.fit("ridge").fitted_params()["alpha"])
    path = lambda_path(pair, (tuned, _PAPER_LAMBDA))
    return lambda_chart(path, {"cross-validated": tuned, "paper protocol": _PAPER_LAMBDA}, tuned)


@per_study
def _learning_curve(study: Study, chosen: MapChoice) -> pd.DataFrame:
    return learning_curve(chosen.pair(study), chosen.method)


def layers(study: Study, chosen: MapChoice) -> None:
    found = Layers.find(study)
    if not found:
        _offer_layers(study, chosen)
        return
    title = switch("Measure", list(_LAYER_MEASURES), "layer_measure", label_visibility="collapsed")
    key = _LAYER_MEASURES[title]
    best = found.frame.sort_values(key, ascending=False).iloc[0]
    st.markdown(
        f"Layer **{best['source_layer']}** of {as_typed(best['source'])} matches layer "
        f"**{best['target_layer']}** of {as_typed(best['target'])} best, at "
        f"{study.metric(key).shown(best[key])} on test rows."
    )
    caption = "Layer 0 is the input embeddings. R² and top-1 are a ridge map's, and CKA needs none."
    chart(layer_chart(found.frame, key, title), "layers", caption)
    table_downloads(found.frame, "layer-scores")


def _offer_layers(study: Study, chosen: MapChoice) -> None:
    """Offer a run of the task that maps layers, which is the one with a `layers` option."""
    task = next(task for task in TASKS.values() if "layers" in task.options.described())
    if any(study.embeddings[name].space.layer is None for name in (chosen.source, chosen.target)):
        st.info("These spaces did not come from models with layers. To map two that do:")
        st.code(f"linmap {task.name} TEXTS --models A,B --layers", "bash")
        return
    st.info(
        "This study holds one layer of each model. Mapping all of them takes one more pass of its "
        "first two models over its texts, and makes a study of its own:"
    )
    path = None if read_only() else open_path()
    command = ["linmap", task.name, str(path or "STUDY.linmap"), "--layers"]
    st.code(shlex.join(command), "bash", wrap_lines=True)
    if path and st.button("Run it now", type="primary"):
        run_and_follow(task, {"data": str(path), "layers": True})
