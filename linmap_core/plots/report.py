"""A study as one HTML file that opens from disk, with no Python and no network."""

import html
import json
import math
from string import Template
from typing import Any

import pandas as pd

from linmap_core.errors import without_text
from linmap_core.evaluation.metrics import shown, shown_interval
from linmap_core.plots.live.space import space_data
from linmap_core.plots.live.view import linked_data
from linmap_core.plots.scores import score_table
from linmap_core.plots.slider import opening_names, sweep_labels
from linmap_core.plots.theme import KIND_COLOURS, colour_of
from linmap_core.plots.web import LINKED, SLIDER, web_files
from linmap_core.study import Study
from linmap_core.study.views import Breakdown, Examples
from linmap_core.tasks.registry import TASKS


def html_report(study: Study, with_text: bool = True) -> str:
    """`with_text=False` leaves out the words, the sentences, and whatever the notes quote."""
    study = study.without_folders()
    finding, *notes = map(str if with_text else without_text, [study.finding, *study.notes])
    view, swept = linked_data(study, with_text), sweep_labels(study)
    lanes = [label for g in view["grids"] for cell in g["cells"] for _, label in cell["lanes"]]
    task = TASKS.get(study.task)
    listings = task.listings(study) if with_text and task and task.listings else ()
    spaces = [embeddings.space.describe() for embeddings in study.embeddings.values()]
    data = {
        "title": study.title,
        "protocol": study.protocol,
        "caveat": study.rules.caveat,
        "finding": finding,
        "counts": study.named_counts(),
        "ranking": _ranking(study),
        "table": _rows(score_table(study, every_score=True)),
        "listings": [
            {"title": own.title, "lead": own.lead} | _rows(own.table.round(3)) for own in listings
        ],
        "view": view,
        "spaces": [space_data(study, label) for label in dict.fromkeys([*lanes, *swept])],
        "swept": swept,
        "opening": opening_names(study) if swept else [],
        "errors": _errors(study, with_text),
        "command": study.command,
        "notes": [*spaces, *notes, *study.credits],
        "version": study.versions.get("linmap", ""),
    }
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Template(web_files("report.html")).substitute(
        title=html.escape(study.title),
        style=web_files("live.css", "report.css"),
        # With no "<" in it, no text can end the script element.
        data=text.replace("<", "\\u003c"),
        script=web_files(*SLIDER, *LINKED, "report.js"),
    )


def _rows(table: pd.DataFrame) -> Any:
    return json.loads(table.to_json(orient="split", index=False, double_precision=7))


def _ranking(study: Study) -> dict[str, Any]:
    key, best = study.headline, study.best("baseline")
    scored = [r for r in study.results if math.isfinite(r.scores.get(key, math.nan))]
    return {
        "label": study.label(key),
        "colours": KIND_COLOURS,
        "baseline": best.scores[key]
        if best in scored and best and not best.facts.applies_to
        else None,
        "rows": [
            {
                "name": result.name,
                "kind": result.kind,
                "score": float(result.scores[key]),
                "interval": result.interval or (),
                "text": shown(key, result.scores[key]),
                "range": shown_interval(key, result.interval),
                "beaten": study.beats_baselines(result) is False,
            }
            for result in sorted(scored, key=lambda result: -result.scores[key])
        ],
    }


def _errors(study: Study, with_text: bool) -> dict[str, Any]:
    """Each result's counts by kind, with examples whose ends are positions in `texts`."""
    breakdown, examples = Breakdown.find(study), Examples.find(study) if with_text else None
    texts: dict[str, int] = {}
    worst: dict[tuple[str, ...], list[list[Any]]] = {}
    if examples:
        rows = _rows(examples.frame[list(Examples.columns)].round({"score": 4}))["data"]
        for *place, first, second, score in rows:
            ends = [texts.setdefault(text, len(texts)) for text in (first, second)]
            worst.setdefault(tuple(place), []).append([score, *ends])
    results: dict[str, list[dict[str, Any]]] = {}
    if breakdown:
        counts = breakdown.frame.sort_values("count", ascending=False, kind="stable")
        results = {name: [] for name in breakdown.names}
        for name, error, kind, count in _rows(counts[list(Breakdown.columns)])["data"]:
            results[name].append(
                {"error": error, "kind": kind, "count": count, "colour": colour_of(kind)}
                | {"examples": worst.get((name, error, kind), [])}
            )
    first = study.leader("learned") or study.leader("native") or study.leader("mapped")
    names = sorted(results, key=lambda name: first is None or name != first.name)
    return {"results": [{"name": n, "kinds": results[n]} for n in names], "texts": list(texts)}
