"""From a name or a path to a corpus in which every mention has a split."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import (
    SHARES,
    linked_groups,
    overlap_sentence,
    repeat_groups,
    split_by_group,
)
from linmap_core.inputs.registry import data_folder
from linmap_core.inputs.tables import VECTOR_ROLES
from linmap_core.inputs.text import read_text
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.read.demo import read_demo
from linmap_core.tasks.coref.read.ecbplus import holds_ecbplus, read_ecbplus
from linmap_core.tasks.coref.read.formats import read_folder, reader_for
from linmap_core.tasks.coref.read.jsonlines import read_jsonlines
from linmap_core.tasks.coref.read.mention_table import read_mention_table
from linmap_core.tasks.coref.read.tokens import TokenFile, as_corpus

NAMES = ("demo", "ecbplus")


def read_corpus(
    data: str | Path | pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    deal: bool = True,
) -> Corpus:
    """`data` is one of `NAMES`, an ECB+ folder, tokenised files or a mention table.

    `columns` maps our column names to a mention table's. Data that has no splits is dealt by
    `seed`, or without `deal` is all test.
    """
    if isinstance(data, pd.DataFrame):
        corpus = read_mention_table(data, columns)
    else:
        corpus = _read(str(data), columns)
    mentions = corpus.mentions
    if not mentions:
        raise InputError(
            f"{corpus.title}: no mention is marked in it. Mark some, or see --find-mentions."
        )
    if all(mention.split for mention in mentions):
        return corpus
    splits = _dealt(corpus, seed) if deal else ["test"] * len(mentions)
    placed = [replace(m, split=s) for m, s in zip(mentions, splits, strict=True)]
    return replace(corpus, mentions=placed, given_splits=False)


def overlap_of(corpus: Corpus, mentions: Sequence[Mention]) -> str:
    """A sentence if the splits of these mentions overlap, and otherwise nothing."""
    splits = [mention.split for mention in mentions]
    for shared, keys in _ties(corpus, mentions).items():
        if sentence := overlap_sentence(splits, keys, "mentions", shared):
            return sentence
    return ""


def _ties(corpus: Corpus, mentions: Sequence[Mention]) -> dict[str, list[Hashable]]:
    """What two mentions in different splits must not share, with each mention's key for it.

    A mention that has no cluster or topic gets its row in their place, which no other has.
    """
    documents = corpus.documents
    copies = repeat_groups(texts=[[document.text for document in documents.values()]])
    copy_of = dict(zip(documents, copies.tolist(), strict=True))
    ties: dict[str, list[Hashable]] = {
        "a document": [copy_of[m.doc_id] for m in mentions],
        "a gold cluster": [m.row if m.cluster is None else (m.type, m.cluster) for m in mentions],
    }
    # A topic that every document has tells no story from another.
    if len({document.topic for document in documents.values()}) > 1:
        ties["a topic"] = [documents[m.doc_id].topic or m.row for m in mentions]
    return ties


def _dealt(corpus: Corpus, seed: int) -> list[str]:
    """Documents that share a cluster of either type stay together, since both types train."""
    mentions = corpus.mentions
    groups = linked_groups(*_ties(corpus, mentions).values())
    largest = list(compress(mentions, groups == np.bincount(groups).argmax()))
    documents = {mention.doc_id for mention in largest}
    if len(largest) > SHARES["train"] * len(mentions) and len(documents) > 1:
        places = sorted({(m.cluster, m.doc_id) for m in largest if m.cluster is not None})
        reach = Counter(cluster for cluster, _ in places)
        warn(
            f"Topics, repeated texts and gold clusters join {len(documents):,} of the "
            f"{len({m.doc_id for m in mentions}):,} documents into one group, which --seed cannot "
            "part. Add a split column, or leave out any clusters that span stories.",
            [cluster for cluster, count in reach.most_common(1) if count > 1],
        )
    return list(split_by_group(groups, seed).tolist())


def _read(data: str, columns: Mapping[str, str] | None) -> Corpus:
    if data == "demo":
        return read_demo()
    if data == "ecbplus":
        return read_ecbplus(data_folder("ecbplus"))
    path = Path(data).expanduser()
    if not data or not path.exists():
        raise InputError(
            f"{data}: there is no such file or folder. Give a path, or one of: {', '.join(NAMES)}."
        )
    if path.is_dir() or path.suffix.lower() == ".zip":
        if holds_ecbplus(path):
            return read_ecbplus(path)
        sources = read_folder(path)
        order = "file by file, with the files sorted by path" if len(sources) > 1 else ""
        return replace(as_corpus(path.name, sources), order=order)
    if not (reader := reader_for(path)):
        return read_mention_table(path, columns)
    if set(columns or ()).difference(VECTOR_ROLES):
        raise InputError(f"{path}: is not a mention table, so it has no columns. Drop --columns.")
    corpus = as_corpus(path.name, [TokenFile(reader(path, read_text(path), "corpus"))])
    order = "in the order of the text, not cluster by cluster" if reader is read_jsonlines else ""
    return replace(corpus, order=order)
