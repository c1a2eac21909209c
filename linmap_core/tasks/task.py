"""What a task must offer. From this alone it gets its command, its form and the shared pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from linmap_core.context import Context
from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.options import Options

if TYPE_CHECKING:
    from pandas import DataFrame

    from linmap_core.plots.paper_plots import PaperParts
    from linmap_core.study import Result, Selection, Study

TaskOptions = TypeVar("TaskOptions", bound=Options)
Colour = Literal["blue", "vermilion", "green", "pink", "grey"]


def imported_on_call(package: str, name: str) -> Callable[..., Any]:
    """The function `module:function` of a package. Importing it now would slow `--help`.

    The type checker cannot follow the name, so the contract suite checks it and its arguments.
    """
    return partial(_call_by_name, f"{package}.{name}")


def _call_by_name(name: str, *arguments: Any) -> Any:
    return resolve_name(name)(*arguments)


@dataclass(frozen=True)
class Listing:
    """A table for the offline report, where it can be searched. `lead` says how to read it."""

    title: str
    lead: str
    table: "DataFrame"


@dataclass(frozen=True)
class Task(Generic[TaskOptions]):
    """All that shared code knows of a task.

    name: its command, and `summary` that command's help.
    run: makes the study. Wrap it in `imported_on_call`, so that the command starts quickly.
    metrics: every score and count that a result or a sweep may have.
    baselines: what each kind of baseline does, by its `Result.method`.
    data_sets: what `data` may name besides a path, each with its title.
    first_run: what a run on the first real one of those downloads, and about how long it takes.
    columns: those that a table must have, and those that it may have.
    other_layouts: sets of columns that a table may have in place of the required ones.
    columns_to_apply: those that a table must have when an earlier study is applied to it.
    extension_options: if its own study can be its data, those of its own options that may then
        change. `tasks/extension.py` says how such a run goes.
    reads_other_studies: whether the study of another task can be its data.
    pages: the views that suit its studies, in the sidebar's order.
    colours: the colours of its types of pair and kinds of error, by their names in lower case.
        Blue is for true pairs, vermilion for the hardest false ones, and grey for random ones.
    terms: explanations of its own words on the shared pages, such as a `Result.mode`.

    The functions that follow are imported on call too.

    predictions: a selection's answers, from which its scores can be recounted. The second argument
        is False if they must hold none of the corpus's text, which it honours or refuses.
    errors: a selection's mistakes, the worst first, if they are not its `wrong_pairs`. The columns
        are `error`, `kind`, `score`, the positions `first` and `second` among the items, and
        `first_label` and `second_label`.
    links: for a task that clusters, the links that a result adds as its threshold falls: `first`,
        `second`, `score`, and a categorical `kind` whose first category is the right links'.
    listings: the lists that its report adds. `--no-text` leaves them out.
    paper: what it adds to `--paper` for a selection, with or without text.
    conll: a selection's clusters as CoNLL-2012, or with None the gold ones, with or without text.
    with_weights: a copy of a study that carries what it trained, given any folder that holds that.
    can_apply: whether a study of this task can be applied to new data.
    """

    name: str
    title: str
    summary: str
    options: type[TaskOptions]
    run: Callable[[TaskOptions, Context], "Study"]
    metrics: tuple[Metric, ...]
    baselines: Mapping[str, str]
    data_sets: Mapping[str, str] = field(default_factory=dict)
    first_run: str = "It downloads this public data and any models, once."
    columns: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    other_layouts: tuple[tuple[str, ...], ...] = ()
    columns_to_apply: tuple[str, ...] = ()
    extension_options: tuple[str, ...] | None = None
    reads_other_studies: bool = False
    pages: tuple[str, ...] = ("model_pairs", "projections", "maps")
    colours: Mapping[str, Colour] = field(default_factory=dict)
    terms: Mapping[str, str] = field(default_factory=dict)
    predictions: Callable[["Selection", bool], "DataFrame"] | None = None
    errors: Callable[["Selection"], "DataFrame"] | None = None
    links: Callable[["Study", "Result"], "DataFrame"] | None = None
    listings: Callable[["Study"], Sequence[Listing]] | None = None
    paper: Callable[["Selection", bool], "PaperParts"] | None = None
    conll: Callable[["Study", "Selection | None", bool], str] | None = None
    with_weights: Callable[["Study", str | None], "Study"] | None = None
    can_apply: Callable[["Study"], bool] | None = None
