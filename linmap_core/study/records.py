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
class Facts(Record):
    """OLD, to be deleted: use the fields of `Result`.

    threshold_from: how its threshold was set, such as "dev-tuned".
    step: the smallest move of its threshold that a slider makes.
    clusters: how many clusters it forms.
    space: the space whose vectors it used, where that is not its own name.
    applies_to: of a baseline, the results that have to beat it. By default, all.
    scored_on: its rows, if they are not the study's test rows. It is then never a leader, and meets
        only the baselines of those rows.
    ranking: the result that holds its score, where it is only one part of that.
    control_draws: of a random control, the score of each draw. It is the median one.
    """

    threshold_from: str = ""
    step: float | None = None
    clusters: int | None = None
    space: str = ""
    applies_to: Sequence[str] | None = None
    scored_on: str = ""
    ranking: str = ""
    control_draws: Sequence[float] = ()


@dataclass(frozen=True)
class Slider(Record):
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
    counts: Sequence[str] = ()  # OLD, to be deleted: `Metric.unit` says it.
    marks: Mapping[str, Sequence[float]] = field(default_factory=dict)
    default: Sequence[str] = ()  # OLD, to be deleted.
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


@dataclass(frozen=True)
class Display(Record):
    """OLD, to be deleted: use the fields of `Study`, and `Presentation`.

    primary: the result to report, and `primary_basis` how it was chosen.
    tuned_basis: what the results' `dev_…` details were measured on, if not dev.
    survival: the score that says what survives a map, if not the headline.
    main_scores: those that tables open on.
    colour_by: the item columns that colour a projection.
    similarities_note: how the pairs of the KDE plots were chosen.
    every_pair: whether those are all the scored pairs, and not a sample.
    pages: the task's pages that it can fill, if not all.
    finding_leads: whether Home opens on the finding, as it should where that is advice.
    """

    primary: str = ""
    primary_basis: str = ""
    tuned_basis: str = ""
    survival: str = ""
    main_scores: Sequence[str] = ()
    colour_by: Sequence[str] = ()
    similarities_note: str = ""
    every_pair: bool = False
    pages: Sequence[str] = ()
    finding_leads: bool = False
    slider: Slider | None = None

    def __post_init__(self) -> None:
        if isinstance(self.slider, Mapping):
            object.__setattr__(self, "slider", Slider.read(self.slider))
