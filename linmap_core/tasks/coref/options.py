"""The options of `linmap coref`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linmap_core.tasks.options import Options, maps_option, models_option, option

DEFAULT_MODELS = ("minilm-l6", "bert-base")
ENGLISH_TAGGER = "roberta"
LEARNERS = ("map", "bi-encoder", "cross-encoder", "pair-scorer")
# These options default to None as fields, so that `--using` can tell whether they were given.
_DEFAULTS: dict[str, Any] = {
    "context": "passage",
    "linkage": "single",
    "group_documents": False,
    "learn": (),
    "base_model": "mpnet",
    "epochs": 4,
}
# The options that say how mentions are encoded, trained on and clustered.
METHOD = ("models", *_DEFAULTS)
_BEST = {
    "models": ("minilm-l12", "bert-base"),
    "context": "sentence",
    "linkage": "average",
    "group_documents": True,
    "learn": ("map", "bi-encoder", "pair-scorer"),
}
PRESETS: dict[str, dict[str, Any]] = {
    "quick": _BEST | {"learn": ("pair-scorer",)},
    "best": _BEST,
    "thorough": _BEST | {"learn": LEARNERS},
}


@dataclass(frozen=True, kw_only=True)
class CorefOptions(Options):
    data: Any = option(
        None,
        "demo, ecbplus, a mention table, a corpus as it is published, a study to add models to, or "
        "with --using plain articles.",
        holds="files",
    )
    models: tuple[str, ...] | None = models_option(f"By default, {' and '.join(DEFAULT_MODELS)}.")
    vectors: Mapping[str, str] | None = option(
        None, "A space's vectors, as NAME=FILE. Repeat it.", holds="files"
    )
    mentions: str | None = option(
        None,
        "Which mentions. By default, events if there are any.",
        choices=("event", "entity"),
        basic=True,
    )
    preset: str | None = option(
        None,
        "A recipe for training. quick trains a pair scorer, best adds a map and a bi-encoder, and "
        "thorough adds a cross-encoder.",
        choices=PRESETS,
    )
    context: str | None = option(
        None,
        "What a model reads. By default, passage: the mention's sentence and its neighbours.",
        choices=("passage", "document", "sentence"),
        basic=True,
    )
    linkage: str | None = option(
        None, "How clusters are joined. By default, single.", choices=("single", "average")
    )
    group_documents: bool | None = option(
        None, "Link only within groups of documents on one story."
    )
    learn: tuple[str, ...] | None = option(None, "What to train.", choices=(*LEARNERS, "none"))
    base_model: str | None = option(None, "The model to fine-tune. By default, mpnet.")
    epochs: int | None = option(
        None, "The bi-encoder's passes over the data. By default, 4.", bounds=(1, 1000)
    )
    using: str | None = option(
        None, "Apply this study's models, maps and thresholds.", holds="files"
    )
    find_mentions: bool = option(
        False, "Train a tagger too, and score the clusters of the mentions that it finds."
    )
    tagger_model: str | None = option(
        None,
        f"The frozen model that the tagger reads with. By default, {ENGLISH_TAGGER} if the models "
        "are English ones, and else the first of them.",
    )
    model_folder: str | None = option(None, "Where trained encoders are kept.")
    maps: tuple[str, ...] = maps_option("ridge", "shared")
    singletons: bool = option(True, "Whether clusters of one mention count.")
    threshold: float | None = option(
        None, "A fixed cosine threshold, instead of a tuned one.", bounds=(-1, 1)
    )
    language: str = option("en", "The language of the lemmas, or none.")

    def presets(self) -> Mapping[str, Any]:
        """With `using`, naming no maps means all of that study's."""
        if self.using:
            return {"maps": ()}
        thesis = {} if self.rules.holds_out else {"maps": ("ridge",), "context": "document"}
        return _DEFAULTS | thesis | PRESETS.get(self.preset or "", {})

    def settled(self) -> dict[str, Any]:
        """The `METHOD` options as a run uses them. A cross-encoder adds its bi-encoder."""
        usual = () if self.vectors else DEFAULT_MODELS
        models = usual if self.models is None else self.models
        learn = set(self.learn or ())
        if "cross-encoder" in learn:
            learn.add("bi-encoder")
        return {name: getattr(self, name) for name in METHOD} | {
            "models": tuple(model for model in models if model != "none"),
            "learn": tuple(name for name in LEARNERS if name in learn),
        }

    def tagger_reads(self) -> str:
        """The model that the tagger reads with."""
        from linmap_core.encoders.specs import ENGLISH_MODELS, parse_model

        specs = [parse_model(model) for model in self.settled()["models"]]
        is_multilingual = specs and not ENGLISH_MODELS.issuperset(spec.source for spec in specs)
        return self.tagger_model or (specs[0].source if is_multilingual else ENGLISH_TAGGER)

    @property
    def variant(self) -> str:
        """How it clusters, or nothing if that is the thesis's way."""
        parts = {"average": self.linkage == "average", "grouped": self.group_documents}
        return ", ".join(part for part, holds in parts.items() if holds)
