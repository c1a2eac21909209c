"""A study as the data of its own task."""

import shlex
import shutil
import zlib
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.encoders import interface
from tests.conftest import ROOT

QUICK = {"features": ["ed", "ed-b"], "classifiers": ["logistic"], "languages": ["ipa", "ipa"]}
# task: (its sample, its other options)
TASKS = {
    "coref": ("mentions.csv", {"vectors": {"a": "ma.npy"}, "seed": 3}),
    "cognates": ("pairs.csv", QUICK | {"seed": 3}),
    "compare": ("words.txt", {"vectors": {"a": "wa.npy"}, "seed": 3, "maps": ["ridge", "cca"]}),
    "retrieval": ("questions.csv", {"vectors": {"a": "qa.npy"}, "seed": 3, "rerank": 20}),
}


@pytest.fixture
def folder(sample_folder, tmp_path, empty_cache):
    with chdir(shutil.copytree(sample_folder, tmp_path / "own", symlinks=True)):
        yield tmp_path / "own"


@pytest.fixture
def encoded(monkeypatch):
    """The names of the models that have encoded items."""
    names, encode = [], interface._encode

    def recording(request, *rest):
        names.append(request.spec.name)
        return encode(request, *rest)

    monkeypatch.setattr(interface, "_encode", recording)
    return names


def assert_same_scores(study, expected):
    pd.testing.assert_frame_equal(study.scores(), expected.scores(), atol=1e-5)
    assert (study.counts, study.title) == (expected.counts, expected.title)
    assert study.tables.keys() == expected.tables.keys()
    assert list(linmap.predictions(study)) == list(linmap.predictions(expected))


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_it_encodes_only_the_new_model_and_scores_as_one_run(task, folder, encoded, cli):
    data, options = TASKS[task]
    options = options | {"precision": "float32"}
    whole = linmap.run(task, data, models=["tiny-bert", "tiny-wide"], **options)
    first = linmap.run(task, data, models=["tiny-bert"], **options)
    first.save("first.linmap")
    before = (folder / "first.linmap").read_bytes()
    for path in (folder / data, *folder.glob("*.npy")):
        path.unlink()
    shutil.rmtree(folder.parent / "cache")
    encoded.clear()

    assert cli(task, "first.linmap", "--models", "tiny-wide", "--out", "more.linmap").code == 0
    more = linmap.open_study("more.linmap")
    assert set(encoded) == {"tiny-wide"}
    assert_same_scores(more, whole)
    assert more.settings["models"] == whole.settings["models"]
    assert shlex.split(more.command) == ["linmap", task, "first.linmap", "--models", "tiny-wide"]
    assert more.data_digest == first.data_digest
    assert_same_scores(linmap.run(task, first, models=["tiny-wide"]), whole)

    refused = cli(task, "first.linmap", "--models", "tiny-wide", "--out", "first.linmap", "--force")
    assert (refused.code, (folder / "first.linmap").read_bytes()) == (2, before)


@pytest.mark.slow
def test_a_stored_model_that_is_gone_keeps_its_scores(folder, tiny_gpt2):
    first = linmap.run("coref", "mentions.csv", models=["tiny-bert", "tiny-wide"])
    (folder / "tiny-bert").unlink()
    more = linmap.run("coref", first, models=[tiny_gpt2])
    for result in first.results:
        assert more.result(result.name).scores == pytest.approx(result.scores), result.name
    assert "tiny-bert → tiny-gpt2 (shared)" in more.maps
    assert any("behind tiny-bert is not here" in note for note in more.notes)


@pytest.mark.parametrize(("task", "letter"), [("coref", "m"), ("compare", "w")])
def test_a_file_of_vectors_can_be_added(task, letter, folder, fresh_study):
    whole = fresh_study(task)
    options = {"vectors": {"a": f"{letter}a.npy", "b": f"{letter}b.npy"}}
    first = linmap.run(task, TASKS[task][0], maps=["ridge"], **options)
    more = linmap.run(task, first, vectors={"c": f"{letter}b.npy"})
    assert list(more.embeddings) == ["a", "b", "c"]
    assert more.result("a → c").scores == pytest.approx(whole.result("a → b").scores)
    with pytest.raises(linmap.InputError, match="called 'b'"):
        linmap.run(task, first, vectors={"b": f"{letter}a.npy"})


def hashed(width):
    def embed(texts):
        seeds = [zlib.crc32(text.encode()) for text in texts]
        return [np.random.default_rng(seed).normal(size=width) for seed in seeds]

    return embed


def test_two_languages_and_functions_need_not_be_given_again(tmp_path):
    frame = pd.DataFrame({"en": [f"w{n}" for n in range(60)], "de": [f"v{n}" for n in range(60)]})
    columns = {"text": "en", "translation": "de"}
    whole = linmap.run("compare", frame, columns=columns, models={"a": hashed(4), "b": hashed(6)})
    linmap.run("compare", frame, columns=columns, models={"a": hashed(4)}).save(
        tmp_path / "a.linmap"
    )
    assert_same_scores(linmap.run("compare", tmp_path / "a.linmap", models={"b": hashed(6)}), whole)


@pytest.mark.parametrize("is_judged", [True, False])
def test_an_index_keeps_its_queries_and_judgements_or_its_stand_ins(is_judged, tmp_path):
    documents = pd.DataFrame({"id": range(100), "text": [f"text {n}" for n in range(100)]})
    qrels = pd.DataFrame({"query_id": [f"q{n}" for n in range(40)], "doc_id": range(40)})
    queries = pd.DataFrame({"id": qrels["query_id"], "text": documents["text"][:40] + "?"})
    given = {"queries": queries, "qrels": qrels} if is_judged else {}
    old, new = {"a": hashed(4), "b": hashed(5)}, {"c": hashed(6)}
    linmap.run("retrieval", documents, models=old, **given).save(tmp_path / "a.linmap")
    whole = linmap.run("retrieval", documents, models=old | new, **given)
    assert_same_scores(linmap.run("retrieval", tmp_path / "a.linmap", models=new), whole)


def test_a_stored_endpoint_is_never_called(server):
    texts = [f"text {n}" for n in range(30)]
    first = linmap.run("compare", texts, models={"a": f"m[url={server.url}]", "b": hashed(4)})
    calls = len(server.batches)
    assert list(linmap.run("compare", first, models={"c": hashed(6)}).embeddings) == ["a", "b", "c"]
    del first.embeddings["a"]
    with pytest.raises(linmap.InputError, match="calls none that it found in a file"):
        linmap.run("compare", first, models={"c": hashed(6)})
    assert len(server.batches) == calls


@pytest.mark.parametrize(
    ("task", "study", "options", "message"),
    [
        ("retrieval", "retrieval", {"vectors": {"c": "qa.npy"}}, "keeps the --vectors"),
        ("change", "change", {}, "few of its texts.*linmap change periods"),
        ("coref", "compare", {}, "is a compare study"),
        ("coref", "coref", {"seed": 5}, "keeps the --seed"),
        ("coref", "coref", {"context": "sentence"}, "keeps the --context"),
        ("coref", "coref", {"models": ["a=tiny-bert"]}, "another space called 'a'"),
    ],
)
def test_what_a_study_cannot_serve_is_refused(task, study, options, message, fresh_study):
    with pytest.raises(linmap.InputError, match=message):
        linmap.run(task, fresh_study(study), **options)


@pytest.mark.parametrize("task", ["coref", "cognates", "retrieval"])
def test_an_older_study_says_what_to_run(task):
    with pytest.raises(linmap.InputError, match=f"lacks .*: linmap {task} "):
        linmap.run(task, ROOT / "tests" / "release" / "format_2" / f"{task}.linmap")
