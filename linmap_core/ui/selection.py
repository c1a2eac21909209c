"""What the visitor has selected: a pair of spaces, a threshold, a cluster, an item, a word.

The address is the only place that holds it, so a copied link, Back and every page agree.

Read it:

    selection.current().word                      # any field of `Selection`
    pair = selection.pair(study)                  # the heat map's cell, or the opening one
    name = selection.space(study, names)          # the selected result among `names`
    mixed = selection.mixed(study, name)          # whether its mixed space is the one to show
    cut, basis = selection.threshold(study, name, mixed)  # the dragged line, or else its own

Change it, in a callback only. The sidebar's links are drawn before the page, and in a fragment
they are not drawn at all, so a change made in either place would leave them behind:

    chart(figure, "words", on_click=lambda data: selection.select(word=data[0]))
    st.text_input("Word", **selection.control("word"))
    name = selection.pick_space(study, names)     # a select box that follows and sets the pair

Take it to another page:

    st.page_link("pages/errors.py", label="Errors", query_params=selection.link())
    st.switch_page("pages/errors.py", query_params=selection.link(cluster="c7"))

A choice that belongs to one page is one of `controls`. Values come from the address, so check a
cluster, item or word against the study.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import streamlit as st

from linmap_core.plots.pair_grid import PairGrid, pair_grids
from linmap_core.plots.scored_space import ScoredSpace, has_mixed
from linmap_core.study import Study
from linmap_core.study.results import Result
from linmap_core.ui import address

PICKED = "picked on test"
# The parameters of the fields that are not spelt as theirs. The first is the one written.
_PARAMETERS = {"threshold": ("t",), "space": ("space", "clustered")}


@dataclass(frozen=True)
class Selection:
    """An empty field means the page's own default.

    grid, source, target: a heat map, by its label in `pair_grids`, and one of its cells.
    space: a result with no cell, such as a learned one. It stands before the pair.
    mode: "mapped" for the space in which every item went through the map, and not the mixed one.
    cluster: a gold cluster or another named group of items.
    item: a position among the study's `Items`. It also stands for the predicted cluster that
        holds it, whose number changes with the threshold.
    document: the one that is open, where that is not the selected item's or cluster's.
    """

    grid: str = ""
    source: str = ""
    target: str = ""
    space: str = ""
    mode: str = ""
    threshold: float | None = None
    cluster: str = ""
    item: str = ""
    word: str = ""
    document: str = ""


@dataclass(frozen=True)
class Pair:
    """A cell that the study has. `label` names its grid."""

    label: str
    grid: PairGrid
    source: str
    target: str

    @property
    def result(self) -> Result:
        return self.grid.cells[self.source, self.target]


def current() -> Selection:
    found: dict[str, Any] = {
        f.name: next(filter(None, map(st.query_params.get, _spellings(f.name))), "")
        for f in fields(Selection)
    }
    found["threshold"] = _number(found["threshold"])
    return Selection(**found)


def changed(**changes: Any) -> dict[str, Any]:
    """The parameters of the address that these changes of the selection set."""
    if {"source", "target"} & changes.keys():
        changes = {"space": ""} | changes
    if changes.get("item", "") != "" or changes.get("cluster"):
        changes = {"document": ""} | changes
    return {_spellings(name)[0]: value for name, value in changes.items()}


def link(**changes: Any) -> dict[str, str]:
    """The query parameters of the open study and the selection, with these fields changed."""
    held = {_spellings(name)[0]: value for name, value in asdict(current()).items()}
    values = {"study": address.study_name()} | held | changed(**changes)
    return {name: str(value) for name, value in values.items() if value not in ("", None)}


def select(**changes: Any) -> None:
    """Change these fields as one step of the browser's history. None or "" clears one."""
    address.update(**changed(**changes))


def control(field: str, shown: Any = None) -> dict[str, Any]:
    """Spread this into a widget that shows and sets a field. `shown` overrides what it shows."""
    key = f"selected_{field}"
    st.session_state[key] = getattr(current(), field) if shown is None else shown
    return {"key": key, "on_change": lambda: select(**{field: st.session_state[key]})}


def pair(study: Study) -> Pair | None:
    """The selected cell, or the nearest that the study has. None if it has no heat map."""
    grids, asked = pair_grids(study), current()
    if not grids:
        return None
    place: dict[str, Any] = place_of(study, asked.space)
    asked = replace(asked, **place) if "source" in place else asked
    label = asked.grid if asked.grid in grids else next(iter(grids))
    grid = grids[label]
    source, target = grid.opening_cell(study)
    source = asked.source if asked.source in grid.sources else source
    targets = [t for t in (asked.target, target, *grid.targets) if (source, t) in grid.cells]
    return Pair(label, grid, source, targets[0])


def place_of(study: Study, name: str) -> dict[str, str]:
    """The fields that select a result, for `select` and `link`: its cell, or else its name."""
    grids = pair_grids(study)
    for label in sorted(grids, key=lambda label: label != current().grid):
        for (source, target), result in grids[label].cells.items():
            if result.name == name:
                return {"grid": label * (len(grids) > 1), "source": source, "target": target}
    return {"space": name}


def space(study: Study, names: Sequence[str], default: str | None = None) -> str:
    """The selected result's name, if it is in `names`.

    With nothing selected it is `default`, or else the heat map's opening cell.
    """
    asked, cell = current(), pair(study)
    in_cell = cell.result.name if cell else None
    order = (in_cell, default) if asked.source or asked.target or asked.grid else (default, in_cell)
    return next((name for name in (asked.space, *order) if name and name in names), names[0])


def pick_space(
    study: Study,
    names: Sequence[str],
    default: str | None = None,
    label: str = "Space",
    **settings: Any,
) -> str:
    """`space`, with a select box that changes it. `settings` go to the box."""
    name, key = space(study, names, default), "selected_space"
    if len(names) > 1:
        st.session_state[key] = name
        st.selectbox(
            label,
            names,
            key=key,
            on_change=lambda: select(**place_of(study, st.session_state[key])),
            **settings,
        )
    return name


def mixed(study: Study, name: str) -> bool:
    """Whether to show a result's mixed space. That is the default, where it has one."""
    return current().mode != "mapped" and has_mixed(study, name)


def threshold(study: Study, name: str, mixed: bool = False) -> tuple[float | None, str]:
    """The threshold at which to show a result, and how it was set, such as "dev-tuned".

    A picked one is rounded down to the result's step, as it is under the dragged line.
    """
    picked, own = current().threshold, ScoredSpace(study, name, mixed)
    if own.tuned is not None and picked in (None, own.tuned):
        return own.tuned, own.basis
    return picked and own.stop(picked), PICKED


def _spellings(field: str) -> tuple[str, ...]:
    return _PARAMETERS.get(field, (field,))


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if abs(value) < 1e6 else None
