"""Cognate detection from phonetic, orthographic and mapped semantic features."""

from itertools import product
from typing import TYPE_CHECKING

from linmap_core.context import Context
from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.task import Listing, Task, imported_on_call

if TYPE_CHECKING:
    from pandas import DataFrame

    from linmap_core.study import Selection, Study

METRICS = tuple(
    Metric(key, label, about, main=True, unit="points")
    for key, label, about in (
        ("precision", "Precision", "Of the pairs called cognates, the share that are."),
        ("recall", "Recall", "Of the true cognates, the share that is found."),
        ("f1", "F1", "One score for precision and recall: their harmonic mean."),
    )
)


def _run(options: CognateOptions, context: Context) -> "Study":
    from linmap_core.tasks.cognates.run import run

    return run(options, context)


def _predictions(selection: "Selection", text: bool) -> "DataFrame":
    from linmap_core.tasks.cognates.predictions import predictions

    return predictions(selection, text)


def _listings(study: "Study") -> list[Listing]:
    """A study that applied another lists its answers, which are all that it has."""
    from linmap_core.study import Selection

    if not study.settings.get("using"):
        return []
    lead = "Each pair's probability of being cognates, and the verdict."
    return [Listing("Predictions", lead, _predictions(Selection.of(study), True))]


def can_apply(study: "Study") -> bool:
    """Whether the study learned from true labels, and did not itself apply another."""
    return not study.settings.get("using") and not study.settings.get("shuffle_labels")


TASK = Task(
    name="cognates",
    title="Cognates",
    summary="Detect cognates from sounds, spellings and mapped embeddings.",
    options=CognateOptions,
    run=_run,
    metrics=METRICS,
    baselines={
        "all-positive": "Calls every pair a cognate.",
        "edit-distance": "Cuts the edit distance between the spellings.",
        "ipa-edit-distance": "Cuts the edit distance between the transcriptions.",
        "second-word": "Sees only the second word, and so shows what the sampling gives away.",
    },
    extension_options=("features", "classifiers", "pair_specific", "epochs"),
    data_sets={"demo": "Demo word list", "iecor": "IE-CoR"},
    first_run="It downloads the data and three models (3.7 GB) once, and runs for some minutes.",
    columns=(
        ("word_a", "word_b", "label"),
        ("pair_type", "group", "split", "sentence_a", "sentence_b", "gloss", "ipa_a", "ipa_b"),
    ),
    columns_to_apply=("word_a", "word_b"),
    # LingPy's and CLDF's lists, and a list of words to rank.
    other_layouts=(
        *product(("doculect", "language", "taxon"), ("concept", "gloss")),
        ("language_id", "parameter_id"),
        ("word",),
    ),
    pages=(
        *("model_pairs", "thresholds", "changes", "ablations", "errors"),
        *("predictions", "projections", "maps", "try_a_pair"),
    ),
    predictions=_predictions,
    paper=imported_on_call(__name__, "paper:paper"),
    listings=_listings,
    can_apply=can_apply,
)
