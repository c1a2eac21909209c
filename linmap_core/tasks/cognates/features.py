"""Every pair's features, as each fold may know them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linmap_core.context import track
from linmap_core.evaluation.protocols import Protocol
from linmap_core.evaluation.splits import stratified_folds
from linmap_core.spaces import Array
from linmap_core.tasks.cognates.correspondences import LEVELS, CodedPairs, Correspondences
from linmap_core.tasks.cognates.distances import DISTANCES, pair_distances, text_distances
from linmap_core.tasks.cognates.feature_sets import blocks
from linmap_core.tasks.cognates.folds import Fold, Folds
from linmap_core.tasks.cognates.networks import ALIGNMENT_LAYERS, Training, train_network
from linmap_core.tasks.cognates.sounds import feature_rows, read_ipa, sound_table
from linmap_core.tasks.cognates.word_list import Reflexes

if TYPE_CHECKING:
    from linmap_core.tasks.cognates.cosines import Cosine

SPELLING, LOGIT = "spelling Levenshtein", "alignment logit"
MAX_ALIGNED_SOUNDS = 16
Blocks = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Features:
    """`by_fold` holds each fold's blocks. Only the blocks that learn from labels differ."""

    by_fold: list[Blocks]

    def table(self, feature_set: str, fold: Fold) -> pd.DataFrame:
        return pd.concat([self.by_fold[fold.number][b] for b in blocks(feature_set)], axis=1)

    def as_tested(self, folds: Folds) -> pd.DataFrame:
        """All features of the scored pairs, from the fold that tested each, by their places."""
        tested = [
            pd.concat(self.by_fold[fold.number].values(), axis=1)[fold.test] for fold in folds.folds
        ]
        return pd.concat(tested).sort_index()


def distance_blocks(pairs: pd.DataFrame) -> Blocks:
    phonetic = pair_distances(pairs["ipa_first"].tolist(), pairs["ipa_second"].tolist())
    textual = text_distances(pairs["first"].tolist(), pairs["second"].tolist())
    return {
        "ped": pd.DataFrame(phonetic, columns=list(DISTANCES)),
        "text": pd.DataFrame({SPELLING: textual}),
    }


def build_features(
    pairs: pd.DataFrame,
    folds: Folds,
    cosines: "list[Cosine]",
    wanted: Collection[str],
    rules: Protocol,
    training: Training,
    relatives: Sequence[Reflexes] = (),
) -> Features:
    """The distances and cosines, and those of the learned blocks that are `wanted`."""
    fixed = distance_blocks(pairs)
    for block in dict.fromkeys(cosine.block for cosine in cosines):
        fixed[block] = pd.DataFrame({c.name: c.values for c in cosines if c.block == block})
    learners = {}
    if "sc" in wanted:
        learners["sc"] = correspondence_learner(pairs)
    if "rc" in wanted:
        learners["rc"] = relatives_learner(pairs, relatives)
    if "dl" in wanted and not rules.holds_out:
        # The thesis drew this network's 80% from all pairs, the classifiers' test pairs included.
        seen = np.random.default_rng(training.seed).random(len(pairs)) < 0.8
        x = articulation(pairs)
        logits = train_network(x, folds.labels, seen, ~seen, ALIGNMENT_LAYERS, training)
        fixed["dl"] = pd.DataFrame({LOGIT: logits})
    elif "dl" in wanted:
        learners["dl"] = _alignment_learner(pairs, training)
    fitters = {block: _cross_fitter(learn, folds) for block, learn in learners.items()}
    return Features(
        [
            fixed | {block: fit(fold) for block, fit in fitters.items()}
            for fold in track("Learning alignments", folds.folds)
        ]
    )


def correspondence_learner(pairs: pd.DataFrame) -> Callable[[Array], pd.DataFrame]:
    """A function from a mask of pairs to learn from, to the features of all pairs."""
    levels, labels = [CodedPairs.of(pairs, level) for level in LEVELS], pairs["label"].to_numpy()

    def learn(rows: Array) -> pd.DataFrame:
        found: dict[str, Array] = {}
        for coded in levels:
            found |= Correspondences.learn(coded[rows & labels]).features(coded)
        return pd.DataFrame(found)

    return learn


def relatives_learner(
    pairs: pd.DataFrame, relatives: Sequence[Reflexes]
) -> Callable[[Array], pd.DataFrame]:
    """As `correspondence_learner`, with the sounds of related languages' cognates counted too.

    A cognate set is left out if it shares a meaning or a root with a pair outside the mask.
    """
    theirs = pd.DataFrame(
        {"direction": 0, "ipa_first": a, "ipa_second": b, "set": number}
        for number, reflexes in enumerate(relatives)
        for (i, a), (j, b) in permutations(enumerate(reflexes.ipa), 2)
        if max(i, j) >= reflexes.ours
    )
    every = CodedPairs.of(pd.concat([pairs, theirs], ignore_index=True), "sound")
    is_ours = np.arange(len(pairs) + len(theirs)) < len(pairs)
    sounds, related, letters = every[is_ours], every[~is_ours], CodedPairs.of(pairs, "letter")
    labels, listed = pairs["label"].to_numpy(), ~pairs["generated"].to_numpy()

    def learn(rows: Array) -> pd.DataFrame:
        held = set(pairs["first"][listed & ~rows])
        free = np.array([held.isdisjoint(reflexes.kin) for reflexes in relatives])
        prior = Correspondences.learn(related[free[theirs["set"]]])
        found = Correspondences.learn(sounds[rows & labels]).backed_by(prior).features(sounds)
        found |= Correspondences.learn(letters[rows & labels]).features(letters)
        return pd.DataFrame(found).add_suffix(" (rc)")

    return learn


def articulation(pairs: pd.DataFrame) -> Array:
    """Both words' articulatory features, padded with zeros, shape (pairs, inputs)."""
    words = [read_ipa(ipa).segments for ipa in (*pairs["ipa_first"], *pairs["ipa_second"])]
    length = min(MAX_ALIGNED_SOUNDS, max(map(len, words)))
    padded = np.zeros((len(words), length, sound_table().features.shape[1]), np.float32)
    for row, segments in zip(padded, words, strict=True):
        row[: len(segments)] = feature_rows(segments[:length])
    joined = np.hstack(list(padded.reshape(2, len(pairs), -1)))
    return joined[:, joined.any(axis=0)]


def _alignment_learner(pairs: pd.DataFrame, training: Training) -> Callable[[Array], pd.DataFrame]:
    x, labels, groups = articulation(pairs), pairs["label"].to_numpy(), pairs["group"].to_numpy()

    def learn(rows: Array) -> pd.DataFrame:
        dev, rng = np.zeros(len(rows), bool), np.random.default_rng(training.seed)
        if rows.any():
            dev[rows] = stratified_folds(groups[rows], labels[rows], 5, rng) == 1
        logits = train_network(x, labels, rows & ~dev, dev, ALIGNMENT_LAYERS, training)
        return pd.DataFrame({LOGIT: logits})

    return learn


def _cross_fitter(
    learn: Callable[[Array], pd.DataFrame], folds: Folds
) -> Callable[[Fold], pd.DataFrame]:
    """A function that gives a fold its learned features, all of them out-of-fold.

    Each learner leaves out the fold's test part and one training part, and gives that training
    part its values. The test part gets the mean over the learners. Two folds leave out the same two
    parts, so they share that learner.
    """

    @cache
    def without(parts: frozenset[int]) -> pd.DataFrame:
        return learn(folds.without(parts))

    def fit(fold: Fold) -> pd.DataFrame:
        others = [int(part) for part in np.unique(folds.parts) if part != fold.number]
        tables = [without(frozenset((fold.number, part))) for part in others]
        values = np.mean([table.to_numpy() for table in tables], axis=0)
        for part, table in zip(others, tables, strict=True):
            values[folds.parts == part] = table.to_numpy()[folds.parts == part]
        return pd.DataFrame(values, columns=tables[0].columns)

    return fit
