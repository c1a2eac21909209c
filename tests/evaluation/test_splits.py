from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.errors import LinmapWarning
from linmap_core.evaluation.splits import (
    folds_by_group,
    leaked_rows,
    linked_groups,
    overlap_sentence,
    repeat_groups,
    split_by_group,
    stratified_folds,
)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60), st.integers(0, 99))
def test_no_group_straddles_and_as_many_splits_as_possible_are_filled(groups, seed):
    splits = split_by_group(groups, seed).tolist()
    assert len(set(zip(groups, splits, strict=True))) == len(set(groups))
    assert set(splits) == set(["test", "train", "dev"][: len(set(groups))])


def test_the_shares_hold_and_the_seed_decides():
    first, again, other = (split_by_group(range(200), seed).tolist() for seed in (1, 1, 2))
    assert Counter(first) == {"train": 120, "dev": 40, "test": 40}
    assert first == again != other


def test_too_few_groups_are_explained():
    with pytest.warns(LinmapWarning, match="no dev split"):
        split_by_group("aab")


def test_rows_that_share_either_key_are_linked():
    groups = linked_groups("aabbc", "xyyzw").tolist()
    assert len(set(groups[:4])) == 1
    assert groups[4] != groups[0]


def test_a_group_too_large_for_the_seed_to_move_is_explained():
    with pytest.warns(LinmapWarning, match="holds 90 of the 100 rows.*whatever the seed"):
        splits = split_by_group([0] * 90 + list(range(1, 11)))
    assert set(splits[:90]) == {"train"}


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=1), st.integers(0, 99))
def test_folds_keep_groups_whole_and_share_the_positives_out(rows, seed):
    groups, labels = map(np.array, zip(*rows, strict=True))
    folds = stratified_folds(groups, labels, 5, np.random.default_rng(seed))
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(folds, labels, 5)) <= np.bincount(groups, labels).max()


def test_groups_take_turns_and_a_lone_group_is_cut_by_row():
    assert folds_by_group(np.array(list("cabca")), 2).tolist() == [0, 0, 1, 0, 0]
    assert folds_by_group(np.zeros(4), 3).tolist() == [0, 1, 2, 0]


def test_texts_repeat_whatever_their_case_spacing_and_unicode_form():
    texts = [
        "Café au lait",
        "CAFE\u0301  AU\u00a0LAIT\n",
        "cafe au lait",
        "",
        " ",
        "Straße",
        "STRASSE",
    ]
    assert repeat_groups(texts=[texts]).tolist() == [0, 0, 1, 2, 3, 4, 4]


def test_repeats_chain_through_texts_vectors_and_given_groups():
    vectors = np.array([[1, 2], [0.0, 3], [-0.0, 3], [4, 5], [6, 7]])
    groups = repeat_groups(texts=["aabcd"], vectors=[vectors], groups="vwxxy")
    assert groups.tolist() == [0, 0, 0, 0, 1]


@given(st.lists(st.integers(0, 20), min_size=1, max_size=60), st.integers(0, 99))
def test_dealing_by_repeats_never_overlaps(values, seed):
    splits = split_by_group(repeat_groups(vectors=[np.array(values)[:, None]]), seed)
    assert overlap_sentence(splits, values) == ""


def test_overlap_counts_the_test_rows_that_were_seen():
    splits, groups = ["train", "dev", "test", "test", "test", "train"], "ababca"
    assert leaked_rows(splits, groups).tolist() == [False, False, True, True, False, False]
    assert "2 of 3 test rows" in overlap_sentence(splits, groups)
