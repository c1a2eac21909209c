"""Which pairs a model may learn from, and which it is scored on."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation.protocols import Protocol
from linmap_core.evaluation.splits import folded, overlap_sentence, stratified_folds
from linmap_core.spaces import Array

PARTS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """Masks over the pairs. `dev` lies within `train`, and stops training and sets thresholds.

    With `refit`, a model that needs no stopping may at last learn from `dev` too.
    """

    number: int
    train: Array
    dev: Array
    test: Array
    refit: bool = True


@dataclass(frozen=True, eq=False)
class Folds:
    """`parts` gives each pair's part. A fold tests the part that has its number."""

    parts: Array
    folds: list[Fold]
    words: Array
    labels: Array

    @property
    def scored(self) -> Array:
        return np.asarray(np.any([fold.test for fold in self.folds], axis=0))

    def without(self, parts: Collection[int]) -> Array:
        """The pairs that may be learned from while `parts` are held out.

        Negatives borrow words from anywhere. Those that show a held-out word go too, unless the
        word belongs to a remaining cognate, which could only make it look more like a cognate.
        """
        held = np.isin(self.parts, list(parts))
        unseen = np.setdiff1d(self.words[held], self.words[~held & self.labels])
        return np.asarray(~held & ~np.isin(self.words, unseen).any(axis=1))


def make_folds(pairs: pd.DataFrame, rules: Protocol, seed: int) -> Folds:
    """Five folds by cognate family, or one fold where the data or the protocol sets the test."""
    labels, splits = pairs["label"].to_numpy(), pairs["split"].to_numpy()
    groups, rng = pairs["group"].to_numpy(), np.random.default_rng(seed)
    words = _word_numbers(pairs)
    families, given = len(set(groups[labels])), bool((splits != "").any())
    if families < PARTS or labels.all():
        raise InputError(
            f"The data has {families} independent group(s) of cognates and {(~labels).sum()} "
            f"negative(s). Add pairs: a study needs {PARTS} such groups, and some negatives."
        )
    if given and not all((labels & (splits == name)).any() for name in ("train", "test")):
        raise InputError("The train and test splits each need a cognate. Mend or drop `split`.")
    parts = np.zeros(len(pairs), int)
    if not rules.holds_out:
        test = splits == "test" if given else _half_of_each_type(pairs, rng)
        parts[~test] = 1 + stratified_folds(groups[~test], labels[~test], PARTS - 1, rng)
        return Folds(parts, [Fold(0, ~test, np.zeros(len(pairs), bool), test)], words, labels)

    # A given test split is part 0, and a given dev split part 1. The other parts are dealt.
    has_dev = bool((splits == "dev").any())
    if given:
        parts[splits == "dev"] = 1
        dealt = splits == "train"
        given_parts = 2 if has_dev else 1
    else:
        dealt = np.ones(len(pairs), bool)
        given_parts = 0
    parts[dealt] = given_parts + stratified_folds(
        groups[dealt], labels[dealt], PARTS - given_parts, rng
    )
    folds = Folds(parts, [], words, labels)
    for number in range(1 if given else PARTS):
        train = folds.without([number])
        dev = train & (parts == (number + 1) % PARTS)
        if not (labels & dev).any() or not (labels & train & ~dev).any():
            raise InputError(
                "The given splits leave too few cognates to train and tune on. Add some."
            )
        folds.folds.append(Fold(number, train, dev, parts == number, refit=not has_dev))
    return folds


def given_overlap(pairs: pd.DataFrame) -> str:
    """What the study must say if the data's own splits overlap, and otherwise nothing."""
    listed = pairs[~pairs["generated"] & (pairs["direction"] == 0)]
    units = [
        family if is_cognate else frozenset(words)
        for family, is_cognate, words in zip(
            listed["group"], listed["label"], _word_numbers(listed), strict=True
        )
    ]
    return overlap_sentence(listed["split"], units, "pairs", "a cognate family or both words")


def _word_numbers(pairs: pd.DataFrame) -> Array:
    """Shape (pairs, 2). Words that differ only in case, spacing or Unicode form get one number."""
    words = pd.concat([pairs["first"], pairs["second"]]).map(folded)
    return np.asarray(pd.factorize(words)[0].reshape(2, -1).T)


def _half_of_each_type(pairs: pd.DataFrame, rng: np.random.Generator) -> Array:
    """The thesis's split, which pays no heed to words or to reversed pairs."""
    test = np.zeros(len(pairs), bool)
    for rows in pairs.groupby(["direction", "pair_type"]).indices.values():
        test[rng.permutation(rows)[: len(rows) // 2]] = True
    return test
