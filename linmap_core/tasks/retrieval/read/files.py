"""Tables of texts, judgements, and the folder in which BEIR keeps them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs import parquet
from linmap_core.inputs.archives import members
from linmap_core.inputs.batches import Data, TableFile, listed, open_table, open_texts
from linmap_core.inputs.join import Rows
from linmap_core.inputs.tables import Table, column_key, like_ids, read_rows, read_table
from linmap_core.inputs.text import File, ending
from linmap_core.inputs.vectors.columns import DOCUMENT_IDS, QUERY_IDS, is_numbering

# Other names that a column goes by. Letter case, spaces, hyphens and underscores are free.
_OF_DOCUMENTS = {"text": ("contents", "passage", "document"), "id": DOCUMENT_IDS}
_OF_QUERIES = {"text": ("query", "question"), "id": QUERY_IDS}
_OF_QRELS = {
    "query_id": QUERY_IDS,
    "doc_id": DOCUMENT_IDS,
    "grade": ("score", "relevance", "rel", "label"),
}
# The names in `--columns` that are not meant for the documents.
_OTHER_ROLES = ("query_id", "query_text", "grade")
# A file with no header, by its number of columns. TREC's second column is unused.
_BARE_QRELS = {
    2: ["query_id", "doc_id"],
    3: ["query_id", "doc_id", "grade"],
    4: ["query_id", "round", "doc_id", "grade"],
}


def read_texts(
    source: Data,
    columns: Mapping[str, str] | None = None,
    of_queries: bool = False,
    is_judged: bool = False,
) -> tuple[pd.DataFrame, Rows]:
    """`id`, `text`, and any of `title`, `label` and `split`; and the rows as vectors join them.

    columns: apply to a table of queries only where it has them.
    is_judged: whether judgements name the rows by id. With no column of ids, they count from 1.
    """
    columns, aliases = columns or {}, _OF_QUERIES if of_queries else _OF_DOCUMENTS
    given = query_columns(columns) if of_queries else columns
    given = {ours: theirs for ours, theirs in given.items() if ours not in _OTHER_ROLES}
    text = given.get("text") or "text"
    file = open_texts(source, [text, text.partition(".")[0], "text", *aliases["text"]])
    if of_queries:
        given = {
            ours: theirs
            for ours, theirs in given.items()
            if not theirs or file.matches(theirs) or f"query_{ours}" in columns
        }
    optional = ["id", "title", "label", "split"]
    table = read_table(file, ["text"], optional, columns=given, aliases=aliases)
    candidates = [] if "id" in given else _id_candidates(table, aliases["id"])
    if is_judged and candidates:
        flag = "query_id" if of_queries else "id"
        raise InputError(
            f"{table.name}: the judgements name rows by id, and {listed(candidates)} could hold "
            f"the ids. Say which with --columns {flag}=NAME, or count the rows from 1 with "
            f"--columns {flag}=."
        )
    if not (is_judged or of_queries or "label" in table or "label" in given):
        _note_labels(table)
    texts = pd.DataFrame({name: table.strings(name, blank=name != "id") for name in table.frame})
    if "split" in table:
        texts["split"] = table.splits()
    rows = Rows(
        table.name,
        len(table),
        _distinct_ids(table) if "id" in table else None,
        texts["text"].tolist(),
        source=source,
        numbers=table.frame.index.to_numpy(),
        id_candidates=[] if "id" in table else candidates,
    )
    return texts.assign(id=rows.ids or [str(row + 1) for row in range(len(texts))]), rows


def query_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """`--columns` for a table of queries, where `query_id` and `query_text` come first."""
    given = dict(columns or {})
    return given | {
        ours: given[f"query_{ours}"] for ours in _OF_QUERIES if f"query_{ours}" in given
    }


def read_qrels(source: Data, columns: Mapping[str, str] | None = None) -> pd.DataFrame:
    """`query_id`, `doc_id` and `grade`, from BEIR's table or TREC's lines. No grade means 1."""
    names = [name for aliases in _OF_QRELS.values() for name in aliases]
    file = open_table(source, names)
    if any(map(file.matches, names)):
        table = _named_qrels(file, columns or {})
    else:
        cells = read_rows(source).frame
        if cells.shape[1] == 1:
            cells = cells.iloc[:, 0].str.split(expand=True).fillna("")
        if cells.shape[1] not in _BARE_QRELS:
            raise InputError(f"{file.name}: has no header. Name it query_id, doc_id and score.")
        table = Table(file.name, cells.set_axis(_BARE_QRELS[cells.shape[1]], axis=1))
    ids = {name: table.strings(name) for name in ("query_id", "doc_id")}
    return pd.DataFrame(ids).assign(grade=table.numbers("grade") if "grade" in table else 1.0)


def beir_files(path: Path) -> tuple[File, File | None, dict[str, File]]:
    """The corpus, the queries, and the judgements by split, from a folder or a zip.

    A folder of Parquet shards is a corpus by itself.
    """
    files = [file for file in members(path) if file.suffix.lower() not in (".npy", ".npz", ".md")]

    def named(*stems: str) -> File | None:
        found = [file for file in files if file.name.lower().split(".")[0] in stems]
        if len(found) > 1:
            raise InputError(f"{path}: holds both {found[0]} and {found[1]}. Keep one.")
        return found[0] if found else None

    corpus = named("corpus", "documents", "docs", "collection")
    is_sharded = path.is_dir() and any(ending(file) in parquet.ENDINGS for file in files)
    if corpus is None and is_sharded and not named("queries"):
        return path, None, {}
    if corpus is None:
        raise InputError(
            f"{path}: has no corpus.jsonl. BEIR's layout is corpus.jsonl, queries.jsonl and "
            "qrels/test.tsv. A single table is given by its own path."
        )
    judged = {split: named(split or "qrels") for split in ("dev", "test", "", "train")}
    known = {split: file for split, file in judged.items() if file}
    stray = [file for file in files if "qrels" in "/".join(Path(str(file)).parts[-2:]).lower()]
    if stray and not known:
        raise InputError(f"{stray[0]}: call it qrels/test.tsv, or give it with --qrels.")
    return corpus, named("queries"), known


def _id_candidates(table: Table, aliases: tuple[str, ...]) -> list[str]:
    """The columns that could hold the ids, where that is in doubt."""
    if "id" not in table:
        return [
            name
            for name in like_ids(table.unused)
            if not (is_numbering(table.unused[name]) and table.unused[name][0] == "1")
        ]
    rivals = [name for name in table.unused if column_key(name) in map(column_key, aliases)]
    return ["id", *rivals] if rivals else []


def _distinct_ids(table: Table) -> list[str]:
    ids = table.strings("id")
    if (repeated := pd.Index(ids).duplicated()).any():
        at = repeated.argmax()
        raise table.error(
            table.frame.index[at], f"the id {ids[at]!r} was used before. Give each its own."
        )
    return ids


def _note_labels(table: Table) -> None:
    """A store's payload, such as a category, need not say what is relevant to a query."""
    repeating = [
        name
        for name, cells in table.unused.items()
        if any(cells) and 2 * len(set(cells)) < len(cells)
    ]
    if repeating:
        warn(
            f"{table.name} has no column called label, and these were not used: "
            f"{listed(repeating)}. If rows that share one are relevant to each other, give "
            f"--columns label={repeating[0]}."
        )


def _named_qrels(file: TableFile, columns: Mapping[str, str]) -> Table:
    given = {"grade": columns["grade"]} if "grade" in columns else {}
    table = read_table(file, ["query_id", "doc_id"], ["grade"], columns=given, aliases=_OF_QRELS)
    candidates = [
        name
        for name, cells in table.unused.items()
        if column_key(name) not in ("q0", "iter", "iteration", "round")
        and pd.to_numeric(pd.Series(cells), errors="coerce").notna().all()
    ]
    if candidates and "grade" not in table and not given:
        raise InputError(
            f"{table.name}: no column is called score, and {listed(candidates)} could hold the "
            "grades. Say which with --columns grade=NAME, or count every row as relevant with "
            "--columns grade=."
        )
    return table
