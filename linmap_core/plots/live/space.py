"""One space's curves, pairs and links, as whole numbers.

The browser never compares two cosines. Each is sent as a *level*: the most half steps of the
threshold at which its pair is accepted. Which pairs a result accepts at its own threshold is sent
too. So ties, rounding and the cuts of folds are settled here, as the task settled them.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmap_core.evaluation.metrics import Metric
from linmap_core.kernels import root_of
from linmap_core.plots.density import Densities, rows_by_type
from linmap_core.plots.live.packing import packed
from linmap_core.plots.scores import ScoreRow
from linmap_core.plots.theme import colour_of
from linmap_core.plots.thresholds import slider_of
from linmap_core.spaces import Array
from linmap_core.study import Result, Selection, Study
from linmap_core.study.views import Items, JudgedPairs
from linmap_core.tasks.registry import task_of

_KDE_HEIGHT = 250


def space_data(study: Study, name: str) -> dict[str, Any]:
    """What the browser needs of a result, or of a native space that has none."""
    result = next((r for r in study.results if r.name == name), Result(name, "native", {}))
    selection, slider = Selection(study, result), study.presentation.slider
    is_strict = slider is not None and slider.strict
    columns: dict[str, ArrayLike] = {}
    data: dict[str, Any] = {"label": name, "step": selection.step, "tuned": None}
    if (scores := selection.pair_scores) is not None:
        found = Densities.of(scores, rows_by_type(JudgedPairs.of(study).frame))
        peak = max((curve.max() for curve in found.curves.values()), default=1)
        columns["pairs"] = levels(scores, selection.step, is_strict)
        columns |= {f"kde {k}": np.rint(c * _KDE_HEIGHT / peak) for k, c in found.curves.items()}
        data["kde"] = [float(found.grid[0]), float(found.grid[-1])]
        data["overlap"] = max(found.overlaps().items(), key=lambda pair: pair[1], default=None)
        if result.threshold is not None:
            columns["accepted"] = selection.accepted()
            data["hasFolds"] = JudgedPairs.of(study).fold_cuts(name) is not None
    if slider and (sweep := selection.sweep) is not None:
        cuts = sweep["threshold"].to_numpy(float)
        columns["cuts"] = np.ceil(cuts / selection.step - 1e-6)
        for key in dict.fromkeys([*slider.curves, *slider.columns]):
            columns[f"score {key}"] = units(study.metric(key), sweep[key])
        data |= {"swept": [cuts[0], cuts[-1]]} | _reported(selection)
        if links_of := task_of(study).links:
            links = links_of(study, result)
            data |= _link_totals(study, links)
            columns |= _link_columns(selection, links, is_strict)
    return data | {"packed": packed(columns)}


def levels(scores: Array, step: float, is_strict: bool) -> Array:
    """The threshold `k * step` accepts the levels from `2 * k`. Half steps allow for rounding."""
    nearest = np.rint(scores / (step / 2))
    threshold = np.round(nearest * (step / 2), 11)
    passes = scores > threshold if is_strict else scores >= threshold
    return np.where(passes, nearest, nearest - 1)


def units(metric: Metric, values: ArrayLike) -> Array:
    """Scores in units of their last printed digit, rounded as they are printed."""
    scores = np.asarray(values, float)
    exact = scores * metric.scale * 10**metric.decimals
    rounded = np.rint(exact)
    for tie in np.flatnonzero(np.abs(exact - rounded) > 0.4999):
        rounded[tie] = int(metric.shown(scores[tie]).replace(".", ""))
    return np.asarray(rounded)


def in_units(study: Study, scores: dict[str, float]) -> dict[str, float]:
    """Those of a result's scores that the slider shows, in `units`."""
    slider = slider_of(study)
    return {
        key: float(units(study.metric(key), [scores[key]])[0])
        for key in (*slider.curves, *slider.columns)
        if np.isfinite(scores.get(key, np.nan))
    }


def _reported(selection: Selection) -> dict[str, Any]:
    """A result's own threshold, its scores there, and the baselines that it has to beat."""
    study, result = selection.study, selection.result
    metric = study.metric(slider_of(study).curves[-1])
    found: dict[str, Any] = {"baselines": [r.name for r in study.baselines(result, metric.key)]}
    if result.threshold is not None:
        found |= {"tuned": result.threshold, "basis": selection.basis or "tuned"}
        found["tunedScores"] = in_units(study, selection.scores())
    if metric.key in result.scores:
        row = ScoreRow.of(study, result, metric.key)
        found["reported"] = {
            "score": metric.shown(row.score),
            "interval": metric.shown_interval(row.bounds),
            "beaten": row.is_beaten,
            "verdict": study.against_baselines(result, metric.key),
        }
    return found


def _link_totals(study: Study, links: pd.DataFrame) -> dict[str, Any]:
    """The kinds of link with their colours, and how many links the gold clusters need."""
    items = Items.of(study)
    gold = [] if items.gold_clusters is None else items.gold_clusters[items.scored].tolist()
    kinds = [[kind, colour_of(kind)] for kind in links["kind"].cat.categories]
    return {"linkKinds": kinds, "goldLinks": len(gold) - len(set(gold))}


def _link_columns(
    selection: Selection, links: pd.DataFrame, is_strict: bool
) -> dict[str, ArrayLike]:
    links = links.sort_values("score", ascending=False, kind="stable")
    scores, items = links["score"].to_numpy(float), Items.of(selection.study)
    columns: dict[str, ArrayLike] = {
        "links": levels(scores, selection.step, is_strict),
        "kinds": links["kind"].cat.codes,
        "first": np.searchsorted(items.scored, links["first"]),
        "second": np.searchsorted(items.scored, links["second"]),
    }
    if (cut := selection.threshold) is not None:
        columns["linked"] = scores > cut if is_strict else scores >= cut
    if items.gold_clusters is not None:
        columns["joins"] = gold_joins(links, items.gold_clusters)
    return columns


def gold_joins(links: pd.DataFrame, gold: Array) -> list[int]:
    """For each link in turn, how many gold clusters have a piece in both clusters that it joins."""
    names, parent, joins = gold.tolist(), list(range(len(gold))), []
    # The gold clusters within each cluster of several items, by its root.
    held: dict[int, set[Any]] = {}
    for first, second in zip(links["first"].tolist(), links["second"].tolist(), strict=True):
        a, b = root_of(parent, first), root_of(parent, second)
        few, many = held.pop(a, None) or {names[a]}, held.pop(b, None) or {names[b]}
        if len(few) > len(many):
            a, b, few, many = b, a, many, few
        joins.append(len(few & many))
        many |= few
        parent[a], held[b] = b, many
    return joins
