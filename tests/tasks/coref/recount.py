"""A result's scores from its predictions, by scorch."""

import pandas as pd
from scorch import scores as scorch

PLACE = ["doc_id", "start", "end"]


def recount(selection, predictions, sample_folder):
    gold = pd.read_csv(sample_folder / "mentions.csv", dtype={"doc_id": str, "cluster": str})
    gold = gold[gold["doc_id"].isin(predictions["doc_id"].astype(str))]
    key, response = (
        [set(map(tuple, rows[PLACE].astype(str).values)) for _, rows in table.groupby("cluster")]
        for table in (gold, predictions)
    )
    scorers = {"muc": scorch.muc, "b3": scorch.b_cubed, "ceafe": scorch.ceaf_e}
    scores = {f"{name}_f1": scorer(key, response)[2] for name, scorer in scorers.items()}
    return scores | {"conll_f1": sum(scores.values()) / 3}
