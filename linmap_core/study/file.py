"""The `.linmap` file: a zip of one JSON manifest, Parquet tables and NumPy arrays."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from linmap_core.errors import InputError, Note, without_text
from linmap_core.evaluation.metrics import Metric
from linmap_core.evaluation.winners import Winner
from linmap_core.files import atomic_write, protect
from linmap_core.spaces import Array, Embeddings, Space
from linmap_core.study.records import Presentation, Slider
from linmap_core.study.results import MapRecord, Result

T = TypeVar("T")
FORMAT = 3
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_MANIFEST_BYTES = 64 * 2**20
# Vectors hardly compress, so a file that unpacks this many times larger is not a study.
MAX_EXPANSION = 200
# The fields that are JSON values as they stand. An older format lacks some.
_PLAIN_FIELDS = (
    *("id", "task", "title", "headline", "map_score", "dev_basis", "settings", "counts", "labels"),
    *("extras", "reported", "overlap", "data_digest", "credits", "command", "versions"),
)


def write_study(study: Mapping[str, Any], path: Path) -> None:
    """`study` holds a study's fields, by name."""
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        written: dict[tuple[Any, ...], str] = {}

        def put_array(array: Array) -> dict[str, str]:
            """Equal arrays, as in the two directions of a shared map, are written once."""
            digest = hashlib.sha256(np.ascontiguousarray(array).data).digest()
            content = array.shape, array.dtype, digest
            if content not in written:
                written[content] = f"arrays/{len(archive.filelist)}.npy"
                with archive.open(written[content], "w", force_zip64=True) as member:
                    np.save(member, _narrowest(array), allow_pickle=False)
            return {"file": written[content], "dtype": array.dtype.str}

        def put_arrays(arrays: Mapping[str, Array] | None) -> dict[str, Any] | None:
            return None if arrays is None else {key: put_array(a) for key, a in arrays.items()}

        def put_table(table: pd.DataFrame) -> str:
            name = f"tables/{len(archive.filelist)}.parquet"
            # Scores seldom repeat, so a dictionary of them would only add to the size.
            repeating = list(table.select_dtypes(exclude="floating"))
            archive.writestr(name, table.to_parquet(compression="zstd", use_dictionary=repeating))
            return name

        archive.comment = json.dumps([study["task"], study["title"][:200]]).encode()
        manifest = {"format": FORMAT} | {name: study[name] for name in _PLAIN_FIELDS}
        manifest["finding"] = _stored_note(study["finding"])
        manifest["notes"] = [_stored_note(note) for note in study["notes"]]
        manifest["metrics"] = [asdict(metric) for metric in study["metrics"]]
        manifest["primary"] = study["primary"] and asdict(study["primary"])
        manifest["presentation"] = asdict(study["presentation"])
        manifest["results"] = [
            vars(r)
            | {"draws": None if r.draws is None else put_array(r.draws)}
            | {"other_draws": put_arrays(r.other_draws)}
            for r in study["results"]
        ]
        manifest["embeddings"] = {
            name: {
                "space": asdict(e.space),
                "vectors": put_array(e.vectors),
                "unknown_share": e.unknown_share,
            }
            for name, e in study["embeddings"].items()
        }
        manifest["maps"] = {
            name: vars(m) | {"state": put_arrays(m.state)} for name, m in study["maps"].items()
        }
        manifest["tables"] = {name: put_table(table) for name, table in study["tables"].items()}
        manifest["arrays"] = put_arrays(study["arrays"])
        archive.writestr("study.json", json.dumps(manifest, default=plain), zipfile.ZIP_DEFLATED)


def read_study(path: Path, build: Callable[[dict[str, Any], int], T]) -> T:
    """What `build` makes of a study's fields, by name, and the number of its format."""
    protect(path)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive, path)
            return build(_fields(archive, manifest), manifest["format"])
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. Check the path.") from None
    except (
        *(OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
        *(KeyError, TypeError, ValueError, AttributeError, SyntaxError, TokenError, OverflowError),
    ) as error:
        raise InputError(
            f"{path}: not a whole linmap study ({error}). It is damaged or cut short. Copy it "
            "again, or rerun the command that made it."
        ) from error


def read_title(path: Path) -> tuple[str, str]:
    """A study's task and title, from the zip's comment, without reading the study."""
    try:
        with zipfile.ZipFile(path) as archive:
            task, title = json.loads(archive.comment)
    except (OSError, zipfile.BadZipFile, TypeError, ValueError):
        return "", path.stem
    return str(task), str(title)


def plain(value: Any) -> Any:
    """The JSON form of a NumPy value or a path."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _stored_note(note: str) -> str | list[str]:
    return note if without_text(note) == note else [note, without_text(note)]


def _note(stored: str | list[str]) -> Note:
    return Note(stored) if isinstance(stored, str) else Note(*stored)


def _presentation(stored: dict[str, Any]) -> Presentation:
    slider = stored.pop("slider", None)
    return Presentation(**stored, slider=Slider(**slider) if slider else None)


def _narrowest(array: Array) -> Array:
    if array.dtype != np.float32:
        return array
    with np.errstate(over="ignore"):
        if not np.array_equal(array.flat[:64].astype(np.float16), array.flat[:64]):
            return array
        half = array.astype(np.float16)
    return half if np.array_equal(half, array) else array


def _manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    unpacked = sum(member.file_size for member in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, MAX_EXPANSION * path.stat().st_size)
    if unpacked > limit or archive.getinfo("study.json").file_size > MAX_MANIFEST_BYTES:
        raise InputError(
            f"{path}: unpacks to {unpacked:,} bytes. A study may unpack to "
            f"{MAX_UNPACKED_BYTES // 2**30} GiB and {MAX_EXPANSION} times its own size, with a "
            f"manifest of {MAX_MANIFEST_BYTES // 2**20} MiB. Run it on less data or fewer models."
        )
    manifest: dict[str, Any] = json.loads(archive.read("study.json"))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path}: has study format {manifest['format']}, and this linmap reads up to "
            f"{FORMAT}. Upgrade linmap to open it."
        )
    return manifest


def _fields(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> dict[str, Any]:
    def array(entry: dict[str, str]) -> Array:
        with archive.open(entry["file"]) as member:
            stored = np.lib.format.read_array(member, allow_pickle=False)
            # A member's checksum is tested only at its end, which a damaged header may not reach.
            if member.read(1):
                raise ValueError(f"{entry['file']} is longer than its header says")
        return stored.astype(entry["dtype"], copy=False)

    def arrays(entries: dict[str, Any]) -> dict[str, Array]:
        return {name: array(entry) for name, entry in entries.items()}

    def table(name: str) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(archive.read(name)))

    return dict(
        **{name: manifest[name] for name in _PLAIN_FIELDS if name in manifest},
        finding=_note(manifest["finding"]),
        notes=[_note(note) for note in manifest["notes"]],
        metrics=[Metric(**metric) for metric in manifest.get("metrics", ())],
        primary=Winner(**manifest["primary"]) if manifest.get("primary") else None,
        presentation=_presentation(manifest.get("presentation", {})),
        results=[
            Result(
                **r
                | {"draws": r["draws"] and array(r["draws"])}
                | {"other_draws": arrays(r.get("other_draws", {}))}
            )
            for r in manifest["results"]
        ],
        embeddings={
            name: Embeddings(Space(**e["space"]), array(e["vectors"]), e["unknown_share"])
            for name, e in manifest["embeddings"].items()
        },
        maps={
            name: MapRecord(**m | {"state": arrays(m["state"]) if m.get("state") else None})
            for name, m in manifest["maps"].items()
        },
        tables={name: table(file) for name, file in manifest["tables"].items()},
        arrays=arrays(manifest["arrays"]),
    )
