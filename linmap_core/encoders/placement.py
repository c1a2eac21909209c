"""Where a model runs, in which precision, and the ways in which that fails."""

from collections.abc import Sequence
from functools import cache

from linmap_core.context import ModelRun, current, warn
from linmap_core.errors import InputError

# Only CUDA's own allocator raises `OutOfMemoryError`. MPS, cuBLAS, cuDNN and the CPU say these.
_NO_MEMORY = (
    "out of memory",
    "invalid buffer size",
    "_status_alloc_failed",
    "can't allocate memory",
    "not enough memory",
    "bad_alloc",
)


class NotFiniteError(InputError):
    """A model gave NaN or infinity."""


def resolve_device(device: str = "auto") -> str:
    """The device to use. `auto` is the run's, or the first that works of CUDA, MPS and CPU."""
    device = current().device if device == "auto" else device
    if device == "cpu":
        return device
    import torch

    present = [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    if present:
        present.insert(0, "cuda")
    if torch.backends.mps.is_available():
        present.append("mps")
    if device == "auto":
        return _first_working([name for name in present if name != "cuda:0"])
    if device not in present:
        choices = ", ".join([*present, "cpu"])
        raise InputError(f"There is no device {device!r} here. Choose from: {choices}.")
    if fault := _fault_of(device):
        raise InputError(
            f"The device {device} does not work ({fault}). Update its driver, install a build of "
            "torch that supports it, or use --device cpu."
        )
    return device


def resolve_precision(device: str, precision: str = "auto") -> str:
    """`auto` is the run's precision, and failing that half, where the hardware is quick at it."""
    precision = current().precision if precision == "auto" else precision
    if precision != "auto":
        return precision
    import torch

    if device.startswith("cuda"):
        generation, _ = torch.cuda.get_device_capability(device)
        return "bfloat16" if generation >= 8 else "float16"
    if device == "mps":
        return "float16"
    features = torch.cpu.get_capabilities()
    return "bfloat16" if features.get("avx512_bf16") or features.get("amx_bf16") else "float32"


def hardware_used(runs: Sequence[ModelRun]) -> dict[str, str]:
    """`device` and `precision` as they were used. Empty if no model ran on linmap's hardware."""
    placed = [run for run in runs if run.device]
    if not placed:
        return {}
    return {
        "device": ", ".join(dict.fromkeys(run.device for run in placed)),
        "precision": ", ".join(dict.fromkeys(run.precision for run in placed)),
    }


def is_out_of_memory(error: BaseException) -> bool:
    """Whether a smaller batch might avoid this error."""
    import torch

    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return any(words in str(error).lower() for words in _NO_MEMORY)


def _first_working(devices: list[str]) -> str:
    chosen = next((device for device in devices if not _fault_of(device)), "cpu")
    if devices and chosen != devices[0]:
        warn(
            f"The device {devices[0]} does not work ({_fault_of(devices[0])}), so models ran on "
            f"{chosen}. Update its driver, or install a build of torch that supports it."
        )
    return chosen


@cache
def _fault_of(device: str) -> str | None:
    """torch counts a card whose driver or chip is too old. Only an operation shows that."""
    import torch

    try:
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None
