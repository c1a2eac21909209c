"""The one join: which row of a file of vectors belongs to which row of the data.

Vectors in the data's own file belong to their rows. Others are joined by id, or by word or text.
Position is for files with no ids, on one side or the other.
"""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.batches import listed
from linmap_core.inputs.tables import Table, like_ids
from linmap_core.inputs.vectors import Source, Vectors, load_vectors
from linmap_core.inputs.vectors.columns import is_numbering
from linmap_core.spaces import Array, Embeddings, Space, cosines

# Two runs of a model on one text agree to this cosine, whatever their hardware and precision.
_SAME_COSINE = 0.999


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of the data, for which vectors are sought.

    name: what messages call them.
    ids, texts: those of each row, where the data has them.
    texts_identify: False where rows with one text have different vectors, as mentions do.
    source, numbers: the path or the DataFrame that the rows came from, and their numbers in it.
    id_candidates: where no column is known to hold ids, those that could.
    """

    name: str
    count: int
    ids: Sequence[str] | None = None
    texts: Sequence[str] | None = None
    texts_identify: bool = True
    source: object = None
    numbers: Array | None = None
    id_candidates: Sequence[str] = ()

    @classmethod
    def of(cls, table: Table, source: object, columns: Mapping[str, str]) -> "Rows":
        """The rows of a table that was read from `source` with an optional `id`."""
        ids = table.strings("id", blank=True) if "id" in table else None
        return cls(
            table.name,
            len(table),
            ids,
            source=source,
            numbers=table.frame.index.to_numpy(),
            id_candidates=[] if ids or "id" in columns else like_ids(table.unused),
        )


def join(rows: Rows, files: Sequence[Vectors]) -> list[Array]:
    """For each file, its row for each of the data's rows, or -1 where it has none."""
    found = [_by_key(rows, file) for file in files]
    by_position = [file for file, at in zip(files, found, strict=True) if at is None]
    for file in by_position:
        _check_may_pair(rows, file)
    _check_order(rows, by_position)
    return [np.arange(rows.count) if at is None else at for at in found]


def leader(files: Sequence[Vectors]) -> tuple[Vectors, Rows]:
    """The file that stands for the data where there are only vectors: the first with keys."""
    file = next((file for file in files if file.keys), files[0])
    ids = file.ids if file.keys else None
    check_ids(file, ids or ())
    rows = Rows(
        file.origin,
        len(file.matrix),
        ids or file.words,
        file.words,
        source=file.source,
        numbers=file.numbers,
        id_candidates=[] if file.keys else file.id_candidates,
    )
    return file, rows


def check_ids(file: Vectors, ids: Sequence[str]) -> None:
    """Refuses a file in which an id stands twice."""
    if (repeated := pd.Index(ids).duplicated()).any():
        row = int(repeated.argmax())
        raise InputError(
            f"{file.origin}, row {file.numbers[row]}: two vectors have the id {ids[row][:40]!r}. "
            "Give each its own, or give a table with a row for each."
        )


def check_complete(rows: Rows, file: Vectors, places: Array, needed: Array | None = None) -> None:
    """Refuses a file that has no vector for a row that is needed. `places` come from `join`."""
    absent = np.flatnonzero((places < 0) if needed is None else (places < 0) & needed)
    if len(absent):
        keys = rows.ids or rows.texts
        first = repr(keys[absent[0]][:40]) if keys else f"row {absent[0] + 1}"
        raise InputError(
            f"{file.origin} has no vector for {len(absent):,} rows of {rows.name}, first {first}. "
            "Give one for each, or leave those rows out."
        )


def given_vectors(
    files: Mapping[str, Source], rows: Rows, columns: Mapping[str, str] | None = None
) -> list[Embeddings]:
    """A space for each named file, with a vector for every row of the data, in the data's order."""
    loaded = {name: load_vectors(source, name, columns) for name, source in files.items()}
    spaces = []
    for (name, file), places in zip(loaded.items(), join(rows, [*loaded.values()]), strict=True):
        check_complete(rows, file, places)
        if zeros := int(file.is_zero[places].sum()):
            warn(
                f"{file.origin}: {zeros:,} of {rows.count:,} rows are all zeros, first row "
                f"{file.numbers[file.is_zero.argmax()]}. They were kept, and resemble no other row."
            )
        is_in_order = np.array_equal(places, np.arange(len(file.matrix)))
        spaces.append(Embeddings(Space(name), file.matrix if is_in_order else file.matrix[places]))
    return spaces


def normal(text: str) -> str:
    """A text in the form in which two files' spellings of it are equal."""
    return unicodedata.normalize("NFC", text.strip() or text).replace("\r\n", "\n")


def word_rows(
    file: Vectors, spelling: Callable[[str], str] = normal, limit: int | None = None
) -> dict[str, int]:
    """The row of each of a file's first `limit` words. Repeats and rows of zeros are left out."""
    if not (words := file.keys):
        raise InputError(f"{file.origin}: has vectors but no words. Save it in word2vec's format.")
    words, rows = words[:limit], dict[str, int]()
    for row in np.flatnonzero(~file.is_zero[:limit]).tolist():
        rows.setdefault(spelling(words[row]), row)
    if zeros := int(file.is_zero[:limit].sum()):
        warn(f"{file.origin}: {zeros:,} of {len(words):,} words are all zeros, and were left out.")
    if repeats := len(words) - zeros - len(rows):
        warn(f"{file.origin}: {repeats:,} rows repeat an earlier word, and were left out.")
    return rows


def _by_key(rows: Rows, file: Vectors) -> Array | None:
    """The file's row for each of the data's, or None if they can only be paired by position."""
    if rows.numbers is not None and _is_same(rows.source, file.source):
        return np.asarray(pd.Index(file.numbers).get_indexer(rows.numbers))
    ids = _meaningful_ids(rows, file)
    # Documents and queries may share ids, which then tell no rows apart.
    are_distinct = len(set(rows.ids or ())) == rows.count
    row_ids = rows.ids if are_distinct or rows.ids in (ids, file.words, rows.texts) else None
    texts = rows.texts if rows.texts_identify else None
    # Like is joined with like on any match. An id may equal a word by chance, so most must.
    for ours, theirs, least_share in (
        (row_ids, ids, 0.0),
        (texts, file.words, 0.0),
        (row_ids, None if ids else file.words, 0.5),
        (texts, None if file.words else ids, 0.5),
    ):
        if not ours or not theirs:
            continue
        is_by_word = ours is texts and theirs is file.words and file.is_vocabulary
        if (places := _places(ours, theirs, least_share, file, is_by_word)) is not None:
            return places
    if rows.ids and ids and not are_distinct:
        raise InputError(
            f"{file.origin} cannot be joined by id, since an id stands twice in {rows.name}. Give "
            "each row its own, or pair the rows by position with --columns vector_id=."
        )
    if rows.ids and (named := ids or file.words):
        raise InputError(
            f"{file.origin} has no word or id in common with {rows.name}: it starts with "
            f"{named[0][:40]!r}, and {rows.name} with {rows.ids[0][:40]!r}. Use the same ids in "
            "both, or save the vectors as .npy to pair them by position."
        )
    return None


def _places(
    wanted: Sequence[str], keys: Sequence[str], least_share: float, file: Vectors, is_by_word: bool
) -> Array | None:
    """The first row of the file's `keys` that has each wanted one. None if too few are there."""
    ours, theirs = (pd.Index(list(map(normal, side)), dtype=object) for side in (wanted, keys))
    if ours.equals(theirs):
        return np.arange(len(ours))
    firsts = np.flatnonzero(~theirs.duplicated())
    found = theirs[firsts].get_indexer(ours)
    if np.count_nonzero(found >= 0) <= least_share * min(len(ours), len(theirs)):
        return None
    _check_repeats(file, theirs, firsts, is_by_word)
    return np.where(found >= 0, firsts[found], -1)


def _meaningful_ids(rows: Rows, file: Vectors) -> list[str] | None:
    """The file's ids. Those that count its rows are kept only if they may be the data's ids."""
    if not file.ids or not is_numbering(file.ids):
        return file.ids
    if not rows.ids or len(set(rows.ids)) < rows.count:
        return None
    if file.ids_are_index:
        return file.ids if set(rows.ids) <= set(file.ids) else None
    is_same_length = len(file.ids) == rows.count
    if is_same_length and (is_numbering(rows.ids) or set(file.ids).isdisjoint(rows.ids)):
        return None
    return file.ids


def _is_same(first: object, second: object) -> bool:
    if isinstance(first, str | Path) and isinstance(second, str | Path):
        return Path(first).expanduser().samefile(Path(second).expanduser())
    return first is second


def _check_repeats(file: Vectors, keys: pd.Index, firsts: Array, is_by_word: bool) -> None:
    """A vocabulary keeps a word's first vector. An id or a text must have only one."""
    repeats = np.flatnonzero(keys.duplicated() & (keys != ""))
    if not len(repeats):
        return
    if is_by_word:
        warn(f"{file.origin}: {len(repeats):,} rows repeat an earlier word, and were left out.")
        return
    earlier = firsts[keys[firsts].get_indexer(keys[repeats])]
    is_same = cosines(file.matrix[repeats], file.matrix[earlier]) > _SAME_COSINE
    is_same |= file.is_zero[repeats] & file.is_zero[earlier]
    if not is_same.all():
        row, first = repeats[is_same.argmin()], earlier[is_same.argmin()]
        raise InputError(
            f"{file.origin}, row {file.numbers[row]}: {keys[row][:40]!r} also stands in row "
            f"{file.numbers[first]}, with another vector. Keep one, or give each row its own id."
        )


def _check_may_pair(rows: Rows, file: Vectors) -> None:
    """Refuses to pair by position where a column may hold ids, or where the lengths differ."""
    could_join = rows.ids or rows.id_candidates or (rows.texts and rows.texts_identify)
    if could_join and file.id_candidates:
        raise InputError(
            f"{file.origin}: no column is called id, and {listed(file.id_candidates)} could "
            "hold the ids. Say which with --columns vector_id=NAME, or pair the rows by "
            "position with --columns vector_id=."
        )
    if file.keys and file.keys != rows.texts and rows.id_candidates:
        raise InputError(
            f"{file.origin} has ids, and {rows.name} has no column called id. "
            f"{listed(rows.id_candidates)} could hold them: say which with --columns id=NAME, "
            "or pair the rows by position with --columns id=."
        )
    if len(file.matrix) != rows.count:
        raise InputError(
            f"{file.origin}: has {len(file.matrix):,} rows, and {rows.name} has "
            f"{rows.count:,}. Give one vector for each row, in the same order or with its id."
        )


def _check_order(rows: Rows, files: Sequence[Vectors]) -> None:
    """Refuses files that are paired by position if their words stand in different orders."""
    named = [(rows.name, list(rows.texts))] if rows.texts else []
    named += [(file.origin, keys) for file in files if (keys := file.keys or file.ids)]
    for (first, a), (second, b) in combinations(named, 2):
        known = set(a)
        moved = [row for row, key in enumerate(b) if key != a[row] and key in known]
        # Some words are met elsewhere by chance: lemmas among forms, or ids among row numbers.
        in_place = [row for row, key in enumerate(b) if key == a[row]]
        are_many = len(moved) > max(len(b) / 10, 2 * len(in_place))
        is_telling = are_many and not is_numbering(a) and not is_numbering(b)
        if moved and (is_telling or sorted(a) == sorted(b)):
            row = moved[0]
            raise InputError(
                f"{second}, row {row + 1}: is {b[row][:40]!r}, where {first} has {a[row][:40]!r}. "
                "Their rows are paired by position, so put them in one order."
            )
    for file in files:
        if file.keys and file.keys != list(rows.texts or ()):
            warn(f"{file.origin} was paired with {rows.name} by position, not by its words or ids.")
