"""Where a study's trained encoders lie, and carrying them inside its file."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from linmap_core.errors import InputError
from linmap_core.files import keep_folder, made_once
from linmap_core.study import Study
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.views import Method

# Only what training writes is packed or unpacked: no code, no pickle, and nothing in a subfolder.
_FILE = re.compile(r"[\w-][\w.-]*\.(json|safetensors|txt|model|codes|jinja)")


def model_folder(options: CorefOptions) -> Path:
    """Where this run keeps what it trains, and looks for what was trained before."""
    return Path(options.model_folder or keep_folder() / "models").expanduser()


def whereabouts(names: list[str], options: CorefOptions) -> str:
    """The note of a study that trained encoders. It is shared, so it names no path."""
    place = "the --model-folder" if options.model_folder else "models/, beside linmap's cache"
    return (
        f"--using needs this study's trained weights: {', '.join(names)}, in {place}. To send "
        "both as one file, run: linmap export STUDY --with-weights FILE.linmap"
    )


def encoder_folders(study: Study, options: CorefOptions) -> dict[str, Path]:
    """The study's trained encoders by kind. Those that it carries are unpacked first."""
    folders = {}
    for kind, name in Method.read(study.extras).trained.items():
        unpacked = _unpacked(study, kind, name, model_folder(options))
        folders[kind] = folder = unpacked or model_folder(options) / Path(name).name
        if not folder.is_dir():
            raise InputError(
                f"{folder}: the study's {kind} is not there. Name the folder that holds it with "
                "--model-folder, or have the study sent again, from `linmap export STUDY "
                "--with-weights FILE.linmap`."
            )
    return folders


def with_weights(study: Study, folder: str | None = None) -> Study:
    """A copy that carries its trained encoders, which lie in `folder` or where it left them."""
    options = CorefOptions(model_folder=folder or study.settings.get("model_folder"))
    packed = {
        f"{kind}/{file.name}": np.fromfile(file, np.uint8)
        for kind, place in encoder_folders(study, options).items()
        for file in sorted(place.iterdir())
        if _FILE.fullmatch(file.name)
    }
    notes = [note for note in study.notes if not note.startswith("--using needs")]
    return replace(study, arrays=study.arrays | packed, notes=notes)


def _unpacked(study: Study, kind: str, name: str, parent: Path) -> Path | None:
    places = (key.partition("/") for key in sorted(study.arrays))
    files = {file: study.arrays[f"{kind}/{file}"] for owner, _, file in places if owner == kind}
    if not files:
        return None
    if strays := [file for file in [*files, f"{name}.json"] if not _FILE.fullmatch(file)]:
        raise InputError(f"The study's {kind} holds {strays[0]!r}, which is no part of a model.")
    # Named by content, so that a file from elsewhere never stands in for a model trained here.
    digest = hashlib.sha256()
    for file, content in files.items():
        digest.update(file.encode())
        digest.update(content.tobytes())

    def write(folder: Path) -> None:
        folder.mkdir()
        for file, content in files.items():
            content.tofile(folder / file)

    return made_once(parent / f"received-{digest.hexdigest()[:12]}" / name, write)
