"""The selection lives in the address, and means the same on every page."""

from pathlib import Path

import pytest
import streamlit as st

from linmap_core.evaluation.winners import Winner
from linmap_core.study import open_study
from linmap_core.ui import selection

STUDY = open_study(Path(__file__).parents[1] / "release" / "coref.linmap")
MAPPED = [result for result in STUDY.results if result.kind == "mapped"]


@pytest.fixture
def address(monkeypatch):
    query = {"study": "coref"}
    monkeypatch.setattr(st, "query_params", query)
    monkeypatch.setattr(st, "session_state", {})
    return query


@pytest.mark.parametrize("result", MAPPED, ids=lambda result: result.name)
def test_a_link_names_a_result_or_its_cell_and_it_stands_at_its_own_threshold(address, result):
    address |= {"source": result.source, "target": result.target, "grid": result.method}
    if not result.may_lead:
        address["mode"] = result.mode
    assert selection.current(STUDY).result == result
    assert selection.current(STUDY).threshold == result.threshold
    assert selection.link(result=result.name) == {
        "study": "coref",
        "result": result.name,
        "grid": result.method,
    }


@pytest.mark.parametrize("parameter", ["result", "space"])
def test_a_name_stands_before_a_cell(address, parameter):
    first, last = MAPPED[0], MAPPED[-1]
    address |= {parameter: last.name, "source": first.source, "target": first.target, "t": "0.5"}
    assert selection.current(STUDY).title == f"{last.name} at 0.5 (picked on test)"


def test_a_result_that_a_page_cannot_show_gives_way_to_the_default_of_all_pages(address):
    opening = selection.current(STUDY).name
    address["result"] = STUDY.leader("native").name
    assert selection.current(STUDY, [result.name for result in MAPPED]).name == opening
    assert selection.on_screen().name == opening


@pytest.mark.parametrize("text", ["nan", "inf", "high", "", "9" * 5000, "²"], ids=lambda t: t[:4])
def test_nonsense_in_the_address_falls_back_to_the_opening_view(address, text):
    opening = selection.current(STUDY)
    address |= dict.fromkeys(("grid", "source", "target", "result", "t", "item"), text)
    found = selection.current(STUDY)
    assert (found.name, found.picked, found.item) == (opening.name, None, None)


def test_a_link_to_a_grid_opens_on_its_leading_map(address):
    study = open_study(Path(__file__).parents[1] / "release" / "format_2" / "compare.linmap")
    for leader in [result for result in study.results if result.kind == "mapped"]:
        study.primary = Winner(leader.name)
        address["grid"] = leader.method
        assert selection.current(study).name == leader.name
