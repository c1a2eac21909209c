"""How much time a stage has left, and progress as lines for a log."""

import time
from collections.abc import Callable

# Before this share of a stage is done, an estimate would mostly measure its start-up.
_LEAST_FRACTION = 0.02
_FIRST_PAUSE, _LONGEST_PAUSE = 10.0, 60.0


def time_left(elapsed: float, fraction: float) -> str:
    """Such as "about 4 min left", for a stage that did `fraction` of its work in `elapsed` seconds.

    It is empty where that cannot be told yet, and when the stage is over.
    """
    if not (0 < fraction < 1) or (fraction < _LEAST_FRACTION and elapsed < _LONGEST_PAUSE):
        return ""
    seconds = elapsed * (1 - fraction) / fraction
    if seconds > 90 * 60:
        return f"about {seconds / 3600:.1f} h left"
    if seconds > 90:
        return f"about {seconds / 60:.0f} min left"
    return f"about {max(seconds, 1):.0f} s left"


class ProgressLog:
    """A progress listener that writes a line when a stage starts, and more while it lasts.

    Those lines come after 10 seconds at first, and in the end once a minute.
    """

    def __init__(
        self, write: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._write, self._clock = write, clock
        self._named: set[str] = set()
        self._began: dict[str, float] = {}
        self._written = clock()

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = self._clock()
        if done == 0 or stage not in self._began:
            self._began[stage] = now
        elapsed = now - self._began[stage]
        pause = min(max(elapsed / 4, _FIRST_PAUSE), _LONGEST_PAUSE)
        if stage not in self._named:
            self._named.add(stage)
            self._write(stage)
            self._written = now
        elif 0 < done < total and now - self._written >= pause:
            parts = [f"{stage}: {100 * done // total}%", time_left(elapsed, done / total)]
            self._write(", ".join(filter(None, parts)))
            self._written = now
