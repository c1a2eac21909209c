"""A study in a notebook: its summary as HTML and as text, and the linked view as a widget."""

import json
import textwrap
from html import escape
from typing import Any

import pandas as pd
import traitlets
from anywidget import AnyWidget

from linmap_core.errors import InputError
from linmap_core.plots.live.space import space_data
from linmap_core.plots.live.view import linked_data
from linmap_core.plots.scores import DAGGER, ranked_rows
from linmap_core.plots.web import LINKED, web_files
from linmap_core.study import Selection, Study

_MOST_RESULTS = 12
_LINE = 100
# The view takes its colours from these names, and its text's colour from the notebook.
_WIDGET_STYLE = """:host {
  --st-background-color: var(--jp-layout-color0, var(--vscode-editor-background));
  --st-text-color: var(--jp-content-font-color1, var(--vscode-editor-foreground));
  display: block; padding: 8px; color: var(--st-text-color);
}
.linmap .linked { --plots: 440px; }
.linmap .pairs { height: 184px; }
"""


def summary_text(study: Study) -> str:
    """The caveats, the finding, the top scores and the notes."""
    table, remark = _top_scores(study)
    above = [study.title, study.counts_text(), *study.caveats, study.finding]
    below = [remark, *(f"Note: {note}" for note in study.notes)]
    widths = {name: max(map(len, [name, *table[name]])) for name in table}
    lines = [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths.values(), strict=True))
        for row in [list(table), *table.to_numpy()]
    ]
    parts = [_wrapped(above), "\n".join(map(str.rstrip, lines)), _wrapped(below)]
    return "\n\n".join(filter(None, parts))


def summary_html(study: Study) -> str:
    """As `summary_text`. It sets no colour of text or ground, so it suits any theme."""
    table, remark = _top_scores(study)
    caveat = '<p style="border-left: 4px solid #E69F00; padding-left: 8px">'
    parts = [f"<p><b>{escape(study.title)}</b><br><small>{escape(study.counts_text())}</small></p>"]
    parts += [f"{caveat}{escape(sentence)}</p>" for sentence in study.caveats]
    parts.append(f"<p>{escape(study.finding)}</p>")
    if len(table):
        parts += [table.to_html(index=False, border=0), f"<p><small>{remark}</small></p>"]
    if study.notes:
        notes = "".join(f"<li>{escape(note)}</li>" for note in study.notes)
        parts.append(f"<p><b>Notes</b></p><ul>{notes}</ul>")
    # These classes keep MathJax from reading what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _top_scores(study: Study) -> tuple[pd.DataFrame, str]:
    """The best results of the leaders' kind of score, their baselines, and a line to go below."""
    metric, ranked = study.metric(), ranked_rows(study, _MOST_RESULTS)
    rows = [row for row in ranked if row.is_for_all and not row.group]
    table = pd.DataFrame(
        {
            "Result": row.name,
            "Kind": row.kind,
            metric.label: metric.shown(row.score) + ("†" if row.is_beaten else ""),
            "95% interval": metric.shown_interval(row.bounds),
        }
        for row in rows
    )
    remarks = [DAGGER] if any(r.is_beaten for r in rows) else []
    if 0 < len(rows) < len(study.results):
        remarks.append(f"study.scores() has all {len(study.results)} results.")
    return table, " ".join(remarks)


def _wrapped(paragraphs: list[str]) -> str:
    return "\n".join(textwrap.fill(paragraph, _LINE) for paragraph in paragraphs if paragraph)


class LinkedView(AnyWidget):
    """The linked view of a study. Read or set its two attributes from any cell.

    result: the name of the result that is shown.
    threshold: where the line stands, or None while it is at the result's own threshold.
    """

    result = traitlets.Unicode().tag(sync=True)
    threshold = traitlets.CFloat(None, allow_none=True).tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)
    _spaces: Any = traitlets.List().tag(sync=True)
    _esm = f"const STYLE = {json.dumps(_WIDGET_STYLE + web_files('live.css'))};\n" + web_files(
        *LINKED, "widget.js"
    )

    def __init__(self, study: Study, result: str | None, threshold: float | None) -> None:
        view = linked_data(study)
        cells = [cell for grid in view["grids"] for cell in grid["cells"]]
        if not cells:
            raise InputError("This study has no spaces to show. Run it with --models or --vectors.")
        self._study = study
        self._lanes = {cell["name"]: [name for _, name in cell["lanes"]] for cell in cells}
        super().__init__(_view=view, result=result or view["opening"])
        self.threshold = threshold

    def __repr__(self) -> str:
        return f"<Linked view of {Selection.of(self._study, self.result, self.threshold).title}>"

    @traitlets.validate("result")
    def _shown_result(self, proposal: Any) -> str:
        name = proposal["value"]
        if name not in self._lanes:
            name = self._study.result(name).name
        if name not in self._lanes:
            raise InputError(f"The view cannot show {name}. Name one of: {'; '.join(self._lanes)}.")
        return str(name)

    @traitlets.validate("threshold")
    def _on_step(self, proposal: Any) -> float | None:
        """The line stands on a step, so the next cell must get that value and no other."""
        if proposal["value"] is None:
            return None
        return Selection.of(self._study, self.result, proposal["value"]).on_step().threshold

    @traitlets.observe("result")
    def _send_spaces(self, _change: Any) -> None:
        self._spaces = [space_data(self._study, name) for name in self._lanes[self.result]]
        self.threshold = self.threshold  # Another result may have another step.
