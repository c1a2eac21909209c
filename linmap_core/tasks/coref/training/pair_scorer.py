"""A logistic regression that scores a pair of mentions by its cosines and the words around it.

Words are weighted by how rare they are among the mentions that are compared, so a name that every
article of a story holds counts for little.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import regex
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import pairs_within
from linmap_core.spaces import Array, unit
from linmap_core.tasks.coref.clustering.linkage import cosine_matrix, members_of
from linmap_core.tasks.coref.document_groups import OPENING_CHARACTERS

MOST_MENTIONS, MOST_TRAINING_PAIRS = 5000, 300_000
# A verb's arguments mostly stand within the first reach.
NEAR_WORDS, FAR_WORDS = 4, 7
_FEATURES_OF_A_SPACE, _FEATURES_OF_THE_TEXT = 2, 11
_WORD = regex.compile(r"\w+")


@dataclass(frozen=True, eq=False)
class PairScorer:
    """`items` is the mentions' table. Each of `spaces` has a row for each mention."""

    items: pd.DataFrame
    texts: Mapping[str, str]
    spaces: Sequence[Array]

    def fit(self, rows: Array, groups: Array, seed: int) -> Array:
        """The intercept and a weight for each feature, from pairs of `rows` that share a group."""
        pairs = pairs_within(groups, MOST_TRAINING_PAIRS, np.random.default_rng(seed))
        gold, blocks, labels = pd.factorize(self.items["cluster"])[0][rows], [], []
        for at in members_of(groups):
            if len(in_group := pairs[np.isin(pairs[:, 0], at)]):
                first, second = np.searchsorted(at, in_group).T
                blocks.append(np.stack([f[first, second] for f in self.features(rows[at])], 1))
                labels += list(gold[in_group[:, 0]] == gold[in_group[:, 1]])
        if len(set(labels)) < 2:
            raise InputError(
                "A pair scorer learns from training mentions that are compared, of which some "
                "corefer and some do not. Add more, or leave out --group-documents."
            )
        table = np.vstack(blocks).astype(float)
        mean, spread = table.mean(axis=0), table.std(axis=0).clip(1e-3)
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        weights = model.fit((table - mean) / spread, labels).coef_[0] / spread
        return np.append(model.intercept_ - mean @ weights, weights)

    def scores(self, rows: Array, weights: Array) -> Array:
        """From 0 to 1, for every two of `rows`, which are one group."""
        weighted = zip(weights[1:].astype(np.float32), self.features(rows), strict=True)
        total = np.asarray(sum(w * feature for w, feature in weighted) + np.float32(weights[0]))
        return np.asarray(expit((total + total.T) / 2))

    def features(self, rows: Array) -> Iterator[Array]:
        """One square matrix at a time."""
        if len(rows) > MOST_MENTIONS:
            raise InputError(
                f"A pair scorer compares up to {MOST_MENTIONS:,} mentions at once, and here are "
                f"{len(rows):,}. Add --group-documents, or divide the corpus."
            )
        mentions = self.items.iloc[rows]
        sentence, lemma = _same(mentions["context"]), _same(mentions["lemma"])
        for space in self.spaces:
            vectors = unit(space[rows])
            yield cosine_matrix(vectors)
            # The other mentions of a sentence tell what it is about.
            yield cosine_matrix(sentence @ unit(vectors - vectors.mean(axis=0)))
        yield from (lemma, sentence, _same(mentions["doc_id"]))
        yield _overlap(
            regex.findall("...", f" {word} ", overlapped=True) for word in mentions["lemma"]
        )
        # A lemma that many of a story's mentions have is mostly its main event.
        usual = np.log(lemma.mean(axis=1))
        yield from (np.minimum.outer(usual, usual), np.maximum.outer(usual, usual))

        places = zip(mentions["context"], mentions["left"], mentions["right"], strict=True)
        around = [(_words(text[:left]), _words(text[right:])) for text, left, right in places]
        yield _overlap(before[-NEAR_WORDS:] for before, _ in around)
        yield _overlap(after[:NEAR_WORDS] for _, after in around)
        yield _overlap(before[-FAR_WORDS:] + after[:FAR_WORDS] for before, after in around)
        yield _overlap(map(_words, mentions["context"]))
        document, ids = pd.factorize(mentions["doc_id"])
        openings = _overlap(_words(self.texts[doc_id][:OPENING_CHARACTERS]) for doc_id in ids)
        yield openings[np.ix_(document, document)]


def spaces_weighed(weights: Array) -> int:
    """How many spaces these weights were fitted on. The first weight is the intercept.

    A stored study's scorer may have seen only its frozen spaces, which come before the tuned one.
    """
    return (len(weights) - 1 - _FEATURES_OF_THE_TEXT) // _FEATURES_OF_A_SPACE


def _words(text: str) -> list[str]:
    return list(_WORD.findall(text.lower()))


def _same(values: pd.Series) -> Array:
    codes = pd.factorize(values)[0]
    return np.asarray(codes[:, None] == codes, np.float32)


def _overlap(bags: Iterable[list[str]]) -> Array:
    """TF-IDF cosines. An empty bag gets a term of its own, and so shares nothing."""
    filled = [bag or [f"#{number}#"] for number, bag in enumerate(bags)]
    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32)
    rows = weights.fit_transform(filled)
    return np.asarray((rows @ rows.T).toarray())
