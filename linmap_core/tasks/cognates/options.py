"""The options of `linmap cognates`."""

from dataclasses import dataclass
from typing import Any

from linmap_core.tasks.options import Options, maps_option, models_option, option

_DEFAULT_MODELS = ("mbert", "xlm-r", "labse")


@dataclass(frozen=True, kw_only=True)
class CognateOptions(Options):
    data: Any = option(
        None,
        "demo, iecor, a word-pair table, a CLDF or LingPy word list, or a study to add models to.",
        holds="files",
    )
    models: tuple[str, ...] | None = models_option(
        "By default, mbert, xlm-r and labse. Give none for none."
    )
    languages: tuple[str, ...] = option(
        ("asm", "ben"),
        "Two ISO codes, or ipa. In a word list, also names, ids or Glottocodes.",
        basic=True,
    )
    lexicon: tuple[str, ...] = option(
        (), "Where negatives come from: wikipron, list, or FILE_A,FILE_B.", holds="files"
    )
    negatives: str = option(
        "auto",
        "auto generates them if there are only cognates and synonyms.",
        choices=("auto", "generate", "given"),
    )
    loans: str = option(
        "negative",
        "What a word list's shared loans count as.",
        choices=("negative", "drop", "cognate"),
    )
    features: tuple[str, ...] = option(
        (), "Feature sets, such as ed,ed-dl,ed-sc-b. By default, all that the data allows."
    )
    classifiers: tuple[str, ...] = option(
        ("logistic", "network"),
        "What learns from the features.",
        choices=("logistic", "network"),
        basic=True,
    )
    pair_specific: bool = option(True, "Also train a model for each direction.")
    epochs: int | None = option(
        None, "By default at most 200, and 5,000 under the paper protocol.", bounds=(1, 10**6)
    )
    shuffle_labels: bool = option(
        False, "A control, run five times: nothing should beat all-positive."
    )
    maps: tuple[str, ...] = maps_option("ridge")
    using: str | None = option(
        None,
        "Judge the data's pairs with this study's classifier. Labels are optional.",
        holds="files",
    )
    against: str | None = option(
        None,
        "With --using, a word list of the second language. The data is then one of the first, and "
        "each of its words gets its likeliest cognates.",
        holds="files",
    )
    top: int = option(5, "How many candidates --against ranks for each word.", bounds=(1, 100))

    @property
    def encoders(self) -> list[str]:
        """The models to run, which may be none."""
        named = _DEFAULT_MODELS if self.models is None else self.models
        return [model for model in named if model != "none"]
