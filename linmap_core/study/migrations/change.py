"""What a semantic change study of format 1 or 2 stored in its own way."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.evaluation.sweeps import slider_step
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import JudgedPairs


def migrate(study: Study, format: int) -> None:
    """The results of single pairs of periods had no threshold, and pages each chose their own."""
    results = []
    for result in study.results:
        details = {key: value for key, value in result.details.items() if key != "dev_spearman"}
        result = replace(result, details=details, dev_score=result.details.get("dev_spearman"))
        results.append(_with_threshold(study, result) if result.part_of else result)
    study.results = results
    parts = [r for r in results if r.part_of]
    main = [r for r in parts if study.primary and r.part_of == study.primary.name] or parts[:1]
    study.presentation = replace(study.presentation, opening=main[-1].name if main else "")


def _with_threshold(study: Study, result: Result) -> Result:
    changes = study.tables["changes"]
    rows = changes[changes["result"] == result.part_of]
    has_targets = rows["target"].any()
    rows = rows[rows["pair"] == f"{result.source} : {result.target}"].set_index("word")
    words = rows[rows["target"] == has_targets].dropna(axis=1, how="all")
    cosines = 1 - words["change"].astype(float)
    if "noise_high" in words:
        cuts = 1 - words["noise_high"].astype(float)
        threshold, basis = float(cuts.median()), "each word's noise band"
        _add_cuts(study, result.name, 1 - rows["noise_high"])
    else:
        threshold, basis = float(cosines.quantile(0.1)), "the most changed tenth"
        cuts = pd.Series(threshold, words.index)
    flagged: dict[str, float] = {"flagged_words": int((cosines < cuts).sum())}
    flagged["flagged"] = flagged["flagged_words"] / len(words)
    if "control" in words:
        # Only the first shuffle was kept.
        share = (1 - words["control"] < cuts)[words["control"].notna()].mean()
        flagged["control_words"] = round(share * len(words))
        flagged["control_flagged"] = flagged["control_words"] / len(words)
    step = _add_stop(study, result.name, threshold, flagged)
    return replace(result, threshold=threshold, threshold_from=basis, step=step, may_lead=False)


def _add_cuts(study: Study, name: str, by_word: pd.Series) -> None:
    pairs = JudgedPairs.of(study)
    words = study.tables["items"]["label"].to_numpy()[pairs.frame["first"]]
    study.tables |= JudgedPairs.made(pairs.frame, {}, {name: by_word.reindex(words)}).stored()


def _add_stop(study: Study, name: str, threshold: float, scores: dict[str, float]) -> float:
    """Put a row into the result's sweep that holds at that threshold alone. Gives the step."""
    sweeps = study.tables["sweeps"]
    sweep = sweeps[sweeps["result"] == name]
    step = slider_step(float(np.ptp(sweep["threshold"])))
    following = round((np.floor(threshold / step + 1e-6) + 1) * step, 10)
    resumed = sweep[sweep["threshold"] <= following + 1e-9].tail(1).assign(threshold=following)
    added = pd.DataFrame([{"result": name, "threshold": threshold, **scores}])
    rows = pd.concat([added.filter(sweep.columns), sweep, resumed]).drop_duplicates("threshold")
    rest = sweeps[sweeps["result"] != name]
    study.tables["sweeps"] = pd.concat([rest, rows.sort_values("threshold")], ignore_index=True)
    return step
