"""What a study answers: its ranked words, and those that a threshold flags as changed."""

import numpy as np
import pandas as pd

from linmap_core.errors import InputError, choose
from linmap_core.study import Selection, Study
from linmap_core.study.views import Items
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import Changes, Timeline, main_ranking, ranked_words
from linmap_core.tasks.task import Listing

_PREDICTED = ["word", "periods", "change", "rank", "low", "high", "noise_high", "beyond_noise"]
_PREDICTED += ["flagged", "gold", "uses_earlier", "uses_later", "cut"]
_HEADINGS = {
    "rank": "Rank",
    "word": "Word",
    "change": "Change",
    "noise_high": "Noise, 95%",
    "periods": "Periods",
    "low": "Low",
    "high": "High",
    "gold": "Gold",
    "uses_earlier": "Uses earlier",
    "uses_later": "Uses later",
}
_FREQUENCY_BANDS = {"under 20 uses": 0, "20 to 99 uses": 20, "100 uses or more": 100}


def predictions(selection: Selection, text: bool = True) -> pd.DataFrame:
    """A ranking's words by rank, the widest pair of periods first, or those of one pair.

    With a threshold, a word is `flagged` if its cosine lies below its `cut`.
    """
    if not text:
        raise InputError("A ranking is a list of the corpus's words. Leave out --no-text.")
    study, result = selection.study, selection.result
    ranking = result.part_of or result.name
    choose("ranking", ranking, Changes.of(study).names)
    pairs = Timeline.of(study).pairs[::-1]
    if result.part_of:
        pairs = [PeriodPair(result.source, result.target)]
    blocks = []
    for pair in pairs:
        words = ranked_words(study, ranking, pair).reset_index().assign(periods=str(pair))
        if "excess" in words:
            words["beyond_noise"] = words["excess"] > 0
        if selection.threshold is not None:
            words["cut"] = selection.threshold
            if selection.picked is None and "noise_high" in words:
                words["cut"] = 1 - words["noise_high"].astype(float)
            words["flagged"] = 1 - words["change"].astype(float) < words["cut"]
        blocks.append(words)
    return pd.concat(blocks, ignore_index=True).filter(_PREDICTED)


def flagged_words(selection: Selection) -> pd.DataFrame:
    """The flagged words in the form of `Task.errors`, with a word's frequency as the `kind`.

    A word that is not among the study's items has no position.
    """
    words = predictions(selection)
    if "flagged" not in words:
        raise InputError(f"{selection.name} has no threshold of its own. Give one.")
    words = words[words["flagged"]].sort_values("change", ascending=False, ignore_index=True)
    kinds = np.full(len(words), "any frequency", object)
    if "uses_earlier" in words:
        uses = words[["uses_earlier", "uses_later"]].min(axis=1)
        for band, fewest in _FREQUENCY_BANDS.items():
            kinds[uses >= fewest] = band
    labels = Items.of(selection.study).labels
    positions = words["word"].map(pd.Series(labels.index, labels)).astype("Int64")
    return pd.DataFrame(
        {
            "error": "flagged as changed",
            "kind": kinds,
            "first": positions,
            "second": positions,
            "first_label": words["word"],
            "second_label": words["word"],
            "score": 1 - words["change"],
        }
    )


def opens_by_excess(words: pd.DataFrame) -> bool:
    """Whether a list of `ranked_words` starts with those furthest beyond noise.

    The most changed words are mostly just the rarest. A list with gold keeps the order of the
    ranking, since that is what was scored.
    """
    return "excess" in words and "gold" not in words


def readable(words: pd.DataFrame) -> pd.DataFrame:
    """`ranked_words` as a table to show."""
    table = words.reset_index().filter(_HEADINGS).rename(columns=_HEADINGS)
    return table.astype(dict.fromkeys(table.select_dtypes(np.float32), float)).round(3)


def listings(study: Study) -> list[Listing]:
    """The main ranking in the dashboard's order, the widest pair of periods first."""
    name, pairs = main_ranking(study).name, Timeline.of(study).pairs[::-1]
    blocks = [ranked_words(study, name, pair).assign(periods=str(pair)) for pair in pairs]
    words = pd.concat(blocks)
    lead = f"Change is a word's cosine distance between two periods, by {name}."
    if "excess" in words:
        lead += " Noise is how far it seems to move when texts are dealt to periods at random."
    if opens_by_excess(words):
        words = words.sort_values("excess", ascending=False)
        words = pd.concat(words[words["periods"] == str(pair)] for pair in pairs)
        lead += " The words furthest beyond noise come first. Rank is by change alone."
    return [Listing("Ranked words", lead, readable(words))]
