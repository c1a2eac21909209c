"""A column has a role only by a listed name or by `--columns`."""

import pandas as pd
import pytest

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.tasks.retrieval.collection import collect
from linmap_core.tasks.retrieval.options import RetrievalOptions
from linmap_core.tasks.retrieval.read import read_contents
from linmap_core.tasks.retrieval.read.files import read_qrels, read_texts

TEXTS = [f"text {n}" for n in range(12)]


def test_a_payload_is_no_label_unless_it_is_named():
    frame = pd.DataFrame({"text": TEXTS, "category": ["a", "b"] * 6})
    with within(notes=[]) as run:
        assert "label" not in read_texts(frame)[0]
    assert "--columns label=category" in run.notes[0]
    assert read_texts(frame, {"label": "category"})[0]["label"][1] == "b"


@pytest.mark.parametrize("others", [{"topic_no": range(51, 63)}, {"id": TEXTS, "qid": range(12)}])
def test_judgements_never_meet_ids_that_are_in_doubt(others):
    frame, name = pd.DataFrame({"text": TEXTS} | others), [*others][-1]
    with pytest.raises(InputError, match=f"'{name}' could hold the ids.*query_id=NAME"):
        read_texts(frame, of_queries=True, is_judged=True)
    texts, _ = read_texts(frame, {"query_id": name}, of_queries=True, is_judged=True)
    assert texts["id"].tolist() == list(map(str, others[name]))


def test_grades_under_another_name_are_not_read_as_ones():
    frame = pd.DataFrame({"qid": ["1", "1"], "docno": ["a", "b"], "judgment": [0, 2]})
    with pytest.raises(InputError, match="'judgment' could hold the grades"):
        read_qrels(frame)
    assert read_qrels(frame, {"grade": "judgment"})["grade"].tolist() == [0, 2]


def test_beirs_train_queries_are_not_reported_as_unjudged(tmp_path):
    (tmp_path / "qrels").mkdir()
    for name, prefix in (("corpus", "d"), ("queries", "q")):
        rows = pd.DataFrame({"_id": [f"{prefix}{n}" for n in range(12)], "text": TEXTS})
        rows.to_json(tmp_path / f"{name}.jsonl", orient="records", lines=True)
    for first, split in enumerate(("train", "dev", "test")):
        rows = "".join(f"q{n}\td{n}\t1\n" for n in range(first, 12, 3))
        (tmp_path / "qrels" / f"{split}.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    with within(notes=[]) as run:
        collection = collect(read_contents(RetrievalOptions.of(data=tmp_path), {}), 0)
    assert (len(collection.queries), run.notes) == (8, [])
