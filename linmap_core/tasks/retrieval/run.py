"""Judge each change of model: by a converted index, by mapped queries, and by re-ranking."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from linmap_core.context import Context, warn, within
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import repeat_groups, sample
from linmap_core.evaluation.winners import ON_DEV, Winner
from linmap_core.maps import MAPS
from linmap_core.spaces import Array
from linmap_core.study import MapRecord, Result, Study
from linmap_core.study.records import Presentation, Slider
from linmap_core.tasks.retrieval import METRICS, cutoffs
from linmap_core.tasks.retrieval.advice import advise, verdict
from linmap_core.tasks.retrieval.collection import Collection, collect
from linmap_core.tasks.retrieval.migration import Candidate, Migration, dense, recipes_for
from linmap_core.tasks.retrieval.options import DEFAULT_PAIRS, FEWEST_PAIRS, RetrievalOptions
from linmap_core.tasks.retrieval.parts import part_table
from linmap_core.tasks.retrieval.read import read_contents
from linmap_core.tasks.retrieval.sampling import sampled
from linmap_core.tasks.retrieval.scoring import Reranker, Scored, Scorer
from linmap_core.tasks.retrieval.search import Dense, Lexical, UnitRows
from linmap_core.tasks.retrieval.sides import Side, load_files, make_sides, side_names
from linmap_core.tasks.retrieval.stored_index import contents_in, sides_in, store_index
from linmap_core.tasks.retrieval.tables import PAIRED, item_tables, result_tables, shortened
from linmap_core.tasks.retrieval.views import (
    NDCG,
    QUERIES,
    HitCounts,
    Learning,
    Parts,
    Setting,
    Transition,
)

# An exported map is fitted on this many documents at most, unless an option asks for more.
MOST_PAIRED = 20_000
# The scored maps see at most this share of the documents, which takes five folds.
_MOST_SEEN = 0.8


def run(options: RetrievalOptions, context: Context) -> Study:
    """Each model is the old one to all that follow it. The advice is for the first and last."""
    _check(options)
    extended = context.extended
    names, files = side_names(options), load_files(options)
    contents = contents_in(extended) if extended else read_contents(options, files)
    collection = collect(contents, context.seed, options.sample)
    if options.cutoff is not None and collection.has_stand_ins:
        raise InputError(cutoffs.NEEDS_QUERIES)
    if options.sample:
        collection = sampled(collection, options.sample, context.seed)
    stored = sides_in(extended, collection) if extended else {}
    sides = make_sides(collection, names, files, options.compact, stored)

    order, groups = _fitting_order(collection, sides, context.seed)
    pairs = _pair_count(options, len(order))
    scorer = Scorer(
        collection, dense(sides[-1], sides[-1]), order[:pairs], options.rerank, context.seed
    )
    recipes = recipes_for(list(dict.fromkeys(options.maps)))
    migrations = [
        Migration(old, new, scorer, recipes, order, groups, pairs, collection.places, context.seed)
        for old, new in combinations(sides, 2)
    ]
    for migration in migrations:
        migration.check_pairs()
    scored = _scored(collection, sides, scorer, migrations)

    study = _study(options, collection, sides, migrations, scored)
    study.settings = {"models": names if options.models or not files else []}
    _add_advice(study, collection, migrations[len(sides) - 2], scored)
    store_index(collection, sides, study)
    return study


def _check(options: RetrievalOptions) -> None:
    if not options.rules.holds_out:
        raise InputError("The papers have no retrieval task to rebuild. Leave --protocol out.")
    if not options.maps:
        raise InputError("There is no map to fit. Give at least one, as in --maps ridge.")
    if options.way == QUERIES and all(MAPS[method].moves_target for method in options.maps):
        raise InputError(
            "A map into a shared space rewrites the index too, so it cannot serve --way queries. "
            "Add ridge to --maps, or leave --way out."
        )


def _fitting_order(collection: Collection, sides: Sequence[Side], seed: int) -> tuple[Array, Array]:
    """The documents that a scored map may see, shuffled, and each document's group of repeats.

    They hold one document of each group, and none that repeats a query.
    """
    documents, queries = collection.documents, collection.queries
    texts = pd.concat([documents["text"], queries["text"]])
    by_text = repeat_groups(texts=[texts])
    is_free = ~np.isin(by_text[: len(documents)], by_text[len(documents) :])
    is_free[queries["itself"][queries["itself"] >= 0]] = False
    is_free &= documents["is_drawn"].to_numpy()
    vectors = [side.documents.vectors for side in sides]
    groups = repeat_groups(groups=by_text[: len(documents)], vectors=vectors)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(is_free))
    return shuffled[~pd.Series(groups[shuffled]).duplicated().to_numpy()], groups


def _pair_count(options: RetrievalOptions, free: int) -> int:
    """A sample is there to foretell the exported map, so its maps see as much as they can."""
    most = int(_MOST_SEEN * free)
    pairs = options.pairs or (most if options.sample else min(DEFAULT_PAIRS, free // 2))
    if min(pairs, most) < FEWEST_PAIRS:
        raise InputError(
            f"Only {free} documents differ from each other and from every query, which is too few "
            "to fit a map and to score it. Give more documents."
        )
    if pairs > most:
        warn(
            f"--pairs asks for {pairs:,} documents. The scored maps saw {most:,}, so that the rest "
            "could be held out."
        )
    return min(pairs, most)


def _scored(
    collection: Collection, sides: Sequence[Side], scorer: Scorer, migrations: Sequence[Migration]
) -> list[Scored]:
    """The models, the maps, and last the baselines."""

    def blank(side: Side) -> Result:
        on_dev = scorer.ndcg(dense(side, side), scorer.dev)
        return Result(side.name, "native", {}, side.name, side.name, dev_score=on_dev)

    by_newest = dense(sides[-1], sides[-1])
    newest, natives = scorer.scored(blank(sides[-1]), by_newest), {}
    for side in sides[:-1]:
        whole = Dense.of(UnitRows(side.queries.vectors), side.whole) if side.whole else None
        reranker = Reranker(by_newest, whole)
        natives[side.name] = scorer.scored(blank(side), dense(side, side), newest.ranking, reranker)
    natives[sides[-1].name] = newest
    scored = list(natives.values())
    for migration in migrations:
        scored += migration.results(natives[migration.new.name].ranking)
    if collection.contents.has_text:
        bm25 = Result("BM25", "baseline", {}, method="BM25")
        scored.append(scorer.scored(bm25, Lexical(collection), newest.ranking))
    return sorted(scored, key=lambda one: one.result.kind == "baseline")


def _study(
    options: RetrievalOptions,
    collection: Collection,
    sides: Sequence[Side],
    migrations: Sequence[Migration],
    scored: Sequence[Scored],
) -> Study:
    """All but the advice."""
    scorer, pairs, order = migrations[0].scorer, migrations[0].pairs, migrations[0].order
    paired = np.flatnonzero(collection.documents["is_drawn"])
    if not options.sample:
        paired = np.union1d(sample(paired, MOST_PAIRED, options.seed), order[:pairs])
    spaces, tables = item_tables(collection, sides, scorer, order[:pairs], paired, scored)
    tables |= result_tables(collection, scorer, scored)
    learning = pd.concat([migration.learning() for migration in migrations], ignore_index=True)
    transition = pd.concat([migration.transition() for migration in migrations], ignore_index=True)
    tables |= Learning(learning).stored() | Transition(transition).stored()
    counts = {"whole index": len(collection.whole.documents)} if collection.whole else {}
    counts |= {"documents": len(collection.documents), "queries": len(scorer.test)}
    counts |= {"dev queries": len(scorer.dev), "pairs": pairs}
    counts["exported pairs"] = int(tables["items"][PAIRED].sum())
    is_judged, is_sample = collection.judgements is not None, collection.whole is not None
    setting = Setting(pairs, is_judged, options.way, options.rerank, options.cutoff, is_sample)
    marks = {f"tuned on {sides[0].name}": [float(scored[0].result.threshold or 0)]}
    return Study(
        task="retrieval",
        title=collection.contents.title,
        headline=NDCG,
        metrics=METRICS,
        counts=counts,
        results=[one.result for one in scored],
        embeddings=spaces,
        maps={c.name: _record(c, options.compact) for m in migrations for c in m.candidates},
        tables=tables,
        extras=setting.stored(),
        credits=list(collection.contents.credits),
        presentation=Presentation(
            slider=Slider("Cosine cut-off", cutoffs.SCORES, cutoffs.SCORES, marks=marks),
            colour_by=["category", "role"] if "category" in tables["items"] else ["role"],
            pairs_note=cutoffs.NOTE,
            finding_leads=True,
        ),
    )


def _record(candidate: Candidate, compact: bool) -> MapRecord:
    folded = candidate.folded
    source, target = folded.recipe.ends(folded.old.name, folded.new.name)
    record = MapRecord.of(source, target, folded.maps[0], compact)
    return replace(record, purpose=folded.recipe.way, final_items=PAIRED)


def _add_advice(
    study: Study, collection: Collection, migration: Migration, scored: Sequence[Scored]
) -> None:
    """Dev chooses the map and what to re-rank. The test queries then say whether either will do."""
    old, new, scorer = migration.old, migration.new, migration.scorer
    asked = Setting.of(study).converts
    best = (migration.by_way[asked] if asked else migration.candidates)[0]
    study.primary = Winner(best.name, ON_DEV)
    on_dev = {
        name: scorer.reranked_on_dev(system, dense(new, new))
        for name, system in ((old.name, dense(old, old)), (best.name, best.system))
    }
    named = {one.result.name: one for one in scored}
    parts = part_table(
        old.documents.vectors,
        shortened(collection.documents["text"]),
        scorer,
        named[old.name],
        named[new.name],
        [named[candidate.name] for candidate in migration.candidates],
        migration.seed,
    )
    study.tables |= Parts(parts).stored()
    if not collection.has_stand_ins:
        study.tables |= _hit_counts(study, migration, best).stored()
    advice = advise(study, sorted(on_dev, key=lambda name: -on_dev[name]))
    study.finding, study.reported = advice.sentence, {"advice": advice.reported()}
    study.maps = {n: replace(m, verdict=verdict(advice, n)) for n, m in study.maps.items()}


def _hit_counts(study: Study, migration: Migration, best: Candidate) -> HitCounts:
    """They come from the map that is exported, over as much of the index as the old model has."""
    old, new = migration.old, migration.new
    index = old.whole or UnitRows(old.documents.vectors)
    with within(notes=[]):
        exported = study.map(best.name)
    shard = best.folded.recipe.shard(exported, new.queries.vectors, index, np.arange(len(index)))
    systems = {old.name: Dense.of(UnitRows(old.queries.vectors), index), best.name: Dense([shard])}
    if new.whole or not old.whole:
        documents = new.whole or UnitRows(new.documents.vectors)
        systems[new.name] = Dense.of(UnitRows(new.queries.vectors), documents)
    queries = sample(migration.scorer.test, cutoffs.MOST_QUERIES, migration.seed)
    tables = [cutoffs.hit_counts(s, queries).assign(result=name) for name, s in systems.items()]
    return HitCounts(pd.concat(tables, ignore_index=True))
