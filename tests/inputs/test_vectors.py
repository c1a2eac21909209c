import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from linmap_core.context import within
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.inputs import vectors as module
from linmap_core.inputs.join import Rows, given_vectors, word_rows
from linmap_core.inputs.vectors import load_vectors

WORDS = ["NA", "007", "কল", "дом"]
MATRIX = (np.arange(12, dtype=np.float32).reshape(4, 3) - 5) / 4
LINES = "".join(f"{w} {' '.join(map(str, v))} \n" for w, v in zip(WORDS, MATRIX, strict=True))
BINARY = b"4 3\n" + b"".join(
    word.encode() + b" " + row.tobytes() + b"\n" for word, row in zip(WORDS, MATRIX, strict=True)
)


def read_vectors(path):
    loaded = load_vectors(path)
    return loaded.keys, loaded.matrix


def data(count, texts=None):
    return Rows("the data", count, texts=texts, texts_identify=False)


def bfloat16(path):
    entry = {"dtype": "BF16", "shape": [4, 3], "data_offsets": [0, 24]}
    header = json.dumps({"x": entry}).encode()
    halves = (MATRIX.view(np.uint32) >> 16).astype("<u2")
    path.write_bytes(len(header).to_bytes(8, "little") + header + halves.tobytes())


WITH_WORDS = {
    "v.npz": lambda p: np.savez_compressed(p, words=WORDS, vectors=MATRIX, other=MATRIX + 1),
    "counts.npz": lambda p: np.savez(p, entries=WORDS, counts=[9, 7, 4, 2], vectors=MATRIX),
    "lists.parquet": lambda p: pd.DataFrame({"word": WORDS, "e": list(MATRIX)}).to_parquet(p),
    "wide.parquet": lambda p: pd.DataFrame(MATRIX, WORDS, list("abc")).assign(n=1).to_parquet(p),
    "v.vec": lambda p: p.write_bytes(f"4 3\n{LINES}".encode()),
    "windows.txt": lambda p: p.write_bytes(
        f"4 3\n{LINES}".replace("\n", "\r\n").encode("utf-8-sig")
    ),
    "glove.txt": lambda p: p.write_bytes(LINES.encode()),
    "v.vec.gz": lambda p: p.write_bytes(gzip.compress(f"4 3\n{LINES}".encode())),
    "v.bin": lambda p: p.write_bytes(BINARY),
    "v.bin.gz": lambda p: p.write_bytes(gzip.compress(BINARY)),
}
WITHOUT_WORDS = {
    "v.npy": lambda p: np.save(p, np.asfortranarray(MATRIX, ">f8")),
    "v.safetensors": lambda p: save_file({"x": MATRIX.astype(np.float16)}, p),
    "bf16.safetensors": bfloat16,
    "savetxt.txt": lambda p: np.savetxt(p, MATRIX),
}


@pytest.mark.parametrize("name", [*WITH_WORDS, *WITHOUT_WORDS])
def test_every_format_gives_the_same_vectors(tmp_path, name):
    (WITH_WORDS | WITHOUT_WORDS)[name](tmp_path / name)
    words, vectors = read_vectors(tmp_path / name)
    assert words == (WORDS if name in WITH_WORDS else None)
    assert vectors.dtype == np.float32
    np.testing.assert_array_equal(vectors, MATRIX)


@pytest.mark.parametrize(
    "name", ["v.npy", "v.npz", "v.safetensors", "lists.parquet", "v.bin", "v.vec"]
)
def test_a_cut_file_is_named(tmp_path, name):
    path = tmp_path / name
    (WITH_WORDS | WITHOUT_WORDS)[name](path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=name):
        read_vectors(path)


BAD = {
    "nan.npy": (lambda p: np.save(p, np.where(MATRIX == 0, np.nan, MATRIX)), "row 2: holds NaN"),
    "nan.vec": (lambda p: p.write_text("2 2\na 1 2\nb nan 1\n"), r"row 3 \('b'\): holds NaN"),
    "objects.npy": (lambda p: np.save(p, np.array([{}], object)), "pickled"),
    "objects.npz": (lambda p: np.savez(p, v=MATRIX, w=np.array(WORDS, object)), "pickled"),
    "v.pkl": (lambda p: p.write_bytes(pickle.dumps(MATRIX)), "pickled"),
    "header.npy": (lambda p: p.write_bytes(b"\x93NUMPY\x01\x00\x03\x00{(\n"), "damaged"),
    "comment.csv": (lambda p: p.write_text("#\n"), "no vectors"),
    "empty.npy": (lambda p: p.touch(), "is empty"),
    "flat.npy": (lambda p: np.save(p, MATRIX[0]), r"shape \(3,\)"),
    "two.npz": (lambda p: np.savez(p, a=MATRIX, b=MATRIX), r"several sets of vectors \('a', 'b'\)"),
    "ragged.parquet": (lambda p: pd.DataFrame({"e": [[1.0], [1.0, 2]]}).to_parquet(p), "row 2"),
    "ragged.vec": (lambda p: p.write_text("a 1 2\nb 1 2 3\n"), "line 2"),
    "boast.bin": (lambda p: p.write_text("999999999 300\na 1\n"), "limit of 5,000,000 rows"),
    "short.vec": (lambda p: p.write_text("3 1\na 1\nb 2\n"), "promises 3 vectors"),
    "long.vec": (lambda p: p.write_text("2 2\na 0.1 0.2\nb 0.3 0.4 0.5\n"), "line 3"),
    "gap.csv": (lambda p: p.write_text("w,x,y\na,.1,.2\nb,,.4\nc,.3,.1\n"), "row 3"),
    "first.csv": (lambda p: p.write_text("a,0.5,NA\nb,0.1,0.4\nc,0.3,0.1\n"), "row 1"),
    "dots.csv": (lambda p: p.write_text("w,e\na,[0.1 0.2 ... 0.3]\n"), "row 2"),
    "prose.txt": (lambda p: p.write_text("just some\nwords\n"), "no vectors"),
    "same.vec": (lambda p: p.write_text("a 0.5 1.5\nb 0.5 1.5\nc 0.0 0.0\n"), "are the same"),
    "zeros.npy": (lambda p: np.save(p, 0 * MATRIX), "are the same"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_vectors_get_a_message_with_the_cause(tmp_path, name):
    write, message = BAD[name]
    write(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / name)


def test_a_large_npy_file_stays_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAPPED_FROM_BYTES", MATRIX.nbytes)
    np.save(tmp_path / "v.npy", MATRIX)
    assert isinstance(read_vectors(tmp_path / "v.npy")[1], np.memmap)


def test_row_counts_that_differ_are_both_named(tmp_path):
    np.save(tmp_path / "v.npy", MATRIX)
    assert given_vectors({"mine": tmp_path / "v.npy"}, data(4))[0].space.name == "mine"
    with pytest.raises(InputError, match="has 4 rows, and the data has 5"):
        given_vectors({"mine": tmp_path / "v.npy"}, data(5))


def test_arrays_pass_the_checks_of_files():
    assert given_vectors({"mine": MATRIX}, data(4))[0].shape == (4, 3)
    with pytest.raises(InputError, match="All vectors of mine are the same"):
        given_vectors({"mine": np.ones((4, 3))}, data(4))
    with pytest.raises(InputError, match="mine: not an array"):
        given_vectors({"mine": [[1, 2], [3]]}, data(2))


def test_rows_of_zeros_are_counted_and_their_words_left_out(tmp_path):
    np.savez(tmp_path / "v.npz", words=WORDS, vectors=MATRIX * [[1], [0], [1], [1]])
    with within(notes=[]) as run:
        rows = word_rows(load_vectors(tmp_path / "v.npz"))
        assert len(given_vectors({"v": tmp_path / "v.npz"}, data(4, WORDS))[0]) == 4
    assert rows == {"NA": 0, "কল": 2, "дом": 3}
    assert ["1 of 4" in note and "all zeros" in note for note in run.notes] == [True, True]


def test_rows_are_not_paired_by_position_against_their_words(tmp_path):
    files = {"a": tmp_path / "a.npz", "b": tmp_path / "b.npz"}
    np.savez(files["a"], words=WORDS, vectors=MATRIX)
    np.savez(files["b"], words=WORDS[::-1], vectors=MATRIX[::-1])
    with pytest.raises(InputError, match=r"b.npz, row 1: is 'дом', where .*a.npz has 'NA'"):
        given_vectors(files, data(4))
    with pytest.raises(InputError, match="where the data has 'NA'"):
        given_vectors({"b": files["b"]}, data(4, WORDS))
    with pytest.warns(LinmapWarning, match="by position"):
        given_vectors({"b": files["b"]}, data(4))


def test_lemmas_beside_their_forms_are_no_other_order(tmp_path):
    np.savez(tmp_path / "v.npz", words=["kill", "kill", "fire", "quake"], vectors=MATRIX)
    with pytest.warns(LinmapWarning, match="by position"):
        given_vectors({"v": tmp_path / "v.npz"}, data(4, ["kill", "killed", "fire", "quake"]))


@pytest.mark.slow
def test_a_fasttext_model_gives_its_word_vectors_or_is_named(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([WORDS] * 5, vector_size=4, min_count=1, bucket=20, workers=1, epochs=1)
    path = tmp_path / "model.bin"
    save_facebook_model(model, str(path))
    words, vectors = read_vectors(path)
    assert sorted(words) == sorted(WORDS)
    np.testing.assert_allclose(vectors, model.wv[words], atol=1e-6)
    whole = path.read_bytes()
    for size in (20, 100, 500):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="fastText"):
            read_vectors(path)
