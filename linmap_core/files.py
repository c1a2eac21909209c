"""Where linmap keeps things, and how it writes them."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock
from safetensors import SafetensorError

from linmap_core.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (_PACKAGE / "bundle").is_dir()
# Holds app.py, pages/ and data/. The wheel carries a copy of them inside the package.
APP_ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "bundle"
DEMO_INPUTS = APP_ROOT / "data" / "demo"
DEMO_STUDIES = APP_ROOT / "data" / "studies"


def cache_folder() -> Path:
    if chosen := os.environ.get("LINMAP_CACHE"):
        return Path(chosen).expanduser()
    return APP_ROOT / "cache" if IS_CHECKOUT else platformdirs.user_cache_path("linmap")


def keep_folder() -> Path:
    """Holds what clearing the cache must not lose: data sets and the dashboard's studies."""
    if IS_CHECKOUT or os.environ.get("LINMAP_CACHE"):
        return cache_folder()
    return platformdirs.user_data_path("linmap")


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path = Path(path)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}). Free some space or choose "
            "another folder. Any earlier file of that name is unchanged."
        ) from error


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """`folder`, which `make` fills unless an earlier run did. It is there whole or not at all."""
    scratch = folder.with_name(f".{folder.name}.part")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(scratch, ignore_errors=True)
                make(scratch)
                scratch.replace(folder)
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"{folder}: cannot be written ({error}). Free some space or choose another folder."
        ) from error
    return folder
