"""`linmap cognates`: from a word list to a study."""

from dataclasses import asdict, replace

import pandas as pd

from linmap_core.context import Context, track, warn
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import CONTROL_DRAWS, median_draw
from linmap_core.evaluation.winners import IN_FOLDS, ON_DEV, ON_TRAIN, Winner
from linmap_core.study import Selection, Study
from linmap_core.study.records import Presentation
from linmap_core.study.views import Items
from linmap_core.tasks.cognates import METRICS, systems
from linmap_core.tasks.cognates.applying import apply_study
from linmap_core.tasks.cognates.cosines import measure_cosines
from linmap_core.tasks.cognates.feature_sets import blocks, choose_sets
from linmap_core.tasks.cognates.features import build_features
from linmap_core.tasks.cognates.folds import Folds, given_overlap, make_folds
from linmap_core.tasks.cognates.networks import AS_IN_THE_THESIS, EARLY_STOPPING
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.pairs import build_pairs, with_shuffled_labels
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.results import (
    SLIDER,
    Scoreboard,
    finding,
    regression_weights,
    tested_pairs,
)
from linmap_core.tasks.cognates.stored_pairs import pairs_in, stored_pairs
from linmap_core.tasks.cognates.views import (
    CHOSEN,
    GivenRows,
    LanguagePair,
    ScoredPairs,
)
from linmap_core.tasks.cognates.word_list import COGNATE, MAX_PAIRS, PAIR_TYPES, SYNONYM, WordList

_COUNT_LABELS = {
    "pairs": "pairs in the data",
    "scored": "scored, counting each direction",
    "listed_pairs": "pairs of one meaning",
    "listed_cognates": "in one cognate set",
    "loans": "of them loans",
    "relatives": "related languages",
}
_PRESENTATION = Presentation(
    slider=SLIDER,
    colour_by=["pair_type", "language", "gloss"],
    pairs_note="Every scored pair, in its own direction. Across a map, the first word has the "
    "source's vector and the second the target's.",
    every_pair=True,
)


def run(options: CognateOptions, context: Context) -> Study:
    """Score every feature set with every classifier, or apply an earlier study."""
    _check(options)
    extended = context.extended
    if options.using:
        return apply_study(options)
    word_list, pairs = pairs_in(extended) if extended else _read_pairs(options)
    if options.shuffle_labels:
        study = _control(word_list, pairs, options)
    else:
        study = _study(word_list, pairs, options)
    study.tables |= stored_pairs(word_list, pairs)
    if extended and (given := GivenRows.find(extended)):
        study.tables |= given.stored()
    if not options.rules.holds_out:
        warn(
            "Under the paper protocol, the alignment network and the maps have seen the test "
            "pairs, and a pair's reverse may be a training pair. The scores are too high."
        )
    return replace(
        study,
        finding=finding(study),
        overlap=given_overlap(pairs),
        settings={"models": options.encoders or ["none"]},
        labels=_COUNT_LABELS,
        counts=_pair_counts(pairs, len(ScoredPairs.of(study).frame)) | word_list.counts,
        credits=list(word_list.credits),
    )


def _read_pairs(options: CognateOptions) -> tuple[WordList, pd.DataFrame]:
    """The word list, which also credits any lexicons, and the pairs that are made of it."""
    word_list = read_word_list(options.data, options.languages, options.loans, options.columns)
    if not 0 < (listed := len(word_list.pairs)) <= MAX_PAIRS:
        raise InputError(f"{word_list.title}: has {listed:,} pairs. Give 1 to {MAX_PAIRS:,}.")
    lexicons = None
    if _needs_negatives(word_list, options):
        lexicons = choose_lexicons(word_list, options.lexicon)
        word_list = replace(word_list, credits=(*word_list.credits, *lexicons.credits))
    return word_list, build_pairs(word_list, lexicons, options.seed)


def _check(options: CognateOptions) -> None:
    """Refuse what can be refused before any data is read."""
    if options.data is None or not options.classifiers:
        raise InputError("Give the data (demo, iecor or a path), and at least one classifier.")
    if options.top != CognateOptions.top and options.against is None:
        raise InputError("--top goes with --against, which names the second word list.")
    if options.against is not None and not options.using:
        raise InputError("--against ranks with a study's classifier. Give --using STUDY too.")
    for name in options.features:
        blocks(name)


def _needs_negatives(word_list: WordList, options: CognateOptions) -> bool:
    if options.negatives != "auto":
        return options.negatives == "generate"
    return bool(options.lexicon) or all(p.pair_type in (COGNATE, SYNONYM) for p in word_list.pairs)


def _control(word_list: WordList, pairs: pd.DataFrame, options: CognateOptions) -> Study:
    """Of several studies on shuffled labels, the one whose leading classifier has the median F1."""
    warn(
        f"The labels are shuffled, and this is the median of {CONTROL_DRAWS} such draws. It is a "
        "control, in which nothing should beat all-positive."
    )
    seeds = track("Shuffling the labels", range(options.seed, options.seed + CONTROL_DRAWS))
    draws = [_study(word_list, with_shuffled_labels(pairs, seed), options) for seed in seeds]
    leaders = [Selection.of(draw).result for draw in draws]
    f1 = [leader.scores["f1"] for leader in leaders]
    study, leader = draws[median_draw(f1)], leaders[median_draw(f1)]
    study.results[study.results.index(leader)] = leader.with_control_draws(f1)
    return study


def _study(word_list: WordList, pairs: pd.DataFrame, options: CognateOptions) -> Study:
    rules, names = options.rules, [language.name for language in word_list.languages]
    usual = EARLY_STOPPING if rules.tunes else AS_IN_THE_THESIS
    epochs = options.epochs or usual.epochs
    training = replace(usual, epochs=epochs, seed=options.seed, device=options.device)
    folds = make_folds(pairs, rules, options.seed)

    words = measure_cosines(pairs, folds, names, options)
    offered = {cosine.block for cosine in words.cosines}
    if word_list.relatives:
        offered.add("rc")
    sets = choose_sets(options.features, offered)
    wanted = {block for name in sets for block in blocks(name)}
    features = build_features(
        pairs, folds, words.cosines, wanted, rules, training, word_list.relatives
    )

    kinds = list(dict.fromkeys(options.classifiers))
    learned = systems.learned(pairs, folds, features, sets, kinds, training, options.pair_specific)
    chosen = systems.chosen_in_folds(learned)
    others = systems.baselines(pairs, folds, features) + systems.cut_cosines(words.cosines, folds)

    tested = tested_pairs(pairs.assign(fold=folds.parts), words, word_list.directions, folds.scored)
    board = Scoreboard(tested, [*others, *learned, *chosen], options.compact)
    shown = features.as_tested(folds).drop(columns=[cosine.name for cosine in words.cosines])
    tables = Items(words.items).stored() | board.tables(shown)
    tables |= regression_weights(learned, features, folds).stored()
    if word_list.rows is not None:
        tables |= GivenRows.made(word_list).stored()
    has_folds = len(folds.folds) > 1
    return Study(
        task="cognates",
        title=f"{word_list.title}: {names[0]}–{names[1]} cognates",
        headline="f1",
        metrics=METRICS,
        results=board.results("median of the folds" if has_folds else "set before the test"),
        primary=Winner(CHOSEN, IN_FOLDS) if chosen else None,
        dev_basis=_dev_basis(folds),
        embeddings=words.embeddings,
        maps=words.maps,
        tables=tables,
        arrays=PairClassifier.fit(pairs, folds).state(),
        extras=LanguagePair(list(map(asdict, word_list.languages)), word_list.directions).stored(),
        presentation=_PRESENTATION,
    )


def _dev_basis(folds: Folds) -> str:
    """Which pairs set a cosine's cut, and so choose among the cosines."""
    if len(folds.folds) > 1:
        return IN_FOLDS
    return ON_TRAIN if folds.folds[0].refit else ON_DEV


def _pair_counts(pairs: pd.DataFrame, scored: int) -> dict[str, int]:
    """The data's own pairs, once each and by type, and then what the run made of them."""
    types = pairs["pair_type"][~pairs["generated"] & (pairs["direction"] == 0)].value_counts()
    counts = {"pairs": types.sum()}
    counts |= {kind.replace(" ", "_") + "s": types.get(kind, 0) for kind in PAIR_TYPES}
    counts |= {"generated_negatives": pairs["generated"].sum(), "scored": scored}
    return {what: int(count) for what, count in counts.items() if count}
