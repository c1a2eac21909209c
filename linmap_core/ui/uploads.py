"""Uploads: saved under their content's hash, and for tables, previewed with a choice of columns."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from linmap_core.errors import InputError
from linmap_core.files import atomic_write, keep_folder
from linmap_core.inputs.tables import column_key, preview
from linmap_core.ui.widgets import as_typed

_PREVIEW_CHARACTERS = 200


def save_upload(upload: UploadedFile) -> Path:
    """The file keeps its name, which titles the study, and never replaces another."""
    content = upload.getbuffer()
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", upload.name)[-60:].strip(". ") or "upload"
    path = keep_folder() / "uploads" / hashlib.sha256(content).hexdigest()[:16] / name
    if not path.is_file():
        with atomic_write(path) as scratch:
            scratch.write_bytes(content)
    return path


def table_upload(
    label: str, required: Sequence[str], optional: Sequence[str], key: str
) -> tuple[str, dict[str, str]] | None:
    """The saved path and the `columns` for `read_table`, once every required column is chosen."""
    wanted = ", ".join([*required, *(f"[{name}]" for name in optional)])
    upload = st.file_uploader(
        label, key=f"{key}_file", help=as_typed(f"CSV, TSV, JSON Lines, Parquet or xlsx: {wanted}")
    )
    if upload is None:
        return None
    path = save_upload(upload)
    try:
        rows = _preview(path, (*required, *optional))
    except InputError as error:
        st.error(as_typed(str(error).replace(str(path), path.name)))
        return None
    st.dataframe(rows, hide_index=True)
    found = {column_key(name): name for name in rows.columns}
    guesses = {name: found.get(column_key(name)) for name in (*required, *optional)}
    with st.container(horizontal=True):
        chosen = {
            name: st.selectbox(
                as_typed(name if name in required else f"{name} (optional)"),
                list(rows.columns),
                None,
                key=_opened_at(f"{key}_{path.parent.name}_{name}", guess),
                placeholder="Which column?" if name in required else "None",
            )
            for name, guess in guesses.items()
        }
    if missing := [name for name in required if chosen[name] is None]:
        st.info(as_typed(f"Say which column holds {' and '.join(missing)}."))
        return None
    picked = [column for column in chosen.values() if column]
    if len(set(picked)) < len(picked):
        st.info("One column is chosen twice. Give each its own.")
        return None
    return str(path), {name: chosen[name] or "" for name in chosen if chosen[name] != guesses[name]}


def _opened_at(key: str, value: str | None) -> str:
    """A select box can be cleared only if its default is empty, so the guess goes in its state."""
    st.session_state.setdefault(key, value)
    return key


@st.cache_data(max_entries=8, show_spinner=False)
def _preview(path: Path, wanted: tuple[str, ...]) -> pd.DataFrame:
    return preview(path, wanted, rows=4).map(lambda cell: cell[:_PREVIEW_CHARACTERS])
