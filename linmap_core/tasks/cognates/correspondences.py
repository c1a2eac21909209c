"""Regular correspondences between two languages' sounds or letters, learned from cognates.

Cognates are aligned, their columns are counted, and the counts become log-odds that align them
better. A prior from articulatory similarity covers what a short list has not shown.
"""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from linmap_core.spaces import Array
from linmap_core.tasks.cognates.alignment import GAP, Coded, Costs, align
from linmap_core.tasks.cognates.sounds import feature_rows, read_ipa, sound_classes, sound_table

LEVELS = ("sound", "letter")


@dataclass(frozen=True)
class Constants:
    """What the correspondences do not learn. A kept classifier holds those that it was fitted with.

    rounds: how often the cognates are aligned and counted.
    prior_count: how many observations the prior is worth, for each symbol.
    prior_gap: the prior probability that a symbol has no counterpart.
    steepness: how fast the prior falls with the distance between two symbols.
    letters_apart: the distance between two different letters.
    decay: the weight of each column against the one before, in the match at the start.
    """

    rounds: float
    prior_count: float
    prior_gap: float
    steepness: float
    letters_apart: float
    decay: float


# From benchmarks/cognates_constants.py, which uses no Indo-Aryan language.
CONSTANTS = Constants(
    rounds=4, prior_count=1.0, prior_gap=0.4, steepness=1.0, letters_apart=3.0, decay=0.8
)


@dataclass(frozen=True, eq=False)
class CodedPairs:
    """Pairs at one level, with the first language's word in `a` whatever their direction."""

    level: str
    a: Coded
    b: Coded

    @classmethod
    def of(cls, pairs: pd.DataFrame, level: str) -> "CodedPairs":
        def coded(words: pd.Series) -> Coded:
            if level == "sound":
                return Coded.of([read_ipa(ipa).segments for ipa in words])
            return Coded.of([word.lower() for word in words])

        columns = ("ipa_first", "ipa_second") if level == "sound" else ("first", "second")
        first, second = (pairs[column] for column in columns)
        forward = pairs["direction"] == 0
        return cls(level, coded(first.where(forward, second)), coded(second.where(forward, first)))

    def __getitem__(self, rows: Array) -> "CodedPairs":
        return CodedPairs(self.level, self.a[rows], self.b[rows])


@dataclass(frozen=True, eq=False)
class Correspondences:
    """`counts` has shape (symbols of a + 1, symbols of b + 1). The gap comes last, as GAP is -1.

    `known` says how many of each side's symbols it learned with, if others were added since.
    """

    a: list[str]
    b: list[str]
    counts: Array
    constants: Constants
    known: tuple[int | None, int | None] = (None, None)

    @classmethod
    def learn(cls, cognates: CodedPairs) -> "Correspondences":
        a, b = cognates.a.symbols, cognates.b.symbols
        both = np.hstack([cognates.a.codes, cognates.b.codes])
        once = cognates[np.unique(both, axis=0, return_index=True)[1]]
        learned = cls(a, b, np.zeros((len(a) + 1, len(b) + 1)), CONSTANTS)
        for _ in range(int(CONSTANTS.rounds)):
            columns, counts = learned.align(once)[0], np.zeros(learned.counts.shape)
            np.add.at(counts, (columns[:, 1], columns[:, 2]), 1)
            learned = replace(learned, counts=counts)
        return learned

    def backed_by(self, other: "Correspondences") -> "Correspondences":
        """Add the counts of `other`, scaled to the same total. Both must have the same symbols."""
        share = self.counts.sum() / max(other.counts.sum(), 1)
        return replace(self, counts=self.counts + share * other.counts)

    def covering(self, sides: CodedPairs) -> tuple["Correspondences", CodedPairs]:
        """These correspondences and the pairs, both over an alphabet with any new symbols."""
        a, b = sides.a.within(self.a), sides.b.within(self.b)
        counts = np.zeros((len(a.symbols) + 1, len(b.symbols) + 1))
        counts[np.ix_([*range(len(self.a)), GAP], [*range(len(self.b)), GAP])] = self.counts
        known = len(self.a), len(self.b)
        wider = Correspondences(a.symbols, b.symbols, counts, self.constants, known)
        return wider, CodedPairs(sides.level, a, b)

    def align(self, sides: CodedPairs) -> tuple[Array, Array]:
        """The columns, as `alignment.align` gives them, and the log-odds of each."""
        columns = align(sides.a, sides.b, self.costs(sides.level))[1]
        return columns, self.log_odds(sides.level)[columns[:, 1], columns[:, 2]]

    def costs(self, level: str) -> Costs:
        odds = self.log_odds(level)
        return Costs(-odds[:-1, :-1], -odds[:-1, GAP], -odds[GAP, :-1])

    def log_odds(self, level: str) -> Array:
        """log P(b | a) / P(b), averaged over both ways. For a gap, log P(gap | symbol)."""
        if level == "sound":
            apart = np.abs(feature_rows(self.a)[:, None] - feature_rows(self.b))
            apart = apart @ sound_table().weights
        else:
            is_same = np.array(self.a)[:, None] == np.array(self.b)
            apart = np.where(is_same, 0, self.constants.letters_apart)
        alike = np.exp(-self.constants.steepness * apart)
        forward = _one_way(self.counts, alike, self.known[1], self.constants)
        backward = _one_way(self.counts.T, alike.T, self.known[0], self.constants)
        odds = np.zeros(self.counts.shape)
        odds[:-1, :-1] = (forward[:, :-1] + backward[:, :-1].T) / 2
        odds[:-1, GAP], odds[GAP, :-1] = forward[:, GAP], backward[:, GAP]
        return odds

    def features(self, sides: CodedPairs) -> dict[str, Array]:
        """Summaries of each pair's log-odds. Final gaps, often affixes, are counted apart."""
        columns, odds = self.align(sides)
        pair, a, b = columns.T
        lengths = np.bincount(pair)
        starts = np.cumsum(lengths) - lengths
        place = np.arange(len(pair)) - starts[pair]
        last_match = np.maximum.reduceat(np.where((a == GAP) | (b == GAP), -1, place), starts)
        ending = place > last_match[pair]

        def mean(weights: Array) -> Array:
            return np.bincount(pair, odds * weights) / np.maximum(np.bincount(pair, weights), 1)

        found = {
            "match": mean(np.ones(len(pair))),
            "match at the start": mean(self.constants.decay**place),
            "irregularities": -np.bincount(pair, np.where(ending, 0, np.minimum(odds, 0))),
            "endings": -np.bincount(pair, np.where(ending, odds, 0)),
        }
        if sides.level == "sound":
            ours, theirs = (
                np.array([sound_classes((s,)) != "V" for s in x]) for x in (self.a, self.b)
            )
            found["match of consonants"] = mean(np.where(a == GAP, theirs[b], ours[a]))
        return {f"{sides.level} {name}": values for name, values in found.items()}

    def state(self, level: str) -> dict[str, Array]:
        parts = {
            "a": np.array(self.a),
            "b": np.array(self.b),
            "counts": self.counts.astype(np.float32),
            "constants": np.array(astuple(self.constants), float),
        }
        return {f"{level}.{name}": values for name, values in parts.items()}

    @classmethod
    def restore(cls, state: Mapping[str, Array], level: str) -> "Correspondences":
        a, b, counts = (state[f"{level}.{name}"] for name in ("a", "b", "counts"))
        constants = Constants(*state[f"{level}.constants"].tolist())
        return cls(a.tolist(), b.tolist(), counts.astype(np.float64), constants)


def _one_way(counts: Array, alike: Array, known: int | None, constants: Constants) -> Array:
    """log P(b | a) / P(b) for each symbol a, with log P(gap | a) in the last column.

    Sums run over the `known` symbols only, or a pair's odds would depend on the pairs beside it.
    """
    chance = counts[:, :-1].sum(axis=0) + 1
    chance /= chance[:known].sum()
    similar = alike * chance
    similar = np.minimum(similar / similar[:, :known].sum(axis=1, keepdims=True), 1)
    gap = np.full((len(similar), 1), constants.prior_gap)
    seen = counts[:-1] + constants.prior_count * np.hstack([(1 - gap) * similar, gap])
    totals = counts[:-1].sum(axis=1, keepdims=True) + constants.prior_count
    return np.asarray(np.log(seen / totals / np.append(chance, 1)))
