"""Opening studies, and those on offer: the given ones, the demos, and the user's own."""

import os
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from linmap_core.errors import InputError
from linmap_core.files import DEMO_STUDIES, atomic_write, keep_folder
from linmap_core.study.file import read_study, read_title
from linmap_core.study.migrations import migrated
from linmap_core.study.study import Study

GIVEN_STUDIES = "LINMAP_STUDIES"
_FIRST_DEMO = "coref"


def open_study(path: str | Path) -> Study:
    """Read a `.linmap` file of any format, whole."""
    return read_study(Path(path), lambda fields, format: migrated(Study(**fields), format))


def saved_folder() -> Path:
    return keep_folder() / "studies"


def new_study_path(study: Study) -> Path:
    """A name in the saved folder that no file has."""
    title = re.sub(r"\W+", "-", study.title.lower()).strip("-")[:60]
    return saved_folder() / f"{title}-{datetime.now():%Y%m%d}-{uuid.uuid4().hex[:6]}.linmap"


def offered_studies(only_given: bool) -> dict[str, Path]:
    """Paths by the name that a link uses. The first is the one to open."""
    given = [Path(p) for p in os.environ.get(GIVEN_STUDIES, "").split(os.pathsep) if p]
    demos = sorted(DEMO_STUDIES.glob("*.linmap"), key=lambda path: (path.stem != _FIRST_DEMO, path))
    saved = sorted(saved_folder().glob("*.linmap"), key=lambda path: -path.stat().st_mtime)
    paths = (given or demos) if only_given else given + demos + saved
    offered: dict[str, Path] = {}
    for path in dict.fromkeys(path.resolve() for path in paths if path.exists()):
        name = f"demo-{path.stem}" if is_demo(path) else path.stem
        offered[name if name not in offered else f"{name}-{len(offered)}"] = path
    return offered


def find_study(name: str | Path) -> Path:
    """A path, or the name that the dashboard gives a demo or a saved study."""
    path = Path(name).expanduser()
    # Unlike Path.exists, this does not raise on a name that is too long.
    if os.path.exists(path):  # noqa: PTH110
        return path
    return offered_studies(only_given=False).get(str(name), path)


def is_demo(path: Path) -> bool:
    return path.parent == DEMO_STUDIES


def is_saved(path: Path) -> bool:
    """Only these may be renamed or removed. A demo or a file that was given is left alone."""
    return path.parent == saved_folder().resolve()


def saved_at(path: Path) -> str:
    return f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"


def distinct_titles(paths: Mapping[str, Path]) -> dict[str, str]:
    """Each study's title. Namesakes get the time of saving, and then the end of their name."""
    titles = {name: read_title(path)[1] for name, path in paths.items()}
    for mark in (lambda name: saved_at(paths[name]), lambda name: name[-12:], str):
        counts = Counter(titles.values())
        titles = {n: f"{t} · {mark(n)}" if counts[t] > 1 else t for n, t in titles.items()}
    return titles


def add_study(source: Path) -> Path:
    """Copy a whole study into the saved folder, byte for byte."""
    path = new_study_path(open_study(source))
    with atomic_write(path) as scratch:
        shutil.copyfile(source, scratch)
    return path


def rename_study(path: Path, title: str) -> None:
    """The file keeps its name, so links to it hold."""
    if not title.strip():
        raise InputError("A study needs a name. Type one.")
    study = open_study(path).with_folders()
    replace(study, title=title.strip(), id=uuid.uuid4().hex).save(path)
