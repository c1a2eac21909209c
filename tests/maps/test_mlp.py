"""The network gains where a line cannot do, and only there."""

import subprocess
import sys

import numpy as np
import pytest

import linmap
from linmap_core.context import within
from linmap_core.diagnostics.geometry import geometry
from linmap_core.diagnostics.methods import fit_results
from linmap_core.diagnostics.pair import pair_of
from linmap_core.maps import MLPMap, RidgeMap


def bent(rows=1500):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 6))
    return x, x + np.abs(x @ random.normal(size=(6, 6)))


def test_it_beats_ridge_on_new_rows_of_a_bent_space():
    x, y = bent()
    ridge, mlp = (
        m.fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) for m in (RidgeMap(), MLPMap())
    )
    assert ridge < 0.5 < 0.9 < mlp


def test_it_starts_from_ridge_and_stays_there_when_the_rest_is_noise():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 30))
    y = x + random.normal(size=x.shape)
    fitted = MLPMap().fit(x, y)
    assert fitted.tuned_["epochs"] == 0
    assert fitted.transform(x) == pytest.approx(RidgeMap().fit(x, y).transform(x), abs=1e-5)


def test_it_holds_back_whole_groups_so_that_copies_do_not_reward_memorising():
    random = np.random.default_rng(0)
    x, y = (random.normal(size=(100, 20)).repeat(5, axis=0) for _ in range(2))
    assert MLPMap().fit(x, y).tuned_["epochs"] > 20
    assert MLPMap().fit(x, y, groups=np.arange(500) // 5).tuned_["epochs"] < 3


def test_the_seed_decides_the_map_and_comes_from_the_run():
    x, y = bent(200)
    with within(seed=1):
        of_run = MLPMap(epochs=3).fit(x, y).transform(x)
    assert np.array_equal(of_run, MLPMap(epochs=3, seed=1).fit(x, y).transform(x))
    assert not np.array_equal(of_run, MLPMap(epochs=3, seed=2).fit(x, y).transform(x))


@pytest.mark.slow
def test_a_saved_one_is_applied_without_torch(tmp_path):
    MLPMap(epochs=1).fit(*bent(50)).save(tmp_path / "map")
    code = (
        "import sys; from linmap_core.maps import load_map; "
        "print(load_map(sys.argv[1]).transform([[1] * 6]).shape, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "map"], text=True)
    assert printed.strip() == "(1, 6) False"


def test_a_study_keeps_it_and_the_diagnostics_set_it_beside_ridge():
    x, y = bent(400)
    study = linmap.run("compare", vectors={"a": x, "b": y}, maps=["ridge", "mlp"])
    pair = pair_of(study, "a", "b")
    r2 = {name: r.scores["r2"] for name, r in fit_results(pair, ["ridge", "mlp"]).items()}
    assert r2["mlp"] == pytest.approx(study.result("a → b (mlp)").scores["r2"], abs=1e-3)
    assert r2["mlp"] > r2["ridge"] + 0.2
    assert len(geometry(pair, "mlp").singular_values) == 6
