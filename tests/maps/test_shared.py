"""The map that moves both sides."""

import numpy as np
import pytest
from sklearn.cross_decomposition import CCA

from linmap_core.errors import InputError
from linmap_core.maps import make_map
from linmap_core.spaces import unit


def two_views(rows, seed=0):
    """Points in clusters, seen by two models that each add strong directions of their own."""
    random = np.random.default_rng(seed)
    clusters = random.integers(rows // 8, size=rows)
    common = random.normal(size=(rows // 8, 12))[clusters] + 0.2 * random.normal(size=(rows, 12))

    def view(width):
        own_noise = 1.5 * random.normal(size=(rows, width - 12))
        rotation = np.linalg.qr(random.normal(size=(width, width)))[0]
        return np.hstack([common, own_noise]) @ rotation + 0.1 * random.normal(size=(rows, width))

    return view(32), view(48), clusters


def best_pairwise_f1(vectors, clusters):
    """Of linking the pairs above one cosine, at the best threshold."""
    first, second = np.triu_indices(len(vectors), 1)
    cosines = (unit(vectors) @ unit(vectors).T)[first, second]
    same = (clusters[first] == clusters[second])[np.argsort(-cosines)]
    return (2 * same.cumsum() / (np.arange(1, len(same) + 1) + same.sum())).max()


def test_it_mixes_two_noisy_views_of_one_space_where_ridge_does_not():
    x, y, clusters = two_views(2400)
    new = clusters < 50
    is_mapped = np.arange(new.sum())[:, None] % 2 == 0

    def mixed(method):
        fitted = make_map(method).fit(x[~new], y[~new])
        vectors = np.where(is_mapped, fitted.transform(x[new]), fitted.prepare_target(y[new]))
        return best_pairwise_f1(vectors, clusters[new])

    assert mixed("shared") > 0.95
    assert mixed("ridge") < 0.6


def test_without_shrinkage_or_weights_it_is_scikit_learns_cca():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 4))
    y = (x * [3, 1.5, 0.8, 0.4]) @ np.eye(4, 6) + random.normal(size=(500, 6))
    fitted = make_map("shared", shrinkage=0, power=0).fit(x, y)
    theirs = CCA(4, tol=1e-12, max_iter=5000).fit(x, y).transform(x, y)
    for ours, peer in zip((fitted.transform(x), fitted.prepare_target(y)), theirs, strict=True):
        assert np.abs(ours) == pytest.approx(np.abs(peer / peer.std(axis=0)), abs=1e-3)


@pytest.mark.parametrize("rows", [24, 40, 400])
def test_swapping_the_sides_gives_the_same_space(rows):
    x, y, _ = two_views(480)
    forth, back = (make_map("shared").fit(a[:rows], b[:rows]) for a, b in ((x, y), (y, x)))
    assert forth.transform(x) @ forth.prepare_target(y).T == pytest.approx(
        back.prepare_target(x) @ back.transform(y).T, abs=1e-3
    )


@pytest.mark.parametrize(("name", "value"), [("shrinkage", 2), ("power", -1)])
def test_a_parameter_out_of_range_is_refused(name, value):
    with pytest.raises(InputError, match=f"not {value}"):
        make_map("shared", **{name: value}).fit(*two_views(80)[:2])


def test_the_swapped_map_is_the_same_space_from_the_other_side():
    x, y, _ = two_views(400)
    fitted = make_map("shared", steps=["standardise"]).fit(x, y)
    swapped = fitted.swapped()
    assert np.array_equal(swapped.transform(y), fitted.prepare_target(y))
    assert np.array_equal(swapped.prepare_target(x), fitted.transform(x))
    expected = (unit(fitted.transform(x)) * unit(fitted.prepare_target(y))).sum(axis=1).mean()
    assert swapped.agreement_ == pytest.approx(expected, abs=1e-5)
