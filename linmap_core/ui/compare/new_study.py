"""The form for a comparison of spaces."""

from pathlib import Path
from typing import Any

import streamlit as st

from linmap_core.maps.steps import STEPS
from linmap_core.ui.forms import common_options, model_picker
from linmap_core.ui.uploads import save_upload, table_upload

_DEMO, _SIB, _TEXTS, _VECTORS, _PATH = (
    "Demo sentences",
    "SIB-200 (Assamese and Bengali)",
    "Upload texts",
    "Upload vectors",
    "A path",
)


def form() -> dict[str, Any] | None:
    source = st.radio("Data", [_DEMO, _SIB, _TEXTS, _VECTORS, _PATH], horizontal=True)
    options: dict[str, Any] = {"data": {_DEMO: "demo", _SIB: "sib200"}.get(source)}
    parallel = source == _SIB
    if source == _VECTORS:
        options["vectors"] = _vectors()
        ready = len(options["vectors"]) > 1
    else:
        if source == _TEXTS:
            parallel = st.toggle("Each row also holds a translation")
            options |= _texts(parallel)
        elif source == _PATH:
            options["data"] = st.text_input("A table of texts, a .txt file or a study").strip()
        default = ["multilingual-minilm"] if parallel else ["minilm-l6", "mpnet"]
        options["models"] = model_picker(f"compare_models_{parallel}", default)
        enough = len(options["models"]) >= (1 if parallel else 2)
        if not enough:
            st.caption("A comparison needs two spaces, so choose another model.")
        ready = bool(options["data"]) and enough
    with st.container(horizontal=True, vertical_alignment="bottom"):
        steps = st.pills("Prepare both spaces", STEPS, selection_mode="multi")
        options["steps"] = [step for step in STEPS if step in steps]
        if source != _VECTORS:
            options["layers"] = st.toggle("Map the first two spaces layer against layer")
    options |= common_options("compare")
    return options if ready else None


def _texts(parallel: bool) -> dict[str, Any]:
    required = ("text", "translation") if parallel else ("text",)
    uploaded = table_upload("Texts, one a row", required, ("label", "split"), "texts")
    if uploaded is None:
        return {}
    path, columns = uploaded
    return {"data": path, "columns": ({"translation": "translation"} if parallel else {}) | columns}


def _vectors() -> dict[str, str]:
    uploads = st.file_uploader(
        "Two or more files: .npy, .npz, safetensors, Parquet or word2vec",
        accept_multiple_files=True,
        help="Files with words are joined by word, and the others by row.",
    )
    named: dict[str, str] = {}
    for number, upload in enumerate(uploads, 1):
        name = Path(upload.name).stem.replace("=", "-")
        named[f"{name} {number}" if name in named else name] = str(save_upload(upload))
    return named
