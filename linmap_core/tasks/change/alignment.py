"""Two periods in one space: the dictionary, the map, and each word's distance across it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.encoders.word2vec import WordVectors
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import stable_fold
from linmap_core.maps import Map, make_map
from linmap_core.maps.steps import fit_steps
from linmap_core.spaces import Array, cosines, unit
from linmap_core.tasks.change.options import DICTIONARY

STEPS = ("normalise", "centre")
FOLDS = 5
_FEWEST_WORDS = 10
_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Aligner:
    """A kind of map, the words that fit it, and whether it is `tuned` or as in the papers."""

    method: str
    dictionary: str = "all"
    tuned: bool = True
    seed: int = 0

    def fit(self, earlier: WordVectors, later: WordVectors, words: Sequence[str]) -> Map:
        unfitted = make_map(self.method, tuned=self.tuned, steps=STEPS)
        return unfitted.fit(earlier[words], later[words])


@dataclass(frozen=True, eq=False)
class Alignment:
    """Unit vectors of `words` in the later period's space, each of shape (words, width).

    No word was mapped by a map that it helped to fit. `held_out_map` never saw fold 0.
    """

    words: list[str]
    mapped: Array
    true: Array
    held_out_map: Map | None = None

    def distances(self) -> pd.Series:
        return pd.Series(1 - cosines(self.mapped, self.true), self.words, dtype=float)

    def hits(self, words: Sequence[str]) -> Array:
        """Whether each word's nearest neighbour across the map, among `words`, is itself."""
        rows = pd.Index(self.words).get_indexer(list(words))
        nearest = (self.mapped[rows] @ self.true[rows].T).argmax(axis=1)
        return np.asarray(nearest == np.arange(len(rows)))


def shared_words(earlier: WordVectors, later: WordVectors, targets: Collection[str]) -> list[str]:
    """The words of both periods other than the targets, the most frequent in both first."""
    shared = [word for word in earlier.words if word in later and word not in targets]
    if len(shared) < _FEWEST_WORDS:
        raise InputError(
            f"{earlier.embeddings.space.name} and {later.embeddings.space.name} share "
            f"{len(shared)} words besides the targets, and a map needs {_FEWEST_WORDS} or more. "
            "Add text, lower --min-count, or use an encoder, as in --models xlm-r."
        )
    return sorted(shared, key=lambda word: max(earlier.rows[word], later.rows[word]))


def choose_dictionary(
    earlier: WordVectors, later: WordVectors, targets: Collection[str], aligner: Aligner
) -> list[str]:
    """The words that fit a map: all shared ones, the frequent ones, or those that move least."""
    shared = shared_words(earlier, later, targets)
    match = DICTIONARY.fullmatch(aligner.dictionary)
    if match is None or match[1] is None:
        return shared
    size = max(int(match[2] or len(shared) // 2), _FEWEST_WORDS)
    if match[1] == "frequent":
        return shared[:size]
    chosen = shared
    for _ in range(_MOST_ROUNDS):
        fitted = aligner.fit(earlier, later, chosen)
        closeness = cosines(fitted.transform(earlier[shared]), fitted.prepare_target(later[shared]))
        stable = [shared[row] for row in np.sort(np.argsort(-closeness, kind="stable")[:size])]
        if stable == chosen:
            break
        chosen = stable
    return chosen


def align(
    earlier: WordVectors,
    later: WordVectors,
    words: Sequence[str],
    targets: Collection[str],
    aligner: Aligner,
) -> Alignment:
    """Map those of `words` that both periods have.

    Targets are never in the dictionary, so the whole of it maps them. Any other word is mapped
    with the dictionary's other four folds.
    """
    words = [word for word in words if word in earlier and word in later]
    dictionary = choose_dictionary(earlier, later, targets, aligner)
    folds = np.array(
        [FOLDS if w in targets else stable_fold(w, aligner.seed, FOLDS) for w in words]
    )
    fold_of = {word: stable_fold(word, aligner.seed, FOLDS) for word in dictionary}
    source, target = earlier[words], later[words]
    maps, mapped, true = {}, [], []
    for fold in sorted({0, *folds.tolist()}):
        others = [word for word in dictionary if fold_of[word] != fold]
        fitted = maps[fold] = aligner.fit(earlier, later, others)
        rows = folds == fold
        mapped.append(fitted.transform(source[rows]))
        true.append(fitted.prepare_target(target[rows]))
    in_order = np.argsort(np.argsort(folds, kind="stable"))
    return Alignment(
        words, unit(np.vstack(mapped)[in_order]), unit(np.vstack(true)[in_order]), maps[0]
    )


def unaligned(
    earlier: WordVectors, later: WordVectors, words: Sequence[str], targets: Collection[str]
) -> Alignment:
    """The baseline: the same preparation, and no map."""
    words = [word for word in words if word in earlier and word in later]
    shared = shared_words(earlier, later, targets)
    source, target = (
        unit(fit_steps(STEPS, side[shared].vectors)(side[words].vectors))
        for side in (earlier, later)
    )
    return Alignment(words, source, target)
