"""The options of `linmap retrieval`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linmap_core.tasks.options import Options, maps_option, models_option, option

DEFAULT_MODELS = ("e5-small-v2", "minilm-l6")
DEFAULT_PAIRS = 2000
FEWEST_PAIRS = 5
FEWEST_SAMPLED = 30


@dataclass(frozen=True, kw_only=True)
class RetrievalOptions(Options):
    """What `linmap retrieval` takes."""

    data: Any = option(
        None,
        "A table of texts, with or without labels, a folder or zip in BEIR's layout, demo, "
        "banking77, xquad, xquad-sentences, or a study to add models to.",
        holds="files",
    )
    models: tuple[str, ...] | None = models_option(
        f"The old one comes first. By default, {','.join(DEFAULT_MODELS)}."
    )
    maps: tuple[str, ...] = maps_option("ridge", "orthogonal")
    sample: int | None = option(
        None,
        "Take the data as the whole index, and embed only so many of its rows, drawn at random.",
        bounds=(FEWEST_SAMPLED, 10**9),
        basic=True,
    )
    rerank: int = option(
        50, "How many of each query's hits the new model re-ranks.", bounds=(10, 1000), basic=True
    )
    cutoff: float | None = option(
        None, "Your cosine cut-off for the old model, to carry over to the map.", bounds=(-1, 1)
    )
    pairs: int | None = option(
        None,
        f"How many documents a scored map is fitted on. By default, {DEFAULT_PAIRS:,} or half of "
        "fewer, or most of a --sample. An exported map is fitted on all that were embedded.",
        bounds=(FEWEST_PAIRS, 10**9),
    )
    way: str | None = option(
        None,
        "What goes through the advised map. By default, the better on dev.",
        choices=("index", "queries"),
        basic=True,
    )
    queries: Any = option(
        None, "A table of queries. Every row of the data is then a document.", holds="files"
    )
    qrels: Any = option(
        None, "Judgements: a query's id, a document's id and a grade on each row.", holds="files"
    )
    vectors: Mapping[str, str] | None = option(
        None,
        "A model's vectors, as NAME=FILE. It is the old model, unless --models gives NAME a place.",
        holds="files",
    )
    query_vectors: Mapping[str, str] | None = option(
        None, "That model's vectors of the queries, as NAME=FILE.", holds="files"
    )
    languages: tuple[str, ...] = option(
        (), "For xquad: that of the queries, then that of the index.", choices=("en", "de", "hi")
    )
