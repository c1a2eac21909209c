"""Progress and exact resuming for transformers' trainer, with no pickled file to read."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import TrainerCallback

from linmap_core.context import report
from linmap_core.files import atomic_write

_OPTIMISER = "optimiser.safetensors"


def latest_checkpoint(folder: Path) -> Path | None:
    """The optimiser is written last, so a checkpoint that has it is whole."""
    whole = [file.parent for file in folder.glob(f"checkpoint-*/{_OPTIMISER}")]
    return max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)


class ResumeExactly(TrainerCallback):
    """Makes a resumed training take the very steps that an unbroken one takes."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Restore the optimiser's moments and the rate."""
        if not state.global_step:
            return
        optimiser, schedule = parts["optimizer"], parts["lr_scheduler"]
        saved = optimiser.state_dict()
        for name, tensor in load_file(_optimiser_file(args, state)).items():
            number, key = name.split(".")
            saved["state"].setdefault(int(number), {})[key] = tensor
        optimiser.load_state_dict(saved)
        schedule.last_epoch = state.global_step
        for group, rate in zip(optimiser.param_groups, schedule.get_lr(), strict=True):
            group["lr"] = rate

    def on_step_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Seed dropout by the step's number."""
        torch.manual_seed(args.seed * 2**31 + state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Report progress."""
        report("Training", state.global_step, state.max_steps)

    def on_save(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Write the optimiser's moments as safetensors."""
        moments = parts["optimizer"].state_dict()["state"]
        flat = {
            f"{number}.{key}": tensor
            for number, tensors in moments.items()
            for key, tensor in tensors.items()
        }
        with atomic_write(_optimiser_file(args, state)) as scratch:
            save_file(flat, scratch)


def _optimiser_file(args: Any, state: Any) -> Path:
    return Path(args.output_dir) / f"checkpoint-{state.global_step}" / _OPTIMISER
