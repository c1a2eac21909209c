"""The sizes of a model and of its training."""

from dataclasses import dataclass, replace

from linmap_core.errors import InputError, choose


@dataclass(frozen=True)
class PretrainingSettings:
    """`length` is the most tokens in a passage, and `batch` the passages in a step."""

    vocabulary: int
    embedding: int
    width: int
    intermediate: int
    heads: int
    layers: int
    dropout: float
    length: int
    batch: int
    steps: int
    rate: float
    seed: int = 0


PRESETS = {
    # The architecture is Table 3.4 of the thesis. The batch and the rate are our choice.
    "axomiyaberta": PretrainingSettings(
        vocabulary=32_000, embedding=128, width=768, intermediate=3072, heads=12, layers=6,
        dropout=0.1, length=512, batch=32, steps=305_700, rate=1e-4,
    ),
    "tiny": PretrainingSettings(
        vocabulary=500, embedding=64, width=128, intermediate=256, heads=4, layers=2,
        dropout=0.0, length=48, batch=32, steps=1200, rate=2e-3,
    ),
}  # fmt: skip
_LEAST = {"vocabulary": 20, "batch": 1, "steps": 1, "seed": 0}


def preset_settings(preset: str, **given: int | None) -> PretrainingSettings:
    """The preset, with those of the given values that are not None."""
    choose("preset", preset, tuple(PRESETS))
    values = {name: value for name, value in given.items() if value is not None}
    for name, value in values.items():
        if not _LEAST[name] <= value < 2**31:
            raise InputError(f"--{name} must be {_LEAST[name]} or more, below 2³¹, not {value}.")
    return replace(PRESETS[preset], **values)
