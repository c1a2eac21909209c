"""Every format gives the same rows, in batches of any size."""

import datetime
import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.inputs import batches, vectors
from linmap_core.inputs.batches import open_table, open_texts, replace_column
from linmap_core.inputs.parquet import parquet_shards
from linmap_core.inputs.tables import read_table
from linmap_core.inputs.vectors import NoVectorsError, load_vectors, open_vectors

X = np.random.default_rng(0).normal(size=(12, 4)).astype(np.float32)


def spelt(frame, brackets, between=","):
    def cell(vector):
        return vector and brackets[0] + between.join(map(repr, vector)) + brackets[1]

    return frame.assign(embedding=[cell(vector) for vector in frame["embedding"]])


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def shards(frame, path):
    for start in range(0, len(frame), 3):
        (path / f"part={start:02}").mkdir(parents=True)
        pq.write_table(typed(frame)[start : start + 3], path / f"part={start:02}" / "0.parquet")


def typed(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def wide(frame):
    values = pd.DataFrame([vector or [None] * 3 for vector in frame["embedding"]]).add_prefix("V")
    return pd.concat([frame[["id", "text"]], values], axis=1)


WRITERS = {
    "pgvector.csv": lambda f, p: spelt(f, "[]").to_csv(p, index=False, lineterminator="\r\n"),
    "postgres.csv.gz": lambda f, p: spelt(f, "{}").to_csv(p, sep=";", lineterminator="\r\n"),
    "numpy.tsv": lambda f, p: spelt(f, "[]", " ").to_csv(p, sep="\t", lineterminator="\r\n"),
    "wide.csv": lambda f, p: wide(f).to_csv(p, index=False, lineterminator="\r\n"),
    "a.xlsx": lambda f, p: spelt(f, "[]", ", ").astype({"id": str}).to_excel(p, index=False),
    "a.jsonl": lambda f, p: p.write_bytes(lines(f.to_dict("records"))),
    "a.ndjson.gz": lambda f, p: p.write_bytes(gzip.compress(lines(f.to_dict("records")))),
    "a.json": lambda f, p: p.write_text(json.dumps(f.to_dict("records"), indent=1)),
    "a.parquet": lambda f, p: pq.write_table(typed(f), p, row_group_size=2),
    "strings.parquet": lambda f, p: spelt(f, "[]").to_parquet(p),
    "wide.parquet": lambda f, p: wide(f).to_parquet(p),
    "shards": shards,
    "DataFrame": None,
}
TEXTS = st.text(st.sampled_from("aZ9 ,;|\t\"'\né\u2028কɔ̃"), max_size=9).map("{}x".format)
VECTORS = st.lists(st.floats(-1e6, 1e6, width=32), min_size=3, max_size=3)
ROWS = st.tuples(st.integers(0, 2**63 - 1), TEXTS, st.none() | VECTORS)


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(rows=st.lists(ROWS, max_size=7), size=st.sampled_from([1, 200, 2**20]))
def test_any_rows_survive_any_format(tmp_path_factory, name, rows, size):
    rows = [(2**53 + 1, "\nfirst", [0.5, -1.25, 3.0]), *rows, (7, "last", [1e-7, 2.0, 0.0])]
    source = frame = pd.DataFrame(rows, columns=["id", "text", "embedding"])
    if WRITERS[name]:
        WRITERS[name](frame, source := tmp_path_factory.mktemp("t") / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_BYTES", size)
        table, loaded = read_table(source, ["id", "text"]), load_vectors(source)
        missing = [gap for part in open_vectors(source).batches() for gap in part.is_missing]
    assert table.frame.to_numpy().tolist() == [[str(id_), text] for id_, text, _ in rows]
    assert (loaded.ids, loaded.words) == (table.strings("id"), table.strings("text"))
    assert loaded.numbers.tolist() == table.frame.index.tolist()
    assert missing == [vector is None for *_, vector in rows]
    expected = np.float32([vector or [0, 0, 0] for *_, vector in rows])
    np.testing.assert_array_equal(loaded.matrix, expected)


def test_json_keeps_every_value_whatever_later_lines_hold(tmp_path):
    records = [
        {"id": 2**70, "when": "2024-01-01", "n": 1, "mixed": 1},
        {"id": 5, "when": None, "n": 2, "mixed": [1, "a"], "late": {"deep": True}},
    ]
    (tmp_path / "t.jsonl").write_bytes(lines(records))
    (batch,) = open_table(tmp_path / "t.jsonl").batches()
    assert batch.columns.to_pydict() == {
        "id": [str(2**70), "5"],
        "when": ["2024-01-01", None],
        "n": [1, 2],
        "mixed": ["1", '[1, "a"]'],
        "late": [None, {"deep": True}],
    }


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet", "t.csv"])
def test_a_nested_field_is_named_with_dots(tmp_path, name):
    records = [{"id": n, "payload": {"text": f"t{n}", "kind": "a"}} for n in range(3)]
    (tmp_path / "t.jsonl").write_bytes(lines(records))
    pd.DataFrame(records).to_parquet(tmp_path / "t.parquet")
    as_text = [record | {"payload": json.dumps(record["payload"])} for record in records]
    pd.DataFrame(as_text).to_csv(tmp_path / "t.csv", index=False)
    table = read_table(tmp_path / name, ["text"], columns={"text": "payload.text"})
    assert table.strings("text") == ["t0", "t1", "t2"]
    with pytest.raises(InputError, match=r"payload\.txet"):
        read_table(tmp_path / name, ["text"], columns={"text": "payload.txet"})


def test_a_nested_vector_is_found_and_can_be_replaced(tmp_path):
    hits = [{"_id": f"d{n}", "_source": {"n": n, "embedding": x}} for n, x in enumerate(X.tolist())]
    (tmp_path / "t.jsonl").write_bytes(lines(hits))
    file = open_vectors(tmp_path / "t.jsonl")
    (batch,) = file.batches()
    assert (file.vector_columns, batch.ids[1]) == (["_source.embedding"], "d1")
    np.testing.assert_array_equal(batch.matrix, X)
    changed = replace_column(batch.columns, "_source.embedding", pa.array(range(12)))
    assert changed["_source"][3].as_py() == {"n": 3, "embedding": 3}


def test_int8_and_fvecs_are_vectors(tmp_path):
    small = (20 * X).astype(np.int8)
    pd.DataFrame({"text": "a", "embedding": list(small)}).to_parquet(tmp_path / "t.parquet")
    np.testing.assert_array_equal(load_vectors(tmp_path / "t.parquet").matrix, small)
    np.column_stack([np.full(12, 4, np.int32), X.view(np.int32)]).tofile(tmp_path / "t.fvecs")
    np.testing.assert_array_equal(load_vectors(tmp_path / "t.fvecs").matrix, X)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "id,text,price,score\n1,a cat,2.50,0.1\n2,a dog,3.75,0.2\n"),
        ("t.jsonl", '{"text": "a cat", "input_ids": [101, 7, 102]}\n'),
        ("t.tsv", "0\tA cat\n1\tA dog\n"),
        ("t.txt", "I paid 3.50 and then 4.20\nIt fell by 1.5\n"),
    ],
)
def test_texts_beside_a_few_numbers_are_no_vectors(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(NoVectorsError):
        open_vectors(tmp_path / name)


def test_vectors_that_cannot_be_read_are_not_taken_for_texts(tmp_path):
    (tmp_path / "t.csv").write_text("text,embedding\na cat,AAAAPwAAgD8=\n")
    with pytest.raises(InputError, match="row 2: has 'AAAAPwAAgD8='") as raised:
        open_vectors(tmp_path / "t.csv")
    assert not isinstance(raised.value, NoVectorsError)


def test_a_list_is_never_cut_at_its_commas(tmp_path):
    lists = [json.dumps(vector, separators=",:") for vector in X.tolist()]
    (tmp_path / "one.tsv").write_text("\n".join(["vector", *lists]))
    np.testing.assert_array_equal(load_vectors(tmp_path / "one.tsv").matrix, X)
    rows = [f"d{n},{cell}" for n, cell in enumerate(lists)]
    (tmp_path / "two.csv").write_text("\n".join(["id,vector", *rows]))
    with pytest.raises(InputError):
        load_vectors(tmp_path / "two.csv")


def test_of_two_vector_columns_one_must_be_named():
    frame = pd.DataFrame({"title_vec": list(X), "body_vec": list(2 * X)})
    with pytest.raises(InputError, match=r"'title_vec', 'body_vec'.*--columns vector=NAME"):
        open_vectors(frame)
    file = open_vectors(frame, {"vector": "body_vec"})
    assert file.other_vectors == ["title_vec"]
    np.testing.assert_array_equal(next(file.batches()).matrix, 2 * X)


def test_many_vectors_are_kept_on_disk(monkeypatch):
    monkeypatch.setattr(vectors, "MAPPED_FROM_BYTES", 50)
    monkeypatch.setattr(batches, "BATCH_BYTES", 40)
    matrix = load_vectors(pd.DataFrame({"vector": list(X)})).matrix
    assert isinstance(matrix, np.memmap)
    np.testing.assert_array_equal(matrix, X)


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("t.txt", 'One, two\n\n"Three\ntext\n', [["One, two"], ['"Three'], ["text"]]),
        ("t.txt", "Text\nOne, two\n", [["One, two"]]),
        ("t.txt", "label,text\na,One\n", [["a", "One"]]),
        ("t.txt", "Text, sound and image\n", [["Text, sound and image"]]),
        ("t.txt", "label\ttext\na\tOne\n", [["a", "One"]]),
        ("t.txt", '0\t"One"\n1\tTwo\n', [["0", '"One"'], ["1", "Two"]]),
        ("t.tsv", "d07\tOne\nd08\tTwo\n", [["d07", "One"], ["d08", "Two"]]),
    ],
)
def test_lines_are_told_from_a_table(tmp_path, name, content, rows):
    (tmp_path / name).write_text(content)
    (batch,) = open_texts(tmp_path / name).batches()
    assert batch.columns.to_pandas().to_numpy().tolist() == rows


def test_a_folder_gives_the_rows_that_pyarrow_reads_and_its_linked_partitions(tmp_path):
    table = pa.table({"text": list("abcdef"), "split": ["train", "test"] * 3})
    pq.write_to_dataset(table, folder := tmp_path / "t", ["split"])
    (folder / "_SUCCESS").touch()
    (folder / "split=test").rename(tmp_path / "elsewhere")
    (folder / "split=test").symlink_to(tmp_path / "elsewhere")
    expected = pyarrow.dataset.dataset(folder, partitioning="hive").to_table().to_pydict()
    with within(inputs=set()) as run:
        assert read_table(folder, ["text", "split"]).frame.to_dict("list") == expected
    assert run.inputs == {shard.resolve() for shard in parquet_shards(folder)}
    (folder / "split=train").rename(folder / "_shard=1")
    assert len(read_table(folder, ["text"])) == 6


@pytest.mark.parametrize("mark", ["_delta_log/0.json", ".hoodie/x", "metadata/v1.metadata.json"])
def test_a_versioned_table_is_refused_at_any_depth(tmp_path, mark):
    for name in (mark, "data/0.parquet"):
        (tmp_path / "t" / name).parent.mkdir(parents=True)
        (tmp_path / "t" / name).touch()
    for folder in (tmp_path, tmp_path / "t", tmp_path / "t" / "data"):
        with pytest.raises(InputError, match="deleted and replaced rows"):
            open_table(folder)


def test_sparks_last_day_stays_what_it_is(tmp_path):
    table = pa.table({"until": [datetime.datetime(9999, 12, 31)]})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    (batch,) = open_table(tmp_path / "t.parquet").batches()
    assert batch.columns.to_pydict() == table.to_pydict()


def test_ids_in_pandas_index_are_a_column(tmp_path):
    frame = pd.DataFrame({"text": ["a", 5, None]}, pd.RangeIndex(10, 16, 2, name="id"))
    frame.astype(str).to_parquet(tmp_path / "t.parquet")
    for source in (frame, tmp_path / "t.parquet"):
        table = read_table(source, ["id", "text"])
        assert table.frame.to_numpy().tolist() == [["10", "a"], ["12", "5"], ["14", ""]]


def test_a_column_that_could_be_one_of_several_is_refused_with_them():
    frame = pd.DataFrame({"text": ["a", "b"], "docno": [1, 2], "pid": [3, 4]})
    aliases = {"id": ("docno", "pid")}
    with pytest.raises(InputError, match="could be 'id': 'docno', 'pid'"):
        read_table(frame, ["text"], ["id"], aliases=aliases)
    chosen = read_table(frame, ["text"], ["id"], aliases=aliases, columns={"id": "pid"})
    assert chosen.strings("id") == ["3", "4"]


def test_splits_under_another_name_are_not_dealt_anew_in_silence():
    frame = pd.DataFrame({"text": ["a", "b"], "partition": ["Train", "test"]})
    with pytest.raises(InputError, match="--columns split=partition"):
        read_table(frame, ["text"], ["split"])
    assert read_table(frame, ["text"], ["split"], columns={"split": ""}).splits() is None
