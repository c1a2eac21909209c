"""`linmap cognates`: from a word list to a study."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from linmap_core.context import Context, track, warn
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import CONTROL_DRAWS, median_draw
from linmap_core.evaluation.selection import IN_FOLDS, ON_DEV, ON_TRAIN
from linmap_core.study import Study
from linmap_core.study.records import Display, Facts
from linmap_core.study.views import Items, Similarities
from linmap_core.tasks.cognates import systems
from linmap_core.tasks.cognates.applying import apply_study
from linmap_core.tasks.cognates.cosines import measure_cosines
from linmap_core.tasks.cognates.feature_sets import blocks, choose_sets
from linmap_core.tasks.cognates.features import build_features
from linmap_core.tasks.cognates.finding import COUNT_LABELS, finding, pair_counts
from linmap_core.tasks.cognates.folds import Folds, given_overlap, make_folds
from linmap_core.tasks.cognates.networks import AS_IN_THE_THESIS, EARLY_STOPPING
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.pairs import build_pairs, with_shuffled_labels
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.results import SLIDER, Scoreboard, regression_weights
from linmap_core.tasks.cognates.views import (
    CHOSEN,
    GivenRows,
    LanguagePair,
    PairFeatures,
    ScoredPairs,
)
from linmap_core.tasks.cognates.word_list import COGNATE, MAX_PAIRS, PAIR_TYPES, SYNONYM, WordList


def run(options: CognateOptions, context: Context) -> Study:
    """Score every feature set with every classifier, or apply an earlier study."""
    if not options.data or not options.classifiers:
        raise InputError("Give the data (demo, iecor or a path), and at least one classifier.")
    if options.top != CognateOptions.top and not options.against:
        raise InputError("--top goes with --against, which names the second word list.")
    if options.using:
        return apply_study(options)
    if options.against:
        raise InputError("--against ranks with a study's classifier. Give --using STUDY too.")
    for name in options.features:
        blocks(name)
    word_list = read_word_list(options.data, options.languages, options.loans, options.columns)
    if not 0 < (listed := len(word_list.pairs)) <= MAX_PAIRS:
        raise InputError(f"{options.data}: has {listed:,} pairs. Give 1 to {MAX_PAIRS:,}.")
    bare = all(pair.pair_type in (COGNATE, SYNONYM) for pair in word_list.pairs)
    generates = {"generate": True, "given": False, "auto": bare or options.lexicon}
    lexicons = choose_lexicons(word_list, options.lexicon) if generates[options.negatives] else None
    pairs = build_pairs(word_list, lexicons, context.seed)
    study = (_control if options.shuffle_labels else _study)(word_list, pairs, options)
    if overlap := given_overlap(pairs):
        warn(overlap)
    if not options.rules.holds_out:
        warn(
            "Under the paper protocol, the alignment network and the maps have seen the test "
            "pairs, and a pair's reverse may be a training pair. The scores are too high."
        )
    return replace(
        study,
        finding=finding(study),
        settings={"models": options.encoders or ["none"]},
        labels=COUNT_LABELS,
        counts=pair_counts(pairs, len(ScoredPairs.of(study).frame)) | word_list.counts,
        credits=[*word_list.credits, *(lexicons.credits if lexicons else ())],
    )


def _control(word_list: WordList, pairs: pd.DataFrame, options: CognateOptions) -> Study:
    """Of several studies on shuffled labels, the one whose leading classifier has the median F1."""
    warn(
        f"The labels are shuffled, and this is the median of {CONTROL_DRAWS} such draws. It is a "
        "control, in which nothing should beat all-positive."
    )
    seeds = track("Shuffling the labels", range(options.seed, options.seed + CONTROL_DRAWS))
    draws = [_study(word_list, with_shuffled_labels(pairs, seed), options) for seed in seeds]
    leaders = [draw.result(draw.winner("learned").name) for draw in draws]  # type: ignore[union-attr]
    f1 = [leader.scores["f1"] for leader in leaders]
    leaders[median_draw(f1)].details.update(Facts(control_draws=f1).stored())
    return draws[median_draw(f1)]


def _study(word_list: WordList, pairs: pd.DataFrame, options: CognateOptions) -> Study:
    rules, names = options.rules, [language.name for language in word_list.languages]
    usual = EARLY_STOPPING if rules.tunes else AS_IN_THE_THESIS
    epochs = options.epochs or usual.epochs
    training = replace(usual, epochs=epochs, seed=options.seed, device=options.device)
    folds = make_folds(pairs, rules, options.seed)
    spaces = measure_cosines(pairs, folds, names, options)
    offered = [cosine.block for cosine in spaces.cosines] + ["rc"] * bool(word_list.relatives)
    sets = choose_sets(options.features, offered)
    wanted = {block for name in sets for block in blocks(name)}
    features = build_features(
        pairs, folds, spaces.cosines, wanted, rules, training, word_list.relatives
    )
    kinds = list(dict.fromkeys(options.classifiers))
    learned = systems.learned(pairs, folds, features, sets, kinds, training, options.pair_specific)
    chosen = systems.chosen_in_folds(learned)
    others = systems.baselines(pairs, folds, features) + systems.cut_cosines(spaces.cosines, folds)

    tested = ScoredPairs.made(pairs.assign(fold=folds.parts)[folds.scored], word_list)
    board = Scoreboard(tested, [*others, *learned, *chosen], options.compact)
    cosines = {cosine.name: cosine.values[folds.scored] for cosine in spaces.cosines}
    similarities = tested.frame[["pair_type", "first", "second"]].assign(**cosines)
    similarities = similarities.sort_values(
        "pair_type", key=lambda types: types.map(PAIR_TYPES.index), kind="stable"
    )
    shown = features.as_tested(folds).drop(columns=list(cosines)).reset_index(drop=True)
    languages = LanguagePair(list(map(asdict, word_list.languages)), word_list.directions)
    return Study(
        task="cognates",
        title=f"{word_list.title}: {names[0]}–{names[1]} cognates",
        headline="f1",
        results=board.results("median of the folds" if folds.folds[1:] else "set before the test"),
        embeddings=spaces.embeddings,
        maps=spaces.maps,
        tables=Items(spaces.items).stored()
        | board.tables()
        | PairFeatures(shown.round(3 if options.compact else 6).astype(np.float32)).stored()
        | regression_weights(learned, features, folds).stored()
        | (Similarities(similarities).stored() if cosines else {})
        | (GivenRows.made(word_list).stored() if word_list.rows is not None else {}),
        arrays=PairClassifier.fit(pairs, folds).state(),
        extras=languages.stored() | _display(folds, bool(chosen)).stored(),
    )


def _display(folds: Folds, has_choice: bool) -> Display:
    note = (
        "Every scored pair, in its own direction. A map carries the first word into the target "
        "space, where it meets the second."
    )
    basis = ON_TRAIN if folds.folds[0].refit else ON_DEV
    if folds.folds[1:]:
        basis = IN_FOLDS
        note += " Under a threshold, each fold's cosines are stretched so that its cut lies there."
    return Display(
        primary=CHOSEN * has_choice,
        primary_basis=IN_FOLDS * has_choice,
        tuned_basis=basis,
        survival="f1",
        colour_by=["pair_type", "language", "gloss"],
        similarities_note=note,
        slider=SLIDER,
    )
