"""The best one-to-one matching of gold and predicted clusters, for CEAF.

Only clusters that share a mention have an edge, so the search stays local. A dense solver would
need a gold × predicted matrix, and SciPy's sparse one cannot be called from the compiled sweep.
"""

import heapq

import numpy as np

from linmap_core.spaces import Array


def best_matching(starts: Array, columns: Array, weights: Array, width: int) -> Array:
    """For each row of a CSR matrix, the index of its matched entry, or -1.

    Shortest augmenting paths over duals u, v ≥ 0 with u[i] + v[j] ≥ weight. A path ends at a free
    column, or at a row whose dual falls to 0, which then goes unmatched.
    """
    rows = len(starts) - 1
    u, v = np.zeros(rows), np.zeros(width)
    entry_of, row_of = np.full(rows, -1), np.full(width, -1)
    distance, seen_by, settled_by = np.zeros(width), np.full(width, -1), np.full(width, -1)
    via_row, via_entry = np.zeros(width, np.int64), np.zeros(width, np.int64)
    settled = np.full(width, -1)
    heap = [(0.0, 0)]
    for root in range(rows):
        favourite = -1
        for entry in range(starts[root], starts[root + 1]):
            if weights[entry] - v[columns[entry]] > u[root]:
                u[root], favourite = weights[entry] - v[columns[entry]], entry
        if favourite < 0:
            continue
        if row_of[columns[favourite]] < 0:
            entry_of[root], row_of[columns[favourite]] = favourite, root
            continue
        heap.clear()
        length, end, count = u[root], -1, 0
        row, so_far = root, 0.0
        while row >= 0:
            for entry in range(starts[row], starts[row + 1]):
                j = columns[entry]
                reach = so_far + u[row] + v[j] - weights[entry]
                nearer = seen_by[j] != root or reach < distance[j]
                if settled_by[j] != root and nearer and reach < length:
                    distance[j], seen_by[j], via_row[j], via_entry[j] = reach, root, row, entry
                    heapq.heappush(heap, (reach, np.int64(j)))  # type: ignore[misc]
            row = -1
            while heap and heap[0][0] < length and row < 0:
                so_far, j = heapq.heappop(heap)
                if settled_by[j] == root:
                    continue
                settled_by[j], settled[count], row = root, j, row_of[j]
                count += 1
                stop = so_far + (u[row] if row >= 0 else 0.0)
                if stop < length:
                    length, end = stop, j
        u[root] -= length
        for j in settled[:count]:
            v[j] += length - distance[j]
            if row_of[j] >= 0:
                u[row_of[j]] -= length - distance[j]
        if end >= 0 and row_of[end] >= 0:
            entry_of[row_of[end]] = -1
        while end >= 0:
            row = via_row[end]
            previous = entry_of[row]
            entry_of[row], row_of[end] = via_entry[end], row
            end = columns[previous] if previous >= 0 else -1
    return entry_of
