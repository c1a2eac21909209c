"""Keeping its author's folders out of a study. These functions take its fields, by name."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from linmap_core.errors import InputError, Note
from linmap_core.files import atomic_write, keep_folder
from linmap_core.study.file import plain

_TEXT_FIELDS = ("title", "finding", "settings", "extras", "notes", "command")
# From the root, the home folder, a drive or the parent folder. A model may be NAME=FOLDER.
_OUTSIDE = re.compile(r"(?:[^=/\\]+=)?((?:[A-Za-z]:|~|\.\.)?[/\\].*)", re.DOTALL)


def without_folders(study: dict[str, Any], read: Iterable[Path] = ()) -> dict[str, Any]:
    """A copy that names its inputs by their last parts. A path into the working folder stays.

    `read` are more files that its notes may name.
    """
    given = {m[1] for text in _strings(study["settings"]) if (m := _OUTSIDE.fullmatch(text))}
    short = _shortened(given | {str(Path(p).expanduser()) for p in given if p.startswith("~/")})
    short = {str(path): path.name for path in read} | short
    if not short:
        return study
    # What lies within a named folder is matched by that folder, and keeps its place in it.
    paths = [path for path in short if path in given or not path.startswith(tuple(given))]
    pattern = re.compile("|".join(map(re.escape, sorted(paths, key=len, reverse=True))))

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [cleaned(inner) for inner in value]
        if isinstance(value, Note):
            return Note(cleaned(str(value)), cleaned(value.without_text))
        return pattern.sub(lambda m: short[m[0]], value) if isinstance(value, str) else value

    fields = {name: cleaned(study[name]) for name in _TEXT_FIELDS}
    with suppress(ValueError):  # Quoting can alter a path, so the command is cleaned word by word.
        fields["command"] = shlex.join(cleaned(shlex.split(study["command"])))
    return study | fields


def for_saving(study: dict[str, Any]) -> dict[str, Any]:
    """`without_folders`. The whole paths are kept on this machine, for `remembered_folders`."""
    shared = without_folders(study)
    if shared["settings"] != study["settings"]:
        whole = {name: study[name] for name in ("settings", "extras", "command")}
        with suppress(InputError), atomic_write(_memory(study["id"])) as scratch:
            scratch.write_text(json.dumps(whole, default=plain), encoding="utf-8")
    return shared


def remembered_folders(study_id: str) -> dict[str, Any]:
    """The fields that lost their folders when the study was saved here, or else nothing."""
    try:
        return dict(json.loads(_memory(study_id).read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}


def _memory(study_id: str) -> Path:
    return keep_folder() / "folders" / f"{re.sub(r'[^0-9a-z]', '', study_id)}.json"


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _shortened(paths: set[str]) -> dict[str, str]:
    """Each path's name. One in a folder that is among them keeps its place, and namesakes are
    numbered, so that a command never reads one file for two.
    """
    short: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: (len(path), path)):
        outer = next((o for o in short if _parsed(path).is_relative_to(_parsed(o))), None)
        if outer:
            short[path] = str(
                PurePosixPath(short[outer], _parsed(path).relative_to(_parsed(outer)))
            )
        else:
            name = _parsed(path).name or "."
            short[path] = f"{len(short) + 1}/{name}" if name in short.values() else name
    return short


def _parsed(path: str) -> PurePath:
    return PureWindowsPath(path) if "\\" in path else PurePosixPath(path)
