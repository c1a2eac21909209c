"""The semantic change task, from dated texts to a study."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version

from linmap_core.context import Context, warn
from linmap_core.encoders import parse_model
from linmap_core.encoders.word2vec import WordVectors
from linmap_core.errors import InputError
from linmap_core.spaces import mapped_name, unit
from linmap_core.study import MapRecord, Study
from linmap_core.study.records import Presentation
from linmap_core.tasks.change import METRICS, tables
from linmap_core.tasks.change.alignment import Alignment
from linmap_core.tasks.change.contextual import ContextualScores, score_contextual
from linmap_core.tasks.change.options import DIMENSIONS, WORD2VEC, ChangeOptions
from linmap_core.tasks.change.pair_results import PAIRS_NOTE, RankedPair, add_pair_results
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import Ranking, WordCounts, asked_rows, frequency_change
from linmap_core.tasks.change.read.corpora import sample_usages
from linmap_core.tasks.change.read.data import ChangeData, read_data
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.scores import choose_main, finding, score_rankings
from linmap_core.tasks.change.static import StaticScores, score_static
from linmap_core.tasks.change.trainings import token_files
from linmap_core.tasks.change.views import Gold, Timeline
from linmap_core.tasks.change.words import TAG, check_language

DEFAULT_ENCODER = "xlm-r"
# Standardising takes out the mean of all usages, and with fewer words that is their own meaning.
_WORDS_TO_STANDARDISE = 5
_COUNTED = {"usages": "distinct usages of targets", "tokens": "tokens of text"}


def run(options: ChangeOptions, context: Context) -> Study:
    """Rank words by how far they moved between periods."""
    if options.language is not None:
        check_language(options.language)
    data = read_data(options)
    options = _following_the_data(options, data)
    encoders = [model for model in options.models if model != WORD2VEC]
    usages = _target_usages(data, options) if encoders or data.usages else []
    contextual = {model: score_contextual(model, usages, data, options) for model in encoders}
    static = score_static(data, options) if WORD2VEC in options.models else None
    counts = _counts(data, options, static)
    _warn_of_joined_words(data, counts)

    by_model = {model: scores.rankings for model, scores in contextual.items()}
    by_model[WORD2VEC] = static.rankings if static else []
    rankings = [ranking for model in options.models for ranking in by_model[model]]
    winner = choose_main(rankings, data, options.rules.tunes)
    main = next(ranking for ranking in rankings if ranking.name == winner.name)
    if not _scored_words(main, data):
        raise _no_targets(data)
    headline, results = score_rankings(rankings + _baselines(data, counts), main, data)
    packages = ["gensim", "simplemma"] if static and static.counts else ["simplemma"]
    study = Study(
        task="change",
        title=data.title,
        headline=headline,
        metrics=METRICS,
        map_score="top1" if main.hits is not None else "",
        primary=winner,
        settings=options.settings() | {"periods": data.periods},
        counts=_sizes(data, main, usages, static),
        results=results,
        labels={"words": "ranked words" if data.gold is None else "test words"} | _COUNTED,
        extras=Timeline(data.periods, "change" if data.gold_sign > 0 else "similarity").stored(),
        credits=data.credits,
        versions={name: version(name) for name in packages},
    )
    study.tables |= tables.changes_table(rankings, data.targets).stored()
    pairs = _add_evidence(
        study, data, options, main, static, [*contextual.values()], usages, counts
    )
    slider = add_pair_results(study, pairs, data.targets, context.seed)
    parts = [result for result in study.results if result.part_of]
    of_main = [part for part in parts if part.part_of == main.name]
    widest = of_main[-1] if of_main else parts[0]
    study.presentation = Presentation(widest.name, slider, ["category"], PAIRS_NOTE)
    study.finding = finding(study)
    return study


def _add_evidence(
    study: Study,
    data: ChangeData,
    options: ChangeOptions,
    main: Ranking,
    static: StaticScores | None,
    contextual: list[ContextualScores],
    usages: list[Usage],
    counts: WordCounts,
) -> list[RankedPair]:
    """Add the spaces, maps, counts and sentences.

    Returns each model's ranking on each pair of periods.
    """
    # Each model's periods as spaces of words. An encoder's are those of its leading ranking.
    spaces = {WORD2VEC: static.spaces} if static else {}
    pairs = _add_maps(study, static) if static else []
    usage_vectors = None
    for scores in contextual:
        name = choose_main(scores.rankings, data, options.rules.tunes).name
        leader = next(ranking for ranking in scores.rankings if ranking.name == name)
        vectors = scores.vectors(leader.choices)
        means = spaces[leader.choices.model] = tables.prototypes(vectors, usages, data.periods)
        pairs += [RankedPair(leader, pair, _side_by_side(means, pair)) for pair in data.pairs]
        if usage_vectors is None or leader is main:
            usage_vectors = vectors
    shown = spaces[WORD2VEC if static else main.choices.model]
    kept = tables.add_spaces(study, shown, static.words if static else [], data.targets, options)
    sentences = usages + _examples(data, options, kept, usages)
    study.tables |= tables.missing_table(data, spaces[main.choices.model], counts).stored()
    study.tables |= tables.usages_table(sentences, usage_vectors, options.examples > 0).stored()
    if counts:
        study.tables |= tables.uses_table(counts, kept).stored()
    if data.gold is not None:
        study.tables |= Gold(data.gold).stored()
    return pairs


def _following_the_data(options: ChangeOptions, data: ChangeData) -> ChangeOptions:
    """Fill the options whose default depends on the data, and refuse those that cannot work."""
    models = [WORD2VEC if model.lower() == WORD2VEC else model for model in options.models or ()]
    models = models or [DEFAULT_ENCODER if data.usages else WORD2VEC]
    if data.pretrained and WORD2VEC not in models:
        models.append(WORD2VEC)
    names = [parse_model(model).name for model in models if model != WORD2VEC]
    if len(set(names)) < len(names):
        raise InputError("Two models have one name. Give each once, or as NAME=MODEL.")
    if names and not data.corpora:
        raise InputError(f"{names[0]} needs texts, and there are only vectors. Give DATA too.")
    if names and not data.targets:
        raise InputError(f"{names[0]} scores chosen words. Give --targets FILE, a word a line.")
    # A table of usages gives its targets' lemmas itself. Any other lemma needs the language.
    without_language = ("targets", "none") if data.usages else ("none",)
    if not options.language and set(options.lemmatise) - set(without_language):
        raise InputError("Lemmatising needs the language. Add its code, as in --language en.")
    few = len(data.targets) < _WORDS_TO_STANDARDISE
    if names and few and "standardised" in options.dimensions:
        raise InputError(
            f"Standardising over fewer than {_WORDS_TO_STANDARDISE} words inflates their "
            "distances. Add targets, or give --dimensions raw."
        )
    dimensions: tuple[str, ...] = ("standardised",)
    if few:
        dimensions = ("raw",)
    elif data.dev_gold is not None and options.rules.tunes:
        dimensions = DIMENSIONS
    return replace(
        options,
        models=tuple(dict.fromkeys(models)),
        lemmatise=options.lemmatise or ("all" if options.language else without_language[0],),
        dimensions=options.dimensions or dimensions,
    )


def _target_usages(data: ChangeData, options: ChangeOptions) -> list[Usage]:
    targets = set(data.targets)
    found = [usage for usage in data.usages if usage.word in targets]
    if not data.usages:
        found = _sample(data, options, data.targets, options.usages)
    if not found:
        raise _no_targets(data)
    return found


def _examples(
    data: ChangeData, options: ChangeOptions, words: list[str], found: list[Usage]
) -> list[Usage]:
    have = {usage.word for usage in found}
    wanted = [word for word in words if word not in have]
    return _sample(data, options, wanted, options.examples) if wanted and options.examples else []


def _sample(data: ChangeData, options: ChangeOptions, words: list[str], size: int) -> list[Usage]:
    lexicon = data.lexicon(options.lemmatise[0], options.language)
    return [
        usage
        for corpus in data.corpora.values()
        for usage in sample_usages(corpus, lexicon, words, size, options.seed)
    ]


def _counts(data: ChangeData, options: ChangeOptions, static: StaticScores | None) -> WordCounts:
    if static and static.counts:
        return static.counts
    if data.usages:
        return {p: Counter(u.word for u in data.usages if u.period == p) for p in data.periods}
    files = token_files(data, options.lemmatise[0], options.language)
    return {period: file.counts for period, file in zip(data.corpora, files, strict=True)}


def _warn_of_joined_words(data: ChangeData, counts: WordCounts) -> None:
    """Count the uses that a hyphen or an apostrophe makes part of a longer word."""
    if data.usages or not data.targets:
        return
    targets, joined = set(data.targets), Counter[str]()
    for uses in counts.values():
        for word, count in uses.items():
            if word not in targets and not targets.isdisjoint(re.split("[-']", word)):
                joined[word] += count
    if joined:
        warn(
            f"{joined.total():,} tokens join a target to more with a hyphen or an apostrophe. "
            "They count as words of their own.",
            [word for word, _ in joined.most_common()],
        )


def _scored_words(ranking: Ranking, data: ChangeData) -> set[str]:
    changes = ranking.changes.values()
    return {word for table in changes for word in asked_rows(table, data.targets).index}


def _no_targets(data: ChangeData) -> InputError:
    if not data.targets:
        return InputError("No word occurs in every period. Give --targets, or fewer periods.")
    remedy = "Check their spelling, --language and --min-count."
    if TAG.search(data.targets[0]):
        remedy = "A tagged target needs text with the same tags, such as SemEval's lemma version."
    return InputError(
        f"None of the {len(data.targets):,} targets, such as {data.targets[0]!r}, occurs "
        f"often enough in two periods. {remedy}"
    )


def _baselines(data: ChangeData, counts: WordCounts) -> list[Ranking]:
    if data.gold is None:
        return []
    if not counts:
        warn("Vectors alone give no counts, so there is no baseline of change in frequency.")
        return []
    return [frequency_change(counts, data.targets, data.pairs)]


def _add_maps(study: Study, static: StaticScores) -> list[RankedPair]:
    featured = {r.choices.map: r for r in static.rankings if r.featured}
    pairs = []
    for (method, pair), alignment in static.alignments.items():
        pairs.append(RankedPair(featured[method], pair, alignment))
        if alignment.held_out_map is not None:
            # The items are only part of the dictionary, so a map cannot be fitted again from them.
            record = MapRecord.of(*pair, alignment.held_out_map, compact=False)
            study.maps[mapped_name(*pair, method)] = record
    return pairs


def _side_by_side(spaces: Mapping[str, WordVectors], pair: PeriodPair) -> Alignment:
    earlier, later = spaces[pair.earlier], spaces[pair.later]
    words = [word for word in earlier.words if word in later]
    return Alignment(words, unit(earlier[words].vectors), unit(later[words].vectors))


def _sizes(
    data: ChangeData, main: Ranking, usages: list[Usage], static: StaticScores | None
) -> dict[str, int]:
    words = _scored_words(main, data)
    sizes = {"periods": len(data.periods), "words": len(words)}
    if data.gold is not None:
        sizes["words"] = len(words.intersection(data.gold.index))
    if data.dev_gold is not None:
        sizes["dev_words"] = len(words.intersection(data.dev_gold.index))
    if usages:
        sizes["usages"] = len(usages)
    if static and static.counts:
        sizes["tokens"] = sum(sum(uses.values()) for uses in static.counts.values())
    return sizes
