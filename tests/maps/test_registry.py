"""Maps by name, and maps from outside the package."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import linmap
from linmap_core.maps import MAPS, registry


class Shift(linmap.Map):
    method = "shift"

    def _learn(self, source, targets, groups):
        return [({"by": target.mean - source.mean}, {}) for target in targets]

    def _apply(self, x):
        return x + self.arrays_["by"]


def test_one_call_offers_a_map_to_runs_studies_and_files(tmp_path):
    x = np.random.default_rng(0).normal(size=(60, 4))
    linmap.register_map(Shift)
    try:
        study = linmap.run("compare", vectors={"a": x, "b": x + 3}, maps=["shift"])
        study.save(tmp_path / "s.linmap")
        linmap.open_study(tmp_path / "s.linmap").map("a → b (shift)").save(tmp_path / "map")
        assert linmap.load_map(tmp_path / "map").transform(x) == pytest.approx(x + 3, abs=1e-5)
        assert list(MAPS)[-1] == "shift"
    finally:
        del registry._registered["shift"]
    with pytest.raises(linmap.InputError, match="register_map"):
        linmap.load_map(tmp_path / "map")


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(linmap.InputError, match="taken"):
        linmap.register_map(type("Mine", (linmap.RidgeMap,), {}))


def test_the_paper_protocol_fixes_lambda_in_the_public_interface():
    x = np.random.default_rng(0).normal(size=(60, 4))
    assert linmap.fit_map(x, x, protocol="paper").alpha_ == 1 != linmap.fit_map(x, x).alpha_


def test_the_names_are_known_without_scikit_learn():
    code = (
        "import sys; from linmap_core.maps import MAPS; assert 'ridge' in MAPS and list(MAPS); "
        "print(*MAPS, 'sklearn' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [*MAPS, "False"]


def test_the_docs_recipe_for_a_new_map_works():
    page = (Path(__file__).parents[2] / "docs" / "maps.md").read_text(encoding="utf-8")
    x = np.random.default_rng(0).normal(size=(60, 4))
    (recipe,) = [block for block in page.split("```")[1::2] if "register_map" in block]
    try:
        exec(recipe.removeprefix("python"), {"__name__": "recipe"})
        assert linmap.fit_map(x, 2 * x[:, ::-1], "least-squares").score(x, 2 * x[:, ::-1]) > 0.999
    finally:
        del registry._registered["least-squares"]
