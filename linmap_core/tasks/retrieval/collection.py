"""Documents, queries and judgements: as files give them, and cleaned and split for a run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded, sample, split_by_group
from linmap_core.inputs.join import Rows
from linmap_core.spaces import Array
from linmap_core.tasks.retrieval.metrics import DEPTH, Judgements

HELD_SHARE = 0.2
MOST_TEST = 5000
MOST_DEV = 1000


@dataclass(frozen=True, eq=False)
class Contents:
    """What the files hold.

    parts: one table of texts, or the documents and then the queries. Each has `id` and `text`,
        and may have `title`, `label`, `split` and `group`.
    origins: for each part, its rows as files of vectors are joined to them.
    qrels: `query_id`, `doc_id`, `grade`, and the `split` of the query, which may be blank.
    has_text: False where vector files are all that there is, and `text` repeats `id`.
    """

    title: str
    parts: tuple[pd.DataFrame, ...]
    origins: tuple[Rows, ...]
    qrels: pd.DataFrame | None = None
    credits: tuple[str, ...] = ()
    has_text: bool = True


@dataclass(frozen=True, eq=False)
class Collection:
    """`documents` and `queries` are indexed by their row among all the parts of `contents`.

    A query's `split` is dev or test. `itself` is the position of the document that it is, which is
    never among its hits, or else -1. A document `is_drawn` unless a sample holds it only because
    it was judged relevant.

    has_stand_ins: whether the test queries are stored rows, for want of real queries.
    whole: where the documents are a sample, the same queries with every document.
    """

    contents: Contents
    documents: pd.DataFrame
    queries: pd.DataFrame
    judgements: Judgements | None
    has_stand_ins: bool
    whole: "Collection | None" = None

    @property
    def places(self) -> Array:
        """The documents' positions in the whole index."""
        return np.asarray((self.whole or self).documents.index.get_indexer(self.documents.index))

    def rows(self, split: str) -> Array:
        """The positions of the queries in `split`."""
        return np.flatnonzero(self.queries["split"] == split)


def collect(contents: Contents, seed: int, sample_size: int | None = None) -> Collection:
    """Drops what cannot be used, with a note, and deals the queries into dev and test.

    Rows that stand in for queries are a fifth of the `sample_size`, or else of all rows.
    """
    rows = pd.concat(contents.parts, ignore_index=True).fillna("")
    rows = rows.assign(**{n: "" for n in ("title", "label", "split") if n not in rows})
    rows = rows.assign(body=rows["text"], text=(rows["title"] + " " + rows["text"]).str.strip())
    rows = rows.assign(is_drawn=True)
    rows = _without(rows, rows["text"] == "", "rows have no text")
    qrels = contents.qrels
    if qrels is None:
        rows = rows.assign(label=_spelt_alike(rows["label"]))
    has_stand_ins = len(contents.parts) == 1 and not (rows["split"] == "test").any()
    if has_stand_ins:
        rows = _with_stand_ins(rows, sample_size or len(rows), seed)
    if len(contents.parts) > 1:
        is_query = rows.index >= len(contents.parts[0])
    else:
        is_query = rows["split"].isin(("dev", "test")).to_numpy()
    documents, queries = rows[~is_query], rows[is_query]
    if len(documents) <= DEPTH:
        raise InputError(
            f"{contents.title}: the index has {len(documents)} documents, so every top {DEPTH} "
            "would hold them all. Give more: a few thousand say most."
        )
    by_label = qrels is None and all((t["label"] != "").any() for t in (documents, queries))
    if qrels is not None:
        queries, qrels = _judged(documents, queries, qrels)
    elif by_label:
        is_known = queries["label"].isin(documents["label"]) & (queries["label"] != "")
        queries = _without(queries, ~is_known, "queries have no label that a document has")
    queries = _split(queries, documents if by_label or len(contents.parts) == 1 else None, seed)
    if missing := {"dev", "test"} - set(queries["split"]):
        raise InputError(
            f"{contents.title}: no usable query is left for {' or '.join(sorted(missing))}. Give "
            "more queries, each with a relevant document in the index."
        )
    queries = queries.assign(itself=_itself(documents, queries))
    if qrels is not None:
        judgements = Judgements.of_pairs(documents["id"], queries["id"], qrels)
        # Some sets judge a query's own text, which must then be findable.
        is_asked = judgements.gains(np.arange(len(queries)), queries[["itself"]].to_numpy()) > 0
        queries.loc[is_asked[:, 0], "itself"] = -1
        return Collection(contents, documents, queries, judgements, has_stand_ins)
    labelled = Judgements.of_labels(documents["label"], queries["label"]) if by_label else None
    return Collection(contents, documents, queries, labelled, has_stand_ins)


def _spelt_alike(labels: pd.Series) -> pd.Series:
    """Labels that differ only in case, spacing or a full stop take their first spelling."""
    alike = labels.groupby(labels.map(folded).astype(str).str.removesuffix(".")).transform("first")
    if (respelt := alike != labels).any():
        warn(
            f"In {respelt.sum():,} rows, a label was read as one spelt nearly alike.",
            labels[respelt].unique(),
        )
    return alike


def _without(table: pd.DataFrame, dropped: pd.Series, reason: str, key: str = "id") -> pd.DataFrame:
    if dropped.any():
        warn(
            f"{dropped.sum():,} of {len(table):,} {reason}, and were left out.",
            table[key][dropped].unique(),
        )
    return table[~dropped]


def _with_stand_ins(rows: pd.DataFrame, embedded: int, seed: int) -> pd.DataFrame:
    """The rows, with some drawn as test queries. `embedded` rows go through the new model."""
    if rows.empty:
        return rows
    share = min(HELD_SHARE * min(embedded, len(rows)), MOST_TEST) / len(rows)
    drawn = split_by_group(rows["text"].map(folded), seed, {"train": 1 - share, "test": share})
    return rows.assign(split=rows["split"].mask(drawn == "test", "test"))


def _judged(
    documents: pd.DataFrame, queries: pd.DataFrame, qrels: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The queries that have a relevant document, with their splits, and their judgements."""
    if {"dev", "test"} <= set(qrels["split"]):
        # Choices are made on dev, so train's queries have no part in the run.
        is_train = qrels["split"] == "train"
        spare = set(qrels["query_id"][is_train]) - set(qrels["query_id"][~is_train])
        queries, qrels = queries[~queries["id"].isin(spare)], qrels[~is_train]
    is_listed = queries["id"].isin(qrels["query_id"])
    if is_listed.any():
        queries = _without(queries, ~is_listed, "queries are in no file of judgements")
    for column, table, what in (("query_id", queries, "query"), ("doc_id", documents, "document")):
        absent = ~qrels[column].isin(table["id"])
        if absent.all():
            raise InputError(
                f"No judgement names a {what} that is there: the first names "
                f"{qrels[column].iloc[0]!r}, and the ids begin {table['id'].head(3).tolist()}. "
                "Use the same ids in both files."
            )
        qrels = _without(qrels, absent, f"judgements name an absent {what}", column)
    # A query that both dev and test judge is a test query, with test's grades.
    is_test = qrels["split"] == "test"
    qrels = qrels[is_test | ~qrels["query_id"].isin(qrels["query_id"][is_test])].drop_duplicates()
    repeated = qrels.duplicated(["query_id", "doc_id"], keep="last")
    qrels = _without(qrels, repeated, "judgements are overruled by a later one", "query_id")
    qrels = qrels[qrels["grade"] > 0]
    is_judged = queries["id"].isin(qrels["query_id"])
    queries = _without(queries, ~is_judged, "queries have no relevant document")
    stated = queries["id"].map(qrels.groupby("query_id")["split"].first())
    return queries.assign(split=stated.mask(stated == "", queries["split"])), qrels


def _split(queries: pd.DataFrame, lender: pd.DataFrame | None, seed: int) -> pd.DataFrame:
    """The test queries and the dev queries.

    Dev queries are those that the data marks as dev, or else as train. If there are none, some of
    the documents in `lender` serve as queries. Without a lender, some test queries are set aside.
    """
    is_test = queries["split"] == "test"
    if not is_test.any():
        # BEIR's MS MARCO is scored on dev.
        is_test = queries["split"] == "dev" if queries["split"].nunique() > 1 else ~is_test
    test, others = queries[is_test], queries[~is_test]
    dev = others[others["split"] == "dev"] if (others["split"] == "dev").any() else others
    if dev.empty and lender is not None:
        lent = lender[lender["label"].ne("") | lender["label"].eq("").all()]
        dev = lent.loc[sample(lent.index.to_numpy(), int(HELD_SHARE * len(lent)), seed)]
    elif dev.empty and len(test) > 1:
        groups = test["group"] if "group" in test else test["text"].map(folded)
        share = min(HELD_SHARE, MOST_DEV / len(test))
        is_dev = split_by_group(groups, seed, {"dev": share, "test": 1 - share}) == "dev"
        dev, test = test[is_dev], test[~is_dev]
        warn(f"There are no dev queries, so {len(dev):,} were set aside to choose on, unscored.")
    dev = dev[~dev["text"].map(folded).isin(test["text"].map(folded))]
    dev = dev.loc[sample(dev.index.to_numpy(), MOST_DEV, seed)]
    return pd.concat([dev.assign(split="dev"), test.assign(split="test")])


def _itself(documents: pd.DataFrame, queries: pd.DataFrame) -> Array:
    """The document with a query's id and text, as in BEIR's ArguAna and Quora, or else -1."""
    found = pd.Index(documents["id"]).get_indexer(queries["id"])
    return np.where(documents["body"].to_numpy()[found] == queries["body"].to_numpy(), found, -1)
