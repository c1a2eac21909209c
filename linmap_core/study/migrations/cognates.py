"""What a cognate study of format 1 or 2 stored in its own way.

Both kept a system's scores in one of `similarities`, `probabilities` and `judged`, and did not keep
the folds' cuts. Format 2 stretched each fold's scores so that its cut lay at the median one, and
only its cosines survive unstretched. Pair-specific classifiers had columns, but were no results.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.context import within
from linmap_core.evaluation.comparison import beats
from linmap_core.evaluation.resampling import Estimate, Resamples
from linmap_core.evaluation.sweeps import (
    changing_rows,
    f1_of_counts,
    f1_scores,
    f1_sweep,
    slider_stops,
)
from linmap_core.spaces import Array
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import JudgedPairs

_TYPES = ["cognate", "synonym", "hard negative", "random", "other negative"]
_OLD_TABLES = ("pairs", "similarities", "probabilities", "judged", "verdicts")
_CHOSEN = "chosen in the folds"
_STRETCHED = " Under a threshold, each fold's cosines are stretched so that its cut lies there."
# Those of the correspondences, which the kept classifier's weights were fitted with.
_CONSTANTS = (2, 3.0, 0.1, 1.5, 3.0, 0.7)


def migrate(study: Study, format: int) -> None:
    """Change the study in place."""
    for level in ("sound", "letter"):
        study.arrays[f"{level}.constants"] = np.array(_CONSTANTS)
    note = study.presentation.pairs_note.replace(_STRETCHED, "")
    study.presentation = replace(study.presentation, pairs_note=note, every_pair=True)
    if "pairs" not in study.tables:
        threshold = float(study.arrays["verdict.offsets"][1])
        details = {"score_name": "probability"}
        kept = Result("ed-sc (logistic)", "learned", {}, threshold=threshold, details=details)
        study.results = [replace(kept, threshold_from="set in the earlier study")]
        return
    old = {key: study.tables.pop(key, pd.DataFrame()).sort_index() for key in _OLD_TABLES}
    pairs = old["pairs"]
    scores, accepted = _scores_and_verdicts(study, old)
    with within(notes=[]):
        resamples = Resamples(pairs["group"], "cognate families")
    study.results += _pair_specific_results(study, pairs, scores, accepted, resamples)
    has_stretched = format == 2 and pairs["fold"].nunique() > 1
    study.results = [_with_score_name(result, has_stretched) for result in study.results]
    cuts = {
        name: _cuts(pairs, scores[name], said, name)
        for name, said in accepted.items()
        if ((scores[name] >= study.result(name).threshold) != said).any()
    }
    _sweep_again(study, pairs["label"].to_numpy(bool), scores)
    if "beats_baselines" not in study.tables["ablations"]:
        _judge_ablations(study)

    order = pairs["pair_type"].map(_TYPES.index).sort_values(kind="stable").index
    study.tables["features"] = study.tables["features"].loc[order].reset_index(drop=True)
    study.tables |= JudgedPairs.made(
        _with_positions(study, pairs).loc[order],
        {name: values[order] for name, values in scores.items()},
        {name: values[order] for name, values in cuts.items()},
    ).stored()


def _scores_and_verdicts(
    study: Study, old: dict[str, pd.DataFrame]
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Each system's scores, and which pairs it accepted, as far as the file tells."""
    pairs, thresholds = old["pairs"], {r.name: r.threshold for r in study.results}
    cosines = old["similarities"].drop(columns=["pair_type", "first", "second"], errors="ignore")
    scores = {
        str(name): column.to_numpy(float)
        for table in (old["judged"], old["probabilities"], cosines)
        for name, column in table.items()
    }
    accepted = {str(name): column.to_numpy(bool) for name, column in old["verdicts"].items()}
    for name, column in old["judged"].items():
        accepted[str(name)] = column.to_numpy() >= thresholds[str(name)]
    if pairs["fold"].nunique() > 1:
        for name in set(cosines) - set(accepted):
            accepted[name] = _cut_in_the_folds(pairs, scores[name])
    if _CHOSEN in thresholds and _CHOSEN not in scores:
        by_fold, rows = study.result(_CHOSEN).details["chosen"], np.arange(len(pairs))
        for found in (scores, accepted):
            found[_CHOSEN] = np.array([found[name] for name in by_fold])[pairs["fold"], rows]
    return scores, accepted


def _cut_in_the_folds(pairs: pd.DataFrame, cosines: Array) -> Array:
    """Format 1's verdicts on a cosine: each fold took the best cut on its training pairs."""
    labels, words = pairs["label"].to_numpy(bool), pairs[["first", "second"]]
    accepted = np.zeros(len(pairs), bool)
    for fold in pairs["fold"].unique():
        test = (pairs["fold"] == fold).to_numpy()
        unseen = set(words[test].to_numpy().flat) - set(words[~test & labels].to_numpy().flat)
        train = ~test & ~words.isin(unseen).any(axis=1).to_numpy()
        distinct = np.unique(cosines[train])
        cuts = np.append(distinct[0], (distinct[:-1] + distinct[1:]) / 2)
        best = cuts[f1_sweep(labels[train], cosines[train], cuts)["f1"].argmax()]
        accepted[test] = cosines[test] >= best
    return accepted


def _cuts(pairs: pd.DataFrame, scores: Array, accepted: Array, name: str) -> Array:
    """Cuts that give the stored verdicts: the least score that each model accepted."""
    keys = ["fold", "direction"] if name.endswith("pair-specific)") else ["fold"]
    table = pairs[keys].assign(least=np.where(accepted, scores, np.nan))
    least = table.groupby(keys)["least"].transform("min").fillna(scores.max()).to_numpy()
    # The scores were rounded, so a rejected pair may tie with an accepted one.
    return np.where(accepted, least, np.maximum(least, scores + 1e-6))


def _pair_specific_results(
    study: Study,
    pairs: pd.DataFrame,
    scores: dict[str, Array],
    accepted: dict[str, Array],
    resamples: Resamples,
) -> list[Result]:
    labels, results = pairs["label"].to_numpy(bool), []
    for result in study.results:
        name = f"{result.name.removesuffix(')')}, pair-specific)"
        if name in accepted:
            said = accepted[name]
            counts = np.column_stack([labels & said, said, labels]).astype(np.float32)
            twin = replace(
                result,
                name=name,
                scores=f1_scores(labels, said),
                threshold=float(np.median(_cuts(pairs, scores[name], said, name))),
                draws=f1_of_counts(*resamples.sums(counts).T)["f1"],
                details=result.details | {"pair_specific": True},
                may_lead=False,
            )
            results.append(twin)
    return results


def _with_score_name(result: Result, has_stretched: bool) -> Result:
    details = {key: value for key, value in result.details.items() if key != "dev_f1"}
    if result.kind in ("native", "mapped"):
        details["score_name"] = "cosine"
    elif result.kind == "learned" and not (has_stretched or details.get("pair_specific")):
        details["score_name"] = "probability"
    return replace(result, details=details)


def _sweep_again(study: Study, labels: Array, scores: dict[str, Array]) -> None:
    """Over the scores that are kept, with the reported scores at each result's own threshold."""
    sweeps = study.tables["sweeps"]
    curves = [sweeps[~sweeps["result"].isin(list(scores))]]
    for result in study.results:
        if result.name in scores:
            stops = np.union1d(slider_stops(scores[result.name]), [result.threshold or 0.0])
            curve = f1_sweep(labels, scores[result.name], stops)
            curve.loc[stops == result.threshold, list(result.scores)] = list(result.scores.values())
            curves.append(changing_rows(curve).assign(result=result.name))
    study.tables["sweeps"] = pd.concat(curves, ignore_index=True)


def _judge_ablations(study: Study) -> None:
    """Format 1 kept no baseline's verdicts, so each direction gets the verdict on both."""
    baselines = [study.estimate(r) for r in study.results if r.kind == "baseline"]
    estimates = {r.name: Estimate(r.scores["f1"], r.draws) for r in study.results}
    table = study.tables["ablations"]
    table["beats_baselines"] = [bool(beats(estimates[name], baselines)) for name in table["system"]]


def _with_positions(study: Study, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs with their words as labels, and as ends the first item that has each word."""
    names = [language["name"] for language in study.extras["languages"]]
    forward = pairs["direction"] == study.extras["directions"][0]
    ends = {
        "first": list(zip(pairs["first"], np.where(forward, *names), strict=True)),
        "second": list(zip(pairs["second"], np.where(forward, *names[::-1]), strict=True)),
    }
    if "items" not in study.tables:  # A study that applied another.
        words = dict.fromkeys(ends["first"] + ends["second"])
        study.tables["items"] = pd.DataFrame(words.keys(), columns=["label", "language"])
        study.tables["items"]["split"] = "test"
    places: dict[tuple[str, str], int] = {}
    for place, label, language in study.tables["items"][["label", "language"]].itertuples():
        places.setdefault((label, language), place)
    positions = {end: [places[word] for word in words] for end, words in ends.items()}
    return pairs.assign(first_label=pairs["first"], second_label=pairs["second"], **positions)
