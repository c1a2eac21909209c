"""The six phonetic distances, word list × lexicon, beside PanPhon's in the same run."""

import time
from dataclasses import dataclass

import numpy as np

from linmap_core.cognates.distances import DISTANCES, cross_distances
from linmap_core.cognates.lexicons import choose_lexicons
from linmap_core.cognates.readers import read_word_list
from linmap_core.cognates.sounds import read_ipa


@dataclass(frozen=True)
class Timing:
    """Rates are in pairs a second, for all six distances."""

    pairs: int
    ours: float
    peer: float
    largest_difference: float

    @property
    def ratio(self) -> float:
        return self.ours / self.peer


def measure(sample: int = 1500) -> Timing:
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
    if difference > 1e-12:
        raise AssertionError(f"The distances differ from PanPhon's by up to {difference}.")
    return Timing(ours[0].size, ours[0].size / our_time, sample / peer_time, difference)


if __name__ == "__main__":
    timing = measure()
    print(
        f"{timing.pairs:,} pairs: {timing.ours:,.0f} a second against PanPhon's "
        f"{timing.peer:,.0f}, {timing.ratio:,.0f}×. Largest gap: {timing.largest_difference:.0e}."
    )
