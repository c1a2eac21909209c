"""No input is lost, no run is wasted, and nothing private leaves with a study."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import linmap
from linmap_core.context import warn, within
from linmap_core.errors import InputError, without_text
from linmap_core.files import atomic_write
from linmap_core.inputs.registry import data_folder
from linmap_core.inputs.text import read_text
from linmap_core.study.migrations import migrated
from linmap_core.tasks import jobs

COREF = "coref", "mentions.csv", "--vectors", "a=ma.npy"
COMPARE = "compare", "--vectors", "a=wa.npy", "--vectors", "b=wb.npy"
RELEASED = Path(__file__).parent / "release"


@pytest.fixture
def folder(sample_folder, tmp_path, monkeypatch):
    own = Path(shutil.copytree(sample_folder, tmp_path / "Jo's secret work", symlinks=True))
    monkeypatch.chdir(own)
    return own


@pytest.fixture
def no_run(monkeypatch):
    monkeypatch.setattr("linmap_core.tasks.runs.run_task", lambda *_, **__: pytest.fail("It ran."))


@pytest.mark.parametrize(
    ("arguments", "out"),
    [
        (COREF, "mentions.csv"),
        (COREF, "periods/../ma.npy"),
        (COREF, "linked.csv"),
        (("change", "periods"), "periods/1900.txt"),
        (("change", "periods", "--gold", "gold.tsv"), "gold.tsv"),
        (("cognates", "pairs.csv", "--lexicon", "words.txt,gold.tsv"), "words.txt"),
        (("compare", "words.txt", "--models", "tiny-bert"), "tiny-bert/config.json"),
    ],
)
def test_a_run_refuses_to_write_over_an_input_before_it_starts(arguments, out, folder, cli, no_run):
    os.link("mentions.csv", "linked.csv")
    before = Path(out).read_bytes()
    finished = cli(*arguments, "--out", out)
    assert (finished.code, "is one of the inputs" in finished.err) == (2, True)
    assert Path(out).read_bytes() == before


@pytest.mark.parametrize("out", [".", "periods", "x" * 300, "words.txt/s", f"new/{'x' * 300}/s"])
def test_an_output_that_cannot_be_written_is_refused_first(out, folder, cli, no_run):
    before = sorted(folder.iterdir())
    assert cli(*COMPARE, "--out", out).code == 2
    assert cli("export", RELEASED / "compare.linmap", "--html", out).code == 2
    assert sorted(folder.iterdir()) == before


def test_an_export_replaces_neither_its_study_nor_another_export(folder, cli):
    shutil.copy(RELEASED / "compare.linmap", "s.linmap")
    assert "is one of the inputs" in cli("export", "s.linmap", "--csv", "./s.linmap").err
    assert "one name" in cli("export", "s.linmap", "--csv", "x", "--latex", "x").err
    assert linmap.open_study("s.linmap").task == "compare"


def test_a_study_whose_folder_fails_after_the_run_is_kept(folder, cli, empty_cache, monkeypatch):
    monkeypatch.setattr("linmap_core.files.check_output", lambda *_: None)
    finished = cli(*COMPARE, "--out", "words.txt/s.linmap")
    (kept,) = (empty_cache / "studies").iterdir()
    assert (finished.code, str(kept) in finished.err) == (2, True)
    assert linmap.open_study(kept).results


def test_the_next_save_removes_what_a_killed_one_left(tmp_path):
    killed = (
        "import os, sys; from linmap_core.files import atomic_write\n"
        "with atomic_write(sys.argv[1]) as scratch: scratch.write_text('half'); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "a"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    with atomic_write(tmp_path / "b") as living:
        living.write_text("b")
        with atomic_write(tmp_path / "c") as scratch:
            scratch.write_text("c")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "c"]


def test_a_study_with_any_damaged_array_header_is_refused(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3000, 12)).astype(np.float32)
    spaces = {"a": linmap.Embeddings(linmap.Space("a"), vectors)}
    linmap.Study("compare", "T", "r2", embeddings=spaces).save(path := tmp_path / "s.linmap")
    whole = path.read_bytes()
    start = whole.index(b"\x93NUMPY")
    for at in range(start, start + 128):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(InputError, match="not a whole linmap study"):
            linmap.open_study(path)


def test_a_study_holds_no_folder_of_its_authors(folder, cli, tmp_path, monkeypatch):
    Path("old.csv").write_bytes(
        Path("mentions.csv").read_text().replace("The", "Thé").encode("cp1252")
    )
    models = f"{folder / 'tiny-bert'},wide={folder / 'tiny-wide'}@1"
    arguments = folder / "old.csv", "--models", models, "--vectors", f"a={folder / 'ma.npy'}"
    monkeypatch.chdir(tmp_path)
    assert cli("coref", *arguments, "--out", "s.linmap").code == 0
    assert cli("export", "s.linmap", "--html", "r.html").code == 0
    with zipfile.ZipFile("s.linmap") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
    assert "secret work" not in Path("r.html").read_text("utf-8")
    study = linmap.open_study("s.linmap")
    assert (
        study.command
        == "linmap coref old.csv --models tiny-bert,wide=tiny-wide@1 --vectors a=ma.npy"
    )
    assert any(note.startswith("old.csv was read as") for note in study.notes)
    # On its author's machine, the study still finds its models.
    assert study.with_folders().settings["data"] == str(folder / "old.csv")


def test_an_older_studys_folders_are_hidden_and_its_files_stay_apart():
    vectors = {"a": "/home/jo/x/v.npy", "b": "/home/jo/y/v.npy", "c": "C:\\Users\\jo\\w.npy"}
    settings = {"data": "/home/jo/set", "gold": "/home/jo/set/truth/g.txt", "vectors": vectors}
    notes = ["/home/jo/set/1.txt was read as cp1252."]
    study = linmap.Study("change", "T", "spearman", settings=settings, notes=notes)
    study = study.without_folders()
    assert "jo" not in json.dumps([study.settings, study.notes])
    assert (study.settings["gold"], study.notes[0][:9]) == ("set/truth/g.txt", "set/1.txt")
    assert len(set(study.settings["vectors"].values())) == 3


@pytest.mark.parametrize(
    "note",
    [
        "3 spans, such as 'secret' in \"doc's secret\", are given twice.",
        "2 gold words are not targets, such as secret, secrets. Add them.",
        "Targets that are absent have no score there: secret in 1900; secrets in 2000.",
        "Between 1900 and 2000, these words moved most: secret, secrets.",
        "3 of 9 words moved further, led by secret, secrets. Chance alone would flag 1 in 20.",
    ],
)
def test_without_text_an_older_studys_note_keeps_its_point_and_loses_its_words(note):
    (kept,) = migrated(linmap.Study("labels", "T", "accuracy", notes=[note]), 2).notes
    assert kept == note
    assert "secret" not in without_text(kept)
    assert without_text(kept).startswith(note[:12])


def test_a_notes_examples_stay_apart_through_saving(tmp_path):
    with within(notes=[]) as context:
        warn("2 words were left out.", ["secret", "it's"])
    linmap.Study("compare", "T", "r2", notes=context.notes).save(tmp_path / "s.linmap")
    (note,) = linmap.open_study(tmp_path / "s.linmap").notes
    assert note == "2 words were left out. For example: 'secret', \"it's\"."
    assert without_text(note) == "2 words were left out."


@pytest.mark.parametrize(
    "arguments",
    [
        (*COMPARE, "--out"),
        ("export", RELEASED / "coref.linmap", "--predictions"),
        ("export", RELEASED / "coref.linmap", "--map"),
        ("export", RELEASED / "coref.linmap", "--with-weights"),
        ("apply", RELEASED / "format_2" / "map.safetensors", "ma.npy", "--out"),
        ("studies", RELEASED / "coref.linmap", "--csv"),
    ],
    ids=["run", "predictions", "map", "with-weights", "apply", "studies"],
)
def test_no_command_replaces_a_file_without_force(arguments, folder, cli):
    Path("thesis.parquet").write_text("Years of work")
    refused = cli(*arguments, "thesis.parquet")
    assert (refused.code, "--force" in refused.err) == (2, True)
    assert Path("thesis.parquet").read_text() == "Years of work"
    assert cli(*arguments, "thesis.parquet", "--force").code == 0
    assert Path("thesis.parquet").read_bytes() != b"Years of work"


def test_even_force_leaves_a_studys_corpus_and_the_compared_studies_alone(folder, cli):
    assert cli(*COREF, "--out", "s.linmap").code == 0
    before = Path("mentions.csv").read_bytes(), Path("s.linmap").read_bytes()
    for arguments in (
        ("export", "s.linmap", "--predictions", "mentions.csv"),
        ("studies", "s.linmap", "--csv", "s.linmap"),
    ):
        assert "is one of the inputs" in cli(*arguments, "--force").err
    assert (Path("mentions.csv").read_bytes(), Path("s.linmap").read_bytes()) == before


def test_a_whole_study_cannot_be_written_without_its_text(cli, tmp_path):
    out = tmp_path / "s.linmap"
    refused = cli("export", RELEASED / "coref.linmap", "--with-weights", out, "--no-text")
    assert (refused.code, out.exists()) == (2, False)


def test_without_text_the_clusters_hold_no_words_and_score_the_same(cli, tmp_path):
    scores = []
    for flag in ("--text", "--no-text"):
        for name in ("gold", "a->b"):
            words = "--conll", tmp_path / name[0], "--result", name, flag, "--force"
            assert cli("export", RELEASED / "coref.linmap", *words).code == 0
        scores.append(cli("score", tmp_path / "g", tmp_path / "a", "--json").json)
    written = (tmp_path / "g").read_text("utf-8")
    assert scores[0] == pytest.approx(scores[1])
    assert "before" not in written
    assert "d0" not in written


def test_what_was_assumed_is_shown_when_the_run_is_refused(tmp_path, cli):
    (tmp_path / "t.csv").write_bytes(
        "text\nété à Noël\ndéjà reçu, hélas\n".replace(",", "").encode("cp1252")
    )
    guessed = cli("compare", tmp_path / "t.csv", "--columns", "text=none")
    assert (guessed.code, "was read as" in guessed.err) == (2, True)
    told = cli("compare", tmp_path / "t.csv", "--encoding", "utf-8")
    assert (told.code, "line 2" in told.err) == (2, True)
    assert "line 2" in cli("score", *[tmp_path / "t.csv"] * 2, "--encoding", "utf-8").err


def test_a_failed_write_of_progress_does_not_end_a_run(folder, empty_cache, monkeypatch):
    job, write = jobs.Job(empty_cache / "job"), jobs.Job.write
    job.write(
        "request", {"task": "compare", "options": {"vectors": {"a": "wa.npy", "b": "wb.npy"}}}
    )

    def full(self, name, value):
        if value["state"] == "running":
            raise InputError("The disk is full.")
        write(self, name, value)

    monkeypatch.setattr(jobs.Job, "write", full)
    job.run()
    assert json.loads((job.folder / "status.json").read_text())["state"] == "done"


def test_the_encoding_of_a_users_files_is_not_forced_on_a_registered_set(public_data):
    with within(encoding="cp1252"):
        assert "অ" in read_text(data_folder("wikipron") / "asm_beng_broad.tsv")
