"""`linmap export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linmap_core.commands import common
from linmap_core.errors import InputError

if TYPE_CHECKING:
    from linmap_core.study import Study

File = Path | None


@common.writes_files
def export(
    study: Annotated[Path, typer.Argument(help="A .linmap file, or a demo such as demo-coref.")],
    html: Annotated[File, typer.Option(help="The offline report.")] = None,
    paper: Annotated[
        File, typer.Option(metavar="FOLDER", help="Figures, tables, methods and references.")
    ] = None,
    text: Annotated[bool, typer.Option(help="Whether the corpus's words are written too.")] = True,
    csv: Annotated[File, typer.Option(help="The score table, as CSV.")] = None,
    latex: Annotated[File, typer.Option(help="The score table, as LaTeX.")] = None,
    conll: Annotated[File, typer.Option(help="Coreference clusters, as CoNLL-2012.")] = None,
    predictions: Annotated[File, typer.Option(help="The answers: .csv, .xlsx or .parquet.")] = None,
    threshold: Annotated[float | None, typer.Option(help="By default, the result's own.")] = None,
    map_file: Annotated[File, typer.Option("--map", help="A map, as safetensors.")] = None,
    sentence_transformers: Annotated[
        File, typer.Option(metavar="FOLDER", help="A linear map and its source, as one model.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="That source, if it is a folder or the map knows none.")
    ] = None,
    side: Annotated[
        str, typer.Option(help="target exports the other model, for a map that moves both sides.")
    ] = "source",
    with_weights: Annotated[
        File, typer.Option(help="A copy of the study that carries its trained encoders.")
    ] = None,
    model_folder: Annotated[
        str | None, typer.Option(help="Where those lie, if not where the study left them.")
    ] = None,
    result: Annotated[
        str | None,
        typer.Option(help="A result's name, such as 'A->B', or gold. By default, the leading one."),
    ] = None,
) -> None:
    """Write a study's report, scores, figures for a paper, predictions, clusters or a map."""
    from linmap_core.files import check_output, write_output
    from linmap_core.plots.report import html_report
    from linmap_core.plots.scores import score_table
    from linmap_core.plots.tables import WRITERS, to_csv, to_latex
    from linmap_core.study import Selection, open_study
    from linmap_core.study.library import find_study
    from linmap_core.tasks.registry import predictions_of

    files = html, csv, latex, conll, predictions, map_file, with_weights
    paths = [path.expanduser() for path in files if path]
    if not paths and not sentence_transformers and not paper:
        flags = "--html, --paper, --csv, --latex, --conll, --predictions, --map or --with-weights"
        raise InputError(f"Say what to write: {flags}, and a name.")
    ending = predictions.suffix[1:].lower() if predictions else "csv"
    if ending not in WRITERS:
        raise InputError(f"{predictions}: end the name with .{', .'.join(WRITERS)}.")
    if with_weights and not text:
        raise InputError(
            "--with-weights writes a whole study, which holds its corpus's text. Leave out "
            "--no-text, or share --html with --no-text."
        )
    opened = open_study(find_study(study))
    in_folder = {}
    if paper:
        from linmap_core.plots.paper import paper_files

        made = paper_files(opened, result, threshold, text)
        in_folder = {paper.expanduser() / name: content for name, content in made.items()}
    paths += in_folder
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two exports have one name, and one would be lost. Give each its own.")
    inputs = _inputs_of(opened)
    for output in paths:
        check_output(output, inputs)

    def answers() -> bytes:
        return WRITERS[ending](predictions_of(Selection.of(opened, result, threshold), text))

    # All is made before any is written, so that a refusal leaves nothing half done.
    contents = {
        path: content()
        for path, content in (
            (html, lambda: html_report(opened, text).encode()),
            (csv, lambda: to_csv(score_table(opened, every_score=True), opened.caveat_label)),
            (latex, lambda: to_latex(score_table(opened), opened.caveat_label).encode()),
            (conll, lambda: _clusters(opened, result, threshold, text).encode()),
            (predictions, answers),
        )
        if path
    }
    if map_file or sentence_transformers:
        _export_map(opened, result, map_file, sentence_transformers, model, side)
    if with_weights:
        _export_with_weights(opened, with_weights.expanduser(), model_folder)
    for path, content in contents.items():
        write_output(path, content)
        _wrote(path)
    for path, content in in_folder.items():
        write_output(path, content)
    if paper:
        print(f"Wrote {len(in_folder)} files to {paper}. Start at paper.tex.", file=sys.stderr)


def _inputs_of(study: "Study") -> list[str]:
    """The files and folders that a study was made from, which no export may replace."""
    from linmap_core.tasks.registry import TASKS

    if study.task not in TASKS:
        return []
    return TASKS[study.task].options.paths_in(study.with_folders().settings)


def _wrote(path: Path) -> None:
    print(f"Wrote {path} ({path.expanduser().stat().st_size / 1e6:.1f} MB).", file=sys.stderr)


def _clusters(study: "Study", result: str | None, threshold: float | None, text: bool) -> str:
    from linmap_core.study import Selection
    from linmap_core.tasks.registry import task_of

    task = task_of(study)
    if task.conll is None:
        raise InputError(f"A study of {task.title.lower()} has no clusters to write as CoNLL.")
    selection = None if result == "gold" else Selection.of(study, result, threshold)
    return task.conll(study, selection, text)


def _export_with_weights(study: "Study", path: Path, folder: str | None) -> None:
    from linmap_core.tasks.registry import task_of

    study, with_weights = study.with_folders(), task_of(study).with_weights
    (with_weights(study, folder) if with_weights else study).save(path)
    _wrote(path)


def _export_map(
    study: "Study", result: str | None, file: File, folder: File, model: str | None, side: str
) -> None:
    from linmap_core.deploy.export import advice_of, warn_of_other_side
    from linmap_core.deploy.sentence_model import export_sentence_transformer
    from linmap_core.study.selection import default_map

    name = study.map_name(result) if result else default_map(study)
    fitted = study.map(name)
    if folder:
        export_sentence_transformer(fitted, folder, model, side=side)
    if file:
        warn_of_other_side(fitted)
        fitted.save(file)
    steps = f", with the steps {', '.join(fitted.steps)}" if fitted.steps else ""
    for path in filter(None, (folder, file)):
        print(f"Wrote {path}: {name}{steps}.", file=sys.stderr)
    if remarks := " ".join(filter(None, [advice_of(fitted), *study.caveats])):
        print(remarks, file=sys.stderr)
