"""A study: everything that one run produced, and all that the pages need."""

import re
import uuid
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation import selection
from linmap_core.evaluation.comparison import beats
from linmap_core.evaluation.protocols import HELD_OUT, PROTOCOLS, Protocol
from linmap_core.evaluation.resampling import Estimate
from linmap_core.spaces import Array, Embeddings
from linmap_core.study.file import read_study, write_study
from linmap_core.study.records import Display
from linmap_core.study.results import MapRecord, Result
from linmap_core.study.sharing import for_saving

if TYPE_CHECKING:
    from linmap_core.maps.base import Map


@dataclass(eq=False)
class Study:
    """Everything that one run produced.

    headline: the score key that ranks `results`. `labels` gives score keys their display names.
    finding: the main result, in one plain sentence.
    embeddings: native spaces. Each has one row for each row of `tables["items"]`.
    maps: keyed by the name of the mapped space, as in `results`.
    tables, arrays, extras: a task's data frames, arrays and JSON values, by name.
    notes: caveats on the scores. `command` rebuilds the study.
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

    def __repr__(self) -> str:
        return f"<Study {self.title!r}: {self.task}, {len(self.results)} results>"

    @property
    def protocol(self) -> str:
        """The protocol's name."""
        return str(self.settings.get("protocol", HELD_OUT.name))

    @property
    def rules(self) -> Protocol:
        """How the study split, fitted and chose."""
        return PROTOCOLS[self.protocol]

    @property
    def display(self) -> Display:
        """The part of `extras` that says how pages show the study."""
        return Display.read(self.extras)

    def label(self, key: str) -> str:
        """A score's name on screen."""
        return self.labels.get(key, key)

    def named_counts(self) -> dict[str, int]:
        """The counts by their names on screen, which `labels` may give.

        A count that shares its key with a score is labelled under `count of KEY`.
        """
        return {
            self.labels.get(f"count of {key}", self.label(key)).replace("_", " "): n
            for key, n in self.counts.items()
        }

    def result(self, name: str) -> Result:
        """The result of that name, in which `->` may stand for `→`."""
        named = {result.name: result for result in self.results}
        return named[_spelt(name, named, "result")]

    def best(self, *kinds: str) -> Result | None:
        """The top result of these kinds by the headline score, and so picked on test."""
        scored = [r for r in self._rivals(kinds) if self.headline in r.scores]
        return max(scored, key=lambda r: r.scores[self.headline], default=None)

    def winner(self, *kinds: str) -> selection.Winner | None:
        """The name of the result of these kinds to report, and what it was chosen on."""
        own, display = {r.name: r for r in self._rivals(kinds)}, self.display
        if display.primary in own:
            return selection.Winner(display.primary, display.primary_basis)
        # Maps compete on what survives them.
        key = (kinds == ("mapped",) and display.survival) or self.headline
        dev = f"dev_{key}"
        picked = selection.pick(
            {name: r.scores[key] for name, r in own.items() if key in r.scores},
            {name: r.details[dev] for name, r in own.items() if dev in r.details},
            display.tuned_basis or selection.ON_DEV,
        )
        return picked or next(map(selection.Winner, own), None)

    def leader(self, *kinds: str) -> Result | None:
        """The result of these kinds to report. `winner` says whether it was picked on test."""
        winner = self.winner(*kinds)
        return self.result(winner.name) if winner else None

    def baselines(self, result: Result, key: str) -> list[Result]:
        """The baselines that have this score, and that apply to this result."""
        scored = (r for r in self._rivals(["baseline"], result.facts.scored_on) if key in r.scores)
        return [r for r in scored if result.name in (r.details.get("applies_to") or [result.name])]

    def _rivals(self, kinds: Collection[str], scored_on: str = "") -> list[Result]:
        own = (r for r in self.results if r.kind in kinds)
        return [r for r in own if r.details.get("scored_on", "") == scored_on]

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

    def rows(self, split: str) -> Array:
        """The positions of the items in `split`."""
        return (self.tables["items"]["split"] == split).to_numpy().nonzero()[0]

    def map(self, name: str) -> "Map":
        """The fitted map of a mapped space."""
        from linmap_core.maps import make_map
        from linmap_core.maps.migrations import upgrade_state

        record = self.maps[_spelt(name, self.maps, "map")]
        source, target = self.embeddings[record.source], self.embeddings[record.target]
        linear_map = make_map(record.method, **record.params)
        if record.state is not None:
            return linear_map.restore(upgrade_state(record.state), source.space, target.space)
        train = self.rows("train")
        return linear_map.fit(source[train], target[train])

    def vectors(self, name: str, rows: Any = slice(None)) -> Array:
        """The items' vectors in a native or a mapped space, shape (rows, width)."""
        if name in self.embeddings:
            return self.embeddings[name][rows].vectors
        name = _spelt(name, [*self.embeddings, *self.maps], "space")
        return self.map(name).transform(self.embeddings[self.maps[name].source][rows])

    def scores(self) -> pd.DataFrame:
        """One row a result: its scores, the headline's interval and the baseline check."""
        rows = []
        for result in self.results:
            low, high = result.interval or (None, None)
            rows.append(
                {"name": result.name, "kind": result.kind, "threshold": result.threshold}
                | result.scores
                | {"low": low, "high": high, "beats_baselines": self.beats_baselines(result)}
            )
        return pd.DataFrame(rows)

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
        }

    def save(self, path: str | Path) -> None:
        """Write a `.linmap` file, whole or not at all, with no absolute path in it."""
        write_study(vars(for_saving(self)), Path(path))


def open_study(path: str | Path) -> Study:
    """Read a `.linmap` file, whole."""
    return Study(**read_study(Path(path)))


def _spelt(name: str, names: Collection[str], what: str) -> str:
    for spelling in (name, re.sub(r" *(->|→) *", " → ", name)):
        if spelling in names:
            return spelling
    raise InputError(f"This study has no {what} called {name!r}. It has: {', '.join(names)}.")
