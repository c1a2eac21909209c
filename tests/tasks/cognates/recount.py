"""A cognate result's scores, from its predictions and the labels in the sample's own file."""

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support


def recount(selection, predictions, sample_folder):
    gold = pd.read_csv(sample_folder / selection.study.settings["data"], keep_default_na=False)
    cognates = set(gold[gold["label"] == 1][["word_a", "word_b"]].itertuples(index=False))
    labels = [
        pair in cognates for pair in predictions[["word_a", "word_b"]].itertuples(index=False)
    ]
    scores = precision_recall_fscore_support(
        labels, predictions["predicted"], average="binary", zero_division=0
    )
    return dict(zip(("precision", "recall", "f1"), scores[:3], strict=True))
