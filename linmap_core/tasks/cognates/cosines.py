"""Cosines between a pair's words, within each model's space and across the maps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from linmap_core.context import track, warn
from linmap_core.encoders import Passage, encode, parse_model
from linmap_core.encoders.encoder import Request
from linmap_core.evaluation.protocols import Protocol
from linmap_core.evaluation.splits import folded
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps import fit_all_pairs
from linmap_core.maps.base import Map
from linmap_core.spaces import Array, Embeddings, by_name, cosines, mapped_name
from linmap_core.study import MapRecord
from linmap_core.tasks.cognates.folds import Folds
from linmap_core.tasks.cognates.options import CognateOptions
from linmap_core.tasks.cognates.read.pair_table import find_word
from linmap_core.tasks.cognates.word_list import PAIR_TYPES
from linmap_core.tasks.extension import stored_spaces

_FEWEST_WORDS = 3


@dataclass(frozen=True, eq=False)
class Cosine:
    """Each pair's cosine in one space, at the `level` of the "word" or of its "sentence".

    With a `method`, the first word goes through that map from `source` into `target`.
    """

    name: str
    source: str
    target: str
    method: str
    level: str
    values: Array

    @property
    def block(self) -> str:
        """The block of features that it belongs to."""
        block = "m" if self.method else "b"
        return f"s{block}" if self.level == "sentence" else block


@dataclass(eq=False)
class WordSpaces:
    """The words and their vectors. `first` and `second` give each pair's rows in `items`."""

    items: pd.DataFrame
    first: Array
    second: Array
    cosines: list[Cosine] = field(default_factory=list)
    embeddings: dict[str, Embeddings] = field(default_factory=dict)
    maps: dict[str, MapRecord] = field(default_factory=dict)


def measure_cosines(
    pairs: pd.DataFrame, folds: Folds, languages: Sequence[str], options: CognateOptions
) -> WordSpaces:
    """Encode the pairs' words with each model, and fit the maps between the models."""
    models, rules = options.encoders, options.rules
    found = word_items(pairs, languages)
    words, sentences = found.items["label"], found.items["context"]
    map_folds = _map_folds(pairs, folds, words, rules)
    found.items["split"] = np.where(map_folds[0][0], "train", "test")
    if len(models) > 1 and min(fit.sum() for fit, _ in map_folds) < _FEWEST_WORDS:
        warn("Too few words lie outside each fold's pairs to fit a map, so there are no maps.")
        map_folds = []
    levels = ["word", "sentence"] if (sentences != "").all() else ["word"]
    if models and "sentence" not in levels and (sentences != "").any():
        warn("Some words have no sentence, which would give them away, so sentences are not used.")
    if not models:
        return found
    for level in levels:
        suffix = " (sentence)" if level == "sentence" else ""
        spaces = by_name(
            [
                _stored(model, suffix) or _encode(model, found.items, level, rules)
                for model in models
            ]
        )
        if options.compact:
            spaces = {name: space.halved() for name, space in spaces.items()}
        for name, space in spaces.items():
            values = cosines(space.vectors[found.first], space.vectors[found.second])
            found.cosines.append(Cosine(name + suffix, name, name, "", level, values))
        records = {}
        for (source, target, method), (values, fitted) in _across_maps(
            spaces, found, map_folds, level, options
        ).items():
            name = mapped_name(source, target, method) + suffix
            found.cosines.append(Cosine(name, source, target, method, level, values))
            records[name] = MapRecord.of(source + suffix, target + suffix, fitted, options.compact)
        # A compact study keeps the sentences' cosines, but not their vectors.
        if level == "word" or not options.compact:
            found.embeddings |= {n + suffix: e.renamed(n + suffix) for n, e in spaces.items()}
            found.maps |= records
    return found


def _across_maps(
    spaces: dict[str, Embeddings],
    words: WordSpaces,
    map_folds: list[tuple[Array, Array]],
    level: str,
    options: CognateOptions,
) -> dict[tuple[str, str, str], tuple[Array, Map]]:
    """By source, target and method: every pair's cosine, and the first fold's map."""
    found: dict[tuple[str, str, str], tuple[Array, Map]] = {}
    if len(spaces) < 2:
        return found
    groups = words.items["label"].map(folded).to_numpy()
    for fit, rows in track(f"Mapping {level}s", map_folds):
        maps = fit_all_pairs(
            spaces, np.flatnonzero(fit), options.maps, tuned=options.rules.tunes, groups=groups[fit]
        )
        for key, fitted in maps.items():
            source, target, _ = key
            values, _ = found.setdefault(key, (np.zeros(len(rows), np.float32), fitted))
            values[rows] = cosines(
                fitted.transform(spaces[source][words.first[rows]]),
                fitted.prepare_target(spaces[target][words.second[rows]]),
            )
    return found


def word_items(pairs: pd.DataFrame, languages: Sequence[str]) -> WordSpaces:
    """An item for each word in each of its sentences, with no vectors yet.

    `languages` names the first language and the second.
    """
    sides = [
        pd.DataFrame(
            {
                "label": pairs[place],
                "context": pairs[f"sentence_{place}"],
                "language": np.take(in_order, pairs["direction"]),
                "gloss": pairs[f"gloss_{place}"],
                "pair_type": pairs["pair_type"],
            }
        )
        for place, in_order in (("first", languages), ("second", languages[::-1]))
    ]
    both = pd.concat(sides, ignore_index=True)
    keys = ["label", "context", "language"]
    # A word takes the closest type among its pairs.
    ranks = both.assign(rank=both["pair_type"].map(PAIR_TYPES.index)).groupby(keys)["rank"]
    both["pair_type"] = np.array(PAIR_TYPES)[ranks.transform("min")]
    first, second = both.groupby(keys, sort=False).ngroup().to_numpy().reshape(2, -1)
    items = both.drop_duplicates(keys, ignore_index=True)
    return WordSpaces(items.assign(group=items["label"]), first, second)


def _map_folds(
    pairs: pd.DataFrame, folds: Folds, words: pd.Series, rules: Protocol
) -> list[tuple[Array, Array]]:
    """Masks of the words that fit a map, each with the pairs that it is used for.

    Held out, no pair meets a map that saw either of its words. That goes for training pairs too,
    or a classifier would learn from in-sample cosines.
    """
    if not rules.holds_out:
        return [(np.ones(len(words), bool), np.ones(len(pairs), bool))]
    map_folds = []
    for part in np.unique(folds.parts):
        rows = folds.parts == part
        held = pairs.loc[rows, ["first", "second"]].map(folded).to_numpy().ravel()
        map_folds.append((~words.map(folded).isin(held).to_numpy(), rows))
    return map_folds


def _stored(model: str, suffix: str) -> Embeddings | None:
    name = parse_model(model).name
    space = stored_spaces().get(name + suffix)
    return space and space.renamed(name)


def _encode(model: str, items: pd.DataFrame, level: str, rules: Protocol) -> Embeddings:
    """The thesis took a word's [CLS] vector, and put markers around it in a sentence."""
    words = items["label"].tolist()
    if level == "word":
        first_token = rules.marks_mentions and not _is_decoder(model)
        found = encode(model, words, pooling="first" if first_token else None)
    else:
        passages = [
            Passage(sentence, (find_word(word, sentence) or (0, len(sentence)),))
            for word, sentence in zip(words, items["context"], strict=True)
        ]
        found = encode(model, passages, markers=rules.marks_mentions)
    check_varied(found.space.name, found.vectors)
    return found


def _is_decoder(model: str) -> bool:
    from linmap_core.encoders.loading import is_decoder, load_config

    return is_decoder(load_config(Request(parse_model(model)).model))
