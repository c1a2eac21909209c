"""Cognate detection from phonetic, orthographic and mapped semantic features."""

from itertools import product
from typing import TYPE_CHECKING

from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.task import Task, imported_on_call

if TYPE_CHECKING:
    from linmap_core.study import Study

METRICS = tuple(
    Metric(key, label, about, main=True, unit="points")
    for key, label, about in (
        ("precision", "Precision", "Of the pairs called cognates, the share that are."),
        ("recall", "Recall", "Of the true cognates, the share that is found."),
        ("f1", "F1", "One score for precision and recall: their harmonic mean."),
    )
)


def can_apply(study: "Study") -> bool:
    """Whether the study learned from true labels, and did not itself apply another."""
    return not study.settings.get("using") and not study.settings.get("shuffle_labels")


TASK = Task(
    name="cognates",
    title="Cognates",
    summary="Detect cognates from sounds, spellings and mapped embeddings.",
    options=CognateOptions,
    run=imported_on_call(__name__, "run:run"),
    metrics=METRICS,
    baselines={
        "all-positive": "Calls every pair a cognate.",
        "edit-distance": "Cuts the edit distance between the spellings.",
        "ipa-edit-distance": "Cuts the edit distance between the transcriptions.",
        "second-word": "Sees only the second word, and so shows what the sampling gives away.",
    },
    extension_options=("features", "classifiers", "pair_specific", "epochs"),
    data_sets={"demo": "Demo word list", "iecor": "IE-CoR"},
    first_run="It downloads the data and three models (3.7 GB) once, and takes about 3 minutes.",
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
    colours={"cognate": "blue", "hard negative": "vermilion", "synonym": "green", "random": "grey"},
    terms={
        "median of the folds": "Each fold chose a threshold without its own test pairs. This is "
        "their median. The scores and counts are those at each fold's own threshold.",
    },
    predictions=imported_on_call(__name__, "predictions:predictions"),
    paper=imported_on_call(__name__, "paper:paper"),
    listings=imported_on_call(__name__, "predictions:listings"),
    can_apply=can_apply,
)
