"""Saving and opening studies."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.files import DEMO_STUDIES
from linmap_core.study.file import plain
from linmap_core.tasks.registry import TASKS


@pytest.mark.parametrize("task", TASKS)
def test_a_reopened_study_has_the_same_numbers(task, tmp_path):
    study = linmap.open_study(f"demo-{task}")
    study.save(tmp_path / "copy.linmap")
    copy = linmap.open_study(tmp_path / "copy.linmap")
    assert study.task == task
    assert json.dumps(copy.summary(), default=plain) == json.dumps(study.summary(), default=plain)
    for name, table in study.tables.items():
        pd.testing.assert_frame_equal(copy.tables[name], table)
    for name, embeddings in study.embeddings.items():
        assert np.array_equal(copy.vectors(name), embeddings.vectors)


def test_each_demo_stays_under_8_mb():
    assert max(path.stat().st_size for path in DEMO_STUDIES.iterdir()) < 8 * 10**6


def test_a_cut_study_is_named(cli, tmp_path):
    (tmp_path / "cut.linmap").write_bytes((DEMO_STUDIES / "compare.linmap").read_bytes()[:9000])
    finished = cli("export", tmp_path / "cut.linmap", "--csv", tmp_path / "x.csv")
    assert finished.code == 2
    assert "cut.linmap: not a whole linmap study" in finished.err


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [('{"format": 99}', "Upgrade linmap"), (" " * 10**7, "unpacks to")],
    ids=["new", "large"],
)
def test_a_study_too_new_or_too_large_is_refused(manifest, cause, tmp_path):
    with zipfile.ZipFile(tmp_path / "s.linmap", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.json", manifest)
    with pytest.raises(linmap.InputError, match=cause):
        linmap.open_study(tmp_path / "s.linmap")


def test_a_full_disk_leaves_the_earlier_study_whole(tmp_path, monkeypatch):
    study, path = linmap.open_study("demo-compare"), tmp_path / "s.linmap"
    study.save(path)
    before = path.read_bytes()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    with pytest.raises(linmap.InputError, match="No space left"):
        study.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
