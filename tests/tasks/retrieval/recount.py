"""A retrieval result's scores, recounted from its run by trec_eval."""

import pandas as pd
import pytrec_eval

MEASURES = {"ndcg10": "ndcg_cut_10", "recall10": "recall_10", "mrr10": "recip_rank"}


def trec_eval(qrels, run):
    """A row a query. Its reciprocal rank has no depth, so that is cut here."""

    def nested(rows, value):
        return {
            q: dict(zip(r["doc_id"], r[value], strict=True)) for q, r in rows.groupby("query_id")
        }

    judge = pytrec_eval.RelevanceEvaluator(nested(qrels, "grade"), set(MEASURES.values()))
    scores = pd.DataFrame(judge.evaluate(nested(run, "score"))).T
    scores["recip_rank"] = scores["recip_rank"].where(scores["recip_rank"] >= 0.1, 0)
    return scores[list(MEASURES.values())].set_axis(list(MEASURES), axis=1)


def recount(selection, predictions, sample_folder):
    rows = pd.read_csv(sample_folder / "questions.csv")
    rows["id"] = (rows.index + 1).astype(str)
    queries, documents = (rows[rows["split"] == split] for split in ("test", "train"))
    qrels = queries.merge(documents, on="label", suffixes=("_query", "_document"))
    qrels = qrels.assign(query_id=qrels["id_query"], doc_id=qrels["id_document"], grade=1)
    return dict(trec_eval(qrels, predictions.astype({"query_id": str, "doc_id": str})).mean())
