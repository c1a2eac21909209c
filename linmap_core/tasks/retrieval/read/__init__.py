"""What `data` names, as a `Contents`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.inputs.batches import Data
from linmap_core.inputs.join import Rows, check_ids, leader
from linmap_core.inputs.vectors import Vectors
from linmap_core.tasks.retrieval.collection import Contents
from linmap_core.tasks.retrieval.options import RetrievalOptions
from linmap_core.tasks.retrieval.read.data_sets import NAMES, read_data_set
from linmap_core.tasks.retrieval.read.files import beir_files, read_qrels, read_texts


def read_contents(options: RetrievalOptions, vectors: dict[str, list[Vectors]]) -> Contents:
    """`vectors` stand in for the texts where there is no data."""
    data = options.data
    if not isinstance(data, str | Path | pd.DataFrame | None):
        raise InputError("Give the data as a DataFrame, or as the path of a table or a folder.")
    name = data if isinstance(data, str) else None
    if options.languages and name not in ("xquad", "xquad-sentences"):
        raise InputError("--languages is for XQuAD alone. Leave it out.")
    if name in NAMES:
        if options.queries is not None or options.qrels is not None:
            raise InputError(f"{name} has its own queries. Leave --queries and --qrels out.")
        return read_data_set(name, options.languages)
    corpus, queries, judged = _sources(data)
    queries = queries if options.queries is None else options.queries
    judged = judged if options.qrels is None else {"": options.qrels}
    if corpus is None:
        title, read = " and ".join(vectors), _of_vectors(options, vectors)
    else:
        title = "DataFrame" if isinstance(data, pd.DataFrame) else Path(str(data)).resolve().name
        read = [read_texts(corpus, options.columns, is_judged=bool(judged))]
        if queries is not None:
            read.append(read_texts(queries, options.columns, True, is_judged=bool(judged)))
    if judged and len(read) < 2:
        raise InputError("Judgements need queries. Give --queries, or --query-vectors.")
    qrels = [read_qrels(judged[split], options.columns).assign(split=split) for split in judged]
    joined = pd.concat(qrels, ignore_index=True) if qrels else None
    parts, origins = zip(*read, strict=True)
    return Contents(title, parts, origins, joined, has_text=data is not None)


def _sources(data: Data | None) -> tuple[Data | None, Data | None, Mapping[str, Data]]:
    """The corpus, the queries, and the judgements by split, as far as the data holds them."""
    if data is None or isinstance(data, pd.DataFrame):
        return data, None, {}
    path = Path(str(data)).expanduser()
    if not path.exists():
        raise InputError(f"{data}: there is no such file. Give a path, or {', '.join(NAMES)}.")
    if path.is_dir() or path.suffix.lower() == ".zip":
        return beir_files(path)
    return path, None, {}


def _of_vectors(
    options: RetrievalOptions, vectors: dict[str, list[Vectors]]
) -> list[tuple[pd.DataFrame, Rows]]:
    if not vectors or options.queries is not None or set(options.models or ()) - set(vectors):
        raise InputError(
            f"There are no documents. Give a table, a folder or one of {', '.join(NAMES)}. Only "
            "two --vectors need none."
        )
    # A model has a file of documents, and may have a second one of queries.
    with_queries = [files for files in vectors.values() if len(files) == 2]
    parts = []
    for part, what in enumerate(["document", "query"] if with_queries else ["document"]):
        file, rows = leader([files[part] for files in with_queries or vectors.values()])
        ids = file.ids or file.words or [str(row + 1) for row in range(rows.count)]
        check_ids(file, ids)
        parts.append((pd.DataFrame({"id": ids, "text": [f"{what} {id_}" for id_ in ids]}), rows))
    return parts
