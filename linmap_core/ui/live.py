"""The views that redraw in the browser, as Streamlit components. They report on release."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from linmap_core.plots.live.space import space_data
from linmap_core.plots.live.view import linked_data, slider_data
from linmap_core.plots.pair_grid import PairGrid, lanes_of
from linmap_core.plots.web import LINKED, SLIDER, web_files
from linmap_core.study import Result, Selection, Study
from linmap_core.ui import address, selection
from linmap_core.ui.page import pages_of
from linmap_core.ui.studies import per_study

# These cells' spaces go with the page, so that a step or a click near by waits for nothing.
_CELLS_AHEAD = 16
# What the linked view keeps in the address, besides the result and the threshold.
_LINKED_CHOICES = ("grid", "score", "bar", "range", "enlarged")
_space, _linked, _slider = per_study(space_data), per_study(linked_data), per_study(slider_data)


def linked_view(selected: Selection, grid: PairGrid) -> None:
    """Draw the linked view of the selected cell of a grid."""
    study, here = selected.study, selected.result

    def distance(cell: Result) -> int:
        rows = abs(grid.sources.index(cell.source) - grid.sources.index(here.source))
        return rows + abs(grid.targets.index(cell.target) - grid.targets.index(here.target))

    near = sorted(grid.cells.values(), key=distance)[:_CELLS_AHEAD]
    names = (name for cell in near for _, name in lanes_of(study, cell))
    state = {name: address.get(name) for name in _LINKED_CHOICES} | {"result": selected.name}
    reader = next((page.view for page in pages_of(study) if page.shows_item), None)
    item_link = reader and address.href(reader, {"study": address.study_name()})
    _draw("Linked", LINKED, study, _linked(study) | {"itemLink": item_link}, names, state)


def live_slider(study: Study, names: list[str]) -> None:
    """Draw these results' curves under one line. The first is the selected one."""
    _draw("Slider", SLIDER, study, _slider(study), names, {"labels": names})


def _draw(
    name: str,
    scripts: tuple[str, ...],
    study: Study,
    view: dict[str, Any],
    spaces: Iterable[str],
    state: dict[str, Any],
) -> None:
    component = st.components.v2.component(
        f"linmap_{name}",
        html='<div class="linmap"></div>',
        css=web_files("live.css"),
        js=f"const mount = mount{name};\n{address.FOLLOW_SCRIPT}\n"
        + web_files(*scripts, "component.js"),
    )

    def last_report() -> dict[str, Any]:
        return st.session_state.get(name, {}).get("picked") or {}

    def reported() -> None:
        fields = ("result", "threshold", *_LINKED_CHOICES)
        selection.select(**{k: value for k, value in last_report().items() if k in fields})

    data = {
        "shows": study.id,
        "view": view,
        "spaces": [_space(study, space) for space in dict.fromkeys(spaces)],
        "state": state | {"threshold": selection.picked_threshold()},
        "moves": last_report().get("moves", 0),
    }
    component(key=name, data=data, on_picked_change=reported)
