"""The coreference task, from a corpus to a study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import Context, track, warn
from linmap_core.encoders import parse_model, resolve_device
from linmap_core.errors import InputError
from linmap_core.inputs.join import given_vectors
from linmap_core.inputs.vectors import check_varied
from linmap_core.maps import fit_all_pairs
from linmap_core.spaces import Array, Embeddings, by_name, mapped_name
from linmap_core.study import MapRecord, Study
from linmap_core.tasks.coref import CONLL, roles, using
from linmap_core.tasks.coref.clustering.linkage import Clustering
from linmap_core.tasks.coref.corpus import Corpus
from linmap_core.tasks.coref.finding import display, finding
from linmap_core.tasks.coref.links import store_opening_links
from linmap_core.tasks.coref.mentions import mention_table
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.passages import MentionPassages, in_sentences
from linmap_core.tasks.coref.read.articles import read_articles
from linmap_core.tasks.coref.read.corpora import overlap_of, read_corpus
from linmap_core.tasks.coref.results import Results
from linmap_core.tasks.coref.scoring.evaluator import Evaluator
from linmap_core.tasks.coref.training.trained import (
    PAIR_WEIGHTS,
    check_learnable,
    combined,
    inherit,
    train,
)
from linmap_core.tasks.coref.views import Documents, Mentions, Method, OwnColumns

# Below this, the search takes less time than starting a GPU does.
_MENTIONS_WORTH_A_GPU = 5000


def run(options: CorefOptions, context: Context) -> Study:
    """Cluster the mentions of one type in every native, mapped and mixed space, and score them."""
    earlier = using.study_to_use(options) if options.using else None
    data, deal = str(options.data or ""), not earlier and options.rules.holds_out
    if earlier and (articles := read_articles(data, options.columns or {})):
        from linmap_core.tasks.coref.tagging.pipeline import study_of_articles

        return study_of_articles(articles, options, earlier, study_of)
    corpus = read_corpus(data, columns=options.columns, seed=context.seed, deal=deal)
    if options.find_mentions:
        from linmap_core.tasks.coref.tagging.pipeline import study_with_found_mentions

        return study_with_found_mentions(corpus, options, earlier, study_of)
    if options.tagger_model:
        raise InputError("--tagger-model is for --find-mentions. Add that, or leave it out.")
    return study_of(corpus, options, earlier)


def study_of(corpus: Corpus, options: CorefOptions, earlier: Study | None = None) -> Study:
    """With an `earlier` study, its method is applied, and nothing is fitted or tuned."""
    options = using.options_of(earlier, options) if earlier else options
    options = replace(options, **options.settled())
    kind, chosen = roles.of_one_type(corpus, options)
    items = mention_table(corpus, chosen, options.language)
    texts = {doc_id: corpus.documents[doc_id].text for doc_id in items["doc_id"].unique()}
    if earlier:
        items = roles.with_scored(using.without_seen(earlier, items, texts), options)
    else:
        items = roles.with_scored(items, options)
        check_learnable(options, items)
        if options.rules.holds_out and (overlap := overlap_of(corpus, chosen)):
            warn(overlap)

    def stored(space: Embeddings) -> Embeddings:
        return space.halved() if options.compact else space

    passages = MentionPassages(corpus, chosen, in_sentences(items, chosen))
    frozen = by_name(_frozen_spaces(passages, options))
    frozen = using.in_its_spaces(earlier, frozen) if earlier else frozen
    frozen = {name: stored(space) for name, space in frozen.items()}
    inputs = list(frozen.values())
    trained = inherit(earlier, options) if earlier else train(options, corpus, items, inputs)
    tuned, derived = [], []
    if folder := trained.folders.get("bi-encoder"):
        model = f"Tuned {parse_model(str(options.base_model)).name}={folder}"
        tuned = [stored(passages.encode(model, "sentence"))]
    if trained.linear:
        derived = [stored(trained.mapped(inputs))]
        derived += [stored(combined(derived + tuned))] if tuned else []
    natives = by_name(inputs + tuned)

    rows = np.zeros(0, int) if earlier else _map_rows(items, options, len(natives))
    fitted = using.maps_of(earlier, options) if earlier else {}
    if len(rows):
        groups = items["group"].to_numpy()[rows]
        fitted = fit_all_pairs(
            natives, rows, options.maps, tuned=options.rules.tunes, groups=groups
        )
    if fitted:
        items["mapped"] = roles.mapped_half(items, options.seed)
    neighbours = Method.read(earlier.extras).neighbours if earlier else None
    if options.group_documents:
        from linmap_core.tasks.coref.clustering.document_groups import mention_groups

        found = mention_groups(items, texts, neighbours, options.singletons)
        items["document_group"], neighbours = found

    evaluator = Evaluator(items, options, earlier)
    results = Results(evaluator, _clusterings(items, options))
    results.add_baselines()
    for name in track("Clustering", list(natives)):
        results.add_space(name, "native" if name in frozen else "learned", natives[name])
    for cell in track("Clustering mapped spaces", list(fitted)):
        results.add_map(cell, fitted[cell], [natives[end] for end in cell[:2]], rows)
    for space in derived:
        results.add_space(space.space.name, "learned", space, has_cell=False)
    if folder := trained.folders.get("cross-encoder"):
        results.add_cross_encoder(str(folder), passages.sentences, (tuned + derived)[-1])
    arrays = trained.linear | ({using.SEEN: using.seen_sentences(earlier)} if earlier else {})
    if "pair-scorer" in (options.learn or ()):
        from linmap_core.tasks.coref.training.pair_scorer import PairScorer

        scorer = PairScorer(items, texts, [space.vectors for space in inputs])
        arrays[PAIR_WEIGHTS] = results.add_pair_scorer(scorer, next(iter(frozen)))

    documents = [(doc_id, texts[doc_id]) for doc_id in items["doc_id"][items["scored"]].unique()]
    tables = [Mentions(items), Documents(pd.DataFrame(documents, columns=Documents.columns))]
    if corpus.own_columns is not None and corpus.own_columns.shape[1]:
        own = corpus.own_columns.iloc[[mention.row for mention in chosen]]
        tables.append(OwnColumns(own.reset_index(drop=True).astype("str")))
    # Names only: a study that is sent on holds no path of its author's.
    names = {learner: folder.name for learner, folder in trained.folders.items()}
    method = Method(options.settled(), kind, list(frozen), names, neighbours)
    # Without its weights a map is fitted again on the train items, which only held-out runs have.
    refits = options.compact and options.rules.holds_out and not earlier
    study = Study(
        task="coref",
        title=f"{corpus.title}, {roles.MENTION_TYPES[kind]}" if kind else corpus.title,
        headline=CONLL,
        settings={} if earlier or not options.models else {"models": options.models},
        counts=roles.counts_of(corpus, chosen, items),
        labels=roles.count_labels(items),
        results=sorted(evaluator.results, key=lambda result: bool(result.facts.applies_to)),
        embeddings=by_name([*natives.values(), *derived]),
        maps={mapped_name(*cell): MapRecord.of(*cell[:2], m, refits) for cell, m in fitted.items()},
        tables={view.key: view.frame for view in tables + evaluator.tables()},
        arrays=arrays,
        extras=display(evaluator).stored() | vars(method),
        credits=[corpus.credit] if corpus.credit else [],
    )
    store_opening_links(study)
    return replace(study, finding=finding(study))


def _frozen_spaces(passages: MentionPassages, options: CorefOptions) -> list[Embeddings]:
    corpus, rows, spaces = passages.corpus, [mention.row for mention in passages.chosen], []
    texts = corpus.row_texts()
    for given in given_vectors(options.vectors or {}, len(texts), texts, options.columns):
        kept = given.vectors if rows == list(range(len(given))) else given.vectors[rows]
        spaces.append(replace(given, vectors=np.asarray(kept, np.float32)))
    if spaces and corpus.order:
        warn(f"The rows of --vectors were matched to the mentions {corpus.order}.")
    for model in options.models or ():
        spaces.append(passages.encode(model, options.context, options.rules.marks_mentions))
    for own in spaces:
        name, pooling = own.space.name, own.space.pooling
        if pooling in ("first", "mean"):
            warn(f"With {pooling} pooling, {name} gives a text's mentions one vector.")
        check_varied(name, own.vectors)
    return spaces


def _map_rows(items: pd.DataFrame, options: CorefOptions, spaces: int) -> Array:
    """The items that maps are fitted on."""
    rows = np.flatnonzero(items["split"] == "train" if options.rules.holds_out else items["scored"])
    if spaces > 1 and len(rows) < 2:
        warn("There are no training mentions, so no map was fitted.")
    return rows if len(rows) > 1 else rows[:0]


def _clusterings(items: pd.DataFrame, options: CorefOptions) -> dict[str, Clustering]:
    """The thesis's way, and then the one that the options ask for, if that is another."""
    is_large = items["scored"].sum() >= _MENTIONS_WORTH_A_GPU
    thesis = Clustering(device=resolve_device(options.device) if is_large else "cpu")
    groups = items["document_group"].to_numpy() if options.group_documents else None
    own = Clustering(options.variant, options.linkage == "average", groups)
    return {"": thesis, options.variant: own if options.variant else thesis}
