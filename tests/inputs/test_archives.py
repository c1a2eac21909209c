import zipfile

import pytest

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.archives import members
from linmap_core.inputs.tables import read_table
from linmap_core.inputs.text import read_text
from linmap_core.inputs.vectors import load_vectors


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_and_its_folder_give_the_same_files_without_litter(tmp_path):
    names = ["b/c/USES.csv", "a/uses.tsv", "__MACOSX/a/uses.tsv", "a/._uses.tsv", "a/other.txt"]
    path = zipped(tmp_path / "t.zip", {name: name for name in names})
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "t")
    for source in (path, tmp_path / "t"):
        assert [read_text(m) for m in members(source, "*uses.*")] == ["a/uses.tsv", "b/c/USES.csv"]


@pytest.mark.parametrize(
    ("name", "read"),
    [("b.zip", members), ("b.npz", load_vectors), ("b.xlsx", lambda path: read_table(path, ["a"]))],
)
def test_a_zip_bomb_is_refused_as_a_zip_an_npz_or_a_workbook(tmp_path, monkeypatch, name, read):
    monkeypatch.setattr(limits, "SMALL_BYTES", 2**20)
    with pytest.raises(InputError, match="would unpack to 4 MiB"):
        read(zipped(tmp_path / name, {"a.npy": bytes(4 * 2**20)}))


def test_deep_or_crowded_archives_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="nest over 32"):
        members(zipped(tmp_path / "deep.zip", {"a/" * 40 + "f": "x"}))
    monkeypatch.setattr(limits, "FILES", 1)
    with pytest.raises(InputError, match="over 1 files"):
        members(zipped(tmp_path / "many.zip", {"a": "x", "b": "x"}))


def test_a_cut_zip_is_named(tmp_path):
    path = zipped(tmp_path / "cut.zip", {"a": "x" * 100})
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=r"cut\.zip: damaged"):
        members(path)
