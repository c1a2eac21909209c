"""Map one vocabulary into another by a dictionary, and translate the words that were held out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linmap_core.context import Context, track
from linmap_core.diagnostics.fit import NEIGHBOURS
from linmap_core.diagnostics.methods import unmapped_name
from linmap_core.evaluation.resampling import Resamples
from linmap_core.evaluation.search import top_k
from linmap_core.evaluation.splits import split_by_group
from linmap_core.maps import Map, make_map, shuffled_maps
from linmap_core.spaces import Array, Embeddings, mapped_name, unit
from linmap_core.study import MapRecord, Result, Study
from linmap_core.study.records import Presentation
from linmap_core.study.results import random_control
from linmap_core.study.views import Items
from linmap_core.tasks.compare.dictionary import WordSpace, read_vocabularies, split_pairs
from linmap_core.tasks.compare.options import CompareOptions
from linmap_core.tasks.compare.scoring import PAIRS_NOTE, PairCosines
from linmap_core.tasks.compare.views import Translations

DEPTHS = (1, 5, 10)
DEV_SHARE = 0.1
HEADLINE = "precision1"
_WORDS_AT_ONCE = 8192


class QueryWords:
    """The distinct source words of some pairs. Any of a word's translations is a right answer.

    rows: the words' rows in the source vocabulary.
    """

    def __init__(self, pairs: pd.DataFrame) -> None:
        self._word_of_pair, self.rows = pd.factorize(pairs["source"].to_numpy())
        self._answers = pairs["target"].to_numpy()

    def hits(self, found: Array) -> Array:
        """Whether each of the target rows `found` for each word is right, in the same shape."""
        right = np.zeros(found.shape, bool)
        is_answer = found[self._word_of_pair] == self._answers[:, None]
        np.logical_or.at(right, self._word_of_pair, is_answer)
        return right

    def precision1(self, found: Array) -> float:
        return float(self.hits(found)[:, 0].mean())


@dataclass(frozen=True, eq=False)
class Translator:
    """Fits maps from the vocabulary `x` into `y`, and scores them on the `tested` words."""

    x: Embeddings
    y: Embeddings
    tested: QueryWords
    resamples: Resamples
    coverage: float
    options: CompareOptions

    def fit(self, method: str, pairs: pd.DataFrame) -> Map:
        unfitted = make_map(method, tuned=self.options.rules.tunes, steps=self.options.steps)
        return unfitted.fit(*self.vectors(pairs), pairs["source"].to_numpy())

    def vectors(self, pairs: pd.DataFrame) -> tuple[Embeddings, Embeddings]:
        return self.x[pairs["source"].to_numpy()], self.y[pairs["target"].to_numpy()]

    def nearest(self, fitted: Map, words: QueryWords, targets: Array) -> Array:
        """Each word's nearest `targets`. A map that moves the targets searches the moved ones."""
        if fitted.moves_target:
            targets = unit(fitted.prepare_target(self.y))
        return top_k(unit(fitted.transform(self.x[words.rows])), targets, max(DEPTHS))[0]

    def dev_score(self, method: str, train: pd.DataFrame, targets: Array) -> float:
        """The precision on some of the training words, of a map fitted on the others."""
        shares = {"train": 1 - DEV_SHARE, "dev": DEV_SHARE}
        is_dev = split_by_group(train["source"], self.options.seed, shares) == "dev"
        words = QueryWords(train[is_dev])
        return words.precision1(self.nearest(self.fit(method, train[~is_dev]), words, targets))

    def result(self, name: str, method: str, found: Mapping[str, Array]) -> Result:
        """Scores the target rows `found` for each word, by the prefix of their scores' keys."""
        hits = {
            f"{prefix}precision{k}": self.tested.hits(rows[:, :k]).any(axis=1)
            for prefix, rows in found.items()
            for k in DEPTHS
        }
        scores = {key: float(is_hit.mean()) for key, is_hit in hits.items()}
        draws = {key: self.resamples.means(is_hit.astype(float)) for key, is_hit in hits.items()}
        headline_draws = draws.pop(HEADLINE)
        scores["coverage"] = self.coverage
        return Result(
            name, "baseline", scores, method=method, draws=headline_draws, other_draws=draws
        )

    def control(self, name: str, fitted: Map, train: pd.DataFrame, targets: Array) -> Result:
        shuffled = shuffled_maps(fitted, *self.vectors(train), self.options.seed)
        return random_control(
            [self.nearest(one, self.tested, targets) for one in shuffled],
            score=self.tested.precision1,
            result_of=lambda found: self.result(f"{name}, shuffled", "shuffled", {"": found}),
            applies_to=[name],
        )


def run(options: CompareOptions, context: Context) -> Study:
    source, target = read_vocabularies(options)
    pairs, coverage = split_pairs(options, source, target)
    x, y = source.embeddings, target.embeddings
    names = x.space.name, y.space.name
    test = pairs[pairs["split"] == "test"]
    train = pairs[pairs["split"] == "train"] if options.rules.holds_out else pairs
    words, first_pairs = QueryWords(test), test.drop_duplicates("source")
    translator = Translator(x, y, words, Resamples(words.rows, "source words"), coverage, options)
    maps = {
        mapped_name(*names, method): translator.fit(method, train)
        for method in track("Fitting maps", options.maps)
    }

    first = next(iter(maps.values()))
    native = unit(first.target_steps_(y.vectors))
    items, answers = first_pairs.index.to_numpy(), first_pairs["target"].to_numpy()
    cosines = PairCosines(items, context.seed)
    cosines.add_space(names[1], native[answers])
    results, baselines, translations = [], [], []
    for name, fitted in maps.items():
        targets = unit(fitted.prepare_target(y)) if fitted.moves_target else native
        mapped = unit(fitted.transform(x))
        found = _search(mapped, words.rows, targets, name)
        result = translator.result(name, fitted.method, found)
        if len(maps) > 1 and options.rules.tunes:
            result = replace(result, dev_score=translator.dev_score(fitted.method, train, native))
        result = replace(result, kind="mapped", source=names[0], target=names[1])
        results.append(replace(result, details=dict(fitted.tuned_)))
        baselines.append(translator.control(name, fitted, train, native))
        cosines.add_map(name, mapped[words.rows], targets[answers])
        candidates = _translations(found["csls_"], words, items, source, target)
        translations.append(candidates.assign(result=name))
    if x.shape[1] == y.shape[1]:
        name = unmapped_name(*names)
        found = _search(unit(first.source_steps_(x.vectors)), words.rows, native, name)
        baselines.append(translator.result(name, "no map", found))
    same = target.words.get_indexer(source.words[words.rows])[:, None]
    baselines.append(translator.result("same spelling", "same spelling", {"": same, "csls_": same}))

    columns = {"label": pairs["word"], "context": pairs["translation"], "group": pairs["word"]}
    study = Study(
        task="compare",
        title=f"{names[0]} into {names[1]}, by a dictionary",
        headline=HEADLINE,
        counts={
            "training pairs": len(train),
            "test words": len(words.rows),
            "target words searched": len(y),
        },
        results=results + baselines,
        embeddings=dict(zip(names, translator.vectors(pairs), strict=True)),
        maps={name: MapRecord.of(*names, fitted, False) for name, fitted in maps.items()},
        tables=Items(pd.DataFrame(columns).assign(split=pairs["split"])).stored()
        | cosines.stored()
        | Translations(pd.concat(translations, ignore_index=True)).stored(),
        presentation=Presentation(pairs_note=PAIRS_NOTE),
    )
    study.primary = study.winner("mapped")
    study.finding = _finding(study, options.rules.holds_out)
    return study


def _finding(study: Study, holds_out: bool) -> str:
    assert study.primary
    best, counts = study.result(study.primary.name), study.counts
    plain, csls, coverage = (
        study.metric(key).shown(best.scores[key])
        for key in (HEADLINE, "csls_precision1", "coverage")
    )
    words = "held-out words" if holds_out else "words that it was fitted on"
    return (
        f"{study.primary} translates {counts['test words']:,} {words} with a precision at 1 of "
        f"{plain}, and {csls} with CSLS, among {counts['target words searched']:,} candidates. "
        f"Coverage is {coverage}. {study.against_baselines(best)}"
    )


def _search(mapped: Array, asked: Array, targets: Array, name: str) -> dict[str, Array]:
    """The best targets for the `asked` rows: by cosine under "", and by CSLS under "csls_".

    CSLS ranks by 2·cos less the target's mean cosine to its nearest of all the `mapped` words.
    """
    starts = track(f"Finding the hubs of {name}", range(0, len(targets), _WORDS_AT_ONCE))
    crowding = np.concatenate(
        [top_k(targets[i : i + _WORDS_AT_ONCE], mapped, NEIGHBOURS)[1].mean(axis=1) for i in starts]
    )
    queries, depth = mapped[asked], max(DEPTHS)
    doubled = np.column_stack([2 * queries, -np.ones_like(queries[:, 0])])
    return {
        "": top_k(queries, targets, depth)[0],
        "csls_": top_k(doubled, np.column_stack([targets, crowding]), depth)[0],
    }


def _translations(
    found: Array, words: QueryWords, items: Array, source: WordSpace, target: WordSpace
) -> pd.DataFrame:
    count, depth = found.shape
    columns = {
        "word": source.words[words.rows.repeat(depth)],
        "rank": np.tile(np.arange(1, depth + 1), count),
        "candidate": target.words[found.ravel()],
        "correct": words.hits(found).ravel(),
        "item": items.repeat(depth),
    }
    return pd.DataFrame(columns)
