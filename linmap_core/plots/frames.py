"""Tidy frames of a selection, with the words in them. `Study` offers them as methods."""

from collections.abc import Iterable

import pandas as pd

from linmap_core.diagnostics import layouts
from linmap_core.errors import InputError, choose
from linmap_core.plots.thresholds import sweep_names
from linmap_core.study import Selection, Study
from linmap_core.study.selection import opening_result
from linmap_core.study.views import Items, JudgedPairs
from linmap_core.tasks.registry import errors_of, task_of


def selected(
    study: Study, result: str | None, threshold: float | None, among: Iterable[str], what: str
) -> Selection:
    """The named result, or else the one that the dashboard opens on, `among` those with `what`."""
    among = list(among)
    if not among:
        raise InputError(f"This study has no {what}.")
    name = result or opening_result(study, among)
    selection = Selection.of(study, name, threshold)
    if selection.name not in among:
        raise InputError(f"{selection.name} has no {what}. Choose from: {'; '.join(among)}.")
    return selection


def with_pairs(study: Study) -> list[str]:
    """The results that have a score for each judged pair."""
    judged = JudgedPairs.find(study)
    return [result.name for result in study.results if judged and result.name in judged]


def with_errors(study: Study) -> list[str]:
    """The results whose mistakes `errors_of` can list.

    Those are the ones that answer at a threshold. A task with no thresholds lists its maps' misses.
    """
    if not task_of(study).errors:
        answering = with_pairs(study)
    elif not (answering := sweep_names(study)):
        return [result.name for result in study.results if result.kind == "mapped"]
    return [r.name for r in study.results if r.name in answering and r.threshold is not None]


def with_vectors(study: Study) -> list[str]:
    """The results whose space can be projected."""
    spaces = [*study.embeddings, *study.maps] if layouts.can_be_drawn(study) else []
    return [r.name for r in study.results if r.space_name in spaces or r.source in spaces]


def pairs(study: Study, result: str | None, threshold: float | None) -> pd.DataFrame:
    selection = selected(study, result, threshold, with_pairs(study), "scores of pairs")
    judged, items = JudgedPairs.of(study), Items.of(study)
    frame = judged.pairs.assign(
        first_label=judged.labels(items, "first"),
        second_label=judged.labels(items, "second"),
        score=selection.pair_scores,
    )
    if selection.threshold is not None:
        frame = frame.assign(cut=selection.cuts(), accepted=selection.accepted())
    leading = ["pair_type", "first_label", "second_label", "score"]
    frame = frame[[*leading, *frame.columns.drop(leading)]]
    return _labelled(_with_contexts(frame, items).assign(result=selection.name), study)


def errors(study: Study, result: str | None, threshold: float | None) -> pd.DataFrame:
    selection = selected(study, result, threshold, with_errors(study), "errors")
    leading = ["error", "kind", "first_label", "second_label", "score", "first", "second"]
    frame = _with_contexts(errors_of(selection)[leading], Items.of(study))
    return _labelled(frame.assign(result=selection.name, threshold=selection.threshold), study)


def projection(study: Study, result: str | None, dimensions: int) -> pd.DataFrame:
    choose("number of dimensions", str(dimensions), ("2", "3"))
    selection = selected(study, result, None, with_vectors(study), "vectors to project")
    spaces = layouts.panel_spaces(study, layouts.space_of(study, selection.result))
    rows = layouts.drawn_rows(study, "PCA")
    points = [layouts.pca(study.vectors(name, rows), dimensions) for name in spaces.values()]
    items, frames = Items.of(study).frame.iloc[rows], []
    for (role, name), in_space in zip(spaces.items(), points, strict=True):
        places = dict(zip("xyz", layouts.turned_like(in_space, points[-1]).T, strict=False))
        frames.append(items.assign(item=rows, panel=role, space=name, **places))
    return _labelled(pd.concat(frames, ignore_index=True), study)


def scores(study: Study, thresholds: float | Iterable[float]) -> pd.DataFrame:
    if not (names := sweep_names(study)):
        raise InputError("This study has no thresholds to move. Call scores() with none.")
    wanted = list(thresholds) if isinstance(thresholds, Iterable) else [thresholds]
    rows = []
    for name in names:
        for threshold in wanted:
            at = Selection.of(study, name, float(threshold)).on_step()
            about = {"name": name, "kind": at.result.kind, "threshold": at.threshold}
            rows.append(about | {"threshold_from": at.basis} | at.scores())
    return _labelled(pd.DataFrame(rows), study)


def _with_contexts(frame: pd.DataFrame, items: Items) -> pd.DataFrame:
    """With the sentence at each end of a pair, where the items have one."""
    if "context" not in items.frame:
        return frame
    contexts = items.frame["context"].reset_index(drop=True)
    ends = [end for end in ("first", "second") if f"{end}_context" not in frame]
    return frame.assign(**{f"{end}_context": frame[end].map(contexts) for end in ends})


def _labelled(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    return frame.assign(caveat=study.caveat_label) if study.caveats else frame
