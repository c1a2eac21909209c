"""MUC, B³, CEAF-e and CoNLL F1 at many thresholds of one tree."""

import numpy as np
import pandas as pd

from linmap_core.kernels import kernel, root_of
from linmap_core.spaces import Array
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.scoring.matching import best_matching
from linmap_core.tasks.coref.scoring.metrics import CONLL_METRICS, ratio


def sweep(
    tree: Tree, gold: Array | None, singletons: bool = True, thresholds: Array | None = None
) -> pd.DataFrame:
    """One row for each rising threshold. With no gold, only the number of clusters."""
    thresholds = tree.thresholds() if thresholds is None else thresholds
    kept = tree.links_above(thresholds)
    columns = {"threshold": thresholds, "clusters": tree.size - kept}
    if gold is None:
        return pd.DataFrame(columns)
    states, state_of = np.unique(kept, return_inverse=True)
    codes = np.unique(gold, return_inverse=True)[1]
    members = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[members], np.arange(codes.max() + 2))
    smallest = 1 if singletons else 2
    count = kernel(_counts, len(states) * tree.size, root_of, best_matching)
    counts = count(tree.first, tree.second, states, members, starts, smallest)[state_of]
    for metric, four in zip(CONLL_METRICS, counts.transpose(1, 2, 0), strict=True):
        p, r = ratio(four[0], four[1]), ratio(four[2], four[3])
        columns |= {f"{metric}_p": p, f"{metric}_r": r, f"{metric}_f1": ratio(2 * p * r, p + r)}
    columns["conll_f1"] = np.mean([columns[f"{m}_f1"] for m in CONLL_METRICS], axis=0)
    return pd.DataFrame(columns)


def best_threshold(table: pd.DataFrame, step: float) -> tuple[float, float]:
    """The middle of the range of thresholds with the best CoNLL F1, and that F1."""
    row = int(table["conll_f1"].to_numpy().argmax())
    low, high = table["threshold"].iloc[[row, min(row + 1, len(table) - 1)]]
    scale = round(1 / step)
    return (round(low * scale) + round(high * scale)) // 2 / scale, table["conll_f1"].iloc[row]


def _counts(
    first: Array, second: Array, states: Array, members: Array, starts: Array, smallest: int
) -> Array:
    """Shape (states, metrics, 4): precision's top and bottom, then recall's.

    A state is a number of links. `members[starts[g]:starts[g + 1]]` is gold cluster g. Clusters
    under `smallest` are left out on both sides.
    """
    n = len(members)
    parent, size = np.arange(n), np.ones(n, np.int64)
    slot, columns, shared = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    rows, counts = np.zeros(len(starts), np.int64), np.zeros((len(states), 3, 4))
    gold_sizes = np.diff(starts)
    counted = gold_sizes[gold_sizes >= smallest]
    key_mentions, key_clusters = counted.sum(), len(counted)
    joined, alone = 0, n
    for state in range(len(states)):
        while joined < states[state]:
            a, b = root_of(parent, first[joined]), root_of(parent, second[joined])
            a, b = (a, b) if size[a] < size[b] else (b, a)
            for end in (a, b):
                if size[end] == 1:
                    alone -= 1
            parent[a] = b
            size[b] += size[a]
            joined += 1
        slot[:] = -1
        cells, links, precision, recall = 0, 0.0, 0.0, 0.0
        for g in range(len(gold_sizes)):
            for at in range(starts[g], starts[g + 1]):
                cluster = root_of(parent, members[at])
                if min(gold_sizes[g], size[cluster]) < smallest:
                    continue
                if slot[cluster] < rows[g]:
                    slot[cluster], columns[cells], shared[cells] = cells, cluster, 0
                    cells += 1
                shared[slot[cluster]] += 1
            rows[g + 1] = cells
            for cell in range(rows[g], cells):
                c, k, r = shared[cell], gold_sizes[g], size[columns[cell]]
                links, precision, recall = links + c - 1, precision + c * c / r, recall + c * c / k
                shared[cell] = 2 * c / (k + r)
        # NumPy's sum adds in another order than numba's, and the last bit may decide a tie.
        alike = 0.0
        for cell in best_matching(rows, columns, shared, n):
            alike += shared[cell] if cell >= 0 else 0.0
        dropped = alone if smallest > 1 else 0
        counts[state, 0] = links, float(joined), links, float(key_mentions - key_clusters)
        counts[state, 1] = precision, float(n - dropped), recall, float(key_mentions)
        counts[state, 2] = alike, float(n - joined - dropped), alike, float(key_clusters)
    return counts
