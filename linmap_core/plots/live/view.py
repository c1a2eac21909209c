"""What the live views need of a whole study: the slider's set-up, the heat maps and the pairs."""

from typing import Any

import numpy as np
import pandas as pd

from linmap_core.plots.live.packing import packed
from linmap_core.plots.live.sentences import sentences_data
from linmap_core.plots.live.space import in_units
from linmap_core.plots.pair_grid import PairGrid, cell_text, lanes_of, pair_grids
from linmap_core.plots.theme import SERIES, colour_of
from linmap_core.plots.thresholds import baseline_values, sweep_names
from linmap_core.study import Study
from linmap_core.study.selection import default_result
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.registry import task_of

# What the terms on screen mean, for a reader who has not read the papers. A task adds its own.
_TERMS = {
    "Source": "The model whose vectors are mapped, in its own space.",
    "Target": "The model into whose space they are mapped, with its own vectors.",
    "Native": "A model's own vectors, with no map.",
    "Mapped": "The source's vectors, carried into the target's space by the map.",
    "picked on test": "This threshold was chosen while looking at the scored items, which "
    "flatters the score. Report the one at the space's own threshold.",
    "dev-tuned": "Chosen on the development items, which are not among the scored ones.",
    "train-tuned": "Chosen on the training items, which are not among the scored ones.",
    "median of the folds": "Each fold chose a threshold without its own test pairs. This is "
    "their median. The scores and counts are those at each fold's own threshold.",
    "untuned": "There were no labels to choose it on.",
    "thesis": "One of the three fixed thresholds of the thesis whose method linmap follows.",
    "Heat map": "Each row's vectors are mapped into each column's space. The diagonal, in bold, "
    "has no map. Every cell is scored at its own threshold. Click one, or use the arrow keys.",
    "†": "No better than a baseline: its score is no higher, or the 95% interval of the "
    "difference includes 0.",
    "Density": "Each curve is a kernel density estimate (KDE): how often a type of pair has that "
    "cosine. The less the first overlaps the others, the better cosine tells them apart.",
    "overlap": "The area that the two curves share: 0 is apart, and 1 is the same.",
    "missed": "The share of the first type of pair that lies below the line.",
    "false": "The share of each other type of pair that lies above the line.",
    "False links": "Clusters grow by links, the most similar first. A false one joins items of "
    "two gold clusters.",
    "Missed links": "A gold cluster that fell into k pieces misses k − 1 links.",
    "False positives": "Pairs at or above the line that do not belong together.",
    "Missed": "Pairs below the line that belong together.",
}


def terms_of(study: Study) -> dict[str, str]:
    """Explanations, by the term as it stands on screen."""
    task = task_of(study)
    terms = _TERMS | {"Density": f"{_TERMS['Density']} {study.presentation.pairs_note}"}
    terms |= {metric.label: metric.about for metric in study.metrics if metric.about}
    for term, about in task.terms.items():
        terms |= {term: about, term.capitalize(): about}
    baselines = (r for r in study.results if r.kind == "baseline" and r.method in task.baselines)
    return terms | {baseline.name: task.baselines[baseline.method] for baseline in baselines}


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
    placed = [result.name for grid in grids for result in grid.cells.values()]
    return slider_data(study) | {
        "grids": [_grid(study, grid) for grid in grids],
        "opening": default_result(study, placed, study.presentation.opening) if placed else None,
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
