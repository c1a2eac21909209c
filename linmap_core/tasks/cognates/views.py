"""Typed views of what a cognate study holds. The run writes through them, and pages read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from linmap_core.evaluation.winners import IN_FOLDS
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.study.records import Record
from linmap_core.study.views import JudgedPairs, TableView
from linmap_core.tasks.cognates.word_list import PAIR_TYPES, Language, WordList

CHOSEN = IN_FOLDS
ALL_POSITIVE = "all-positive"
BASELINE = "baseline"
BOTH_WAYS = "all"


@dataclass(frozen=True)
class LanguagePair(Record):
    """`directions` names first language → second language, and then the reverse."""

    languages: Sequence[Mapping[str, str]]
    directions: Sequence[str]

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls.read(study.extras)

    def __getitem__(self, side: int) -> Language:
        return Language(**self.languages[side])


@dataclass(frozen=True)
class SystemDetails(Record):
    """The `details` of a cognate result.

    score_name: what its score of a pair is: a "probability", a "cosine" or some other "score".
    pair_specific: whether it has a model for each direction.
    chosen: of `CHOSEN`, the system that each fold chose.
    """

    score_name: str = "score"
    feature_set: str = ""
    classifier: str = ""
    pair_specific: bool = False
    chosen: Sequence[str] = ()


class ScoredPairs(JudgedPairs):
    """The study's `JudgedPairs`: a row for each scored pair and direction, the cognates first.

    `label` says whether the pair is cognate, `group` is its family, and `generated` marks the
    negatives that the data did not hold.
    """

    about = (
        *("pair_type", "first", "second", "first_label", "second_label", "direction", "label"),
        *("ipa_first", "gloss_first", "ipa_second", "gloss_second", "group", "generated", "fold"),
    )

    @property
    def types(self) -> list[str]:
        """The types of pair that occur."""
        present = set(self.frame["pair_type"])
        return [kind for kind in PAIR_TYPES if kind in present]

    def by_language(self, languages: LanguagePair) -> pd.DataFrame:
        """`word_a`, `ipa_a`, `word_b` and `ipa_b`, where a is always of the first language."""
        pairs = self.frame
        forward = pairs["direction"] == languages.directions[0]
        return pd.DataFrame(
            {
                "word_a": pairs["first_label"].where(forward, pairs["second_label"]),
                "ipa_a": pairs["ipa_first"].where(forward, pairs["ipa_second"]),
                "word_b": pairs["second_label"].where(forward, pairs["first_label"]),
                "ipa_b": pairs["ipa_second"].where(forward, pairs["ipa_first"]),
            }
        )

    def count_by_type(self, marks: Mapping[str, Array], rows: Array) -> pd.DataFrame:
        """For each type of pair, how many of the `rows` have each mark. All are boolean masks."""
        counts = pd.DataFrame(dict(marks))[rows].groupby(self.frame["pair_type"]).sum()
        return counts.reindex(self.types, fill_value=0)


class GivenRows(TableView):
    """The user's table as typed, and the spellings under which `ScoredPairs` has each row."""

    key, columns = "given", ("headword_a", "headword_b")

    @classmethod
    def made(cls, word_list: WordList) -> Self:
        a, b = zip(*((pair.a.text, pair.b.text) for pair in word_list.pairs), strict=True)
        typed = pd.DataFrame(word_list.rows).reset_index(drop=True)
        return cls(typed.assign(headword_a=a, headword_b=b))


class Answers(TableView):
    """Of a study that applied another: the user's rows, each with its probability."""

    key, columns = "answers", ("word_a", "word_b", "probability")


class PairFeatures(TableView):
    """The features of each of the `ScoredPairs`, as its fold had them, but for the cosines."""

    key, columns = "features", ("IPA Levenshtein",)


class Ablations(TableView):
    """The scores of each baseline and classifier, in each direction and in both.

    A star after the direction marks a pair-specific classifier. `beats_baselines` is paired,
    within the direction.
    """

    key = "ablations"
    columns = (
        *("system", "feature_set", "classifier", "direction"),
        *("precision", "recall", "f1", "low", "high", "beats_baselines"),
    )

    @property
    def directions(self) -> list[str]:
        """Both directions together, each alone, and then the starred ones."""
        return sorted(self.frame["direction"].unique(), key=lambda name: name.endswith("*"))

    @staticmethod
    def unstarred(direction: str) -> str:
        """The direction of the pairs that are scored in one of `directions`."""
        return direction.removesuffix("*")


class Weights(TableView):
    """Each regression's standardised weights: their mean and their range over the folds."""

    key, columns = "weights", ("feature_set", "feature", "weight", "low", "high")
