"""Maps: how well a map between two of the study's spaces fits, and why."""

import streamlit as st

from linmap_core.diagnostics.pair import space_pairs
from linmap_core.maps import MAPS
from linmap_core.study import Study
from linmap_core.ui.shared import maps_fit, maps_geometry, maps_items, maps_layers
from linmap_core.ui.shared.maps_choice import Choice
from linmap_core.ui.widgets import choice, switch

_SECTIONS = {
    "Methods": maps_fit.methods,
    "λ": maps_fit.penalty,
    "Learning curve": maps_fit.learning,
    "Geometry": maps_geometry.render,
    "Worst and best": maps_items.render,
}
_LAYERS = "Layers"
_STEPS = {
    "as they are": None,
    "centred": "centre",
    "standardised": "standardise",
    "whitened": "whiten",
}


def render(study: Study) -> None:
    pairs = space_pairs(study)
    if not pairs:
        st.info("A map needs two spaces, and this study has fewer. Run it again with two or more.")
        return
    section = switch("Section", [*_SECTIONS, _LAYERS], "section", label_visibility="collapsed")
    if section == _LAYERS:
        maps_layers.render(study, pairs[0])
        return
    named = {f"{source} → {target}": (source, target) for source, target in pairs}
    quiet = {"label_visibility": "collapsed"}
    with st.container(horizontal=True):
        source, target = named[choice("Spaces", list(named), "map_pair", width=400, **quiet)]
        method = next((record.method for record in study.maps.values()), "ridge")
        if section not in ("Methods", "λ"):
            method = choice("Method", list(MAPS), "map_method", method, width=160, **quiet)
        step = choice(
            "Vectors", list(_STEPS), "map_step", format_func="Vectors {}".format, width=220, **quiet
        )
    with st.spinner("Fitting maps"):
        _SECTIONS[section](study, Choice(source, target, _STEPS[step]), method)
