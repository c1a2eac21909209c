"""The whole corpus in a study, so that one more model can read what the others read."""

from dataclasses import dataclass

import pandas as pd

from linmap_core.inputs.join import Rows
from linmap_core.study import Study
from linmap_core.study.records import Record
from linmap_core.study.views import TableView
from linmap_core.tasks.coref.corpus import Corpus, Document, Mention
from linmap_core.tasks.extension import refuse


class CorpusDocuments(TableView):
    """Every document, in every split."""

    key, columns = "corpus_documents", ("doc_id", "text", "topic")


class CorpusMentions(TableView):
    """Every row of the input, with the fields of `Mention`. `id` is there if the input had ids."""

    key, columns = "corpus_mentions", ("doc_id", "spans", "cluster", "type", "split", "row")


@dataclass(frozen=True)
class CorpusLayout(Record):
    """`Corpus.given_splits` and `Corpus.order`."""

    given_splits: bool = True
    order: str = ""


def store_corpus(corpus: Corpus, study: Study) -> None:
    documents = [(doc_id, d.text, d.topic) for doc_id, d in corpus.documents.items()]
    mentions = pd.DataFrame(map(vars, corpus.mentions + corpus.repeats))
    mentions["spans"] = [list(map(list, spans)) for spans in mentions["spans"]]
    mentions["is_repeat"] = mentions.index >= len(corpus.mentions)
    if corpus.table_rows and (ids := corpus.table_rows.ids):
        mentions["id"] = [ids[row] for row in mentions["row"]]
    study.tables[CorpusDocuments.key] = pd.DataFrame(documents, columns=CorpusDocuments.columns)
    study.tables[CorpusMentions.key] = mentions
    study.extras |= CorpusLayout(corpus.given_splits, corpus.order).stored()


def corpus_in(study: Study) -> Corpus:
    """What `store_corpus` was given, less the user's own columns."""
    if study.settings.get("using"):
        refuse(study, "applied the models of another")
    if study.settings.get("find_mentions"):
        refuse(study, "found its own mentions")
    if CorpusMentions.key not in study.tables:
        refuse(study, "lacks the texts of its training documents")
    table, layout = CorpusMentions.of(study).frame, CorpusLayout.read(study.extras)
    mentions = [
        Mention(
            row.doc_id,
            tuple((int(start), int(end)) for start, end in row.spans),
            None if pd.isna(row.cluster) else row.cluster,
            *(row.type, row.split, row.row),
        )
        for row in table.itertuples()
    ]
    documents = CorpusDocuments.of(study).frame.itertuples()
    kept = int((~table["is_repeat"]).sum())
    ids = table.sort_values("row")["id"].tolist() if "id" in table else None
    return Corpus(
        study.title,
        {row.doc_id: Document(row.text, row.topic) for row in documents},
        mentions[:kept],
        credit=" ".join(study.credits),
        repeats=mentions[kept:],
        given_splits=layout.given_splits,
        order=layout.order,
        table_rows=Rows(study.title, len(table), ids),
    )
