"""What the live views need of a whole study: the slider's set-up, the heat maps and the pairs."""

from typing import Any

import numpy as np
import pandas as pd

from linmap_core.plots.live.packing import packed
from linmap_core.plots.live.sentences import sentences_data
from linmap_core.plots.live.space import in_units
from linmap_core.plots.pair_grid import PairGrid, cell_text, lanes_of, pair_grids, with_cells
from linmap_core.plots.terms import terms_of
from linmap_core.plots.theme import SERIES, colour_of
from linmap_core.plots.thresholds import baseline_values, sweep_names
from linmap_core.study import Study
from linmap_core.study.selection import opening_result
from linmap_core.study.views import JudgedPairs


def slider_data(study: Study) -> dict[str, Any]:
    """For `mountSlider` in `web/slider.js`."""
    slider, names = study.presentation.slider, sweep_names(study)
    data: dict[str, Any] = {"terms": terms_of(study), "colours": SERIES, "slider": None}
    if slider is None or not names:
        return data
    metrics = [study.metric(key) for key in dict.fromkeys([*slider.curves, *slider.columns])]
    baselines = baseline_values(study, names)
    return data | {
        "slider": {
            "label": slider.label,
            "curves": slider.curves,
            "columns": slider.columns,
            "marks": slider.marks,
            "labels": {metric.key: metric.label for metric in metrics},
            "decimals": {metric.key: metric.decimals for metric in metrics},
            "baselines": [[name, in_units(study, scores)] for name, scores in baselines.items()],
        }
    }


def linked_data(study: Study, with_text: bool = True) -> dict[str, Any]:
    """For `mountLinked` in `web/linked.js`."""
    pairs, grids = JudgedPairs.find(study), pair_grids(study).values()
    codes, types = pd.factorize(pairs.frame["pair_type"]) if pairs else (np.zeros(0), [])
    placed = with_cells(study)
    return slider_data(study) | {
        "grids": [_grid(study, grid) for grid in grids],
        "opening": opening_result(study, placed) if placed else None,
        "types": [[str(kind), colour_of(str(kind), n)] for n, kind in enumerate(types)],
        "packed": packed({"types": codes}),
        "everyPair": study.presentation.every_pair,
        "sentences": sentences_data(study) if pairs and with_text else None,
    }


def _grid(study: Study, grid: PairGrid) -> dict[str, Any]:
    metrics = [study.metric(key) for key in grid.score_keys(study)]
    return {
        "label": grid.label,
        "sources": grid.sources,
        "targets": grid.targets,
        "scores": [
            {"key": m.key, "label": m.label}
            | {"range": [round(end * m.scale, 2) for end in grid.colour_range(study, m.key)]}
            for m in metrics
        ],
        "cells": [
            {
                "source": source,
                "target": target,
                "name": result.name,
                "texts": [cell_text(study, result, metric.key) for metric in metrics],
                "lanes": lanes_of(study, result),
            }
            for (source, target), result in grid.cells.items()
        ],
    }
