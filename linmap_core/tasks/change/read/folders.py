"""A folder or a zip with a file or a subfolder for each period, such as SemEval-2020's."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.inputs.text import File
from linmap_core.tasks.change.periods import assign_periods

TEXT_SUFFIXES = ("", ".txt", ".text")
VECTOR_SUFFIXES = (".vec", ".bin", ".w2v")
_NOT_PERIODS = ("readme", "license", "licence", "targets", "truth")
# The versions in which one text is published, the preferred first.
_VERSIONS = ("lemma", "token", "raw", "pos")
_VERSION = re.compile(rf"(?:.*[\W_])?({'|'.join(_VERSIONS)})(?:s|t?i[sz]ed|[_-]?tagged)?")
# A file's place: its folders inside the data set, and its name.
Place = tuple[str, ...]


@dataclass(frozen=True)
class Folder:
    """`periods` run from the earliest. `targets` and `gold` are those that a task comes with."""

    periods: dict[str, list[File]]
    is_lemmatised: bool = False
    targets: File | None = None
    gold: File | None = None


def read_folder(path: Path, wanted: Sequence[str] = (), besides: Collection[Path] = ()) -> Folder:
    """`wanted` are the periods, and may name a version, as corpus1/token does.

    `besides` are the lists of words that the user gave. They replace the folder's inside.
    """
    files = _placed(path, besides)
    labelled: dict[str, dict[Place, File]] = {}
    for place, file in files.items():
        is_unpacked_too = place[-1].endswith(".gz") and (*place[:-1], place[-1][:-3]) in files
        if _is_period(place) and not is_unpacked_too and _size(file):
            labelled.setdefault(place[0] if place[1:] else _stem(place[0]), {})[place] = file
    _check_one_task(path, labelled)
    names = [name.partition("/")[0] for name in wanted]
    places = {
        name: [place for label in labels for place in labelled[label]]
        for name, labels in assign_periods(labelled, names, str(path)).items()
    }
    version = _choose_version(path, places, {name.partition("/")[2] for name in wanted} - {""})
    periods = {
        name: [files[place] for place in inside if not version or _version(place) == version]
        for name, inside in places.items()
    }
    targets = gold = None
    if not besides and (version or any(place[0] == "truth" for place in files)):
        targets, gold = files.get(("targets.txt",)), files.get(("truth", "graded.txt"))
    if brought := " and ".join(file.name for file in (targets, gold) if file):
        warn(f"The words to score are those that came with the data, in {brought}.")
    used = {id(targets), id(gold), *(id(file) for inside in periods.values() for file in inside)}
    if left := ["/".join(place) for place, file in files.items() if id(file) not in used]:
        warn(
            f"{len(left):,} of the {len(files):,} files hold no text of a chosen period, and "
            "were left out.",
            left,
        )
    return Folder(periods, version == "lemma", targets, gold)


def suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def _stem(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", name)).stem


def _size(file: File) -> int:
    if isinstance(file, Path):
        return file.stat().st_size if file.is_file() else 0
    return file.root.getinfo(file.at).file_size


def _placed(path: Path, besides: Collection[Path]) -> dict[Place, File]:
    files = {
        file.relative_to(path).parts if isinstance(file, Path) else tuple(file.at.split("/")): file
        for file in members(path)
        if not (isinstance(file, Path) and file.resolve() in besides)
    }
    texts = list(filter(_is_period, files))
    if not texts:
        raise InputError(
            f"{path}: holds no period. Give a folder with a .txt or .txt.gz file or a subfolder "
            "for each period, or with usage tables named uses.csv."
        )
    # A zip of a folder has that folder around everything, and so has what it unpacks to.
    depth = 0
    while all(place[depth + 1 :] and place[depth] == texts[0][depth] for place in texts):
        depth += 1
    if path.is_dir() and not any(place[depth].lower() == "corpus2" for place in texts):
        depth = 0
    around = texts[0][:depth]
    return {p[depth:] if p[:depth] == around else p: file for p, file in files.items()}


def _is_period(place: Place) -> bool:
    return (
        suffix(place[-1]) in TEXT_SUFFIXES + VECTOR_SUFFIXES
        and _stem(place[-1]).lower() not in _NOT_PERIODS
        and place[-2:-1] != ("truth",)
    )


def _check_one_task(path: Path, labelled: Mapping[str, Collection[Place]]) -> None:
    if len(labelled) > 1 and set(labelled) <= set(_VERSIONS):
        raise InputError(
            f"{path}: {' and '.join(labelled)} are versions of one period. Give the folder that "
            "holds all the periods."
        )
    for label, places in labelled.items():
        if {"corpus1", "corpus2"} <= {name for place in places for name in place[1:-1]}:
            raise InputError(
                f"{path}: {label!r} is not a period, but has periods of its own. Give the folder "
                "that holds one language's corpus1 and corpus2."
            )


def _version(place: Place) -> str | None:
    match = _VERSION.fullmatch(_stem(place[1]).lower()) if place[1:] else None
    return match[1] if match else None


def _choose_version(path: Path, places: Mapping[str, list[Place]], asked: set[str]) -> str | None:
    """Periods that hold their text in several versions are read once, all in the same one."""
    held = [set(map(_version, inside)) for inside in places.values()]
    common = [v for v in _VERSIONS if all(v in versions for versions in held) and asked <= {v}]
    several = any(len(versions - {None}) > 1 for versions in held)
    if not asked and not several and any(None in versions for versions in held):
        return None
    if not common:
        raise InputError(
            f"{path}: the periods do not all have the {' and '.join(sorted(asked)) or 'same'} "
            "version of their text. Give each a folder named lemma, or each one named token."
        )
    if common[0] == "lemma":
        warn(
            "The lemma version of each period was read, with its words and capitals as written. "
            f"For running text, give --periods {','.join(f'{name}/token' for name in places)}."
        )
    return common[0]
