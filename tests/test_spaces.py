import numpy as np
import pytest

from linmap_core.spaces import Embeddings, Space, cosines

ROWS = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)
ODD = {
    "huge": ROWS * 1e19,
    "tiny": ROWS * 1e-7,
    "one tiny row": np.vstack([ROWS, ROWS[:1] * 1e-8]),
    "far from the origin": ROWS + 3000,
    "one tiny column": ROWS * np.float32([2e-7, *[1] * 7]),
}


@pytest.mark.parametrize("vectors", ODD.values(), ids=ODD)
def test_halving_changes_no_cosine_of_an_oddly_scaled_space(vectors):
    def standardised(rows):
        return (rows - rows.mean(axis=0, dtype=float)) / rows.std(axis=0, dtype=float)

    halved = Embeddings(Space("a"), vectors).halved().vectors
    assert cosines(halved, vectors).min() > 0.9999
    assert cosines(standardised(halved), standardised(vectors)).min() > 0.9999


def test_a_dimension_that_is_all_but_zero_does_not_prevent_halving():
    vectors = np.hstack([ROWS, ROWS[:, :1] * 1e-32])
    halved = Embeddings(Space("a"), vectors).halved().vectors
    np.testing.assert_array_equal(halved, vectors.astype(np.float16))


def test_an_ordinary_space_is_halved_even_with_a_zero_row_or_a_constant_column():
    for vectors in (np.pad(ROWS, ((0, 1), (0, 0))), np.insert(ROWS, 0, 0.1, axis=1), ROWS[:1]):
        halved = Embeddings(Space("a"), vectors).halved().vectors
        np.testing.assert_array_equal(halved, vectors.astype(np.float16))
