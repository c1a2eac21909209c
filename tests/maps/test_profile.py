"""Bare vectors from another space get a warning, and ordinary ones get none."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.context import within
from linmap_core.maps import load_map, make_map
from linmap_core.spaces import Embeddings, Space, unit


def model(seed, rows=300, width=64, cone=1.0):
    """Rows about the mean direction of model `seed`, which weighs `cone` times their spread."""
    random = np.random.default_rng(seed)
    axis = unit(random.normal(size=width))
    return cone * axis + random.normal(size=(rows, width)) / width**0.5


def notes(train, *batches, **params):
    fitted = make_map("orthogonal", **params).fit(train, train)
    with within(notes=[]) as context:
        for batch in batches:
            fitted.transform(batch)
    return " ".join(context.notes)


@pytest.mark.parametrize("rows", [1, 100])
def test_another_length_or_direction_is_noticed(rows):
    x = model(0, cone=2)
    assert "length is about 1," in notes(x, unit(x[:rows]))
    assert "against 1 in training" in notes(unit(x), x[:rows])
    assert "length" in notes(x, 10 * x[:rows])
    assert "mean direction" in notes(x, model(1, rows, cone=2))


def test_length_is_no_matter_to_a_map_that_normalises():
    assert not notes(model(0), 10 * model(0), steps=["normalise"])


@given(st.integers(0, 1000), st.sampled_from([2, 8, 64]), st.sampled_from([0, 0.5, 1, 5]))
def test_held_out_rows_pass_together_and_singly(seed, width, cone):
    x = model(seed, 340, width, cone)
    for rows in (x, unit(x)) if width > 2 else (x,):
        assert not notes(rows[:300], rows[300:], *rows[300:, None], 0 * rows[:1], rows[:0])


def test_queries_that_are_longer_and_lean_another_way_pass():
    documents = model(0, cone=2)
    queries = 2 * (documents + model(1))
    assert not notes(documents, queries, queries[:1])
    assert not notes(unit(documents), unit(queries), unit(queries[:1]))


def test_a_saved_map_still_notices_but_trusts_embeddings_of_its_space(tmp_path):
    x = Embeddings(Space("A"), model(0))
    make_map("ridge").fit(x, x).save(tmp_path / "map")
    with within(notes=[]) as context:
        load_map(tmp_path / "map").transform(Embeddings(Space("A"), 10 * x.vectors))
        assert not context.notes
        load_map(tmp_path / "map").transform(10 * x.vectors)
    assert "source, A: their length" in context.notes[0]


def test_rows_on_other_subjects_pass_a_map_that_was_fitted_on_one():
    assert not notes(model(0, cone=0.6), model(1, cone=0.1))
    assert not notes(model(0, cone=0.6), model(1, cone=0.6))
