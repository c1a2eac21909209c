"""Map every space into every other, and score the maps on held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linmap_core.context import Context, warn
from linmap_core.diagnostics.curves import layer_table
from linmap_core.encoders import encode, encode_layers, parse_model
from linmap_core.errors import InputError
from linmap_core.evaluation.resampling import Resamples
from linmap_core.evaluation.splits import (
    linked_groups,
    overlap_sentence,
    repeat_groups,
    sample,
    split_by_group,
)
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps import fit_all_pairs
from linmap_core.spaces import Array, Embeddings, Space, by_name, mapped_name
from linmap_core.study import MapRecord, Study
from linmap_core.study.records import Presentation
from linmap_core.study.views import Items, Layers
from linmap_core.tasks.compare.joining import GivenVectors, common_rows
from linmap_core.tasks.compare.options import FEWEST_ROWS, CompareOptions
from linmap_core.tasks.compare.scoring import (
    MOST_CONTROL_ROWS,
    PAIRS_NOTE,
    Maps,
    PairCosines,
    PreparedSpace,
    score_maps,
)
from linmap_core.tasks.compare.texts import ITEM_COLUMNS, Texts, read_texts, texts_in
from linmap_core.tasks.extension import refuse, stored_spaces

DEFAULT_MODELS = ("minilm-l6", "mpnet")
DEFAULT_MULTILINGUAL = ("multilingual-minilm",)
TEST_SHARE = 0.2
MOST_TEST = 5000
MOST_KEPT_TRAIN = 20_000
MOST_LAYER_ROWS = 2000


@dataclass(frozen=True, eq=False)
class JoinedSpaces:
    """Each space by its name, and its row for each row of the data. Vectors may lie on disk."""

    embeddings: Mapping[str, Embeddings]
    places: Mapping[str, Array]

    def vectors(self, name: str, rows: Array) -> Array:
        return np.asarray(self.embeddings[name].vectors[self.places[name][rows]], np.float32)


def run(options: CompareOptions, context: Context) -> Study:
    extended, stored = context.extended, stored_spaces()
    if extended:
        models: Sequence[str] = options.models or ()
        texts, given = _rows_of_study(extended, options)
    else:
        read, models = _texts_and_models(options)
        texts, given = common_rows(read, options.vectors or {}, bool(models), options.columns)
    texts, seed = replace(texts, rows=texts.rows.iloc[: options.limit]), context.seed
    rows, encodings = texts.rows, _encodings(texts, models, len(given), options.layers)
    _check_rows(rows)

    # All layers come first, so that each model's one pass also fills the cache for `encode`.
    layers = Layers.find(extended) if extended and options.layers else None
    stacks = []
    if options.layers and layers is None:
        stacks = [encode_layers(model, words) for _, model, words in encodings[:2]]
    encoded = [stored.get(name) or encode(m, words).renamed(name) for name, m, words in encodings]
    spaces = _spaces(encoded, given, len(rows), options.compact)

    repeats = _repeats(texts, spaces)
    groups = linked_groups(repeats, rows["group"]) if "group" in rows else repeats
    train, test = _split(rows, groups, seed)
    fit_rows = train if options.rules.holds_out else np.arange(len(rows))
    maps = fit_all_pairs(
        spaces.embeddings,
        {name: places[fit_rows] for name, places in spaces.places.items()},
        options.maps,
        tuned=options.rules.tunes,
        groups=groups[fit_rows],
        steps=options.steps,
    )

    kept = np.union1d(sample(train, MOST_KEPT_TRAIN, seed), test)
    if len(train) > MOST_KEPT_TRAIN:
        warn(
            f"The maps were fitted on all {len(fit_rows):,} training rows. The saved study keeps "
            f"a sample of {MOST_KEPT_TRAIN:,}."
        )
    is_grouped = groups.max() + 1 < len(rows)
    resamples = Resamples(groups[test], "groups of rows" if is_grouped else "rows")
    cosines = PairCosines(np.searchsorted(kept, test), seed)
    prepared = _prepared(spaces, maps, fit_rows, test, seed)
    results = score_maps(maps, prepared, resamples, cosines, options)

    if is_grouped and ("group" not in rows or rows["group"].nunique() > groups.max() + 1):
        rows = rows.assign(group=groups.astype(str))
    can_refit = options.compact and len(kept) - len(test) == len(fit_rows)
    study = Study(
        task="compare",
        title=texts.title,
        headline="r2",
        map_score="top1",
        settings={"models": list(models)},
        counts={"training rows": len(fit_rows), "rows": len(test), "spaces": len(prepared)},
        labels={"rows": "test rows"},
        results=results,
        embeddings={
            name: replace(space, vectors=spaces.vectors(name, kept))
            for name, space in spaces.embeddings.items()
        },
        maps={mapped_name(*k): MapRecord.of(*k[:2], m, can_refit) for k, m in maps.items()},
        tables=_items(rows.iloc[kept], np.isin(kept, test)).stored() | cosines.stored(),
        extras={"has_text": texts.has_text},
        credits=list(texts.credits),
        presentation=Presentation(pairs_note=PAIRS_NOTE),
        overlap=overlap_sentence(rows["split"], repeats) if "split" in rows else "",
    )
    if stacks:
        some, others = (sample(part, MOST_LAYER_ROWS, seed) for part in (train, test))
        table = layer_table(stacks[0], stacks[1], some, others, groups[some], options.steps)
        layers = Layers(table.assign(source=encodings[0][0], target=encodings[1][0]))
    if layers:
        study.tables |= layers.stored()
    study.primary = study.winner("mapped")
    study.finding = _finding(study, options.rules.holds_out)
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


def _rows_of_study(study: Study, options: CompareOptions) -> tuple[Texts, dict[str, GivenVectors]]:
    """As `common_rows`. The study's spaces that no model made come before the new files."""
    if study.settings.get("dictionary"):
        refuse(study, "translates words by a dictionary")
    if study.counts["training rows"] > MOST_KEPT_TRAIN:
        refuse(study, "keeps only a sample of its training rows")
    stored = texts_in(study, options.models or ())
    if options.models and not stored.has_text:
        refuse(study, "was made from vectors with no texts")
    texts, given = common_rows(stored, options.vectors or {}, False, options.columns)
    if (lost := len(stored.rows) - len(texts.rows)) > 0:
        raise InputError(f"{lost:,} of the study's rows have no new vector. Give one for each.")
    if taken := sorted(given.keys() & study.embeddings.keys()):
        raise InputError(f"The study has a space called {taken[0]!r}. Give the file another name.")
    rows = np.arange(len(texts.rows))
    encodings = _encodings(texts, options.models or (), len(study.embeddings), options.layers)
    encoded = {name for name, _, _ in encodings}
    from_files = {
        n: GivenVectors(e.vectors, rows) for n, e in study.embeddings.items() if n not in encoded
    }
    return texts, from_files | given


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


def _check_rows(rows: pd.DataFrame) -> None:
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"There are {len(rows)} usable rows. A comparison needs at least {FEWEST_ROWS} "
            "different ones, and a few hundred to say much."
        )


def _spaces(
    encoded: list[Embeddings], given: Mapping[str, GivenVectors], rows: int, compact: bool
) -> JoinedSpaces:
    for space in encoded:
        check_varied(space.space.name, space.vectors)
    named = by_name([*encoded, *(Embeddings(Space(n), g.vectors) for n, g in given.items())])
    return JoinedSpaces(
        {name: space.halved() if compact else space for name, space in named.items()},
        {name: given[name].rows[:rows] if name in given else np.arange(rows) for name in named},
    )


def _repeats(texts: Texts, spaces: JoinedSpaces) -> Array:
    """A group for each row, shared by rows with nearly one text, or one vector in any space."""
    keys = [
        repeat_groups(vectors=[spaces.embeddings[name].vectors[: places.max() + 1]])[places]
        for name, places in spaces.places.items()
    ]
    if texts.has_text:
        columns = [texts.rows[name] for name in ("text", "translation") if name in texts.rows]
        keys.append(repeat_groups(texts=columns))
    return linked_groups(*keys)


def _split(rows: pd.DataFrame, groups: Array, seed: int) -> tuple[Array, Array]:
    """The training rows, and the rows to score."""
    if "split" in rows:
        splits = rows["split"].to_numpy()
    else:
        share = min(TEST_SHARE, MOST_TEST / len(rows))
        splits = split_by_group(groups, seed, {"train": 1 - share, "test": share})
    # λ is chosen by cross-validation, so dev rows are trained on.
    train, test = np.flatnonzero(splits != "test"), np.flatnonzero(splits == "test")
    if min(len(train), len(test)) < 2:
        remedy = "Mend the split column" if "split" in rows else "Give more rows that differ"
        raise InputError(
            f"There are {len(train)} training rows and {len(test)} test rows, and each needs at "
            f"least 2. {remedy}."
        )
    if len(test) > MOST_TEST + 1:
        warn(f"Scores come from a sample of {MOST_TEST:,} of the {len(test):,} test rows.")
    return train, sample(test, MOST_TEST, seed)


def _prepared(
    spaces: JoinedSpaces, maps: Maps, fit_rows: Array, test: Array, seed: int
) -> dict[str, PreparedSpace]:
    steps_of = {target: fitted.target_steps_ for (_, target, _), fitted in maps.items()}
    control, averaged = (sample(fit_rows, n, seed) for n in (MOST_CONTROL_ROWS, MOST_KEPT_TRAIN))
    prepared = {}
    for name in spaces.embeddings:
        steps, raw_test = steps_of[name], spaces.vectors(name, test)
        prepared[name] = PreparedSpace(
            raw_test,
            test=steps(raw_test),
            control=steps(spaces.vectors(name, control)),
            mean=steps(spaces.vectors(name, averaged)).mean(axis=0),
        )
    return prepared


def _finding(study: Study, holds_out: bool) -> str:
    assert study.primary
    best, count = study.result(study.primary.name), study.counts["rows"]
    top1, r2 = (study.metric(key).shown(best.scores[key]) for key in ("top1", "r2"))
    rows = "held-out rows" if holds_out else "rows that it was fitted on"
    return (
        f"The best map, {study.primary}, has a top-1 of {top1} on {count:,} {rows}, where chance "
        f"has {1 / count:.2g}, and R² {r2}. {study.against_baselines(best, 'top1')}"
    )


def _items(rows: pd.DataFrame, is_test: Array) -> Items:
    items = rows.rename(columns=ITEM_COLUMNS).assign(split=np.where(is_test, "test", "train"))
    return Items(items.reset_index(drop=True))
