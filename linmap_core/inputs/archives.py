"""The files of a zip or a folder, within limits. Nothing is ever unpacked to disk."""

import os
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.text import ZIP_ERRORS, File, check_file

_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


def members(path: str | Path, pattern: str = "*") -> list[File]:
    """The files whose name fits `pattern`, in any letter case and at any depth, sorted by path.

    Hidden files and archive litter are skipped, and so are zips inside `path`. Each member has
    `name`, `stem`, `parent` and `open`, and `read_text` and `read_table` accept it.
    """
    path = Path(path).expanduser()
    found: list[File] = []
    for count, (parts, file) in enumerate(_walk(path) if path.is_dir() else _entries(path), 1):
        limits.check_files(path, count)
        if not any(map(_is_litter, parts)) and fnmatchcase(parts[-1].lower(), pattern.lower()):
            found.append(file)
    return sorted(found, key=str)


def open_zip(source: Path | IO[bytes], name: str, limit: int | None = None) -> zipfile.ZipFile:
    """A zip (or .xlsx, or .npz) whose declared sizes are within the limits."""
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, ValueError, *ZIP_ERRORS) as error:
        raise InputError(f"{name}: damaged, cut short or not a zip. Copy it again.") from error
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    packed = sum(entry.compress_size for entry in entries)
    allowed = min(
        limit or limits.UNPACKED_BYTES,
        max(limits.SMALL_BYTES, limits.PACKING_RATIO * packed),
    )
    if unpacked > allowed:
        archive.close()
        raise InputError(
            f"{name}: would unpack to {limits.size_in_words(unpacked)}, over the limit of "
            f"{limits.size_in_words(allowed)} for a file of its size. If you trust it, unpack it "
            "or save it uncompressed."
        )
    return archive


def _entries(path: Path) -> Iterator[tuple[list[str], File]]:
    check_file(path)
    archive = open_zip(path, str(path))
    for entry in archive.infolist():
        if not entry.is_dir():
            parts = entry.filename.removeprefix("./").split("/")
            limits.check_depth(path, len(parts) - 1)
            yield parts, zipfile.Path(archive, entry.filename)


def _walk(path: Path) -> Iterator[tuple[list[str], File]]:
    for folder, subfolders, names in os.walk(path):
        limits.check_depth(path, len(Path(folder).relative_to(path).parts))
        subfolders[:] = [name for name in subfolders if not _is_litter(name)]
        for name in names:
            yield [name], Path(folder, name)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER
