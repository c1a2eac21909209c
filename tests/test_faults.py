"""Runs that are killed, and runs that share a cache."""

import subprocess
import sys
from collections import Counter

import pytest

import linmap

KILLS = 12
# Imports take seconds, so one process forks every run. A run logs each window as it starts on it.
# It kills itself at a set point of a set batch, so a busy machine changes nothing.
DRIVER = """
import os, signal, sys
from pathlib import Path
import linmap
import linmap_core.encoders.sentence_encoder
import linmap_core.encoders.token_encoder
import linmap_core.tasks.coref.run
from linmap_core.encoders import cache, hardware, transformer
from transformers import AutoModel, AutoTokenizer, BertModel

model, folder, kills = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
hardware.CPU_BATCH_TOKENS = 256
forward, insert = transformer.Runner._forward, cache.VectorCache._insert
started, fatal = [], None

def log(name, windows):
    with (folder / name).open("a") as file:
        print(*(hash(tuple(window.ids)) for window in windows), file=file)

def reach(point):
    if fatal == (len(started), point):
        log("lost", [] if point == "stored" else started[-1])
        os.kill(os.getpid(), signal.SIGKILL)

def logged(self, windows):
    started.append(windows)
    log("read", windows)
    reach("reading")
    return forward(self, windows)

def interrupted(self, rows):
    def uncommitted():
        yield from rows
        reach("storing")
    insert(self, uncommitted())
    reach("stored")

transformer.Runner._forward, cache.VectorCache._insert = logged, interrupted

def start(name):
    if pid := os.fork():
        return pid
    linmap.run("coref", "demo", models=[model], device="cpu").save(folder / name)
    os._exit(0)

log("lost", [])
for number in range(kills):
    fatal = 1 + number % 4, ("reading", "storing", "stored")[number % 3]
    assert os.waitpid(start("a.linmap"), 0)[1] == signal.SIGKILL
fatal, names = None, ["a.linmap"] if kills else ["a.linmap", "b.linmap"]
assert not any(os.waitpid(pid, 0)[1] for pid in [start(name) for name in names])
"""


@pytest.mark.parametrize("kills", [KILLS, 0], ids=["killed", "two at once"])
def test_the_study_equals_an_undisturbed_one_and_no_finished_window_is_repeated(
    kills, tiny_bert, tmp_path, monkeypatch
):
    monkeypatch.setattr("linmap_core.encoders.hardware.CPU_BATCH_TOKENS", 256)
    monkeypatch.setenv("LINMAP_CACHE", str(tmp_path / "calm"))
    calm = linmap.run("coref", "demo", models=[tiny_bert], device="cpu")
    monkeypatch.setenv("LINMAP_CACHE", str(tmp_path / "troubled"))
    subprocess.run([sys.executable, "-c", DRIVER, tiny_bert, tmp_path, str(kills)], check=True)
    read, lost = (Counter((tmp_path / log).read_text().split()) for log in ("read", "lost"))
    assert len(read) > 80
    assert bool(lost) == bool(kills)
    assert max((read - lost).values()) == 1, "only a batch that was under way is read again"
    studies = list(tmp_path.glob("*.linmap"))
    assert len(studies) == (1 if kills else 2)
    for study in map(linmap.open_study, studies):
        assert study.results == calm.results
        # A resumed run may pad its batches otherwise, which can move the last bit.
        assert study.vectors("tiny-bert") == pytest.approx(calm.vectors("tiny-bert"), abs=4e-3)
