"""What a study keeps of the words: vectors, counts, scores and sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.encoders.word2vec import WordVectors
from linmap_core.evaluation.splits import stable_fold
from linmap_core.spaces import Array, Embeddings, unit
from linmap_core.study import Study
from linmap_core.study.views import Items
from linmap_core.tasks.change.alignment import FOLDS
from linmap_core.tasks.change.contextual import rows_of
from linmap_core.tasks.change.evidence import plane
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.rankings import Ranking, WordCounts
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.views import Changes, MissingTargets, UnsharedWords, Usages, Uses


def prototypes(
    vectors: Embeddings, usages: Sequence[Usage], periods: Sequence[str]
) -> dict[str, WordVectors]:
    """Each period as a space of words: the mean of each word's usages."""
    rows, spaces = rows_of(usages), {}
    for period in periods:
        words = [word for word, used_in in rows if used_in == period]
        means = np.empty((len(words), vectors.shape[1]), np.float32)
        for row, word in enumerate(words):
            means[row] = vectors.vectors[rows[word, period]].mean(axis=0)
        spaces[period] = WordVectors(words, replace(vectors, vectors=means).renamed(period))
    return spaces


def add_spaces(
    study: Study,
    spaces: Mapping[str, WordVectors],
    words: list[str],
    targets: list[str],
    options: ChangeOptions,
) -> list[str]:
    """Store the periods' spaces, and return all the words that were kept.

    The study's items are those of the targets and of `words` that every period has. Each is scored
    by a map that never saw it, and the stored map never saw the test items.
    """
    items = [w for w in [*targets, *words] if all(w in space for space in spaces.values())]
    shared, asked = set(items), set(targets)
    is_test = [w in asked or stable_fold(w, options.seed, FOLDS) == 0 for w in items]
    bands = ["most frequent third", "middle third", "rarest third"]
    kinds = [
        "target word" if w in asked else bands[3 * n // len(items)] for n, w in enumerate(items)
    ]
    frame = {"label": items, "split": np.where(is_test, "test", "train"), "category": kinds}

    def stored(embeddings: Embeddings) -> Embeddings:
        return embeddings.halved() if options.compact else embeddings

    unshared = []
    for period, space in spaces.items():
        present = [word for word in targets if word in space and word not in shared]
        others = [word for word in space.words if word not in shared][: options.vocabulary // 4]
        kept = list(dict.fromkeys(present + others))
        study.embeddings[period] = stored(space[items])
        study.arrays[UnsharedWords.array_of(period)] = stored(space[kept]).vectors
        unshared += [(period, word) for word in kept]
    study.tables |= Items(pd.DataFrame(frame).assign(scored=True)).stored()
    table = pd.DataFrame(unshared, columns=UnsharedWords.columns, dtype=str)
    study.tables |= UnsharedWords(table).stored()
    return list(dict.fromkeys([*targets, *items, *table["word"]]))


def uses_table(counts: WordCounts, words: Sequence[str]) -> Uses:
    uses = {period: [found.get(word, 0) for word in words] for period, found in counts.items()}
    return Uses(pd.DataFrame(uses, index=pd.Index(words, name="word")))


def changes_table(rankings: Sequence[Ranking], targets: list[str]) -> Changes:
    blocks = []
    for ranking in (ranking for ranking in rankings if ranking.kind != "baseline"):
        for pair, table in ranking.changes.items():
            table = table if ranking.featured else table[table.index.isin(targets)]
            is_target = table.index.isin(targets)
            table = table.astype(np.float32).rename_axis("word").reset_index()
            blocks.append(table.assign(result=ranking.name, pair=str(pair), target=is_target))
    return Changes(pd.concat([block for block in blocks if len(block)], ignore_index=True))


def missing_table(
    data: ChangeData, spaces: Mapping[str, WordVectors], counts: WordCounts
) -> MissingTargets:
    """The targets that these spaces lack. They get a note too."""
    rows = [
        (word, period, counts.get(period, {}).get(word, 0))
        for word in data.targets
        for period in data.periods
        if word not in spaces[period]
    ]
    if rows:
        count = len({word for word, _, _ in rows})
        warn(
            f"{count:,} targets are absent or too rare in a period, and have no score there.",
            [f"{word} in {period}" for word, period, _ in rows],
        )
    return MissingTargets(pd.DataFrame(rows, columns=MissingTargets.columns))


def usages_table(usages: Sequence[Usage], vectors: Embeddings | None, text: bool) -> Usages:
    """The usages. The encoded ones come first, and `vectors` has a row for each of those."""
    table = pd.DataFrame(map(vars, usages), columns=Usages.columns)
    if vectors is not None:
        placed = np.full((len(table), 3), np.nan, np.float32)
        for rows in table[: len(vectors)].groupby("word").indices.values():
            directions = unit(vectors.vectors[rows])
            peculiar = _peculiarity(directions, pd.factorize(table["period"].iloc[rows])[0])
            placed[rows] = np.column_stack([plane(directions), peculiar])
        table[["x", "y", "peculiar"]] = placed
    return Usages(table if text else table.assign(context="", start=0, end=0))


def _peculiarity(directions: Array, periods: Array) -> Array:
    """How much nearer each usage lies to its period's prototype than to any other period's."""
    is_in = periods[:, None] == np.unique(periods)
    closeness = directions @ unit(is_in.T @ directions).T
    return np.asarray(closeness[is_in] - np.where(is_in, -1, closeness).max(axis=1))
