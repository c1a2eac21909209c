"""Maps: how well a map between two of the study's spaces does, why, and a file of it."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from linmap_core.diagnostics.methods import methods_of
from linmap_core.diagnostics.pair import SpacePair, pair_of, space_pairs, spaces_of
from linmap_core.maps import MAPS
from linmap_core.study import Result, Study
from linmap_core.study.selection import file_stem
from linmap_core.ui import address, selection
from linmap_core.ui.controls import choice, showing, switch, toggle
from linmap_core.ui.widgets import as_typed

# A section's module is imported when it is opened, since it may load scikit-learn.
_SECTIONS = {
    "Methods": ("maps_fit", "methods"),
    "λ": ("maps_fit", "penalty"),
    "Learning curve": ("maps_fit", "learning"),
    "Geometry": ("maps_shape", "shape"),
    "Worst and best": ("maps_shape", "items"),
    "Layers": ("maps_fit", "layers"),
}
_STEPS = {
    "as they are": None,
    "centred": "centre",
    "standardised": "standardise",
    "whitened": "whiten",
}
_QUIET: dict[str, Any] = {"label_visibility": "collapsed"}


@dataclass(frozen=True)
class MapChoice:
    """What a section looks at. `step` is done to both spaces first."""

    source: str
    target: str
    step: str | None
    method: str

    def pair(self, study: Study) -> SpacePair:
        return _pair(study, self.source, self.target, self.step)

    def rows_note(self, study: Study) -> str:
        pair = self.pair(study)
        sampled = ", sampled from the study" if pair.sampled else ""
        train, test = len(pair.source.train), len(pair.test_rows)
        return f"{train:,} training rows and {test:,} held-out rows{sampled}."


# A pair holds copies of vectors, so only a few are kept.
@st.cache_resource(hash_funcs={Study: lambda study: study.id}, max_entries=4, show_spinner=False)
def _pair(study: Study, source: str, target: str, step: str | None) -> SpacePair:
    return pair_of(study, source, target, step)


def render(study: Study) -> None:
    pairs = space_pairs(study)
    if not pairs:
        st.info("A map needs two spaces, and this study has fewer. Run it again with two or more.")
        return
    result = selection.current(study).result
    source, target = _selected_pair(study, result, pairs)
    fitted = methods_of(study, source, target)
    method = result.method if result.method in fitted else fitted[0]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        section = switch("Section", list(_SECTIONS), "section", **_QUIET)
        _downloads(study, source, target)
    step = None
    if section != "Layers":
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(pairs) > 1:
                box = showing("selected_pair", (source, target), partial(_select, study, method))
                st.selectbox("Spaces", pairs, format_func=" → ".join, width=400, **box, **_QUIET)
            if section not in ("Methods", "λ"):
                method = choice("Method", MAPS, "map_method", method, width=140, **_QUIET)
            naming: dict[str, Any] = {"format_func": "Vectors {}".format, "width": 200}
            step = _STEPS[choice("Vectors", _STEPS, "map_step", **naming, **_QUIET)]
            if section == "Methods" and set(MAPS) - set(fitted):
                toggle("Fit every kind of map", "every_map")
    module, function = _SECTIONS[section]
    with st.spinner("Fitting maps"):
        draw = getattr(import_module(f"{__package__}.{module}"), function)
        draw(study, MapChoice(source, target, step, method))


def _selected_pair(study: Study, result: Result, pairs: list[tuple[str, str]]) -> tuple[str, str]:
    """The pair in the address, or the result's. A native space stands for its first pair."""
    ends = spaces_of(study, result)
    wishes = [(address.get("source"), address.get("target")), ends]
    wishes += [*(pair for pair in pairs if pair[0] == ends[0]), pairs[0]]
    return next(wish for wish in wishes if wish in pairs)


def _select(study: Study, method: str, ends: tuple[str, str]) -> None:
    """Select the result of this pair and method, or else only the pair."""
    between = [r for r in study.results if r.kind == "mapped" and spaces_of(study, r) == ends]
    if between:
        selection.select(result=max(between, key=lambda r: (r.method == method, r.may_lead)).name)
    else:
        selection.select(result=None, source=ends[0], target=ends[1])


def _downloads(study: Study, source: str, target: str) -> None:
    names = [name for name, m in study.maps.items() if (m.source, m.target) == (source, target)]
    if not names:
        return
    with st.popover("Take the map away", icon=":material/download:"):
        for name in names:
            file = f"{file_stem(name)}.safetensors"
            content = partial(lambda name: study.map(name).to_bytes(), name)
            st.download_button(as_typed(name), content, file, key=f"map_{name}", on_click="ignore")
        st.caption("A plain safetensors file. To convert vectors with it:")
        st.code("linmap apply MAP vectors.npy --out mapped.npy", "bash")
        if steps := study.maps[names[0]].params.get("steps"):
            st.caption(f"Its output matches the target after these steps: {', '.join(steps)}.")
