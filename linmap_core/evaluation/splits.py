"""Dealing rows into splits and folds that keep each group whole, and sampling rows and pairs."""

import unicodedata
import zlib
from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from linmap_core.context import warn
from linmap_core.spaces import Array

SHARES = {"train": 0.6, "dev": 0.2, "test": 0.2}


def split_by_group(
    groups: Iterable[Hashable], seed: int = 0, shares: Mapping[str, float] = SHARES
) -> Array:
    """A split name for each row, with about `shares` of the rows in each.

    With fewer groups than splits, test is filled first and then train. That gets a note, and so
    does a group too large for the seed to move.
    """
    codes = numbered(groups)
    sizes = np.bincount(codes)
    names = [name for name in ("test", "train", "dev") if name in shares]
    if len(sizes) < len(names):
        warn(
            f"The data forms only {len(sizes)} independent group(s), so there is no "
            f"{' or '.join(names[len(sizes) :])} split, whatever the seed. Add a split column, or "
            "more data."
        )
        names = names[: max(len(sizes), 1)]
    elif sizes.max() > max(shares.values()) * len(codes):
        warn(
            f"One group holds {sizes.max():,} of the {len(codes):,} rows, and goes to the train "
            "split whatever the seed. Only the rest is dealt. Add a split column to choose."
        )
    wanted = np.array([shares[name] for name in names])
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Very large groups go first, while there is still room to balance them.
    order = order[np.argsort(-np.where(sizes > len(codes) / 10, sizes, 0)[order], kind="stable")]
    chosen = _dealt(order, sizes[:, None], (wanted / wanted.sum() * len(codes))[:, None])
    return np.array(names, dtype="<U5")[chosen[codes]]


def stratified_folds(
    groups: Array, labels: Array, folds: int, random: np.random.Generator
) -> Array:
    """A fold for each row. The folds get about as many true `labels` each, and as many rows."""
    codes = np.unique(groups, return_inverse=True)[1]
    sizes = np.column_stack([np.bincount(codes, labels), np.bincount(codes)])
    order = random.permutation(len(sizes))
    order = order[np.argsort(-sizes[order, 0], kind="stable")]
    return np.asarray(_dealt(order, sizes, np.zeros((folds, 2)))[codes])


def folds_by_group(groups: Array, folds: int) -> Array:
    """A fold for each row, by dealing the sorted groups in turn. A lone group's rows are dealt."""
    codes = np.unique(groups, return_inverse=True)[1]
    if not codes.any():
        codes = np.arange(len(codes))
    return np.asarray(codes % max(folds, 2))


def stable_fold(word: str, seed: int, folds: int) -> int:
    """A fold that depends on the word alone, and so is the same in every vocabulary."""
    return zlib.crc32(f"{seed} {word}".encode()) % folds


def sample(rows: Array, most: int, seed: int = 0) -> Array:
    """All the rows, or `most` of them in their order."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def pairs_within(groups: Array, most: int, random: np.random.Generator) -> Array:
    """Distinct pairs of rows that share a group, shape (pairs, 2), in random order.

    They are drawn evenly, by numbering them without listing them.
    """
    order = np.argsort(groups, kind="stable")
    later = np.searchsorted(groups[order], groups[order], side="right") - np.arange(len(groups)) - 1
    ends = np.cumsum(later)
    picks = random.choice(ends[-1], min(ends[-1], most), replace=False)
    at = np.searchsorted(ends, picks, side="right")
    return np.stack([order[at], order[at + ends[at] - picks]], axis=1)


def random_pairs(rows: int, most: int, random: np.random.Generator) -> Array:
    """Distinct pairs of two different rows, shape (pairs, 2)."""
    return pairs_within(np.zeros(rows, int), most, random)


def linked_groups(*keys: Iterable[Hashable]) -> Array:
    """A group for each row, such that rows that share any one of the keys share a group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    codes = [numbered(key) for key in keys]
    rows = np.arange(len(codes[0]))
    # Each row is linked to the first row that has its key.
    firsts = np.concatenate([np.unique(code, return_index=True)[1][code] for code in codes])
    links = (np.ones(len(firsts)), (np.tile(rows, len(codes)), firsts))
    graph = coo_array(links, shape=(len(rows), len(rows)))
    return np.asarray(connected_components(graph, directed=False)[1])


def repeat_groups(
    *,
    texts: Iterable[Iterable[str]] = (),
    vectors: Iterable[Array] = (),
    groups: Iterable[Hashable] | None = None,
) -> Array:
    """A group for each row, such that a row and its repeats share one.

    texts: columns of text. Rows repeat if any column is equal once `folded`, and is not blank.
    vectors: arrays of shape (rows, width). Rows repeat if they are equal in any array.
    groups: units that must stay whole as well, such as topics.
    """
    keys: list[Iterable[Hashable]] = [] if groups is None else [groups]
    for column in texts:
        keys.append([folded(text) or row for row, text in enumerate(column)])
    for array in vectors:
        # Adding zero turns -0.0 into 0.0. Keeping hashes spares a copy of the array.
        keys.append([hash((vector + 0).tobytes()) for vector in np.asarray(array)])
    return linked_groups(*keys)


def folded(text: str) -> str:
    """The text without its letter case, spacing and Unicode form, which few models tell apart."""
    lower = unicodedata.normalize("NFKC", text).casefold()
    return "".join(unicodedata.normalize("NFKC", lower).split())


def leaked_rows(splits: Iterable[str], groups: Iterable[Hashable]) -> Array:
    """Whether each row is a test row whose group also has a row in another split."""
    is_test, codes = np.array([split == "test" for split in splits], bool), numbered(groups)
    return np.asarray(is_test & np.isin(codes, codes[~is_test]))


def overlap_sentence(
    splits: Iterable[str],
    groups: Iterable[Hashable],
    rows: str = "rows",
    shared: str = "a text or a vector",
) -> str:
    """What a study says if the data's own splits overlap, and otherwise nothing.

    `rows` is what the rows are called, and `shared` what the rows of a group have in common.
    """
    splits = list(splits)
    leaked = int(leaked_rows(splits, groups).sum())
    if not leaked:
        return ""
    return (
        f"The given splits overlap: {leaked:,} of {splits.count('test'):,} test {rows} share "
        f"{shared} with the train or dev split, which can flatter the scores."
    )


def numbered(keys: Iterable[Hashable]) -> Array:
    """0, 1, 2, … for the keys, in the order in which they first occur."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=int)


def _dealt(order: Array, sizes: Array, room: Array) -> Array:
    """Deals the groups, in this order, into parts such as splits or folds.

    `sizes` (groups, kinds) counts each group's rows of each kind, and `room` (parts, kinds) those
    that each part should get. A group goes to the part with most room for the first kind that the
    group has. The last groups go to any parts that are still empty.
    """
    rooms, amounts, empty = room.T.tolist(), sizes.tolist(), set(range(len(room)))
    chosen = np.zeros(len(sizes), int)
    for done, group in enumerate(order):
        deciding = next(left for left, size in zip(rooms, amounts[group], strict=True) if size)
        open_parts = sorted(empty) if len(order) - done <= len(empty) else range(len(room))
        chosen[group] = part = max(open_parts, key=deciding.__getitem__)
        for left, size in zip(rooms, amounts[group], strict=True):
            left[part] -= size
        empty.discard(part)
    return chosen
