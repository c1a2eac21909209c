"""Loops that run as plain Python until they have done enough work to be worth compiling.

Compiling takes seconds after an install, and loading numba most of a second on every run.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

Loop = TypeVar("Loop", bound=Callable[..., Any])

# About a second of Python. The count is the process's, and never changes an answer.
PLAIN_STEPS = 200_000
_steps_taken = 0


def expect(steps: int) -> None:
    """Announce many small calls. If they add up to enough, even the first one is compiled."""
    global _steps_taken
    if steps > PLAIN_STEPS:
        _steps_taken += steps


def kernel(loop: Loop, steps: int, *calls: Callable[..., Any]) -> Loop:
    """`loop`, for work of about `steps` turns. `calls` are the functions that it calls."""
    global _steps_taken
    _steps_taken += steps
    return loop if _steps_taken <= PLAIN_STEPS else _compiled(loop, calls)  # type: ignore[return-value]


def root_of(parent: Any, node: int) -> int:
    """A node's root in a union-find forest. `parent` is a list or an array, updated in place."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@cache
def _compiled(loop: Callable[..., Any], calls: tuple[Callable[..., Any], ...]) -> object:
    from numba import njit

    for inner in calls:
        _register(inner)
    return njit(cache=True, nogil=True)(loop)


@cache
def _register(inner: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(inner)
