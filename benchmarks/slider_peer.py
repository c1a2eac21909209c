"""A pair's KDE plots and curves as one would show them with `st.slider`, from the same scores."""

import os

import streamlit as st

from linmap_core.plots.gallery import threshold_curves
from linmap_core.plots.kde import kde_row
from linmap_core.plots.pair_grid import lanes_of
from linmap_core.plots.paper_plots import curves
from linmap_core.study import Selection, open_study
from linmap_core.study.views import Sweeps

study = st.cache_resource(open_study)(os.environ["STUDY"])
lanes = lanes_of(study, study.result("A → B"))
labels = [name for _, name in lanes]
st.title("Model pairs")
threshold = st.slider("Threshold", 0.0, 1.0, 0.4, 0.001)
st.plotly_chart(kde_row(study, lanes, dict.fromkeys(labels, threshold)))
st.plotly_chart(threshold_curves(curves(Selection.of(study, "A → B", threshold), labels)))
st.dataframe(Sweeps.of(study).at(threshold))
st.text(f"At {threshold:.3f}")
