"""The device or cluster that runs a call's batches."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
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
    ) -> Iterator[tuple[list[Window], Array]]:
        """Each batch of the windows with its `Runner.run`, reporting progress as `stage`."""
        from linmap_core.encoders.transformer import loaded_runner

        budget = CPU_BATCH_TOKENS if self.device == "cpu" else GPU_BATCH_TOKENS
        planned = list(batches(windows, budget))
        if self.cluster:
            finished = self.cluster.run(model, self.device, planned)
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
    if run.scheduler:
        with connect(run.scheduler) as cluster:
            yield Hardware(*cluster.hardware(device, precision), cluster)
    else:
        device = resolve_device(device)
        yield Hardware(device, resolve_precision(device, precision))
