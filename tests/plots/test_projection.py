import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from scipy.stats import ortho_group
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from linmap_core.diagnostics import layouts
from linmap_core.plots.projection import MOST_COLOURS, Panel, coloured_groups

GROUPS = np.repeat([0, 1], 16)
VECTORS = 8 * np.eye(8)[GROUPS] + np.random.default_rng(0).normal(size=(32, 8))


@pytest.mark.parametrize("rows", [6, 32])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_pca_is_scikit_learns_on_unit_vectors_up_to_sign(rows, dimensions):
    expected = PCA(dimensions).fit_transform(normalize(VECTORS[:rows]))
    found = layouts.pca(VECTORS[:rows], dimensions)
    assert np.abs(found) == pytest.approx(np.abs(expected), abs=1e-4)


@pytest.mark.slow
def test_umap_arrives_from_another_process_and_keeps_two_groups_apart(monkeypatch):
    # For so few points, plain Python is much quicker than compiling UMAP.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    first, second = (layouts.umap_later(VECTORS, 3) for _ in range(2))
    assert first.result().shape == (32, 3)
    assert silhouette_score(first.result(), GROUPS) > 0.5
    assert np.array_equal(first.result(), second.result())


def test_a_turned_and_mirrored_panel_is_put_back_as_scipy_puts_it():
    reference = layouts.pca(VECTORS, 2)
    turned = 5 * reference @ ortho_group.rvs(2, random_state=1) + 3
    expected, found = procrustes(reference, turned)[1], layouts.turned_like(turned, reference)
    assert found / np.linalg.norm(found) == pytest.approx(expected, abs=1e-5)


def test_among_many_groups_only_the_largest_or_the_selected_get_colours():
    groups = pd.Series(np.repeat(np.arange(30), np.arange(1, 31)))
    panel, labels = Panel("", np.zeros((len(groups), 2)), groups), "word" + groups.astype(str)
    largest = coloured_groups(panel, labels, np.zeros(len(groups), bool))
    assert list(largest) == [f"word{29 - n}" for n in range(MOST_COLOURS)]
    selected = coloured_groups(panel, labels, np.arange(len(groups)) == 4)
    assert {name: rows.sum() for name, rows in selected.items()} == {"word2": 3}
