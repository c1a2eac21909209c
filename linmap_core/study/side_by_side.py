"""Several studies of one task: what differs in their settings, and in their scores."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import paired_interval
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import Items

# A leader stands beside leaders of its own kind, so adding maps to a study changes no other row.
LEADER_ROWS = {
    "native": "Leading native space",
    "mapped": "Leading map",
    "learned": "Leading learned system",
}
_NO_EFFECT = ("name", "scheduler", "device")


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Two tables that compare studies by the score called `label`.

    settings: a row for each setting that differs, and a column for each study.
    scores: a row for each result. Each study has a column, then its difference from the first,
        and last come the means over seeds.
    """

    label: str
    settings: pd.DataFrame
    scores: pd.DataFrame
    notes: list[str]


def side_by_side(studies: Mapping[str, Study]) -> SideBySide:
    """`studies` are keyed by what to call them. Differences are from the first."""
    (first_name, first), *others = studies.items()
    for name, study in others:
        if (study.task, study.headline) != (first.task, first.headline):
            raise InputError(
                f"{name} is scored by {study.label(study.headline)} and {first_name} by "
                f"{first.label(first.headline)}. Choose studies of one task, with one score."
            )
    metric, results = first.metric(), {name: _by_name(study) for name, study in studies.items()}
    rows = [row for row in LEADER_ROWS.values() if any(row in named for named in results.values())]
    rows += [row for named in results.values() for row in named]
    scores = pd.DataFrame(
        {
            name: {row: result.scores[metric.key] * metric.scale for row, result in named.items()}
            for name, named in results.items()
        },
        index=list(dict.fromkeys(rows)),
        dtype=float,
    )
    notes = [f"{name}: {caveat}" for name, study in studies.items() for caveat in study.caveats]
    notes += [_leaders(name, study) for name, study in studies.items()]
    for name, study in others:
        if not is_paired(first, study):
            notes.append(f"{name} has other test rows than {first_name}, so no paired difference.")
            continue
        intervals = {
            row: paired_interval(study.estimate(result), first.estimate(results[first_name][row]))
            for row, result in results[name].items()
            if row in results[first_name]
        }
        scores[f"{name} − first"] = scores[name] - scores[first_name]
        scores[f"{name} − first, 95% interval"] = pd.Series(
            {row: metric.shown_interval(bounds) for row, bounds in intervals.items()}, dtype=str
        )
    for names in _seed_groups(studies):
        over = f"over {len(names)} seeds"
        if len(names) < len(studies):
            over += f" of {names[0]}"
        scores[f"Mean {over}"] = scores[names].mean(axis=1, skipna=False)
        scores[f"SD {over}"] = scores[names].std(axis=1, skipna=False)
    scores = scores.round(metric.decimals).rename_axis("Result").reset_index()
    return SideBySide(metric.label, _differing(studies), scores, notes)


def is_paired(first: Study, second: Study) -> bool:
    """Whether two studies resampled the same test rows in the same way.

    A baseline that needs no model then has the very same draws in both. Where they share no such
    baseline, they must have read the same data, and scored the same items of it.
    """
    others = {r.name: r.draws for r in second.results if r.kind == "baseline"}
    shared = [r for r in first.results if r.kind == "baseline" and r.name in others]
    for baseline in shared:
        draws, other_draws = baseline.draws, others[baseline.name]
        if draws is None or other_draws is None:
            continue
        if np.std(draws) > 0 and np.array_equal(draws, other_draws):
            return True
    if any(baseline.draws is not None and not baseline.applies_to for baseline in shared):
        return False
    if first.data_digest != second.data_digest:
        return False
    if first.versions.get("linmap") != second.versions.get("linmap"):
        return False
    a, b = Items.find(first), Items.find(second)
    return bool(a and b and a.frame.iloc[a.scored].equals(b.frame.iloc[b.scored]))


def _leaders(name: str, study: Study) -> str:
    winners = [str(winner) for kind in LEADER_ROWS if (winner := study.winner(kind))]
    return f"The leaders of {name}: {'; '.join(winners) or 'none'}."


def _by_name(study: Study) -> dict[str, Result]:
    named = {row: leader for kind, row in LEADER_ROWS.items() if (leader := study.leader(kind))}
    named |= {result.name: result for result in study.results}
    return {name: result for name, result in named.items() if study.headline in result.scores}


def _differing(studies: Mapping[str, Study]) -> pd.DataFrame:
    def typed(value: Any) -> str:
        if isinstance(value, dict):
            value = [f"{name}={inner}" for name, inner in value.items()]
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return "" if value is None else str(value)

    table = pd.DataFrame(
        {
            name: {k: typed(v) for k, v in study.settings.items() if k not in _NO_EFFECT}
            | {"content of the data": study.data_digest[:8]}
            | {"linmap's version": study.versions.get("linmap", "")}
            for name, study in studies.items()
        }
    ).fillna("")
    return table[table.nunique(axis=1) > 1].rename_axis("Setting").reset_index()


def _seed_groups(studies: Mapping[str, Study]) -> list[list[str]]:
    """The sets of studies that differ by their seed alone, on the same data. A seed counts once."""
    groups: dict[str, dict[int, str]] = {}
    for name, study in studies.items():
        rest = {k: v for k, v in study.settings.items() if k not in (*_NO_EFFECT, "seed")}
        seeds = groups.setdefault(json.dumps([study.data_digest, rest], sort_keys=True), {})
        seeds.setdefault(study.settings.get("seed", 0), name)
    return [list(seeds.values()) for seeds in groups.values() if len(seeds) > 1]
