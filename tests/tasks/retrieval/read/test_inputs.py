"""Every kind of input, and what is counted or refused."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.context import within
from linmap_core.tasks.retrieval.collection import collect
from linmap_core.tasks.retrieval.options import RetrievalOptions
from linmap_core.tasks.retrieval.read import read_contents
from linmap_core.tasks.retrieval.read.files import read_qrels, read_texts


def run(data, **options):
    return linmap.run("retrieval", data, maps=["ridge"], **options)


def scores(study):
    return {result.name: result.scores for result in study.results}


def collected(data, **options):
    notes = []
    with within(notes=notes):
        return collect(read_contents(RetrievalOptions.of(data=data, **options), {}), 0), notes


def test_a_zip_loose_tables_and_vectors_with_ids_give_what_the_folder_gives(beir):
    expected = scores(run("set", **beir))
    assert scores(run(shutil.make_archive("set", "zip", ".", "set"), **beir)) == expected
    ids = [f"d{n}" for n in range(120)] + [f"q{n}" for n in range(60)]
    both = np.vstack([np.load("old.npy"), np.load("old-q.npy")])
    np.save("both.npy", both)
    pd.DataFrame({"id": ids, "vector": list(both)})[::-1].to_parquet("named.parquet")
    for file in ("both.npy", "named.parquet"):
        files = {"old": file, "new": "new.npy"}
        assert scores(run("set", vectors=files, query_vectors={"new": "new-q.npy"})) == expected
    loose = run("set/corpus.jsonl", queries="set/queries.jsonl", qrels="set/qrels/test.tsv", **beir)
    assert (loose.counts["queries"], loose.counts["dev queries"]) == (32, 8)
    assert "8 were set aside to choose on" in " ".join(loose.notes)


@pytest.mark.parametrize("texts", [True, False], ids=["texts", "vectors alone"])
def test_with_no_judgements_the_new_models_neighbours_are_the_truth(texts, beir):
    shutil.rmtree("set/qrels")
    study = run("set" if texts else None, **beir)
    assert study.result("new").scores["ndcg10"] == pytest.approx(1)
    assert all(r.scores["recall10"] == pytest.approx(r.scores["kept10"]) for r in study.results)
    assert ("BM25" in scores(study)) == texts
    assert study.finding.startswith("No verdict")


def test_in_a_labelled_table_a_hit_is_relevant_if_it_has_the_querys_label(beir):
    labels = np.arange(120) % 30
    table = pd.DataFrame({"Text": [f"text {n}" for n in range(120)], "Label": labels})
    table.to_csv("table.csv", index=False)
    study = run("table.csv", vectors=beir["vectors"])
    hits = linmap.predictions(study, "old").astype({"query_id": int, "doc_id": int})
    assert (study.counts["documents"], study.counts["queries"]) == (96, 24)
    assert not set(hits["query_id"]) & set(hits["doc_id"])
    right = labels[hits["query_id"] - 1] == labels[hits["doc_id"] - 1]
    ranks = hits[right].groupby("query_id")["rank"].min()
    assert study.result("old").scores["mrr10"] == pytest.approx((1 / ranks).sum() / 24)


def test_labels_that_are_spelt_nearly_alike_are_one(tmp_path):
    labels = ["café", "Café", "cafe\u0301.", "tea"] * 5
    pd.DataFrame({"text": list("abcdefghijklmnopqrst"), "label": labels}).to_csv(tmp_path / "t.csv")
    collection, notes = collected(str(tmp_path / "t.csv"))
    assert set(collection.documents["label"]) == {"café", "tea"}
    assert notes[0].without_text == "In 10 rows, a label was read as one spelt nearly alike."


def test_judgements_that_name_absent_ids_are_counted(beir):
    with Path("set/qrels/test.tsv").open("a") as file:
        file.write("q20\tgone\t1\nq21\tlost\t1\nnobody\td1\t1\n")
    assert collected("set")[1] == [
        "1 of 123 judgements name an absent query, and were left out. For example: 'nobody'.",
        "2 of 122 judgements name an absent document, and were left out. "
        "For example: 'gone', 'lost'.",
    ]


def test_a_query_that_is_a_document_is_not_its_own_hit(beir):
    corpus = Path("set/corpus.jsonl")
    corpus.write_text(corpus.read_text().replace('"d0"', '"q30"').replace("w0 v0", "w3 u30"))
    hits = linmap.predictions(run("set", **beir), "BM25").query("query_id == 'q30'")
    assert len(hits) == 10
    assert "q30" not in set(hits["doc_id"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--query-vectors", "old=new-q.npy"], "new-q.npy is 16 wide, and old.npy is 12 wide"),
        (["--query-vectors", "old=old.npy"], "has 120 rows, and set/queries.jsonl has 60"),
        ([], "in --query-vectors) has 180"),
        (["--qrels", "other.txt"], "No judgement names a query that is there"),
    ],
)
def test_files_that_do_not_fit_are_refused_before_anything_is_written(change, message, beir, cli):
    Path("other.txt").write_text("1 0 d1 1\n2 0 d2 1\n")
    files = "--vectors old=old.npy --vectors new=new.npy --query-vectors new=new-q.npy"
    done = cli("retrieval", "set", *files.split(), *change, "--out", "s.linmap")
    assert (done.code, Path("s.linmap").exists()) == (2, False)
    assert message in " ".join(done.err.split())


@pytest.mark.parametrize(
    "text",
    [
        "query-id\tcorpus-id\tscore\n007\td1\t2\n8\tNA\t0\n",
        "\ufeffQuery ID;Doc ID;Relevance\r\n007;d1;2\r\n\r\n8;NA;0\r\n",
        "007 0 d1 2\n8  Q0  NA  0\n",
        "007\t0\td1\t2\n8\t0\tNA\t0\n",
        "007,d1,2\n8,NA,0\n",
    ],
)
def test_judgements_read_alike_in_each_form(text, tmp_path):
    (tmp_path / "qrels.txt").write_bytes(text.encode())
    assert read_qrels(tmp_path / "qrels.txt").to_numpy().tolist() == [
        ["007", "d1", 2],
        ["8", "NA", 0],
    ]


def test_a_repeated_id_is_refused_with_its_row(tmp_path):
    (tmp_path / "t.csv").write_text("id,text\na,one\nb,two\na,three\n")
    with pytest.raises(linmap.InputError, match=r"t\.csv.* 4.*'a' was used before"):
        read_texts(tmp_path / "t.csv")


def test_banking77_has_train_as_its_index_and_test_as_its_queries(public_data):
    collection, notes = collected("banking77")
    assert (len(collection.documents), len(collection.rows("test")), notes) == (10_003, 3080, [])
    dev = collection.queries.iloc[collection.rows("dev")]
    assert collection.documents["id"].iloc[dev["itself"]].tolist() == dev["id"].tolist()


def test_xquads_sentences_hold_the_start_of_each_answer(public_data):
    collection = collected("xquad-sentences")[0]
    articles = json.loads((public_data / "xquad" / "xquad.en.json").read_text("utf-8"))["data"]
    questions = [q for article in articles for p in article["paragraphs"] for q in p["qas"]]
    answers = {question["id"]: question["answers"][0]["text"] for question in questions}
    relevant = collection.documents["text"].iloc[collection.judgements.grades.indices]
    assert len(collection.documents) == 1216
    for query, sentence in zip(collection.queries["id"], relevant, strict=True):
        assert answers[query].split()[0] in sentence


def test_xquad_is_parallel_across_languages_and_split_by_article(public_data):
    english, across = (collected("xquad", languages=own)[0] for own in (["en"], ["hi", "en"]))
    assert (len(across.documents), len(across.queries)) == (240, 1190)
    assert across.documents.equals(english.documents)
    assert (across.judgements.grades != english.judgements.grades).nnz == 0
    assert across.queries["text"].str.contains("[अ-ह]").mean() > 0.99
    assert across.queries.groupby("group")["split"].nunique().max() == 1
