"""A selection's answers as a table, from which its scores can be recounted."""

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.study import Selection, Study
from linmap_core.tasks.cognates.views import (
    Answers,
    GivenRows,
    LanguagePair,
    ScoredPairs,
    SystemDetails,
)
from linmap_core.tasks.task import Listing

_WORDS = ["word_a", "word_b"]
# What an applied study adds to the user's rows.
ANSWER_COLUMNS = ("rank", "probability", "seen_in_training", "scored", "predicted")


def predictions(selection: Selection, text: bool = True) -> pd.DataFrame:
    """A row for each scored pair and direction, or in an applied study for each of the user's.

    Without `text`, the words and the user's own columns are left out.
    """
    answers = Answers.find(selection.study)
    if answers and selection.result.kind == "learned":
        table = answers.frame.assign(predicted=answers.frame["probability"] >= selection.threshold)
        return table if text else table.filter(ANSWER_COLUMNS)
    if selection.pair_scores is None:
        raise InputError(f"This study keeps no predictions of {selection.name}. Name another.")
    return _scored_pairs(selection, text)


def listings(study: Study) -> list[Listing]:
    """A study that applied another lists its answers, which are all that it has."""
    if not study.settings.get("using"):
        return []
    lead = "Each pair's probability of being cognates, and the verdict."
    return [Listing("Predictions", lead, predictions(Selection.of(study)))]


def _scored_pairs(selection: Selection, text: bool) -> pd.DataFrame:
    """The data's own pairs come first, then their reverses, and then the generated negatives."""
    study = selection.study
    scored, languages = ScoredPairs.of(study), LanguagePair.of(study)
    pairs, score_name = scored.frame, SystemDetails.read(selection.result.details).score_name
    table = pairs[["direction", "pair_type", "label", "generated", "fold"]].astype({"label": int})
    table[score_name] = selection.pair_scores
    table["cut"], table["predicted"] = selection.cuts(), selection.accepted()
    order = pd.DataFrame({"generated": pairs["generated"]})
    order["is_reversed"] = pairs["direction"] != languages.directions[0]
    words = scored.by_language(languages)
    if given := GivenRows.find(study):
        order["row"] = _given_rows(given, words)
        about = _as_typed(given, words, order["row"], taken=list(table))
    else:
        about = words.assign(gloss=pairs["gloss_first"])
    table = about.join(table) if text else table
    return table.loc[order.sort_values(list(order), kind="stable").index].reset_index(drop=True)


def _given_rows(given: GivenRows, words: pd.DataFrame) -> pd.Series:
    """The first of the user's rows that holds each pair. A generated pair has -1."""
    first_row: dict[tuple[str, str], int] = {}
    for row, a, b in given.frame[list(given.columns)].itertuples():
        first_row.setdefault((a, b), row)
    return pd.Series([first_row.get((a, b), -1) for a, b in words[_WORDS].to_numpy()])


def _as_typed(
    given: GivenRows, words: pd.DataFrame, rows: pd.Series, taken: list[str]
) -> pd.DataFrame:
    """The user's columns for each pair. One whose name is `taken` gets `_given` after it."""
    typed = given.frame.drop(columns=list(given.columns)).reindex(rows).reset_index(drop=True)
    for name in _WORDS:
        typed[name] = typed[name].fillna(words[name]) if name in typed else words[name]
    return typed.fillna("").rename(columns={name: f"{name}_given" for name in taken})
