"""The rows that the texts and all files of vectors have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.join import Rows, join, leader, normal
from linmap_core.inputs.vectors import Source, Vectors, load_vectors
from linmap_core.spaces import Array
from linmap_core.tasks.compare.texts import Texts


@dataclass(frozen=True, eq=False)
class GivenVectors:
    """A file's vectors, which may lie on disk, and the row in them of each text."""

    vectors: Array
    rows: Array


def common_rows(
    texts: Texts | None,
    files: Mapping[str, Source],
    need_text: bool,
    columns: Mapping[str, str] | None = None,
) -> tuple[Texts, dict[str, GivenVectors]]:
    """The texts that every file has a vector for, each once. What is dropped is counted."""
    loaded = {name: load_vectors(source, name, columns) for name, source in files.items()}
    if texts is None:
        texts = _of_vectors(loaded, need_text)
    sides = texts.rows[[name for name in ("text", "translation") if name in texts.rows]]
    origin = texts.origin or Rows("the texts", len(sides))
    places: dict[str, Array] = {}
    side_of = _sides(texts, loaded)
    for side in sides:
        names = [name for name in loaded if side_of[name] == side]
        rows = origin if origin.texts else replace(origin, texts=sides[side].tolist())
        places |= dict(zip(names, join(rows, [loaded[name] for name in names]), strict=True))
    reasons = {"have no text": (sides == "").any(axis=1).to_numpy()}
    if texts.has_text:
        reasons["repeat an earlier text"] = sides["text"].map(normal).duplicated().to_numpy()
    for name in loaded:
        reasons[f"have no vector in {name}"] = places[name] < 0
        reasons[f"are all zeros in {name}"] = loaded[name].is_zero[places[name]]
    keep = np.ones(len(sides), bool)
    for reason, dropped in reasons.items():
        if count := int((keep & dropped).sum()):
            warn(f"{count:,} of {len(sides):,} rows {reason}, and were left out.")
        keep &= ~dropped
    given = {name: GivenVectors(loaded[name].matrix, places[name][keep]) for name in loaded}
    return replace(texts, rows=texts.rows[keep].reset_index(drop=True)), given


def _of_vectors(files: Mapping[str, Vectors], need_text: bool) -> Texts:
    """With no data, a file's words or ids stand for the texts."""
    file, origin = leader(list(files.values()))
    if need_text and not file.words:
        raise InputError("Models need texts. Give a table with one text for each vector.")
    labels = file.keys or [f"row {row + 1}" for row in range(origin.count)]
    rows = pd.DataFrame({"text": labels})
    return Texts(" and ".join(files), rows, origin=origin, has_text=file.words is not None)


def _sides(texts: Texts, files: Mapping[str, Vectors]) -> dict[str, str]:
    """The column, `text` or `translation`, in which each file's words are looked up.

    A large vocabulary holds most words of both languages. So a file's name decides, or else its
    place, first for `text`, unless it has under half the words there that it has in the other.
    """
    sides = dict.fromkeys(files, "text")
    if "translation" not in texts.rows:
        return sides
    column_of = dict(zip(("text", "translation"), texts.languages, strict=True))
    side_named = {column: side for side, column in column_of.items()}
    for place, (name, file) in enumerate(files.items()):
        words = set(map(normal, file.words or ()))
        found = {side: texts.rows[side].map(normal).isin(words).sum() for side in column_of}
        if not any(found.values()):
            continue
        usual, other = ("text", "translation") if place == 0 else ("translation", "text")
        sides[name] = side_named.get(name, other if 2 * found[usual] < found[other] else usual)
        warn(f"The words of {name} were looked up in the column {column_of[sides[name]]!r}.")
    return sides
