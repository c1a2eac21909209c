"""Studies of formats 1 and 2, brought to format 3 as they are opened.

These modules describe old files, which never change. So they spell out the old names, and import
no task. This one moves what all tasks shared, and each of the others what one task stored.
"""

import hashlib
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from linmap_core.errors import Note
from linmap_core.evaluation.metrics import Metric
from linmap_core.evaluation.winners import ON_DEV, Winner
from linmap_core.maps.migrations import upgrade_state
from linmap_core.maps.profile import Profile
from linmap_core.spaces import Array
from linmap_core.study.migrations import change, cognates, compare, coref, retrieval
from linmap_core.study.records import Presentation, Slider
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import JudgedPairs

_TASKS = {
    "change": change,
    "cognates": cognates,
    "compare": compare,
    "coref": coref,
    "retrieval": retrieval,
}
_IN_POINTS = ("f1", "_p", "_r", "precision", "recall")
# The kinds of baseline that stood at the end of a longer name.
_BASELINE_KINDS = ("shuffled periods", "shuffled", "no map", "same-lemma", "seen-lemmas", "mean")
_PAIR_COLUMNS = ["pair_type", "first", "second", "first_context", "second_context"]
# What pages now work out when they need it.
_DERIVED_TABLES = ("breakdown", "examples")
_QUOTED = r"""(?<!\w)(?:'.*?'|".*?"|“.*?”)(?!\w)"""
_LISTED = (
    r"""(?:(?<=such as )|(?<=there: )|(?<=most: )|(?<=led by ))(?!['"“]).*?(?=\. [A-Z]|\.?$)"""
)


def migrated(study: Study, format: int) -> Study:
    """The study in the current format. It may be changed in place."""
    if format >= 3:
        return study
    study.data_digest = _digest_of_items(study)
    study.finding, study.notes = _note(study.finding), [_note(note) for note in study.notes]
    _type_metrics(study)
    _type_display(study)
    study.results = [_typed_result(study, result) for result in study.results]
    _gather_pairs(study)
    _upgrade_maps(study)
    if study.task in _TASKS:
        _TASKS[study.task].migrate(study, format)
    for key in _DERIVED_TABLES:
        study.tables.pop(key, None)
    return study


def _digest_of_items(study: Study) -> str:
    """An old study did not hash its files, so its texts and given vectors stand for them."""
    digest = hashlib.sha256()
    if (items := study.tables.get("items")) is not None:
        rows = pd.util.hash_pandas_object(items.filter(["label", "context"]), index=False)
        digest.update(np.sort(rows.to_numpy()).tobytes())
    for name in study.settings.get("vectors") or ():
        if name in study.embeddings:
            digest.update(np.sort(study.embeddings[name].vectors[:, 0]).tobytes())
    return digest.hexdigest()


def _note(sentence: str) -> Note:
    return Note(sentence, re.sub(_QUOTED, "“…”", re.sub(_LISTED, "…", sentence)))


def _type_metrics(study: Study) -> None:
    """`labels` named both scores and counts, and a key's ending said how to print a score."""
    slider, main = study.extras.get("slider") or {}, study.extras.pop("main_scores", ())
    keys = [key for result in study.results for key in result.scores] + slider.get("columns", [])
    keys = [*(key for key in study.labels if key in keys), *keys, *slider.get("curves", ())]
    metrics = []
    for key in dict.fromkeys(keys):
        metric = Metric(key, study.labels.get(key, key), main=key in main or not main)
        if key in slider.get("counts", ()):
            metric = replace(metric, unit="count", main=False)
        elif key.endswith(_IN_POINTS):
            metric = replace(metric, unit="points")
        metrics.append(metric)
    study.metrics = metrics
    names = {
        key: study.labels.get(f"count of {key}", study.labels.get(key)) for key in study.counts
    }
    study.labels = {key: name for key, name in names.items() if name}


def _type_display(study: Study) -> None:
    """These were keys among the task's `extras`."""
    take = study.extras.pop
    study.map_score, study.dev_basis = take("survival", ""), take("tuned_basis", "") or ON_DEV
    primary = Winner(take("primary", ""), take("primary_basis", ""))
    study.primary = primary if primary.name else None
    slider = take("slider", None)
    study.presentation = Presentation(
        slider=slider
        and Slider(
            slider["label"], slider["curves"], slider["columns"], marks=slider.get("marks", {})
        ),
        colour_by=take("colour_by", ()),
        pairs_note=take("similarities_note", ""),
        every_pair=take("every_pair", False),
        pages=take("pages", ()),
        finding_leads=take("finding_leads", False),
    )


def _typed_result(study: Study, result: Result) -> Result:
    """These were keys among its `details`. The `dev_…` keys stay there for its task's module."""
    details, method = dict(result.details), result.method
    key = study.map_score if study.map_score and result.kind == "mapped" else study.headline
    if result.kind == "baseline":
        method = next((kind for kind in _BASELINE_KINDS if kind in result.name), result.name)
    return replace(
        result,
        method=method,
        dev_score=details.get(f"dev_{key}"),
        threshold_from=details.pop("threshold_from", ""),
        step=details.pop("step", None),
        space=details.pop("space", ""),
        applies_to=details.pop("applies_to", None) or (),
        scored_on=details.pop("scored_on", ""),
        part_of=details.pop("ranking", ""),
        counts={"clusters": details.pop("clusters")} if "clusters" in details else {},
        details=details,
    )


def _upgrade_maps(study: Study) -> None:
    """Each stored map gets the profiles of its two spaces, which `apply` checks vectors by."""

    @cache
    def profile(space: str) -> dict[str, Array]:
        rows = study.embeddings[space].vectors[study.rows("train")]
        return Profile.of(rows).state() if len(rows) else {}

    for name, record in study.maps.items():
        if record.state is not None:
            state = upgrade_state(record.state)
            for side, space in (("source", record.source), ("target", record.target)):
                state |= {f"{side}_profile.{key}": a for key, a in profile(space).items()}
            study.maps[name] = replace(record, state=state)


def _gather_pairs(study: Study) -> None:
    """Where `first` and `second` were words, the table is left to the task's own module."""
    table = study.tables.get("similarities")
    if table is None or "first" not in table or table["first"].dtype.kind not in "iu":
        return
    scores = {name: table[name] for name in table if name not in _PAIR_COLUMNS}
    study.tables |= JudgedPairs.made(table.filter(_PAIR_COLUMNS), scores).stored()
    del study.tables["similarities"]
