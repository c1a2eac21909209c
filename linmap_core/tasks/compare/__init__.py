"""Compare any spaces: no task and no labels, only how well each maps into the others."""

from typing import TYPE_CHECKING

from linmap_core.context import Context
from linmap_core.errors import InputError
from linmap_core.evaluation.metrics import FIT_METRICS, Metric
from linmap_core.tasks.compare.options import CompareOptions
from linmap_core.tasks.task import Task, imported_on_call

if TYPE_CHECKING:
    from linmap_core.study import Study


def _run(options: CompareOptions, context: Context) -> "Study":
    from linmap_core.tasks.compare import run, translation

    if not options.maps:
        raise InputError("There is no map to fit. Give at least one, as in --maps ridge.")
    if options.test_dictionary and not options.dictionary:
        raise InputError("--test-dictionary needs a --dictionary to fit on.")
    return (translation if options.dictionary else run).run(options, context)


_PRECISIONS = tuple(
    Metric(
        f"{prefix}precision{k}",
        f"P@{k}{label}",
        f"The share of test words with a listed translation {place} of all target words{how}.",
        main=True,
    )
    for prefix, label, how in (
        ("", "", ""),
        ("csls_", " (CSLS)", ", discounting words that are near to all"),
    )
    for k, place in ((1, "as the nearest"), (5, "in the nearest five"), (10, "in the nearest ten"))
)
_COVERAGE = Metric(
    "coverage",
    "Coverage",
    "The share of test words that have a vector, and a translation that has one. Only they count.",
    main=True,
)

TASK = Task(
    name="compare",
    title="Compare spaces",
    summary="Map any spaces into each other, from texts and models or from vector files.",
    options=CompareOptions,
    run=_run,
    metrics=(*FIT_METRICS, *_PRECISIONS, _COVERAGE),
    baselines={
        "mean": "Always guesses the target's mean.",
        "no map": "Uses the source's vectors as they are.",
        "shuffled": "The same kind of map, fitted on shuffled pairs: the median of five draws.",
        "same spelling": "Translates each word as itself.",
    },
    extension_options=("vectors", "steps", "layers", "limit", "seed", "protocol"),
    reads_other_studies=True,
    data_sets={"demo": "Demo sentences", "sib200": "SIB-200 (Assamese and Bengali)"},
    first_run="It downloads the sentences and one model (480 MB) once, and takes about a minute.",
    columns=(("text",), ("id", "label", "split", "translation")),
    colours={"true pair": "blue", "random": "grey"},
    predictions=imported_on_call(__name__, "views:predictions"),
    paper=imported_on_call(__name__, "paper:paper"),
    errors=imported_on_call(__name__, "views:errors"),
)
