"""A result's clusters as a table beside the user's own columns, or as CoNLL-2012."""

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.conll_export import write_conll
from linmap_core.tasks.coref.views import (
    Documents,
    FoundMentions,
    OwnColumns,
    predicted_clusters,
    scored_mentions,
)


def predictions(selection: Selection, text: bool = True) -> pd.DataFrame:
    """A row for each clustered mention, in the input's order.

    Without `text` it has no words and none of the user's columns. Documents and gold clusters are
    then numbered, since their names can quote the corpus too.
    """
    study = selection.study
    table = _found_mentions(selection) if selection.result.scored_on else _mentions(selection)
    if text:
        return table.reset_index(drop=True)
    documents = dict.fromkeys([*Documents.of(study).texts, *table["doc_id"]])
    numbers = {doc_id: number for number, doc_id in enumerate(documents, 1)}
    bare = table[["doc_id", "start", "end", "cluster"]]
    bare = bare.assign(doc_id=[f"d{numbers[doc_id]}" for doc_id in table["doc_id"]])
    mentions = scored_mentions(study)
    if "cluster" in mentions and not selection.result.scored_on:
        bare["gold_cluster"] = pd.factorize(mentions["cluster"])[0]
    return bare.reset_index(drop=True)


def clusters_as_conll(study: Study, selection: Selection | None = None, text: bool = True) -> str:
    """The selection's clusters, or with None the gold ones.

    Without `text`, the file holds no word and no document id, and scores the same.
    """
    items = scored_mentions(study)
    if selection is not None:
        labels = predicted_clusters(selection).tolist()
    elif "cluster" in items:
        labels = pd.factorize(items["cluster"])[0].tolist()
    else:
        raise InputError("This study has no gold clusters. Name one of its results.")
    mentions = zip(items["doc_id"], items["start"], items["end"], labels, strict=True)
    return write_conll(Documents.of(study).texts, mentions, text)


def _mentions(selection: Selection) -> pd.DataFrame:
    """A column of the user's that has one of our names gets `own_` before it."""
    mentions = scored_mentions(selection.study)
    table = mentions[["doc_id", "start", "end"]].assign(
        mention=mentions["label"],
        cluster=predicted_clusters(selection),
        sentence=mentions["context"],
    )
    if "cluster" in mentions:
        # The names that linmap gave to singletons end in a space, which no input's do.
        table["gold_cluster"] = mentions["cluster"].mask(mentions["cluster"].str.endswith(" "), "")
    if given := OwnColumns.find(selection.study):
        for column, cells in given.frame.iloc[mentions.index].items():
            heading = str(column)
            if column_key(heading) == "cluster" and cells.equals(table.get("gold_cluster")):
                continue
            while column_key(heading) in map(column_key, table.columns):
                heading = f"own_{heading}"
            table[heading] = cells
    return table


def _found_mentions(selection: Selection) -> pd.DataFrame:
    if selection.picked is not None:
        raise InputError(
            f"A study keeps {selection.name} at one threshold only. Leave --threshold out."
        )
    return FoundMentions.of(selection.study)[selection.name].drop(columns="result")
