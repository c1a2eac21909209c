"""A map's file: safetensors, with the map's state as tensors and one JSON entry of metadata."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from linmap_core.errors import InputError
from linmap_core.maps import migrations
from linmap_core.spaces import Array, Space

MAP_FORMAT = 3
# `sha256` is the digest of the whole file as it reads with these zeros in the digest's place.
_BLANK = "0" * 64


@dataclass(frozen=True, eq=False)
class MapFile:
    """All that a map's file holds. `Map` describes the fields."""

    method: str
    params: dict[str, Any]
    state: dict[str, Array]
    source: Space | None
    target: Space | None
    purpose: str
    verdict: str

    def to_bytes(self) -> bytes:
        header = {
            "sha256": _BLANK,
            "format": MAP_FORMAT,
            "method": self.method,
            "params": self.params,
            "spaces": [asdict(space) if space else None for space in (self.source, self.target)],
            "purpose": self.purpose,
            "verdict": self.verdict,
        }
        tensors = {name: np.asarray(array, order="C") for name, array in self.state.items()}
        content = save(tensors, {"linmap": json.dumps(header, default=lambda v: v.tolist())})
        return content.replace(_BLANK.encode(), hashlib.sha256(content).hexdigest().encode(), 1)

    @classmethod
    def read(cls, path: Path) -> Self:
        """The file at `path`, of this format or an older one. A damaged file is refused."""
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
        try:
            with safe_open(path, framework="numpy") as file:
                header = json.loads(file.metadata()["linmap"])
                if migrations.has_digest(header):
                    _check_digest(path.read_bytes(), header["sha256"])
                state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if header["format"] <= MAP_FORMAT:
                header, state = migrations.upgrade_file(header, state)
                source, target = (Space(**space) if space else None for space in header["spaces"])
                advice = header["purpose"], header["verdict"]
                return cls(header["method"], header["params"], state, source, target, *advice)
        except (OSError, SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise damaged(path, error) from error
        raise InputError(f"{path}: saved by a newer linmap. Upgrade linmap to open it.")


def damaged(path: Path, cause: Exception) -> InputError:
    return InputError(f"{path}: not a whole linmap map ({cause}). Copy or save it again.")


def _check_digest(content: bytes, digest: str) -> None:
    if hashlib.sha256(content.replace(digest.encode(), _BLANK.encode(), 1)).hexdigest() != digest:
        raise ValueError("its bytes do not match their checksum")
