"""The data sets of `data_sets.toml`: their records, where they lie, and their download."""

import hashlib
import os
import re
import shutil
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from linmap_core.context import report, track
from linmap_core.errors import InputError
from linmap_core.files import atomic_write, keep_folder
from linmap_core.inputs.text import BUILT_IN_FOLDERS

HOST = "https://raw.githubusercontent.com"
_AT_ONCE = 8
_BUSY = (429, 500, 502, 503, 504)
_RETRIES = 6
_BACKOFF_SECONDS = 1.0  # doubles with each try, to a minute in all
_TIMEOUT_SECONDS = 30
_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


@dataclass(frozen=True)
class Pinned:
    """One upstream file. `checksum` is its SHA-256, or "git:" and its git blob id."""

    name: str
    checksum: str


@dataclass(frozen=True)
class Repacked:
    """A zip made from many upstream files. `data_sets.toml` explains the fields."""

    name: str
    checksum: str
    entries: list[str]
    word_lists: tuple[str, ...] = ()

    def members(self, folder: Path) -> list[str]:
        """The names in the zip, sorted. `folder` holds the `word_lists`."""
        from linmap_core.inputs.tables import read_rows

        lists = [read_rows(folder / name).strings("column 1") for name in self.word_lists]
        words = [word for listed in lists for word in listed] or [""]
        names = set()
        for entry in self.entries:
            found = _RANGE.search(entry)
            for number in range(int(found[1]), int(found[2]) + 1) if found else [0]:
                names |= {_RANGE.sub(str(number), entry).format(word=word) for word in words}
        return sorted(names)


@dataclass(frozen=True)
class DataSet:
    """A public data set, pinned to a commit. `folder` is where its files lie in the repository."""

    name: str
    title: str
    description: str
    licence: str
    credit: str
    repository: str
    commit: str
    files: tuple[Pinned | Repacked, ...]
    folder: str = ""

    def __post_init__(self) -> None:
        if not (self.title and self.description and self.licence and self.credit and self.files):
            raise ValueError(f"{self.name} lacks a title, description, licence, credit or file.")
        if not re.fullmatch("[0-9a-f]{40}", self.commit):
            raise ValueError(f"{self.name} is not pinned to a whole commit id.")
        for file in self.files:
            if not re.fullmatch("[0-9a-f]{64}|git:[0-9a-f]{40}", file.checksum):
                raise ValueError(f"{self.name} has no valid checksum for {file.name}.")

    @classmethod
    def of(cls, name: str, record: dict[str, Any]) -> "DataSet":
        fields = dict(record)
        pinned = [Pinned(*entry) for entry in fields.pop("files", {}).items()]
        zips = [Repacked(file, **about) for file, about in fields.pop("zips", {}).items()]
        return cls(name, files=(*pinned, *zips), **fields)

    @property
    def attribution(self) -> str:
        """The line that a study made from this set carries in its credits."""
        return f"{self.title}: {self.credit} ({self.licence})"


_RECORDS = tomllib.loads(Path(__file__).with_name("data_sets.toml").read_text("utf-8"))
DATA_SETS = {name: DataSet.of(name, record) for name, record in _RECORDS.items()}


def local_folder(name: str) -> Path | None:
    """The folder that already holds the whole set: under LINMAP_DATA, or an earlier download."""
    if name not in DATA_SETS:
        raise InputError(f"There is no data set {name!r}. Choose from: {', '.join(DATA_SETS)}.")
    given = os.environ.get("LINMAP_DATA")
    roots = [Path(given).expanduser()] if given else []
    for root in [*roots, keep_folder() / "data"]:
        if all((root / name / file.name).is_file() for file in DATA_SETS[name].files):
            BUILT_IN_FOLDERS.add(root / name)
            return root / name
    return None


def data_folder(name: str) -> Path:
    """The set's folder. Files that are missing are downloaded and verified first."""
    if found := local_folder(name):
        return found
    data_set, folder = DATA_SETS[name], keep_folder() / "data" / name
    BUILT_IN_FOLDERS.add(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            for file in track(f"Downloading {data_set.title}", data_set.files):
                if not (folder / file.name).is_file():
                    _install(data_set, file, folder)
    except OSError as error:
        raise InputError(
            f"{data_set.title} could not be downloaded into {folder} ({error}). Check the network "
            "and the free space, and run again: what has arrived is kept. Or set LINMAP_DATA to a "
            f"folder that holds {name}/."
        ) from error
    return folder


def _install(data_set: DataSet, file: Pinned | Repacked, folder: Path) -> None:
    # Pieces stay here until they are verified, so that a broken download resumes.
    pieces = folder / ".pieces"
    pieces.mkdir(exist_ok=True)
    if isinstance(file, Pinned):
        piece = _fetch(data_set, file.name, pieces)
        _verify(data_set, file, _checksum(piece.read_bytes(), file.checksum), pieces)
        (folder / file.name).parent.mkdir(exist_ok=True)
        piece.replace(folder / file.name)
    else:
        entries = file.members(folder)
        fetched: list[Path] = []
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                for piece in pool.map(lambda path: _fetch(data_set, path, pieces), entries):
                    fetched.append(piece)
                    report(f"Downloading {file.name}", len(fetched), len(entries))
            finally:
                pool.shutdown(cancel_futures=True)
        digests = b"".join(hashlib.sha256(piece.read_bytes()).digest() for piece in fetched)
        _verify(data_set, file, hashlib.sha256(digests).hexdigest(), pieces)
        with (
            atomic_write(folder / file.name) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, piece in zip(entries, fetched, strict=True):
                archive.write(piece, name)
    shutil.rmtree(pieces)


def _fetch(data_set: DataSet, name: str, pieces: Path) -> Path:
    import requests
    from urllib3.util import Retry

    url = f"{HOST}/{data_set.repository}/{data_set.commit}/{quote(data_set.folder + name)}"
    piece = pieces / hashlib.sha256(url.encode()).hexdigest()
    if piece.is_file():
        return piece
    # Retry obeys Retry-After. With no network at all, waiting would only delay the message.
    retry = Retry(_RETRIES, connect=1, backoff_factor=_BACKOFF_SECONDS, status_forcelist=_BUSY)
    with requests.Session() as session:
        session.mount(HOST, requests.adapters.HTTPAdapter(max_retries=retry))
        response = session.get(url, timeout=_TIMEOUT_SECONDS)
    response.raise_for_status()
    with atomic_write(piece) as scratch:
        scratch.write_bytes(response.content)
    return piece


def _checksum(data: bytes, like: str) -> str:
    if like.startswith("git:"):
        return "git:" + hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
    return hashlib.sha256(data).hexdigest()


def _verify(data_set: DataSet, file: Pinned | Repacked, checksum: str, pieces: Path) -> None:
    if checksum != file.checksum:
        shutil.rmtree(pieces)
        raise InputError(
            f"{data_set.title}: the download of {file.name} does not match its pinned checksum, "
            "and was discarded. Try again, or on another network."
        )
