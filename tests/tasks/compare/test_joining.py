import numpy as np
import pandas as pd
import pytest

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.tasks.compare.joining import common_rows
from linmap_core.tasks.compare.texts import Texts

X = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
EN, DE = ([f"{language}{row}" for row in range(20)] for language in ("en", "de"))
TEXTS = Texts("t", pd.DataFrame({"text": EN}))
PAIRS = Texts("t", pd.DataFrame({"text": EN, "translation": DE}), languages=("en", "de"))


@pytest.fixture
def joined(tmp_path):
    """Joins frames through CSV files, and gives each one's joined vectors, and the notes."""

    def call(texts, **frames):
        for name, frame in frames.items():
            frame.to_csv(tmp_path / name)
        with within(notes=[]) as run:
            given = common_rows(texts, {name: tmp_path / name for name in frames}, False)[1]
        return [g.vectors[g.rows] for g in given.values()], " ".join(run.notes)

    return call


def test_a_few_words_in_other_rows_are_joined_by_word(joined):
    (found,), notes = joined(TEXTS, a=pd.DataFrame(X, EN[:5] + DE[5:])[::-1])
    np.testing.assert_array_equal(found, X[:5])
    assert "15 of 20 rows have no vector in a" in notes


def test_ids_beside_texts_are_paired_by_position_unless_they_disagree(joined):
    frame = pd.DataFrame(X, DE)
    (found,), notes = joined(TEXTS, a=frame)
    np.testing.assert_array_equal(found, X)
    assert "by position" in notes
    with pytest.raises(InputError, match="put them in one order"):
        joined(TEXTS, a=frame, b=frame[::-1])


@pytest.mark.parametrize("rows", [range(19, -1, -1), range(0, 20, 2)])
def test_row_numbers_that_were_sorted_or_filtered_are_ids(joined, rows):
    (a, b), _ = joined(None, a=pd.DataFrame(X), b=pd.DataFrame(X).iloc[rows])
    np.testing.assert_array_equal(a, X[rows])
    np.testing.assert_array_equal(b, X[rows])


def test_rows_numbered_from_0_and_from_1_line_up(joined):
    found, _ = joined(None, a=pd.DataFrame(X), b=pd.DataFrame(X, range(1, 21)))
    np.testing.assert_array_equal(found, [X, X])


@pytest.mark.parametrize("index", [None, EN])
def test_a_row_of_zeros_is_left_out_of_every_space(joined, index):
    holed = pd.DataFrame(np.r_[0 * X[:3], X[3:]], index)
    found, notes = joined(None, a=pd.DataFrame(X, index), b=holed)
    np.testing.assert_array_equal(found, [X[3:], X[3:]])
    assert "3 of 20 rows are all zeros in b" in notes


def test_each_language_is_looked_up_in_its_own_file(joined):
    english, german = pd.DataFrame(X, EN), pd.DataFrame(2 * X, DE)[::-1]
    np.testing.assert_array_equal(joined(PAIRS, a=german, b=english)[0], [2 * X, X])
    both = pd.concat([english, german])
    found, notes = joined(PAIRS, a=both, b=both)
    np.testing.assert_array_equal(found, [X, 2 * X])
    assert "b were looked up in the column 'de'" in notes
    np.testing.assert_array_equal(joined(PAIRS, de=both, en=both)[0], [2 * X, X])
