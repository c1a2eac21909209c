"""The slides' method: a word2vec space for each period, and a linear map between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from linmap_core.context import track, warn
from linmap_core.encoders.word2vec import Training, WordVectors
from linmap_core.spaces import Array
from linmap_core.tasks.change import NO_ALIGNMENT
from linmap_core.tasks.change.alignment import Aligner, Alignment, align, unaligned
from linmap_core.tasks.change.options import WORD2VEC, ChangeOptions
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import (
    Ranking,
    WordCounts,
    combine_runs,
    noise_band,
    pair_frequency,
)
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.trainings import SpaceSet, train_spaces
from linmap_core.tasks.change.views import Choices

PROBE_WORDS = 1000
_NO_MAP = Aligner(NO_ALIGNMENT)


@dataclass(frozen=True, eq=False)
class StaticScores:
    """`spaces` are those of the main run, and `alignments` its maps, by method and pair.

    `words` are those besides the targets that every period has, the most frequent first.
    """

    rankings: list[Ranking]
    spaces: dict[str, WordVectors]
    words: list[str]
    counts: WordCounts
    alignments: dict[tuple[str, PeriodPair], Alignment]


@dataclass(frozen=True, eq=False)
class _Measured:
    """One run under one aligner."""

    distances: dict[PeriodPair, pd.Series]
    hits: Array | None
    counts: WordCounts


def score_static(data: ChangeData, options: ChangeOptions) -> StaticScores:
    """A ranking for each combination of options, the main one first."""
    trainings = _trainings(data, options)

    def load(run: SpaceSet) -> dict[str, WordVectors]:
        return data.pretrained or {training.name: training.load() for training in trainings[run]}

    first, targets = next(iter(trainings)), frozenset(data.targets)
    ways = list(dict.fromkeys(run.lemmatise for run in trainings))
    widths = list(dict.fromkeys(run.width for run in trainings))
    common = [_common_words(load(SpaceSet(way, first.width)), targets) for way in ways]
    words = common[0][: options.vocabulary]
    # Every run is probed with the same words, so that their retrieval scores compare.
    everywhere = set(words).intersection(*common)
    probes = [word for word in words if word in everywhere][:PROBE_WORDS]
    aligners = [
        Aligner(method, dictionary, options.rules.tunes, options.seed)
        for dictionary, method in product(options.dictionaries, options.maps)
    ]
    # Each group of widths makes one ranking.
    groups = [[width] for width in widths]
    if options.combine and len(widths) > 1:
        groups.insert(0, widths)
    main_aligners, scored = aligners[: len(options.maps)], [*data.targets, *words]
    measured: dict[Aligner, dict[SpaceSet, _Measured]] = {a: {} for a in [*aligners, _NO_MAP]}
    alignments: dict[tuple[str, PeriodPair], Alignment] = {}
    for run in track("Aligning periods", list(trainings)):
        spaces = load(run)
        counts = {training.name: training.corpus.counts for training in trainings[run]}
        one_width = len({space.embeddings.shape[1] for space in spaces.values()}) == 1
        is_main = run.lemmatise == ways[0] and run.width in groups[0] and not run.control
        for aligner in [*aligners, _NO_MAP] if one_width and is_main else aligners:
            found = {pair: _aligned(spaces, pair, scored, targets, aligner) for pair in data.pairs}
            hits = [a.hits(probes) for a in found.values()] if probes and not run.control else []
            distances = {pair: alignment.distances() for pair, alignment in found.items()}
            measured[aligner][run] = _Measured(distances, _mean(hits), counts)
            if run == first and aligner in main_aligners:
                alignments |= {(aligner.method, pair): a for pair, a in found.items()}

    rankings = []
    for way, group, aligner in product(ways, groups, aligners):
        runs = {
            r: m for r, m in measured[aligner].items() if r.lemmatise == way and r.width in group
        }
        width = f"{min(group)}to{max(group)}-agg" if len(group) > 1 else str(group[0])
        choices = Choices(WORD2VEC, aligner.method, width, way, aligner.dictionary)
        name = _name(choices)
        if options.warm_start and not data.pretrained:
            name += "-pre-/post-trained"
        featured = (way, group) == (ways[0], groups[0]) and aligner in main_aligners
        rankings.append(replace(_ranking(name, runs, targets), choices=choices, featured=featured))
    if runs := measured[_NO_MAP]:
        unmapped = _ranking(NO_ALIGNMENT, runs, targets)
        rankings.append(replace(unmapped, kind="baseline", baseline=NO_ALIGNMENT))
    return StaticScores(
        rankings, load(first), words, measured[aligners[0]][first].counts, alignments
    )


def _trainings(data: ChangeData, options: ChangeOptions) -> dict[SpaceSet, list[Training]]:
    if not data.pretrained:
        return train_spaces(data, options)
    if options.control:
        warn("Pre-trained vectors cannot be shuffled, so their scores have no noise band.")
    return {SpaceSet("as given", data.pretrained[data.periods[-1]].embeddings.shape[1]): []}


def _common_words(spaces: Mapping[str, WordVectors], targets: frozenset[str]) -> list[str]:
    """The other words of every period, those that are frequent in all of them first."""
    ranks = [space.rows for space in spaces.values()]
    common = set(ranks[0]).intersection(*ranks[1:]) - targets
    return sorted(common, key=lambda word: (max(rank[word] for rank in ranks), word))


def _aligned(
    spaces: Mapping[str, WordVectors],
    pair: PeriodPair,
    words: Sequence[str],
    targets: frozenset[str],
    aligner: Aligner,
) -> Alignment:
    earlier, later = spaces[pair.earlier], spaces[pair.later]
    if aligner is _NO_MAP:
        return unaligned(earlier, later, words, targets)
    return align(earlier, later, words, targets, aligner)


def _ranking(name: str, runs: Mapping[SpaceSet, _Measured], targets: frozenset[str]) -> Ranking:
    real = [found for run, found in runs.items() if not run.control]
    # A shuffle has a run for each width that is combined.
    controls: dict[int, list[_Measured]] = {}
    for run, found in runs.items():
        if run.control:
            controls.setdefault(run.number, []).append(found)
    changes, shuffles = {}, {}
    for pair in real[0].distances:
        table = changes[pair] = combine_runs([m.distances[pair] for m in real], targets)
        drawn = {n: _mean([m.distances[pair] for m in same]) for n, same in controls.items()}
        if drawn:
            shuffles[pair] = pd.DataFrame(drawn).reindex(table.index)
        # The band pools words of like frequency. It needs one shuffle, and is the same with gold.
        if drawn and len(known := shuffles[pair][0].dropna()):
            mixed = _frequency(controls[0][0], pair, known.index)
            band = noise_band(known, mixed, _frequency(real[0], pair, table.index))
            changes[pair] = table.assign(control=known).join(band)
    hits = _mean([m.hits for m in real if m.hits is not None])
    return Ranking(name, "mapped", changes, shuffles=shuffles, hits=hits)


def _mean(parts: Sequence[Any]) -> Any:
    """The mean of arrays or tables of one shape, or None if there are none."""
    return sum(parts) / len(parts) if parts else None


def _frequency(run: _Measured, pair: PeriodPair, words: pd.Index) -> pd.Series:
    return pair_frequency(*(pd.Series([run.counts[p][w] for w in words], words) for p in pair))


def _name(choices: Choices) -> str:
    """A name as the slides have it: the map, the width, and OT if only targets are lemmatised."""
    parts = [
        {"orthogonal": "ort"}.get(choices.map, choices.map),
        choices.width,
        {"targets": "OT", "none": "forms"}.get(choices.lemmatise),
        None if choices.dictionary == "all" else choices.dictionary,
    ]
    return "-".join(filter(None, parts))
