"""Map every space into every other, and score the maps on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import Context, warn
from linmap_core.diagnostics.layers import layer_table
from linmap_core.encoders import encode, encode_layers, parse_model
from linmap_core.errors import InputError
from linmap_core.evaluation.resampling import Resamples
from linmap_core.evaluation.splits import numbered, sample, split_by_group
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps import fit_all_pairs
from linmap_core.spaces import Array, Embeddings, Space, by_name, mapped_name
from linmap_core.study import MapRecord, Study
from linmap_core.study.records import Display
from linmap_core.study.views import Items, Layers
from linmap_core.tasks.compare.controls import MOST_CONTROL_ROWS
from linmap_core.tasks.compare.finding import finding
from linmap_core.tasks.compare.joining import common_rows
from linmap_core.tasks.compare.options import FEWEST_ROWS, CompareOptions
from linmap_core.tasks.compare.scoring import PAIRS_NOTE, Evidence, score_maps
from linmap_core.tasks.compare.texts import Texts, read_texts

DEFAULT_MODELS = ("minilm-l6", "mpnet")
DEFAULT_MULTILINGUAL = ("multilingual-minilm",)
TEST_SHARE = 0.2
MOST_TEST = 5000
MOST_KEPT_TRAIN = 20_000
MOST_LAYER_ROWS = 2000


def run(options: CompareOptions, context: Context) -> Study:
    texts, models = _texts_and_models(options)
    texts, given = common_rows(texts, options.vectors or {}, bool(models), options.columns)
    texts, seed = replace(texts, rows=texts.rows.iloc[: options.limit]), context.seed
    encodings = _encodings(texts, models, len(given), options.layers)
    rows, every_row = texts.rows, np.arange(len(texts.rows))
    groups = numbered(rows["group"]) if "group" in rows else every_row
    train, test = _split(rows, groups, seed)

    # All layers come first, so that each model's one pass also fills the cache for `encode`.
    stacks = [encode_layers(m, words) for _, m, words in encodings[: 2 * options.layers]]
    encoded = [encode(model, words).renamed(name) for name, model, words in encodings]
    for embeddings in encoded:
        check_varied(embeddings.space.name, embeddings.vectors)
    spaces = by_name([*encoded, *(Embeddings(Space(n), g.vectors) for n, g in given.items())])
    spaces = {name: e.halved() if options.compact else e for name, e in spaces.items()}
    places = {name: given[name].rows if name in given else every_row for name in spaces}

    fit_rows = train if options.rules.holds_out else every_row
    maps = fit_all_pairs(
        spaces,
        {name: own[fit_rows] for name, own in places.items()},
        options.maps,
        tuned=options.rules.tunes,
        groups=groups[fit_rows],
        steps=options.steps,
    )
    prepare = {target: fitted.target_steps_ for (_, target, _), fitted in maps.items()}

    def taken(name: str, some: Array) -> Array:
        return np.asarray(spaces[name].vectors[places[name][some]], np.float32)

    def prepared(some: Array) -> dict[str, Array]:
        return {name: prepare[name](taken(name, some)) for name in spaces}

    kept = np.union1d(sample(train, MOST_KEPT_TRAIN, seed), test)
    if len(train) > MOST_KEPT_TRAIN:
        warn(
            f"The maps were fitted on all {len(fit_rows):,} training rows. The saved study keeps "
            f"a sample of {MOST_KEPT_TRAIN:,}."
        )
    evidence = Evidence(rows["text"].to_numpy()[test], np.searchsorted(kept, test), seed)
    results = score_maps(
        maps,
        prepared(test),
        prepared(sample(fit_rows, MOST_CONTROL_ROWS, seed)),
        {n: v.mean(axis=0) for n, v in prepared(sample(fit_rows, MOST_KEPT_TRAIN, seed)).items()},
        Resamples(groups[test], "groups of rows" if "group" in rows else "rows"),
        evidence,
        options,
    )
    can_refit = options.compact and len(kept) - len(test) == len(fit_rows)
    study = Study(
        task="compare",
        title=texts.title,
        headline="r2",
        settings={"models": list(models)},
        counts={"training rows": len(fit_rows), "rows": len(test), "spaces": len(spaces)},
        labels={"rows": "test rows"},
        results=results,
        embeddings={name: replace(e, vectors=taken(name, kept)) for name, e in spaces.items()},
        maps={mapped_name(*k): MapRecord.of(*k[:2], m, can_refit) for k, m in maps.items()},
        tables=_items(rows.iloc[kept], np.isin(kept, test)).stored() | evidence.stored(),
        extras=Display(survival="top1", similarities_note=PAIRS_NOTE).stored(),
        credits=list(texts.credits),
    )
    if stacks:
        some, others = (sample(part, MOST_LAYER_ROWS, seed) for part in (train, test))
        table = layer_table(stacks[0], stacks[1], some, others, groups[some], options.steps)
        study.tables |= Layers(
            table.assign(source=encodings[0][0], target=encodings[1][0])
        ).stored()
    study.finding = finding(study, options.rules.holds_out)
    return study


def _texts_and_models(options: CompareOptions) -> tuple[Texts | None, Sequence[str]]:
    if options.data is None and not options.vectors:
        raise InputError(
            "Nothing to compare. Give texts and --models A,B, or --vectors NAME=FILE twice."
        )
    texts = None if options.data is None else read_texts(options.data, options.columns)
    if texts is None or options.models or options.vectors:
        return texts, options.models or ()
    usual = DEFAULT_MULTILINGUAL if "translation" in texts.rows else DEFAULT_MODELS
    return texts, texts.models[: 2 if options.layers else None] or usual


def _encodings(
    texts: Texts, models: Sequence[str], given: int, layers: bool
) -> list[tuple[str, str, list[str]]]:
    """The name, model and texts of each space to encode."""
    suffixes = {"text": ""}
    if "translation" in texts.rows:
        suffixes = {"text": f" {texts.languages[0]}", "translation": f" {texts.languages[1]}"}
    encodings = [
        (parse_model(model).name + suffix, model, texts.rows[column].tolist())
        for model in models
        for column, suffix in suffixes.items()
    ]
    if len(encodings) + given < 2:
        raise InputError("A comparison needs two spaces. Add a model or a vectors file.")
    if layers and len(encodings) < 2:
        raise InputError("--layers needs two models, or one model and two languages.")
    return encodings


def _split(rows: pd.DataFrame, groups: Array, seed: int) -> tuple[Array, Array]:
    """The training rows, and the rows to score."""
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"There are {len(rows)} usable rows. A comparison needs at least {FEWEST_ROWS} "
            "different ones, and a few hundred to say much."
        )
    if "split" in rows:
        splits = rows["split"].to_numpy()
    else:
        share = min(TEST_SHARE, MOST_TEST / len(rows))
        splits = split_by_group(groups, seed, {"train": 1 - share, "test": share})
    # λ is chosen by cross-validation, so dev rows are trained on.
    train, test = np.flatnonzero(splits != "test"), np.flatnonzero(splits == "test")
    if min(len(train), len(test)) < 2:
        raise InputError(
            f"There are {len(train)} training rows and {len(test)} test rows, and each needs at "
            "least 2. Mend the split column, or drop it."
        )
    if len(test) > MOST_TEST + 1:
        warn(f"Scores come from a sample of {MOST_TEST:,} of the {len(test):,} test rows.")
    return train, sample(test, MOST_TEST, seed)


def _items(rows: pd.DataFrame, is_test: Array) -> Items:
    names = {"text": "label", "label": "category", "translation": "context"}
    items = rows.rename(columns=names).assign(split=np.where(is_test, "test", "train"))
    return Items(items.reset_index(drop=True))
