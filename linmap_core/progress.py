"""Progress reports from long work to whoever started it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int, total: int) -> None:
    listener = _listener.get()
    if listener is not None:
        listener(stage, done, total)


def track(stage: str, steps: Sequence[T]) -> Iterator[T]:
    for done, step in enumerate(steps):
        report(stage, done, len(steps))
        yield step
    report(stage, len(steps), len(steps))


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the block's reports to `listener(stage, done, total)`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
