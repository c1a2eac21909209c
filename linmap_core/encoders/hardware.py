"""The device or cluster that runs a call's batches."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from linmap_core.context import current, report
from linmap_core.encoders.cluster import Cluster, connect
from linmap_core.encoders.placement import resolve_device, resolve_precision
from linmap_core.encoders.windows import Window, batches
from linmap_core.spaces import Array

if TYPE_CHECKING:
    from linmap_core.encoders.transformer import Loadable, Runner

CPU_BATCH_TOKENS = 1536
GPU_BATCH_TOKENS = 32768

# A Dask worker keeps one model loaded, and its threads take turns with it.
_on_worker: "dict[Loadable, Runner]" = {}
_turn = threading.Lock()


@dataclass(frozen=True)
class Hardware:
    """A device and a precision, here or on the workers of `cluster`. Neither is `auto`.

    Both are empty for a model that linmap does not run itself.
    """

    device: str = ""
    precision: str = ""
    cluster: Cluster | None = None
    _loaded: "dict[Loadable, Runner]" = field(default_factory=dict, compare=False, repr=False)

    def run(
        self, model: "Loadable", windows: list[Window], stage: str
    ) -> Iterator[tuple[Sequence[Window], Array]]:
        """Each batch of the windows with its `Runner.run`, reporting progress as `stage`."""
        from linmap_core.encoders.transformer import loaded_runner

        budget = CPU_BATCH_TOKENS if self.device == "cpu" else GPU_BATCH_TOKENS
        planned = batches(windows, budget)
        finished: Iterator[tuple[Sequence[Window], Array]]
        if self.cluster:
            work = partial(_run_on_worker, model, self.device)
            finished = self.cluster.each(work, map(tuple, planned))
        else:
            runner = loaded_runner(self._loaded, model, self.device)
            finished = ((batch, runner.run(batch)) for batch in planned)
        done, total = 0, sum(len(window.ids) for window in windows)
        for batch, pooled in finished:
            yield batch, pooled
            done += sum(len(window.ids) for window in batch)
            report(stage, done, total)


@contextmanager
def choose_hardware(device: str = "auto", precision: str = "auto") -> Iterator[Hardware]:
    """The hardware that the arguments ask for. Where they say `auto`, the run's context decides."""
    run = current()
    device = run.device if device == "auto" else device
    precision = run.precision if precision == "auto" else precision
    if not run.scheduler:
        yield Hardware(*_resolved(device, precision))
        return
    with connect(run.scheduler) as cluster:
        report("Waiting for a worker", 0, 1)
        device, precision = cluster.ask(partial(_resolved, device, precision))
        report("Waiting for a worker", 1, 1)
        yield Hardware(device, precision, cluster)


def _resolved(device: str, precision: str) -> tuple[str, str]:
    device = resolve_device(device)
    return device, resolve_precision(device, precision)


def _run_on_worker(model: "Loadable", device: str, batch: Sequence[Window]) -> Array:
    """A worker fetches and loads the model itself."""
    from linmap_core.encoders.transformer import loaded_runner

    with _turn:
        return loaded_runner(_on_worker, model, resolve_device(device)).run(list(batch))
