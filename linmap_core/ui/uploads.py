"""Uploads: saved under their content's hash, and kept for as long as the visitor's tab is open."""

import hashlib
import re
import shutil
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from linmap_core.errors import InputError
from linmap_core.files import atomic_write, keep_folder
from linmap_core.ui.widgets import as_typed

_HASH_DIGITS = 16


def uploaded_files(label: str, key: str, about: str, several: bool) -> list[Path]:
    """Draw a box for uploads, and give the saved files.

    Streamlit empties the box when the visitor leaves the page, so the paths are kept apart.
    """
    kept = f"{key}_paths"

    def changed() -> None:
        uploads = st.session_state[key] or []
        if not isinstance(uploads, list):
            uploads = [uploads]
        st.session_state[kept] = [save_upload(upload) for upload in uploads]

    in_box = st.file_uploader(
        label, accept_multiple_files=several, help=about, key=key, on_change=changed
    )
    paths: list[Path] = st.session_state.get(kept, [])
    if paths and not in_box:
        st.button(
            as_typed(", ".join(path.name for path in paths)),
            key=f"{key}_forget",
            help="Uploaded earlier, and still in use. Click to take it out.",
            icon=":material/close:",
            on_click=lambda: st.session_state.update({kept: []}),
        )
    return paths


def save_upload(upload: UploadedFile) -> Path:
    """The file keeps its name, which titles the study, and never replaces another."""
    content = upload.getbuffer()
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", upload.name)[-60:].strip(". ") or "upload"
    path = _folder_for(content) / name
    if not path.is_file():
        with atomic_write(path) as scratch:
            scratch.write_bytes(content)
    return path


def saved_together(paths: list[Path]) -> Path:
    """One folder that holds these uploads."""
    if len({path.name for path in paths}) < len(paths):
        raise InputError("Two of the files have one name. Rename one, or upload a zip.")
    folder = _folder_for(str(sorted(paths)).encode()) / "Uploaded files"
    for path in paths:
        if not (folder / path.name).is_file():
            with atomic_write(folder / path.name) as scratch:
                shutil.copyfile(path, scratch)
    return folder


def without_upload_folders(message: str) -> str:
    """A message that calls each upload by its own name, not by where the server keeps it."""
    for root in dict.fromkeys([keep_folder().resolve(), keep_folder()]):
        folder = re.escape(str(root / "uploads"))
        message = re.sub(rf"{folder}[/\\][0-9a-f]{{{_HASH_DIGITS}}}[/\\]", "", message)
    return message


def _folder_for(content: bytes | memoryview) -> Path:
    return keep_folder() / "uploads" / hashlib.sha256(content).hexdigest()[:_HASH_DIGITS]
