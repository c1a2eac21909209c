"""Words, spans and the baseline that tags seen lemmas."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from linmap_core.tasks.coref.corpus import Document
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.coref.tagging.finders import lemma_candidates, lexicon_of
from linmap_core.tasks.coref.tagging.spans import (
    LONGEST_SENTENCE,
    Span,
    are_nested,
    as_mentions,
    chosen,
    gold_spans,
    sentences_of,
    tuned_thresholds,
)

SPANS = st.tuples(st.integers(0, 6), st.integers(0, 3)).map(lambda p: Span(0, p[0], sum(p), ""))


def words(text, annotated=None):
    return [" ".join(s.words) for s in sentences_of({"d": Document(text, "", annotated)})]


def test_typeset_and_tokenised_text_have_the_same_words():
    typeset = "Gov. Lee’s “ﬁrst” vote failed. It rained.\n* * *\nকুল 地震"
    tokenised = 'Gov. Lee \'s " first " vote failed .\nIt rained .\nকুল 地 震'
    assert words(typeset) == words(tokenised)
    assert words(typeset)[0] == 'Gov . Lee \' s " first " vote failed .'
    assert words("One fell.\nTwo rose.", ((10, 19),)) == ["Two rose ."]
    assert [len(s.split()) for s in words("a " * (LONGEST_SENTENCE + 1))] == [LONGEST_SENTENCE, 1]


@given(st.text("ab .\n“é\u200b!A", max_size=60))
def test_every_word_is_a_span_that_comes_back(text):
    sentences = sentences_of({"d": Document(text)})
    spans = {Span(n, i, i, "") for n, own in enumerate(sentences) for i in range(len(own.words))}
    mentions = as_mentions(sentences, spans)
    assert gold_spans(sentences, mentions) == spans
    assert sum(text[slice(*m.spans[0])].count("a") for m in mentions) == text.count("a")


@given(st.dictionaries(SPANS, st.floats(0, 1)), st.booleans())
def test_chosen_spans_never_cross_and_none_could_be_added(candidates, nested):
    def fit(one, other):
        a, b = (set(range(span.first, span.last + 1)) for span in (one, other))
        return a.isdisjoint(b) or (nested and (a <= b or b <= a))

    kept = chosen(candidates, {"": 0.5}, nested)
    assert all(fit(*pair) for pair in combinations(kept, 2))
    for span, score in candidates.items():
        beaten = any(not fit(span, k) and candidates[k] >= score for k in kept if k != span)
        assert (span in kept) == (score >= 0.5 and not beaten)
    assert nested or not are_nested(set(kept))


def test_the_baseline_tags_lemmas_that_were_usually_mentions():
    train = sentences_of({"d": Document("It was hit.\nIt was late.\nIt was dark.\nThey took off.")})
    gold = {Span(0, 1, 1, "event"), Span(0, 2, 2, "event"), Span(3, 1, 2, "event")}
    new = sentences_of({"n": Document("She is taking off, and hits it.")})
    candidates = lemma_candidates(lexicon_of(train, gold, "en"), new, "en")
    wanted = [Span(0, 2, 3, "event"), Span(0, 6, 6, "event")]
    assert candidates == {Span(0, 1, 1, "event"): 1 / 3} | dict.fromkeys(wanted, 1)
    assert (
        chosen(candidates, tuned_thresholds(candidates, set(wanted), ["event"], False), False)
        == wanted
    )


def test_ecbplus_is_read_in_its_validated_sentences_only(public_data):
    corpus = read_corpus("ecbplus")
    parts = {doc_id: document.annotated for doc_id, document in corpus.documents.items()}
    assert sum(map(len, parts.values())) == 1840
    for mention in corpus.mentions:
        assert any(low <= mention.spans[0][0] < high for low, high in parts[mention.doc_id])
    reached = gold_spans(sentences_of(corpus.documents), corpus.mentions)
    assert len(reached) > 0.99 * len(corpus.mentions) and not are_nested(reached)
