"""The typed records in which a task tells the shared pages, and its own, about a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class Record:
    """A task's own values in `Study.extras` or `Result.details`, with a field for each key.

    The run writes `record.stored()` and a page calls `Record.read(...)`, so no key is spelt twice.
    """

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    def stored(self) -> dict[str, Any]:
        values = ((f, getattr(self, f.name)) for f in fields(self))
        return {
            f.name: value.stored() if isinstance(value, Record) else value
            for f, value in values
            if value != f.default
        }


@dataclass(frozen=True)
class Slider:
    """The live threshold, over the columns of `Sweeps`.

    label: what the threshold is.
    curves: the columns to draw, three at most. The last is the main one.
    columns: those to list beside each space.
    marks: named thresholds to mark, such as {"thesis": [0.6, 0.75]}.
    strict: whether a pair has to lie above the threshold. Otherwise it is enough to reach it.
    """

    label: str
    curves: Sequence[str]
    columns: Sequence[str]
    marks: Mapping[str, Sequence[float]] = field(default_factory=dict)
    strict: bool = False


@dataclass(frozen=True)
class Presentation:
    """How the shared pages show a study.

    opening: the result that pages open on, if not the study's primary one.
    slider: the live threshold, if the study has `Sweeps`.
    colour_by: the item columns that can colour a projection.
    pairs_note: how the judged pairs were chosen.
    every_pair: whether those are all the scored pairs, and not a sample.
    pages: the task's pages that it can fill, if not all.
    finding_leads: whether Home opens on the finding, as it should where that is advice.
    """

    opening: str = ""
    slider: Slider | None = None
    colour_by: Sequence[str] = ()
    pairs_note: str = ""
    every_pair: bool = False
    pages: Sequence[str] = ()
    finding_leads: bool = False
