"""Plain articles with no mention marked: text files, or a table with a row for each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import pandas as pd

from linmap_core.context import track, warn
from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.inputs.batches import has_header, open_table
from linmap_core.inputs.tables import read_table
from linmap_core.inputs.text import ZIP_ERRORS, File, read_text
from linmap_core.tasks.coref.corpus import Document
from linmap_core.tasks.coref.read.corpora import NAMES
from linmap_core.tasks.coref.read.ecbplus import holds_ecbplus
from linmap_core.tasks.coref.read.formats import files_by_format, reader_for
from linmap_core.tasks.coref.read.mention_table import REQUIRED, other_columns

_OFFSETS = ("start", "end")
_WIDEST_WRAPPED_LINE = 100
_STOP = r"[.!?।。][\"”’)]*"


@dataclass(frozen=True, eq=False)
class Articles:
    """`user_columns` has a table's other columns, indexed by `doc_id`."""

    title: str
    documents: dict[str, Document]
    user_columns: pd.DataFrame | None = None


def read_articles(data: str | pd.DataFrame, columns: Mapping[str, str]) -> Articles | None:
    """The articles in a folder, a zip, a file or a DataFrame. None if it marks mentions."""
    if isinstance(data, pd.DataFrame):
        return _from_table(data, columns)
    path = Path(data).expanduser()
    if data in NAMES or not data or not path.exists():
        return None
    if path.is_dir() or path.suffix.lower() == ".zip":
        files = members(path, "*.txt")
        if not files or holds_ecbplus(path):
            return None
        suspects = [*chain.from_iterable(files_by_format(path)), files[0]]
        if any(reader_for(file) for file in suspects if not _is_empty(file)):
            return None
        if columns:
            raise InputError(f"{path}: is not a table, so it has no columns. Drop --columns.")
        return _from_files(path, files)
    if reader_for(path):
        return None
    if path.suffix.lower() == ".txt" and not columns and not has_header(path, ["text"]):
        return _from_files(path, [path])
    return _from_table(path, columns)


def _from_files(path: Path, files: list[File]) -> Articles:
    """An article's id is its path within `path`, less `.txt`."""
    documents = {}
    for file in track("Reading", files):
        doc_id = Path(str(file)).relative_to(path).as_posix()[:-4] or path.stem
        if doc_id in documents:
            raise InputError(f"{file}: another file differs only in its ending's case. Rename one.")
        text = "" if _is_empty(file) else read_text(file)
        documents[doc_id] = Document(_unwrapped(re.sub(r"\r\n?", "\n", text)))
    if others := len(members(path)) - len(files) if path.suffix.lower() != ".txt" else 0:
        warn(f"{path.name}: {others:,} file(s) do not end in .txt, and are left out.")
    return Articles(path.resolve().name, documents)


def _is_empty(file: File) -> bool:
    try:
        with file.open("rb") as stream:
            return not stream.read(1)
    except (OSError, *ZIP_ERRORS):
        return False


def _unwrapped(text: str) -> str:
    """A space for each line end that only wraps a sentence. Offsets stay as they are."""
    if not re.search(_STOP, text):  # Line ends are then all that parts its sentences.
        return text
    lines = text.split("\n")
    width, parts = max(map(len, lines)), []
    for line, following in pairwise(lines):
        word = next(iter(following.split()), "")
        is_full = width <= _WIDEST_WRAPPED_LINE and len(line) + len(word) >= width
        is_open = bool(word) and not re.search(rf"(^|{_STOP})\s*$", line)
        parts += [line, " " if is_open and (is_full or word[0].islower()) else "\n"]
    return "".join([*parts, lines[-1]])


def _from_table(source: Path | pd.DataFrame, columns: Mapping[str, str]) -> Articles | None:
    """None for a table with offsets, unless `--columns start= end=` sets them aside.

    With no `doc_id` column, an article's id is its row's number.
    """
    file = open_table(source, [columns.get(ours) or ours for ours in REQUIRED])
    if any(columns.get(ours, file.matches(ours)) for ours in _OFFSETS):
        return None
    columns = {ours: name for ours, name in columns.items() if ours not in _OFFSETS}
    table = read_table(file, ["text"], ["doc_id"], columns=columns, keep_all=True)
    rows, documents = table.frame.index, {}
    ids = table.strings("doc_id") if "doc_id" in table else list(map(str, rows))
    for row, doc_id, text in zip(rows, ids, table.frame["text"].tolist(), strict=True):
        if doc_id in documents:
            raise table.error(
                row,
                f"{doc_id!r} is the doc_id of an earlier row. Give each article its own. If the "
                "rows are mentions, name their start and end columns with --columns.",
            )
        documents[doc_id] = Document(_unwrapped(text))
    others = other_columns(table, columns, ["doc_id"])
    return Articles(Path(table.name).name, documents, others.set_axis(ids))
