"""A small index's texts in its study, so that one more model can be judged on them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linmap_core.study import Study
from linmap_core.tasks.extension import refuse
from linmap_core.tasks.retrieval.collection import Collection, Contents
from linmap_core.tasks.retrieval.sides import Side

_PARTS, _QRELS = ("given_texts", "given_queries"), "given_qrels"


def store_index(collection: Collection, sides: Sequence[Side], study: Study) -> None:
    """Nothing is stored unless every document is among the study's items."""
    contents, kept = collection.contents, (study.tables["items"]["role"] == "document").sum()
    if collection.whole or kept < len(collection.documents) or not contents.has_text:
        return
    study.tables |= dict(zip(_PARTS, contents.parts, strict=False))
    if contents.qrels is not None:
        study.tables[_QRELS] = contents.qrels
    for side in sides:
        study.arrays[f"queries/{side.name}"] = np.asarray(side.queries.vectors, np.float32)


def contents_in(study: Study) -> Contents:
    if _PARTS[0] not in study.tables:
        refuse(study, "lacks the texts of its whole index")
    parts = tuple(study.tables[key] for key in _PARTS if key in study.tables)
    return Contents(study.title, parts, (), study.tables.get(_QRELS), tuple(study.credits))


def sides_in(study: Study, collection: Collection) -> dict[str, Side]:
    is_query = (study.tables["items"]["role"] == "query").to_numpy()
    return {
        name: Side(
            documents=space[~is_query],
            queries=replace(space, vectors=study.arrays[f"queries/{name}"]),
            stand_ins=space[is_query] if collection.has_stand_ins else None,
        )
        for name, space in study.embeddings.items()
    }
