"""Putting every row of one file through a map, in the memory of one batch."""

import hashlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from linmap_core.context import report
from linmap_core.deploy import writers
from linmap_core.deploy.inspection import Inspection, Inspector
from linmap_core.deploy.texts import ENCODED, open_encoded
from linmap_core.deploy.writers import Output
from linmap_core.errors import InputError
from linmap_core.inputs.vectors import NoVectorsError, VectorBatch, VectorFile, open_vectors
from linmap_core.maps import Map
from linmap_core.spaces import Array, Space


@dataclass(frozen=True)
class RowCounts:
    """How many rows there were, and of those how many had no vector, had zeros, or lay far away."""

    rows: int = 0
    missing: int = 0
    zero: int = 0
    far: int = 0

    def __add__(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Conversion:
    """A map, the `space` that it lands in, and the options of `apply_map`."""

    fitted: Map
    space: Space
    normalise: bool
    check: bool
    column: str | None
    model: str | None
    role: str | None

    def open(self, path: Path, with_words: bool = False) -> VectorFile:
        """The file's vectors, or its texts as vectors. Another width or space is refused."""
        try:
            columns = {"vector": self.column} if self.column else None
            file = open_vectors(path, columns, keys=with_words)
        except NoVectorsError:
            return open_encoded(path, self.fitted, self.column, self.model, self.role)
        width = self.fitted.n_features_in_
        if file.width != width and file.rows != 0:
            is_reversed = file.width == self.fitted.n_features_out_
            raise InputError(
                f"{path}: its vectors are {file.width} wide, but the map's source is {width} wide. "
                f"Use a map {'in the other direction' if is_reversed else 'for these vectors'}."
            )
        stated = writers.stated_space(file)
        if self.check and stated and self._is_other_space(stated):
            raise InputError(
                f"{path}: was converted into {stated.describe()}, which is not this map's source. "
                "Give the original file."
            )
        return file

    def run(self, file: VectorFile, out: Output, far: Output | None, label: str) -> RowCounts:
        """Write the converted rows to `out` and list the far ones in `far`, whole or not at all.

        `label` is what that list and the progress bar call the file.
        """
        counts, stage = RowCounts(), f"Converting {label}"
        report(stage, 0, file.rows or 0)
        with (
            writers.table_writer(far) if far else nullcontext() as write_far,
            writers.vector_writer(out, file, self.fitted.output_width_, self.space) as write,
        ):
            for batch in self._batches(file):
                found = self._inspector.inspect(batch.matrix)
                if self.check and file.format != ENCODED:
                    self._inspector.refuse_other_spaces(
                        file.name, batch.matrix, batch.numbers, found
                    )
                write(batch, self._mapped(batch.matrix, found.is_zero))
                if write_far:
                    write_far(_far_rows(file, label, batch, found))
                missing, zero = int(batch.is_missing.sum()), int(found.is_zero.sum())
                counts += RowCounts(
                    len(batch.matrix), missing, zero - missing, int(found.is_far.sum())
                )
                report(stage, counts.rows, file.rows or 0)
        return counts

    def digest(self) -> str:
        """Changes with anything here that decides the output."""
        options = self.normalise, self.check, self.column, self.model, self.role
        return hashlib.sha256(self.fitted.to_bytes() + repr(options).encode()).hexdigest()

    @cached_property
    def _inspector(self) -> Inspector:
        return Inspector(self.fitted)

    def _is_other_space(self, stated: Space) -> bool:
        source = self.fitted.source_
        if source and source.same_as(stated):
            return False
        # Vectors from files have only names, which may differ from one study to the next.
        return stated == self.space or bool(stated.model and source and source.model)

    def _batches(self, file: VectorFile) -> Iterator[VectorBatch]:
        """At least one, from which a writer learns the columns of a file with no rows."""
        matrix = np.zeros((0, self.fitted.n_features_in_), np.float32)
        empty = VectorBatch(file.schema.empty_table(), np.zeros(0, int), matrix, np.zeros(0, bool))
        batches = file.batches()
        yield next(batches, empty)
        yield from batches

    def _mapped(self, x: Array, is_zero: Array) -> Array:
        mapped = np.require(self.fitted.transform_unchecked(x), np.float32, ["C", "W", "O"])
        if self.normalise:
            lengths = np.sqrt(np.einsum("ij,ij->i", mapped, mapped))
            mapped *= (1 / np.where(lengths > 0, lengths, 1))[:, None]
        # Zeros stand for no vector. As the intercept, they would lie near every query.
        mapped[is_zero] = 0
        return np.asarray(mapped)


def _far_rows(file: VectorFile, label: str, batch: VectorBatch, found: Inspection) -> pa.Table:
    """Where each far row stands and how far it lies, before its other columns."""
    is_far = found.is_far
    others = writers.other_columns(file, batch.columns)
    columns = {
        "input_file": pa.array([label] * int(is_far.sum()), pa.string()),
        "input_row": pa.array(batch.numbers[is_far], pa.int64()),
        "far_by": pa.array(found.distance[is_far].round(3)),
    }
    return pa.table(columns | {name: others[name].filter(is_far) for name in others.column_names})
