"""Documents and the mentions in them."""

from dataclasses import dataclass, field, replace

import pandas as pd

from linmap_core.inputs.join import Rows


@dataclass(frozen=True)
class Mention:
    """A stretch of a document that refers to an event or an entity.

    spans: character pieces in order, end exclusive. A mention with a gap has several.
    cluster: the gold cluster, unique across the corpus. None if the corpus has no gold clusters.
    type: "event", "entity", or "" if unknown.
    row: its position in the input, which is its row in a vectors file.
    """

    doc_id: str
    spans: tuple[tuple[int, int], ...]
    cluster: str | None
    type: str
    split: str
    row: int


@dataclass(frozen=True)
class Document:
    """Sentences are separated by newlines where they are known. No system may use `topic`.

    annotated: the spans of characters in which mentions were marked, if not the whole text.
    """

    text: str
    topic: str = ""
    annotated: tuple[tuple[int, int], ...] | None = None


@dataclass(frozen=True)
class Corpus:
    """Documents with their mentions, as they were read.

    repeats: the rows of the input that were dropped because they repeat a span.
    given_splits: whether the data came with its own splits.
    order: how its mentions are counted, where the input leaves that open.
    user_columns: the input's columns or fields other than its texts, row for row.
    table_rows: where it came from a table, that table's rows and their ids.
    """

    title: str
    documents: dict[str, Document]
    mentions: list[Mention]
    credit: str = ""
    repeats: list[Mention] = field(default_factory=list)
    given_splits: bool = True
    order: str = ""
    user_columns: pd.DataFrame | None = field(default=None, compare=False)
    table_rows: Rows | None = field(default=None, compare=False)

    def rows(self) -> Rows:
        """The rows of the input, to which a file of vectors is joined."""
        texts = [self.words(m) for m in sorted(self.mentions + self.repeats, key=lambda m: m.row)]
        rows = self.table_rows or Rows(self.title, len(texts))
        return replace(rows, texts=texts, texts_identify=False)

    def words(self, mention: Mention) -> str:
        text = self.documents[mention.doc_id].text
        return " ".join(text[start:end] for start, end in mention.spans)
