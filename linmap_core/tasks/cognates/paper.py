"""What a cognate study adds to a paper: its method, and the thesis's tables and figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from linmap_core.evaluation.metrics import Metric
from linmap_core.plots import paper_plots
from linmap_core.plots.pair_grid import pair_grids
from linmap_core.plots.paper_plots import PaperParts, Plot
from linmap_core.study import Selection, Study
from linmap_core.study.selection import default_result
from linmap_core.tasks.cognates.feature_sets import describe
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.plots import ablation_rows
from linmap_core.tasks.cognates.views import (
    BASELINE,
    BOTH_WAYS,
    CHOSEN,
    Ablations,
    LanguagePair,
    ScoredPairs,
    SystemDetails,
)

_FULL_SET = "ed-dl-ab-am"
# The feature sets whose errors the thesis counts.
_COMPARED_SETS = ("ed", "ped", "ped-b", "ped-m", "ped-m-sm")
_MOST_CORRESPONDENCES, _MOST_EXAMPLES, _MOST_NATIVES = 20, 10, 5
_THRESHOLDS = {"median of the folds": "Each fold set its thresholds without its test pairs."}


def paper(selection: Selection, text: bool) -> PaperParts:
    study = selection.study
    if study.settings.get("using"):
        return PaperParts(["The classifier is an earlier study's."], "cognate families")
    pairs, ablations = ScoredPairs.of(study), Ablations.of(study)
    counts = pd.crosstab(pairs.frame["direction"], pairs.frame["pair_type"])[pairs.types]
    used = dict.fromkeys(SystemDetails.read(r.details).feature_set for r in study.results)
    sets = [(name, describe(name)) for name in used if name]
    tables = {
        "pair-counts": ("The scored pairs, by direction and type.", counts.reset_index()),
        "feature-sets": ("The feature sets.", pd.DataFrame(sets, columns=["Set", "Features"])),
        "ablations": (
            "F1 of the cognate class. A star marks a classifier for one direction, and † an F1 "
            "that does not clearly beat every baseline's. The order is picked on test.",
            ablation_table(ablations, study.metric("f1"), with_interval=False),
        ),
        "full-set": (f"The cognate class, with {_FULL_SET}.", _full_set(study, ablations)),
        "errors-by-type": (
            "Missed cognates, and false positives by their type, at each system's own threshold.",
            _errors_by_type(study, pairs),
        ),
    }
    if text:
        tables |= _examples(selection, pairs)
    tables = {name: captioned for name, captioned in tables.items() if len(captioned[1])}
    plots = dict(_plots(study, ablations))
    return PaperParts(list(_methods(study, pairs)), "cognate families", _THRESHOLDS, tables, plots)


def ablation_table(ablations: Ablations, metric: Metric, with_interval: bool) -> pd.DataFrame:
    """A row for each feature set and classifier, and a column for each direction."""
    rows, keys, cells = ablations.frame, ["feature_set", "classifier"], []
    for row in rows.to_dict("records"):
        cell = metric.shown(row[metric.key])
        if with_interval:
            cell += f" ({metric.shown_interval((row['low'], row['high']))})"
        if row["classifier"] != BASELINE and not row["beats_baselines"]:
            cell += " †"
        cells.append(cell)
    order = rows[rows["direction"] == BOTH_WAYS].sort_values("f1", ascending=False)
    grid = rows.assign(cell=cells).pivot(index=keys, columns="direction", values="cell")
    grid = grid.loc[pd.MultiIndex.from_frame(order[keys]), ablations.directions].fillna("")
    return grid.rename_axis(index=["Feature set", "Classifier"], columns=None).reset_index()


def _full_set(study: Study, ablations: Ablations) -> pd.DataFrame:
    rows = ablations.frame[ablations.frame["feature_set"] == _FULL_SET]
    table = pd.DataFrame({"Classifier": rows["classifier"], "Direction": rows["direction"]})
    for metric in map(study.metric, ("precision", "recall", "f1")):
        table[metric.label] = [float(metric.shown(score)) for score in rows[metric.key]]
    return table


def _errors_by_type(study: Study, pairs: ScoredPairs) -> pd.DataFrame:
    """A row for each system on one of the thesis's sets, and columns by direction and type."""
    marks = {
        result.name: Selection(study, result).accepted() != pairs.is_true
        for result in study.results
        if SystemDetails.read(result.details).feature_set in _COMPARED_SETS
    }
    columns = {"System": list(marks)}
    for direction in pairs.frame["direction"].unique() if marks else ():
        counts = pairs.count_by_type(marks, (pairs.frame["direction"] == direction).to_numpy())
        columns |= {f"{direction} {kind}": counts.loc[kind].tolist() for kind in pairs.types}
    return pd.DataFrame(columns)


def _examples(selection: Selection, pairs: ScoredPairs) -> dict[str, tuple[str, pd.DataFrame]]:
    study = selection.study
    if selection.pair_scores is None:
        selection = Selection.of(study, default_result(study, pairs.names))
    wrong = selection.wrong_pairs()
    missed = pairs.by_language(LanguagePair.of(study)).loc[wrong.index[pairs.is_true[wrong.index]]]
    missed["score"] = wrong["score"].reindex(missed.index)
    missed = missed.drop_duplicates(["word_a", "word_b"])
    missed.columns = ["First word", "First IPA", "Second word", "Second IPA", "Score"]
    sounds = PairClassifier.of(study).regular_correspondences().head(_MOST_CORRESPONDENCES)
    sounds.columns = ["First sound", "Second sound", "Seen", "Log-odds"]
    return {
        "false-negatives": (
            f"The cognates that {selection.title} misses by the most.",
            missed.head(_MOST_EXAMPLES),
        ),
        "correspondences": ("The commonest sound correspondences in the cognates.", sounds),
    }


def _plots(study: Study, ablations: Ablations) -> Iterator[tuple[str, Plot]]:
    natives = [r.name for r in study.results if r.kind == "native" and r.variant != "sentence"]
    if len(natives) > 1:
        yield "pairs-native", paper_plots.pair_plot(Selection.of(study), natives[:_MOST_NATIVES])
    grids = [
        grid
        for grid in pair_grids(study).values()
        if any(result.variant == "sentence" for result in grid.cells.values())
    ]
    if grids:
        yield "kde-grid-sentences", paper_plots.kde_grid(study, grids[0], None)
    numbers = pd.DataFrame(
        [
            (row.name, row.kind, row.score, *(row.bounds or (np.nan, np.nan)))
            for row in ablation_rows(ablations, BOTH_WAYS)
        ],
        columns=["name", "kind", "score", "low", "high"],
    )
    numbers[["score", "low", "high"]] *= study.metric().scale
    title = "Each feature set and classifier, in both directions"
    yield "ablation-chart", Plot("scores", title, numbers, "F1 of the cognate class")


def _methods(study: Study, pairs: ScoredPairs) -> Iterator[str]:
    if study.settings.get("shuffle_labels"):
        yield "The labels were shuffled, as a control."
    if pairs.frame["generated"].any():
        yield "The generated negatives are unchecked, and some may be cognates."
    yield (
        "Each pair is scored in both directions. The phonetic distances are PanPhon's (@panphon), "
        f"and the classifiers are: {', '.join(study.settings['classifiers'])}."
    )
    if (folds := pairs.frame["fold"].nunique()) > 1:
        yield f"The scores are pooled over {folds} folds, which keep each cognate family together."
    elif study.rules.holds_out:
        yield "The scores are those of the data's own test split."
    else:
        yield (
            "The scores are those of the data's test split, or else of a random half of each type "
            "of pair. Any map or alignment network has seen test pairs."
        )
    if any(result.name == CHOSEN for result in study.results):
        yield f"The system “{CHOSEN}” picks its feature set and classifier without any test pair."
    yield "We report precision, recall and F1 of the cognate class."
