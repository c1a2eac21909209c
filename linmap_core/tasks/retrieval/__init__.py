"""Retrieval: whether search still works when a map stands in for re-embedding the index."""

from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.retrieval.options import RetrievalOptions
from linmap_core.tasks.task import Task, imported_on_call

METRICS = (
    Metric(
        "ndcg10",
        "nDCG@10",
        "How good a query's top ten is: 1 if the most relevant documents fill it from the top.",
        main=True,
    ),
    Metric(
        "reranked_ndcg10",
        "nDCG@10, re-ranked",
        "nDCG@10 once the new model has put each query's first hits in its own order.",
        main=True,
    ),
    Metric(
        "whole_ndcg10",
        "nDCG@10, whole index",
        "nDCG@10 among all the old vectors, and not only those of the sample.",
        main=True,
    ),
    Metric("recall10", "Recall@10", "The share of relevant documents in the top ten.", main=True),
    Metric("mrr10", "MRR@10", "1 over the rank of the first relevant hit, or else 0.", main=True),
    Metric("kept10", "Kept@10", "The share of the new model's top ten still found.", main=True),
    Metric(
        "unseen_ndcg10",
        "nDCG@10, unseen",
        "nDCG@10 of a single map, in an index without the documents that it was fitted on.",
    ),
    Metric(
        "pair_precision",
        "Precision",
        "The share of accepted pairs that are relevant.",
        unit="points",
    ),
    Metric(
        "pair_recall",
        "Recall",
        "The share of relevant pairs that the cut-off accepts.",
        unit="points",
    ),
    Metric(
        "pair_f1", "F1", "The harmonic mean of the cut-off's precision and recall.", unit="points"
    ),
)

TASK = Task(
    name="retrieval",
    title="Retrieval",
    summary="Advise on a change of embedding model: map, re-rank, re-embed or stay put.",
    options=RetrievalOptions,
    run=imported_on_call(__name__, "run:run"),
    metrics=METRICS,
    baselines={
        "BM25": "Matches the query's words, with no model.",
        "no map": "Searches the old index with the new model's queries as they are.",
        "shuffled": "A map fitted on shuffled pairs.",
    },
    extension_options=("rerank", "cutoff", "pairs", "way"),
    data_sets={
        "demo": "Demo help desk",
        "banking77": "Banking77",
        "xquad": "XQuAD",
        "xquad-sentences": "XQuAD's sentences",
    },
    first_run="It downloads the data and two models (230 MB) once, and takes about 3 minutes.",
    columns=(("text",), ("id", "title", "label", "split")),
    pages=("migration", "hits", "model_pairs", "thresholds", "projections", "maps"),
    predictions=imported_on_call(__name__, "views:predictions"),
    paper=imported_on_call(__name__, "paper:paper"),
    listings=imported_on_call(__name__, "listings:listings"),
    colours={"relevant": "blue", "irrelevant": "grey"},
)
