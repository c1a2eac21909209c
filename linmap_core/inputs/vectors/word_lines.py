"""A word and its values on each line: word2vec's text format, GloVe and fastText's .vec.

Not through gensim, which can name no line, and stops at words with spaces.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.batches import batched
from linmap_core.inputs.tables import SAMPLE_ROWS
from linmap_core.inputs.text import read_lines
from linmap_core.inputs.vectors.columns import NUMBER, is_mostly
from linmap_core.inputs.vectors.files import (
    FORMATS,
    NoVectorsError,
    VectorFile,
    WordPart,
    of_words,
    stack_lists,
)

_COUNTS = re.compile(r"\s*([1-9]\d{0,11})\s+(\d{1,12})\s*")


def open_word_lines(path: Path) -> VectorFile | None:
    """The file, or None if its numbers stand in a table of another form."""
    head = [line for _, line in islice(_filled_lines(path), SAMPLE_ROWS)]
    if head and (counts := _COUNTS.fullmatch(head[0])):
        rows, width = map(int, counts.groups())
        return _opened(path, "word2vec", rows, width, skip=1)
    items = [item for line in head for item in re.split(r'[\s,;|\[\]{}"]+', line[-4000:]) if item]
    if not is_mostly(items, NUMBER.fullmatch):
        raise NoVectorsError(f"{path}: its first lines hold no vectors. Vectors come as {FORMATS}.")
    lines = [_cells(line) for line in head]
    widths = [len(list(takewhile(NUMBER.fullmatch, cells[::-1]))) for cells in lines]
    width = mode(widths)
    has_words = is_mostly(
        [cells[0].strip('"') for cells in lines], lambda cell: not NUMBER.fullmatch(cell)
    )
    is_delimited = any(head[-1].count(separator) >= width for separator in "\t,;|")
    if not has_words or is_delimited or not 0 < width < len(lines[-1]):
        return None
    # R's header holds no numbers, and pandas' counts the columns.
    counts_columns = lines[0][-2:] == [f"{width - 2}", f"{width - 1}"]
    has_header = not widths[0] or (counts_columns and "." in head[-1] and "." not in head[0])
    return _opened(path, "glove", None, width, skip=1 if has_header else 0)


def _opened(path: Path, format: str, rows: int | None, width: int, skip: int) -> VectorFile:
    def parts() -> Iterator[WordPart]:
        doubtful: list[int] = []
        for part in batched(islice(_filled_lines(path), skip, None), lambda row: len(row[1])):
            numbers = np.array([number for number, _ in part])
            entries = [_entry(path, number, line, width, doubtful) for number, line in part]
            words = [_unquoted(word) if rows is None else word for word, _ in entries]
            lists = pc.ascii_split_whitespace(pa.array([values for _, values in entries]))
            matrix, _ = stack_lists(str(path), lists, width, numbers)
            yield numbers, words, matrix
        if doubtful:
            warn(
                f"{path}: a number was read as the end of a word on {len(doubtful):,} lines, from "
                f"line {doubtful[0]} on."
            )

    return of_words(str(path), format, width, rows, parts)


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    # word2vec's own tool cuts long words in the middle of a letter.
    lines = enumerate(read_lines(path, errors="replace"), 1)
    return ((number, line.strip(" \t")) for number, line in lines if line.strip())


def _entry(path: Path, number: int, line: str, width: int, doubtful: list[int]) -> tuple[str, str]:
    """A line's word and its values. The line joins `doubtful` if the word ends in a number."""
    word, _, values = line.partition(" ")
    if values.count(" ") == width - 1 and "\t" not in line and "  " not in line and values:
        return word, values
    cells = _cells(line)
    parts, numbers = cells[:-width], cells[-width:]
    if len(cells) == width and _decimals(cells[0]):
        return " ", " ".join(numbers)
    ends_in_number = len(parts) > 1 and NUMBER.fullmatch(parts[-1])
    # "route 66" is a word, but a number written as the values are is one value too many.
    if not parts or (
        ends_in_number and _decimals(parts[-1]) >= min(2, max(map(_decimals, numbers)))
    ):
        raise InputError(
            f"{path}, line {number}: not a word and {width:,} numbers, as the other lines are. "
            "Mend or drop it."
        )
    if ends_in_number:
        doubtful.append(number)
    return " ".join(parts), " ".join(numbers)


def _cells(line: str) -> list[str]:
    """The line cut at spaces and tabs. A no-break space is part of a word."""
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2]) if NUMBER.fullmatch(cell) else 0


def _unquoted(word: str) -> str:
    """pandas and R quote words. A quotation mark that pairs with none is a word, as in GloVe."""
    return word[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")+"', word) else word
