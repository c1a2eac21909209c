"""A result's clusters as a table beside the user's own columns, or as CoNLL-2012."""

import re
import string
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import quote

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.views import (
    Documents,
    FoundMentions,
    UserColumns,
    predicted_clusters,
    scored_mentions,
)

Span = tuple[int, int]
_PUNCTUATION = re.escape(string.punctuation + "“”‘’«»—–…।")
_TOKEN = re.compile(rf"[^\s{_PUNCTUATION}]+|\S")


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
    if given := UserColumns.find(selection.study):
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


def write_conll(
    documents: dict[str, str], mentions: Iterable[tuple[str, int, int, int]], text: bool = True
) -> str:
    """CoNLL text for (document id, start, end, cluster number) mentions.

    Scorers keep clusters apart between `#begin document` blocks, so all documents go in one
    block, and the first column tells them apart. Without `text`, documents are numbered and each
    word is _.
    """
    by_document = defaultdict(list)
    for doc_id, start, end, cluster in mentions:
        if not documents[doc_id][start:end].strip() or cluster < 0:
            raise ValueError(f"Cannot write {doc_id} {start}:{end} in cluster {cluster}.")
        by_document[doc_id].append((start, end, cluster))
    lines = ["#begin document (linmap); part 000"]
    for count, (doc_id, content) in enumerate(documents.items(), 1):
        name = re.sub(r"[\s%#]", lambda match: quote(match[0]), doc_id) if text else f"d{count}"
        cuts = sorted({0, len(content)}.union(*(mention[:2] for mention in by_document[doc_id])))
        tokens = [t.span() for a, b in pairwise(cuts) for t in _TOKEN.finditer(content, a, b)]
        marks = _brackets(doc_id, tokens, by_document[doc_id])
        number = previous = 0
        for (start, end), mark in zip(tokens, marks, strict=True):
            if number and "\n" in content[previous:start]:
                lines.append("")
                number = 0
            word = content[start:end] if text else "_"
            lines.append(f"{name}\t0\t{number}\t{word}\t{mark}")
            number, previous = number + 1, end
        lines.append("")
    return "\n".join([*lines, "#end document", ""])


def _brackets(doc_id: str, tokens: list[Span], mentions: list[tuple[int, int, int]]) -> list[str]:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    spans = {(bisect_left(starts, a), bisect_right(ends, b) - 1, c) for a, b, c in mentions}
    marks: list[list[str]] = [[] for _ in tokens]
    open_until: dict[int, list[int]] = defaultdict(list)
    for first, last, cluster in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        if any(first <= end < last for end in open_until[cluster]):
            warn("Two mentions of a cluster overlap, which CoNLL can only show nested.", [doc_id])
        if first == last:
            marks[first].append(f"({cluster})")
        else:
            open_until[cluster].append(last)
            marks[first].append(f"({cluster}")
            marks[last].insert(0, f"{cluster})")
    return ["|".join(mark) or "-" for mark in marks]
