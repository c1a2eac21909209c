"""The views that redraw in the browser, as Streamlit components. They report on release."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from linmap_core.plots.live.space import space_data
from linmap_core.plots.live.view import linked_data, slider_data
from linmap_core.plots.web import LINKED, SLIDER, web_files
from linmap_core.study import Study
from linmap_core.ui import address, selection
from linmap_core.ui.studies import per_study

# These cells' spaces go with the page, so that a step or a click near by waits for nothing.
_CELLS_AHEAD = 16
_space, _linked, _slider = per_study(space_data), per_study(linked_data), per_study(slider_data)


def linked_view(study: Study, pair: selection.Pair) -> None:
    """Draw the linked view of a cell. It sets the selection, and `score` in the address."""
    view, asked = _linked(study), selection.current()
    grid = next(grid for grid in view["grids"] if grid["label"] == pair.label)

    def distance(cell: dict[str, Any]) -> int:
        ends = (("source", pair.source), ("target", pair.target))
        return sum(abs(grid[f"{e}s"].index(cell[e]) - grid[f"{e}s"].index(own)) for e, own in ends)

    def picked(state: dict[str, Any]) -> None:
        fields = {name: state[name] for name in ("source", "target", "mode", "threshold")}
        grid = state["grid"] * (len(view["grids"]) > 1)
        address.update(**selection.changed(grid=grid, **fields), score=state["score"])

    near = sorted(grid["cells"], key=distance)[:_CELLS_AHEAD]
    labels = (label for cell in near for _, label in cell["lanes"])
    place = {"grid": pair.label, "source": pair.source, "target": pair.target, "mode": asked.mode}
    state = {**place, "threshold": asked.threshold, "score": st.query_params.get("score", "")}
    _draw("Linked", LINKED, study, view, labels, state, picked)


def live_slider(study: Study, labels: list[str], threshold: float) -> None:
    """Draw these spaces' curves under one line, which sets the selection's threshold."""

    def picked(state: dict[str, Any]) -> None:
        selection.select(threshold=state["threshold"])

    state = {"labels": labels, "threshold": threshold}
    _draw("Slider", SLIDER, study, _slider(study), labels, state, picked)


def _draw(
    name: str,
    scripts: tuple[str, ...],
    study: Study,
    view: dict[str, Any],
    labels: Iterable[str],
    state: dict[str, Any],
    on_pick: Callable[[dict[str, Any]], None],
) -> None:
    component = st.components.v2.component(
        f"linmap_{name}",
        html='<div class="linmap"></div>',
        css=web_files("live.css"),
        js=f"const mount = mount{name};\n{web_files(*scripts, 'component.js')}",
    )

    def last_pick() -> dict[str, Any]:
        return st.session_state.get(name, {}).get("picked") or {}

    spaces = [_space(study, label) for label in dict.fromkeys(labels)]
    data = {"shows": study.id, "view": view, "spaces": spaces, "state": state}
    component(
        key=name,
        data=data | {"moves": last_pick().get("moves", 0)},
        on_picked_change=lambda: on_pick(last_pick()),
    )
