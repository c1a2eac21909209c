"""Converting a folder of Parquet files, so that its output is whole or plainly unfinished.

Files are converted into `OUT/_UNFINISHED/`, which readers of Parquet pass over, and move into place
only when all are done. Each is kept there under a digest of the map, the options and its input, so
a second try converts only what is left, and never takes up another map's files.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from linmap_core.context import current, report, warn, within
from linmap_core.deploy import writers
from linmap_core.deploy.convert import Conversion, RowCounts
from linmap_core.deploy.writers import Output
from linmap_core.encoders.cluster import connect
from linmap_core.errors import InputError
from linmap_core.files import atomic_write, check_output
from linmap_core.inputs.batches import open_table
from linmap_core.inputs.parquet import parquet_shards

UNFINISHED = "_UNFINISHED"


@dataclass(frozen=True)
class Shard:
    """One file to convert.

    name: its path below the folder.
    key: a digest of the map, the options and the file, which names its output in `workplace`.
    """

    source: Path
    name: Path
    workplace: Path
    key: str
    lists_far: bool

    @property
    def converted(self) -> Path:
        return self.workplace / f"{self.key}.converted"

    @property
    def far(self) -> Path:
        return self.workplace / f"{self.key}.far"

    @property
    def receipt(self) -> Path:
        """Holds the file's `RowCounts`, and is written last."""
        return self.workplace / f"{self.key}.json"


def convert_folder(
    conversion: Conversion, folder: Path, out: Path, far: Output | None, scheduler: str | None
) -> RowCounts:
    """Convert every Parquet file below `folder` into the same place below `out`."""
    folder, out = folder.resolve(), out.resolve()
    paths = parquet_shards(folder)
    inputs = [folder, *(path.resolve() for path in paths)]
    if out.is_file() or out.is_relative_to(folder) or any(p.is_relative_to(out) for p in inputs):
        raise InputError(f"{out}: must be a folder outside the input, {folder}. Choose another.")
    if far and any(far.path.resolve().is_relative_to(place) for place in (folder, out)):
        raise InputError(f"{far.path}: would be taken for a part of the index. Put it elsewhere.")
    _earlier_output(out)
    check_output(out / UNFINISHED / "trial")
    for path in paths:
        conversion.open(path)
    settings = conversion.digest(), far is None
    shards = []
    for path in paths:
        name, stat = path.relative_to(folder), path.stat()
        described = repr((settings, str(path), stat.st_size, stat.st_mtime_ns))
        key = hashlib.sha256(described.encode()).hexdigest()
        shards.append(Shard(path, name, out / UNFINISHED, key, far is not None))
    with _claimed(out):
        _convert_all(conversion, shards, scheduler)
        counts = sum(
            (RowCounts(**json.loads(shard.receipt.read_bytes())) for shard in shards), RowCounts()
        )
        if far:
            _join_far_lists(shards, far)
        for path in _earlier_output(out):
            path.unlink()
            with suppress(OSError):
                os.removedirs(path.parent)
        for shard in shards:
            (out / shard.name).parent.mkdir(parents=True, exist_ok=True)
            shard.converted.replace(out / shard.name)
    return counts


def _earlier_output(out: Path) -> list[Path]:
    """The files that a conversion into `out` replaces. All must be of an earlier conversion."""
    files = [
        path
        for path in sorted(out.rglob("*"))
        if not path.is_dir() or path.is_symlink()
        if all(part[0] not in "._" or "=" in part for part in path.relative_to(out).parts)
    ]
    for path in files:
        if not _is_converted(path):
            raise InputError(
                f"{out}: holds {path.relative_to(out)}, which linmap did not convert, and stays as "
                "it is. Name a new folder."
            )
    if files and not current().force:
        raise InputError(f"{out}: holds an earlier conversion. Name a new folder, or add --force.")
    return files


def _is_converted(path: Path) -> bool:
    try:
        return writers.SPACES_KEY in (pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder, and remove its mark when the block finishes."""
    workplace = out / UNFINISHED
    try:
        workplace.mkdir(parents=True, exist_ok=True)
        with FileLock(workplace / "lock", timeout=0):
            yield
        shutil.rmtree(workplace)
    except Timeout as error:
        raise InputError(f"{out}: another conversion is writing there. Wait for it.") from error
    except OSError as error:
        raise InputError(
            f"{out}: cannot be written ({error.strerror or error}). Free some space, and run the "
            "same command to finish it."
        ) from error


def _convert_all(conversion: Conversion, shards: list[Shard], scheduler: str | None) -> None:
    left = [shard for shard in shards if not (shard.receipt.exists() and shard.converted.exists())]
    work = partial(_convert, conversion)
    if scheduler is None:
        _follow(map(work, left), len(left), len(shards))
        return
    with connect(scheduler) as cluster:
        _follow((notes for _, notes in cluster.each(work, left)), len(left), len(shards))


def _follow(finished: Iterable[list[str]], left: int, files: int) -> None:
    report("Converting files", files - left, files)
    for done, notes in enumerate(finished, files - left + 1):
        for note in notes:
            warn(note)
        report("Converting files", done, files)


def _convert(conversion: Conversion, shard: Shard) -> list[str]:
    """Convert one file. Returns the notes, which a worker could not show."""
    notes: list[str] = []
    with within(notes=notes, inputs=None, progress=None):
        far = Output(shard.far, ".parquet") if shard.lists_far else None
        out = Output(shard.converted, ".parquet")
        counts = conversion.run(conversion.open(shard.source), out, far, shard.name.as_posix())
        with atomic_write(shard.receipt) as scratch:
            scratch.write_text(json.dumps(asdict(counts)))
    return notes


def _join_far_lists(shards: list[Shard], far: Output) -> None:
    lists = shards[0].workplace / "far"
    shutil.rmtree(lists, ignore_errors=True)
    lists.mkdir()
    for number, shard in enumerate(shards):
        shutil.copyfile(shard.far, lists / f"{number:09}.parquet")
    joined = open_table(lists)
    with writers.table_writer(far) as write:
        write(joined.schema.empty_table())
        for batch in joined.batches():
            write(batch.columns)
