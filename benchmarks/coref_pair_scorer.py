"""Whether the pair scorer adds to the tuned MPNet on ECB+: CoNLL F1 on dev and test, by seed.

python -m benchmarks.coref_pair_scorer [SEED ...]
"""

import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

import linmap
from linmap_core.tasks.coref.options import PRESETS, CorefOptions
from linmap_core.tasks.coref.training.weights import encoder_folders

SYSTEMS = ("Tuned MPNet", "Pair scorer")


def scores(seed: int, mentions: str) -> Iterator[dict[str, Any]]:
    """The pair scorer gets the cosines of the tuned encoder and of the preset's frozen models."""
    shared = {"mentions": mentions, "seed": seed, "precision": "float32", "maps": []}
    tuned = linmap.run(
        "coref", "ecbplus", preset="best", learn=["bi-encoder"], models=["none"], **shared
    )
    folder = encoder_folders(tuned, CorefOptions())["bi-encoder"]
    models = [*PRESETS["quick"]["models"], f"Tuned MPNet={folder}"]
    study = linmap.run("coref", "ecbplus", preset="quick", models=models, **shared)
    for system in SYSTEMS:
        result = study.result(f"{system} [average, grouped]")
        row = {"mentions": mentions, "system": system, "seed": seed}
        yield row | {"dev": result.dev_score, "test": result.scores["conll_f1"]}


if __name__ == "__main__":
    seeds = [int(seed) for seed in sys.argv[1:]] or [0, 1, 2]
    rows = [row for seed in seeds for kind in ("event", "entity") for row in scores(seed, kind)]
    table = pd.DataFrame(rows).pivot_table(
        ["dev", "test"], ["mentions", "system"], "seed", margins=True, margins_name="mean"
    )
    print((100 * table.drop("mean")).round(1).to_string())
