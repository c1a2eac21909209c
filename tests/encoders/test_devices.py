"""What GPUs do wrong, simulated on the CPU."""

import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from linmap import InputError, encode, run
from linmap_core.context import within
from linmap_core.encoders import placement, transformer
from linmap_core.encoders.cache import clear_cache
from linmap_core.encoders.placement import hardware_used

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXTS = [f"text number {i}" for i in range(20)]


@pytest.fixture(params=["tokens", "modules"])
def model(request, tiny_bert, with_modules, tmp_path):
    if request.param == "modules":
        return with_modules(tiny_bert)
    return shutil.copytree(tiny_bert, tmp_path / "model")


@pytest.fixture
def cards(monkeypatch):
    """`cards(True, False)` has torch count two GPUs, of which the second fails when it is used."""
    ones = torch.ones

    def install(*working):
        def on_card(*shape, device="cpu", **options):
            if str(device).startswith("cuda"):
                if not working[torch.device(device).index or 0]:
                    raise RuntimeError("CUDA error: no kernel image is available\nMore advice.")
                device = "cpu"
            return ones(*shape, device=device, **options)

        monkeypatch.setattr(torch, "ones", on_card)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(working))
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        placement._fault_of.cache_clear()

    yield install
    placement._fault_of.cache_clear()


def test_auto_goes_on_with_the_cpu_when_a_counted_card_fails(tiny_bert, cards, notes):
    cards(False)
    with within(model_runs=[], precision="auto") as context:
        assert len(encode(tiny_bert, TEXTS)) == 20
    used = hardware_used(context.model_runs)
    assert used["device"] == "cpu" and used["precision"] in ("float32", "bfloat16")
    assert "(CUDA error: no kernel image is available), so models ran on cpu" in notes[0]


def test_auto_takes_a_card_that_works_and_a_named_one_that_fails_is_refused(cards, notes):
    cards(True, False)
    assert (placement.resolve_device(), notes) == ("cuda", [])
    with pytest.raises(InputError, match="cuda:1 does not work"):
        placement.resolve_device("cuda:1")
    cards(False, True)
    assert placement.resolve_device() == "cuda:1"


def test_the_precision_suits_the_named_card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", {"cuda": (9, 0), "cuda:1": (7, 5)}.get)
    with within(precision="auto"):
        assert [placement.resolve_precision(d) for d in ("cuda", "cuda:1")] == [
            "bfloat16",
            "float16",
        ]


def test_no_model_is_loaded_with_kernels_from_the_hub(model, monkeypatch):
    asked = []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *a, **k: asked.append(use)
    )
    encode(str(model), TEXTS)
    assert asked and not any(asked)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        MemoryError(),
        RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)"),
        RuntimeError("Invalid buffer size: 14.06 GB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"),
    ],
    ids=["cuda", "python", "mps", "mps buffer", "cublas", "cpu"],
)
def test_running_out_of_memory_halves_the_batch_and_goes_on(model, monkeypatch, error):
    expected = encode(str(model), TEXTS).vectors
    clear_cache()
    forward, refused = transformer.Runner._forward, []

    def cramped(self, windows):
        if len(windows) > 3:
            refused.append(len(windows))
            raise error
        return forward(self, windows)

    monkeypatch.setattr(transformer.Runner, "_forward", cramped)
    assert encode(str(model), TEXTS).vectors == pytest.approx(expected, abs=1e-5)
    assert refused[:3] == [20, 10, 5]


def test_the_cpus_real_allocation_error_is_recognised():
    with pytest.raises(RuntimeError) as raised:
        torch.empty(2**60, dtype=torch.uint8)
    assert placement.is_out_of_memory(raised.value)
    assert not placement.is_out_of_memory(RuntimeError("The shapes do not match"))


def test_a_model_that_overflows_float16_runs_in_float32(model, notes):
    weights = load_file(model / "model.safetensors")
    weights["encoder.layer.0.intermediate.dense.weight"] *= 1e5
    save_file(weights, model / "model.safetensors", {"format": "pt"})
    with within(precision="float16", model_runs=[]) as context:
        found = encode(f"large={model}", TEXTS)
    assert notes == ["large overflows in float16, so it ran in float32."]
    assert hardware_used(context.model_runs) == {"device": "cpu", "precision": "float32"}
    clear_cache()
    assert found.vectors == pytest.approx(encode(str(model), TEXTS).vectors, abs=1e-5)


def test_a_study_records_the_hardware_that_was_used_and_its_command_stays_portable(
    tiny_bert, tiny_wide_bert, cards
):
    cards(False)
    study = run("compare", "demo", models=[tiny_bert, tiny_wide_bert], maps=["ridge"])
    assert study.settings["device"] == "cpu"
    assert study.settings["precision"] in ("float32", "bfloat16")
    assert "--device" not in study.command and "--precision" not in study.command
    assert "tiny-bert and tiny-wide got no prompt." in study.notes
