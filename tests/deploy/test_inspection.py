"""`apply` refuses rows of another space, and counts those that lie far from what the map saw."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linmap
from linmap_core.context import within
from linmap_core.inputs.vectors import arrays
from linmap_core.spaces import unit

RANDOM = np.random.default_rng(0)
TURN = np.linalg.qr(RANDOM.normal(size=(96, 96)))[0]


def subject(seed, rows):
    """Unit rows that lie near eight directions of their own."""
    random = np.random.default_rng(seed)
    axes = unit(random.normal(size=(8, 96)))
    rows = random.normal(size=(rows, 8)) @ axes + random.normal(size=(rows, 96)) / 5
    return unit(rows).astype(np.float32)


OLD = subject(1, 4000)
NEW = (OLD @ TURN).astype(np.float32)
FITTED = linmap.fit_map(OLD[:500], NEW[:500])


@pytest.fixture(autouse=True)
def _in_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(arrays, "BATCH_ROWS", 1000)


def notes(vectors, fitted=FITTED, **options):
    np.save("in.npy", vectors)
    with within(notes=[]) as context:
        linmap.apply_map(fitted, "in.npy", "out.npy", **options)
    return " ".join(context.notes)


@pytest.mark.parametrize(
    ("vectors", "named"),
    [
        (NEW, "of rows 1 to 1,000"),
        (unit(FITTED.transform(OLD)), "of rows 1 to 1,000"),
        (np.vstack([OLD[:3000], NEW[3000:]]), "of rows 3,001 to 4,000"),
        (np.where(np.arange(4000)[:, None] % 20, OLD, NEW), "of rows 1 to 981"),
        (NEW[:1], "row 1:"),
        (np.vstack([OLD[:3000], 10 * OLD[3000:]]), "rows 3,001 to 4,000: .* length is about 10"),
    ],
)
def test_rows_of_another_space_are_refused_by_number_in_any_batch(vectors, named):
    with pytest.raises(linmap.InputError, match=f"{named}.*--no-check"):
        notes(vectors)
    assert not Path("out.npy").exists()
    notes(vectors, check=False)
    assert len(np.load("out.npy")) == len(vectors)


def test_where_only_their_length_tells_the_sides_apart_it_does():
    old = np.random.default_rng(0).normal(size=(1000, 96)) / 8
    fitted = linmap.fit_map(old, unit(old @ TURN))
    with pytest.raises(linmap.InputError, match="of rows 901 to 1,000"):
        notes(np.vstack([old[:900], unit(old[900:] @ TURN)]), fitted)


@given(st.integers(0, 999), st.sampled_from([2, 8, 96]), st.sampled_from([10, 40, 300]))
def test_more_rows_of_the_source_are_never_refused(seed, width, pairs):
    random = np.random.default_rng(seed)
    old = random.normal(size=(2000, width)) * random.random(width) + seed % 3
    new = old + random.normal(size=old.shape) * random.choice([0, 0.1, 1])
    notes(old, linmap.fit_map(old[:pairs], new[:pairs]))
    assert len(np.load("out.npy")) == 2000


def test_rows_like_the_training_rows_get_no_note():
    assert not notes(OLD)


@pytest.mark.parametrize("source", ["in/a.parquet", "in"])
def test_rows_on_another_subject_are_counted_and_listed_with_their_columns(source):
    vectors = np.vstack([OLD[1000:1800], subject(2, 200)])
    assert "rows lie far" in notes(vectors)
    Path("in").mkdir()
    pd.DataFrame({"id": range(1000), "vector": list(vectors)}).to_parquet("in/a.parquet")
    with within(notes=[]) as context:
        linmap.apply_map(FITTED, source, "out" if source == "in" else "o.parquet", far="far.csv")
    far = pd.read_csv("far.csv")
    assert list(far) == ["input_file", "input_row", "far_by", "id"]
    assert (far["input_row"] == far["id"] + 1).all() and set(far["input_file"]) == {"a.parquet"}
    assert (far["id"] >= 800).sum() > 180 and (far["id"] < 800).sum() < 25
    assert f"{len(far)} of 1,000 rows lie far" in context.notes[0]
