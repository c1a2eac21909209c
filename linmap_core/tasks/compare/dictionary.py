"""Two vocabularies, and the word list in MUSE's form that pairs them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded, split_by_group
from linmap_core.inputs.batches import TABLE_ENDINGS
from linmap_core.inputs.join import normal, word_rows
from linmap_core.inputs.tables import read_rows
from linmap_core.inputs.text import ending, read_lines
from linmap_core.inputs.vectors import load_vectors
from linmap_core.spaces import Embeddings, Space
from linmap_core.tasks.compare.options import FEWEST_ROWS, CompareOptions

TEST_SHARE = 0.2
MOST_TEST_WORDS = 5000


@dataclass(frozen=True, eq=False)
class WordSpace:
    words: pd.Index
    embeddings: Embeddings

    @classmethod
    def read(cls, name: str, file: str, options: CompareOptions) -> "WordSpace":
        loaded = load_vectors(file, name, options.columns)
        rows = word_rows(loaded, limit=options.limit)
        embeddings = Embeddings(Space(name), loaded.matrix[list(rows.values())])
        return cls(pd.Index(list(rows)), embeddings.halved() if options.compact else embeddings)


def read_dictionary(path: str | Path) -> pd.DataFrame:
    """Each pair of a `word` and a `translation`, once."""
    pairs, unpaired = [], []
    for row, cells in _rows(Path(path)):
        words = [normal(cell) for cell in cells if cell.strip()]
        if len(words) > 2:
            raise InputError(
                f"{path}, row {row}: has {len(words)} parts, in {' '.join(words)[:60]!r}. Give a "
                "word and one translation a line, with a tab between them if either has a space."
            )
        if len(words) == 2:
            pairs.append(words)
        else:
            unpaired += words
    if pairs and unpaired:
        warn(f"{path}: {len(unpaired):,} lines have only one word, and were left out.", unpaired)
    if not pairs:
        raise InputError(f"{path}: has no pairs. Give a word and one translation a line.")
    frame = pd.DataFrame(pairs, columns=["word", "translation"])
    if repeats := int(frame.duplicated().sum()):
        warn(f"{path}: {repeats:,} pairs repeat an earlier one, and count once.")
    return frame.drop_duplicates(ignore_index=True)


def read_vocabularies(options: CompareOptions) -> list[WordSpace]:
    if len(options.vectors or ()) != 2 or options.data or options.models or options.layers:
        raise InputError(
            "--dictionary joins two files of word vectors, and takes no texts, models or layers. "
            "Give --vectors NAME=FILE twice, the source language first."
        )
    return [WordSpace.read(name, file, options) for name, file in (options.vectors or {}).items()]


def split_pairs(
    options: CompareOptions, source: WordSpace, target: WordSpace
) -> tuple[pd.DataFrame, float]:
    """The pairs that have both vectors, and the share of the test words that are among them.

    They have `word`, `translation`, `split`, and the vocabularies' rows `source` and `target`.
    """
    pairs = read_dictionary(str(options.dictionary))
    if options.test_dictionary:
        test = read_dictionary(options.test_dictionary).assign(split="test")
        if (seen := pairs["word"].map(folded).isin(test["word"].map(folded))).any():
            warn(f"{seen.sum():,} training pairs have a test word as source, and were left out.")
        pairs = pd.concat([pairs[~seen].assign(split="train"), test])
    else:
        share = min(TEST_SHARE, MOST_TEST_WORDS / pairs["word"].nunique())
        shares = {"train": 1 - share, "test": share}
        pairs["split"] = split_by_group(pairs["word"].map(folded), options.seed, shares)
    pairs["source"] = source.words.get_indexer(pairs["word"])
    pairs["target"] = target.words.get_indexer(pairs["translation"])
    is_known = (pairs["source"] >= 0) & (pairs["target"] >= 0)
    known, missing = pairs[is_known].reset_index(drop=True), pairs[~is_known]
    swapped = pairs["word"].isin(target.words) & pairs["translation"].isin(source.words)
    if swapped.sum() > 2 * len(known):
        raise InputError(
            f"{options.dictionary}: {len(known):,} pairs have vectors, and {swapped.sum():,} would "
            "with the languages swapped. Give the --vectors of its first column first."
        )
    listed, covered = (rows["word"][rows["split"] == "test"].nunique() for rows in (pairs, known))
    if min(covered, known["word"].nunique() - covered) < 2 or len(known) < FEWEST_ROWS:
        raise InputError(
            f"{options.dictionary}: only {len(known):,} of {len(pairs):,} pairs have both vectors, "
            f"and {covered} of their words are for testing. Give more pairs, spelt as in the "
            "vector files: letter case counts."
        )
    if len(missing):
        warn(
            f"{len(missing):,} of {len(pairs):,} pairs lack a word's vector, and were left out.",
            missing["word"] + " " + missing["translation"],
        )
    return known, covered / listed


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    if ending(path) in TABLE_ENDINGS:
        return ((row, cells) for row, *cells in read_rows(path, quoted=False).frame.itertuples())
    lines = enumerate(map(str.strip, read_lines(path)), 1)
    return ((row, line.split("\t" if "\t" in line else None)) for row, line in lines)
