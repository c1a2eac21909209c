"""MUC, B³, CEAF-e, CEAF-m, LEA, BLANC and CoNLL F1, as the reference scorer counts them.

A clustering is an array with a label for each mention, and -1 for a mention that it lacks.
"""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np

from linmap_core.evaluation.resampling import Resamples
from linmap_core.kernels import kernel
from linmap_core.spaces import Array
from linmap_core.tasks.coref.scoring.matching import best_matching

Clusters = Iterable[Collection[Hashable]]
CONLL_METRICS = ("muc", "b3", "ceafe")


def without_singletons(labels: Array) -> Array:
    return np.where(_sizes(labels) > 1, labels, -1)


def score_labels(gold: Array, predicted: Array, singletons: bool = True) -> dict[str, float]:
    return _scores([(gold, predicted)], singletons)


def score_clusters(
    documents: Iterable[tuple[Clusters, Clusters]], singletons: bool = True
) -> dict[str, float]:
    """Scores over (key, response) pairs. Counts are added across documents before dividing."""
    return _scores([_labels(key, response) for key, response in documents], singletons)


def conll_draws(
    gold: Array, predicted: Array, resamples: Resamples, singletons: bool = True
) -> Array:
    """CoNLL F1 on each resample, to which a mention brings its share of every metric's counts."""
    shares = _shares(*_counted(gold, predicted, singletons))
    totals = resamples.sums(np.column_stack([t for m in CONLL_METRICS for t in shares[m]]))
    f1 = np.mean([_prf(*four)[2] for four in totals.T.reshape(len(CONLL_METRICS), 4, -1)], axis=0)
    return np.where(np.isnan(totals[:, 0]), np.nan, f1).astype(np.float32)


def _scores(documents: list[tuple[Array, Array]], singletons: bool) -> dict[str, float]:
    totals: dict[str, Any] = {}
    for document in documents:
        gold, predicted = _counted(*document, singletons)
        counts = {m: [t.sum() for t in terms] for m, terms in _shares(gold, predicted).items()}
        for metric, four in (counts | _blanc_counts(gold, predicted)).items():
            totals[metric] = totals.get(metric, 0) + np.array(four, float)
    # BLANC averages over the kinds of pair that the key has.
    kinds = [_prf(*four) for four in (totals.pop("linked"), totals.pop("unlinked")) if four[3]]
    triples = {metric: _prf(*four) for metric, four in totals.items()}
    triples["blanc"] = np.mean(kinds, axis=0) if kinds else np.zeros(3)
    scores = {
        f"{metric}_{part}": float(value)
        for metric, triple in triples.items()
        for part, value in zip(("p", "r", "f1"), triple, strict=True)
    }
    return scores | {"conll_f1": sum(scores[f"{m}_f1"] for m in CONLL_METRICS) / 3}


def _shares(gold: Array, predicted: Array) -> dict[str, tuple[Array, ...]]:
    """Each mention's share of a metric's (precision's top, bottom, recall's top, bottom).

    k is the size of the mention's gold cluster, r of its predicted one, and c of their overlap.
    """
    cell = _cells(gold, predicted)
    k, r, c = _sizes(gold), _sizes(predicted), _sizes(cell)
    similarity = ratio(2 * c, k + r)
    # A mention counts once on each side that has it.
    in_key, in_response = np.minimum(k, 1), np.minimum(r, 1)
    links = ratio(c - 1, c)
    alike = np.where(_matched(gold, predicted, cell, similarity), ratio(similarity, c), 0)
    aligned = np.where(_matched(gold, predicted, cell, c), 1, 0)
    # LEA gives a singleton one link, to itself.
    is_lone, others = (k == 1) & (r == 1), np.maximum(c - 1, 0)
    lea_p, lea_r = (np.where(is_lone, 1, ratio(others, size - 1)) for size in (r, k))
    return {
        "muc": (links, ratio(r - 1, r), links, ratio(k - 1, k)),
        "b3": (ratio(c, r), in_response, ratio(c, k), in_key),
        "ceafe": (alike, ratio(1, r), alike, ratio(1, k)),
        "ceafm": (aligned, in_response, aligned, in_key),
        "lea": (lea_p, in_response, lea_r, in_key),
    }


def _blanc_counts(gold: Array, predicted: Array) -> dict[str, list[Any]]:
    def linked(labels: Array) -> int:
        return int((_sizes(labels)[labels >= 0] - 1).sum()) // 2

    def unlinked(labels: Array) -> int:
        count = int((labels >= 0).sum())
        return count * (count - 1) // 2 - linked(labels)

    cell = _cells(gold, predicted)
    both = cell >= 0
    together = linked(cell)
    apart = unlinked(gold[both]) - linked(predicted[both]) + together
    return {
        "linked": [together, linked(predicted), together, linked(gold)],
        "unlinked": [apart, unlinked(predicted), apart, unlinked(gold)],
    }


def _matched(gold: Array, predicted: Array, cell: Array, weight: Array) -> Array:
    """Whether each mention's two clusters are paired in the best matching."""
    cells, first = np.unique(cell, return_index=True)
    first = first[cells >= 0]
    if not len(first):
        return np.zeros(len(cell), bool)
    starts = np.searchsorted(gold[first], np.arange(gold.max() + 2))
    columns = predicted[first].astype(np.int64)
    match = kernel(best_matching, len(columns))
    chosen = match(starts, columns, weight[first].astype(float), int(predicted.max()) + 1)
    return np.isin(cell, cell[first[chosen[chosen >= 0]]])


def _cells(gold: Array, predicted: Array) -> Array:
    """A label for each overlap of a gold and a predicted cluster, rising with the gold label."""
    joint = gold.astype(np.int64) * (predicted.max(initial=0) + 1) + predicted
    return np.where((gold >= 0) & (predicted >= 0), joint, -1)


def _sizes(labels: Array) -> Array:
    _, inverse, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.where(labels >= 0, counts[inverse], 0)


def _counted(gold: Array, predicted: Array, singletons: bool) -> tuple[Array, Array]:
    if singletons:
        return gold, predicted
    return without_singletons(gold), without_singletons(predicted)


def _labels(key: Clusters, response: Clusters) -> tuple[Array, Array]:
    gold, predicted = (
        {mention: label for label, cluster in enumerate(side) for mention in cluster}
        for side in (key, response)
    )
    mentions = list(gold | predicted)
    return (
        np.array([gold.get(m, -1) for m in mentions], np.int64),
        np.array([predicted.get(m, -1) for m in mentions], np.int64),
    )


def ratio(top: Any, bottom: Any) -> Array:
    """The reference scorer takes 0/0 to be 0."""
    return np.asarray(np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), 0.0))


def _prf(p_top: Any, p_bottom: Any, r_top: Any, r_bottom: Any) -> Array:
    precision, recall = ratio(p_top, p_bottom), ratio(r_top, r_bottom)
    return np.array([precision, recall, ratio(2 * precision * recall, precision + recall)])
