"""The options of `linmap change`, and the named sets of values that fill them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linmap_core.errors import InputError
from linmap_core.tasks.options import Options, maps_option, models_option, option

WORD2VEC = "word2vec"
MEASURES = ("prototype", "pairwise")
DIMENSIONS = ("standardised", "raw")
DICTIONARY = re.compile(r"all|(frequent|stable)(?::(\d{1,9}))?")

_SLIDES = {
    "models": [WORD2VEC],
    "architecture": "skip-gram",
    "epochs": 5,
    "runs": 1,
    "dictionaries": ["all"],
}
_COMBINED = _SLIDES | {"maps": ["cca"], "lemmatise": ["all"], "combine": True}
PRESETS: dict[str, dict[str, Any]] = {
    "cca-150-OT": _SLIDES | {"maps": ["cca"], "widths": [150], "lemmatise": ["targets"]},
    "ort-200-OT": _SLIDES | {"maps": ["orthogonal"], "widths": [200], "lemmatise": ["targets"]},
    "cca-100to220-agg": _COMBINED | {"widths": list(range(100, 221, 20))},
    "cca-100to500-agg": _COMBINED | {"widths": list(range(100, 501, 50))},
    "cca-300-pre-/post-trained": _SLIDES
    | {"maps": ["cca"], "widths": [300], "lemmatise": ["all"], "warm_start": True},
}
_SOTU = {"language": "en", "periods": ["1790-1869", "1870-1932", "1933-2021"]}
DATA_DEFAULTS: dict[str, dict[str, Any]] = {
    "rushifteval": {"language": "ru"},
    "sotu": _SOTU,
    "demo": _SOTU
    | {
        "maps": ["orthogonal", "cca"],
        "widths": [100, 50],
        "lemmatise": ["all", "none"],
        "dictionaries": ["all", "frequent", "stable"],
        "architecture": "cbow",
        "epochs": 15,
        "runs": 2,
        "vocabulary": 1800,
        "examples": 0,
    },
}


@dataclass(frozen=True, kw_only=True)
class ChangeOptions(Options):
    """Where an option lists several values, each is run. Dev words choose, or the first wins."""

    data: Any = option(
        None,
        "demo, sotu, rushifteval, a folder of periods, a table of dated texts, SemEval's folder, "
        "or DWUG usage tables.",
        holds="files",
    )
    models: tuple[str, ...] = models_option(
        "Or word2vec. By default, word2vec for texts and xlm-r for usages."
    )
    vectors: Mapping[str, str] | None = option(
        None, "A period's vectors, as PERIOD=FILE. Repeat it, earliest first.", holds="files"
    )
    periods: tuple[str, ...] = option(
        (), "Names or year ranges, earliest first: 1800-1899,1900-1999.", basic=True
    )
    targets: str | None = option(
        None, "A word a line. By default the gold words, or else all.", holds="files"
    )
    gold: str | None = option(
        None,
        "A word, then a score for each pair of periods; or DWUG's stats_groupings.",
        holds="files",
    )
    dev_gold: str | None = option(
        None, "The gold of other words, to choose options on.", holds="files"
    )
    gold_measures: str | None = option(
        None,
        "What a high gold score means, if the file does not say.",
        choices=("change", "similarity"),
    )
    language: str | None = option(None, "For lemmas and letter case: en, ru, de, …", basic=True)
    preset: str | None = option(None, "One of the slides' runs.", choices=PRESETS)
    maps: tuple[str, ...] = maps_option("orthogonal", "cca")
    widths: tuple[int, ...] = option((100,), "word2vec's widths.", bounds=(2, 1000))
    lemmatise: tuple[str, ...] = option(
        (), "Which words become lemmas. Given a language, all.", choices=("all", "targets", "none")
    )
    dictionaries: tuple[str, ...] = option(
        ("all",), "The words that fit a map: all, frequent[:N] or stable[:N]."
    )
    architecture: str = option("skip-gram", "word2vec's.", choices=("skip-gram", "cbow"))
    epochs: int | None = option(
        None, "By default 5, and up to 25 for small corpora.", bounds=(1, 1000)
    )
    window: int = option(5, "Words of context on each side.", bounds=(1, 100))
    min_count: int = option(5, "Rarer words get no vector.", bounds=(1, 10**6))
    runs: int = option(3, "Trainings that are combined by mean rank.", bounds=(1, 100))
    warm_start: bool = option(False, "Train word2vec on all periods, then go on with each.")
    combine: bool = option(False, "Combine the widths by mean rank, and average the layers.")
    layers: tuple[int, ...] = option(
        (), "An encoder's layers. By default, the mean of its top third."
    )
    measures: tuple[str, ...] = option(MEASURES, "The distances between usages.", choices=MEASURES)
    dimensions: tuple[str, ...] = option(
        (),
        "An encoder's dimensions are standardised, unless there are very few words.",
        choices=DIMENSIONS,
    )
    usages: int = option(
        100, "Sampled for each target and period, for an encoder.", bounds=(2, 2000)
    )
    control: bool = option(True, "Measure noise on shuffled periods.")
    vocabulary: int = option(
        10_000, "Words that the study keeps besides the targets.", bounds=(10, 10**6)
    )
    examples: int = option(
        3, "Sentences kept for each word and period. 0 keeps no text.", bounds=(0, 100)
    )

    def __post_init__(self) -> None:
        for dictionary in self.dictionaries:
            if not DICTIONARY.fullmatch(dictionary):
                raise InputError(
                    f"There is no dictionary called {dictionary!r}. Choose from: all, frequent and "
                    "stable. Add a size as in frequent:5000."
                )

    def presets(self) -> Mapping[str, Any]:
        """The preset wins over the protocol, and that over the data set."""
        slides = {} if self.rules.tunes else _SLIDES
        return DATA_DEFAULTS.get(str(self.data), {}) | slides | PRESETS.get(self.preset or "", {})
