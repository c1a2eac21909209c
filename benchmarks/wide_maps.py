"""An orthogonal map on few, wide rows beside SciPy's full decomposition, in CPU time."""

import time

import numpy as np
from scipy.linalg import orthogonal_procrustes

from benchmarks.timing import Row, agree
from linmap_core.context import within
from linmap_core.maps import OrthogonalMap


def measure(pairs: int = 100, width: int = 3072) -> Row:
    x, y = np.random.default_rng(0).standard_normal((2, pairs, width))
    start = time.process_time()
    with within(notes=[]):
        ours = OrthogonalMap(rescale=False, fit_intercept=False).fit(x, y).weights_
    middle = time.process_time()
    theirs = orthogonal_procrustes(x, y)[0]
    end = time.process_time()
    return Row(
        f"Rotate {pairs:,} pairs, {width:,} wide (CPU time)",
        "SciPy's orthogonal_procrustes",
        middle - start,
        end - middle,
        "10×",
        agree(np.allclose(x @ ours, x @ theirs, atol=1e-3), "the mapped rows agree to 1e-3"),
    )
