"""The two ends of each pair, in their sentences. Each sentence is sent once."""

from typing import Any, NamedTuple

import pandas as pd

from linmap_core.plots.live.packing import packed
from linmap_core.study import Study
from linmap_core.study.views import Items, JudgedPairs
from linmap_core.tasks.registry import task_of

_MOST_CHARACTERS, _LONGEST_WORD = 600, 40


class End(NamedTuple):
    """One end of a pair: the item at this position, which is `text[left:right]`."""

    text: str
    left: int
    right: int
    item: int


def sentences_data(study: Study) -> dict[str, Any]:
    """The distinct ends, and their numbers for each pair's `first` and `second`.

    For a task that clusters, `scored` gives the number of each scored item's end.
    """
    pairs, items = JudgedPairs.of(study).pairs, Items.of(study)
    sides = {side: ends_of(items, pairs, side) for side in ("first", "second")}
    if task_of(study).links:
        sides["scored"] = ends_of(items, pd.DataFrame({"first": items.scored}), "first")
    numbers: dict[End, int] = {}
    columns = {
        name: [numbers.setdefault(end, len(numbers)) for end in ends]
        for name, ends in sides.items()
    }
    texts: dict[str, int] = {}
    columns["text"] = [texts.setdefault(end.text, len(texts)) for end in numbers]
    columns |= {name: [getattr(end, name) for end in numbers] for name in End._fields[1:]}
    return {"texts": list(texts), "packed": packed(columns)}


def ends_of(items: Items, pairs: pd.DataFrame, side: str) -> list[End]:
    """The `first` or `second` end of each row, in a table with the columns of `JudgedPairs`."""
    positions = pairs[side].tolist()
    rows = items.frame.filter(["label", "context", "left", "right"]).iloc[positions]
    contexts = pairs.get(f"{side}_context", rows.get("context"))
    texts = [""] * len(rows) if contexts is None else contexts.fillna("").tolist()
    if "left" in rows and f"{side}_context" not in pairs:
        return list(map(End, texts, rows["left"].tolist(), rows["right"].tolist(), positions))
    labels = pairs.get(f"{side}_label", rows["label"]).astype(str).tolist()
    return list(map(_marked, labels, texts, positions))


def _marked(label: str, context: str, item: int) -> End:
    """A short label is marked in its context, or else stands before it."""
    text = context if label in context else " · ".join(filter(None, (label, context)))
    left = text.find(label)
    if len(label) > _LONGEST_WORD or (" " in label and text == label):
        left, label = 0, ""
    cut = max(_MOST_CHARACTERS, left + len(label))
    if len(text) > cut:
        text = f"{text[:cut]}…"
    return End(text, left, left + len(label), item)
