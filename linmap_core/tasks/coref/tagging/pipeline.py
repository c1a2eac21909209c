"""From text to clusters: a study's method, run on the mentions that its tagger finds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import warn, within
from linmap_core.errors import InputError
from linmap_core.evaluation.resampling import Resamples
from linmap_core.spaces import Array
from linmap_core.study import Result, Selection, Study
from linmap_core.tasks.coref import CONLL, MENTION_F1
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.mentions import lemma_of, stories
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.read.articles import Articles
from linmap_core.tasks.coref.scoring.metrics import conll_draws, score_labels
from linmap_core.tasks.coref.studies import applied_study, trained_study
from linmap_core.tasks.coref.tagging.finders import Finders
from linmap_core.tasks.coref.tagging.spans import sentences_of
from linmap_core.tasks.coref.views import FoundMentions, Mentions, Method, predicted_clusters

FOUND, BASELINE = "found mentions", "seen-lemmas"


def study_of_articles(articles: Articles, options: CorefOptions, earlier: Study) -> Study:
    """The articles' mentions, found and clustered as the `earlier` study does it."""
    _refuse_vectors(options)
    finders, tuned_for = Finders.of(earlier, options), Method.read(earlier.extras).mentions
    if tuned_for and options.mentions not in (None, tuned_for):
        warn(f"The study's maps and thresholds were tuned on {tuned_for} mentions, not on these.")
    mentions = finders.by_tagger(sentences_of(articles.documents), options.mentions or tuned_for)
    if not mentions:
        raise InputError(
            f"{articles.title}: the study's tagger finds no mention in these texts. Check that "
            "they hold sentences in the language that it learned from."
        )
    ids = [mention.doc_id for mention in mentions]
    warn(f"{articles.title} marks no mentions, so the study's {finders.name} found them.")
    if empty := sorted(articles.documents.keys() - ids):
        warn(f"In {len(empty):,} article(s), no mention was found.", empty)
    given = None if articles.user_columns is None else articles.user_columns.loc[ids]
    corpus = Corpus(
        articles.title, articles.documents, mentions, given_splits=False, user_columns=given
    )
    study = finders.kept_in(applied_study(corpus, options, earlier))
    left_out = {"articles_with_no_mention": len(empty)} if empty else {}
    return replace(study, counts=study.counts | left_out, credits=earlier.credits)


def study_with_found_mentions(
    corpus: Corpus, options: CorefOptions, earlier: Study | None
) -> Study:
    """The study of the gold mentions, and its leader scored again on those that were found."""
    _check(corpus, options)
    finders = Finders.of(earlier, options) if earlier else None
    study = applied_study(corpus, options, earlier) if earlier else trained_study(corpus, options)
    leader = study.leader("learned", "native")
    if leader is None:
        raise InputError("--find-mentions needs a model to cluster with. Name one in --models.")
    finders, kind = finders or Finders.trained(corpus, options), Method.read(study.extras).mentions
    items = Mentions.of(study).frame
    unscored = set(items["doc_id"][~items["scored"]])
    tested = [m for m in corpus.mentions if m.split == "test" and m.doc_id not in unscored]
    sentences = sentences_of({m.doc_id: corpus.documents[m.doc_id] for m in tested})
    found, seen = finders.by_tagger(sentences, kind), finders.by_lemmas(sentences, kind)

    labels, groups = np.zeros(len(found), int), {}
    if len(found) > 1:
        with within(notes=[]):  # These would repeat the study's own.
            plain = Corpus(corpus.title, corpus.documents, found, given_splits=False)
            applied = applied_study(plain, options, earlier or study)
        labels = predicted_clusters(Selection.of(applied, leader.name, leader.threshold)).to_numpy()
        if "document_group" in (table := Mentions.of(applied).frame):
            groups = dict(zip(table["doc_id"], table["document_group"], strict=True))
    # The baseline has the document groups too, or they would count for the tagger.
    places = [(groups.get(m.doc_id), lemma_of(corpus.words(m), options.language)) for m in seen]
    system = leader.name.removesuffix(f" [{leader.variant}]")
    name = f"{system} [{', '.join(filter(None, [leader.variant, FOUND]))}]"
    systems = {name: (found, labels), BASELINE: (seen, pd.factorize(pd.Series(places))[0])}
    gold = [m for m in tested if m.type in (kind, "")]
    pipeline, baseline = _results(corpus, gold, systems, options)

    main = [MENTION_F1, "muc_f1", "b3_f1", "ceafe_f1", CONLL]
    study = replace(
        finders.kept_in(study),
        results=[*study.results, pipeline, baseline],
        counts=study.counts | {"found_mentions": len(found)},
        metrics=[replace(metric, main=metric.key in main) for metric in study.metrics],
    )
    study.tables |= _clusters_table(corpus, systems).stored()
    return replace(study, finding=f"{study.finding} {_finding(study, finders, pipeline, baseline)}")


def _refuse_vectors(options: CorefOptions) -> None:
    if options.vectors:
        raise InputError(
            "Mentions that are yet to be found have no rows in --vectors. Use a study of --models."
        )


def _check(corpus: Corpus, options: CorefOptions) -> None:
    _refuse_vectors(options)
    if not options.rules.holds_out:
        raise InputError("The paper protocol has no training split. Drop it, or --find-mentions.")
    if all(mention.cluster is None for mention in corpus.mentions):
        raise InputError(
            f"{corpus.title}: --find-mentions scores against gold clusters. Add a cluster column."
        )
    splits: dict[str, str] = {}
    for mention in corpus.mentions:
        if splits.setdefault(mention.doc_id, mention.split) != mention.split:
            raise InputError(
                f"{corpus.title}: the document {mention.doc_id!r} stands in two splits, and a "
                "tagger reads whole documents. Give each document one split."
            )


def _results(
    corpus: Corpus,
    gold: list[Mention],
    systems: dict[str, tuple[list[Mention], Array]],
    options: CorefOptions,
) -> list[Result]:
    """Scores the pipeline and the baseline on every span that they or the gold data have."""
    lists = [*(mentions for mentions, _ in systems.values()), gold]
    every = dict.fromkeys((m.doc_id, m.spans) for mentions in lists for m in mentions)

    def over_every(mentions: Sequence[Mention], labels: Array) -> Array:
        known = {(m.doc_id, m.spans): label for m, label in zip(mentions, labels, strict=True)}
        return np.array([known.get(place, -1) for place in every])

    truth = over_every(gold, pd.factorize(pd.Series([m.cluster for m in gold]))[0])
    places = pd.DataFrame({"doc_id": [doc_id for doc_id, _ in every]}).assign(
        topic=[corpus.documents[doc_id].topic for doc_id, _ in every],
        cluster=np.where(truth < 0, -1 - np.arange(len(truth)), truth),
    )
    resamples, results = Resamples(stories(places), "stories"), []
    for name, (mentions, labels) in systems.items():
        predicted, is_baseline = over_every(mentions, labels), name == BASELINE
        right, found, wanted = (
            (marks >= 0).astype(float) for marks in (np.minimum(truth, predicted), predicted, truth)
        )
        scores = score_labels(truth, predicted, options.singletons) | {
            "mention_p": right.sum() / max(found.sum(), 1),
            "mention_r": right.sum() / wanted.sum(),
            MENTION_F1: 2 * right.sum() / (found + wanted).sum(),
        }
        results.append(
            Result(
                name,
                "baseline" if is_baseline else "learned",
                {key: float(score) for key, score in scores.items()},
                draws=conll_draws(truth, predicted, resamples, options.singletons),
                method=BASELINE if is_baseline else "",
                applies_to=list(systems)[:1] if is_baseline else (),
                scored_on=FOUND,
                counts={"clusters": len(set(labels))},
                other_draws={
                    MENTION_F1: 2 * resamples.sums(right) / resamples.sums(found + wanted).clip(1)
                },
            )
        )
    return results


def _clusters_table(
    corpus: Corpus, systems: dict[str, tuple[list[Mention], Array]]
) -> FoundMentions:
    rows = [
        (name, mention.doc_id, *mention.spans[0], corpus.words(mention), label)
        for name, (mentions, labels) in systems.items()
        for mention, label in zip(mentions, labels, strict=True)
    ]
    return FoundMentions(pd.DataFrame(rows, columns=FoundMentions.columns))


def _finding(study: Study, finders: Finders, pipeline: Result, baseline: Result) -> str:
    def both(result: Result) -> list[str]:
        return [study.metric(key).shown(result.scores[key]) for key in (MENTION_F1, CONLL)]

    (spans, whole), rivals = both(pipeline), " and ".join(both(baseline))
    return (
        f"From plain text, a {finders.name} finds the mentions with {spans} F1, and their clusters "
        f"reach {whole} CoNLL F1, against {rivals} for the lemmas seen in training. "
        f"{study.against_baselines(pipeline)}"
    )
