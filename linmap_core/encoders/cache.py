"""Vectors on disk, keyed by content.

Each encoder and precision get one SQLite file. A batch is one transaction, so a killed run keeps
every finished batch, and each entry carries a checksum, so a damaged one counts as a miss.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from linmap_core.errors import InputError
from linmap_core.files import cache_folder
from linmap_core.spaces import Array

# Raise this whenever the same key would give a different vector.
CACHE_FORMAT = 1
SECTIONS = ("vectors", "word2vec")
# These are faults of the machine. Our statements are fixed, so any other error is the file's.
_NOT_DAMAGE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_BUSY,
)
# SQLite's message quotes a damaged schema, which then need not be UTF-8.
_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)


def content_key(*parts: Any) -> str:
    """A hash of values that JSON can hold."""
    text = json.dumps([CACHE_FORMAT, *parts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class VectorCache:
    """Open one with `open_cache`, which holds its lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Array | None:
        """The vector, unless it is absent or damaged."""
        query = "SELECT checksum, vector FROM entries WHERE key = ?"
        try:
            row = self._connect().execute(query, (key,)).fetchone()
        except _FAILURES as error:
            self._restart_if_damaged(error)
            return None
        if row is None or not isinstance(row[1], bytes) or row[0] != _checksum(key, row[1]):
            return None
        return np.frombuffer(row[1], dtype="<f4")

    def put(self, vectors: Mapping[str, Array]) -> None:
        """Store all of these or none."""
        blobs = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
        rows = [(key, _checksum(key, blob), blob) for key, blob in blobs]
        try:
            self._insert(rows)
        except _FAILURES as error:
            self._restart_if_damaged(error)
            self._insert(rows)

    def close(self) -> None:
        """Let go of the file."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _insert(self, rows: Iterable[tuple[str, int, bytes]]) -> None:
        with self._connect() as connection:
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self._path)
            # The checksums catch what a power cut might tear, so a commit need not wait.
            self._connection.execute("PRAGMA synchronous = OFF")
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum, vector)"
            )
        return self._connection

    def _restart_if_damaged(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _NOT_DAMAGE or not os.access(self._path.parent, os.W_OK):
            raise error
        self.close()
        self._path.unlink(missing_ok=True)


def cache_name(identity: str, precision: str) -> str:
    """The name of the cache that holds an encoder's vectors in one precision."""
    return content_key(identity, precision)


def cache_file(name: str) -> Path:
    """Where the cache called `name` lies, whether or not it exists."""
    return cache_folder() / "vectors" / f"{name}.sqlite"


@contextmanager
def open_cache(name: str) -> Iterator[VectorCache]:
    """The cache called `name`, locked, so that a second run waits and then finds the vectors."""
    path = cache_file(name)
    try:
        with locked(path), closing(VectorCache(path)) as cache:
            yield cache
    except sqlite3.DatabaseError as error:
        raise _unwritable(path.parent, error) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a file of the cache, so that a second run waits for it and does not make it again."""
    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise _unwritable(path.parent, error) from error
    try:
        yield
    finally:
        lock.release()


def cache_sizes() -> dict[str, int]:
    """Bytes on disk for each section."""
    return {
        section: sum(f.stat().st_size for f in (cache_folder() / section).rglob("*") if f.is_file())
        for section in SECTIONS
    }


def clear_cache() -> None:
    """Remove what can be computed again. Data sets and studies stay."""
    for section in SECTIONS:
        if (folder := cache_folder() / section).exists():
            shutil.rmtree(folder)


def _checksum(key: str, blob: bytes) -> int:
    return zlib.crc32(blob, zlib.crc32(key.encode()))


def _unwritable(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"{folder}: the cache cannot be written ({error}). Free some space, or point LINMAP_CACHE "
        "at another folder. Finished batches are kept."
    )
