"""What a result got wrong at a threshold: false links, missed links, and fused gold clusters.

In every table here, `first` and `second` are positions among all of the study's items.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmap_core.kernels import root_of
from linmap_core.spaces import Array, unit
from linmap_core.study import Result, Selection, Study
from linmap_core.tasks.coref import LINK_KINDS
from linmap_core.tasks.coref.clustering.halves import GAIN, Halves
from linmap_core.tasks.coref.views import GoldPairScores, Mentions, links_of, predicted_clusters

FALSE_LINK, MISSED_LINK = "False link", "Missed link"
_MOST_COMPARED = 2000


def kinded_links(study: Study, result: Result) -> pd.DataFrame:
    """Every link of the result's tree, the most similar first, with its `score` and `kind`."""
    items, links = Mentions.of(study).frame, links_of(study, result.name)
    if "cluster" not in items:
        return links.assign(kind=pd.Categorical(["Link"] * len(links), ["Link"]))
    is_right = share_column(items, "cluster", links["first"], links["second"])
    kinds = np.where(is_right, "Coreferent", kinds_of(items, links["first"], links["second"]))
    present = [kind for kind in LINK_KINDS if (kinds == kind).any()]
    return links.assign(kind=pd.Categorical(kinds, ["Coreferent", *present]))


def wrong_links(selection: Selection) -> pd.DataFrame:
    """The false links and then the missed ones, each the worst first, as `Task.errors` has them."""
    items = Mentions.of(selection.study).frame
    if "cluster" in items:
        false, missed = _false_links(selection), _missed_links(selection)
    else:
        false = missed = links_of(selection.study, selection.name).head(0)
    table = pd.concat([false.assign(error=FALSE_LINK), missed.assign(error=MISSED_LINK)])
    labels = items["label"].to_numpy()
    return table.reset_index(drop=True).assign(
        kind=kinds_of(items, table["first"], table["second"]),
        first_label=labels[table["first"]],
        second_label=labels[table["second"]],
    )


def kinds_of(items: pd.DataFrame, first: ArrayLike, second: ArrayLike) -> Array:
    """Which of `LINK_KINDS` each pair of items is, by its lemmas and by its documents."""
    lemma, document, topic = (
        share_column(items, c, first, second) for c in ("lemma", "doc_id", "topic")
    )
    place = np.select([document, topic], ["same document", "other document"], "other topic")
    return np.char.add(np.where(lemma, "Same lemma, ", "Other lemma, "), place)


def fusions(selection: Selection) -> pd.DataFrame:
    """The false links, by how many `false_pairs` each made when it joined two clusters.

    `first_gold` and `second_gold` are the gold clusters of its two mentions, and `first_size` and
    `second_size` the sizes of the predicted clusters that it joined.
    """
    gold = Mentions.of(selection.study).frame["cluster"].tolist()
    parent, size = list(range(len(gold))), [1] * len(gold)
    holds: dict[int, Counter[str]] = {}

    rows = []
    for first, second, score in _kept_links(selection).itertuples(index=False):
        a, b = root_of(parent, first), root_of(parent, second)
        small, large = sorted((a, b), key=size.__getitem__)
        few, many = (holds.pop(end, Counter([gold[end]])) for end in (small, large))
        if gold[first] != gold[second]:
            false_pairs = size[a] * size[b] - sum(n * many[name] for name, n in few.items())
            rows.append(
                (first, second, score, false_pairs, gold[first], gold[second], size[a], size[b])
            )
        many.update(few)
        parent[small], size[large], holds[large] = large, size[a] + size[b], many
    columns = ["first", "second", "score", "false_pairs"]
    columns += ["first_gold", "second_gold", "first_size", "second_size"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values("false_pairs", ascending=False, kind="stable", ignore_index=True)


def share_column(items: pd.DataFrame, column: str, first: ArrayLike, second: ArrayLike) -> Array:
    """Whether each pair of items has one value in this column."""
    codes = pd.factorize(items[column])[0]
    return np.asarray(codes[np.asarray(first, int)] == codes[np.asarray(second, int)])


def _kept_links(selection: Selection) -> pd.DataFrame:
    links = links_of(selection.study, selection.name)
    return links[links["score"] > selection.threshold]


def _false_links(selection: Selection) -> pd.DataFrame:
    items, links = Mentions.of(selection.study).frame, _kept_links(selection)
    return links[~share_column(items, "cluster", links["first"], links["second"])]


def _missed_links(selection: Selection) -> pd.DataFrame:
    """A gold cluster in k pieces misses k − 1 links: each piece's best to the largest piece."""
    predicted = predicted_clusters(selection)
    gold = Mentions.of(selection.study).frame["cluster"][predicted.index]
    split = predicted[predicted.groupby(gold).transform("nunique") > 1]
    rows, pieces, links = split.index.to_numpy(), split.to_numpy(), []
    if len(rows):
        similarities = _similarities(selection, rows)
    for members in split.groupby(gold[rows].to_numpy(), sort=False).indices.values():
        labels, counts = np.unique(pieces[members], return_counts=True)
        in_largest = pieces[members] == labels[counts.argmax()]
        largest, rest = members[in_largest][:_MOST_COMPARED], members[~in_largest]
        scores = similarities(rest, largest)
        order = np.argsort(-scores.max(axis=1), kind="stable")
        for at in order[np.unique(pieces[rest[order]], return_index=True)[1]]:
            links.append((rows[rest[at]], rows[largest[scores[at].argmax()]], scores[at].max()))
    table = pd.DataFrame(links, columns=["first", "second", "score"])
    table = table.astype({"first": int, "second": int, "score": float})
    return table.sort_values("score", kind="stable")


def _similarities(selection: Selection, rows: Array) -> Callable[[Array, Array], Array]:
    """A function from two sets of positions in `rows` to the result's scores of their pairs."""
    study, kept = selection.study, GoldPairScores.find(selection.study)
    if kept is None or selection.name not in kept.names:
        points = unit(study.vectors(selection.name, rows))
        is_mapped = np.zeros(len(rows), bool)
        if column := selection.result.mapped_items:
            is_mapped = Mentions.of(study).frame[column].to_numpy(bool)[rows]
        halves = Halves(is_mapped, selection.result.details.get(GAIN, 1.0))
        return lambda some, others: halves.corrected(
            points[some] @ points[others].T, some[:, None], others
        )
    from scipy.sparse import csr_array

    pairs, size = kept[selection.name], len(Mentions.of(study).frame)
    known = csr_array((pairs["similarity"], (pairs["first"], pairs["second"])), (size, size))
    known = (known + known.T)[rows][:, rows]
    return lambda some, others: known[some][:, others].toarray()
