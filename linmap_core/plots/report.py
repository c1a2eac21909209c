"""A study as one HTML file that opens from disk, with no Python and no network."""

import html
import json
from string import Template
from typing import Any

import pandas as pd

from linmap_core.errors import without_text
from linmap_core.plots.breakdown import error_counts
from linmap_core.plots.frames import with_errors
from linmap_core.plots.live.sentences import ends_of
from linmap_core.plots.live.space import space_data
from linmap_core.plots.live.view import linked_data
from linmap_core.plots.scores import ranked_rows, score_table
from linmap_core.plots.theme import KIND_COLOURS, colour_of
from linmap_core.plots.thresholds import companions, sweep_names
from linmap_core.plots.web import LINKED, SLIDER, web_files
from linmap_core.study import Selection, Study
from linmap_core.study.selection import opening_result
from linmap_core.study.views import Items
from linmap_core.tasks.registry import errors_of, task_of

_EXAMPLES_OF_A_KIND = 20


def html_report(study: Study, with_text: bool = True) -> str:
    """`with_text=False` leaves out the words, the sentences, and whatever the notes quote."""
    study, task = study.without_folders(), task_of(study)
    finding, *notes = map(str if with_text else without_text, [study.finding, *study.notes])
    view, swept = linked_data(study, with_text), sweep_names(study)
    lanes = [name for grid in view["grids"] for cell in grid["cells"] for _, name in cell["lanes"]]
    listings = task.listings(study) if with_text and task.listings else ()
    spaces = [embeddings.space.describe() for embeddings in study.embeddings.values()]
    opening = Selection.of(study, opening_result(study))
    data = {
        "title": study.title,
        "protocol": study.protocol,
        "caveats": study.caveats,
        "finding": finding,
        "counts": study.named_counts(),
        "ranking": _ranking(study),
        "table": _rows(score_table(study, every_score=True)),
        "listings": [
            {"title": listing.title, "lead": listing.lead} | _rows(listing.table.round(3))
            for listing in listings
        ],
        "view": view,
        "spaces": [space_data(study, name) for name in dict.fromkeys([*lanes, *swept])],
        "swept": swept,
        "opening": companions(opening) or swept[:1],
        "errors": _errors(opening, with_text),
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
    metric = study.metric()
    return {
        "label": metric.label,
        "colours": KIND_COLOURS,
        "rows": [
            {"name": row.name, "kind": row.kind, "score": float(row.score), "beaten": row.is_beaten}
            | {"interval": row.bounds or (), "range": metric.shown_interval(row.bounds)}
            | {"text": metric.shown(row.score), "group": row.group, "forAll": row.is_for_all}
            for row in ranked_rows(study)
        ],
    }


def _errors(opening: Selection, with_text: bool) -> dict[str, Any]:
    """Counts by kind, with examples whose ends are positions in `texts`.

    They are of the leading results and of those with no cell. The linked view has every cell's.
    """
    study = opening.study
    texts: dict[str, int] = {}

    def examples(worst: pd.DataFrame) -> list[list[Any]]:
        numbers = [
            [texts.setdefault(text, len(texts)) for text in _marked_texts(study, worst, side)]
            for side in ("first", "second")
        ]
        scores = [None if pd.isna(score) else round(score, 4) for score in worst["score"].tolist()]
        return list(map(list, zip(scores, *numbers, strict=True)))

    results, without_cell = [], [result.name for result in study.results if not result.source]
    # With no gold labels a result has no headline score, and what it flags is no error.
    judged = {name for name in with_errors(study) if study.headline in study.result(name).scores}
    for name in dict.fromkeys([opening.name, *companions(opening), *without_cell]):
        if name not in judged or (errors := errors_of(Selection.of(study, name))).empty:
            continue
        kinds = []
        for (error, kind), count in error_counts(errors).items():
            worst = errors[(errors["error"] == error) & (errors["kind"] == kind)]
            kinds.append(
                {"error": error, "kind": kind, "count": count, "colour": colour_of(kind)}
                | {"examples": examples(worst.head(_EXAMPLES_OF_A_KIND)) if with_text else []}
            )
        results.append({"name": name, "kinds": kinds})
    return {"results": results, "texts": list(texts)}


def _marked_texts(study: Study, pairs: pd.DataFrame, side: str) -> list[str]:
    """One end of each pair, between ⟦ and ⟧ in its sentence."""
    return [
        f"{text[:left]}⟦{text[left:right]}⟧{text[right:]}" if right else text
        for text, left, right, _ in ends_of(Items.of(study), pairs, side)
    ]
