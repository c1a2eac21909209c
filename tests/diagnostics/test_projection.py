import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from linmap_core.plots.projection import project

GROUPS = np.repeat([0, 1], 16)
VECTORS = 8 * np.eye(8)[GROUPS] + np.random.default_rng(0).normal(size=(32, 8))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_pca_is_scikit_learns_on_unit_vectors_up_to_sign(dimensions):
    expected = PCA(dimensions).fit_transform(normalize(VECTORS))
    assert np.abs(project(VECTORS, "PCA", dimensions)) == pytest.approx(np.abs(expected), abs=1e-4)


def test_umap_keeps_two_groups_apart(tmp_path):
    np.save(tmp_path / "vectors.npy", VECTORS)
    script = (
        "import numpy as np; from linmap_core.plots.projection import project;"
        "np.save('points.npy', project(np.load('vectors.npy'), 'UMAP', 3))"
    )
    # For so few points, plain Python is much quicker than compiling UMAP.
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=uncompiled, check=True)
    points = np.load(tmp_path / "points.npy")
    assert points.shape == (32, 3)
    assert silhouette_score(points, GROUPS) > 0.5


def test_visitors_take_turns_at_umap(monkeypatch):
    events = []

    def fit_transform(distances):
        events.append("start")
        time.sleep(0.05)
        events.append("end")
        return distances[:, :2]

    reducer = SimpleNamespace(fit_transform=fit_transform)
    monkeypatch.setitem(sys.modules, "umap", SimpleNamespace(UMAP=lambda *_, **__: reducer))
    with ThreadPoolExecutor(3) as visitors:
        list(visitors.map(lambda _: project(VECTORS, "UMAP", 2), range(3)))
    assert events == ["start", "end"] * 3
