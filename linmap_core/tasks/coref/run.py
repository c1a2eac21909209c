"""`linmap coref`: reading the data, and choosing which kind of study it gets."""

from linmap_core.context import Context
from linmap_core.errors import InputError
from linmap_core.study import Study
from linmap_core.tasks.coref import using
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.read.articles import read_articles
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.coref.stored_corpus import corpus_in
from linmap_core.tasks.coref.studies import applied_study, trained_study
from linmap_core.tasks.coref.views import UserColumns


def run(options: CorefOptions, context: Context) -> Study:
    """Cluster the mentions of one type in every native, mapped and mixed space, and score them."""
    if extended := context.extended:
        study = trained_study(corpus_in(extended), options)
        if user_columns := UserColumns.find(extended):
            study.tables |= user_columns.stored()
        return study
    earlier = using.study_to_use(options) if options.using else None
    data = "" if options.data is None else options.data
    if earlier and (articles := read_articles(data, options.columns or {})):
        from linmap_core.tasks.coref.tagging.pipeline import study_of_articles

        return study_of_articles(articles, options, earlier)
    deal = not earlier and options.rules.holds_out
    corpus = read_corpus(data, columns=options.columns, seed=context.seed, deal=deal)
    if options.find_mentions:
        from linmap_core.tasks.coref.tagging.pipeline import study_with_found_mentions

        return study_with_found_mentions(corpus, options, earlier)
    if options.tagger_model:
        raise InputError("--tagger-model is for --find-mentions. Add that, or leave it out.")
    return applied_study(corpus, options, earlier) if earlier else trained_study(corpus, options)
