"""What every map promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.maps import MAPS, LinearMap, fit_all_pairs, load_map, make_map, mlp, pairs, steps
from linmap_core.spaces import Embeddings, Space

pytestmark = pytest.mark.parametrize("method", MAPS)


@pytest.fixture(autouse=True)
def _short_training(monkeypatch):
    monkeypatch.setattr(mlp, "MOST_EPOCHS", 2)


def rotated(rows=300, width=8, target_width=8, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width)) * np.linspace(1, 3, width) + 2
    size = max(width, target_width)
    rotation = np.linalg.qr(random.normal(size=(size, size)))[0][:width, :target_width]
    return x, 3 * x @ rotation - 1


@pytest.mark.parametrize("target_width", [8, 12])
def test_it_recovers_a_scaled_and_shifted_rotation_on_new_rows(method, target_width):
    x, y = rotated(1200, target_width=target_width)
    assert make_map(method).fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) > 0.99


@given(
    st.integers(2, 30),
    st.integers(2, 20),
    st.integers(2, 20),
    st.sets(st.sampled_from(steps.STEPS)),
)
def test_any_shape_with_a_constant_column_gives_finite_vectors(
    method, rows, width, target_width, chosen
):
    x, y = rotated(rows, width, target_width)
    x[:, 0], y[:, -1] = 5, 0
    fitted = make_map(method, steps=sorted(chosen)).fit(x, y)
    mapped = fitted.transform(x + 1)
    assert mapped.shape == fitted.prepare_target(y).shape == (rows, fitted.output_width_)
    assert fitted.moves_target or fitted.output_width_ == target_width
    assert np.isfinite(mapped).all()


@given(st.integers(0, 1000))
def test_a_linear_map_is_affine_and_ignores_the_order_of_rows(method, seed):
    if not issubclass(MAPS[method], LinearMap):
        pytest.skip("not linear")
    x, y = rotated(60, 5, 7, seed)
    y += np.random.default_rng(seed).normal(size=y.shape)
    fitted = make_map(method, tuned=False).fit(x, y)
    mapped = fitted.transform(x)
    assert fitted.transform((x[:30] + x[30:]) / 2) == pytest.approx(
        (mapped[:30] + mapped[30:]) / 2, abs=1e-4
    )
    assert make_map(method, tuned=False).fit(x[::-1], y[::-1]).transform(x) == pytest.approx(
        mapped, abs=1e-3
    )


def test_fewer_rows_than_dimensions_give_a_warning(method):
    with pytest.warns(LinmapWarning, match="fewer rows"):
        make_map(method).fit(*rotated(5))


def test_it_works_in_scikit_learns_pipelines(method):
    x, y = rotated()
    assert (
        cross_val_score(make_pipeline(StandardScaler(with_std=False), make_map(method)), x, y).min()
        > 0.95
    )
    with pytest.raises(NotFittedError):
        clone(make_map(method).fit(x, y)).transform(x)


def test_a_saved_map_gives_the_same_vectors_and_refuses_another_space(method, tmp_path):
    x, y = rotated()
    source = Embeddings(Space("A", "model-a", "1", 2, "span"), x)
    fitted = make_map(method, steps=steps.STEPS).fit(source, Embeddings(Space("B"), y))
    fitted.save(tmp_path / "map")
    loaded = load_map(tmp_path / "map")
    assert np.array_equal(loaded.transform(source.renamed("alias")), fitted.transform(x))
    assert np.array_equal(loaded.prepare_target(y), fitted.prepare_target(y))
    with pytest.raises(InputError, match=r"layer 3.*layer 2"):
        loaded.transform(Embeddings(Space("A", "model-a", "1", 3, "span"), x))
    with pytest.raises(InputError, match="8 wide"):
        loaded.transform(x[:, :4])
    (tmp_path / "map").write_bytes((tmp_path / "map").read_bytes()[:-9])
    with pytest.raises(InputError, match="not a whole linmap map"):
        load_map(tmp_path / "map")


def test_bad_rows_are_named(method):
    x, y = rotated()
    with pytest.raises(InputError, match="300 rows and the target 299"):
        make_map(method).fit(x, y[1:])
    y[6, 1] = np.nan
    with pytest.raises(InputError, match="Row 7 of the target"):
        make_map(method).fit(x, y)


def test_fitting_in_chunks_from_disk_changes_nothing(method, monkeypatch, tmp_path):
    x, y = rotated()
    y += np.random.default_rng(0).normal(size=y.shape)
    whole = make_map(method, steps=["whiten"]).fit(x, y)
    np.save(tmp_path / "x.npy", x)
    monkeypatch.setattr(steps, "CHUNK_ROWS", 37)
    chunked = make_map(method, steps=["whiten"]).fit(np.load(tmp_path / "x.npy", mmap_mode="r"), y)
    assert chunked.transform(x) == pytest.approx(whole.transform(x), abs=1e-4)


def test_all_pairs_at_once_equal_one_at_a_time(method):
    x, y = rotated(target_width=5)
    z = np.random.default_rng(1).normal(size=(300, 11))
    spaces = {name: Embeddings(Space(name), v) for name, v in zip("abc", (x, y, z), strict=True)}
    fitted = fit_all_pairs(spaces, np.arange(200), [method])
    assert len(fitted) == 6
    for (source, target, _), together in fitted.items():
        alone = make_map(method).fit(spaces[source][:200], spaces[target][:200])
        new = spaces[source][200:]
        assert together.transform(new) == pytest.approx(alone.transform(new), abs=1e-4)


def test_all_pairs_take_rows_in_any_order_and_from_disk(method, monkeypatch):
    x, y = rotated()
    spaces = {"a": Embeddings(Space("a"), x), "b": Embeddings(Space("b"), y[::-1])}
    rows = {"a": np.arange(200), "b": 299 - np.arange(200)}

    def score():
        fitted = fit_all_pairs(spaces, rows, [method], steps=["centre"])
        return fitted["a", "b", method].score(x[200:], y[200:])

    in_memory = score()
    assert in_memory > 0.9
    monkeypatch.setattr(pairs, "IN_MEMORY_BYTES", 0)
    assert score() == pytest.approx(in_memory)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_estimator_checks(method):
    checks = check_estimator(make_map(method), on_fail=None)
    assert len(checks) > 40
    assert not {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"}


@pytest.mark.parametrize("chosen", [(), *((step,) for step in steps.STEPS)])
def test_it_does_not_depend_on_a_spaces_scale(method, chosen):
    x, y = rotated(120)
    y += np.random.default_rng(0).normal(size=y.shape)

    def score(source_scale, target_scale):
        a, b = (x * source_scale).astype(np.float32), (y * target_scale).astype(np.float32)
        return make_map(method, steps=chosen).fit(a[:90], b[:90]).score(a[90:], b[90:])

    scaled = [score(a, b) for a in (1e19, 1e-19) for b in (1e19, 1e-19)]
    assert scaled == pytest.approx([score(1, 1)] * 4, abs=1e-4)


def test_a_constant_space_is_refused(method):
    x, y = rotated()
    with pytest.raises(InputError, match="the source are the same"):
        make_map(method).fit(0 * x, y)
    with pytest.raises(InputError, match="B are the same"):
        make_map(method).fit(x, Embeddings(Space("B"), 0 * y + 0.1))


def test_its_state_and_parameters_are_the_whole_map(method):
    x, y = rotated()
    fitted = make_map(method, steps=["whiten"]).fit(x, y)
    rebuilt = make_map(method, **fitted.fitted_params())
    assert np.array_equal(rebuilt.restore(fitted.state(), None, None).predict(x), fitted.predict(x))
    assert rebuilt.fit(x, y).transform(x) == pytest.approx(fitted.transform(x), abs=1e-4)
