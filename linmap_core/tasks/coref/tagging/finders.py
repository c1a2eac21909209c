"""The two ways to find mentions: the tagger, and a baseline that tags known lemmas."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from linmap_core.context import warn
from linmap_core.encoders import parse_model, stored_model
from linmap_core.errors import InputError
from linmap_core.study import Study
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.mentions import lemma_of
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.tagging.spans import (
    Candidates,
    Sentence,
    Span,
    are_nested,
    as_mentions,
    chosen,
    gold_spans,
    sentences_of,
    tuned_thresholds,
)
from linmap_core.tasks.coref.tagging.tagger import Tagger
from linmap_core.tasks.coref.training.weights import model_folder
from linmap_core.tasks.coref.views import Lexicon, Tagging

_WORRYING_SHARE_UNREACHED = 0.05


@dataclass(frozen=True, eq=False)
class Finders:
    """`lexicon` has the baseline's lemmas, and `tagging` the thresholds and settings of both."""

    tagger: Tagger
    lexicon: pd.DataFrame
    tagging: Tagging

    @classmethod
    def trained(cls, corpus: Corpus, options: CorefOptions) -> "Finders":
        """Both learn from the train split, and take their thresholds from dev."""
        train, marked = _annotated(corpus, "train")
        if not marked:
            raise InputError(
                f"{corpus.title}: has no mention in a train split that is whole words of one "
                "sentence, so no tagger can be trained. Check the split column and the offsets."
            )
        given = sum(1 for mention in corpus.mentions if mention.split == "train")
        if len(marked) < (1 - _WORRYING_SHARE_UNREACHED) * given:
            warn(
                f"The tagger learns from {len(marked):,} of {given:,} training mentions. The rest "
                "have a gap, cut a word or cross the end of a sentence."
            )
        model, nested = options.tagger_reads(), are_nested(marked)
        tagger = Tagger.trained(model, train, marked, model_folder(options), options.seed)
        lexicon = lexicon_of(train, marked, options.language)
        dev, gold = _annotated(corpus, "dev")
        if not gold:
            warn("With no dev mentions, the tagger's threshold is not tuned.")
        by_tagger, by_lemmas = (
            tuned_thresholds(candidates, gold, tagger.types, nested)
            for candidates in (
                tagger.candidates(dev),
                lemma_candidates(lexicon, dev, options.language),
            )
        )
        tagging = Tagging(
            model, tagger.encoder.identity, by_tagger, by_lemmas, nested, options.language
        )
        return cls(tagger, lexicon, tagging)

    @classmethod
    def of(cls, study: Study, options: CorefOptions) -> "Finders":
        """The tagger and the baseline of the study that `--using` names."""
        tagging = Tagging.read(study.extras)
        if not tagging.tagger_model:
            raise InputError(
                f"{options.using}: has no tagger, so it cannot find mentions. Make that study "
                "again with --find-mentions, or mark the mentions in start and end columns."
            )
        stored_model(tagging.tagger_model)
        return cls(Tagger.of(study), Lexicon.of(study).frame, tagging)

    def kept_in(self, study: Study) -> Study:
        """A copy of the study that holds the tagger and the baseline."""
        return replace(
            study,
            arrays=study.arrays | self.tagger.arrays(),
            tables=study.tables | Lexicon(self.lexicon).stored(),
            extras=study.extras | self.tagging.stored(),
        )

    @property
    def name(self) -> str:
        """What a sentence calls the tagger."""
        return f"tagger on {parse_model(self.tagging.tagger_model).name}"

    def by_tagger(self, sentences: Sequence[Sentence], kind: str) -> list[Mention]:
        """The mentions of one type that the tagger finds."""
        candidates = self.tagger.candidates(sentences)
        return self._mentions(sentences, candidates, self.tagging.tagger_thresholds, kind)

    def by_lemmas(self, sentences: Sequence[Sentence], kind: str) -> list[Mention]:
        """The mentions of one type that the baseline finds."""
        candidates = lemma_candidates(self.lexicon, sentences, self.tagging.lemma_language)
        return self._mentions(sentences, candidates, self.tagging.lemma_thresholds, kind)

    def _mentions(
        self,
        sentences: Sequence[Sentence],
        candidates: Candidates,
        thresholds: Mapping[str, float],
        kind: str,
    ) -> list[Mention]:
        # Mentions with no type are whatever the run calls them.
        if kind not in thresholds and "" not in thresholds:
            known = " and ".join(thresholds)
            raise InputError(f"The tagger has learned only {known} mentions. Check --mentions.")
        spans = chosen(candidates, thresholds, self.tagging.nested)
        wanted = kind if kind in thresholds else ""
        return as_mentions(sentences, (span for span in spans if span.type == wanted))


def _annotated(corpus: Corpus, split: str) -> tuple[list[Sentence], set[Span]]:
    mentions = [mention for mention in corpus.mentions if mention.split == split]
    sentences = sentences_of({m.doc_id: corpus.documents[m.doc_id] for m in mentions})
    return sentences, gold_spans(sentences, mentions)


def lexicon_of(sentences: Sequence[Sentence], gold: set[Span], language: str) -> pd.DataFrame:
    """Each mention's `lemma` and `type`, and the `share` of its occurrences that are mentions."""
    lemmas = _lemmas(sentences, language)
    marked = Counter((" ".join(lemmas[s.sentence][s.first : s.last + 1]), s.type) for s in gold)
    seen = Counter(phrase for phrase, _ in _occurrences(lemmas, {phrase for phrase, _ in marked}))
    rows = [(phrase, kind, count / seen[phrase]) for (phrase, kind), count in marked.items()]
    return pd.DataFrame(sorted(rows), columns=["lemma", "type", "share"])


def lemma_candidates(
    lexicon: pd.DataFrame, sentences: Sequence[Sentence], language: str
) -> Candidates:
    """Every occurrence of a lemma in the lexicon, scored by its share."""
    shares: dict[str, dict[str, float]] = {}
    for lemma, kind, share in lexicon.itertuples(index=False):
        shares.setdefault(lemma, {})[kind] = share
    return {
        Span(*place, kind): share
        for phrase, place in _occurrences(_lemmas(sentences, language), shares)
        for kind, share in shares[phrase].items()
    }


def _lemmas(sentences: Sequence[Sentence], language: str) -> list[list[str]]:
    lemma = cache(lambda word: lemma_of(word, language))
    return [list(map(lemma, sentence.words)) for sentence in sentences]


def _occurrences(
    lemmas: list[list[str]], phrases: Collection[str]
) -> Iterator[tuple[str, tuple[int, int, int]]]:
    longest = max(phrase.count(" ") for phrase in phrases) + 1
    for number, words in enumerate(lemmas):
        for first in range(len(words)):
            for last in range(first, min(first + longest, len(words))):
                if (phrase := " ".join(words[first : last + 1])) in phrases:
                    yield phrase, (number, first, last)
