"""Typed views of the tables that any study may hold, and that the shared pages read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmap_core.spaces import Array
from linmap_core.study.study import Study


@dataclass(frozen=True, eq=False)
class TableView:
    """One of `Study.tables`: its key, the columns that it must have, and what is asked of it."""

    key: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    frame: pd.DataFrame

    def __post_init__(self) -> None:
        if missing := [name for name in self.columns if name not in self.frame]:
            raise TypeError(f"The table {self.key!r} lacks the columns {missing}.")

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study.tables[cls.key])

    @classmethod
    def find(cls, study: Study) -> Self | None:
        return cls.of(study) if cls.key in study.tables else None

    def stored(self) -> dict[str, pd.DataFrame]:
        return {self.key: self.frame}


class Items(TableView):
    """A row for each row of every space. Maps fit on the `split` "train" and are judged on "test".

    It may also have a `context`, a `group` whose rows never straddle a fold, a gold `cluster`, and
    `scored`, where the scored rows are not the test rows.
    """

    key = "items"
    columns: ClassVar[tuple[str, ...]] = ("label", "split")
    # Their values mean nothing to a reader, so figures call each by its commonest label.
    id_columns = ("cluster", "group")

    @property
    def labels(self) -> pd.Series:
        return self.frame["label"].astype(str)

    @property
    def groups(self) -> Array | None:
        return self.frame["group"].to_numpy(dtype=str) if "group" in self.frame else None

    @property
    def gold_clusters(self) -> Array | None:
        """Each item's true cluster, where the task clusters and the data has labels."""
        return self.frame["cluster"].to_numpy() if "cluster" in self.frame else None

    @property
    def scored(self) -> Array:
        """The positions of the rows that the study's scores come from."""
        marks = self.frame.get("scored", self.frame["split"] == "test")
        return marks.to_numpy().nonzero()[0]


class JudgedPairs(TableView):
    """A row for each pair that the study judges or plots, with every result's raw score of it.

    pair_type: the type of the first row is the true one, which a result should accept.
    first, second: positions among all the `Items`.

    An end reads as its item's `label` and `context`, unless the table has `first_label` and
    `first_context`, or the same for `second`. A task may add columns of its own.
    """

    key, columns = "judged_pairs", ("pair_type", "first", "second")
    _SCORE, _CUT = "score: ", "cut: "

    @classmethod
    def made(
        cls,
        pairs: pd.DataFrame,
        scores: Mapping[str, ArrayLike],
        cuts: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """`scores` has a value a pair, for each result or native space by its name.

        `cuts` has the cut that each pair met, for the results whose folds each set their own.
        """
        columns = {cls._SCORE + name: np.asarray(values) for name, values in scores.items()}
        columns |= {cls._CUT + name: np.asarray(values) for name, values in (cuts or {}).items()}
        return cls(pd.concat([pairs.reset_index(drop=True), pd.DataFrame(columns)], axis=1))

    def __contains__(self, name: str) -> bool:
        return self._SCORE + name in self.frame

    @property
    def names(self) -> list[str]:
        """Those of the results and spaces that have scores."""
        return [c.removeprefix(self._SCORE) for c in self.frame if c.startswith(self._SCORE)]

    @property
    def pairs(self) -> pd.DataFrame:
        """The columns that describe the pairs, without any result's."""
        return self.frame.loc[:, ~self.frame.columns.str.startswith((self._SCORE, self._CUT))]

    @property
    def is_true(self) -> Array:
        """Which pairs are of the type that should be accepted."""
        types = self.frame["pair_type"].to_numpy()
        return np.asarray(types == types[:1])

    def scores(self, name: str) -> Array:
        """A cosine, a probability or another raw score for each pair. NaN where there is none."""
        return self.frame[self._SCORE + name].to_numpy(float)

    def fold_cuts(self, name: str) -> Array | None:
        """The cut that each pair met in its fold, if the result's folds each set their own."""
        column = self._CUT + name
        return self.frame[column].to_numpy(float) if column in self.frame else None

    def labels(self, items: Items, end: Literal["first", "second"]) -> Array:
        """The word or text at one end of each pair."""
        if f"{end}_label" in self.frame:
            return self.frame[f"{end}_label"].to_numpy()
        return items.labels.to_numpy()[self.frame[end]]


class ByResult(TableView):
    """A table with rows for each of several results."""

    @property
    def names(self) -> list[str]:
        return list(self.frame["result"].unique())

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.frame[self.frame["result"] == name]


class Sweeps(ByResult):
    """Scores at rising thresholds. A row holds up to the next, and the first holds below it too."""

    key, columns = "sweeps", ("result", "threshold")

    def at(self, threshold: float) -> pd.DataFrame:
        """Every result's scores at a threshold, indexed by its name."""
        holds = (self.frame["threshold"] <= threshold + 1e-9) | ~self.frame["result"].duplicated()
        rows = self.frame[holds].drop_duplicates("result", keep="last")
        return rows.set_index(rows["result"].astype(str)).drop(columns=["result", "threshold"])


class Layers(TableView):
    """Each layer of the `source` model mapped into each layer of the `target` model."""

    key = "layers"
    columns = ("source", "target", "source_layer", "target_layer", "r2", "top1", "cka")


SHARED_VIEWS = (Items, JudgedPairs, Sweeps, Layers)
