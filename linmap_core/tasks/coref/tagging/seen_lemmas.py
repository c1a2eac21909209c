"""The baseline: tag the lemmas that were mentions in training."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import pandas as pd

from linmap_core.tasks.coref.mentions import lemma_of
from linmap_core.tasks.coref.tagging.spans import Candidates, Sentence, Span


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
