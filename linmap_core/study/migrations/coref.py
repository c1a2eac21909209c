"""What a coreference study of format 1 or 2 stored in its own way.

Format 2 kept a map's mixed space inside the map's result, with tables of its own. Format 1 had no
mixed spaces. Both counted the ends of links among the scored mentions.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from linmap_core.evaluation.sweeps import slider_step
from linmap_core.evaluation.winners import ON_TRAIN
from linmap_core.study.results import Result
from linmap_core.study.study import Study
from linmap_core.study.views import Items, JudgedPairs

_MIXED_SCORE, _MIXED_NAME = "mixed_conll_f1", "{}, mixed"
_TUNING_KEYS = ("dev_conll_f1", "dev_mixed_conll_f1", "mixed_threshold")


def migrate(study: Study, format: int) -> None:
    """Change the study in place."""
    mixed = {r.name for r in study.results if "mixed_threshold" in r.details}
    study.results = [new for old in study.results for new in _results(study, old, mixed)]
    if mixed:
        _merge_mixed_tables(study)
    study.tables.pop("opening_links", None)
    scored = Items.of(study).scored
    for key in study.tables.keys() & {"links", "gold_pair_scores"}:
        table = study.tables[key]
        study.tables[key] = table.assign(**{e: scored[table[e]] for e in ("first", "second")})

    _name_context(study)
    study.map_score = ""
    study.metrics = [
        replace(m, main=False, repeated=True) if m.key == _MIXED_SCORE else m for m in study.metrics
    ]
    if any(result.threshold_from == "train-tuned" for result in study.results):
        study.dev_basis = ON_TRAIN
    study.primary = study.winner("learned", "native") or study.winner("baseline")
    opening = study.winner("mapped") if "cluster" in study.tables["items"] else None
    slider = study.presentation.slider
    study.presentation = replace(
        study.presentation,
        opening=opening.name if opening else "",
        slider=slider and replace(slider, strict=True),
    )


def _name_context(study: Study) -> None:
    """Models read whole documents by default, and the command has to go on rebuilding the study."""
    recipe, settings = study.extras.get("recipe", {}), study.settings
    is_default = recipe.get("context") == "document" and not settings.get("preset")
    if is_default and recipe.get("models") and study.rules.holds_out and not settings.get("using"):
        study.command += " --context document"


def _results(study: Study, old: Result, mixed: set[str]) -> list[Result]:
    """The result, and its mixed space if it is among the `mixed` ones."""
    result = replace(
        old,
        dev_score=old.details.get("dev_conll_f1"),
        details={key: value for key, value in old.details.items() if key not in _TUNING_KEYS},
        other_draws={key: draws for key, draws in old.other_draws.items() if key != _MIXED_SCORE},
        applies_to=[_MIXED_NAME.format(n) if n in mixed else n for n in old.applies_to],
    )
    if old.name not in mixed:
        return [result]
    threshold = old.details["mixed_threshold"]
    sweep, links = (_rows_of(study, key, old.name) for key in ("mixed_sweeps", "mixed_links"))
    # Only CoNLL F1 was reported. The sweep has the scores that it is the mean of.
    at = max(int(np.searchsorted(sweep["threshold"], threshold + 1e-9, "right")) - 1, 0)
    scores = {str(key): float(value) for key, value in sweep.iloc[at].items()}
    del scores["threshold"]
    clusters = int(scores.pop("clusters"))
    if _MIXED_SCORE in old.scores:
        scores["conll_f1"] = old.scores[_MIXED_SCORE]
    spread = float(np.ptp(links["similarity"].to_numpy())) if len(links) else 0
    in_mixed_space = replace(
        result,
        name=_MIXED_NAME.format(old.name),
        scores=scores,
        threshold=threshold,
        draws=old.other_draws.get(_MIXED_SCORE),
        mode="mixed",
        mapped_items="mapped",
        step=min(slider_step(spread or 1), 1e-3),
        dev_score=old.details.get("dev_mixed_conll_f1"),
        counts={"clusters": clusters},
    )
    return [replace(result, mode="mapped", may_lead=False), in_mixed_space]


def _rows_of(study: Study, key: str, name: str) -> pd.DataFrame:
    table = study.tables[key]
    return table[table["result"] == name].drop(columns="result")


def _merge_mixed_tables(study: Study) -> None:
    for key in ("links", "sweeps"):
        rows = study.tables.pop(f"mixed_{key}")
        rows = rows.assign(result=rows["result"].astype(str).map(_MIXED_NAME.format))
        table = pd.concat([study.tables[key].astype({"result": str}), rows], ignore_index=True)
        study.tables[key] = table.astype({"result": "category"})
    cosines = study.tables.pop("mixed_similarities").drop(columns=list(JudgedPairs.columns))
    scores = {_MIXED_NAME.format(name): values for name, values in cosines.items()}
    study.tables |= JudgedPairs.made(JudgedPairs.of(study).frame, scores).stored()
