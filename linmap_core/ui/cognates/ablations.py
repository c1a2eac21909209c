"""Ablations: feature set × classifier × direction, and the regression's weights."""

from collections import Counter

import pandas as pd
import streamlit as st

from linmap_core.evaluation.metrics import shown, shown_interval
from linmap_core.plots.cognates import ablation_chart, signed_bars
from linmap_core.study import Study
from linmap_core.tasks.cognates.feature_sets import ABBREVIATIONS, describe, in_one_direction
from linmap_core.tasks.cognates.views import BASELINE, BOTH_WAYS, Ablations, Predictions, Weights
from linmap_core.ui import selection
from linmap_core.ui.cognates.systems import DIRECTIONS, opening_system
from linmap_core.ui.controls import switch
from linmap_core.ui.widgets import as_typed, chart, table

_MOST_WEIGHTS = 18


def render(study: Study) -> None:
    ablations = Ablations.of(study)
    names = [result.name for result in study.results if result.kind == "learned"]
    twins = {in_one_direction(name): name for name in names}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Which features find cognates. Click a point.", help=DIRECTIONS, width="stretch"
        )
        look = {"format_func": as_typed, "label_visibility": "collapsed"}
        direction = switch("Direction", ablations.directions, "direction", **look)
    left, right = st.columns([11, 9], gap="medium")
    with right:
        opening = opening_system(study, "feature_set")
        name = selection.pick_space(study, names, opening, "System", label_visibility="collapsed")
        st.page_link(
            "pages/errors.py",
            label=f"The pairs that **{name}** gets wrong",
            icon=":material/troubleshoot:",
            query_params=selection.link(space=name, threshold=None) | {"direction": direction},
        )
        _weights(study, name)
    with left:
        marked = in_one_direction(name) if direction.endswith("*") else name
        chart(
            ablation_chart(ablations.frame, direction, marked),
            "ablations",
            "Bars: 95% intervals. Grey lines: baselines.",
            lambda clicked: selection.select(space=twins.get(clicked[0], clicked[0])),
        )
    st.subheader("Every feature set in every direction", anchor=False)
    views = ["F1 with interval", "F1", "Precision", "Recall"]
    view = switch("Score", views, "measure", label_visibility="collapsed")
    caption = "†: its F1 does not clearly beat every baseline's. The order is picked on test."
    table(_grid(ablations.frame, view), "ablation-table", caption)
    st.caption("  ·  ".join(f"**{name}**: {about[0]}" for name, about in ABBREVIATIONS.items()))


def _weights(study: Study, system: str) -> None:
    chosen = Counter(Predictions(study).chosen(system)).most_common()
    name = (chosen[0][0] if chosen else system).split()[0]
    votes = ", ".join(f"{own} × {times}" for own, times in chosen)
    lead = f"The folds chose {votes}. " if chosen else ""
    st.caption(f"{lead}Below, the regression's weights on **{name}** ({describe(name)}).")
    weights = Weights.of(study).frame
    own = weights[weights["feature_set"] == name].set_index("feature")
    if own.empty:
        st.info("Weights come from the logistic regression. Run the study again with it.")
        return
    top = own.loc[own["weight"].abs().nlargest(_MOST_WEIGHTS).index]
    figure = signed_bars(top["weight"], "Weight, per standard deviation", top)
    part = f"Top {len(top)} of {len(own)}. " if len(top) < len(own) else ""
    chart(figure, "weights", f"{part}Lines: range over folds.")


def _grid(ablations: pd.DataFrame, view: str) -> pd.DataFrame:
    key, keys = view.split()[0].lower(), ["feature_set", "classifier"]
    cells = [
        shown(key, row[key])
        + f" ({shown_interval(key, (row['low'], row['high']))})" * ("interval" in view)
        + " †" * (row["classifier"] != BASELINE and not row.get("beats_baselines", True))
        for row in ablations.to_dict("records")
    ]
    order = ablations[ablations["direction"] == BOTH_WAYS].sort_values("f1", ascending=False)
    grid = ablations.assign(cell=cells).pivot(index=keys, columns="direction", values="cell")
    grid = grid.loc[pd.MultiIndex.from_frame(order[keys]), ablations["direction"].unique()]
    return (
        grid.fillna("").rename_axis(index=["Feature set", "Classifier"], columns=None).reset_index()
    )
