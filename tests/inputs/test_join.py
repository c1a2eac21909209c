import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linmap_core.errors import InputError
from linmap_core.inputs.join import Rows, join
from linmap_core.inputs.vectors import load_vectors

X = np.random.default_rng(0).normal(size=(12, 4)).astype(np.float32)
IDS = [str(2**60 + n) for n in range(12)]
TEXTS = [f"text {n}" for n in range(12)]
ROWS = Rows("the data", 12, IDS, TEXTS)


def joined(rows, columns=None, order=slice(None, None, -1), **cells):
    frame = pd.DataFrame(cells | {"embedding": list(X)}).iloc[order]
    file = load_vectors(frame, columns=columns)
    (places,) = join(rows, [file])
    return np.where(places[:, None] < 0, np.nan, file.matrix[places])


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.permutations(range(12)), st.integers(2, 12), st.sampled_from([0, 1, 2**60]))
def test_any_order_and_any_part_is_joined_by_id(order, count, first):
    ids = [first + 5 * n % 12 for n in range(12)]
    rows = Rows("the data", 12, list(map(str, ids)), TEXTS)
    found = joined(rows, order=order[:count], id=ids, source=TEXTS[::-1])
    np.testing.assert_array_equal(found[order[:count]], X[order[:count]])
    assert np.isnan(found[order[count:]]).all()


def test_an_id_comes_before_a_text_and_a_text_before_position():
    np.testing.assert_array_equal(joined(ROWS, id=IDS, text=TEXTS[::-1]), X)
    np.testing.assert_array_equal(joined(ROWS, text=[f"\n{text}" for text in TEXTS]), X)


def test_the_only_other_column_holds_the_ids_and_of_several_one_must_be_named():
    np.testing.assert_array_equal(joined(ROWS, sku=IDS), X)
    with pytest.raises(InputError, match="'sku', 'rank' could hold the ids"):
        joined(ROWS, sku=IDS, rank=range(50, 62))
    np.testing.assert_array_equal(joined(ROWS, {"vector_id": "sku"}, sku=IDS, rank=range(12)), X)


def test_ids_are_never_passed_over_for_position():
    with pytest.raises(InputError, match="no word or id in common"):
        joined(ROWS, id=[f"d{n}" for n in range(12)])
    with pytest.raises(InputError, match="'article_no' could hold them"):
        joined(Rows("the data", 12, id_candidates=["article_no"]), id=IDS)


def test_pandas_index_is_not_taken_for_ids_that_count_from_1(tmp_path):
    pd.DataFrame(X).to_csv(tmp_path / "v.csv")
    rows = Rows("the data", 12, [str(n) for n in range(12, 0, -1)])
    assert join(rows, [load_vectors(tmp_path / "v.csv")])[0].tolist() == list(range(12))


def test_ids_that_repeat_in_the_data_join_nothing():
    with pytest.raises(InputError, match="an id stands twice in the data"):
        joined(Rows("the data", 12, IDS[:6] * 2), id=IDS)


def test_ids_that_went_through_floats_are_refused():
    with pytest.raises(InputError, match="saved as floats"):
        joined(ROWS, id=np.float64(IDS))


@pytest.mark.parametrize("column", ["id", "text"])
def test_an_id_or_a_text_with_two_vectors_is_refused(column):
    keys = IDS if column == "id" else TEXTS
    with pytest.raises(InputError, match=r"row 12: .* also stands in row 1, with another vector"):
        joined(ROWS, **{column: [*keys[:11], keys[0]]})


def test_vectors_in_the_datas_own_file_belong_to_their_rows(tmp_path):
    frame = pd.DataFrame({"text": ["\nsame", "same"] * 6, "embedding": X.tolist()})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    some = Rows("t", 2, texts=["same", "same"], source=str(path), numbers=np.array([3, 9]))
    assert join(some, [load_vectors(path)])[0].tolist() == [1, 7]


@pytest.mark.parametrize("name", ["ids", "index", "doc_id", "skus"])
def test_an_npz_file_is_joined_by_id_as_a_table_is(tmp_path, name):
    np.savez(tmp_path / "v.npz", vectors=X[::-1], shape=X.shape, **{name: np.int64(IDS[::-1])})
    file = load_vectors(tmp_path / "v.npz")
    np.testing.assert_array_equal(file.matrix[join(ROWS, [file])[0]], X)


def test_an_npz_file_with_too_few_ids_is_refused(tmp_path):
    np.savez(tmp_path / "v.npz", vectors=X, ids=IDS[1:])
    with pytest.raises(InputError, match="has 11 ids for 12 vectors"):
        load_vectors(tmp_path / "v.npz")
