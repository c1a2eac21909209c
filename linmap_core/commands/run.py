"""The command of any task, made from its options."""

import inspect
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linmap_core.commands import common
from linmap_core.errors import InputError
from linmap_core.tasks.options import Option
from linmap_core.tasks.task import Task

if TYPE_CHECKING:
    from linmap_core.study import Study

Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE.linmap", help="Where to save it. By default, with the dashboard's."),
]
_MOST_SCORE_COLUMNS = 6


def task_command(task: Task[Any]) -> common.Command:
    known = task.options.described()

    def command(out: Path | None, as_json: bool, **given: Any) -> None:
        for name, option in known.items():
            if option.shape == "named":
                given[name] = _named(given[name] or [], option.flag)
        _execute(task, given, out, as_json)

    parameters = [_parameter(option) for option in known.values()]
    parameters += [common.keyword("out", Out), common.keyword("as_json", common.Json, False)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return common.writes_files(command)


def _parameter(option: Option) -> inspect.Parameter:
    """Every default is None here, so that a preset can tell what was not given."""
    if option.name == "data":
        return common.keyword("data", Annotated[str | None, typer.Argument(help=option.help)])
    one = option.kind if option.kind is not object else str
    kind = {"one": one, "list": str, "named": list[str]}[option.shape]
    metavar = {"list": "A,B", "named": "NAME=VALUE"}.get(option.shape)
    flag = typer.Option(help=option.explained, metavar=metavar, show_default=False)
    return common.keyword(option.name, Annotated[kind | None, flag])


def _named(pairs: list[str], flag: str) -> dict[str, str] | None:
    found: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not name or not equals or name in found:
            raise InputError(f"{flag} {pair}: write it as NAME=VALUE, and use each name once.")
        found[name] = value
    return found or None


def _execute(task: Task[Any], given: dict[str, Any], out: Path | None, as_json: bool) -> None:
    from linmap_core.files import check_output
    from linmap_core.study.library import new_study_path, saved_folder
    from linmap_core.tasks.runs import run_task

    out = out and out.expanduser()
    inputs = task.options.paths_in(vars(task.options.of(**given)))
    check_output(out or saved_folder() / "new.linmap", inputs)
    with common.progress_bars():
        study = run_task(task.name, **given)
    for note in study.notes:
        print(f"Note: {note}", file=sys.stderr)
    path = out or new_study_path(study)
    try:
        check_output(path)  # It may have appeared during the run.
        study.save(path)
    except InputError as error:
        if out is None:
            raise
        study.save(path := new_study_path(study))
        raise InputError(f"{error} The study is kept as {path}.") from error
    finally:
        if as_json:
            common.print_json(study.summary())
        else:
            _print_scores(study)
    print(f"Saved. Open it with: linmap app {path}", file=sys.stderr)


def _print_scores(study: "Study") -> None:
    headline = study.metric()
    scored = {key for result in study.results for key in result.scores}
    others = [m for m in study.metrics if m.main and m.key in scored and m != headline]
    metrics = [*others[: _MOST_SCORE_COLUMNS - 1], headline]
    rows = []
    for result in study.results:
        scores = [m.shown(result.scores[m.key]) if m.key in result.scores else "" for m in metrics]
        remark = "no better than a baseline" if study.beats_baselines(result) is False else ""
        interval = headline.shown_interval(result.interval)
        rows.append([result.name, result.kind, *scores, interval, remark])
    print(f"{study.title} ({study.protocol} protocol): {study.counts_text()}\n")
    if any(result.scores for result in study.results):
        common.print_table(["Name", "Kind", *(m.label for m in metrics), "95% interval", ""], rows)
    print(f"\n{study.finding}")
