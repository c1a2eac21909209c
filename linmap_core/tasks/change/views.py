"""Typed views of what a semantic change study holds. Its run writes through them, and pages read.

A result is a ranking of the words, a baseline, or one ranking on one pair of periods. Only the
last kind has a `source` and a `target`, and its `part_of` names the ranking.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.evaluation.winners import Winner
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.study.records import Record
from linmap_core.study.views import ByResult, Items, TableView
from linmap_core.tasks.change.periods import PeriodPair, pairs_of


@dataclass(frozen=True)
class Timeline(Record):
    """The periods, earliest first, and what a high gold score means: "change" or "similarity"."""

    periods: Sequence[str]
    gold_measures: str

    @classmethod
    def of(cls, study: Study) -> "Timeline":
        return cls.read(study.extras)

    @property
    def pairs(self) -> list[PeriodPair]:
        return pairs_of(self.periods)


@dataclass(frozen=True)
class Choices(Record):
    """The options that made a ranking. A `layer` such as "9-12" is the mean of those layers."""

    model: str = ""
    map: str = ""
    width: str = ""
    lemmatise: str = ""
    dictionary: str = ""
    layer: int | str = ""
    dimensions: str = ""
    measure: str = ""

    @classmethod
    def of(cls, study: Study, name: str) -> "Choices":
        return cls.read(study.result(name).details)


@dataclass(frozen=True)
class PairScore(Record):
    """Spearman's ρ on one pair of periods, the gold words behind it, and those with no score."""

    spearman: float | None
    interval: Sequence[float] | None
    scored: int
    missing: Sequence[str]

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (self.interval[0], self.interval[1]) if self.interval else None


@dataclass(frozen=True)
class AgainstGold(Record):
    """A ranking's stored `PairScore` for each pair of periods."""

    pairs: Mapping[str, Mapping[str, Any]] | None = None


class Changes(ByResult):
    """Each ranking's `Ranking.changes`, for the `target` words and any others that it keeps."""

    key, columns = "changes", ("result", "pair", "word", "target", "change", "order")


class Gold(TableView):
    """The gold scores as written: a row a word, and a column a pair of periods."""

    key, columns = "gold", ()


class Uses(TableView):
    """How often each word occurs: a row a word, and a column a period."""

    key, columns = "counts", ()


class MissingTargets(TableView):
    """The targets that the main ranking could not score, with each period that lacks them."""

    key, columns = "missing", ("word", "period", "uses")


class Usages(TableView):
    """A word is `context[start:end]`. A study that keeps no text has empty contexts.

    Encoded usages also have a place (`x`, `y`) among their word's, and a `peculiar` score: how much
    nearer they lie to their own period's prototype than to any other period's.
    """

    key, columns = "usages", ("word", "period", "context", "start", "end")

    def __getitem__(self, word: str) -> pd.DataFrame:
        return self.frame[self.frame["word"] == word]


class UnsharedWords(TableView):
    """Words that some period lacks, and that are therefore not among the `Items`.

    Each period's vectors of them are in an array of the study, whose name `array_of` gives.
    """

    key, columns = "own_words", ("period", "word")

    @staticmethod
    def array_of(period: str) -> str:
        return f"own/{period}"


def main_ranking(study: Study) -> Winner:
    """The ranking that the dev words chose, or else the first."""
    assert study.primary, "Every study of change has one."
    return study.primary


def pair_scores(study: Study, name: str) -> dict[str, PairScore]:
    """A ranking's agreement with gold, by pair of periods."""
    pairs = AgainstGold.read(study.result(name).details).pairs or {}
    return {pair: PairScore.read(stored) for pair, stored in pairs.items()}


def period_words(study: Study, period: str) -> tuple[pd.Index, Array]:
    """The words that all periods have, then those kept for this one alone, and their vectors."""
    unshared = UnsharedWords.of(study).frame
    words = [*Items.of(study).labels, *unshared["word"][unshared["period"] == period]]
    vectors = study.embeddings[period].vectors, study.arrays[UnsharedWords.array_of(period)]
    return pd.Index(words), np.vstack(vectors)


def ranked_words(study: Study, name: str, pair: PeriodPair) -> pd.DataFrame:
    """The targets, or else all words, by rank: with uses, gold, and their `excess` over noise."""
    changes = Changes.of(study)[name]
    if changes["target"].any():
        changes = changes[changes["target"]]
    table = changes[changes["pair"] == str(pair)].drop(columns=["result", "pair"])
    if len(table):  # The stored table has the columns of all rankings, such as another's noise.
        table = table.dropna(axis=1, how="all")
    table = table.sort_values(["order", "change"], ascending=False).set_index("word")
    table.insert(0, "rank", table["order"].rank(ascending=False, method="min").astype(int))
    if "noise_high" in table:
        table["excess"] = table["change"] - table["noise_high"]
    if uses := Uses.find(study):
        counts = uses.frame.reindex(table.index)
        table["uses_earlier"], table["uses_later"] = counts[pair.earlier], counts[pair.later]
    if (gold := Gold.find(study)) and str(pair) in gold.frame:
        table["gold"] = gold.frame[str(pair)]
    return table
