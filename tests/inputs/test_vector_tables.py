"""Headers, ids and row numbers are never values, as whichever program saved them."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.inputs.vectors import load_vectors

X = np.random.default_rng(0).normal(size=(12, 4)).round(3)
WORDS = ["new york", "route 66", "NA", "1999", "a,b", "কল", "no\xa0break", *"vwxyz"]
IDS = [907, 12, 55, 3, 1000, 41, 8, 76, 19, 230, 64, 5]
BARE = pd.DataFrame(X)
INDEXED = pd.DataFrame(X, WORDS)
WORDED = INDEXED.rename_axis("word").reset_index()
R = pd.DataFrame(X, range(1, 13), ["V1", "V2", "V3", "V4"])
AS_R = {"quoting": csv.QUOTE_NONNUMERIC}
LINES = "".join(f"{w} {' '.join(map(str, x))}\n" for w, x in zip(WORDS, X, strict=True))
LISTED = pd.DataFrame({"text": WORDS, "tokens": IDS, "embedding": X.tolist()})


def wrapped(path):
    cells = [np.array2string(row, max_line_width=20) for row in X]
    LISTED.assign(embedding=cells).to_csv(path)


WITH_WORDS = {
    "index.csv": INDEXED.to_csv,
    "index.csv.gz": INDEXED.to_csv,
    "numbered.csv": WORDED.to_csv,
    "headless.csv": lambda p: WORDED.to_csv(p, header=False),
    "word.tsv": lambda p: WORDED.to_csv(p, sep="\t", index=False),
    "utf16.tsv": lambda p: WORDED.to_csv(p, sep="\t", index=False, encoding="utf-16"),
    "spaces.txt": lambda p: INDEXED.to_csv(p, sep=" "),
    "last.csv": lambda p: BARE.assign(word=WORDS, freq=X[:, 0], label=IDS).to_csv(p),
    "title.csv": lambda p: p.write_text(f"Vectors of 2024\n\n{INDEXED.to_csv()},,,,\n", "utf-8"),
    "fenced.csv": lambda p: p.write_text(f"```csv\n{INDEXED.to_csv()}```\n", "utf-8"),
    "write.csv2": lambda p: R.set_axis(WORDS).to_csv(p, sep=";", decimal=",", **AS_R),
    "write.table": lambda p: R.set_axis(WORDS).to_csv(p, sep=" ", index_label=False, **AS_R),
    "frame.table": lambda p: R.assign(word=WORDS).to_csv(p, sep=" ", index_label=False, **AS_R),
    "typed.csv": lambda p: p.write_text(
        INDEXED.to_csv(sep=";").replace("-", "−").replace(";", " ; "), "utf-8"
    ),
    "lists.csv": LISTED.to_csv,
    "lists.tsv": lambda p: LISTED.to_csv(p, sep="\t"),
    "arrays.csv": wrapped,
    "glove.txt": lambda p: p.write_text(LINES, "utf-8"),
    "word2vec.vec": lambda p: p.write_text(f"12 4\n{LINES}", "utf-8"),
    "named.txt": lambda p: p.write_text(f"word a b c d\n{LINES}", "utf-8"),
    "index.parquet": INDEXED.rename(columns=str).to_parquet,
    "lists.parquet": LISTED.to_parquet,
    "category.parquet": R.assign(w=pd.Categorical(WORDS), n=1.0).to_parquet,
}
WITH_IDS = {
    "ids.csv": BARE.set_axis(IDS).to_csv,
    "ids.txt": lambda p: np.savetxt(p, np.column_stack([IDS, X])),
    "doubles.parquet": R.assign(id=np.float64(IDS)).to_parquet,
}
WITH_NEITHER = {
    "pandas.csv": BARE.to_csv,
    "moved.csv": R[["V3", "V1", "V4", "V2"]].to_csv,
    "header.csv": lambda p: BARE.to_csv(p, index=False),
    "header.tsv": lambda p: BARE.to_csv(p, index=False, sep="\t"),
    "rows.tsv": lambda p: BARE.to_csv(p, header=False, sep="\t"),
    "twice.csv": lambda p: BARE.rename_axis("Unnamed: 0").reset_index().to_csv(p),
    "write.csv": lambda p: R.set_axis(R.index.astype(str)).to_csv(p, **AS_R),
    "rows.table": lambda p: R.to_csv(p, sep=" ", index_label=False, **AS_R),
    "commas.csv": lambda p: np.savetxt(p, X, delimiter=","),
    "comment.txt": lambda p: np.savetxt(p, X, header="made by model 2\na b c d"),
    "padded.txt": lambda p: np.savetxt(p, X, fmt="%9.3f"),
    "rows.txt": lambda p: np.savetxt(p, np.column_stack([range(12), X])),
    "rows.parquet": R.assign(row=np.arange(12.0)).to_parquet,
}
SAVED = WITH_WORDS | WITH_IDS | WITH_NEITHER


@pytest.mark.parametrize("name", SAVED)
def test_only_the_vectors_are_values(tmp_path, name):
    SAVED[name](tmp_path / name)
    with within(notes=[]):
        loaded = load_vectors(tmp_path / name)
    words, vectors = loaded.keys, loaded.matrix
    assert words == (
        WORDS if name in WITH_WORDS else [*map(str, IDS)] if name in WITH_IDS else None
    )
    np.testing.assert_array_equal(vectors, X.astype(np.float32))


@pytest.mark.parametrize(
    "matrix",
    [
        (100 * X).astype(int),
        np.sort(abs(100 * X)).astype(int),
        X * [0, 1, 1, 0],
        X * 1e19,
        np.r_[0 * X[:1], X],
        X[:, :1],
    ],
)
@pytest.mark.parametrize("separator", " ,\t")
def test_no_true_row_or_dimension_is_lost(tmp_path, matrix, separator):
    np.savetxt(tmp_path / "v.txt", matrix, "%g", separator)
    loaded = load_vectors(tmp_path / "v.txt")
    assert loaded.ids is None
    np.testing.assert_allclose(loaded.matrix, matrix, 1e-5)


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(
    st.lists(st.from_regex(r'[a-cя,;"#|]{1,3}( [a-c6]{1,2})?', fullmatch=True), min_size=12),
    st.sampled_from(",;\t "),
    st.booleans(),
)
def test_any_words_survive_pandas(tmp_path_factory, words, separator, header):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    pd.DataFrame(X, words[:12]).to_csv(path, sep=separator, header=header)
    with within(notes=[]):
        loaded = load_vectors(path)
    assert loaded.words == words[:12]
    np.testing.assert_array_equal(loaded.matrix, X.astype(np.float32))


def test_a_row_of_totals_is_refused_and_the_word_total_is_not(tmp_path):
    path = tmp_path / "v.csv"
    pd.concat([INDEXED, INDEXED.sum().round(2).to_frame("Total").T]).to_csv(path)
    with pytest.raises(InputError, match="row 14: 'Total' holds the sums"):
        load_vectors(path)
    pd.DataFrame(X, [*WORDS[:-1], "Total"]).to_csv(path)
    assert load_vectors(path).words[-1] == "Total"
