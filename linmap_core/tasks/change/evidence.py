"""A word's neighbours and path in a finished study, which need no corpus and no model."""

import numpy as np
import pandas as pd

from linmap_core.spaces import Array, cosines, mapped_name, unit
from linmap_core.study import Study
from linmap_core.study.views import Items
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import Timeline, period_words

_MOST_PATH_POINTS = 18


def neighbours(study: Study, word: str, period: str, count: int = 10) -> pd.DataFrame:
    """By cosine in the period's own centred space. Empty if the period lacks the word."""
    words, vectors = period_words(study, period)
    if word not in words:
        return pd.DataFrame({"word": [], "cosine": []})
    centred = unit(vectors) - unit(vectors).mean(axis=0)
    closeness = pd.Series(unit(centred) @ unit(centred[words.get_loc(word)]), words)
    return closeness.drop(word).nlargest(count).rename_axis("word").reset_index(name="cosine")


def in_latest_space(study: Study, period: str, vectors: Array, method: str) -> Array:
    """Unit vectors in the last period's space. An encoder's periods share one already."""
    first, *_, last = Timeline.of(study).periods
    if not study.maps:
        return unit(vectors)
    if period == last:
        return unit(study.judged_map(mapped_name(first, last, method)).prepare_target(vectors))
    return unit(study.judged_map(mapped_name(period, last, method)).transform(vectors))


def word_path(study: Study, word: str, method: str) -> pd.DataFrame:
    """The word and its neighbours in each period, on their first two principal axes."""
    points, blocks = [], []
    shown, periods = {word}, Timeline.of(study).periods
    count = min(max(_MOST_PATH_POINTS // len(periods) - 1, 1), 6)
    for period in periods:
        words, vectors = period_words(study, period)
        if word in words:
            near = [w for w in neighbours(study, word, period, count)["word"] if w not in shown]
            shown |= set(near)
            rows = words.get_indexer([word, *near])
            blocks.append(in_latest_space(study, period, vectors[rows], method))
            points += [(w, period, w == word) for w in [word, *near]]
    path = pd.DataFrame(points, columns=["word", "period", "is_word"])
    path[["x", "y"]] = plane(np.vstack(blocks)) if blocks else np.empty((0, 2))
    return path


def before_and_after(study: Study, pair: PeriodPair, method: str, count: int) -> pd.DataFrame:
    """Words that the map never saw, in both periods, with and without it.

    Both views use the later period's principal axes, so only the earlier period's points move.
    """
    rows = study.rows("test")[:count]
    linear_map = study.judged_map(mapped_name(*pair, method))
    earlier, later = (study.embeddings[period].vectors for period in pair)
    everything = unit(linear_map.prepare_target(later))
    views = {"after": unit(linear_map.transform(earlier[rows]))}
    if earlier.shape[1] == later.shape[1]:
        views = {"before": unit(unit(earlier[rows]) - unit(earlier).mean(axis=0))} | views
    words, true = Items.of(study).labels.to_numpy()[rows], everything[rows]
    blocks = []
    for view, moved in views.items():
        block = pd.DataFrame({"view": view, "word": words, "cosine": cosines(moved, true)})
        block[["x0", "y0"]], block[["x1", "y1"]] = plane(moved, true), plane(true)
        blocks.append(block)
    return pd.concat(blocks, ignore_index=True)


def plane(vectors: Array, axes_of: Array | None = None) -> Array:
    """Coordinates on the first two principal axes, shape (rows, 2)."""
    basis = vectors if axes_of is None else axes_of
    mean = basis.mean(axis=0)
    axes = np.linalg.svd(basis - mean, full_matrices=False)[2][:2]
    return np.pad((vectors - mean) @ axes.T, ((0, 0), (0, 2 - len(axes))))
