"""Change from an encoder's vector for each usage. Its one space serves every period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import product

import numpy as np
import pandas as pd

from linmap_core.context import track
from linmap_core.encoders import Passage, encode_layers, parse_model
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.interface import open_encoder
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps.steps import fit_steps
from linmap_core.spaces import Array, Embeddings, unit
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import NOISE_QUANTILES, Ranking
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.views import Choices

DRAWS = 200
_NOISE_COLUMNS = ["control", *NOISE_QUANTILES]
UsageRows = Mapping[tuple[str, str], Array]


@dataclass(frozen=True, eq=False)
class ContextualScores:
    """`spaces` have a row for each usage, and are keyed by `Choices.layer`."""

    rankings: list[Ranking]
    spaces: dict[int | str, Embeddings]

    def vectors(self, choices: Choices) -> Embeddings:
        """The usages' vectors that a ranking with these choices compares."""
        space = self.spaces[choices.layer]
        # A few dimensions with a huge range rule a raw cosine. Standardised, all count alike.
        steps = ["standardise"] if choices.dimensions == "standardised" else []
        vectors = fit_steps(steps, space.vectors)(space.vectors)
        return Embeddings(space.space, vectors, space.unknown_share)


def score_contextual(
    model: str, usages: Sequence[Usage], data: ChangeData, options: ChangeOptions
) -> ContextualScores:
    """A ranking for each layer, kind of dimensions and measure, the default first."""
    spec, rows = parse_model(model), rows_of(usages)
    dev_chooses = data.dev_gold is not None and options.rules.tunes
    scores = ContextualScores([], _encoded(model, usages, options, dev_chooses))
    steps = list(product(scores.spaces, options.dimensions))
    for layer, dimensions in track(f"Comparing usages in {spec.name}", steps):
        vectors = scores.vectors(Choices(layer=layer, dimensions=dimensions)).vectors
        space = spec.name if spec.layer is not None else f"{spec.name}@{layer}"
        for measure in options.measures:
            changes, shuffles = {}, {}
            for pair in data.pairs:
                table, noise = _changes(vectors, rows, pair, measure, options.seed)
                if options.control:
                    changes[pair], shuffles[pair] = table, noise
                else:
                    changes[pair] = table.drop(columns=_NOISE_COLUMNS)
            choices = Choices(spec.name, layer=layer, dimensions=dimensions, measure=measure)
            name = f"{space}, {dimensions}, {measure}"
            ranking = Ranking(name, "native", changes, choices, shuffles, featured=True)
            scores.rankings.append(ranking)
    return scores


def default_layers(top: int, dev_chooses: bool) -> list[list[int]]:
    """The groups of layers to average: the top third, and then single layers.

    Those are the top one, or every other one of the upper half if dev words choose among them.
    """
    others = range(top, (top - 1) // 2, -2) if dev_chooses else [top]
    return [list(range(2 * top // 3 + 1, top + 1)), *([layer] for layer in others)]


def rows_of(usages: Sequence[Usage]) -> UsageRows:
    """The positions of each (word, period)'s usages."""
    rows: dict[tuple[str, str], list[int]] = {}
    for row, usage in enumerate(usages):
        rows.setdefault((usage.word, usage.period), []).append(row)
    return {key: np.array(positions) for key, positions in rows.items()}


def distances(vectors: Array, earlier: Array, later: Array, measure: str) -> Array:
    """One distance for each row of the weights `earlier` and `later`, shape (draws, usages).

    prototype: the cosine distance between the two periods' mean vectors.
    pairwise: the mean cosine distance over all pairs of usages, one from each period. That is 1
        less the dot product of the means of the unit vectors, so no pair is ever formed.
    """
    rows = unit(vectors.astype(float)) if measure == "pairwise" else vectors.astype(float)
    if len(rows) < rows.shape[1]:
        # Dot products are the same in the smaller basis that the usages span.
        values, axes = np.linalg.eigh(rows @ rows.T)
        rows = axes * np.sqrt(values.clip(0))
    first, second = (w @ rows / w.sum(axis=1, keepdims=True) for w in (earlier, later))
    if measure == "prototype":
        first, second = unit(first), unit(second)
    return np.asarray(1 - np.einsum("ij,ij->i", first, second))


def _encoded(
    model: str, usages: Sequence[Usage], options: ChangeOptions, dev_chooses: bool
) -> dict[int | str, Embeddings]:
    spec = parse_model(model)
    named = options.layers if spec.layer is None else (spec.layer,)
    known = open_encoder(Request(spec, named, mentions=True)).spaces
    layers = list(dict.fromkeys(int(space.layer or 0) for space in known))
    groups = [[layer] for layer in layers]
    if not named:
        groups = default_layers(layers[-1], dev_chooses)
    elif options.combine:
        groups.insert(0, sorted(layers))
    layers = sorted({layer for group in groups for layer in group})
    passages = [Passage(usage.context, ((usage.start, usage.end),)) for usage in usages]
    encoded = dict(zip(layers, encode_layers(model, passages, layers), strict=True))
    spaces: dict[int | str, Embeddings] = {}
    for group in groups:
        if len(group) == 1:
            spaces[group[0]] = encoded[group[0]]
        else:
            is_range = len(group) == group[-1] - group[0] + 1
            label = f"{group[0]}-{group[-1]}" if is_range else "+".join(map(str, group))
            spaces[label] = _mean_of_layers([encoded[n] for n in group], spec.name, label)
    for embeddings in spaces.values():
        check_varied(embeddings.space.name, embeddings.vectors)
    return spaces


def _mean_of_layers(layers: Sequence[Embeddings], model: str, label: str) -> Embeddings:
    first = layers[0]
    pooling = f"layers {label}, {first.space.pooling}"
    space = replace(first.space, name=f"{model}@{label}", layer=None, pooling=pooling)
    mean = reduce(np.add, (layer.vectors for layer in layers)) / len(layers)
    return Embeddings(space, mean, first.unknown_share)


def _changes(
    vectors: Array, rows: UsageRows, pair: PeriodPair, measure: str, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A pair's `Ranking.changes` and `Ranking.shuffles`."""
    words = [w for w, period in rows if period == pair.earlier and (w, pair.later) in rows]
    found = np.empty((len(words), 1 + 2 * DRAWS))
    for row, word in enumerate(words):
        earlier, later = (rows[word, period] for period in pair)
        weights = _weights(len(earlier), len(later), seed)
        found[row] = distances(vectors[np.append(earlier, later)], *weights, measure)
    # Among few usages a shuffle often repeats the true periods, and must then tie with them.
    change, resampled, noise = np.split(found.round(10), [1, DRAWS + 1], axis=1)
    # Resampling adds noise, which pushes prototypes apart, so the interval is moved back.
    low, middle, high = np.quantile(resampled, [0.025, 0.5, 0.975], axis=1)[..., None]
    band = np.quantile(noise, list(NOISE_QUANTILES.values()), axis=1).T
    ends = (low + change - middle).clip(0), high + change - middle
    columns = np.hstack([change, change, *ends, noise[:, :1], band])
    index = pd.Index(words, dtype=str)
    names = ["change", "order", "low", "high", *_NOISE_COLUMNS]
    return pd.DataFrame(columns, index, names), pd.DataFrame(noise, index)


@lru_cache(maxsize=64)
def _weights(earlier: int, later: int, seed: int) -> tuple[Array, Array]:
    """Each period's weights for so many usages: as they are, resampled, and then shuffled."""
    rng, is_earlier = np.random.default_rng(seed), np.arange(earlier + later) < earlier
    drawn = np.hstack([rng.multinomial(n, np.full(n, 1 / n), DRAWS) for n in (earlier, later)])
    dealt = rng.permuted(np.tile(is_earlier, (DRAWS, 1)), axis=1)
    return (
        np.vstack([is_earlier, np.where(is_earlier, drawn, 0), dealt]),
        np.vstack([~is_earlier, np.where(is_earlier, 0, drawn), ~dealt]),
    )
