"""One method's change scores, how several runs become one, and the rankings to beat."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.spaces import Array
from linmap_core.study.results import Kind
from linmap_core.tasks.change import FREQUENCY, SHUFFLED
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import Choices

NOISE_QUANTILES = {"noise_low": 0.05, "noise": 0.5, "noise_high": 0.95}
_FEWEST_NEIGHBOURS = 60
# How often each word occurs, by period.
WordCounts = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True, eq=False)
class Ranking:
    """One method's scores for the words.

    changes: for each pair, a row for each word that could be scored. `change` is a cosine
        distance, and `order` is what ranks the words: higher is more changed. It may also have
        the interval (`low`, `high`), the first shuffle's change as `control`, and the
        NOISE_QUANTILES.
    shuffles: for each pair, the same words' change with shuffled periods, a column a shuffle.
    hits: for each probe word, the share of pairs and runs in which it retrieves itself.
    featured: whether the study keeps every word's row.
    baseline: which kind of baseline it is, if it is one.
    """

    name: str
    kind: Kind
    changes: dict[PeriodPair, pd.DataFrame]
    choices: Choices = field(default_factory=Choices)
    shuffles: dict[PeriodPair, pd.DataFrame] = field(default_factory=dict)
    hits: Array | None = None
    featured: bool = False
    baseline: str = ""

    def control(self, name: str) -> "Ranking":
        """The ranking by each word's median shuffle. One shuffle is noisier, and easy to beat."""
        changes = {pair: single_run(table.median(axis=1)) for pair, table in self.shuffles.items()}
        return Ranking(name, "baseline", changes, baseline=SHUFFLED)


def combine_runs(runs: Sequence[pd.Series], targets: Collection[str]) -> pd.DataFrame:
    """Order words by their mean rank: a run's distances may spread widely, and its ranks cannot.

    Targets are ranked among themselves, and so are the other words.
    """
    distances = pd.concat(runs, axis=1, ignore_index=True)
    ranks = distances.groupby(distances.index.isin(targets)).rank(pct=True)
    # Rounding lets equal mean ranks tie, whatever the order in which they were added up.
    columns = {"change": distances.mean(axis=1), "order": ranks.mean(axis=1).round(12)}
    if len(runs) > 1:
        columns |= {"low": distances.min(axis=1), "high": distances.max(axis=1)}
    return pd.DataFrame(columns)


def single_run(scores: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"change": scores, "order": scores}).dropna()


def asked_rows(changes: pd.DataFrame, targets: Collection[str]) -> pd.DataFrame:
    """The rows that the user asked about: the targets, or every word if there are none."""
    return changes[changes.index.isin(targets)] if len(targets) else changes


def frequency_change(
    counts: WordCounts, targets: Sequence[str], pairs: Sequence[PeriodPair]
) -> Ranking:
    """The size of the log ratio of a word's relative frequencies."""
    logs = {}
    for period, uses in counts.items():
        present = pd.Series({word: uses[word] for word in targets if uses.get(word)}, dtype=float)
        logs[period] = np.log(present) - np.log(sum(uses.values()))
    changes = {p: single_run((logs[p.later] - logs[p.earlier]).abs().round(12)) for p in pairs}
    return Ranking(FREQUENCY, "baseline", changes, baseline=FREQUENCY)


def pair_frequency(earlier: Any, later: Any) -> Any:
    """The harmonic mean of two counts: a distance is as noisy as its rarer side makes it."""
    return 2 * earlier * later / (earlier + later)


def noise_band(
    control: pd.Series, control_frequency: pd.Series, frequency: pd.Series
) -> pd.DataFrame:
    """For each `frequency`, quantiles of the control's distances among words about as frequent."""
    by_frequency = control_frequency[control.index].sort_values(kind="stable")
    size = min(max(_FEWEST_NEIGHBOURS, len(control) // 20), len(control))
    window = control[by_frequency.index].rolling(size, min_periods=1, center=True)
    places = np.log(by_frequency.to_numpy())
    band = {}
    for name, quantile in NOISE_QUANTILES.items():
        curve = window.quantile(quantile).groupby(places).mean()
        band[name] = np.interp(np.log(frequency), curve.index, curve)
    return pd.DataFrame(band, index=frequency.index)
