"""Where linmap keeps things, and how it writes them."""

import os
import platform
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
import psutil
from filelock import FileLock
from safetensors import SafetensorError

from linmap_core.context import current
from linmap_core.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (_PACKAGE / "bundle").is_dir()
# Holds app.py, pages/ and data/. The wheel carries a copy of them inside the package.
APP_ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "bundle"
DEMO_INPUTS = APP_ROOT / "data" / "demo"
DEMO_STUDIES = APP_ROOT / "data" / "studies"


def cache_folder() -> Path:
    """Holds what can be computed again."""
    if chosen := os.environ.get("LINMAP_CACHE"):
        return Path(chosen).expanduser()
    return APP_ROOT / "cache" if IS_CHECKOUT else platformdirs.user_cache_path("linmap")


def keep_folder() -> Path:
    """Holds what clearing the cache must not lose: data sets and the dashboard's studies."""
    if IS_CHECKOUT or os.environ.get("LINMAP_CACHE"):
        return cache_folder()
    return platformdirs.user_data_path("linmap")


def protect(path: Path) -> None:
    """Count a file among the inputs of the run, so that nothing writes over it."""
    if (inputs := current().inputs) is not None:
        inputs.add(path.resolve())


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a user's output that is an input, is there already, or cannot be written.

    Call it before the work starts, so that no work is lost to the refusal.
    """
    with _explained(path):
        _check_target(path, [Path(given).expanduser() for given in inputs])
        if path.exists() and not current().force:
            raise InputError(f"{path}: is there already. Give another name, or add --force.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        # The nearest folder must take a file, and each new name on the way to it.
        with tempfile.TemporaryDirectory(dir=folder, prefix=_scratch_prefix()) as trial:
            for name in path.absolute().relative_to(folder).parts:
                Path(trial, name).touch()


def write_output(path: str | Path, content: bytes) -> None:
    """Write a file that the user asked for, under the rules of `check_output`."""
    check_output(Path(path).expanduser())
    with atomic_write(path) as scratch:
        scratch.write_bytes(content)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path = Path(path).expanduser()
    with _explained(path):
        _check_target(path, ())
        path.parent.mkdir(parents=True, exist_ok=True)
        _sweep(path.parent)
        scratch = path.with_name(f"{_scratch_prefix()}{uuid.uuid4().hex}.part")
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            _check_target(path, ())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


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


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}). Choose another name or "
            "folder, or free some space. Any earlier file of that name is unchanged."
        ) from error


def _check_target(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Give the name of a file.")
    inputs = [*inputs, *(current().inputs or ())]
    if path.exists() and any(_belongs_to(path, given) for given in inputs):
        raise InputError(
            f"{path}: is one of the inputs, and stays as it is. Write to another name."
        )


def _belongs_to(path: Path, given: Path) -> bool:
    """Whether `path` is this input, or is a file in this input folder other than a study."""
    try:
        if given.is_dir():
            return path.suffix != ".linmap" and given.resolve() in path.resolve().parents
        return path.samefile(given)  # A link or another letter case can name the same file.
    except (OSError, ValueError):
        return False


def _scratch_prefix() -> str:
    """A scratch file's name says which machine and which process writes it."""
    return f"{_machine_prefix()}{os.getpid()}-"


def _machine_prefix() -> str:
    return f".linmap-{zlib.crc32(platform.node().encode()):x}-"


def _sweep(folder: Path) -> None:
    """Remove what this machine's killed processes left half written."""
    for scratch in folder.glob(f"{_machine_prefix()}*.part"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(scratch.name.split("-")[2])):
                scratch.unlink()
