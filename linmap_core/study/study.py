"""A study: everything that one run produced, and all that the pages need."""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, fields, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import beats, draws_below
from linmap_core.evaluation.metrics import Metric
from linmap_core.evaluation.protocols import HELD_OUT, PROTOCOLS, Protocol
from linmap_core.evaluation.resampling import Estimate
from linmap_core.evaluation.winners import ON_DEV, Winner, pick
from linmap_core.spaces import Array, Embeddings
from linmap_core.study import sharing
from linmap_core.study.file import write_study
from linmap_core.study.records import Presentation
from linmap_core.study.results import MapRecord, Result

if TYPE_CHECKING:
    from linmap_core.maps.base import Map
    from linmap_core.plots.notebook import LinkedView


@dataclass(eq=False)
class Study:
    """Everything that one run produced.

    headline: the key of the score that ranks `results`. `metrics` describe all the scores.
    map_score: the key of the score that says what survives a map, if not the headline.
    finding: the main result, in plain sentences.
    primary: the result whose answers the study gives by default, and how it was chosen.
    dev_basis: how a leader that has the best `dev_score` was chosen, such as "chosen on dev".
    counts: the sizes of the data. `labels` may give them other names on screen.
    embeddings: native spaces. Each has one row for each row of `tables["items"]`.
    maps: keyed by the name of the mapped space.
    tables, arrays, extras: a task's data frames, arrays and JSON values, by name.
    reported: further JSON values that `summary` gives.
    notes: caveats on the scores. `command` rebuilds the study.
    overlap: says so if the splits that were given share rows, which flatters the scores.
    data_digest: a hash of the content of all the data that the run read.
    """

    task: str
    title: str
    headline: str
    finding: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    embeddings: dict[str, Embeddings] = field(default_factory=dict)
    maps: dict[str, MapRecord] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    extras: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    credits: list[str] = field(default_factory=list)
    command: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    _: KW_ONLY
    metrics: Sequence[Metric] = ()
    map_score: str = ""
    primary: Winner | None = None
    dev_basis: str = ON_DEV
    presentation: Presentation = field(default_factory=Presentation)
    reported: dict[str, Any] = field(default_factory=dict)
    overlap: str = ""
    data_digest: str = ""

    def __post_init__(self) -> None:
        self._fitted: dict[str, Map] = {}

    def __repr__(self) -> str:
        return f"<Study {self.title!r}: {self.task}, {len(self.results)} results>"

    def __str__(self) -> str:
        return str(_notebook().summary_text(self))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return str(_notebook().summary_html(self))

    def view(self, result: str | None = None, threshold: float | None = None) -> "LinkedView":
        """The linked view as a notebook widget, whose `result` and `threshold` follow the mouse."""
        return cast("LinkedView", _notebook().LinkedView(self, result, threshold))

    @property
    def protocol(self) -> str:
        """The protocol's name."""
        return str(self.settings.get("protocol", HELD_OUT.name))

    @property
    def rules(self) -> Protocol:
        """How the study split, fitted and chose."""
        return PROTOCOLS[self.protocol]

    @property
    def caveats(self) -> list[str]:
        """The sentences that say why its scores are not held out. Most studies have none."""
        return [sentence for sentence in (self.rules.caveat, self.overlap) if sentence]

    @property
    def caveat_label(self) -> str:
        """`caveats` in a few words, which every exported table and figure carries."""
        reasons = []
        if self.rules.caveat:
            reasons.append(f"{self.protocol} protocol")
        if self.overlap:
            reasons.append("the given splits overlap")
        return f"Not held out: {' and '.join(reasons)}" if reasons else ""

    def metric(self, key: str | None = None) -> Metric:
        """How a score is named and printed, by default the headline."""
        key = key or self.headline
        return next((metric for metric in self.metrics if metric.key == key), Metric(key, key))

    def label(self, key: str) -> str:
        """A score's name on screen."""
        return self.metric(key).label

    def named_counts(self) -> dict[str, int]:
        """The counts by their names on screen."""
        return {self.labels.get(key, key.replace("_", " ")): n for key, n in self.counts.items()}

    def counts_text(self) -> str:
        """The counts as a phrase, such as "160 training rows, 40 test rows"."""
        return ", ".join(f"{count:,} {what}" for what, count in self.named_counts().items())

    def result(self, name: str) -> Result:
        """The result of that name, in which `->` may stand for `→`."""
        named = {result.name: result for result in self.results}
        return named[_required(name, {r.name: r.method for r in self.results}, "result")]

    def best(self, *kinds: str) -> Result | None:
        """The top result of these kinds by the headline score, and so picked on test."""
        scored = [r for r in self._candidates(kinds) if self.headline in r.scores]
        return max(scored, key=lambda r: r.scores[self.headline], default=None)

    def winner(self, *kinds: str) -> Winner | None:
        """The name of the result of these kinds to report, and what it was chosen on."""
        candidates = self._candidates(kinds)
        if not candidates:
            return None
        if self.primary and self.primary.name in (r.name for r in candidates):
            return self.primary
        key = self.map_score if self.map_score and kinds == ("mapped",) else self.headline
        on_test = {r.name: r.scores[key] for r in candidates if key in r.scores}
        on_dev = {r.name: r.dev_score for r in candidates if r.dev_score is not None}
        return pick(on_test, on_dev, self.dev_basis) or Winner(candidates[0].name)

    def leader(self, *kinds: str) -> Result | None:
        """The result of these kinds to report. `winner` says whether it was picked on test."""
        winner = self.winner(*kinds)
        return self.result(winner.name) if winner else None

    def _candidates(self, kinds: Collection[str]) -> list[Result]:
        return [r for r in self.results if r.kind in kinds and r.may_lead and not r.scored_on]

    def baselines(self, result: Result, key: str | None = None) -> list[Result]:
        """The baselines that apply to this result and have this score, the strongest first."""
        key = key or self.headline
        found = [
            other
            for other in self.results
            if other.kind == "baseline" and key in other.scores
            if other.scored_on == result.scored_on
            if not other.applies_to or result.name in other.applies_to
        ]
        return sorted(found, key=lambda baseline: -baseline.scores[key])

    def estimate(self, result: Result, key: str | None = None) -> Estimate:
        """A score with its resamples, by default the headline."""
        key = key or self.headline
        draws = result.draws if key == self.headline else result.other_draws.get(key)
        return Estimate(result.scores[key], draws)

    def beats_baselines(self, result: Result, key: str | None = None) -> bool | None:
        """Whether the 95% interval of its paired difference from every baseline lies above 0.

        None if it has no baseline, or leads them in a score that was not resampled.
        """
        key = key or self.headline
        baselines = self.baselines(result, key)
        if not baselines or result.kind == "baseline" or key not in result.scores:
            return None
        return beats(self.estimate(result, key), (self.estimate(r, key) for r in baselines))

    def against_baselines(self, result: Result, key: str | None = None) -> str:
        """`beats_baselines` as a sentence about "it". Empty if the result has no baseline."""
        key = key or self.headline
        baselines = self.baselines(result, key)
        if not baselines or result.kind == "baseline" or key not in result.scores:
            return ""
        estimate, verdict = self.estimate(result, key), self.beats_baselines(result, key)

        def named(baseline: Result) -> str:
            return f"{baseline.name} ({self.metric(key).shown(baseline.scores[key])})"

        if verdict:
            return f"It clearly beats every baseline, of which the best is {named(baselines[0])}."
        if verdict is None:
            return f"It leads the best baseline, {named(baselines[0])}, by a margin not tested."
        unbeaten = next(r for r in baselines if beats(estimate, [self.estimate(r, key)]) is False)
        if estimate.value > unbeaten.scores[key]:
            return f"It is not clearly better than the baseline {named(unbeaten)}."
        return f"It is no better than the baseline {named(unbeaten)}."

    def against_control(self, result: Result, key: str | None = None) -> str:
        """A sentence on where it lies among its random control's draws, if it has a control.

        `key` names the score that the control's draws were ranked by.
        """
        key = key or self.headline
        control = next((r for r in self.baselines(result, key) if r.control_draws), None)
        if control is None or key not in result.scores:
            return ""
        draws, median = control.control_draws, self.metric(key).shown(control.scores[key])
        above = draws_below(result.scores[key], draws)
        return f"It lies above {above} of {len(draws)} shuffled controls, whose median is {median}."

    def rows(self, split: str) -> Array:
        """The positions of the items in `split`."""
        return (self.tables["items"]["split"] == split).to_numpy().nonzero()[0]

    def map(self, name: str) -> "Map":
        """The fitted map of a mapped space or a result, as it is to be used on new vectors."""
        record = self.maps[self.map_name(name)]
        if not record.final_items:
            return self.judged_map(name)
        rows = np.flatnonzero(self.tables["items"][record.final_items])
        return self._rebuilt(replace(record, state=None), rows)

    def judged_map(self, name: str) -> "Map":
        """The map behind the scores. It is `map`, unless that went on to learn from more rows."""
        name = self.map_name(name)
        if name not in self._fitted:
            self._fitted[name] = self._rebuilt(self.maps[name])
        return self._fitted[name]

    def map_name(self, name: str) -> str:
        """The key in `maps` of a mapped space, or of the map that a result uses."""
        methods = {key: record.method for key, record in self.maps.items()}
        return _required(self._space_of(name), methods, "map")

    def _rebuilt(self, record: MapRecord, rows: Array | None = None) -> "Map":
        """A map with no stored state is fitted on `rows`, by default the train items."""
        from linmap_core.maps import make_map

        source, target = self.embeddings[record.source], self.embeddings[record.target]
        fitted = make_map(record.method, **record.params)
        if record.state is None:
            train = self.rows("train") if rows is None else rows
            with within(notes=[]):  # The run has already noted whatever the fit has to say.
                fitted.fit(source[train], target[train])
        else:
            fitted.restore(record.state, source.space, target.space)
        return fitted.advise(record.purpose, record.verdict)

    def vectors(self, name: str, rows: Any = slice(None)) -> Array:
        """The items' vectors in a space, or as a result uses them, shape (rows, width)."""
        methods = {key: record.method for key, record in self.maps.items()}
        space = _required(
            self._space_of(name), dict.fromkeys(self.embeddings, "") | methods, "space"
        )
        if space in self.embeddings:
            return self.embeddings[space][rows].vectors
        record, fitted = self.maps[space], self.judged_map(space)
        mapped = fitted.transform(self.embeddings[record.source][rows])
        result = self._find(name)
        if result is None or not result.mapped_items:
            return mapped
        is_mapped = np.atleast_1d(self.tables["items"][result.mapped_items].to_numpy(bool)[rows])
        native = fitted.prepare_target(self.embeddings[record.target][rows])
        return np.where(is_mapped[:, None], mapped, native)

    def _find(self, name: str) -> Result | None:
        spelt = _spelt(name, {result.name: result.method for result in self.results})
        return next((result for result in self.results if result.name == spelt), None)

    def _space_of(self, name: str) -> str:
        result = self._find(name)
        return result.space_name if result else name

    def pairs(self, result: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """One row a judged pair: its type, its words, a result's score and whether it is accepted.

        The result is by default the one that the dashboard opens on, at its own threshold.
        """
        return _frames().pairs(self, result, threshold)

    def errors(self, result: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """One row a mistake, the worst first: the `error`, its `kind`, its words and its score."""
        return _frames().errors(self, result, threshold)

    def projection(self, result: str | None = None, dimensions: int = 2) -> pd.DataFrame:
        """PCA of the scored items: one row an item and space, at `x`, `y` and in 3D also `z`.

        A map's source, mapped and target space are each projected alone, and turned to match.
        """
        return _frames().projection(self, result, dimensions)

    def scores(self, thresholds: float | Iterable[float] | None = None) -> pd.DataFrame:
        """One row a result: its scores, the headline's interval and the baseline check.

        With `thresholds`, one row a result and threshold, which is rounded down to the slider's
        step. Those scores are picked on test, and have no intervals.
        """
        if thresholds is not None:
            return _frames().scores(self, thresholds)
        rows = []
        for result in self.results:
            low, high = result.interval or (None, None)
            rows.append(
                {"name": result.name, "kind": result.kind, "threshold": result.threshold}
                | result.scores
                | {"low": low, "high": high, "beats_baselines": self.beats_baselines(result)}
            )
        table = pd.DataFrame(rows)
        return table.assign(caveat=self.caveat_label) if self.caveats else table

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        results = [
            {key: value for key, value in vars(result).items() if not key.endswith("draws")}
            | {"interval": result.interval, "beats_baselines": self.beats_baselines(result)}
            for result in self.results
        ]
        spaces = [
            asdict(e.space) | {"width": e.shape[1], "unknown_share": e.unknown_share}
            for e in self.embeddings.values()
        ]
        kinds = ("native", "mapped", "learned")
        return {
            "task": self.task,
            "protocol": self.protocol,
            "finding": self.finding,
            "counts": self.counts,
            "leaders": {kind: asdict(winner) for kind in kinds if (winner := self.winner(kind))},
            "results": results,
            "spaces": spaces,
            "notes": self.notes,
            "command": self.command,
        } | self.reported

    def save(self, path: str | Path) -> None:
        """Write a `.linmap` file, whole or not at all, with no absolute path in it."""
        write_study(sharing.for_saving(self._fields()), Path(path))

    def without_folders(self, read: Iterable[Path] = ()) -> "Study":
        """A copy that names its inputs, and the files that were `read`, without their folders."""
        return Study(**sharing.without_folders(self._fields(), read))

    def with_folders(self) -> "Study":
        """On its author's machine, a copy whose settings and command lead to its inputs again."""
        return replace(self, **sharing.remembered_folders(self.id))

    def _fields(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)}


def caveat_labels(studies: Iterable[Study]) -> str:
    """The `caveat_label` of a table or a figure that draws on several studies."""
    return "; ".join(dict.fromkeys(study.caveat_label for study in studies if study.caveats))


def _notebook() -> ModuleType:
    """A notebook asks the study itself how to show it, so this import points upwards."""
    from linmap_core.plots import notebook

    return notebook


def _frames() -> ModuleType:
    """The tidy frames need the tasks, which stand above a study."""
    from linmap_core.plots import frames

    return frames


def _required(name: str, methods: Mapping[str, str], what: str) -> str:
    if (spelt := _spelt(name, methods)) is None:
        known = "; ".join(methods) or "none"
        raise InputError(f"This study has no {what} called {name!r}. It has: {known}.")
    return spelt


def _spelt(typed: str, methods: Mapping[str, str]) -> str | None:
    """The one name that `typed` stands for. `methods` has all the names, each with its map.

    `->` is `→`, and spaces and letter case are free. `(ridge)` may be written out, and a map's
    method may be left out where only one fits.
    """
    if typed in methods:
        return typed

    def key(name: str) -> str:
        return "".join(name.replace("->", "→").casefold().split())

    alike = [name for name in methods if key(name) == key(typed)]
    if not alike:
        for name, method in methods.items():
            bracket = key(f"({method})")
            if key(name).replace(bracket, "") == key(typed).replace(bracket, ""):
                alike.append(name)
    return alike[0] if len(alike) == 1 else None
