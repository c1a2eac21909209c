import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from scipy.stats import ortho_group
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from linmap_core.diagnostics import layouts
from linmap_core.plots.projection import (
    MOST_COLOURS,
    Marks,
    Panel,
    coloured_groups,
    projection_panels,
)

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


SIZES = pd.Series(np.repeat(np.arange(30), np.arange(1, 31)))
WORDS = pd.DataFrame({"label": "word" + SIZES.astype(str)})
POINTS = np.random.default_rng(0).uniform(-1, 1, (len(SIZES), 2))


def marks(item=None):
    selected = np.arange(len(SIZES)) == item
    return Marks(np.zeros(len(SIZES), bool), selected, selected)


def test_among_many_groups_only_the_largest_or_the_selected_get_colours():
    panel = Panel("", POINTS, SIZES, named_by_words=True)
    largest = coloured_groups(panel, WORDS["label"], marks())
    assert list(largest) == [f"word{29 - n}" for n in range(MOST_COLOURS)]
    selected = coloured_groups(panel, WORDS["label"], marks(4))
    assert {name: rows.sum() for name, rows in selected.items()} == {"word2": 3}


def test_documents_go_by_their_own_names():
    panel = Panel("", POINTS, "doc" + SIZES.astype(str))
    assert next(iter(coloured_groups(panel, WORDS["label"], marks()))) == "doc29"


def test_no_two_groups_share_a_colour_though_the_panels_have_different_ones():
    panels = [Panel("", POINTS, letter + SIZES.astype(str)) for letter in "abc"]
    figure = projection_panels(panels, WORDS, marks())
    colours = {trace.name: trace.marker.color for trace in figure.data if trace.name}
    assert len(set(colours.values())) == len(colours) > MOST_COLOURS


def test_the_selected_item_has_its_own_mark_and_its_label_points_at_it():
    figure = projection_panels([Panel("", POINTS, SIZES, True)], WORDS, marks(400))
    [mark], label = figure.select_traces({"name": "selected"}), figure.layout.annotations[-1]
    assert [*mark.x, *mark.y] == [label.x, label.y] == pytest.approx(POINTS[400])
    assert label.text == WORDS["label"][400]
