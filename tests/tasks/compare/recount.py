"""A comparison's scores, counted again from its predictions."""

from sklearn.metrics import accuracy_score


def recount(selection, predictions, sample_folder):
    if "candidate" in predictions:
        by_depth = {k: predictions[predictions["rank"] <= k] for k in (1, 5, 10)}
        return {
            f"csls_precision{k}": rows.groupby("word")["correct"].any().mean()
            for k, rows in by_depth.items()
        }
    return {
        "top1": accuracy_score(predictions["item"], predictions["nearest_item"]),
        "top10": (predictions["rank"] <= 10).mean(),
        "cosine": predictions["cosine"].mean(),
        "r2": 1 - predictions["squared_error"].sum() / predictions["squared_spread"].sum(),
    }
