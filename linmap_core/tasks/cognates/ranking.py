"""Each word's likeliest cognates in another list: a cheap first pass, then the classifier."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from linmap_core.context import track
from linmap_core.evaluation.search import best_of
from linmap_core.spaces import Array
from linmap_core.tasks.cognates.alignment import all_against_all
from linmap_core.tasks.cognates.correspondences import CodedPairs
from linmap_core.tasks.cognates.new_words import as_pairs
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.word_list import Word

SHORTLIST = 50
_CELLS_AT_ONCE, _PAIRS_AT_ONCE = 1 << 22, 50_000
_WHOLE_UNITS = 100


def shortlists(
    classifier: PairClassifier, a: Sequence[Word], b: Sequence[Word], most: int
) -> Iterator[tuple[Array, Array]]:
    """Blocks of positions in `a`, each word with its `most` nearest positions in `b`.

    Nearness is the cost of the best alignment under the learned correspondences, for each symbol.
    """
    step = max(1, min(_CELLS_AT_ONCE // len(b), _PAIRS_AT_ONCE // most))
    ours, theirs = as_pairs(a, a), as_pairs(b, b)
    levels = []
    for level, learned in classifier.correspondences.items():
        lists = CodedPairs(level, CodedPairs.of(ours, level).a, CodedPairs.of(theirs, level).b)
        wider, coded = learned.covering(lists)
        levels.append((coded, wider.costs(level).whole(_WHOLE_UNITS)))
    for start in track("Ranking cognates", range(0, len(a), step)):
        rows = np.arange(start, min(start + step, len(a)))
        cost = sum(
            all_against_all(coded.a[rows], coded.b, costs)
            / np.add.outer(coded.a.lengths[rows], coded.b.lengths).astype(np.float32)
            for coded, costs in levels
        )
        yield rows, np.argpartition(cost, most - 1)[:, :most]


def rank_cognates(
    classifier: PairClassifier,
    a: Sequence[Word],
    b: Sequence[Word],
    top: int,
    shortlist: int = SHORTLIST,
) -> pd.DataFrame:
    """`top` rows for each of `a`: the positions `a` and `b`, the `rank` and the `probability`."""
    most = min(max(shortlist, 2 * top), len(b))
    found: list[tuple[Array, Array]] = []
    for rows, near in shortlists(classifier, a, b, most):
        pairs = as_pairs([a[n] for n in rows.repeat(most)], [b[n] for n in near.ravel()])
        probabilities = classifier.probabilities(classifier.features(pairs))
        found.append(best_of(near, probabilities.reshape(near.shape), top))
    best, probabilities = (np.vstack(part) for part in zip(*found, strict=True))
    word, place = np.indices(best.shape).reshape(2, -1)
    return pd.DataFrame(
        {"a": word, "b": best.ravel(), "rank": place + 1, "probability": probabilities.ravel()}
    )
