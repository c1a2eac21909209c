"""The Maps page's section on layer against layer."""

import shlex

import streamlit as st

from linmap_core.evaluation.metrics import shown
from linmap_core.plots.maps import layer_chart
from linmap_core.study import Study
from linmap_core.study.views import Layers
from linmap_core.tasks.jobs import start_job
from linmap_core.ui.access import read_only
from linmap_core.ui.controls import switch
from linmap_core.ui.shared.maps_choice import MapChoice
from linmap_core.ui.studies import open_path
from linmap_core.ui.widgets import as_typed, chart, table_downloads

_MEASURES = {"Held-out R²": "r2", "Top-1": "top1", "CKA": "cka"}


def render(study: Study, chosen: MapChoice, _method: str) -> None:
    if not Layers.find(study):
        _offer(study, (chosen.source, chosen.target))
        return
    layers = Layers.of(study).frame
    title = switch("Measure", list(_MEASURES), "layer_measure", label_visibility="collapsed")
    best = layers.sort_values(_MEASURES[title], ascending=False).iloc[0]
    st.markdown(
        f"Layer **{best['source_layer']}** of {as_typed(best['source'])} matches layer "
        f"**{best['target_layer']}** of {as_typed(best['target'])} best, at "
        f"{shown(_MEASURES[title], best[_MEASURES[title]])} on test rows."
    )
    caption = "Layer 0 is the input embeddings. R² and top-1 are a ridge map's, and CKA needs none."
    chart(layer_chart(layers, _MEASURES[title], title), "layers", caption)
    table_downloads(layers, "layer-scores")


def _offer(study: Study, pair: tuple[str, str]) -> None:
    spaces = [study.embeddings[name].space for name in pair]
    if any(space.layer is None for space in spaces):
        st.info("These spaces did not come from models with layers. To map two that do:")
        st.code("linmap compare TEXTS --models A,B --layers", "bash")
        return
    st.info(
        "This study holds one layer of each model. Mapping all of them takes one more pass of its "
        "first two models over its texts, and makes a study of its own:"
    )
    path = open_path()
    shown = "STUDY.linmap" if path is None or read_only() else str(path)
    st.code(shlex.join(["linmap", "compare", shown, "--layers"]), "bash", wrap_lines=True)
    if path and not read_only() and st.button("Run it now", type="primary"):
        start_job("compare", {"data": str(path), "layers": True})
        st.switch_page("pages/new_study.py")
