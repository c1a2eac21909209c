"""The demo, Banking77 and XQuAD."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd
import regex

from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded, split_by_group
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.join import Rows
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.inputs.text import read_text
from linmap_core.tasks.retrieval.collection import Contents
from linmap_core.tasks.retrieval.read.files import read_texts

NAMES = ("demo", "banking77", "xquad", "xquad-sentences")
_SENTENCE_BREAK = regex.compile(r"(?<=[.!?।])\s+(?=[^a-z])")
_DEMO_CREDIT = "Demo help desk: model-written and model-labelled questions to a bike-hire service"


def read_data_set(name: str, languages: Sequence[str]) -> Contents:
    """One of `NAMES`. `languages` are those of XQuAD's questions and of its paragraphs."""
    if name == "demo":
        texts, rows = read_texts(DEMO_INPUTS / "helpdesk.csv")
        # Its rows are questions themselves, so those that are held out are real queries.
        texts["split"] = split_by_group(texts["text"].map(folded), 0, {"train": 0.8, "test": 0.2})
        return Contents("Demo help desk", (texts,), (rows,), credits=(_DEMO_CREDIT,))
    if name == "banking77":
        credits = (DATA_SETS[name].attribution,)
        parts, origins = [], []
        for split in ("train", "test"):
            texts, rows = read_texts(data_folder(name) / f"{split}.csv", {"label": "category"})
            parts.append(texts.assign(id=f"{split}-" + texts["id"]))
            origins.append(rows)
        return Contents("Banking77", tuple(parts), tuple(origins), credits=credits)
    if len(languages) > 2:
        raise InputError("--languages takes that of the queries, and then that of the index.")
    asked, indexed = (languages[0], languages[-1]) if languages else ("en", "en")
    questions = _xquad(asked, by_sentence=False)[1]
    documents, answered = _xquad(indexed, by_sentence=name == "xquad-sentences")
    qrels = pd.DataFrame({"doc_id": answered["doc_id"], "query_id": answered["id"]})
    title = "XQuAD" if name == "xquad" else "XQuAD's sentences"
    title += f", {asked}" if asked == indexed else f", {asked} queries in {indexed}"
    both = (documents, questions[["id", "text", "group"]])
    named = tuple(Rows(title, len(t), t["id"].tolist(), t["text"].tolist()) for t in both)
    credits = (DATA_SETS["xquad"].attribution,)
    return Contents(title, both, named, qrels.assign(grade=1.0, split=""), credits)


def _xquad(language: str, by_sentence: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The paragraphs or their sentences, and the questions with the one where the answer starts."""
    articles = json.loads(read_text(data_folder("xquad") / f"xquad.{language}.json"))["data"]
    documents: list[tuple[str, str]] = []
    questions = []
    for a, article in enumerate(articles):
        for p, paragraph in enumerate(article["paragraphs"]):
            context, starts, ids = paragraph["context"], [0], [f"{a + 1}-{p + 1}"]
            if by_sentence:
                starts += [gap.end() for gap in _SENTENCE_BREAK.finditer(context)]
                ids = [f"{ids[0]}-{s + 1}" for s in range(len(starts))]
            texts = [context[start:end] for start, end in pairwise([*starts, len(context)])]
            documents += zip(ids, texts, strict=True)
            for question in paragraph["qas"]:
                place = bisect_right(starts, question["answers"][0]["answer_start"]) - 1
                questions.append((question["id"], question["question"], str(a), ids[place]))
    return (
        pd.DataFrame(documents, columns=["id", "text"]),
        pd.DataFrame(questions, columns=["id", "text", "group", "doc_id"]),
    )
