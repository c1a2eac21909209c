"""A ranking's scores from its predictions, by SciPy."""

import numpy as np
import pandas as pd
from scipy.stats import spearmanr


def recount(selection, predictions, sample_folder):
    gold = pd.read_csv(sample_folder / selection.study.settings["gold"], sep="\t", header=None)
    gold = gold.set_index(0)[1]
    rhos = [
        spearmanr(-words["rank"], gold[words["word"]]).statistic
        for _, words in predictions.groupby("periods")
    ]
    if not selection.result.part_of:
        return {"spearman": np.mean(rhos)}
    return {
        "pair_spearman": rhos[0],
        "cosine": 1 - predictions["change"].mean(),
        "above_noise": predictions["flagged"].mean(),
    }
