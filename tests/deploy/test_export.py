"""A study's map as a file, and the docs' NumPy for it."""

import re
from pathlib import Path

import numpy as np
import pytest

import linmap
from linmap_core.maps.steps import STEPS
from linmap_core.study.selection import default_map
from tests.samples import RUNS

PAGE = Path(__file__).parents[2] / "docs" / "deploying.md"
X = np.random.default_rng(0).normal(size=(80, 5)) + 1
Y = X[:, :4] + np.abs(X[:, 1:])


@pytest.fixture(scope="module")
def study():
    return linmap.run("compare", vectors={"Old": X, "new": Y}, maps=["ridge", "cca"])


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Old → new", "Old → new"),
        ("new->old", "new → Old"),
        ("Old->new (ridge)", "Old → new"),
        ("Old -> new (cca)", "Old → new (cca)"),
    ],
)
def test_a_map_is_found_as_people_type_it(study, given, name):
    assert study.map_name(given) == name


def test_the_command_writes_the_named_or_the_leading_map(study, cli, tmp_path):
    saved, out = tmp_path / "s.linmap", tmp_path / "map"
    study.save(saved)
    assert cli("export", saved, "--map", out, "--result", "new->Old").code == 0
    assert np.array_equal(linmap.load_map(out).transform(Y), study.map("new → Old").transform(Y))
    assert study.leader("mapped").name in cli("export", saved, "--map", out, "--force").err
    unknown = cli("export", saved, "--map", out, "--result", "a->b", "--force")
    assert unknown.code == 2 and "Old → new (cca)" in unknown.err
    assert cli("export", saved, "--map", saved).code == 2


@pytest.mark.slow
@pytest.mark.parametrize("task", sorted({task for task, _, _ in RUNS.values()}))
def test_any_tasks_map_is_exported_and_converts_its_source(
    task, fresh_study, sample_folder, cli, tmp_path
):
    study, (saved, source, out) = fresh_study(task), (tmp_path / n for n in ("m", "x.npy", "y.npy"))
    name = default_map(study)
    np.save(source, study.vectors(study.maps[name].source))
    assert name in cli("export", sample_folder / f"{task}.linmap", "--map", saved).err
    done = cli("apply", saved, source, "--out", out, "--no-normalise")
    assert done.code == 0, done.err
    vectors = np.load(source)
    expected = study.map(name).transform(vectors) * vectors.any(axis=1, keepdims=True)
    assert np.load(out) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("blocks", "method", "steps"),
    [([0], "ridge", ()), ([1, 0], "cca", (*STEPS, "normalise")), ([2], "mlp", ())],
)
def test_the_docs_numpy_gives_what_linmap_does(blocks, method, steps, tmp_path, monkeypatch):
    code = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
    assert len(list(filter(None, code[0].splitlines()))) == 3
    monkeypatch.chdir(tmp_path)
    fitted = linmap.fit_map(X, Y, method, steps=steps)
    fitted.save("map.safetensors")
    names = {"vectors": X}
    for block in blocks:
        exec(code[block], names)
    assert names["mapped"] == pytest.approx(fitted.transform(X), abs=1e-5)
