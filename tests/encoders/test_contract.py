"""What every encoder must do. `ToyEncoder` shows all that a new one needs."""

import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file, save_file

from linmap import Space, encode
from linmap_core.encoders import interface, parse_model
from linmap_core.encoders.cache import clear_cache
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import choose_hardware
from linmap_core.encoders.specs import named_model

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXTS = ["a", "the dam broke at dawn", "কুল", "word " * 70, "a"]
REGISTERED = [name.rpartition(":")[2] for name in interface.ENCODERS]


class ToyEncoder:
    caveats, shares_passes = (), False

    def __init__(self, name, salt):
        self.identity, self.spaces = salt, [Space(name, "toy", fingerprint=salt)]

    @classmethod
    def open(cls, request):
        salt = Path(request.spec.source, "salt")
        return cls(request.spec.name, salt.read_text()) if salt.exists() else None

    def placed(self, device):
        return choose_hardware(device)

    def read(self, passages, hardware):
        for passage in passages:
            random = np.random.default_rng(zlib.crc32((self.identity + passage.text).encode()))
            yield {passage: [np.array([*random.normal(size=4), 0, 1], np.float32)]}


@pytest.fixture
def make(tiny_bert, with_modules, server, tmp_path, monkeypatch):
    """A model that this encoder serves. A newly registered encoder fails until it has one here."""
    monkeypatch.setattr(interface, "ToyEncoder", ToyEncoder, raising=False)
    monkeypatch.setattr(
        interface, "ENCODERS", [f"{interface.__name__}:ToyEncoder", *interface.ENCODERS]
    )
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "salt").write_text("salt")
    folders = {
        "SentenceEncoder": with_modules(tiny_bert),
        "TokenEncoder": tiny_bert,
        "ToyEncoder": tmp_path / "toy",
    }
    others = {"FunctionEncoder": server.vectors, "EndpointEncoder": f"m[url={server.url}]"}

    def made(kind):
        model = others.get(kind) or shutil.copytree(folders[kind], tmp_path / "model")
        assert type(opened(model)).__name__ == kind
        return model

    return made


@pytest.fixture(params=[*REGISTERED, "ToyEncoder"])
def model(request, make):
    return named_model(make(request.param))


@pytest.fixture(params=["SentenceEncoder", "TokenEncoder", "ToyEncoder"])
def folder(request, make):
    return make(request.param)


def opened(model):
    return interface.open_encoder(Request(parse_model(named_model(model))))


def test_a_batch_equals_single_texts(model):
    together = encode(model, TEXTS).vectors
    clear_cache()
    alone = np.vstack([encode(model, [text]).vectors for text in TEXTS])
    assert together == pytest.approx(alone, abs=1e-5)


def test_the_cache_gives_what_a_fresh_pass_gives(model, monkeypatch):
    fresh = encode(model, TEXTS)
    if opened(model).identity is not None:
        monkeypatch.delattr(type(opened(model)), "read")
    cached = encode(model, TEXTS)
    assert np.array_equal(cached.vectors, fresh.vectors)
    assert (cached.space, cached.unknown_share) == (fresh.space, fresh.unknown_share)


@pytest.mark.parametrize("kind", ["SentenceEncoder", "TokenEncoder", "EndpointEncoder"])
def test_a_prompt_changes_the_identity_and_the_space(make, kind):
    model = str(make(kind))
    bare, prompted = opened(model), opened(f"{model}[prompt=a: ]")
    assert prompted.identity != bare.identity
    assert not prompted.spaces[0].same_as(bare.spaces[0])


def test_the_identity_outlasts_a_move_and_files_that_decide_nothing(folder, edit_json):
    before = opened(folder)
    moved = folder.rename(folder.with_name("elsewhere"))
    for name in ("README.md", "notes.txt", "results.json", "training_args.bin"):
        (moved / name).write_text("{}")
    edit_json(moved / "config.json", transformers_version="9.9")
    after = opened(moved)
    assert after.identity == before.identity
    assert after.spaces[0].same_as(before.spaces[0])
    assert str(folder.parent) not in repr(after.spaces)


def test_the_identity_changes_with_whatever_changes_the_vectors(folder, edit_json):
    def scale(path):
        save_file({k: v * 1.1 for k, v in load_file(path).items()}, path, {"format": "pt"})

    changes = {
        "salt": lambda path: path.write_text("pepper"),
        "model.safetensors": scale,
        "config.json": lambda path: edit_json(path, hidden_act="relu"),
        "tokenizer.json": lambda path: edit_json(path, normalizer={"type": "NFC"}),
        "2_Dense/model.safetensors": scale,
        "1_Pooling/config.json": lambda path: edit_json(path, pooling_mode="max"),
        "sentence_bert_config.json": lambda path: edit_json(path, max_seq_length=9),
    }
    for name in [name for name in changes if (folder / name).exists()]:
        identity, before = opened(folder).identity, encode(str(folder), [*TEXTS, "Dam"])
        changes[name](folder / name)
        after = encode(str(folder), [*TEXTS, "Dam"])
        assert opened(folder).identity != identity, name
        assert not after.space.same_as(before.space), name
        assert not np.allclose(after, before), name
