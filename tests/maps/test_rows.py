"""Fits in the span of few rows, and fits that share their rows' decompositions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power, orthogonal_procrustes

from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.maps import CCAMap, OrthogonalMap, make_map, rows, shuffled_maps
from linmap_core.maps.rows import ReusedRows
from linmap_core.spaces import Embeddings, Space

widths = st.integers(2, 30)


def pairs(count, width, target_width):
    random = np.random.default_rng(0)
    x = random.normal(size=(count, width)) + 1
    noise = random.normal(size=(count, target_width))
    return x, x @ random.normal(size=(width, target_width)) + noise


@given(st.integers(3, 20), widths, widths)
def test_few_rows_give_a_whole_rotation_that_is_the_best_on_them(count, width, target_width):
    x, y = pairs(count, width, target_width)
    w = OrthogonalMap(rescale=False, fit_intercept=False).fit(x, y).weights_
    assert np.linalg.svd(w, compute_uv=False) == pytest.approx(1, abs=1e-5)
    assert (x @ w * y).sum() == pytest.approx(np.linalg.norm(x.T @ y, "nuc"), rel=1e-5)


def test_the_rotation_of_few_rows_is_scipys_on_their_span_and_no_identity_outside_it():
    x, y = pairs(10, 200, 200)
    w = OrthogonalMap(rescale=False, fit_intercept=False).fit(x, y).weights_
    assert x @ w == pytest.approx(x @ orthogonal_procrustes(x, y)[0], abs=1e-4)
    assert abs(np.trace(w)) < 10


@given(st.integers(3, 20), widths, widths)
def test_cca_in_the_span_equals_its_formula_in_the_whole_space(count, width, target_width):
    x, y = (v - v.mean(axis=0) for v in pairs(count, width, target_width))

    def power(v, exponent):
        shrunk = 0.7 * v.T @ v + 0.3 * (v**2).sum() / v.shape[1] * np.eye(v.shape[1])
        return fractional_matrix_power(shrunk, exponent)

    u, sigma, vt = np.linalg.svd(power(x, -0.5) @ x.T @ y @ power(y, -0.5), full_matrices=False)
    live = sigma > 1e-6
    expected = power(x, -0.5) @ u[:, live] @ vt[live] @ power(y, 0.5)
    assert CCAMap(shrinkage=0.3).fit(x, y).weights_ == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("count", [12, 60])
def test_reused_rows_give_the_same_maps_from_one_decomposition_of_each_side(count, monkeypatch):
    x, y = pairs(count, 20, 25)
    order, calls, qr = np.random.default_rng(1).permutation(count), [], rows.lapack.dgeqrt
    cases = [(x, y), (y, x), (x, y[order])]
    methods = "ridge", "orthogonal", "cca"
    expected = [make_map(m).fit(a, b).transform(a) for m in methods for a, b in cases]
    monkeypatch.setattr(
        rows.lapack, "dgeqrt", lambda *args, **kw: calls.append(1) or qr(*args, **kw)
    )
    old, new = ReusedRows(Embeddings(Space("old"), x)), ReusedRows(y)
    reused = [(old, new), (new, old), (old, new.shuffled(order))]
    maps = [make_map(m).fit(a, b) for m in methods for a, b in reused]
    for fitted, (a, _), mapped in zip(maps, cases * 3, expected, strict=True):
        assert fitted.transform(a) == pytest.approx(mapped, abs=1e-3)
    assert maps[0].source_.name == "old"
    assert len(calls) == (2 if count < 20 else 0)


def test_shuffled_maps_keep_the_tuned_parameters_and_learn_nothing():
    x, y = pairs(300, 8, 8)
    fitted = make_map("ridge").fit(x, y)
    controls = shuffled_maps(fitted, x, y, seed=0)
    assert {control.alpha_ for control in controls} == {fitted.alpha_}
    scores = {control.score(x, y) for control in controls}
    assert len(scores) == CONTROL_DRAWS and max(scores) < 0.2 < 0.8 < fitted.score(x, y)


@pytest.mark.parametrize("method", ["ridge", "orthogonal", "cca"])
@given(st.integers(3, 20), widths, widths, st.sampled_from([1, 40]))
def test_a_factored_map_is_the_same_map_on_new_rows_and_when_stored(
    method, count, width, target_width, new_rows
):
    x, y = pairs(count, width, target_width)
    new = np.random.default_rng(2).normal(size=(new_rows, width))
    whole = make_map(method).fit(x, y)
    [factored] = make_map(method).fit_many(x, [y], factored=True)
    expected = new @ whole.weights_ + whole.intercept_
    assert factored.transform_unchecked(new) == pytest.approx(expected, rel=1e-4, abs=1e-3)
    assert factored.to_bytes() == whole.to_bytes()
