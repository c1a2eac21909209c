"""What the linked view is given, and the figures that stand for it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import linmap
from linmap_core.evaluation.metrics import Metric
from linmap_core.plots.kde import pair_plot, pair_scores
from linmap_core.plots.live.space import gold_joins, levels, units
from linmap_core.plots.pair_grid import PairGrid, lanes_of, pair_grids
from linmap_core.plots.terms import terms_of

# Many of these lie on a step of 0.001, or halfway between two.
COSINES = st.integers(-4000, 4000).map(lambda n: n / 4000)


@pytest.fixture(scope="module")
def study():
    return linmap.open_study("demo-coref")


@pytest.mark.parametrize("is_strict", [True, False])
@given(steps=st.integers(-1000, 1000), others=st.lists(COSINES, max_size=5))
def test_levels_accept_exactly_the_pairs_that_cosines_do(is_strict, steps, others):
    cut = steps / 1000
    cosines = np.add.outer([cut, *others], [-1e-7, 0, 1e-7]).ravel()
    accepted = cosines > cut if is_strict else cosines >= cut
    assert ((levels(cosines, 0.001, is_strict) >= 2 * steps) == accepted).all()


def test_a_score_on_a_tie_is_sent_as_it_is_printed():
    scores, metric = np.arange(1, 2000, 2) / 2000, Metric("f", "F", unit="points")
    printed = [f"{100 * score:.1f}" for score in scores]
    assert [f"{unit / 10:.1f}" for unit in units(metric, scores)] == printed


@given(st.integers(0, 999), st.integers(0, 19))
def test_the_links_still_missed_are_the_pieces_of_the_gold_clusters_beyond_one(seed, made):
    random = np.random.default_rng(seed)
    gold, parents = random.integers(0, 5, 20), random.integers(0, np.arange(1, 20))
    links = pd.DataFrame({"first": range(1, 20), "second": parents}).sample(frac=1, random_state=0)
    graph = coo_array((np.ones(made), links[:made].to_numpy().T), (20, 20))
    pieces = set(zip(gold, connected_components(graph)[1], strict=True))
    assert 20 - sum(gold_joins(links, gold)[:made]) == len(pieces)


def test_scores_half_a_point_apart_take_nearly_one_colour(study):
    cells = next(iter(pair_grids(study).values())).cells
    scores = np.linspace(0.734, 0.739, len(cells))
    close = {
        c: replace(r, scores={"f": s}) for (c, r), s in zip(cells.items(), scores, strict=True)
    }
    low, high = PairGrid("", close).colour_range(study, "f")
    assert low <= 0.734 < 0.739 <= high
    assert 0.005 / (high - low) < 0.03


def test_a_heat_map_holds_one_mode_and_the_leader_is_in_the_first(study):
    grids = list(pair_grids(study).values())
    assert study.leader("mapped").name in grids[0]
    for grid in grids:
        assert len({result.mode for result in grid.cells.values() if result.kind == "mapped"}) == 1


def test_every_score_lane_and_baseline_on_screen_is_explained(study):
    shown = [study.label(key) for g in pair_grids(study).values() for key in g.score_keys(study)]
    shown += [role for role, _ in lanes_of(study, study.leader("mapped"))]
    shown += [result.name for result in study.results if result.kind == "baseline"]
    assert set(shown) <= terms_of(study).keys()


def test_a_pair_plot_draws_each_threshold_along_its_own_space(study):
    names = ["BERT-base", "MiniLM-L6"]
    figure = pair_plot(pair_scores(study, names), names, {"MiniLM-L6": 0.7})
    lines = {(s.xref, s.x0, s.yref, s.y0) for s in figure.layout.shapes}
    upright = {("x2", 0.7, "y2 domain", 0), ("x4", 0.7, "y4 domain", 0)}
    assert lines == upright | {("x3 domain", 0, "y3", 0.7)}
