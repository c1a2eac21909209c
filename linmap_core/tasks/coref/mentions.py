"""A corpus's mentions as the table that a study keeps, and what follows from that table alone."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import linked_groups
from linmap_core.spaces import Array
from linmap_core.tasks.coref.corpus import Corpus, Mention

CONTEXT_CHARACTERS = 240
_SENTENCE_END = re.compile(r"\n\s*|(?<=[a-z0-9\"”')]{2}[.!?])\s+(?=[A-Z\"“])|(?<=[।。])\s*")


def mention_table(corpus: Corpus, mentions: list[Mention], language: str) -> pd.DataFrame:
    """`context` is the mention's sentence, and the mention is `context[left:right]`."""
    lemma = cache(lambda phrase: lemma_of(phrase, language))
    rows = []
    for mention, (low, high) in zip(mentions, sentence_places(corpus, mentions), strict=True):
        document = corpus.documents[mention.doc_id]
        text, start, end = document.text, mention.spans[0][0], mention.spans[-1][1]
        label = " ".join(text[a:b] for a, b in mention.spans)
        rows.append(
            {
                "label": label,
                "split": mention.split,
                "doc_id": mention.doc_id,
                "start": start,
                "end": end,
                "cluster": mention.cluster,
                "lemma": lemma(label),
                "topic": document.topic,
                "context": text[low:high].rstrip(),
                "left": start - low,
                "right": end - low,
            }
        )
    table = pd.DataFrame(rows)
    if table["cluster"].isna().all():
        return table.drop(columns="cluster").assign(group=table["doc_id"])
    # Mentions of one topic or one cluster are near copies, so a map's folds keep them together.
    by_topic = table["topic"].ne("").all() and table["topic"].nunique() >= 10
    return table.assign(group=table["topic" if by_topic else "cluster"])


def stories(items: pd.DataFrame) -> Array:
    """Each mention's independent unit: its topic, or else the documents that gold clusters join.

    Stories are numbered by their first document's id, so the order of the rows has no effect.
    """
    if items["topic"].ne("").all() and items["topic"].nunique() > 1:
        units = items["topic"].to_numpy()
    else:
        units = linked_groups(items["doc_id"], items.get("cluster", items["doc_id"]))
    documents = pd.Series(pd.factorize(items["doc_id"], sort=True)[0])
    return np.unique(documents.groupby(units).transform("min"), return_inverse=True)[1]


def sentence_places(corpus: Corpus, mentions: Sequence[Mention]) -> list[tuple[int, int]]:
    """Where each mention's `context` starts and ends in its document."""
    starts = cache(lambda doc_id: sentence_starts(corpus.documents[doc_id].text))
    return [context_around(starts(m.doc_id), m.spans[0][0], m.spans[-1][1]) for m in mentions]


def context_around(starts: list[int], start: int, end: int) -> tuple[int, int]:
    """The span's sentence, cut off at `CONTEXT_CHARACTERS` to each side."""
    low, high = sentence_around(starts, start, end)
    return max(low, start - CONTEXT_CHARACTERS), min(high, end + CONTEXT_CHARACTERS)


def sentence_starts(text: str) -> list[int]:
    """Where each sentence starts, and then the text's length."""
    return [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]


def sentence_around(starts: list[int], start: int, end: int) -> tuple[int, int]:
    return starts[bisect_right(starts, start) - 1], starts[bisect_right(starts, end - 1)]


def lemma_of(phrase: str, language: str) -> str:
    """The lemmas of all the words, in lower case. The language `none` keeps the word forms."""
    words = phrase.lower().split()
    if language == "none":
        return " ".join(words)
    from simplemma import lemmatize

    try:
        return " ".join(lemmatize(word, lang=language).lower() for word in words)
    except ValueError as error:
        raise InputError(
            f"There are no lemmas for the language {language!r}. Give a two-letter code that "
            "simplemma knows, such as en or ru, or `none` to compare word forms."
        ) from error


def baseline_labels(mentions: pd.DataFrame) -> dict[str, Array]:
    """A cluster for each mention, by the baseline's name."""
    labels = {
        "all-in-one": np.zeros(len(mentions), int),
        "singletons": np.arange(len(mentions)),
        "same-lemma": pd.factorize(mentions["lemma"])[0],
    }
    if "document_group" in mentions:
        groups = mentions["document_group"].to_numpy()
        labels["same-lemma [grouped]"] = same_lemma(mentions["lemma"], groups)
    return labels


def same_lemma(lemmas: pd.Series, groups: Array) -> Array:
    """A cluster for each lemma of each group."""
    return np.asarray(lemmas.groupby([groups, lemmas.to_numpy()]).ngroup())
