"""Typed views of what a coreference study holds. Its run writes through them, and pages read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from linmap_core.errors import InputError
from linmap_core.study import Selection, Study
from linmap_core.study.records import Record
from linmap_core.study.views import ByResult, Items, TableView
from linmap_core.tasks.coref.clustering.tree import Tree
from linmap_core.tasks.coref.mentions import baseline_labels


class Mentions(Items):
    """A mention is `context[left:right]`, and `start` to `end` in its document.

    It has a gold `cluster` if the data has, and `mapped` if the study has mixed spaces.
    """

    _placed = ("doc_id", "start", "end", "context", "left", "right")
    columns = (*Items.columns, *_placed, "lemma", "topic", "scored")

    @property
    def has_gold(self) -> bool:
        return "cluster" in self.frame


class Documents(TableView):
    """The text of each document that has a scored mention."""

    key, columns = "documents", ("doc_id", "text")

    @property
    def texts(self) -> dict[str, str]:
        return dict(zip(self.frame["doc_id"], self.frame["text"], strict=True))


class UserColumns(TableView):
    """The user's other columns, under their own names, with a row for each of `Mentions`."""

    key, columns = "own_columns", ()


class Links(ByResult):
    """The links of each result's `Tree`. `first` and `second` are positions among all items."""

    key, columns = "links", ("result", "first", "second", "similarity")


class GoldPairScores(ByResult):
    """The score of each coreferent pair, by a result that does not go by cosines."""

    key, columns = "gold_pair_scores", Links.columns


class FoundMentions(ByResult):
    """The clusters of each result that found its own mentions in the test documents."""

    key, columns = "found_mentions", ("result", "doc_id", "start", "end", "mention", "cluster")


class Lexicon(TableView):
    """The training mentions' lemmas, and the share of each one's occurrences that are mentions."""

    key, columns = "lexicon", ("lemma", "type", "share")


@dataclass(frozen=True)
class Method(Record):
    """All that `--using` needs to repeat a study's method on other data.

    recipe: the options that say how mentions are encoded, trained on and clustered.
    mentions: their type.
    frozen: the spaces that were not trained, in order.
    trained: the name of each trained encoder's folder, by its kind.
    neighbours: how many documents each was tied to, if they were grouped.
    """

    recipe: Mapping[str, Any] = field(default_factory=dict)
    mentions: str = ""
    frozen: Sequence[str] = ()
    trained: Mapping[str, str] = field(default_factory=dict)
    neighbours: int | None = None


@dataclass(frozen=True)
class Tagging(Record):
    """How a study finds mentions. The tagger's weights are among its arrays.

    tagger_model: the frozen model that the tagger reads with, and `tagger_identity` its version.
    tagger_thresholds, lemma_thresholds: by type, the least score at which a span is a mention.
    nested: whether one mention may lie within another.
    """

    tagger_model: str = ""
    tagger_identity: str = ""
    tagger_thresholds: Mapping[str, float] = field(default_factory=dict)
    lemma_thresholds: Mapping[str, float] = field(default_factory=dict)
    nested: bool = False
    lemma_language: str = "none"


def scored_mentions(study: Study) -> pd.DataFrame:
    """The rows of `Mentions` that were clustered. The index is their position among all."""
    mentions = Mentions.of(study)
    return mentions.frame.iloc[mentions.scored]


def links_of(study: Study, name: str) -> pd.DataFrame:
    """The `first`, `second` and `score` of each link of a result's tree, the most similar first."""
    links = Links.find(study)
    if links is None or (rows := links[name]).empty:
        raise InputError(f"This study keeps no links of {name}. Name a space or a learner.")
    table = rows[["first", "second", "similarity"]].reset_index(drop=True)
    return table.rename(columns={"similarity": "score"})


def tree_of(study: Study, name: str) -> Tree:
    """A result's clusters at every threshold. Its nodes are the rows of `scored_mentions`."""
    links, scored = links_of(study, name), Mentions.of(study).scored
    first, second = (np.searchsorted(scored, links[end]) for end in ("first", "second"))
    return Tree(len(scored), first, second, links["score"].to_numpy())


def predicted_clusters(selection: Selection) -> pd.Series:
    """A cluster number for each of `scored_mentions`, with their index."""
    name, threshold = selection.name, selection.threshold
    mentions = scored_mentions(selection.study)
    if selection.result.scored_on:
        raise InputError(f"{name} found its own mentions. Export them with --predictions.")
    if selection.picked is not None and not -1 <= selection.picked <= 1:
        raise InputError(f"A cosine threshold lies between -1 and 1, and {threshold} does not.")
    if selection.result.kind != "baseline":
        return pd.Series(tree_of(selection.study, name).cut(threshold or 0.0), mentions.index)
    labels = baseline_labels(mentions).get(name)
    if labels is None:
        raise InputError(f"A study keeps no clusters for the control {name}. Name another result.")
    if threshold is not None:
        raise InputError(f"The baseline {name} has no threshold. Leave it out, or name a space.")
    return pd.Series(labels, mentions.index)
