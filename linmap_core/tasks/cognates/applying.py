"""`--using`: a study's kept classifier judges new pairs, or ranks one word list against another."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded, linked_groups
from linmap_core.inputs.tables import Table, read_table
from linmap_core.spaces import Array
from linmap_core.study import Result, Study, open_study
from linmap_core.study.library import find_study
from linmap_core.study.records import Presentation
from linmap_core.study.views import Items
from linmap_core.tasks.cognates import METRICS, can_apply
from linmap_core.tasks.cognates.classifiers import Fitted
from linmap_core.tasks.cognates.cosines import word_items
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.cognates.pair_classifier import KEPT_SET, KEPT_SYSTEM, PairClassifier
from linmap_core.tasks.cognates.predictions import ANSWER_COLUMNS
from linmap_core.tasks.cognates.ranking import rank_cognates
from linmap_core.tasks.cognates.read.pair_table import OPTIONAL
from linmap_core.tasks.cognates.read.sources import title_of
from linmap_core.tasks.cognates.read.words import read_word_column
from linmap_core.tasks.cognates.results import SLIDER, Scoreboard, finding, tested_pairs
from linmap_core.tasks.cognates.systems import EDIT_DISTANCES, System, baseline
from linmap_core.tasks.cognates.views import ALL_POSITIVE, Answers, LanguagePair, SystemDetails
from linmap_core.tasks.cognates.word_list import COGNATE, MAX_PAIRS, OTHER, Word

_DETAILS = SystemDetails("probability", KEPT_SET, "logistic")
_THRESHOLD_FROM = "set in the earlier study"
_FROM_THE_STUDY = (
    *("models", "languages", "lexicon", "negatives", "loans", "features", "classifiers"),
    *("pair_specific", "epochs", "shuffle_labels", "maps", "protocol"),
)


def apply_study(options: CognateOptions) -> Study:
    earlier = _earlier_study(options)
    classifier, languages = PairClassifier.of(earlier), LanguagePair.of(earlier)
    unscored = Result(
        KEPT_SYSTEM,
        "learned",
        scores={},
        threshold=classifier.threshold,
        details=_DETAILS.stored(),
        threshold_from=_THRESHOLD_FROM,
    )
    study = Study(
        task="cognates",
        title=f"{title_of(options.data)}: {languages[0].name}–{languages[1].name} predictions",
        headline="f1",
        metrics=METRICS,
        results=[unscored],
        arrays=classifier.state(),
        extras=languages.stored(),
        presentation=Presentation(pages=["predictions"]),
        credits=earlier.credits,
    )
    warn(
        f"The answers are those of {KEPT_SYSTEM}, fitted on all the pairs of the earlier study. It "
        "weighs sounds and letters, and cannot see meaning or tell a loan."
    )
    if options.against is None:
        return _judged(study, earlier, options)
    return _ranked(study, earlier, options)


def _earlier_study(options: CognateOptions) -> Study:
    earlier, known = open_study(find_study(str(options.using))), options.described()
    if earlier.task != "cognates" or not can_apply(earlier):
        raise InputError(
            f"{options.using}: is not a study that learned cognates from true labels. Give "
            "--using one that did."
        )
    given, defaults = options.settings(), CognateOptions().settings()
    for name in _FROM_THE_STUDY:
        if given[name] not in (defaults[name], earlier.settings[name]):
            raise InputError(
                f"--using takes its method from the study. Leave out {known[name].flag}."
            )
    return earlier


def _ranked(study: Study, earlier: Study, options: CognateOptions) -> Study:
    named = options.columns or {}
    rows_a, a = _word_list(options.data, WordReader(earlier, 0), named.get("word_a", ""))
    rows_b, b = _word_list(options.against, WordReader(earlier, 1), named.get("word_b", ""))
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


def _word_list(data: Any, reader: WordReader, heading: str) -> tuple[pd.DataFrame, list[Word]]:
    """The rows that can be read, and their words."""
    rows, title = read_word_column(data, reader.language, heading), title_of(data)
    texts = rows["word"].tolist()
    if "column 2" in rows:
        warn(f"{title}: no column is called word, so the first is read.", texts)
    read = reader.read(texts, rows["ipa"].tolist() if "ipa" in rows else None)
    if unread := [text for text, word in zip(texts, read, strict=True) if not word]:
        if len(unread) == len(texts):
            raise InputError(f"{title}: {reader.refusal(unread[0])} Check the files' order too.")
        what = f"{len(unread):,} word(s) cannot be read as {reader.language.name}"
        warn(f"{title}: {what}, and are left out.", unread)
    return rows[[word is not None for word in read]], [word for word in read if word]


def _judged(study: Study, earlier: Study, options: CognateOptions) -> Study:
    required, optional = ("word_a", "word_b"), ("label", *OPTIONAL)
    table = read_table(options.data, required, optional, columns=options.columns, keep_all=True)
    if len(table) > MAX_PAIRS:
        raise InputError(f"{table.name}: has {len(table):,} pairs. Give {MAX_PAIRS:,} at most.")
    pairs = as_pairs(
        _column(table, "a", WordReader(earlier, 0)), _column(table, "b", WordReader(earlier, 1))
    )
    classifier = PairClassifier.of(earlier)
    features = classifier.features(pairs)
    pairs["probability"] = classifier.probabilities(features).round(6)
    pairs["seen_in_training"] = _seen(earlier, pairs)
    if "label" in table:
        pairs["label"], pairs["scored"] = _labels_to_score(table, pairs)
    given = pd.DataFrame(table.as_given).rename(columns={n: f"{n}_given" for n in ANSWER_COLUMNS})
    given = given.assign(**table.frame[list(required)]).reset_index(drop=True)
    likely = int((pairs["probability"] >= classifier.threshold).sum())
    study = replace(
        study,
        counts={"pairs": len(pairs), "predicted_cognates": likely},
        tables=Answers(given.join(pairs.filter(ANSWER_COLUMNS))).stored(),
        finding=f"Of {len(pairs):,} pairs, {likely:,} are likely cognates: their probability is "
        f"{classifier.threshold:.2f} or more.",
    )
    if "label" not in table:
        return study
    if not pairs["label"][pairs["scored"]].any():
        warn("There are no scores, because no new pair is labelled a cognate.")
        return study
    return _with_scores(study, earlier, pairs, features)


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


def _labels_to_score(table: Table, pairs: pd.DataFrame) -> tuple[Array, Array]:
    """Each row's label, and whether to score it: it has a label, is new, and repeats no other."""
    labelled = np.array(table.strings("label", blank=True)) != ""
    labels = np.zeros(len(pairs), bool)
    labels[labelled] = replace(table, frame=table.frame[labelled]).booleans("label")
    keys = pairs[["first", "second"]].map(folded).assign(label=labels, labelled=labelled)
    distinct, seen = labelled & ~keys.duplicated().to_numpy(), pairs["seen_in_training"].to_numpy()
    if count := (distinct & seen).sum():
        warn(
            f"{count:,} labelled pair(s) have words that the study learned from, and are not "
            "scored."
        )
    return labels, distinct & ~seen


def _with_scores(
    study: Study, earlier: Study, pairs: pd.DataFrame, features: pd.DataFrame
) -> Study:
    """The study with the scores of the `scored` pairs, at the earlier study's thresholds."""
    languages, scored = LanguagePair.of(earlier), pairs["scored"].to_numpy()
    # Only cognates join two words into one family.
    partners = pairs["second"].where(pairs["label"], pairs["first"] + "\t")
    pairs = pairs.assign(
        pair_type=np.where(pairs["label"], COGNATE, OTHER),
        group=linked_groups(pairs["first"], partners),
        generated=False,
        fold=0,
        **dict.fromkeys(("gloss_first", "gloss_second", "sentence_first", "sentence_second"), ""),
    )
    systems = [baseline(ALL_POSITIVE, [(scored, Fitted(np.ones(len(pairs)), 0.5))])]
    for name, distance in EDIT_DISTANCES.items():
        fitted = Fitted(1 - features[distance].to_numpy(), earlier.result(name).threshold or 0.0)
        systems.append(baseline(name, [(scored, fitted)]))
    fitted = Fitted(pairs["probability"].to_numpy(), PairClassifier.of(earlier).threshold)
    systems.append(System(KEPT_SYSTEM, "learned", [(scored, fitted)], _DETAILS))

    words = word_items(pairs, [languages[0].name, languages[1].name])
    tested = tested_pairs(pairs, words, list(languages.directions), scored)
    board = Scoreboard(tested, systems, compact=False)
    items = Items(words.items.assign(split="test"))
    pages = ["predictions", "thresholds", "errors"]
    study = replace(
        study,
        results=board.results(_THRESHOLD_FROM),
        counts=study.counts | {"scored": len(tested)},
        tables=study.tables | items.stored() | board.tables(features),
        presentation=Presentation(slider=SLIDER, every_pair=True, pages=pages),
    )
    return replace(study, finding=f"{study.finding} On the new labelled ones, {finding(study)}")
