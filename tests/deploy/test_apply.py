"""`linmap apply`: each format in and out, and what it refuses."""

import gzip
import json
import shutil
import tracemalloc
from datetime import datetime
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

import linmap
from linmap_core.context import within
from linmap_core.deploy import convert, folders, writers
from linmap_core.deploy.apply import apply_map
from linmap_core.inputs import batches, text
from linmap_core.inputs.vectors import arrays, load_vectors
from linmap_core.spaces import unit

X = np.random.default_rng(0).normal(size=(50, 6)).astype(np.float32)
WORDS = ["the", "কল", '"', "1990", *(f"w{i}" for i in range(46))]
FITTED = linmap.fit_map(
    linmap.Embeddings(linmap.Space("old"), X),
    linmap.Embeddings(linmap.Space("new"), X[:, :4] * 2 + X[:, 2:]),
)
MAPPED = pytest.approx(FITTED.transform(X), abs=1e-5)


@pytest.fixture(autouse=True)
def _in_small_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in (batches, arrays):
        monkeypatch.setattr(module, "BATCH_ROWS", 7)
    FITTED.save("map")


@pytest.fixture
def apply(cli):
    def run(source, out, *more, code=0):
        before = set(Path().rglob("*"))
        finished = cli("apply", "map", source, "--out", out, "--force", *more)
        assert finished.code == code, finished.err
        assert not code or set(Path().rglob("*")) == before
        return finished.err

    return run


def column(path, name):
    return np.array(pq.read_table(path)[name].to_pylist())


def save_words(name, **options):
    vectors = KeyedVectors(6)
    vectors.add_vectors(WORDS, X)
    vectors.save_word2vec_format(name, **options)


@pytest.mark.parametrize("x", [X, X.astype(">f8"), np.asfortranarray(X), X.astype("f2"), X[:0]])
def test_npy_of_any_layout_becomes_float32(x, apply):
    np.save("in.npy", x)
    assert "Converting in.npy" in apply("in.npy", "out.npy")
    assert np.load("out.npy").dtype == np.float32
    assert np.load("out.npy") == pytest.approx(FITTED.transform(x), abs=1e-5)


def test_memory_is_that_of_a_batch_and_progress_counts_the_rows(monkeypatch):
    monkeypatch.setattr(arrays, "BATCH_ROWS", 2**11)
    np.save("in.npy", np.tile(X, (8000, 1)))
    done = []
    tracemalloc.start()
    with within(progress=lambda _, rows, total: done.append(rows / total)):
        assert linmap.apply_map(FITTED, "in.npy", "out.npy") == 400_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Path("out.npy").stat().st_size / 4
    assert (done[0], done[-1]) == (0, 1) and done == sorted(done) and len(done) > 50


@pytest.mark.parametrize("kind", [pa.list_(pa.float64()), pa.list_(pa.float32(), 6)])
def test_parquet_keeps_its_other_columns_in_their_places(kind, apply):
    others = {"tokens": [[1, 2]] * 50, "score": [None, *X[1:, 0]], "text": WORDS}
    table = pa.table({"id": range(50), "emb": pa.array(X.tolist(), kind), **others})
    pq.write_table(table, "in.parquet", row_group_size=20)
    apply("in.parquet", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written.column_names == table.column_names
    assert written.drop_columns("emb").equals(table.drop_columns("emb"))
    assert column("out.parquet", "emb") == MAPPED
    assert "'id', 'tokens'" in apply("in.parquet", "out.npy")


def test_a_frame_with_a_column_for_each_dimension_keeps_its_index(apply):
    frame = pd.DataFrame(X, index=WORDS).add_prefix("d").assign(score=0.5)
    frame.to_parquet("in.parquet")
    apply("in.parquet", "out.parquet")
    written = pd.read_parquet("out.parquet")
    assert (list(written.index), list(written)) == (WORDS, ["vector", "score"])
    assert np.stack(written["vector"]) == MAPPED


def test_one_of_two_vector_columns_must_be_named(apply):
    pq.write_table(pa.table({"title": list(-X), "body": list(X)}), "in.parquet")
    assert "--column" in apply("in.parquet", "out.parquet", code=2)
    assert "'title', 'body'" in apply("in.parquet", "out.parquet", "--column", "x", code=2)
    assert "'title'" in apply("in.parquet", "out.parquet", "--column", "body")
    assert column("out.parquet", "body") == MAPPED
    assert np.array_equal(column("out.parquet", "title"), -X)


def test_a_converted_file_is_not_converted_again(apply):
    spaces = (linmap.Embeddings(linmap.Space(name), X) for name in "ab")
    linmap.fit_map(*spaces).save("map")
    pq.write_table(pa.table({"v": list(X)}), "in.parquet")
    apply("in.parquet", "once.parquet")
    assert "was converted into b" in apply("once.parquet", "twice.parquet", code=2)


@pytest.mark.parametrize("out", ["out.vec", "out.bin"])
@pytest.mark.parametrize(("name", "binary"), [("in.txt", 0), ("in.bin", 1), ("in.vec.gz", 0)])
def test_word_vectors_from_gensim_go_back_into_gensim(name, binary, out, apply, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 200)
    save_words(name, binary=binary)
    apply(name, out)
    loaded = KeyedVectors.load_word2vec_format(out, binary=out.endswith("bin"))
    assert loaded.index_to_key == WORDS
    assert loaded.vectors == MAPPED


def test_glove_stays_without_a_header(apply):
    save_words("glove.txt", write_header=False)
    apply("glove.txt", "out.txt")
    assert KeyedVectors.load_word2vec_format("out.txt", no_header=True).vectors == MAPPED


@pytest.mark.slow
@given(
    st.lists(
        st.from_regex(r"[a-zé.,#]{1,4}( [a-z6]{1,3})?", fullmatch=True), min_size=1, max_size=20
    )
)
def test_any_words_come_through_in_their_order(words):
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, X, strict=False)]
    Path("in.vec").write_bytes("\r\n".join([f"{len(words)} 6", *lines, ""]).encode())
    with within(encoding="utf-8"):
        apply_map(FITTED, "in.vec", "out.parquet")
    assert column("out.parquet", "word").tolist() == words
    expected = FITTED.transform(X[: len(words)])
    assert column("out.parquet", "vector") == pytest.approx(expected, abs=1e-5)


def test_other_files_of_vectors_are_converted_too(apply):
    np.savez("in.npz", vectors=X)
    np.savetxt("in.txt", X)
    pd.DataFrame(X, index=WORDS).to_csv("in.csv")
    for name in ("in.npz", "in.txt", "in.csv"):
        apply(name, "out.npy")
        assert np.load("out.npy") == MAPPED


def test_bad_input_is_named_and_leaves_nothing(apply):
    np.save("in.npy", X)
    np.save("narrow.npy", X[:, :4])
    np.save("flat.npy", X[0])
    np.save("nan.npy", np.where(np.arange(50)[:, None] == 30, np.nan, X))
    Path("cut.npy").write_bytes(Path("in.npy").read_bytes()[:-9])
    pq.write_table(pa.table({"v": [*X[:9], X[0, :2]]}), "short.parquet")
    Path("cut.parquet").write_bytes(Path("short.parquet").read_bytes()[:-9])
    save_words("in.vec")
    lines = Path("in.vec").read_text(encoding="utf-8").splitlines()
    Path("cut.vec.gz").write_bytes(gzip.compress("\n".join(lines[:-1]).encode()))
    Path("long.vec").write_text("\n".join([*lines[:-1], lines[-1] + " 0.25"]), encoding="utf-8")
    for name, out, message in [
        ("narrow.npy", "o.npy", "4 wide, but the map's source is 6 wide"),
        ("flat.npy", "o.npy", "shape (6,)"),
        ("nan.npy", "o.npy", "nan.npy, row 31"),
        ("cut.npy", "o.npy", "cut short"),
        ("cut.parquet", "o.npy", "not a whole Parquet"),
        ("short.parquet", "o.npy", "row 10: has 2 values"),
        ("cut.vec.gz", "o.vec", "promises 50 vectors, and it holds 49"),
        ("long.vec", "o.vec", "line 51"),
        ("absent.npy", "o.npy", "no such file"),
        ("in.npy", "o.vec", "has no words"),
        ("in.npy", "o.docx", "end the name in"),
    ]:
        assert message in apply(name, out, code=2)


def test_no_input_is_written_over(apply):
    np.save("in.npy", X)
    Path("link.npy").hardlink_to("in.npy")
    Path("map.bin").hardlink_to("map")
    for out in ("in.npy", "link.npy", "map.bin"):
        assert "one of the inputs" in apply("in.npy", out, code=2)
    assert np.array_equal(np.load("in.npy"), X)


def test_an_existing_output_needs_force(cli):
    np.save("in.npy", X)
    Path("out.npy").write_text("mine")
    assert "--force" in cli("apply", "map", "in.npy", "--out", "out.npy").err
    assert Path("out.npy").read_text() == "mine"


def test_the_output_has_unit_length_if_the_target_has(apply):
    np.save("in.npy", X)
    fitted = linmap.fit_map(X, unit(X[:, :4] + 1))
    fitted.save("map")
    apply("in.npy", "out.npy")
    assert np.load("out.npy") == pytest.approx(unit(fitted.transform(X)), abs=1e-6)
    apply("in.npy", "out.npy", "--no-normalise")
    assert np.load("out.npy") == pytest.approx(fitted.transform(X), abs=1e-6)


def test_the_purpose_and_the_verdict_are_repeated(apply):
    np.save("in.npy", X)
    linmap.fit_map(X, X).advise("queries", "Do not convert: stay put.").save("map")
    assert "queries. The old index stays as it is. Do not convert" in apply("in.npy", "out.npy")


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.list_(pa.float32(), 6)])
def test_zeros_and_nulls_stay_as_they_are_and_are_counted(kind, apply):
    cells = [None, [0.0] * 6, *X[2:49].tolist(), None]
    pq.write_table(pa.table({"v": pa.array(cells, kind)}), "in.parquet")
    said = apply("in.parquet", "out.parquet")
    assert "2 of 50 rows have no vector" in said and "1 of 50 vectors are all zeros" in said
    written = pq.read_table("out.parquet")["v"].to_pylist()
    assert [written[0], written[1], written[49]] == [None, [0] * 4, None]
    assert np.array(written[2:49]) == pytest.approx(FITTED.transform(X[2:49]), abs=1e-5)


@pytest.mark.parametrize("brackets", ["[]", "{}"])
def test_a_databases_csv_comes_back_with_every_cell_as_it_was(brackets, apply):
    cells = [brackets[0] + ",".join(map(str, row)) + brackets[1] for row in X]
    ids = [f"00{2**63 + n}" for n in range(50)]
    frame = pd.DataFrame({"id": ids, "embedding": [*cells[:49], ""], "text": ' a,\n\n"b" 1.5'})
    frame.to_csv("in.csv", index=False)
    apply("in.csv", "out.csv")
    written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert written.drop(columns="embedding").equals(frame.drop(columns="embedding"))
    assert [cell[:1] for cell in written["embedding"]] == [brackets[0]] * 49 + [""]
    vectors = [json.loads(f"[{cell[1:-1]}]") for cell in written["embedding"][:49]]
    assert np.array(vectors) == pytest.approx(FITTED.transform(X[:49]), abs=1e-5)


def test_a_nested_vector_is_replaced_in_its_record(apply):
    rows = [{"id": n, "point": {"vector": x.tolist(), "text": "é"}} for n, x in enumerate(X)]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    apply("in.jsonl", "out.jsonl")
    written = list(map(json.loads, Path("out.jsonl").read_bytes().splitlines()))
    assert np.array([row["point"].pop("vector") for row in written]) == MAPPED
    assert written == [{"id": n, "point": {"text": "é"}} for n in range(50)]


def test_sparks_timestamps_survive_and_no_stale_schema_is_copied(apply):
    last, spark = datetime(9999, 12, 31), b"org.apache.spark.sql.parquet.row.metadata"
    table = pa.table({"until": [last] * 50, "v": list(X)}, metadata={spark: "{}", "mine": "1"})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)
    apply("in.parquet", "out.parquet")
    written = pq.read_table("out.parquet")
    assert (written["until"][0].as_py(), written["until"].type.unit) == (last, "us")
    assert set(written.schema.metadata) == {b"mine", b"linmap"}


@pytest.mark.parametrize("is_wide", [True, False])
def test_pandas_reads_what_was_converted_from_its_own_files(is_wide, apply):
    lists = pd.Series(X.tolist(), WORDS, pd.ArrowDtype(pa.list_(pa.float64(), 6)))
    frame = pd.DataFrame(X, WORDS) if is_wide else lists.to_frame("vector")
    frame.to_parquet("in.parquet")
    apply("in.parquet", "out.parquet")
    written = pd.read_parquet("out.parquet")
    assert list(written.index) == WORDS
    assert np.stack(written["vector"]) == MAPPED


def write_as(layout, x, ids):
    lists = pd.DataFrame({"id": ids, "text": "one\n\ntwo 0.5", "embedding": x.tolist()})
    wide = pd.DataFrame(x).add_prefix("d").assign(id=ids)
    words = [" ".join([word, *map(str, row)]) for word, row in zip(ids, x, strict=True)]
    packed = [b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in zip(ids, x, strict=True)]
    widths = np.full((len(x), 1), 6, "i4").view("f4")
    path = Path(layout)
    {
        "a.npy": lambda: np.save(path, x),
        "a.npz": lambda: np.savez(path, vectors=x, ids=ids),
        "a.safetensors": lambda: save_file({"vectors": x}, path),
        "a.fvecs": lambda: np.hstack([widths, x]).tofile(path),
        "lists.parquet": lambda: lists.to_parquet(path),
        "wide.parquet": lambda: wide.to_parquet(path),
        "lists.csv": lambda: lists.to_csv(path, index=False),
        "lists.csv.gz": lambda: lists.to_csv(path, index=False, sep=";"),
        "wide.tsv": lambda: wide.to_csv(path, index=False, sep="\t"),
        "lists.jsonl": lambda: lists.to_json(path, orient="records", lines=True),
        "lists.json": lambda: lists.to_json(path, orient="records"),
        "bare.txt": lambda: np.savetxt(path, x),
        "glove.txt": lambda: path.write_text("\n".join(words)),
        "a.vec": lambda: path.write_text("\n".join([f"{len(x)} 6", *words])),
        "a.bin": lambda: path.write_bytes(b"".join([b"%d 6\n" % len(x), *packed])),
    }[layout]()


LAYOUTS = """a.npy a.npz a.safetensors a.fvecs lists.parquet wide.parquet lists.csv lists.csv.gz
wide.tsv lists.jsonl lists.json bare.txt glove.txt a.vec a.bin"""


@pytest.mark.parametrize("layout", LAYOUTS.split())
@settings(max_examples=5)
@given(st.lists(st.integers(0, 49), min_size=2, max_size=20, unique=True), st.data())
def test_loading_and_apply_read_the_same_rows_from_every_format(layout, rows, data):
    ids, ending = [f"w{row}" for row in rows], data.draw(st.sampled_from(writers.TABLE_ENDINGS))
    write_as(layout, X[rows], ids)
    loaded = load_vectors(layout)
    assert loaded.matrix == pytest.approx(X[rows], abs=1e-6)
    assert apply_map(FITTED, layout, f"out{ending}") == len(rows)
    converted = load_vectors(f"out{ending}")
    assert converted.matrix == pytest.approx(FITTED.transform(loaded.matrix), abs=1e-5)
    assert (converted.ids, converted.words) == (loaded.ids, loaded.words)


@pytest.mark.parametrize("params", [{"method": "shared"}, {"steps": ["whiten"]}])
def test_either_side_goes_through_a_map_that_moves_both(params, apply):
    y = np.hstack([X[:, :4] * 2 + X[:, 2:], X[:, :4] ** 2])
    fitted = linmap.fit_map(X, y, **params)
    fitted.save("map")
    np.save("x.npy", X)
    np.save("y.npy", y)
    assert "--side target" in apply("x.npy", "out.parquet")
    assert column("out.parquet", "vector") == pytest.approx(fitted.transform(X), abs=1e-5)
    apply("y.npy", "out.npy", "--side", "target")
    assert np.load("out.npy") == pytest.approx(fitted.prepare_target(y), abs=1e-5)
    assert "other direction" in apply("x.npy", "out.npy", "--side", "target", code=2)
    FITTED.save("map")
    assert "as they are" in apply("y.npy", "out.npy", "--side", "target", code=2)


@pytest.mark.parametrize("name", ["in.csv", "in.parquet", "in.jsonl"])
def test_vectors_beside_texts_are_never_embedded_again(name, apply, text_map):
    text_map.save("map")
    frame = pd.DataFrame({"text": "a map", "embedding": (20 * X).astype("i1").tolist()})
    frame.to_csv("in.csv")
    frame.to_parquet("in.parquet")
    frame.to_json("in.jsonl", orient="records", lines=True)
    assert "6 wide" in apply(name, "out.parquet", code=2)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def parts():
    frame = pa.table({"part": np.arange(50) // 25, "v": list(X)})
    pq.write_to_dataset(frame, "in", partition_cols=["part"], basename_template="{i}.parquet")
    pq.write_table(frame[:0].drop_columns("part"), "in/part=0/empty.parquet")
    Path("in/_SUCCESS").touch()


def test_a_folder_keeps_its_shape_and_is_checked_whole_first(apply):
    parts()
    assert "outside the input" in apply("in", "in/out", code=2)
    Path("in/_temporary").mkdir()
    Path("in/_temporary/half.parquet").write_bytes(b"PAR1")
    assert "50 rows" in apply("in", "out")
    assert column("out/part=1", "v") == pytest.approx(FITTED.transform(X[25:]), abs=1e-5)
    pq.write_table(pa.table({"v": list(X[:, :3])}), "in/part=1/z.parquet")
    assert "z.parquet" in apply("in", "other", code=2)


def test_linked_and_underscored_partitions_are_converted_and_a_delta_table_is_refused(apply):
    parts()
    Path("in/part=0").rename("elsewhere")
    Path("in/part=0").symlink_to("../elsewhere")
    Path("in/part=1").rename("in/_shard=1")
    assert "50 rows" in apply("in", "out")
    assert "50 rows" in apply("in", "out")
    assert "outside the input" in apply("in", "elsewhere", code=2)
    Path("in/_delta_log").mkdir()
    assert "Delta" in apply("in", "other", code=2)


def test_a_folder_holds_the_output_of_one_map(apply, cli):
    parts()
    apply("in", "out")
    shutil.rmtree("in/part=0")
    other = linmap.fit_map(X, -X[:, :4])
    other.save("map")
    assert "--force" in cli("apply", "map", "in", "--out", "out").err
    apply("in", "out")
    assert names_in("out") == ["part=1"]
    assert column("out", "v") == pytest.approx(other.transform(X[25:]), abs=1e-5)
    pq.write_table(pa.table({"mine": [1]}), "out/mine.parquet")
    assert "linmap did not convert" in apply("in", "out", code=2)


@pytest.mark.parametrize("is_same_map", [True, False])
def test_an_interrupted_folder_is_plainly_unfinished_and_resumes(is_same_map, monkeypatch):
    parts()
    converted, run = [], convert.Conversion.run

    def stop_at_the_third(conversion, file, *more):
        converted.append(file.name)
        if len(converted) == 3:
            raise KeyboardInterrupt
        return run(conversion, file, *more)

    monkeypatch.setattr(convert.Conversion, "run", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        apply_map(FITTED if is_same_map else linmap.fit_map(X, X), "in", "out")
    assert names_in("out") == ["_UNFINISHED"] and not list(Path("out").rglob("*.parquet"))
    with within(force=False):
        assert apply_map(FITTED, "in", "out") == 50
    assert len(converted) == (4 if is_same_map else 6)
    assert names_in("out") == ["part=0", "part=1"]
    assert column("out", "v") == MAPPED


@pytest.mark.slow
def test_a_lost_scheduler_gives_a_message(cli, monkeypatch):
    from distributed import LocalCluster

    parts()
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    monkeypatch.setattr("linmap_core.encoders.cluster.CONNECT_SECONDS", 2)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(n_workers=0, processes=False, **options) as cluster,
    ):
        monkeypatch.setattr(folders, "report", lambda *_: cluster.sync(cluster.scheduler.close))
        address = cluster.scheduler_address
        failed = cli("apply", "map", "in", "--out", "out", "--scheduler", address)
    assert failed.code == 2 and "was lost" in failed.err


def test_a_cluster_converts_a_folder_and_reports_bad_rows(apply, cli):
    from distributed import LocalCluster

    parts()
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        on_cluster = "--scheduler", cluster.scheduler_address
        apply("in", "out", *on_cluster)
        assert cluster.scheduler.n_tasks >= 3
        pq.write_table(pa.table({"v": list(X * np.nan)}), "in/z.parquet")
        failed = cli("apply", "map", "in", "--out", "other", *on_cluster)
    assert column("out", "v") == MAPPED
    assert failed.code == 2 and "z.parquet, row 1" in failed.err


def test_texts_are_encoded_by_the_maps_model_and_by_no_other(
    apply, text_map, texts, tiny_bert, tiny_gpt2
):
    text_map.save("map")
    expected = pytest.approx(text_map.transform(linmap.encode(tiny_bert, texts[:9])), abs=1e-4)
    Path("in.txt").write_text("\n\n".join(texts[:9]))
    frame = pd.DataFrame({"id": range(9), "Text": texts[:9], "note": "007"})
    frame.to_csv("in.csv")
    frame.to_parquet("in.parquet")
    apply("in.txt", "out.npy", "--model", tiny_bert)
    assert np.load("out.npy") == expected
    for name in ("in.csv", "in.parquet"):
        apply(name, "out.parquet", "--model", tiny_bert)
        assert column("out.parquet", "vector") == expected
        assert list(map(int, column("out.parquet", "id"))) == list(range(9))
        assert column("out.parquet", "note").tolist() == ["007"] * 9
    assert "tiny-gpt2" in apply("in.txt", "other.npy", "--model", tiny_gpt2, code=2)
    assert "--model" in apply("in.txt", "other.npy", code=2)
    FITTED.save("map")
    assert "no known model" in apply("in.txt", "other.npy", code=2)


@pytest.mark.parametrize("packing", ["lists", "strings", "bytes", "columns"])
def test_quantised_vectors_under_any_name_are_not_passed_over_for_their_texts(
    packing, apply, text_map, tiny_bert
):
    text_map.save("map")
    codes = np.random.default_rng(0).integers(-99, 99, (20, text_map.n_features_in_), np.int8)
    columns = {
        "lists": {"q0": codes.tolist()},
        "strings": {"q0": list(map(str, codes.tolist()))},
        "bytes": {"q0": list(map(bytes, codes))},
        "columns": {f"q{i}": values for i, values in enumerate(codes.T)},
    }
    pd.DataFrame({"text": "a map", **columns[packing]}).to_parquet("in.parquet")
    command = "in.parquet", "out.parquet", "--model", tiny_bert
    assert "perhaps vectors in 'q0'" in apply(*command, code=2)
    assert "'q0'" in apply(*command, "--column", "text")


def test_vectors_inside_json_text_go_only_to_a_file_of_their_own(apply):
    payloads = [json.dumps({"vector": row}) for row in X.tolist()]
    pd.DataFrame({"id": range(50), "payload": payloads}).to_csv("in.csv", index=False)
    assert "cannot be replaced" in apply("in.csv", "o.csv", "--column", "payload.vector", code=2)
    apply("in.csv", "out.npy", "--column", "payload.vector")
    assert np.load("out.npy") == MAPPED
