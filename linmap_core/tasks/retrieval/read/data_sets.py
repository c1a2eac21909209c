"""The demo, Banking77 and XQuAD."""

import json
from collections.abc import Sequence

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.join import Rows
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.inputs.text import read_text
from linmap_core.tasks.retrieval.collection import Contents
from linmap_core.tasks.retrieval.read.files import read_texts

NAMES = ("demo", "banking77", "xquad")
_DEMO_CREDIT = "Demo help desk: model-written and model-labelled questions to a bike-hire service"


def read_data_set(name: str, languages: Sequence[str]) -> Contents:
    """One of `NAMES`. `languages` are those of XQuAD's questions and of its paragraphs."""
    if name == "demo":
        texts, rows = read_texts(DEMO_INPUTS / "helpdesk.csv")
        return Contents("Demo help desk", (texts,), (rows,), credits=(_DEMO_CREDIT,))
    credits = (DATA_SETS[name].attribution,)
    if name == "banking77":
        parts, origins = [], []
        for split in ("train", "test"):
            texts, rows = read_texts(data_folder(name) / f"{split}.csv", {"label": "category"})
            parts.append(texts.assign(id=f"{split}-" + texts["id"]))
            origins.append(rows)
        return Contents("Banking77", tuple(parts), tuple(origins), credits=credits)
    if len(languages) > 2:
        raise InputError("--languages takes that of the queries, and then that of the index.")
    asked, indexed = (languages[0], languages[-1]) if languages else ("en", "en")
    questions = _xquad(asked)
    paragraphs = _xquad(indexed).drop_duplicates("doc_id", ignore_index=True)
    documents = pd.DataFrame({"id": paragraphs["doc_id"], "text": paragraphs["paragraph"]})
    qrels = questions[["doc_id"]].assign(query_id=questions["id"], grade=1.0, split="")
    title = f"XQuAD, {asked}" if asked == indexed else f"XQuAD, {asked} queries in {indexed}"
    both = (documents, questions[["id", "text", "group"]])
    named = tuple(Rows(title, len(t), t["id"].tolist(), t["text"].tolist()) for t in both)
    return Contents(title, both, named, qrels, credits)


def _xquad(language: str) -> pd.DataFrame:
    """A row a question. Paragraphs are numbered alike in every language."""
    articles = json.loads(read_text(data_folder("xquad") / f"xquad.{language}.json"))["data"]
    rows = [
        (question["id"], question["question"], str(a), f"{a + 1}-{p + 1}", paragraph["context"])
        for a, article in enumerate(articles)
        for p, paragraph in enumerate(article["paragraphs"])
        for question in paragraph["qas"]
    ]
    return pd.DataFrame(rows, columns=["id", "text", "group", "doc_id", "paragraph"])
