"""What a study keeps of the words: vectors, counts, scores and sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.encoders.word2vec import WordVectors
from linmap_core.evaluation.splits import stable_fold
from linmap_core.spaces import Embeddings, unit
from linmap_core.study import Study
from linmap_core.study.views import Items
from linmap_core.tasks.change.alignment import FOLDS
from linmap_core.tasks.change.contextual import rows_of
from linmap_core.tasks.change.evidence import plane
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.rankings import Counts, Ranking
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.views import Changes, MissingTargets, OwnWords, Usages, Uses


def prototypes(
    vectors: Embeddings, usages: Sequence[Usage], periods: Sequence[str]
) -> dict[str, WordVectors]:
    """Each period as a space of words: the mean of each word's usages."""
    rows, spaces = rows_of(usages), {}
    for period in periods:
        own = {w: vectors.vectors[r].mean(axis=0) for (w, p), r in rows.items() if p == period}
        means = np.array(list(own.values()), np.float32).reshape(len(own), vectors.shape[1])
        spaces[period] = WordVectors(list(own), replace(vectors, vectors=means).renamed(period))
    return spaces


def add_spaces(
    study: Study,
    spaces: Mapping[str, WordVectors],
    words: list[str],
    targets: list[str],
    options: ChangeOptions,
) -> list[str]:
    """Items are the targets and `words` that every period has. Returns all the words kept.

    Every item is scored, each by a map that never saw it. The study's map never saw the test ones.
    """
    items = [w for w in [*targets, *words] if all(w in space for space in spaces.values())]
    shared, asked = set(items), set(targets)
    is_test = [w in asked or stable_fold(w, options.seed, FOLDS) == 0 for w in items]
    bands = ["most frequent third", "middle third", "rarest third"]
    kinds = [
        "target word" if w in asked else bands[3 * n // len(items)] for n, w in enumerate(items)
    ]
    frame = {"label": items, "split": np.where(is_test, "test", "train"), "category": kinds}
    own_words = []
    for period, space in spaces.items():
        others = [word for word in space.words if word not in shared][: options.vocabulary // 4]
        own = list(dict.fromkeys([w for w in targets if w in space and w not in shared] + others))
        kept = [space[w].halved() if options.compact else space[w] for w in (items, own)]
        study.embeddings[period], study.arrays[OwnWords.array_of(period)] = kept[0], kept[1].vectors
        own_words += [(period, word) for word in own]
    study.tables |= Items(pd.DataFrame(frame).assign(scored=True)).stored()
    study.tables |= OwnWords(pd.DataFrame(own_words, columns=OwnWords.columns, dtype=str)).stored()
    return list(dict.fromkeys([*targets, *items, *(word for _, word in own_words)]))


def uses_table(counts: Counts, words: Sequence[str]) -> Uses:
    uses = {period: [own.get(word, 0) for word in words] for period, own in counts.items()}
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
    data: ChangeData, spaces: Mapping[str, WordVectors], counts: Counts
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
    """`vectors` are those of the first so many usages, which hold all of their words' usages."""
    table = pd.DataFrame(map(vars, usages), columns=Usages.columns)
    if vectors is not None:
        placed = np.full((len(table), 3), np.nan, np.float32)
        for rows in table[: len(vectors)].groupby("word").indices.values():
            own, codes = unit(vectors.vectors[rows]), pd.factorize(table["period"].iloc[rows])[0]
            is_own = codes[:, None] == np.unique(codes)
            closeness = own @ unit(is_own.T @ own).T
            peculiar = closeness[is_own] - np.where(is_own, -1, closeness).max(axis=1)
            placed[rows] = np.column_stack([plane(own), peculiar])
        table[["x", "y", "peculiar"]] = placed
    return Usages(table if text else table.assign(context="", start=0, end=0))
