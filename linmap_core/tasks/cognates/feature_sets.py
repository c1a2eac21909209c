"""The names of feature sets: the thesis's abbreviations, joined by hyphens."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from linmap_core.errors import InputError


class Abbreviation(NamedTuple):
    meaning: str
    blocks: tuple[str, ...]


ABBREVIATIONS = {
    "ped": Abbreviation("six phonetic edit distances", ("ped",)),
    "ed": Abbreviation("ped and the spellings' Levenshtein distance", ("ped", "text")),
    "dl": Abbreviation("the alignment network's logit", ("dl",)),
    "sc": Abbreviation("learned sound and letter correspondences", ("sc",)),
    "rc": Abbreviation("sc, with sounds first learned from related languages", ("rc",)),
    "b": Abbreviation("native cosines", ("b",)),
    "ab": Abbreviation("native cosines", ("b",)),
    "m": Abbreviation("word-map cosines", ("m",)),
    "am": Abbreviation("word-map cosines", ("m",)),
    "sb": Abbreviation("native cosines in sentences", ("sb",)),
    "sm": Abbreviation("sentence-map cosines", ("sm",)),
}
STANDARD_SETS = (
    *("ped", "ed", "dl", "b", "m", "sm", "ab-am", "ab-sm"),
    *("ped-b", "ped-m", "ped-m-sm", "ped-ab-sm", "ed-dl", "ed-dl-ab-am"),
    *("ed-sc", "ed-sc-b", "ed-sc-b-sb", "ed-dl-sc-ab-am", "ed-rc", "ed-rc-b"),
)
_NEEDS = {
    "rc": "a CLDF list with other languages of the two's Clade",
    "b": "a model",
    "m": "two models",
    "sb": "a model, and a sentence for every word",
    "sm": "two models, and a sentence for every word",
}


def blocks(name: str) -> list[str]:
    """The blocks of features that a set holds. A block is a group of columns that go together."""
    for part in name.split("-"):
        if part not in ABBREVIATIONS:
            raise InputError(
                f"The feature set {name!r} has no part {part!r}. Join any of these with hyphens: "
                f"{', '.join(ABBREVIATIONS)}."
            )
    return list(dict.fromkeys(b for part in name.split("-") for b in ABBREVIATIONS[part].blocks))


def system_name(feature_set: str, classifier: str, pair_specific: bool = False) -> str:
    if pair_specific:
        return f"{feature_set} ({classifier}, pair-specific)"
    return f"{feature_set} ({classifier})"


def describe(name: str) -> str:
    return "; ".join(f"{part}: {ABBREVIATIONS[part].meaning}" for part in name.split("-"))


def choose_sets(wanted: Sequence[str], offered: Collection[str]) -> list[str]:
    """`wanted`, or else the standard sets for which the run has the `offered` blocks."""
    chosen = []
    for name in dict.fromkeys(wanted or STANDARD_SETS):
        missing = [block for block in blocks(name) if block in _NEEDS and block not in offered]
        if not missing:
            chosen.append(name)
        elif wanted:
            raise InputError(f"The feature set {name!r} needs {_NEEDS[missing[0]]}.")
    return chosen
