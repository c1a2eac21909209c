"""What only a comparison's study holds, and its answers and mistakes as tables."""

import numpy as np
import pandas as pd

from linmap_core.diagnostics.fit import Ranks
from linmap_core.errors import InputError
from linmap_core.spaces import unit
from linmap_core.study import Selection
from linmap_core.study.views import ByResult, Items

_TEXT_COLUMNS = ["text", "nearest", "word", "candidate"]


class Translations(ByResult):
    """Each test word's ten best candidates by CSLS, and whether the dictionary lists them.

    `item` is the position among the study's items of the word's first pair.
    """

    key, columns = "translations", ("result", "item", "word", "rank", "candidate", "correct")


def predictions(selection: Selection, text: bool) -> pd.DataFrame:
    """A map's translations, or else where it puts each test row, the worst first."""
    study = selection.study
    if selection.threshold is not None or selection.result.kind != "mapped":
        raise InputError(
            "A comparison's predictions are those of a map, and have no threshold. Name one of: "
            f"{', '.join(study.maps)}."
        )
    translations = Translations.find(study)
    table = translations[selection.name] if translations else _mapped_rows(selection)
    dropped = ["result"] if text else ["result", *_TEXT_COLUMNS]
    return table.drop(columns=dropped, errors="ignore").reset_index(drop=True)


def errors(selection: Selection) -> pd.DataFrame:
    """The test rows whose own target is not the nearest, or the words that are mistranslated."""
    answers = predictions(selection, text=True)
    if "candidate" in answers:
        is_found = answers.groupby("item")["correct"].transform("any")
        answers = answers.assign(is_found=is_found)
        wrong = answers[(answers["rank"] == 1) & ~answers["correct"]].sort_values("is_found")
        kind = np.where(wrong["is_found"], "true target in the top 10", "beyond the top 10")
        ends = wrong["item"], wrong["item"], wrong["word"], wrong["candidate"]
    else:
        wrong = answers[answers["top1"] < 1]
        kinds = ["beyond the top 10", "true target in the top 10"]
        kind = np.select([wrong["rank"] > 10, wrong["rank"] > 1], kinds, "tied for first")
        ends = wrong["item"], wrong["nearest_item"], wrong["text"], wrong["nearest"]
    columns = dict(zip(("first", "second", "first_label", "second_label"), ends, strict=True))
    table = pd.DataFrame(columns).assign(score=wrong.get("cosine", np.nan))
    return table.assign(error="not retrieved", kind=kind)


def _mapped_rows(selection: Selection) -> pd.DataFrame:
    """`top1` is a fraction where targets tie. R² is 1 - Σ `squared_error` / Σ `squared_spread`."""
    study, result = selection.study, selection.result
    fitted, rows = study.judged_map(result.name), study.rows("test")
    mapped = fitted.transform(study.embeddings[result.source][rows])
    target = fitted.prepare_target(study.embeddings[result.target][rows])
    similarity = unit(mapped) @ unit(target).T
    ranks, nearest = Ranks.of(similarity), rows[similarity.argmax(axis=1)]
    labels = Items.of(study).labels.to_numpy()
    columns = {
        "text": labels[rows],
        "cosine": similarity.diagonal(),
        "rank": ranks.better + 1,
        "nearest": labels[nearest],
        "top1": ranks.within(1),
        "item": rows,
        "nearest_item": nearest,
        "squared_error": np.square(mapped - target, dtype=float).sum(axis=1),
        "squared_spread": np.square(target - target.mean(axis=0, dtype=float)).sum(axis=1),
    }
    return pd.DataFrame(columns).sort_values("cosine", kind="stable")
