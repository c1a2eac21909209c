"""Studies and maps of every format open whole. All were written from `tests.samples`.

Those beside this file have format 1. What a file holds is read here from its zip, without linmap.
"""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.study.file import FORMAT
from linmap_core.study.views import JudgedPairs

HERE = Path(__file__).parent
STUDIES = sorted(path.relative_to(HERE).as_posix() for path in HERE.rglob("*.linmap"))
MAPS = json.loads((HERE / "maps.json").read_text("utf-8"))
TEXT_TABLES = ("items", "documents", "usages", "changes", "gold", "own_words")


class Stored:
    def __init__(self, name):
        self.archive = zipfile.ZipFile(io.BytesIO((HERE / name).read_bytes()))
        self.manifest = json.loads(self.archive.read("study.json"))

    def array(self, entry):
        return np.load(io.BytesIO(self.archive.read(entry["file"])))

    def table(self, key):
        return pd.read_parquet(io.BytesIO(self.archive.read(self.manifest["tables"][key])))


def test_there_is_a_study_of_every_format():
    assert {Stored(name).manifest["format"] for name in STUDIES} == set(range(1, FORMAT + 1))


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_keeps_its_scores_vectors_and_text_also_when_saved_again(name, tmp_path):
    stored = Stored(name)
    linmap.open_study(HERE / name).save(tmp_path / "again.linmap")
    for study in map(linmap.open_study, (HERE / name, tmp_path / "again.linmap")):
        for old in stored.manifest["results"]:
            result = study.result(old["name"])
            if result.kind == "baseline":
                old["scores"].pop("mixed_conll_f1", None)
            np.testing.assert_equal(
                {key: result.scores[key] for key in old["scores"]}, old["scores"]
            )
            assert old["threshold"] in (None, result.threshold)
            if old["draws"]:
                np.testing.assert_array_equal(result.draws, stored.array(old["draws"]))
        for space, old in stored.manifest["embeddings"].items():
            vectors = stored.array(old["vectors"])
            np.testing.assert_array_equal(study.vectors(space)[: len(vectors)], vectors)
        for key in stored.manifest["tables"].keys() & TEXT_TABLES:
            old = stored.table(key)
            pd.testing.assert_frame_equal(study.tables[key][old.columns][: len(old)], old)
        if "similarities" in stored.manifest["tables"]:
            assert len(JudgedPairs.of(study).frame) == len(stored.table("similarities"))
        assert study.maps.keys() == stored.manifest["maps"].keys()
        assert all(np.isfinite(study.vectors(mapped)).all() for mapped in study.maps)
        assert study.command == stored.manifest["command"]


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_exports(name, cli, tmp_path):
    files = {"--html": "r.html", "--csv": "s.csv", "--predictions": "p.csv"}
    arguments = [word for flag, file in files.items() for word in (flag, tmp_path / file)]
    finished = cli("export", HERE / name, *arguments)
    assert finished.code == 0, finished.err
    study = linmap.open_study(HERE / name)
    assert list(pd.read_csv(tmp_path / "s.csv")["Name"]) == [r.name for r in study.results]
    assert pd.read_csv(tmp_path / "p.csv")["result"].nunique() == 1


def test_a_stored_study_is_applied_with_its_own_scores(sample_folder):
    vectors, path = {n: sample_folder / f"m{n}.npy" for n in "ab"}, HERE / "format_2/coref.linmap"
    then = linmap.open_study(path)
    now = linmap.run("coref", sample_folder / "mentions.csv", vectors=vectors, using=path)
    for name in ("a → b", "a → b, mixed", "Pair scorer"):
        assert now.result(name).scores["conll_f1"] == pytest.approx(
            then.result(name).scores["conll_f1"]
        )


@pytest.mark.parametrize("name", MAPS)
def test_a_map_gives_its_stored_output(name):
    mapped = linmap.load_map(HERE / name).transform([MAPS[name]["given"]])
    assert mapped[0] == pytest.approx(MAPS[name]["mapped"], abs=1e-4)
