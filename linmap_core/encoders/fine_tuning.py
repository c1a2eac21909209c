"""Fine-tuning a model so that the cosine of two spans says whether they are in one cluster."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from linmap_core.context import ModelRun, record_model_run, track
from linmap_core.encoders.cache import content_key
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.loading import attends_globally, load_network
from linmap_core.encoders.placement import resolve_device, resolve_precision
from linmap_core.encoders.specs import parse_model
from linmap_core.encoders.tokenizer import Tokenizer
from linmap_core.encoders.transformer import model_inputs, pool_sums
from linmap_core.encoders.windows import Passage, batches, plan_windows
from linmap_core.files import made_once
from linmap_core.spaces import Array

SCALE, MARGIN = 12.0, 0.5
# A step's windows pass in a few parts of like length, which saves about half the padding.
_PART_TOKENS = 512


@dataclass(frozen=True, eq=False)
class TrainingSchedule:
    """What a model is trained on, and in which order.

    clusters: for each row. Rows of one cluster belong together.
    pools: for each row. Within a step, only the rows of one pool are compared.
    steps: the rows of each step.
    """

    clusters: Array
    pools: Array
    steps: list[Array]


def pair_loss(vectors: torch.Tensor, clusters: Array, pools: Array) -> torch.Tensor:
    """Each pair from one cluster must lie above the margin, and a row's nearest others below."""
    points = torch.nn.functional.normalize(vectors.float(), dim=1)
    logits = SCALE * (points @ points.T - MARGIN)
    compared = (pools[:, None] == pools) & ~np.eye(len(pools), dtype=bool)
    same = clusters[:, None] == clusters
    together, apart = (torch.from_numpy(compared & m).to(logits.device) for m in (same, ~same))
    pulled = (torch.nn.functional.softplus(-logits) * together).sum(1) / together.sum(1).clamp(1)
    pushed = (logits.exp() * apart).sum(1).log1p()
    return (pulled + pushed).mean()


def minimise_pair_loss(
    stage: str,
    weights: Iterable[torch.Tensor],
    vectors_of: Callable[[Array], torch.Tensor],
    schedule: TrainingSchedule,
    rate: float,
) -> None:
    """AdamW on `pair_loss`, with a rate that rises for a tenth of the steps and then falls to 0."""
    weights, count = list(weights), len(schedule.steps)
    optimiser = torch.optim.AdamW(weights, rate, fused=True)
    rates = get_linear_schedule_with_warmup(optimiser, count // 10, count)
    for rows in track(stage, schedule.steps):
        optimiser.zero_grad()
        pair_loss(vectors_of(rows), schedule.clusters[rows], schedule.pools[rows]).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        rates.step()


def freeze_lower_half(network: Any) -> None:
    """Training only the upper layers is quicker, and scores no lower on ECB+'s dev split."""
    depth = getattr(network.config, "num_hidden_layers", None)
    stacks = (part for part in network.modules() if isinstance(part, torch.nn.ModuleList))
    layers = next((stack for stack in stacks if len(stack) == depth), None)
    if layers is None:  # As in ALBERT, whose layers share their weights.
        network.get_input_embeddings().requires_grad_(False)
    else:
        network.requires_grad_(False)
        layers[len(layers) // 2 :].requires_grad_(True)


def fine_tune(
    model: str,
    passages: Sequence[Passage],
    schedule: TrainingSchedule,
    name: str,
    parent: Path,
    *,
    rate: float,
    seed: int,
    device: str,
) -> Path:
    """The trained model's folder in `parent`. The same model and schedule are trained only once."""
    spec, device = parse_model(model), resolve_device(device)
    pinned, is_half = Request(spec).model, resolve_precision(device) == "bfloat16"
    record_model_run(ModelRun(name, device, "bfloat16" if is_half else "float32"))
    key = content_key(
        [pinned.fingerprint, rate, seed, is_half, SCALE, MARGIN, "upper half"],
        [(passage.text, passage.spans) for passage in passages],
        [part.tolist() for part in (schedule.clusters, schedule.pools, *schedule.steps)],
    )

    def train(folder: Path) -> None:
        torch.manual_seed(seed)
        network = load_network(pinned).to(device).train()
        tokenizer = Tokenizer(pinned, network.config)
        freeze_lower_half(network)

        def vectors_of(rows: Array) -> torch.Tensor:
            with torch.autocast(torch.device(device).type, torch.bfloat16, is_half):
                return _span_sums(network, tokenizer, [passages[row] for row in rows], device)

        weights = (weight for weight in network.parameters() if weight.requires_grad)
        minimise_pair_loss(f"Training {name}", weights, vectors_of, schedule, rate)
        network.config.linmap_context = "sentence"
        network.save_pretrained(folder)
        tokenizer.inner.save_pretrained(folder)

    return made_once(parent / f"{name}-{key[:10]}", train)


def _span_sums(
    network: Any, tokenizer: Tokenizer, passages: list[Passage], device: str
) -> torch.Tensor:
    plan = plan_windows(passages, tokenizer, "span", False, attends_globally(network.config))
    sums, numbers = [], []
    for part in batches(plan.windows, _PART_TOKENS):
        state = network(**model_inputs(part, tokenizer.pad, network.config, device))[0]
        sums.append(pool_sums(state, part))
        numbers += [number for window in part for number, _ in window.pools]
    pooled = torch.cat(sums)
    total = pooled.new_zeros(len(passages), pooled.shape[1])
    return total.index_add(0, torch.tensor(numbers, device=device), pooled)
