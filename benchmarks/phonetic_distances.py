"""The six phonetic distances, word list × lexicon, beside PanPhon's in the same run."""

import time

import numpy as np

from benchmarks.timing import Row, agree
from linmap_core.tasks.cognates.distances import DISTANCES, cross_distances
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.sounds import read_ipa


def measure(sample: int = 1500) -> Row:
    """The demo's Assamese words against WikiPron's Bengali. PanPhon is timed on a sample."""
    from panphon.distance import Distance

    word_list = read_word_list("demo")
    lexicon = choose_lexicons(word_list, ["wikipron"]).words[1]
    words, entries = (["".join(w.sounds) for w in side] for side in (word_list.words(0), lexicon))
    cross_distances(words[:2], entries[:2])
    # Both sides start with their tables loaded, and both pay for splitting words into segments.
    read_ipa.cache_clear()
    start = time.process_time()
    ours = cross_distances(words, entries)
    our_time = time.process_time() - start

    distance = Distance()
    methods = [getattr(distance, name) for name in DISTANCES.values()]
    rows, columns = np.random.default_rng(0).integers(ours.shape[1:], size=(sample, 2)).T
    start = time.process_time()
    theirs = [
        [m(words[i], entries[j]) for i, j in zip(rows, columns, strict=True)] for m in methods
    ]
    peer_time = time.process_time() - start
    difference = float(np.abs(ours[:, rows, columns] - theirs).max())
    pairs = ours[0].size
    return Row(
        f"Six phonetic distances, {pairs:,} pairs",
        "PanPhon",
        our_time,
        peer_time * pairs / sample,
        "1,000×",
        agree(difference < 1e-12, f"within {difference:.0e}"),
    )
