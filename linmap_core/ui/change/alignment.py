"""Alignment: two periods before and after the map, and the options side by side."""

import pandas as pd
import streamlit as st

from linmap_core.plots.scores import DAGGER
from linmap_core.study import Study
from linmap_core.tasks.change import METRICS, evidence
from linmap_core.tasks.change.alignment_plots import option_chart, settings_table, two_periods
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import Changes, Timeline, main_ranking, pair_scores
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, switch
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table

_points, _option_chart = per_study(evidence.before_and_after), per_study(option_chart)
_VIEWS = ["Before and after", "Compare options"]


def render(study: Study) -> None:
    if not study.maps:
        st.write("An encoder puts every period in one space, so no map is needed.")
        _options(study)
    elif switch("View", _VIEWS, "alignment_view", label_visibility="collapsed") == _VIEWS[0]:
        _before_and_after(study)
    else:
        _options(study)


def _before_and_after(study: Study) -> None:
    st.write(
        "A line joins a word's places in two periods, and the map should shorten it. The map never "
        "saw these words. Click one to open it."
    )
    figures = st.container()
    with st.container(horizontal=True):
        mapped = [result.name for result in study.results if result.name in study.maps]
        result = selection.pick(study, mapped, "Periods and map", width=380).result
        pair, method = PeriodPair(result.source, result.target), result.method
        count = choice("Words", [30, 60, 120, 250], "words", 60)
    if not len(study.rows("test")):
        figures.info("The study keeps no held-out words. Run it again with a larger --vocabulary.")
        return
    points = _points(study, pair, method, count)
    views = points.groupby("view", sort=False)["cosine"].mean()
    for column, (view, cosine) in zip(figures.columns(len(views)), views.items(), strict=True):
        with column:
            st.markdown(f"**{view.capitalize()} the map**: mean cosine {cosine:.2f}")
            chart(
                two_periods(points, view, pair, Timeline.of(study).periods),
                "alignment" if view == "after" else view,
                "On the later period's principal axes.",
                lambda data: address.go("semantic_change", selection.link(word=data[0])),
            )


def _options(study: Study) -> None:
    main = main_ranking(study)
    st.write(
        f"Each group changes one option of the main result, {as_typed(main)}, which is shaded."
    )
    figure, names = st.container(), Changes.of(study).names
    present = {key for result in study.results if not result.source for key in result.scores}
    abouts = {m.key: m.about for m in METRICS if m.key in present - {"coverage"}}
    if abouts:
        key = choice("Score", abouts, "option_score", format_func=study.label, width=300)
    with figure:
        if abouts and (drawn := _option_chart(study, key)):
            caption = f"{abouts[key]} {DAGGER}"
            if key in ("spearman", "partial_spearman"):
                caption += " These are the test words: choose options on dev."
            chart(drawn, "options", caption)
        else:
            st.info(
                "This study tried one value of each option. List several to compare them, as in "
                "`--widths 100,200 --lemmatise all,targets --dictionaries all,stable`."
            )
    table(settings_table(study), "options-table", "Every combination that was run.")
    rows = [
        {
            "Name": name,
            "Periods": pair,
            "Spearman": score.spearman,
            "95% interval": study.metric("spearman").shown_interval(score.bounds),
            "Words": score.scored,
            "Not scored": ", ".join(score.missing),
        }
        for name in names
        for pair, score in pair_scores(study, name).items()
    ]
    if rows:
        table(pd.DataFrame(rows).round(3), "pairs-table", "Each pair of periods.")
