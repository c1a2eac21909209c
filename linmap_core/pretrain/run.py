"""From a corpus to a model folder."""

import json
import shutil
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers
from filelock import FileLock, Timeout
from safetensors import SafetensorError

from linmap_core.context import report
from linmap_core.encoders.cache import content_key
from linmap_core.encoders.placement import resolve_device, resolve_precision
from linmap_core.errors import InputError
from linmap_core.files import atomic_write
from linmap_core.pretrain.checkpoints import ResumeExactly, latest_checkpoint
from linmap_core.pretrain.corpus import read_lines, split_lines
from linmap_core.pretrain.presets import PretrainingSettings, preset_settings
from linmap_core.pretrain.tokens import (
    CLS,
    IGNORED,
    SEP,
    MaskedPassages,
    passages_of,
    train_tokenizer,
    unigram_loss,
)

# The record has no .json ending, since those files make up a model folder's revision.
_RECORD, _CURVE, _CHECKPOINTS = "pretraining.log", "loss.csv", "checkpoints"
_EVALUATIONS, _MOST_STEPS_UNSAVED = 12, 1000
_FEWEST_HELD_OUT_DRAWS = 600


@dataclass(frozen=True, eq=False)
class Pretrained:
    """`losses` has `step`, and `train`, `held_out` and `unigram` in nats a hidden token."""

    folder: Path
    losses: pd.DataFrame


class OneDeviceArguments(transformers.TrainingArguments):
    """The trainer's own arguments take every GPU, from the first, and multiply the batch."""

    _named_device: torch.device | None = None

    def keep_to(self, device: str) -> None:
        """Train on this device alone."""
        self._named_device = torch.device("cuda:0" if device == "cuda" else device)
        if self._named_device.type == "cuda":
            # Accelerate moves the model and the batches to the current GPU.
            torch.cuda.set_device(self._named_device)

    @property
    def device(self) -> torch.device:
        """The named device."""
        return self._named_device or super().device

    @property
    def n_gpu(self) -> int:
        """How many GPUs the trainer spreads a batch over."""
        return min(super().n_gpu, 1)


def pretrain(
    corpus: str | Path,
    out: str | Path,
    *,
    preset: str = "tiny",
    steps: int | None = None,
    batch: int | None = None,
    vocabulary: int | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
) -> Pretrained:
    """Train into the folder `out`. The same call again goes on from the last checkpoint.

    force: replace a training with another corpus or other settings that `out` holds.
    """
    settings = preset_settings(preset, steps=steps, batch=batch, vocabulary=vocabulary, seed=seed)
    folder, lines = Path(out).expanduser(), read_lines(corpus)
    device = resolve_device(device)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        _claim(folder, asdict(settings) | {"corpus": content_key(lines)}, force)
        with FileLock(folder / ".lock", timeout=0):
            if not (folder / _CURVE).exists():
                _train(folder, lines, settings, device)
    except Timeout:
        raise InputError(f"{folder}: another run is training there. Wait, or stop it.") from None
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"{folder}: cannot be written ({error}). Free some space, and run the same command to "
            "go on from the last checkpoint."
        ) from error
    return Pretrained(folder, pd.read_csv(folder / _CURVE))


def albert(settings: PretrainingSettings, vocabulary: int) -> Any:
    """An untrained masked language model, seeded."""
    config = transformers.AlbertConfig(
        vocab_size=vocabulary,
        embedding_size=settings.embedding,
        hidden_size=settings.width,
        intermediate_size=settings.intermediate,
        num_attention_heads=settings.heads,
        num_hidden_layers=settings.layers,
        num_hidden_groups=1,
        hidden_act="gelu",
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=settings.dropout,
        layer_norm_eps=1e-5,
        max_position_embeddings=settings.length + 2,
        bos_token_id=CLS,
        eos_token_id=SEP,
    )
    torch.manual_seed(settings.seed)
    network = transformers.AlbertForMaskedLM(config)
    # From random positions, a model spends thousands of steps finding out which are neighbours.
    positions = network.albert.embeddings.position_embeddings.weight.data
    waves = np.geomspace(2, 1 / settings.length, settings.embedding // 2)
    angles = torch.from_numpy(np.outer(np.arange(len(positions)), waves))
    positions.copy_(2 * config.initializer_range * torch.cat([angles.sin(), angles.cos()], dim=1))
    return network


def _claim(folder: Path, record: dict[str, Any], force: bool) -> None:
    """Make sure that the folder belongs to this very training. Other files are never removed."""
    path, text = folder / _RECORD, json.dumps(record, indent=1)
    if path.exists():
        if path.read_text("utf-8") == text:
            return
        if not force:
            raise InputError(
                f"{folder}: holds a training with another corpus or other settings (see "
                f"{_RECORD}). Repeat those to resume it, choose another --out, or add --force."
            )
        # The earlier model itself stays until the new one is saved over it.
        with FileLock(folder / ".lock", timeout=0):
            shutil.rmtree(folder / _CHECKPOINTS, ignore_errors=True)
            (folder / _CURVE).unlink(missing_ok=True)
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: is not an empty folder. Choose another --out.")
    with atomic_write(path) as scratch:
        scratch.write_text(text, "utf-8")


def _train(folder: Path, lines: list[str], settings: PretrainingSettings, device: str) -> None:
    train_lines, held_lines = split_lines(lines, settings.seed)
    work = folder / _CHECKPOINTS
    if checkpoint := latest_checkpoint(work):
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    else:
        report("Training the tokenizer", 0, 1)
        try:
            tokenizer = train_tokenizer(train_lines, settings)
        except InputError:
            (folder / _RECORD).unlink()
            raise
        report("Training the tokenizer", 1, 1)
    size, seed = len(tokenizer), settings.seed
    train, held = passages_of(train_lines, tokenizer), passages_of(held_lines, tokenizer)
    held_out = MaskedPassages(
        held, max(len(held), _FEWEST_HELD_OUT_DRAWS), size, seed, training=False
    )
    trainer = transformers.Trainer(
        albert(settings, size),
        _arguments(work, settings, device),
        transformers.DataCollatorForTokenClassification(tokenizer),
        MaskedPassages(train, settings.steps * settings.batch, size, seed, training=True),
        held_out,
        processing_class=tokenizer,
        callbacks=[ResumeExactly()],
        preprocess_logits_for_metrics=_token_losses,
        compute_metrics=lambda found: {
            "hidden": found.predictions[found.label_ids != IGNORED].mean()
        },
    )
    trainer.remove_callback(transformers.PrinterCallback)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "To get the last learning rate")
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    names = {"loss": "train", "eval_hidden": "held_out"}
    log = pd.DataFrame(trainer.state.log_history).groupby("step").first()
    curve = log.reindex(columns=list(names)).rename(columns=names).dropna(subset="held_out")
    trainer.model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    with atomic_write(folder / _CURVE) as scratch:
        curve.assign(unigram=unigram_loss(train, held_out, size)).to_csv(scratch)
    shutil.rmtree(work)


def _token_losses(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The trainer's own loss is a mean of batch means, which the unigram loss is not."""
    return torch.nn.functional.cross_entropy(logits.mT.float(), labels, reduction="none")


def _arguments(work: Path, settings: PretrainingSettings, device: str) -> Any:
    every = min(max(settings.steps // _EVALUATIONS, 1), _MOST_STEPS_UNSAVED)
    precision = resolve_precision(device) if device.startswith("cuda") else "float32"
    arguments = OneDeviceArguments(
        str(work),
        max_steps=settings.steps,
        per_device_train_batch_size=settings.batch,
        per_device_eval_batch_size=settings.batch,
        learning_rate=settings.rate,
        warmup_steps=settings.steps // 20,
        weight_decay=0.01,
        train_sampling_strategy="sequential",
        eval_strategy="steps",
        eval_steps=every,
        logging_steps=every,
        save_steps=every,
        save_total_limit=2,
        save_only_model=True,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        disable_tqdm=True,
        report_to=[],
        seed=settings.seed,
        use_cpu=device == "cpu",
        bf16=precision == "bfloat16",
    )
    arguments.keep_to(device)
    return arguments
