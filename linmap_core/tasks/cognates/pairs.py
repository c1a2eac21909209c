"""From a word list to the pairs that are scored: both directions, with generated negatives."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from linmap_core.context import warn
from linmap_core.evaluation.splits import folded
from linmap_core.tasks.cognates.distances import nearest
from linmap_core.tasks.cognates.read.sources import Lexicons
from linmap_core.tasks.cognates.transcription.doubts import report_losses
from linmap_core.tasks.cognates.word_list import (
    COGNATE,
    HARD,
    RANDOM,
    CognatePair,
    Word,
    WordList,
)


@dataclass(frozen=True)
class _Row:
    direction: int
    first: Word
    second: Word
    pair_type: str
    group: Hashable
    split: str
    generated: bool = False


def build_pairs(word_list: WordList, lexicons: Lexicons | None, seed: int = 0) -> pd.DataFrame:
    """One row a pair. In direction 0 the first word is of the first language.

    Each listed pair appears in both directions. With `lexicons`, each cognate also gets hard
    negatives and a random partner from the other language.
    """
    listed = _distinct(word_list.pairs)
    families = _families(word_list.pairs)
    rows: list[_Row] = []
    group_of_words: dict[frozenset[str], Hashable] = {}
    for pair in listed:
        key = ("group", pair.groups[0]) if pair.groups else folded(pair.a.text)
        # A table may list a pair's reverse too, and both must land in one group.
        words = frozenset((folded(pair.a.text), folded(pair.b.text)))
        group = group_of_words.setdefault(words, families[key])
        rows.append(_Row(0, pair.a, pair.b, pair.pair_type, group, pair.split))
        rows.append(_Row(1, pair.b, pair.a, pair.pair_type, group, pair.split))
    if lexicons:
        rows += _negatives(rows, _known(listed, word_list), lexicons, np.random.default_rng(seed))
        warn(
            f"Hard negatives and randoms come from {lexicons.source} and are unchecked: some may "
            "be cognates that the list does not record."
        )
    for side, language in enumerate(word_list.languages):
        sounds = {word.text: word.ipa for word in word_list.words(side)}
        report_losses(sounds, language.mapping, f"{language.name} word(s)")
    numbers: dict[Hashable, int] = {}
    return pd.DataFrame(
        {"direction": row.direction, "pair_type": row.pair_type, "label": row.pair_type == COGNATE}
        | _cells("first", row.first)
        | _cells("second", row.second)
        | {"group": numbers.setdefault(row.group, len(numbers))}
        | {"split": row.split, "generated": row.generated}
        for row in rows
    )


def with_shuffled_labels(pairs: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A control in which nothing can be learned. A pair and its reverse keep one label."""
    keys = [frozenset(words) for words in zip(pairs["first"], pairs["second"], strict=True)]
    codes = pd.factorize(pd.Series(keys))[0]
    types = pairs["pair_type"].to_numpy()[np.unique(codes, return_index=True)[1]]
    shuffled = np.random.default_rng(seed).permutation(types)[codes]
    return pairs.assign(pair_type=shuffled, label=shuffled == COGNATE)


def _cells(place: str, word: Word) -> dict[str, str]:
    return {
        place: word.text,
        f"ipa_{place}": "".join(word.sounds),
        f"gloss_{place}": word.gloss,
        f"sentence_{place}": word.sentence,
    }


def _distinct(pairs: tuple[CognatePair, ...]) -> list[CognatePair]:
    """Each pair once. Of its repeats, a cognate is kept first, and then one of the test split."""
    repeated = defaultdict(list)
    for pair in pairs:
        repeated[pair.a.text, pair.b.text].append(pair)
    kept = [
        max(same, key=lambda pair: (pair.pair_type == COGNATE, pair.split == "test"))
        for same in repeated.values()
    ]
    if repeats := len(pairs) - len(kept):
        examples = (f"{a} ~ {b}" for (a, b), same in repeated.items() if len(same) > 1)
        warn(f"{repeats:,} pair(s) repeat another, and count once.", examples)
    return kept


def _families(pairs: tuple[CognatePair, ...]) -> DisjointSet:
    """Cognates join their words and groups. Negatives join nothing, or all would be one group."""
    families = DisjointSet()
    for pair in pairs:
        keys = [
            folded(pair.a.text),
            folded(pair.b.text),
            *(("group", name) for name in pair.groups),
        ]
        for key in keys:
            families.add(key)
            if pair.pair_type == COGNATE:
                families.merge(keys[0], key)
    return families


def _known(pairs: list[CognatePair], word_list: WordList) -> set[tuple[str, str]]:
    """Listed pairs, and the cognates of a word's cognates, as (a, b)."""
    known = {(pair.a.text, pair.b.text) for pair in word_list.pairs} | word_list.related
    kin = DisjointSet()
    for pair in pairs:
        if pair.pair_type == COGNATE:
            kin.add((0, pair.a.text))
            kin.add((1, pair.b.text))
            kin.merge((0, pair.a.text), (1, pair.b.text))
    for family in kin.subsets():
        known |= {(a, b) for s, a in family for t, b in family if (s, t) == (0, 1)}
    return known


def _negatives(
    listed: list[_Row], known: set[tuple[str, str]], lexicons: Lexicons, rng: np.random.Generator
) -> Iterator[_Row]:
    """For each cognate's first word, its nearest words that are not its kin, and a random one."""
    made = {frozenset((row.first.text, row.second.text)) for row in listed}
    for direction in (0, 1):
        cognates = [r for r in listed if r.direction == direction and r.pair_type == COGNATE]
        anchors = list({row.first.text: row for row in cognates}.values())
        lexicon = lexicons.words[1 - direction]
        places = {word.text: n for n, word in enumerate(lexicon)}
        partners = defaultdict(list)
        for pair in known:
            if pair[1 - direction] in places:
                partners[pair[direction]].append(places[pair[1 - direction]])
        barred = [partners[row.first.text] for row in anchors]
        sounds = ["".join(word.sounds) for word in lexicon]
        found = nearest(["".join(row.first.sounds) for row in anchors], sounds, barred)
        for row, hard, bar in zip(anchors, found.tolist(), barred, strict=True):
            used = set(bar + hard)
            draw = rng.choice(len(lexicon), min(len(lexicon), len(used) + 1), replace=False)
            free = [int(n) for n in draw if n not in used][:1]
            negatives = [(HARD, n) for n in hard if n >= 0] + [(RANDOM, n) for n in free]
            for kind, n in negatives:
                # The reverse of a negative would belong to another group, so it is a duplicate.
                key = frozenset((row.first.text, lexicon[n].text))
                if key not in made:
                    made.add(key)
                    yield _Row(direction, row.first, lexicon[n], kind, row.group, row.split, True)
