"""A retrieval run on wide vectors, beside the same run on narrow ones."""

import numpy as np
import pandas as pd

import linmap
from benchmarks.timing import Row, agree, timed
from linmap_core.study import Study

_TOPICS, _MEANINGS = 80, 64


def measure(rows: int = 4000, narrow: int = 384, wide: int = 3072) -> Row:
    """Both widths show the same meanings, each through its own random matrix and with noise.

    This goes by the clock, since CPU time would count the waiting threads of the narrow run.
    """
    run(400, 64)  # Imports are not timed.
    slim, slim_time = timed(lambda: run(rows, narrow))
    broad, broad_time = timed(lambda: run(rows, wide))
    actions = {study.reported["advice"]["action"] for study in (slim, broad)}
    return Row(
        f"Retrieval on {rows:,} rows, {wide:,} wide",
        f"The same, {narrow} wide",
        broad_time,
        slim_time,
        "8× as long",
        agree(len(actions) == 1, f"the advice is {' and '.join(actions)}"),
        is_floor=True,
    )


def run(rows: int, width: int) -> Study:
    """Two models' vectors of labelled rows, with the default options."""
    random = np.random.default_rng(0)
    labels = random.integers(_TOPICS, size=rows)
    meanings = random.normal(size=(_TOPICS, _MEANINGS))[labels]
    vectors = {}
    for name, blur in (("old", 2.0), ("new", 1.0)):
        blurred = meanings + blur * random.normal(size=meanings.shape)
        shown = blurred @ random.normal(size=(_MEANINGS, width))
        vectors[name] = (shown + 4 * random.normal(size=shown.shape)).astype("f4")
    table = pd.DataFrame({"text": [f"row {n}" for n in range(rows)], "label": labels})
    return linmap.run("retrieval", table, vectors=vectors)
