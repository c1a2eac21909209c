"""Ranking 10,000 Assamese words against 10,000 Bengali ones with the demo study's classifier.

Usage: python benchmarks/cognates_ranking.py
"""

import random
import time
import warnings

import numpy as np
import regex

from linmap_core.errors import LinmapWarning
from linmap_core.files import DEMO_STUDIES
from linmap_core.inputs.registry import data_folder
from linmap_core.study import open_study
from linmap_core.study.views import Items
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.ranking import SHORTLIST, rank_cognates, shortlists
from linmap_core.tasks.cognates.read.sources import read_word_list
from linmap_core.tasks.cognates.word_list import COGNATE

WORDS, TOP, SAMPLE = 10_000, 5, 50


def real_words(code: str, first: list[str]) -> list[str]:
    """`first`, then WikiPron's words and SIB-200's, and compounds of those if they are too few."""
    files = [*data_folder("wikipron").glob(f"{code}*"), *data_folder("sib200").glob(f"{code}*/*")]
    text = " ".join(path.read_text("utf-8") for path in sorted(files, reverse=True))
    words = list(dict.fromkeys(first + regex.findall(r"(?=\p{L})\p{Bengali}{2,}", text)))
    print(f"{code}: {min(len(words), WORDS):,} real words")
    pick = random.Random(0).choice
    return (words + [pick(words) + pick(words) for _ in range(WORDS)])[:WORDS]


def main() -> None:
    warnings.simplefilter("ignore", LinmapWarning)
    study = open_study(DEMO_STUDIES / "cognates.linmap")
    classifier, seen = PairClassifier.of(study), set(Items.of(study).frame["label"])
    listed = [(p.a.text, p.b.text) for p in read_word_list("iecor").pairs if p.pair_type == COGNATE]
    gold = [pair for pair in listed if seen.isdisjoint(pair)]
    texts = [real_words(code, [p[n] for p in gold]) for n, code in enumerate(("asm", "ben"))]

    start = time.process_time()
    a, b = (list(filter(None, WordReader(study, n).read(texts[n]))) for n in (0, 1))
    ranks = rank_cognates(classifier, a, b, TOP)
    print(f"{len(a):,} × {len(b):,} words: {time.process_time() - start:.0f} s of CPU")

    best, rows = ranks["b"].to_numpy().reshape(-1, TOP), [texts[0].index(p[0]) for p in gold]
    right = np.array([texts[1].index(pair[1]) for pair in gold])[:, None]
    near = np.vstack([n for _, n in shortlists(classifier, [a[n] for n in rows], b, SHORTLIST)])
    counts = [(found == right).sum() for found in (near, best[rows], best[rows, :1])]
    print(f"Of {len(gold)} new IE-CoR cognates, shortlisted, in the top {TOP}, first:", *counts)

    kept = []
    for row in random.Random(0).sample(range(len(a)), SAMPLE):
        every = classifier.probabilities(classifier.features(as_pairs([a[row]] * len(b), b)))
        kept.append(np.isin(np.argsort(-every, kind="stable")[:TOP], best[row]))
    first, five = np.mean(kept, axis=0)[0], np.mean(kept)
    print(f"Of judging every pair, for {SAMPLE} words: first {first:.1%}, top {TOP} {five:.1%}")


if __name__ == "__main__":
    main()
