"""The folder of `linmap export --paper`: figures, tables, methods and an article that has all."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from linmap_core.plots import paper_plots
from linmap_core.plots.methods import methods
from linmap_core.plots.pair_grid import grid_of
from linmap_core.plots.paper_plots import PaperParts, Plot
from linmap_core.plots.printed import COLUMN, draw
from linmap_core.plots.scores import score_table
from linmap_core.plots.tables import NEXT_PART, latex_text, needs_xelatex, to_csv, to_latex
from linmap_core.study import Selection, Study
from linmap_core.study.selection import default_result
from linmap_core.tasks.registry import errors_of, task_of

_CAPTIONS = {
    "kde": "The density of each type of pair. Overlap is the most area that the first curve shares "
    "with another.",
    "pairs": "Each point is a pair, placed by its score in two spaces, up to 300 of a type.",
    "pca": "The first principal components of the items' vectors.",
    "thresholds": "Scores by threshold. Any grey lines are baselines.",
    "errors": "The counts by kind.",
    "heatmap": "A cell maps its row's space into its column's.",
    "scores": "Lines are 95% intervals.",
}
_PREAMBLE = r"""\documentclass[twocolumn,a4paper]{article}
\usepackage[textwidth=16cm,columnsep=0.6cm,textheight=24cm]{geometry}
\usepackage{booktabs,caption,graphicx}
\setlength{\tabcolsep}{3pt}
\sloppy
"""
_UNICODE_FONT = "\\usepackage{fontspec}\n\\setmainfont{FreeSerif}[Script=Bengali]\n"


def paper_files(
    study: Study, result: str | None, threshold: float | None, text: bool
) -> dict[str, bytes]:
    """Each file's content by its name. With `text=False`, none holds the corpus's words."""
    study, task = study.without_folders(), task_of(study)
    opening = result or default_result(study, first=study.presentation.opening)
    selection = Selection.of(study, opening, threshold).on_step()
    parts = task.paper(selection, text) if task.paper else PaperParts()
    paragraph, references = methods(study, parts, text)
    files = {"methods.tex": paragraph.encode(), "references.bib": references.encode()}
    floats, long_tables = [], []
    asked = None if result is None and threshold is None else selection
    for name, plot in [*_shared_plots(study, asked, text), *parts.plots.items()]:
        figure = draw(plot, study.caveat_label)
        files[f"{name}.pdf"], files[f"{name}.csv"] = figure.to_bytes("pdf"), to_csv(figure.numbers)
        place = "figure" if round(figure.get_figwidth() * 2.54, 1) == COLUMN else "figure*"
        caption = f"{plot.title}. {_CAPTIONS[plot.kind]}"
        floats.append(_float(place, name, rf"\includegraphics{{{name}.pdf}}", caption))
    for name, (caption, table) in {**_shared_tables(study), **parts.tables}.items():
        latex = to_latex(table, study.caveat_label)
        headings = [" ".join(h) if isinstance(h, tuple) else h for h in table.columns]
        files[f"{name}.tex"] = latex.encode()
        files[f"{name}.csv"] = to_csv(table.set_axis(headings, axis=1), study.caveat_label)
        if NEXT_PART in latex:  # It runs over several pages, which no float can.
            heading = rf"\captionof{{table}}{{{latex_text(caption)}}}\label{{{name}}}"
            long_tables += [
                r"\onecolumn",
                rf"\begin{{center}}{heading}",
                rf"\input{{{name}.tex}}\end{{center}}",
            ]
        else:
            floats.append(_float("table*", name, rf"\input{{{name}.tex}}", caption))
    body = [r"\section*{Methods}", r"\input{methods.tex}"]
    if references:
        body += [r"\bibliographystyle{plain}", r"\bibliography{references}"]
    texts = [content.decode() for name, content in files.items() if name.endswith(".tex")]
    return files | {"paper.tex": _article([*body, *floats, *long_tables], texts).encode()}


def _shared_plots(study: Study, asked: Selection | None, text: bool) -> Iterator[tuple[str, Plot]]:
    """A result that lacks a kind of figure gives way to the leading one, at its own threshold."""
    for kind in paper_plots.KINDS:
        if not (names := paper_plots.results_for(study, kind)):
            continue
        shown = asked if asked and asked.name in names else paper_plots.selected(study, kind)
        if kind == "errors" and errors_of(shown).empty:
            continue
        if kind == "pca":
            for name, dimensions in (("pca", 2), ("pca-3d", 3)):
                plot = paper_plots.pca(shown, dimensions)
                yield name, plot if text else _without_words(plot)
        else:
            yield kind, paper_plots.plot_of(shown, kind)
        if kind == "heatmap" and paper_plots.results_for(study, "kde"):
            grid = grid_of(study, shown.name)
            if grid and any(name for _, name in grid.panels(study)):
                yield "kde-grid", paper_plots.kde_grid(study, grid, shown.picked)


def _without_words(projection: Plot) -> Plot:
    groups = projection.numbers["group"].cat
    numbered = groups.rename_categories([f"Group {n + 1}" for n in range(len(groups.categories))])
    numbers = projection.numbers.drop(columns="label").assign(group=numbered)
    return replace(projection, numbers=numbers)


def _shared_tables(study: Study) -> dict[str, tuple[str, pd.DataFrame]]:
    counts = pd.DataFrame(study.named_counts().items(), columns=["What", "Count"])
    tables = {"counts": ("The size of the data.", counts)}
    if study.results:
        tables["scores"] = "Every result's scores, as they are to be reported.", score_table(study)
    return tables


def _float(place: str, name: str, content: str, caption: str) -> str:
    lines = [rf"\begin{{{place}}}[tp]\centering", content, rf"\caption{{{latex_text(caption)}}}"]
    return "\n".join([*lines, rf"\label{{{name}}}\end{{{place}}}"])


def _article(body: list[str], inputs: list[str]) -> str:
    document = "\n\n".join([r"\begin{document}", *body, "\\end{document}\n"])
    is_unicode = any(map(needs_xelatex, [document, *inputs]))
    engine = "xelatex" if is_unicode else "pdflatex"
    how = f"% Compile with {engine}, then bibtex, then {engine} twice more.\n"
    return how + _PREAMBLE + (_UNICODE_FONT if is_unicode else "") + document
