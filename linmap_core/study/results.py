"""What a study records of each system that it scored, and of each map that it fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from linmap_core.evaluation.comparison import median_draw
from linmap_core.evaluation.resampling import interval
from linmap_core.spaces import Array

if TYPE_CHECKING:
    from linmap_core.maps.base import Map

Kind = Literal["baseline", "native", "mapped", "learned"]
Draw = TypeVar("Draw")


@dataclass(frozen=True)
class Result:
    """One system, scored one way: a row of a study's score table.

    source, target: the heat map's row and column. They are equal for a native space, and empty
        for a row that has no cell.
    method: the map of a mapped space, such as "ridge", or the kind of a baseline.
    variant: results that share a variant share a heat map, such as "word" or "sentence".
    mode: tells apart the results of one map, where it is scored in several ways.
    space: the native or mapped space whose vectors it uses, if that has another name.
    mapped_items: the boolean column of the study's items that marks those which go through the
        map. The others keep the target's vectors. With none, all go through.
    threshold: the cut behind `scores`, and `threshold_from` how it was set, such as "dev-tuned".
    step: the distance between the thresholds at which the study holds its scores.
    draws: the headline score on each bootstrap resample, and `other_draws` the other scores.
        Results that are compared use the same resamples, so that their differences are paired.
    dev_score: its score on the rows that choose the leader, which are never the test rows.
    may_lead: False keeps it from being the leader.
    applies_to: of a baseline, the results that have to beat it. With none, all have to.
    scored_on: its rows, if they are not the study's test rows. It then meets only the baselines
        of those rows, and is never the leader.
    part_of: the result that holds its headline score, where it is only one part of that.
    counts: whole numbers that describe its answers, such as how many clusters it forms.
    details: what only its task records, as JSON values.
    """

    name: str
    kind: Kind
    scores: dict[str, float]
    source: str = ""
    target: str = ""
    method: str = ""
    variant: str = ""
    threshold: float | None = None
    draws: Array | None = field(default=None, compare=False, repr=False)
    details: dict[str, Any] = field(default_factory=dict)
    other_draws: dict[str, Array] = field(default_factory=dict, compare=False, repr=False)
    _: KW_ONLY
    mode: str = ""
    space: str = ""
    mapped_items: str = ""
    threshold_from: str = ""
    step: float | None = None
    dev_score: float | None = None
    may_lead: bool = True
    applies_to: Sequence[str] = ()
    scored_on: str = ""
    part_of: str = ""
    counts: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # JSON has only lists, and a result must equal itself after saving.
        object.__setattr__(self, "applies_to", tuple(self.applies_to))

    @property
    def space_name(self) -> str:
        """The name of the space whose vectors it uses."""
        return self.space or self.name

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% percentile interval of the headline score."""
        return None if self.draws is None else interval(self.draws)

    @property
    def control_draws(self) -> list[float]:
        """Of a random control, the score of each draw. Its own scores are the median draw's."""
        return list(self.details.get("control_draws", ()))

    def with_control_draws(self, scores: Sequence[float]) -> "Result":
        """A copy that records these as its `control_draws`."""
        return replace(self, details=self.details | {"control_draws": list(map(float, scores))})


def random_control(
    draws: Sequence[Draw],
    score: Callable[[Draw], float],
    result_of: Callable[[Draw], Result],
    applies_to: Sequence[str],
) -> Result:
    """The baseline that a random control gives: its draw with the median `score`.

    Only that draw is handed to `result_of`, which names it and scores it in full.
    """
    scores = [score(draw) for draw in draws]
    median = result_of(draws[median_draw(scores)]).with_control_draws(scores)
    return replace(median, kind="baseline", applies_to=applies_to)


@dataclass(frozen=True)
class MapRecord:
    """A map between two of a study's `embeddings`.

    `params` rebuild it with `make_map(method, **params)`, tuned values included. `state` is its
    fitted state. Without one, the map is fitted again on the `train` items when it is needed.

    purpose, verdict: what `Map.advise` is told.
    final_items: the boolean column of the items that marks those on which the map to take away
        is fitted, where they are more than the judged map saw. That fit waits until it is needed.
    """

    source: str
    target: str
    method: str
    params: dict[str, Any]
    state: Mapping[str, Array] | None = field(default=None, compare=False, repr=False)
    purpose: str = ""
    verdict: str = ""
    final_items: str = ""

    @classmethod
    def of(cls, source: str, target: str, fitted: "Map", compact: bool) -> "MapRecord":
        state = None if compact else fitted.state()
        params = fitted.fitted_params()
        return cls(source, target, fitted.method, params, state, fitted.purpose_, fitted.verdict_)
