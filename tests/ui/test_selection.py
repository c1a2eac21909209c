"""The selection lives in the address, and means the same on every page."""

from pathlib import Path

import pytest
import streamlit as st
from linmap_core.plots.slider import sweep_names

from linmap_core.study import open_study
from linmap_core.ui import selection

STUDY = open_study(Path(__file__).parents[1] / "release" / "coref.linmap")
MAPPED = [result for result in STUDY.results if result.kind == "mapped"]


@pytest.fixture
def address(monkeypatch):
    query = {"study": "coref"}
    monkeypatch.setattr(st, "query_params", query)
    return query


@pytest.mark.parametrize("result", MAPPED, ids=lambda result: result.name)
def test_a_link_to_a_result_selects_it_and_its_own_threshold(address, result):
    address |= selection.link(**selection.place_of(STUDY, result.name))
    assert selection.pair(STUDY).result == result
    assert selection.space(STUDY, sweep_names(STUDY)) == result.name
    assert selection.threshold(STUDY, result.name)[0] == result.threshold


@pytest.mark.parametrize("parameter", ["space", "clustered"])
def test_a_named_space_stands_before_the_pair_until_a_pair_is_picked(address, parameter):
    first, last = MAPPED[0], MAPPED[-1]
    address |= {parameter: last.name, "source": first.source, "target": first.target, "t": "0.5"}
    assert selection.space(STUDY, sweep_names(STUDY)) == last.name
    assert selection.threshold(STUDY, last.name) == (0.5, "picked on test")
    pair = {"source": first.source, "target": first.target}
    assert selection.link(**pair) == {"study": "coref", "t": "0.5", **pair}


@pytest.mark.parametrize("text", ["nan", "inf", "high", ""])
def test_nonsense_in_the_address_falls_back_to_the_opening_view(address, text):
    opening = selection.pair(STUDY)
    address |= dict.fromkeys(("grid", "source", "target", "space", "t"), text)
    assert selection.pair(STUDY) == opening
    assert selection.current().threshold is None
