"""From rankings to a study's results, its main ranking and its finding."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError, Note
from linmap_core.evaluation.resampling import Resamples, interval
from linmap_core.evaluation.winners import BY_DEFAULT, Winner, pick
from linmap_core.spaces import Array
from linmap_core.study import Result, Study
from linmap_core.tasks.change import SHUFFLED
from linmap_core.tasks.change.correlation import FEWEST_WORDS, correlation, mean_rho
from linmap_core.tasks.change.rankings import Ranking, asked_rows
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.views import (
    AgainstGold,
    PairScore,
    Timeline,
    main_ranking,
    ranked_words,
)

_POOR_RETRIEVAL = 0.1
# From a number of words to their resamples. Scores over the same words so have paired draws.
Resampler = Callable[[int], Resamples]


def choose_main(rankings: Sequence[Ranking], data: ChangeData, tunes: bool) -> Winner:
    """The best on the dev words, or else the first. The test words have no say."""
    methods = [ranking for ranking in rankings if ranking.kind != "baseline"]
    dev = {r.name: rho for r in methods if tunes and (rho := _on_dev(r, data)) is not None}
    if tunes and data.dev_gold is not None and not dev:
        warn("Too few dev words have a score, so they choose nothing.")
    return pick({}, dev) or Winner(methods[0].name, BY_DEFAULT if len(methods) > 1 else "")


def score_rankings(
    rankings: Sequence[Ranking], main: Ranking, data: ChangeData
) -> tuple[str, list[Result]]:
    """The headline score, and the results. Given gold, each ranking's control follows it."""
    resampler = cache(lambda words: Resamples(range(words), "words"))
    if data.gold is not None:
        headline = "spearman"
    elif any(ranking.hits is not None for ranking in rankings):
        headline = "top1"
    else:
        headline = "above_noise"
    results = []
    for ranking in rankings:
        control = None
        if ranking.shuffles and data.gold is not None:
            control = ranking.control(
                SHUFFLED if ranking is main else f"{ranking.name}, {SHUFFLED}"
            )
        results.append(_result(ranking, control, main, data, headline, resampler))
        if control:
            result = _result(control, None, main, data, headline, resampler)
            result = result.with_control_draws(_each_shuffle(ranking, data))
            results.append(replace(result, applies_to=[ranking.name]))
    _check(main, next(result for result in results if result.name == main.name), data)
    for result in results:
        if result.kind == "baseline" and headline == "spearman" and headline not in result.scores:
            warn(f"The baseline {result.name!r} scores all gold words alike, and is left out.")
    return headline, [r for r in results if r.kind != "baseline" or headline in r.scores]


def finding(study: Study) -> Note:
    """The main ranking beside its baselines, or with no gold, the words that it puts first."""
    winner = main_ranking(study)
    main = study.result(winner.name)
    if study.headline != "spearman":
        return _leading_words(study, main.name)

    def with_interval(key: str) -> str:
        metric, estimate = study.metric(key), study.estimate(main, key)
        if estimate.interval is None:
            return metric.shown(estimate.value)
        bounds = metric.shown_interval(estimate.interval)
        return f"{metric.shown(estimate.value)} (95% interval {bounds})"

    sentences = [
        f"{winner} ranks the gold words with a mean Spearman of {with_interval('spearman')}.",
        study.against_baselines(main),
        study.against_control(main),
    ]
    if "partial_spearman" in main.scores:
        sentences.append(
            "With the shuffled periods' ranking held constant, the correlation is "
            f"{with_interval('partial_spearman')}."
        )
    return Note.joined(*sentences)


def _leading_words(study: Study, name: str) -> Note:
    tables = ((p, ranked_words(study, name, p)) for p in Timeline.of(study).pairs[::-1])
    pair, words = next((pair, words) for pair, words in tables if len(words))
    between = f"Between {pair.earlier} and {pair.later}"
    if "excess" not in words:
        ranked_only = f"{between}, {len(words):,} words were ranked by how far they moved."
        return Note(
            f"{between}, these words moved most: {', '.join(words.index[:3])}.", ranked_only
        )
    excess = words["excess"][words["excess"] > 0]
    moved = (
        f"{between}, {len(excess):,} of {len(words):,} words moved further than shuffled periods "
        "move them"
    )
    leaders = f", led by {', '.join(excess.nlargest(3).index)}" if len(excess) else ""
    chance = "Chance alone would flag about 1 in 20."
    return Note(f"{moved}{leaders}. {chance}", f"{moved}. {chance}")


def _result(
    ranking: Ranking,
    control: Ranking | None,
    main: Ranking,
    data: ChangeData,
    headline: str,
    resampler: Resampler,
) -> Result:
    """A ranking's scores. `control` is the same method on shuffled periods."""
    # Each of these holds a score, and then that score on each resample.
    drawn: dict[str, Array | None] = {
        key: np.append(values.mean(), resampler(len(values)).means(values))
        for key, values in _per_word(ranking, data.targets).items()
    }
    scores, pairs = {"dev_spearman": _on_dev(ranking, data)}, {}
    if data.gold is not None:
        gold = data.gold * data.gold_sign
        weights = np.vstack([np.ones(len(gold)), resampler(len(gold)).weights()])
        rhos = _by_pair(gold, weights, ranking)
        drawn["spearman"] = mean_rho(rhos.values())
        if control:
            drawn["partial_spearman"] = mean_rho(_by_pair(gold, weights, ranking, control).values())
            scores["control_spearman"] = _mean_spearman(gold, control)
        orders = _orders(ranking)
        pairs = {pair: _pair_score(rho, gold[pair], orders[pair]) for pair, rho in rhos.items()}
        scores["coverage"] = sum(p.scored for p in pairs.values()) / max(gold.count().sum(), 1)
    if ranking.kind != "baseline":
        scores["agreement"] = _mean_spearman(
            asked_rows(pd.DataFrame(_orders(main)), data.targets), ranking
        )
    defined = {key: values for key, values in drawn.items() if values is not None}
    scores = {key: values[0] for key, values in defined.items()} | scores
    draws = {key: values[1:].astype(np.float32) for key, values in defined.items()}
    stored = {pair: score.stored() for pair, score in pairs.items()}
    return Result(
        ranking.name,
        ranking.kind,
        {key: float(score) for key, score in scores.items() if score is not None},
        draws=draws.pop(headline, None),
        method=ranking.baseline,
        dev_score=scores["dev_spearman"],
        details=ranking.choices.stored() | AgainstGold(stored or None).stored(),
        other_draws=draws,
    )


def _orders(ranking: Ranking) -> dict[str, pd.Series]:
    return {str(pair): table["order"] for pair, table in ranking.changes.items()}


def _by_pair(gold: pd.DataFrame, weights: Array, *rankings: Ranking) -> dict[str, Array]:
    orders = [_orders(ranking) for ranking in rankings]
    return {pair: correlation(gold[pair], weights, *(o[pair] for o in orders)) for pair in gold}


def _mean_spearman(gold: pd.DataFrame, ranking: Ranking) -> float | None:
    rho = mean_rho(_by_pair(gold, np.ones((1, len(gold))), ranking).values())
    return None if rho is None else float(rho[0])


def _on_dev(ranking: Ranking, data: ChangeData) -> float | None:
    return (
        None if data.dev_gold is None else _mean_spearman(data.dev_gold * data.gold_sign, ranking)
    )


def _each_shuffle(ranking: Ranking, data: ChangeData) -> list[float]:
    """The mean ρ of each single shuffle."""
    rhos = []
    for pair, shuffles in ranking.shuffles.items():
        if data.gold is not None and str(pair) in data.gold:
            gold = (data.gold[str(pair)] * data.gold_sign).rename("gold")
            both = pd.concat([gold, shuffles], axis=1, join="inner")
            rhos.append(both.corr("spearman", FEWEST_WORDS)["gold"].iloc[1:])
    return pd.DataFrame(rhos).mean().dropna().round(6).tolist()


def _per_word(ranking: Ranking, targets: list[str]) -> dict[str, Array]:
    """The scores that need no gold, each as the values that it is the mean of."""
    found = {} if ranking.hits is None else {"top1": ranking.hits}
    flags = []
    for table in ranking.changes.values():
        words = asked_rows(table, targets)
        if "noise_high" in words and len(words):
            flags.append((words["change"] > words["noise_high"]).astype(float))
    if flags:
        found["above_noise"] = pd.concat(flags, axis=1).mean(axis=1).to_numpy()
    return found


def _pair_score(rho: Array, gold: pd.Series, order: pd.Series) -> PairScore:
    judged = gold.dropna().index
    missing = judged.difference(order.index, sort=False).tolist()
    value = float(rho[0]) if np.isfinite(rho[0]) else None
    bounds = interval(rho[1:])
    return PairScore(value, list(bounds) if bounds else None, len(judged) - len(missing), missing)


def _check(main: Ranking, result: Result, data: ChangeData) -> None:
    """Refuse a main ranking that gold cannot score, and note what weakens one."""
    if main.hits is not None and main.hits.mean() < _POOR_RETRIEVAL:
        warn(
            f"Only {main.hits.mean():.0%} of frequent words find themselves across the map, so the "
            "spaces hardly align and the ranking is mostly noise. Add text, or raise --epochs."
        )
    stored = AgainstGold.read(result.details).pairs or {}
    pairs = {pair: PairScore.read(score) for pair, score in stored.items()}
    if pairs and "spearman" not in result.scores:
        raise InputError(
            f"Spearman's ρ needs {FEWEST_WORDS} gold words or more with different scores in a "
            f"period pair, and at most {max(p.scored for p in pairs.values())} were found. Check "
            "that the gold words are spelled as in the texts, and are among the targets."
        )
    for pair, score in pairs.items():
        if score.spearman is None:
            warn(f"{pair} has too few different gold scores for a ρ, and is not in the mean.")
    if unasked := sorted({w for p in pairs.values() for w in p.missing} - set(data.targets)):
        warn(f"{len(unasked):,} gold words are not targets, and have no score.", unasked)
