"""Picking a winner, and saying what it was picked on."""

from collections.abc import Mapping
from dataclasses import dataclass

ON_DEV = "chosen on dev"
ON_TRAIN = "chosen on train"
IN_FOLDS = "chosen in the folds"
BY_DEFAULT = "the default"
ON_TEST = "picked on test"


@dataclass(frozen=True)
class Winner:
    """`basis` says how it won. It is empty where there was no other to choose."""

    name: str
    basis: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.basis})" if self.basis not in ("", self.name) else self.name


def pick(
    tested: Mapping[str, float], tuned: Mapping[str, float], basis: str = ON_DEV
) -> Winner | None:
    """The name with the best `tuned` score, which no test row went into.

    Where nothing was tuned, it is the best of the `tested` scores, and is labelled so.
    """
    scores = tuned or tested
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    if len({*tested, *tuned}) == 1:
        return Winner(best)
    return Winner(best, basis if tuned else ON_TEST)
