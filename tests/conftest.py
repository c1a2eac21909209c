"""Fixtures for all tests: a private cache, tiny real models, the command line and public data."""

import gc
import json
import os
import string
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from linmap_core.cli import main
from linmap_core.tasks.runs import run_task
from tests.encoders.server import EmbeddingServer
from tests.samples import RUNS, write_samples

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
PUBLIC_DATA = Path(os.environ.get("LINMAP_DATA") or ROOT.parent / "shared" / "data")
LETTERS = [
    *string.ascii_lowercase, *string.digits, *string.punctuation,
    *map(chr, range(0x0430, 0x0450)), *map(chr, range(0x0981, 0x09F2)),
]  # fmt: skip


# Nearly every test of these starts a browser, a process or a training run.
SLOW = ("browser", "pretrain", "test_faults.py", "encoders/test_cluster.py", "tasks/test_plugin.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(item.path.is_relative_to(ROOT / "tests" / part) for part in SLOW):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # udapi collects garbage for each file, and would walk every object of torch each time.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["LINMAP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LINMAP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, also set as LINMAP_DATA. Without it, the test is skipped."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("set LINMAP_DATA to a folder that holds the public data sets")
    os.environ["LINMAP_DATA"] = str(PUBLIC_DATA)
    return PUBLIC_DATA


def letter_tokenizer(window, framed=True):
    """A real WordPiece tokenizer that spells out Latin, Cyrillic and Bengali words."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    backend = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=True)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = {"unk_token": "[UNK]"}
    if framed:
        backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        specials |= {f"{n}_token": f"[{n.upper()}]" for n in ("pad", "cls", "sep", "mask")}
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=window, **specials)


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """`make_model(name, kind, width, window)` saves a seeded two-layer model; gives its folder."""

    def make(name, kind="bert", width=32, window=128):
        import torch
        from transformers import AutoConfig, AutoModel

        tokenizer = letter_tokenizer(window, framed=kind != "gpt2")
        extra = {
            "gpt2": {"bos_token_id": None, "eos_token_id": None},
            "longformer": {"attention_window": 16, "max_position_embeddings": window + 2},
        }.get(kind, {})
        sizes = {
            "vocab_size": len(tokenizer), "hidden_size": width, "num_hidden_layers": 2,
            "num_attention_heads": 2, "intermediate_size": 2 * width, "pad_token_id": 0,
            "max_position_embeddings": window, "initializer_range": 0.2,
        }  # fmt: skip
        torch.manual_seed(width)
        folder = tmp_path_factory.mktemp("models") / name
        AutoModel.from_config(AutoConfig.for_model(kind, **sizes | extra)).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_bert(make_model):
    return make_model("tiny-bert")


@pytest.fixture(scope="session")
def tiny_wide_bert(make_model):
    return make_model("tiny-wide", width=48)


@pytest.fixture(scope="session")
def tiny_gpt2(make_model):
    return make_model("tiny-gpt2", "gpt2")


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory, tiny_bert, tiny_wide_bert):
    folder = tmp_path_factory.mktemp("samples")
    write_samples(folder, [tiny_bert, tiny_wide_bert])
    return folder


@pytest.fixture(scope="session")
def fresh_study(sample_folder):
    """`fresh_study(name)` runs one of `samples.RUNS`, once; also saved as `name.linmap`."""

    @cache
    def made(name):
        task, data, options = RUNS[name]
        with chdir(sample_folder):
            study = run_task(task, data, **options)
        study.save(sample_folder / f"{name}.linmap")
        return study

    return made


@pytest.fixture
def server(monkeypatch):
    """An OpenAI-compatible server on loopback. No real key is in the environment."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with EmbeddingServer() as running:
        yield running


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """`cli("coref", "demo", "--json")` runs the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return run
