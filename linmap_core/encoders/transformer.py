"""Running batches of windows through a network, within the memory of its device."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import torch

from linmap_core.encoders.loading import attends_globally, is_decoder, load_network
from linmap_core.encoders.models import PinnedModel
from linmap_core.encoders.placement import NotFiniteError, is_out_of_memory
from linmap_core.encoders.speedups import drop_layers_above, only_at, use_cpu_kernels
from linmap_core.encoders.windows import Window
from linmap_core.errors import InputError
from linmap_core.spaces import Array


class Loadable(Hashable, Protocol):
    """All that a process needs to give the same vectors as another. It is sent to Dask workers."""

    @property
    def model(self) -> PinnedModel: ...

    @property
    def precision(self) -> str: ...

    def load(self, device: str) -> Callable[[list[Window]], Array]:
        """Put the network on the device. The function that this returns runs one batch."""


class Runner:
    """A model on its device. A batch that does not fit in memory there is run in halves."""

    def __init__(self, loadable: Loadable, device: str) -> None:
        self._loadable, self._device = loadable, device
        self._most_tokens = float("inf")
        try:
            self._network = loadable.load(device)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise self._too_large("The model") from error

    def run(self, windows: list[Window]) -> Array:
        """What the network gives for the windows, in their order."""
        tokens = len(windows) * max(len(window.ids) for window in windows)
        if tokens <= self._most_tokens or len(windows) == 1:
            try:
                return self._forward(windows)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(windows) == 1:
                    raise self._too_large(f"One window of {tokens:,} tokens") from error
                self._most_tokens = tokens // 2
            (torch.mps if self._device == "mps" else torch.cuda).empty_cache()
        half = len(windows) // 2
        return np.concatenate([self.run(windows[:half]), self.run(windows[half:])])

    def _forward(self, windows: list[Window]) -> Array:
        output = self._network(windows)
        if not np.isfinite(output).all():
            raise NotFiniteError(
                f"The model {self._loadable.model.source!r} gave NaN or infinity in "
                f"{self._loadable.precision}, so its weights may be damaged. Fetch it again."
            )
        return output

    def _too_large(self, what: str) -> InputError:
        remedy = "a smaller model" if self._device == "cpu" else "the CPU, or a smaller model"
        return InputError(f"{what} does not fit in the memory of {self._device}. Use {remedy}.")


def loaded_runner(loaded: dict[Loadable, Runner], loadable: Loadable, device: str) -> Runner:
    """The runner from `loaded`, which keeps one, so that the next batches need not load it."""
    if loadable not in loaded:
        loaded.clear()
        loaded[loadable] = Runner(loadable, device)
    return loaded[loadable]


@dataclass(frozen=True)
class PooledStates:
    """The `Loadable` that adds up token states over each pool: (pools, layers, width)."""

    model: PinnedModel
    precision: str
    layers: tuple[int, ...]
    pad: int
    markers: tuple[int, ...] = ()

    def load(self, device: str) -> Callable[[list[Window]], Array]:
        """See `Loadable.load`."""
        network = load_network(self.model, self.precision)
        _add_marker_rows(network, self.markers)
        drop_layers_above(network, max(self.layers))
        network.to(device).eval()
        if (device, self.precision) == ("cpu", "bfloat16"):
            use_cpu_kernels(network)
        return partial(self._sums, network, device)

    @torch.inference_mode()
    def _sums(self, network: Any, device: str, windows: list[Window]) -> Array:
        inputs = model_inputs(windows, self.pad, network.config, device)
        top = network.config.num_hidden_layers
        pools = _pools(windows, inputs["input_ids"].shape[1])
        with only_at(network, torch.from_numpy(np.concatenate(pools)).to(device)):
            output = network(**inputs, output_hidden_states=self.layers != (top,))
        states = [
            output.last_hidden_state if layer == top else output.hidden_states[layer]
            for layer in self.layers
        ]
        return torch.stack([pool_sums(state, windows) for state in states], dim=1).cpu().numpy()


def model_inputs(windows: list[Window], pad: int, config: Any, device: str) -> dict[str, Any]:
    """The arguments of the network's forward pass, padded on the right."""
    ids = np.full((len(windows), max(len(window.ids) for window in windows)), pad)
    mask, wide = np.zeros_like(ids), np.zeros_like(ids)
    for row, window in enumerate(windows):
        ids[row, : len(window.ids)] = window.ids
        mask[row, : len(window.ids)] = 1
        wide[row, window.attends_globally] = 1
    arrays = {"input_ids": ids, "attention_mask": mask}
    if attends_globally(config):
        arrays["global_attention_mask"] = wide
    inputs = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    return inputs | ({"use_cache": False} if is_decoder(config) else {})


def pool_sums(state: torch.Tensor, windows: list[Window]) -> torch.Tensor:
    """(windows, positions, width) → (pools, width), added up in single precision."""
    pools = _pools(windows, state.shape[1])
    positions = torch.from_numpy(np.concatenate(pools)).to(state.device)
    offsets = torch.from_numpy(np.cumsum([0, *map(len, pools[:-1])])).to(state.device)
    flat = state.reshape(-1, state.shape[2]).float()
    return torch.nn.functional.embedding_bag(positions, flat, offsets, mode="sum")


def _pools(windows: list[Window], length: int) -> list[Array]:
    """Each pool's positions in the flattened batch."""
    return [np.add(at, row * length) for row, w in enumerate(windows) for _, at in w.pools]


def _add_marker_rows(network: Any, markers: tuple[int, ...]) -> None:
    """New rows are random by default. These are seeded, so every load gives the same vectors."""
    known = network.get_input_embeddings().weight.shape[0]
    if max(markers, default=0) < known:
        return
    network.resize_token_embeddings(max(markers) + 1, mean_resizing=False)
    rows = network.get_input_embeddings().weight.data
    old = rows[:known].float()
    noise = torch.randn(rows[known:].shape, generator=torch.Generator().manual_seed(0))
    rows[known:] = old.mean(dim=0) + noise * old.std(dim=0)
