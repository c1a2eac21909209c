"""From a corpus to a study: fit a method or take an earlier one, then score it and assemble."""

from dataclasses import dataclass, replace
from itertools import permutations

import pandas as pd

from linmap_core import kernels
from linmap_core.context import track
from linmap_core.encoders import parse_model, resolve_device
from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.spaces import Array, Embeddings, by_name
from linmap_core.study import MapRecord, Study
from linmap_core.study.records import Presentation, Slider
from linmap_core.study.views import TableView
from linmap_core.tasks.coref import CONLL, METRICS, NO_MAP, PARTS, mapping, using
from linmap_core.tasks.coref.clustering.linkage import Clustering
from linmap_core.tasks.coref.corpus import Corpus
from linmap_core.tasks.coref.mapping import FittedMap
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.read.corpora import overlap_of
from linmap_core.tasks.coref.results import Results
from linmap_core.tasks.coref.run_data import RunData
from linmap_core.tasks.coref.scoring.evaluator import PAIRS_NOTE, Evaluator
from linmap_core.tasks.coref.scoring.thresholds import (
    THESIS_THRESHOLDS,
    InheritedThresholds,
    Thresholds,
    TunedThresholds,
)
from linmap_core.tasks.coref.stored_corpus import store_corpus
from linmap_core.tasks.coref.training.trained import (
    Trained,
    check_learnable,
    combined,
    train,
    with_pair_scorer,
)
from linmap_core.tasks.coref.views import Documents, Mentions, Method, UserColumns

# Below this, the search takes less time than starting a GPU does.
_MENTIONS_WORTH_A_GPU = 5000


@dataclass(frozen=True, eq=False)
class Spaces:
    """The mentions' vectors, by the space's name.

    frozen: from the given models and files.
    tuned: from the bi-encoder, if one was trained.
    derived: made from those, by the learned map.
    models: the model behind each frozen or tuned space that has one.
    """

    frozen: dict[str, Embeddings]
    tuned: dict[str, Embeddings]
    derived: dict[str, Embeddings]
    models: dict[str, str]

    @property
    def natives(self) -> dict[str, Embeddings]:
        """Those between which maps are fitted."""
        return by_name([*self.frozen.values(), *self.tuned.values()])


@dataclass(frozen=True, eq=False)
class FittedMethod:
    """All that a method takes from data.

    neighbours: that of the document groups, if any.
    has_no_map: whether spaces of one width are also mixed with no map, which needs a threshold.
    """

    trained: Trained
    maps: list[FittedMap]
    neighbours: int | None
    thresholds: Thresholds
    has_no_map: bool


def trained_study(corpus: Corpus, options: CorefOptions) -> Study:
    """Fit on the train mentions, tune on the dev mentions, and score the test mentions."""
    options = replace(options, **options.settled())
    data = RunData.of(corpus, options).with_scored()
    check_learnable(data)
    frozen = data.frozen_spaces()
    neighbours = data.group_documents(None)
    trained = train(data, list(frozen.values()))
    spaces = _spaces(data, frozen, trained)
    trained = with_pair_scorer(trained, data, list(spaces.natives.values()))
    maps = mapping.fit_maps(data, spaces.natives, spaces.models)
    thresholds = TunedThresholds(data.items, options)
    fitted = FittedMethod(trained, maps, neighbours, thresholds, has_no_map=options.rules.holds_out)
    study = _assembled(data, spaces, fitted)
    store_corpus(corpus, study)
    if options.models:
        study.settings["models"] = options.models
    if options.rules.holds_out:
        study.overlap = overlap_of(corpus, data.mentions)
    return study


def applied_study(corpus: Corpus, options: CorefOptions, earlier: Study) -> Study:
    """Score the `earlier` study's method on this corpus. Nothing is fitted or tuned."""
    options = using.options_of(earlier, options)
    data = RunData.of(corpus, options)
    data = replace(data, items=using.without_seen(earlier, data.items, data.texts)).with_scored()
    frozen = using.in_its_spaces(earlier, data.frozen_spaces())
    neighbours = data.group_documents(Method.read(earlier.extras).neighbours)
    trained = Trained.of(earlier, options)
    maps = using.maps_of(earlier, options)
    thresholds = InheritedThresholds(earlier, options.threshold)
    has_no_map = any(result.method == NO_MAP for result in earlier.results)
    fitted = FittedMethod(trained, maps, neighbours, thresholds, has_no_map)
    study = _assembled(data, _spaces(data, frozen, trained), fitted)
    study.arrays[using.SEEN] = using.seen_sentences(earlier)
    return study


def _spaces(data: RunData, frozen: dict[str, Embeddings], trained: Trained) -> Spaces:
    tuned, derived, models = [], [], list(data.options.models or ())
    if folder := trained.folders.get("bi-encoder"):
        model = f"Tuned {parse_model(str(data.options.base_model)).name}={folder}"
        tuned.append(data.as_stored(data.encode(model, "sentence")))
        models.append(model)
    if trained.linear:
        derived.append(data.as_stored(trained.mapped(list(frozen.values()))))
    if tuned and derived:
        derived.append(data.as_stored(combined(derived + tuned)))
    # The spaces from given files come first, and have no model.
    names = [*frozen, *by_name(tuned)]
    named = dict(zip(names[len(names) - len(models) :], models, strict=True))
    return Spaces(frozen, by_name(tuned), by_name(derived), named)


def _scored(data: RunData, spaces: Spaces, fitted: FittedMethod) -> Evaluator:
    """Every baseline, space, map and learner, with its scores."""
    if fitted.maps:
        data.items["mapped"] = mapping.mapped_half(data.items, data.options.seed)
    evaluator = Evaluator(data.items, data.options, fitted.thresholds)
    results, natives = Results(evaluator, _clusterings(data)), spaces.natives
    # Each map and each draw of its control sweeps the dev mentions, about once for each of them.
    kernels.expect(len(fitted.maps) * CONTROL_DRAWS * len(fitted.thresholds.rows) ** 2)
    results.add_baselines()
    for name in track("Clustering", list(natives)):
        results.add_space(natives[name], "native" if name in spaces.frozen else "learned")
    for one in track("Clustering mapped spaces", fitted.maps):
        results.add_map(one, natives[one.source], natives[one.target])
    if fitted.maps and fitted.has_no_map and evaluator.gold is not None:
        for source, target in permutations(natives.values(), 2):
            if source.shape[1] == target.shape[1]:
                results.add_no_map(source, target)
    for space in spaces.derived.values():
        results.add_space(space, "learned", has_cell=False)
    if folder := fitted.trained.folders.get("cross-encoder"):
        strongest = [*spaces.tuned.values(), *spaces.derived.values()][-1]
        results.add_cross_encoder(str(folder), data.sentences, strongest)
    if (weights := fitted.trained.pair_weights) is not None:
        results.add_pair_scorer(list(natives.values()), data.texts, weights)
    return evaluator


def _clusterings(data: RunData) -> list[Clustering]:
    """The thesis's way, and then the one that the options ask for, if that is another."""
    options, is_large = data.options, data.items["scored"].sum() >= _MENTIONS_WORTH_A_GPU
    thesis = Clustering(device=resolve_device(options.device) if is_large else "cpu")
    if not options.variant:
        return [thesis]
    groups: Array | None = None
    if options.group_documents:
        groups = data.items["document_group"].to_numpy()
    return [thesis, Clustering(options.variant, options.linkage == "average", groups)]


def _assembled(data: RunData, spaces: Spaces, fitted: FittedMethod) -> Study:
    evaluator, options = _scored(data, spaces, fitted), data.options
    # Names only: a study that is sent on holds no path of its author's.
    folders = {learner: folder.name for learner, folder in fitted.trained.folders.items()}
    method = Method(options.settled(), data.type, list(spaces.frozen), folders, fitted.neighbours)
    study = Study(
        task="coref",
        title=data.title,
        headline=CONLL,
        counts=data.counts(),
        labels=data.count_labels(),
        results=sorted(evaluator.results, key=lambda result: bool(result.applies_to)),
        embeddings=by_name([*spaces.natives.values(), *spaces.derived.values()]),
        maps={
            one.name: MapRecord.of(one.source, one.target, one.map, one.is_left_out)
            for one in fitted.maps
        },
        tables={view.key: view.frame for view in _input_tables(data) + evaluator.tables()},
        arrays=fitted.trained.arrays(),
        extras=dict(vars(method)),
        credits=[data.corpus.credit] if data.corpus.credit else [],
        metrics=METRICS,
        dev_basis=fitted.thresholds.basis,
    )
    study.primary = study.winner("learned", "native") or study.winner("baseline")
    study.presentation = _presentation(study)
    study.finding = _finding(study)
    return study


def _input_tables(data: RunData) -> list[TableView]:
    scored = data.items["doc_id"][data.items["scored"]].unique()
    documents = pd.DataFrame({"doc_id": scored, "text": [data.texts[d] for d in scored]})
    tables = [Mentions(data.items), Documents(documents)]
    given = data.corpus.user_columns
    if given is not None and given.shape[1]:
        rows = given.iloc[[mention.row for mention in data.mentions]]
        tables.append(UserColumns(rows.reset_index(drop=True).astype("str")))
    return tables


def _presentation(study: Study) -> Presentation:
    """With no gold clusters, pages open on the clusters that the predictions hold."""
    curves = columns = ["clusters"]
    opening = None
    if Mentions.of(study).has_gold:
        curves = ["muc_f1", "b3_f1", CONLL]
        columns = [*(f"{key}_{part}" for key in ("muc", "b3") for part in PARTS), CONLL, "clusters"]
        opening = study.winner("mapped")
    marks = {"thesis": list(THESIS_THRESHOLDS)}
    return Presentation(
        opening=opening.name if opening else "",
        slider=Slider("Cosine threshold", curves, columns, marks=marks, strict=True),
        pairs_note=PAIRS_NOTE,
    )


def _finding(study: Study) -> str:
    """What survives the leading map, and then how the leading unmapped method does."""
    unmapped, shown = study.leader("learned", "native"), study.metric().shown
    if not Mentions.of(study).has_gold:
        sentences = [f"The {study.counts['mentions']:,} mentions have no gold clusters to score."]
        if unmapped:
            sentences += [f"{unmapped.name} puts them in {unmapped.counts['clusters']:,} clusters."]
        return " ".join(sentences)
    if unmapped is None:
        best = max(study.results, key=lambda result: result.scores[CONLL])
        return f"The best baseline, {best.name}, has {shown(best.scores[CONLL])} CoNLL F1."
    sentences = []
    if mixed := study.leader("mapped"):
        cell = mixed.target, mixed.target, mixed.variant
        native = next(r for r in study.results if (r.source, r.target, r.variant) == cell)
        sentences += [
            f"With half the mentions from each model, {study.winner('mapped')} reaches "
            f"{shown(mixed.scores[CONLL])} CoNLL F1, against {shown(native.scores[CONLL])} for "
            f"{mixed.target} alone.",
            study.against_baselines(mixed),
            study.against_control(mixed),
        ]
    sentences += [
        f"Unmapped, {study.primary} reaches {shown(unmapped.scores[CONLL])} CoNLL F1.",
        study.against_baselines(unmapped),
    ]
    return " ".join(filter(None, sentences))
