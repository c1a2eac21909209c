"""Vectors pooled from a transformer's token states, at any layer, for mentions or whole texts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import numpy as np

from linmap_core.encoders.cache import cache_name, content_key
from linmap_core.encoders.cache_migrations import adopt_cache
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import Hardware, choose_hardware
from linmap_core.encoders.loading import attends_globally, is_decoder, load_config
from linmap_core.encoders.models import pooling_config
from linmap_core.encoders.tokenizer import Tokenizer
from linmap_core.encoders.transformer import PooledStates
from linmap_core.encoders.windows import Passage, plan_windows, unreadable
from linmap_core.errors import InputError
from linmap_core.spaces import Array


class TokenEncoder:
    """The `Encoder` for any transformer. It reads a long text to its end, in windows."""

    caveats: tuple[str, ...] = ()

    def __init__(self, request: Request, pooling: str) -> None:
        self.request, self.pooling = request, pooling
        name, model, markers = request.spec.name, request.model, request.markers
        self._config = load_config(model)
        if pooling == "first" and is_decoder(self._config):
            raise InputError(
                f"{name} is a decoder, whose first token sees nothing of the text. Use span, "
                "mean or last pooling."
            )
        self._layers = _layer_numbers(name, request.layers, self._config.num_hidden_layers)
        self.prompt = "" if request.mentions else request.prompts().of(request.role)
        self._identity = content_key(model.fingerprint, pooling, markers, self.prompt)
        self.identity: str | None = self._identity
        self.shares_passes = not markers and not attends_globally(self._config)
        kind = f"{pooling} marked" if markers else pooling
        self.spaces = [
            request.space(f"{name}@{n}", n, kind, model.fingerprint) for n in self._layers
        ]

    @classmethod
    def open(cls, request: Request) -> Self:
        """This encoder takes every request, so it is asked last."""
        if not request.model.has_transformer:
            raise request.whole_texts_only()
        pooling = request.spec.pooling or ("span" if request.mentions else "mean")
        if pooling == "last" and not request.mentions and _pools_end_of_text(request):
            pooling = "end"
        return cls(request, pooling)

    @contextmanager
    def placed(self, device: str) -> Iterator[Hardware]:
        """See `Encoder.placed`."""
        with choose_hardware(device) as hardware:
            if not self.prompt:
                name = cache_name(self._identity, hardware.precision)
                adopt_cache(name, self.request, self.pooling, hardware.precision)
            yield hardware

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self.request.model, self._config)

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """See `Encoder.read`."""
        model, markers = self.request.model, self.request.markers
        tokenizer = self._tokenizer
        if blank := [p.text for p in passages if self.prompt and not p.text.strip()]:
            raise unreadable(blank[0])
        prompted = [Passage(self.prompt + p.text, p.spans) for p in passages]
        alone = attends_globally(self._config)
        plan = plan_windows(prompted, tokenizer, self.pooling, markers, alone)
        added = tuple(tokenizer.markers) if markers else ()
        states = PooledStates(model, hardware.precision, self._layers, tokenizer.pad, added)

        # A passage longer than a window is complete once all its positions have been added up.
        needed: Counter[int] = Counter()
        for window in plan.windows:
            for number, positions in window.pools:
                needed[number] += len(positions)
        partial: dict[int, tuple[Any, int]] = {}
        for batch, sums in hardware.run(states, plan.windows, self.request.stage):
            complete = {}
            pools = (pool for window in batch for pool in window.pools)
            for (number, positions), part in zip(pools, sums, strict=True):
                earlier, count = partial.pop(number, (0, 0))
                summed, count = earlier + part, count + len(positions)
                if count < needed[number]:
                    partial[number] = summed, count
                else:
                    tally, means = plan.token_counts[number], summed / count
                    complete[passages[number]] = [np.concatenate([mean, tally]) for mean in means]
            yield complete


def _pools_end_of_text(request: Request) -> bool:
    """Whether the model appends an end-of-text token, and is trained to sum up a text there."""
    model = request.model
    config = load_config(model)
    pools_last = is_decoder(config) or "lasttoken" in pooling_config(model).get("pooling_mode", ())
    return pools_last and bool(Tokenizer(model, config).suffix)


def _layer_numbers(name: str, layers: Sequence[int] | None, top: int) -> tuple[int, ...]:
    if layers is None:
        return (top,)
    for layer in layers:
        if not -top - 1 <= layer <= top:
            raise InputError(f"{name} has no layer {layer}. Choose one from 0 to {top}.")
    return tuple(layer % (top + 1) for layer in layers or range(top + 1))
