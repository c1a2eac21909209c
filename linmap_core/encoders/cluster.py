"""Running work on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import islice
from operator import call
from typing import Any, TypeVar

from linmap_core.errors import InputError

Job = TypeVar("Job")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 15
_IN_FLIGHT = 256


class Cluster:
    """A connection to a scheduler."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def ask(self, question: Callable[[], Answer]) -> Answer:
        """What the function gives on some worker."""
        answer: Answer = self._client.submit(question, pure=False).result()
        return answer

    def each(
        self, work: Callable[[Job], Answer], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Answer]]:
        """Each job with what `work` gives for it, as they finish.

        `work` is sent once. The scheduler reruns the jobs of a worker that dies.
        """
        from distributed import as_completed

        sent = self._client.submit(partial, work, pure=False)
        waiting, running = iter(jobs), {}
        finished = as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for job in islice(waiting, count):
                future = self._client.submit(call, sent, job, pure=False)
                running[future] = job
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
