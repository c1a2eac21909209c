"""`--using`: what an earlier study hands on, and which documents it may not be scored on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.encoders import stored_model
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Embeddings
from linmap_core.study import Study, open_study
from linmap_core.study.library import find_study
from linmap_core.tasks.coref.mapping import FittedMap
from linmap_core.tasks.coref.options import METHOD, CorefOptions
from linmap_core.tasks.coref.views import Documents, Mentions, Method, scored_mentions

# The array in which an applied study keeps `seen_sentences`, for one that applies it in turn.
SEEN = "seen_sentences"


def study_to_use(options: CorefOptions) -> Study:
    """The study that `options.using` names, once no other option contradicts it."""
    if not options.rules.holds_out:
        raise InputError("--using takes its method from the study. Leave out --protocol.")
    for name in (*METHOD, "preset"):
        if getattr(options, name) is not None:
            flag = name.replace("_", "-")
            raise InputError(f"--using takes its method from the study. Leave out --{flag}.")
    study = open_study(find_study(str(options.using))).with_folders()
    if study.task != "coref" or not study.rules.holds_out:
        raise InputError(
            f"{options.using}: is not a held-out coreference study. Give --using one that is."
        )
    fitted = dict.fromkeys(record.method for record in study.maps.values())
    if missing := [method for method in options.maps if method not in fitted]:
        raise InputError(
            f"--using fits no maps, and {options.using} has no {missing[0]} map. Its maps are: "
            f"{', '.join(fitted) or 'none'}. Leave out --maps, or make that study again with it."
        )
    return study


def options_of(study: Study, options: CorefOptions) -> CorefOptions:
    """`options` with the study's method."""
    method = Method.read(study.extras)
    mentions = options.mentions or method.mentions or None
    for model in method.recipe["models"]:
        stored_model(model)
    inherited = replace(options, mentions=mentions, **method.recipe)
    return replace(inherited, **inherited.settled())


def in_its_spaces(study: Study, frozen: Mapping[str, Embeddings]) -> dict[str, Embeddings]:
    """The frozen spaces, which must be those that the study learned from."""
    wanted = list(Method.read(study.extras).frozen)
    if list(frozen) != wanted:
        raise InputError(
            f"The study to use has the spaces {', '.join(wanted) or 'none'}, and this run has "
            f"{', '.join(frozen) or 'none'}. Give the same --vectors names, in the same order."
        )
    for name, now in frozen.items():
        if (width := study.embeddings[name].shape[1]) != now.shape[1]:
            raise InputError(
                f"{name} is {now.shape[1]} wide, and the study to use had it {width} wide. Give "
                "vectors from the same model, or train the study again."
            )
    return {name: now.in_space(study.embeddings[name].space) for name, now in frozen.items()}


def maps_of(study: Study, options: CorefOptions) -> list[FittedMap]:
    """The study's maps of the methods that are asked for, or else all of them."""
    return [
        FittedMap(record.source, record.target, study.map(name), rows=np.zeros(0, int))
        for name, record in study.maps.items()
        if not options.maps or record.method in options.maps
    ]


def seen_sentences(study: Study) -> Array:
    """A hash of each sentence that the study, or the one that it applied, fitted or tuned on."""
    mentions = Mentions.of(study).frame
    return study.arrays.get(SEEN, _hashed(mentions[mentions["split"] != "test"]))


def without_seen(study: Study, items: pd.DataFrame, texts: Mapping[str, str]) -> pd.DataFrame:
    """Moves the documents that the study learned from into the train split.

    A study holds the sentences of those but not their texts, and ids can be reused. So a document
    is known by most of its mentions' sentences, unless it is one of the study's own test texts.
    """
    known = pd.Series(np.isin(_hashed(items), seen_sentences(study)), items.index)
    then, its_texts = scored_mentions(study), Documents.of(study).texts
    tested = {its_texts[doc_id] for doc_id in set(then["doc_id"][then["split"] == "test"])}
    seen = (known.groupby(items["doc_id"]).transform("mean") > 0.5) & (items["split"] == "test")
    seen &= ~items["doc_id"].isin([doc_id for doc_id, text in texts.items() if text in tested])
    if seen.any() and "cluster" in items:
        if seen.sum() == (items["split"] == "test").sum():
            raise InputError(
                "The study to use was fitted or tuned on all of these documents, so none can be "
                "scored as held out. Give new ones, or drop the cluster column to score none."
            )
        warn(
            f"The study to use was fitted or tuned on {items['doc_id'][seen].nunique():,} of these "
            f"documents, so their {seen.sum():,} mentions count as train and are not scored."
        )
    return items.assign(split=items["split"].mask(seen, "train"))


def _hashed(mentions: pd.DataFrame) -> Array:
    return np.asarray(pd.util.hash_array(mentions["context"].to_numpy(object)))
