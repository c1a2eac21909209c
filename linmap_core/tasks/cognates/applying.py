"""`--using`: a study's kept classifier judges new pairs, or ranks one word list against another."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded, linked_groups
from linmap_core.inputs.tables import Table, read_table
from linmap_core.spaces import Array
from linmap_core.study import Study, open_study
from linmap_core.study.library import find_study
from linmap_core.study.records import Display
from linmap_core.study.views import Items
from linmap_core.tasks.cognates.classifiers import Fitted
from linmap_core.tasks.cognates.finding import finding
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.cognates.pair_classifier import KEPT_SET, KEPT_SYSTEM, PairClassifier
from linmap_core.tasks.cognates.ranking import rank_cognates
from linmap_core.tasks.cognates.read.pair_table import OPTIONAL
from linmap_core.tasks.cognates.read.words import read_word_column
from linmap_core.tasks.cognates.results import SLIDER, Scoreboard
from linmap_core.tasks.cognates.systems import EDIT_DISTANCES, System
from linmap_core.tasks.cognates.views import (
    ALL_POSITIVE,
    Answers,
    LanguagePair,
    PairFeatures,
    ScoredPairs,
    SystemFacts,
)
from linmap_core.tasks.cognates.word_list import COGNATE, MAX_PAIRS, OTHER, Word

_FROM_THE_STUDY = (
    *("models", "languages", "lexicon", "negatives", "loans", "features", "classifiers"),
    *("pair_specific", "epochs", "shuffle_labels", "maps", "protocol"),
)


def apply_study(options: CognateOptions) -> Study:
    earlier = _earlier_study(options)
    classifier, languages = PairClassifier.of(earlier), LanguagePair.of(earlier)
    study = Study(
        task="cognates",
        title=f"{Path(options.data).stem}: {languages[0].name}–{languages[1].name} predictions",
        headline="f1",
        arrays=classifier.state(),
        extras=languages.stored() | Display(pages=["predictions"]).stored(),
        credits=earlier.credits,
    )
    warn(
        f"The answers are those of {KEPT_SYSTEM}, fitted on all the pairs of the earlier study. It "
        "weighs sounds and letters, and cannot see meaning or tell a loan."
    )
    return (_ranked if options.against else _judged)(study, earlier, options)


def _earlier_study(options: CognateOptions) -> Study:
    earlier, known = open_study(find_study(str(options.using))), options.described()
    if earlier.task != "cognates" or Answers.find(earlier) or earlier.settings["shuffle_labels"]:
        raise InputError(
            f"{options.using}: is not a study that learned cognates from true labels. Give "
            "--using one that did."
        )
    for name in _FROM_THE_STUDY:
        if options.settings()[name] not in (
            CognateOptions().settings()[name],
            earlier.settings[name],
        ):
            raise InputError(
                f"--using takes its method from the study. Leave out {known[name].flag}."
            )
    return earlier


def _ranked(study: Study, earlier: Study, options: CognateOptions) -> Study:
    named = options.columns or {}
    (rows_a, a), (rows_b, b) = (
        _word_list(Path(path).expanduser(), WordReader(earlier, side), named.get(column, ""))
        for side, path, column in ((0, options.data, "word_a"), (1, str(options.against), "word_b"))
    )
    if (again := pd.Series(b).duplicated().to_numpy()).any():
        warn(
            f"{again.sum():,} word(s) repeat in the second list, and only the first row is ranked."
        )
        rows_b, b = rows_b[~again], list(dict.fromkeys(b))
    classifier = PairClassifier.of(earlier)
    ranks = rank_cognates(classifier, a, b, options.top)
    ends = [
        rows.iloc[ranks[end]].add_suffix(f"_{end}").reset_index(drop=True)
        for end, rows in (("a", rows_a), ("b", rows_b))
    ]
    answers = pd.concat([*ends, ranks[["rank", "probability"]].round(6)], axis=1)
    likely = ((answers["rank"] == 1) & (answers["probability"] >= classifier.threshold)).sum()
    warn(
        "Among many words, some look alike by chance. The probabilities are for pairs like the "
        "study's own, so read them as a ranking."
    )
    return replace(
        study,
        counts={"words": len(a), "candidates": len(b)},
        tables=Answers(answers).stored(),
        finding=f"Each of {len(a):,} words has its {ranks['rank'].max()} likeliest cognates. "
        f"For {likely:,}, the first reaches the threshold of {classifier.threshold:.2f}.",
    )


def _word_list(path: Path, reader: WordReader, heading: str) -> tuple[pd.DataFrame, list[Word]]:
    """The rows that can be read, and their words."""
    rows = read_word_column(path, reader.language, heading)
    texts = rows["word"].tolist()
    if "column 2" in rows:
        warn(f"{path.name}: no column is called word, so the first is read.", texts)
    read = reader.read(texts, rows["ipa"].tolist() if "ipa" in rows else None)
    if unread := [text for text, word in zip(texts, read, strict=True) if not word]:
        if len(unread) == len(texts):
            raise InputError(f"{path}: {reader.refusal(unread[0])} Check the files' order too.")
        what = f"{len(unread):,} word(s) cannot be read as {reader.language.name}"
        warn(f"{path.name}: {what}, and are left out.", unread)
    return rows[[bool(word) for word in read]], [word for word in read if word]


def _judged(study: Study, earlier: Study, options: CognateOptions) -> Study:
    path, optional = Path(options.data).expanduser(), ("label", *OPTIONAL)
    table = read_table(path, ("word_a", "word_b"), optional, columns=options.columns, keep_all=True)
    if len(table) > MAX_PAIRS:
        raise InputError(f"{path}: has {len(table):,} pairs. Give {MAX_PAIRS:,} at most.")
    pairs = as_pairs(*(_column(table, "ab"[side], WordReader(earlier, side)) for side in (0, 1)))
    classifier = PairClassifier.of(earlier)
    features = classifier.features(pairs)
    pairs["probability"] = classifier.probabilities(features).round(6)
    pairs["seen_in_training"] = _seen(earlier, pairs)
    answers = Answers.beside(table, pairs[["probability", "seen_in_training"]])
    likely = int((pairs["probability"] >= classifier.threshold).sum())
    study = replace(
        study,
        counts={"pairs": len(pairs), "predicted_cognates": likely},
        tables=answers.stored(),
        finding=f"Of {len(pairs):,} pairs, {likely:,} are likely cognates: their probability is "
        f"{classifier.threshold:.2f} or more.",
    )
    return _scored(study, earlier, table, pairs, features) if "label" in table else study


def _column(table: Table, end: str, reader: WordReader) -> list[Word]:
    texts = table.strings(f"word_{end}")
    words = reader.read(texts, table.strings(f"ipa_{end}") if f"ipa_{end}" in table else None)
    for row, text, word in zip(table.frame.index, texts, words, strict=True):
        if not word:
            raise table.error(row, f"in word_{end}, {reader.refusal(text)}")
    return list(filter(None, words))


def _seen(earlier: Study, pairs: pd.DataFrame) -> Array:
    """Whether the classifier may have learned from the pair, or from a cognate of either word."""
    items, words = Items.of(earlier).frame, pairs[["first", "second"]].map(folded)
    known = items["label"].map(folded)
    cognates = set(known[items["pair_type"] == COGNATE])
    return (words.isin(cognates).any(axis=1) | words.isin(set(known)).all(axis=1)).to_numpy()


def _scored(
    study: Study, earlier: Study, table: Table, pairs: pd.DataFrame, features: pd.DataFrame
) -> Study:
    """With scores for the labelled pairs that are new, each once, at the earlier thresholds."""
    labelled = np.array(table.strings("label", blank=True)) != ""
    labels = Table(table.name, table.frame[labelled]).booleans("label")
    pairs = pairs[labelled].assign(label=labels).drop_duplicates(["first", "second", "label"])
    if seen := pairs["seen_in_training"].sum():
        warn(
            f"{seen:,} labelled pair(s) have words that the study learned from, and are not scored."
        )
    pairs = pairs[~pairs["seen_in_training"]]
    if not pairs["label"].any():
        warn("There are no scores, because no new pair is labelled a cognate.")
        return study
    features, pairs = (t.reset_index(drop=True) for t in (features.loc[pairs.index], pairs))
    scored = pairs.assign(
        direction=LanguagePair.of(earlier).directions[0],
        pair_type=np.where(pairs["label"], COGNATE, OTHER),
        group=linked_groups(
            pairs["first"], pairs["second"].where(pairs["label"], pairs["first"] + "\t")
        ),
        **{"gloss_first": "", "gloss_second": "", "generated": False, "fold": 0},
    )
    every, cuts = np.ones(len(pairs), bool), {r.name: r.threshold or 0.0 for r in earlier.results}
    values = {ALL_POSITIVE: every * 1.0} | {n: 1 - features[f] for n, f in EDIT_DISTANCES.items()}
    systems = [
        System(n, "baseline", [(every, Fitted(np.asarray(v), cuts[n]))]) for n, v in values.items()
    ]
    fitted = Fitted(pairs["probability"].to_numpy(), PairClassifier.of(earlier).threshold)
    systems.append(
        System(KEPT_SYSTEM, "learned", [(every, fitted)], SystemFacts(KEPT_SET, "logistic"))
    )
    board = Scoreboard(ScoredPairs(scored[list(ScoredPairs.columns)]), systems, False)
    display = Display(pages=["predictions", "thresholds", "errors"], slider=SLIDER)
    study = replace(
        study,
        results=board.results("set in the earlier study"),
        counts=study.counts | {"scored": len(pairs)},
        tables=study.tables | board.tables() | PairFeatures(features).stored(),
        extras=study.extras | display.stored(),
    )
    return replace(study, finding=f"{study.finding} On the new labelled ones, {finding(study)}")
