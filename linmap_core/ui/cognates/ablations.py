"""Ablations: feature set × classifier × direction, and the regression's weights."""

from collections import Counter

import streamlit as st

from linmap_core.plots.scores import DAGGER, score_chart
from linmap_core.study import Result, Study
from linmap_core.tasks.cognates.feature_sets import ABBREVIATIONS, describe
from linmap_core.tasks.cognates.paper import ablation_table
from linmap_core.tasks.cognates.plots import ablation_rows, signed_bars
from linmap_core.tasks.cognates.views import Ablations, SystemDetails, Weights
from linmap_core.ui import selection
from linmap_core.ui.controls import switch
from linmap_core.ui.widgets import as_typed, chart, table

_MOST_WEIGHTS = 18
_DIRECTIONS = (
    "Each pair is scored with either language's word first. A direction with a star had a "
    "classifier of its own, trained on that direction alone."
)
_WITH_INTERVAL = "F1 with interval"
_MEASURES = {_WITH_INTERVAL: "f1", "F1": "f1", "Precision": "precision", "Recall": "recall"}
# The chart is taller than the window, so the weights stay in sight beside whichever row is clicked.
_STYLE = """<style>[data-testid="stColumn"]:has(.st-key-chart_weights) {
  position: sticky; top: 1rem; align-self: flex-start;
}</style>"""


def render(study: Study) -> None:
    ablations = Ablations.of(study)
    st.markdown("Which features find cognates. Click a point to see what its classifier weighs.")
    direction = switch(
        "Direction", ablations.directions, "direction", format_func=as_typed, help=_DIRECTIONS
    )
    st.html(_STYLE)
    left, right = st.columns([11, 9], gap="medium")
    with right:
        names = [result.name for result in study.results if result.kind == "learned"]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = selection.pick(study, names, "System").name
        st.page_link(
            "pages/errors.py",
            label=f"The pairs that **{name}** gets wrong",
            icon=":material/troubleshoot:",
            query_params=selection.link(result=name)
            | {"direction": ablations.unstarred(direction)},
        )
        _weights(study, study.result(name))
    with left:
        chart(
            score_chart(ablation_rows(ablations, direction), study.metric(), name),
            "ablations",
            f"The dotted line is the best baseline. {DAGGER}",
            lambda clicked: selection.select(result=clicked[0]),
        )
    st.subheader("Every feature set in every direction", anchor=False)
    measure = switch("Score", list(_MEASURES), "measure", label_visibility="collapsed")
    grid = ablation_table(ablations, study.metric(_MEASURES[measure]), measure == _WITH_INTERVAL)
    caption = f"By F1, {DAGGER} The order is picked on test."
    table(grid, "ablation-table", caption)
    st.caption("  ·  ".join(f"**{key}**: {about.meaning}" for key, about in ABBREVIATIONS.items()))


def _weights(study: Study, result: Result) -> None:
    """The regression's weights on the result's feature set, or on the one that most folds chose."""
    details, lead = SystemDetails.read(result.details), ""
    if votes := Counter(details.chosen).most_common():
        lead = f"The folds chose {', '.join(f'{name} × {times}' for name, times in votes)}. "
        details = SystemDetails.read(study.result(votes[0][0]).details)
    name = details.feature_set
    st.caption(f"{lead}Below, the regression's weights on **{name}** ({describe(name)}).")
    weights = Weights.of(study).frame
    weights = weights[weights["feature_set"] == name].set_index("feature")
    if weights.empty:
        st.info("Weights come from the logistic regression. Run the study again with it.")
        return
    top = weights.loc[weights["weight"].abs().nlargest(_MOST_WEIGHTS).index]
    figure = signed_bars(top["weight"], "Weight, per standard deviation", top)
    part = f"Top {len(top)} of {len(weights)}. " if len(top) < len(weights) else ""
    chart(figure, "weights", f"{part}Lines: range over folds.")
