"""The single-linkage tree under cosine similarity, without an n × n matrix.

Cutting a maximum spanning tree gives the connected components of the whole threshold graph.
Beyond one tile of mentions, Borůvka's method finds it: in each round, every component takes its
best link to another. Each mention remembers its nearest outsiders, so later rounds search again
for only a few mentions.
"""

import numpy as np

from linmap_core.kernels import kernel, root_of
from linmap_core.spaces import Array, cosines, unit
from linmap_core.tasks.coref.clustering.halves import Halves
from linmap_core.tasks.coref.clustering.tree import Tree

NEIGHBOURS = 16
TILE = 1024
_DEVICE_TILE_CELLS = 2**27


def single_linkage(vectors: Array, device: str = "cpu", halves: Halves | None = None) -> Tree:
    """`vectors` has shape (mentions, width). On a GPU `device`, the search runs there."""
    points = np.ascontiguousarray(unit(np.asarray(vectors, np.float32)))
    if len(points) <= TILE and device == "cpu":
        matrix = points @ points.T
        first, second = spanning_links(halves.corrected_matrix(matrix) if halves else matrix)
    else:
        first, second = _links_by_boruvka(points, device, halves)
    exact = [
        cosines(vectors[first[at]].astype(float), vectors[second[at]].astype(float))
        for at in np.array_split(np.arange(len(first)), len(first) // TILE + 1)
    ]
    similarity = np.concatenate(exact)
    if halves:
        similarity = halves.corrected(similarity, first, second)
    return Tree.of(len(points), first, second, similarity)


def spanning_links(similarity: Array) -> tuple[Array, Array]:
    """The ends of the links of a maximum spanning tree, by Prim's method on a whole matrix."""
    size = len(similarity)
    best, nearest = np.full(size, -np.inf), np.zeros(size, np.int64)
    outside, newest = np.ones(size, bool), 0
    for _ in range(size - 1):
        outside[newest], best[newest] = False, -np.inf
        closer = outside & (similarity[newest] > best)
        best[closer], nearest[closer] = similarity[newest, closer], newest
        newest = int(best.argmax())
    return np.arange(1, size), nearest[1:]


def _links_by_boruvka(points: Array, device: str, halves: Halves | None) -> tuple[Array, Array]:
    size = len(points)
    everyone = np.arange(size)
    component, parent = everyone.copy(), everyone.copy()
    near, similarity = np.zeros((size, NEIGHBOURS), np.int64), np.empty((size, NEIGHBOURS), "f4")
    links, stale = [np.zeros((0, 2), np.int64)], everyone
    while (component != component[:1]).any():
        if len(links) > 1:
            stale = _stale(component, near, similarity)
        if device == "cpu":
            found = _nearest_outsiders(points, stale, component, halves)
        else:
            found = nearest_with_torch(points, stale, component, device, halves)
        near[stale], similarity[stale] = found
        best, other = _best_known(component, near, similarity)
        order = np.argsort(-best, kind="stable")
        chosen = order[np.sort(np.unique(component[order], return_index=True)[1])]
        chosen = chosen[component[chosen] != _largest(component)]
        pairs = np.stack([chosen, other[chosen]], axis=1)
        links.append(pairs[kernel(_join, size, root_of)(parent, pairs)])
        component = parent.copy()
    first, second = np.concatenate(links).T
    return first, second


def _largest(component: Array) -> int:
    """One component may sit a round out, and the largest would need the most searching."""
    return int(np.bincount(component).argmax())


def _best_known(component: Array, near: Array, similarity: Array) -> tuple[Array, Array]:
    outside = np.where(component[near] != component[:, None], similarity, -np.inf)
    column = outside.argmax(axis=1)
    rows = np.arange(len(near))
    return outside[rows, column], near[rows, column]


def _stale(component: Array, near: Array, similarity: Array) -> Array:
    """Mentions whose unlisted neighbours might beat their component's best known link."""
    best = np.full(len(component), -np.inf, np.float32)
    np.maximum.at(best, component, _best_known(component, near, similarity)[0])
    return np.flatnonzero(
        (similarity[:, -1] > best[component]) & (component != _largest(component))
    )


def _nearest_outsiders(
    points: Array, rows: Array, component: Array, halves: Halves | None
) -> tuple[Array, Array]:
    """Each row's nearest mentions in other components, best first."""
    near = np.zeros((len(rows), NEIGHBOURS), np.int64)
    similarity = np.full(near.shape, -np.inf, np.float32)
    # When every mention is searched for, a tile serves its columns as well as its rows.
    mirrored = len(rows) == len(points)
    for top in range(0, len(rows), TILE):
        members = rows[top : top + TILE]
        block = points[members]
        for left in range(top if mirrored else 0, len(points), TILE):
            tile = block @ points[left : left + TILE].T
            if halves:
                tile = halves.corrected(tile, members[:, None], left + np.arange(tile.shape[1]))
            offer = kernel(_offer, tile.size // 8, _insert)
            offer(tile, members, top, left, mirrored and left > top, component, near, similarity)
    return near, similarity


def nearest_with_torch(
    points: Array, rows: Array, component: Array, device: str, halves: Halves | None
) -> tuple[Array, Array]:
    import torch

    near = np.zeros((len(rows), NEIGHBOURS), np.int64)
    similarity = np.full(near.shape, -np.inf, np.float32)
    there, groups = torch.from_numpy(points).to(device), torch.from_numpy(component).to(device)
    height, kept = max(_DEVICE_TILE_CELLS // len(points), 1), min(NEIGHBOURS, len(points))
    for top in range(0, len(rows), height):
        members = torch.from_numpy(rows[top : top + height]).to(device)
        tile = there[members] @ there.T
        if halves:
            half = torch.tensor(halves.is_mapped, device=device)
            tile = torch.where(half[members, None] != half, (tile * halves.gain).clamp(max=1), tile)
        tile.masked_fill_(groups[members, None] == groups, -torch.inf)
        values, indices = tile.topk(kept)
        similarity[top : top + height, :kept] = values.cpu().numpy()
        near[top : top + height, :kept] = indices.cpu().numpy()
    return near, similarity


def _offer(
    tile: Array,
    members: Array,
    top: int,
    left: int,
    mirror: bool,
    component: Array,
    near: Array,
    similarity: Array,
) -> None:
    width = tile.shape[1]
    floors = np.full(width, np.inf, np.float32)
    if mirror:
        floors[:] = similarity[left : left + width, -1]
    for i in range(len(members)):
        row, floor = tile[i], similarity[top + i, -1]
        for j in range(width):
            value = row[j]
            is_nearer = value > floor or value > floors[j]
            if is_nearer and component[members[i]] != component[left + j]:
                if value > floor:
                    floor = _insert(near[top + i], similarity[top + i], left + j, value)
                if value > floors[j]:
                    floors[j] = _insert(near[left + j], similarity[left + j], members[i], value)


def _insert(near: Array, similarity: Array, mention: int, value: float) -> np.float32:
    at = len(near) - 1
    while at > 0 and similarity[at - 1] < value:
        near[at], similarity[at] = near[at - 1], similarity[at - 1]
        at -= 1
    near[at], similarity[at] = mention, value
    return similarity[-1]


def _join(parent: Array, pairs: Array) -> Array:
    """Unite each pair, and say which closed no cycle. Afterwards `parent` holds the roots."""
    joined = np.zeros(len(pairs), np.bool_)
    for i in range(len(pairs)):
        a, b = root_of(parent, pairs[i, 0]), root_of(parent, pairs[i, 1])
        parent[a], joined[i] = b, a != b
    for node in range(len(parent)):
        parent[node] = root_of(parent, node)
    return joined
