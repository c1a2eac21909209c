"""Maps: how well a map between two of the study's spaces does, why, and a file of it."""

import re
from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from linmap_core.diagnostics.methods import methods_of
from linmap_core.diagnostics.pair import space_pairs, spaces_of
from linmap_core.maps import MAPS
from linmap_core.study import Study
from linmap_core.ui import selection
from linmap_core.ui.controls import choice, switch, toggle
from linmap_core.ui.shared.maps_choice import MapChoice
from linmap_core.ui.widgets import as_typed

# A section's module is imported when it is opened, since most of them load scikit-learn.
_SECTIONS = {
    "Methods": ("maps_methods", "render"),
    "λ": ("maps_curves", "penalty"),
    "Learning curve": ("maps_curves", "learning"),
    "Geometry": ("maps_geometry", "render"),
    "Worst and best": ("maps_items", "render"),
    "Layers": ("maps_layers", "render"),
}
_STEPS = {
    "as they are": None,
    "centred": "centre",
    "standardised": "standardise",
    "whitened": "whiten",
}
_QUIET: dict[str, Any] = {"label_visibility": "collapsed"}


def render(study: Study) -> None:
    pairs = space_pairs(study)
    if not pairs:
        st.info("A map needs two spaces, and this study has fewer. Run it again with two or more.")
        return
    source, target, method = _selected(study, pairs)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        section = switch("Section", list(_SECTIONS), "section", **_QUIET)
        _downloads(study, source, target)
    step = None
    if section != "Layers":
        with st.container(horizontal=True, vertical_alignment="center"):
            _pick_pair(study, pairs, (source, target), method)
            if section not in ("Methods", "λ"):
                method = choice("Method", MAPS, "map_method", method, width=140, **_QUIET)
            naming = {"format_func": "Vectors {}".format, "width": 200}
            step = _STEPS[choice("Vectors", _STEPS, "map_step", **naming, **_QUIET)]
            if section == "Methods" and set(MAPS) - set(methods_of(study, source, target)):
                toggle("Fit every kind of map", "every_map")
    module, function = _SECTIONS[section]
    with st.spinner("Fitting maps"):
        draw = getattr(import_module(f"{__package__}.{module}"), function)
        draw(study, MapChoice(source, target, step), method)


def _selected(study: Study, pairs: list[tuple[str, str]]) -> tuple[str, str, str]:
    """The selected source, target and method. A native space stands for its first pair."""
    asked, cell = selection.current(), selection.pair(study)
    in_cell = spaces_of(study, cell.result) if cell else pairs[0]
    wishes = [(asked.source, asked.target)]
    wishes += [p for p in pairs if " → ".join(p) == st.query_params.get("map_pair")]
    wishes += [in_cell, *(p for p in pairs if p[0] == in_cell[0]), pairs[0]]
    source, target = next(wish for wish in wishes if wish in pairs)
    own, leader = methods_of(study, source, target), study.leader("mapped")
    results = [cell.result if cell and (asked.grid or not leader) else leader]
    return source, target, next((r.method for r in results if r and r.method in own), own[0])


def _pick_pair(
    study: Study, pairs: list[tuple[str, str]], shown: tuple[str, str], method: str
) -> None:
    def picked() -> None:
        source, target = ends = st.session_state["selected_pair"]
        cells = [r for r in study.results if r.method and spaces_of(study, r) == ends]
        cell = next((r for r in cells if r.method == method), cells[0] if cells else None)
        place = selection.place_of(study, cell.name) if cell else {}
        selection.select(**(place if "source" in place else {"source": source, "target": target}))

    if len(pairs) > 1:
        st.session_state["selected_pair"] = shown
        naming: dict[str, Any] = {"format_func": " → ".join, "width": 400}
        st.selectbox("Spaces", pairs, key="selected_pair", on_change=picked, **naming, **_QUIET)


def _downloads(study: Study, source: str, target: str) -> None:
    names = [name for name, m in study.maps.items() if (m.source, m.target) == (source, target)]
    if not names:
        return
    with st.popover("Take the map away", icon=":material/download:"):
        for name in names:
            file = re.sub(r"[^\w.]+", "-", name.replace("→", "to")).strip("-") + ".safetensors"
            content = partial(lambda name: study.map(name).to_bytes(), name)
            st.download_button(as_typed(name), content, file, key=f"map_{name}", on_click="ignore")
        st.caption("A plain safetensors file. To convert vectors with it:")
        st.code("linmap apply MAP vectors.npy --out mapped.npy", "bash")
        if steps := study.maps[names[0]].params.get("steps"):
            st.caption(f"Its output matches the target after these steps: {', '.join(steps)}.")
