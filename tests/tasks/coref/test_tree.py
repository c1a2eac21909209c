from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components

from linmap_core import kernels
from linmap_core.spaces import unit
from linmap_core.tasks.coref.clustering import single_linkage as module
from linmap_core.tasks.coref.clustering.single_linkage import single_linkage
from linmap_core.tasks.coref.scoring.metrics import score_labels
from linmap_core.tasks.coref.scoring.sweep import best_threshold, sweep

# Small whole numbers give many equal cosines, repeated rows and zero rows.
tied_vectors = arrays(
    np.float32, st.tuples(st.integers(1, 60), st.integers(1, 3)), elements=st.integers(-2, 4)
)


def blobs(rows, seed=0):
    random = np.random.default_rng(seed)
    gold = random.integers(rows // 6, size=rows)
    centres = random.normal(size=(rows // 6, 12))
    return (centres[gold] + 0.4 * random.normal(size=(rows, 12))).astype(np.float32), gold


@given(tied_vectors, st.sampled_from([8, 1024]))
def test_a_cut_equals_the_components_of_the_threshold_graph_ties_included(vectors, tile):
    points = unit(vectors.astype(float))
    similarity = np.round(points @ points.T, 7)
    with patch.object(module, "TILE", tile):
        tree = single_linkage(vectors)
    for threshold in {-1.0, 0.6, 0.75, 0.95, *np.unique(similarity)[::5], *tree.similarity}:
        expected = connected_components(similarity > threshold, directed=False)[1]
        assert tree.cut(threshold).tolist() == expected.tolist()


@pytest.mark.parametrize("neighbours", [1, 16])
def test_the_tiled_search_finds_scipys_tree(monkeypatch, neighbours):
    monkeypatch.setattr(module, "TILE", 64)
    monkeypatch.setattr(module, "NEIGHBOURS", neighbours)
    vectors, _ = blobs(700)
    expected = 1 - linkage(vectors, "single", "cosine")[:, 2]
    assert single_linkage(vectors).similarity == pytest.approx(expected, abs=1e-6)


def test_the_torch_search_finds_the_same_tree():
    vectors, _ = blobs(300)
    expected = single_linkage(vectors).similarity
    assert single_linkage(vectors, "cpu:0").similarity == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("singletons", [True, False])
def test_the_sweep_equals_scoring_each_cut(singletons):
    vectors, gold = blobs(150)
    tree = single_linkage(vectors)
    for row in sweep(tree, gold, singletons).to_dict("records"):
        labels = tree.cut(row.pop("threshold"))
        assert row.pop("clusters") == labels.max() + 1
        expected = score_labels(gold, labels, singletons)
        assert row == pytest.approx({key: expected[key] for key in row})


def test_a_sweeps_row_holds_at_every_step_up_to_the_next():
    tree = single_linkage(blobs(120)[0])
    table = sweep(tree, None)
    steps = np.arange(0, 1001) / 1000
    rows = np.maximum(np.searchsorted(table["threshold"], steps, side="right") - 1, 0)
    assert table["clusters"].to_numpy()[rows].tolist() == (120 - tree.links_above(steps)).tolist()


def test_the_step_follows_a_space_whose_cosines_all_lie_near_one():
    vectors, gold = blobs(300)
    tree = single_linkage(vectors + 20)
    assert tree.similarity.min() > 0.99
    table = sweep(tree, gold)
    assert len(table) > 80
    threshold, score = best_threshold(table, tree.step())
    assert score == pytest.approx(score_labels(gold, tree.cut(threshold))["conll_f1"])
    assert score > 0.8


def test_plain_and_compiled_loops_give_the_same_tree_and_scores(monkeypatch):
    vectors, gold = blobs(120)
    monkeypatch.setattr(module, "TILE", 64)
    found = []
    for budget in (np.inf, -1):
        monkeypatch.setattr(kernels, "PLAIN_STEPS", budget)
        tree = single_linkage(vectors)
        found.append((sweep(tree, gold), score_labels(gold, tree.cut(0.8))))
    assert found[0][0].equals(found[1][0])
    assert found[0][1] == found[1][1]
