import json
import shutil
from pathlib import Path

import pytest

from linmap_core.context import within


@pytest.fixture
def passes(monkeypatch):
    """The windows that the model really reads."""
    from linmap_core.encoders.transformer import Runner

    read, forward = [], Runner._forward

    def counting(self, windows):
        read.extend(windows)
        return forward(self, windows)

    monkeypatch.setattr(Runner, "_forward", counting)
    return read


@pytest.fixture
def full_precision():
    with within(precision="float32"):
        yield


@pytest.fixture
def notes():
    with within(notes=[]) as context:
        yield context.notes


@pytest.fixture(scope="session")
def edit_json():
    """`edit_json(path, key=value)` changes a file, or makes it. None removes a key."""

    def edit(path, **changes):
        path.parent.mkdir(exist_ok=True)
        values = (json.loads(path.read_text()) if path.exists() else {}) | changes
        path.write_text(
            json.dumps({k: v for k, v in values.items() if changes.get(k, 0) is not None})
        )

    return edit


@pytest.fixture(scope="session")
def with_modules(tmp_path_factory, edit_json):
    """A copy of a model, laid out by hand as LaBSE is published: pooling, dense, normalise."""

    def make(base, **pooling):
        import torch
        from safetensors.torch import save_file

        folder = Path(shutil.copytree(base, tmp_path_factory.mktemp("models") / "sentences"))
        paths = {"Transformer": "", "Pooling": "1_Pooling", "Dense": "2_Dense", "Normalize": "3_N"}
        modules = [
            {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for i, (kind, path) in enumerate(paths.items())
        ]
        (folder / "modules.json").write_text(json.dumps(modules))
        edit_json(folder / "sentence_bert_config.json", max_seq_length=40, do_lower_case=False)
        pooling = pooling or {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
        edit_json(folder / "1_Pooling" / "config.json", word_embedding_dimension=32, **pooling)
        tanh = "torch.nn.modules.activation.Tanh"
        sizes = {"in_features": 32, "out_features": 12, "bias": True}
        edit_json(folder / "2_Dense" / "config.json", activation_function=tanh, **sizes)
        torch.manual_seed(0)
        weights = torch.nn.Linear(32, 12).state_dict(prefix="linear.")
        save_file(weights, folder / "2_Dense" / "model.safetensors")
        return folder

    return make


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """`hub(name, commit, folder)` puts a commit into a private hub cache, and makes it `main`."""
    from linmap_core.encoders import models

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    models._fetch_commit.cache_clear()

    def commit(name, number, folder):
        repository = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        snapshot = shutil.copytree(folder, repository / "snapshots" / number)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(number)
        return snapshot

    return commit
