"""Periods: their order, their pairs, and year ranges."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linmap_core.errors import InputError

MOST_PERIODS = 24
_RANGE = re.compile(r"(\d{3,4})\s*[-–]\s*(\d{3,4})")
_YEAR = re.compile(r"\d{3,4}(?!\d)")


class PeriodPair(NamedTuple):
    earlier: str
    later: str

    def __str__(self) -> str:
        return f"{self.earlier} : {self.later}"


def pairs_of(periods: Sequence[str]) -> list[PeriodPair]:
    """Neighbours first, then wider gaps: 1:2, 2:3, 1:3, as in RuShiftEval's gold files."""
    return [
        PeriodPair(periods[first], periods[first + gap])
        for gap in range(1, len(periods))
        for first in range(len(periods) - gap)
    ]


def assign_periods(
    labels: Iterable[str], wanted: Sequence[str] | None, where: str
) -> dict[str, list[str]]:
    """The labels (file names, or groupings) of each period, earliest first.

    Each of `wanted` is a label, or a range that takes the labels which start with one of its
    years. Without `wanted`, each label is a period, and they sort with numbers in order of size.
    """
    known = sorted(set(labels), key=_natural)
    chosen = {name: _covered(name, known, where) for name in wanted or known}
    taken = [label for covered in chosen.values() for label in covered]
    if len(set(taken)) < len(taken) or len(chosen) < len(wanted or ()):
        raise InputError(f"The periods {', '.join(wanted or ())} overlap. Give each text one.")
    if len(chosen) < 2:
        raise InputError(
            f"{where}: change needs two periods or more, and there is only "
            f"{', '.join(chosen) or 'none'}. Give a file, a subfolder or a grouping for each."
        )
    if len(chosen) > MOST_PERIODS:
        raise InputError(
            f"{where}: {len(chosen):,} periods are over the limit of {MOST_PERIODS}. If their "
            "names start with a year, group them, as in --periods 1800-1899,1900-1999."
        )
    return chosen


def _covered(name: str, labels: list[str], where: str) -> list[str]:
    if name in labels:
        return [name]
    years = _RANGE.fullmatch(name)
    covered = [
        label
        for label in labels
        if years and (year := _YEAR.match(label)) and int(years[1]) <= int(year[0]) <= int(years[2])
    ]
    if not covered:
        shown = labels if len(labels) <= 8 else [*labels[:4], "…", *labels[-3:]]
        raise InputError(
            f"{where}: nothing belongs to the period {name!r}. Give a range of years, such as "
            f"1900-1949, or one of: {', '.join(shown)}."
        )
    return covered


def _natural(label: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold()), label
