import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.errors import InputError
from linmap_core.tasks.cognates.alignment import GAP, Coded, Costs, align
from linmap_core.tasks.cognates.distances import DISTANCES, cross_distances, nearest, pair_distances
from linmap_core.tasks.cognates.sounds import read_ipa, sound_table

SEGMENTS = st.sampled_from([s for s in sound_table().rows if read_ipa(s).segments == (s,)])
WORDS = st.lists(SEGMENTS | st.sampled_from("aiuktsɹ"), min_size=1, max_size=6).map("".join)
LISTS = st.lists(WORDS.filter(lambda word: not read_ipa(word).unknown), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def panphon():
    from panphon.distance import Distance

    distance = Distance()
    return lambda a, b: [getattr(distance, name)(a, b) for name in DISTANCES.values()]


@pytest.mark.slow
@given(LISTS, LISTS)
def test_all_six_equal_panphons(panphon, words, lexicon):
    words, lexicon = ([read_ipa(word).text for word in side] for side in (words, lexicon))
    expected = np.array([[panphon(a, b) for b in lexicon] for a in words])
    np.testing.assert_allclose(
        cross_distances(words, lexicon).transpose(1, 2, 0), expected, atol=1e-12
    )
    np.testing.assert_allclose(
        pair_distances(words, lexicon[:1] * len(words)), expected[:, 0], atol=1e-12
    )


def test_a_lexicon_of_several_blocks_keeps_its_order():
    rng = np.random.default_rng(0)
    lexicon = ["".join(rng.choice(list("ptkaiu"), rng.integers(3, 5))) for _ in range(700)]
    one_by_one = pair_distances(["pati"] * 700, lexicon)
    np.testing.assert_allclose(cross_distances(["pati"], lexicon)[:, 0].T, one_by_one)


def test_look_alikes_are_normalised():
    assert not pair_distances(["ga:n", "bʱat", "ˈʧa"], ["ɡaːn", "b̤at", "t͡ʃa"]).any()


@pytest.mark.parametrize("unreadable", ["কল", "", "ka7"])
def test_unreadable_words_are_reported_and_never_at_distance_zero(unreadable):
    with pytest.raises(InputError, match="PanPhon does not know"):
        pair_distances([unreadable], [unreadable])


def test_the_nearest_entry_is_never_a_barred_one():
    found = nearest(["kata"] * 3, ["kata", "mulini", "kada"], [[], [0], [0, 1, 2]])
    assert found.tolist() == [[0] * 6, [2] * 6, [-1] * 6]


@given(st.text("abc", max_size=6), st.text("abc", max_size=6))
def test_an_alignment_spells_both_words_and_costs_what_it_says(a, b):
    first, second = Coded.of([a, "abc"]), Coded.of([b, "abc"])
    totals, columns = align(first, second, Costs(1 - np.eye(3), np.ones(3), np.ones(3)))
    own = columns[columns[:, 0] == 0]
    assert ["".join("abc"[n] for n in own[:, side] if n != GAP) for side in (1, 2)] == [a, b]
    assert totals.tolist() == [(own[:, 1] != own[:, 2]).sum(), 0]
