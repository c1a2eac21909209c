"""A tokenizer and an ALBERT from plain text."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import linmap
from linmap_core.context import within
from linmap_core.pretrain.corpus import read_lines
from linmap_core.pretrain.presets import PRESETS
from linmap_core.pretrain.run import _arguments, albert

PHRASES = ["কল খাওঁ", "কুল ডাঙৰ", "পানী আনা", "মাছ ধৰা", "গান গোৱা", "ঘৰ সজা"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A line repeats one phrase, so its other words give a hidden one away."""
    lots, path = random.Random(0), tmp_path_factory.mktemp("corpus") / "text.txt"
    lines = [f"{lots.choice(PHRASES)} " * lots.randint(3, 5) + str(n) for n in range(100)]
    path.write_text("\n".join(lines), "utf-8")
    return path


@pytest.fixture(scope="module")
def trained(corpus):
    return linmap.pretrain(corpus, corpus.parent / "own", steps=120, batch=8)


def test_held_out_loss_falls_below_the_unigram_models(trained):
    first, last = trained.losses.iloc[0], trained.losses.iloc[-1]
    assert last["held_out"] < last["unigram"] - 0.2
    assert last["held_out"] < first["held_out"]


def test_the_folder_is_a_model_that_keeps_vowel_signs(trained):
    found = linmap.encode(str(trained.folder), ["কল", "কুল", "গান গোৱা " * 80])
    assert found.unknown_share == 0
    assert not np.allclose(found.vectors[0], found.vectors[1])
    assert not [file for file in trained.folder.rglob("*") if file.suffix in (".bin", ".pt")]


@pytest.mark.slow
def test_a_stopped_run_resumes_to_the_same_weights(corpus, tmp_path, monkeypatch):
    from linmap_core.pretrain import run

    # The tokenizer's trainer breaks ties at random, so both runs get one tokenizer.
    tokenizer = run.train_tokenizer(corpus.read_text("utf-8").split("\n"), PRESETS["tiny"])
    monkeypatch.setattr(run, "train_tokenizer", lambda *_: tokenizer)
    monkeypatch.setattr(run, "_EVALUATIONS", 3)
    steps = []

    def stop_once(stage, done, _total):
        steps.extend([done] * (stage == "Training"))
        if steps == [1, 2, 3, 4, 5]:
            raise KeyboardInterrupt

    whole = linmap.pretrain(corpus, tmp_path / "whole", steps=9, batch=4)
    with within(progress=stop_once):
        with pytest.raises(KeyboardInterrupt):
            linmap.pretrain(corpus, tmp_path / "parts", steps=9, batch=4)
        parts = linmap.pretrain(corpus, tmp_path / "parts", steps=9, batch=4)
    assert steps[5:] == [4, 5, 6, 7, 8, 9]
    assert parts.losses["held_out"].tolist() == whole.losses["held_out"].tolist()
    assert len({(own.folder / "model.safetensors").read_bytes() for own in (whole, parts)}) == 1


def test_the_command_prints_the_curve_and_never_overwrites(trained, corpus, cli):
    same = cli("pretrain", corpus, "--out", trained.folder, "--steps", 120, "--batch", 8, "--json")
    assert same.json["losses"][-1]["step"] == 120
    assert b"Held out" in Path(trained.folder, "loss.svg").read_bytes()
    assert "other settings" in cli("pretrain", corpus, "--out", trained.folder).err
    assert "not an empty folder" in cli("pretrain", corpus, "--out", corpus.parent).err


@pytest.mark.slow
def test_force_replaces_another_training_and_no_other_file(corpus, tmp_path):
    linmap.pretrain(corpus, tmp_path, steps=1, batch=2)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(linmap.InputError, match="add --force"):
        linmap.pretrain(corpus, tmp_path, steps=2, batch=2)
    again = linmap.pretrain(corpus, tmp_path, steps=2, batch=2, force=True)
    assert again.losses["step"].tolist() == [1, 2]
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(linmap.InputError, match="not an empty folder"):
        linmap.pretrain(corpus, corpus.parent, force=True)


def test_lines_and_a_table_give_the_same_corpus(corpus, tmp_path):
    lines = corpus.read_text("utf-8").split("\n")
    for name in ("a.txt", "a.tsv"):
        (tmp_path / name).write_text("Id\tText\n" + "".join(f"7\t{t}\n" for t in lines), "utf-8")
        assert read_lines(tmp_path / name) == read_lines(corpus) == lines
    assert read_lines(shutil.copy(corpus, tmp_path / "train.as")) == lines


def test_axomiyaberta_is_table_3_4():
    config = albert(PRESETS["axomiyaberta"], 32_001).config
    sizes = config.embedding_size, config.hidden_size, config.intermediate_size
    assert sizes == (128, 768, 3072)
    assert (config.num_hidden_layers, config.num_attention_heads) == (6, 12)
    assert (config.max_position_embeddings, config.hidden_dropout_prob) == (514, 0.1)


@pytest.mark.parametrize(("device", "expected"), [("cuda:1", "cuda:1"), ("cuda", "cuda:0")])
def test_of_several_gpus_the_trainer_takes_the_named_one_and_keeps_its_batch(
    tmp_path, monkeypatch, device, expected
):
    made_current = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "set_device", made_current.append)
    with within(precision="float32"):
        arguments = _arguments(tmp_path, PRESETS["tiny"], device)
    assert (str(arguments.device), str(made_current[-1])) == (expected, expected)
    assert (arguments.n_gpu, arguments.train_batch_size) == (1, PRESETS["tiny"].batch)
