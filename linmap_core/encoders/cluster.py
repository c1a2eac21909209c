"""Running batches on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import islice
from operator import call
from typing import TYPE_CHECKING, Any

from linmap_core.context import report
from linmap_core.encoders.placement import resolve_device, resolve_precision
from linmap_core.encoders.windows import Window
from linmap_core.errors import InputError
from linmap_core.spaces import Array

if TYPE_CHECKING:
    from linmap_core.encoders.transformer import Loadable, Runner

CONNECT_SECONDS = 15
_IN_FLIGHT = 256

# A worker keeps one model loaded, and its threads take turns with it.
_loaded: "dict[Loadable, Runner]" = {}
_turn = threading.Lock()


class Cluster:
    """A connection to a scheduler. Its workers fetch and load models themselves."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def hardware(self, device: str, precision: str) -> tuple[str, str]:
        """The device and the precision that a worker would choose."""
        report("Waiting for a worker", 0, 1)
        chosen: tuple[str, str] = self._client.submit(_hardware, device, precision).result()
        report("Waiting for a worker", 1, 1)
        return chosen

    def each(self, work: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
        """What `work` gives for each job, as they finish. `work` is sent once."""
        from distributed import as_completed

        sent = self._client.submit(partial, work, pure=False)
        futures = [self._client.submit(call, sent, job, pure=False) for job in jobs]
        return (future.result() for future in as_completed(futures, loop=self._client.loop))

    def run(
        self, model: "Loadable", device: str, batches: list[list[Window]]
    ) -> Iterator[tuple[list[Window], Array]]:
        """Batches as they finish. The scheduler reruns those of a worker that dies."""
        from distributed import as_completed

        waiting, running = iter(batches), {}
        finished = as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for batch in islice(waiting, count):
                future = self._client.submit(_run_batch, model, device, tuple(batch), pure=False)
                running[future] = batch
                finished.add(future)

        submit(_IN_FLIGHT)
        for future in finished:
            yield running.pop(future), future.result()
            submit(1)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler listens at `address`."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. In linmap's folder, run: pip install '.[cluster]'"
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    try:
        with client:
            yield Cluster(client)
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise InputError(
            f"The Dask scheduler at {address} was lost. Start it again, and run the same command. "
            "What was finished is kept."
        ) from error
    except KilledWorker as error:
        raise InputError(
            f"Every Dask worker that took one batch died, at {address}. Give the workers more "
            "memory, and run the same command. What was finished is kept."
        ) from error


def _hardware(device: str, precision: str) -> tuple[str, str]:
    device = resolve_device(device)
    return device, resolve_precision(device, precision)


def _run_batch(model: "Loadable", device: str, batch: tuple[Window, ...]) -> Array:
    from linmap_core.encoders.transformer import loaded_runner

    with _turn:
        return loaded_runner(_loaded, model, resolve_device(device)).run(list(batch))
