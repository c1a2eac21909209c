"""The pages that a study may have: those that all tasks share, and each task's own."""

import importlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from linmap_core.study import Study
from linmap_core.tasks.registry import TASKS, task_of

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Page:
    """A page in the sidebar.

    view: names a module in `ui/<task>/`, or else in `ui/shared/`, that has `render(study)`.
    about: makes it a stop on the tour that Home offers.
    needs_map: whether it has nothing to show of a study with no map.
    shows_item: whether it is where a click on an item in the linked view's lists leads.
    """

    title: str
    view: str
    icon: str
    about: str = ""
    needs_map: bool = False
    shows_item: bool = False

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(name for name, task in TASKS.items() if self.view in task.pages)

    @property
    def script(self) -> str:
        return f"pages/{self.view}.py"

    def module_for(self, study: Study) -> str:
        folder = study.task if (_FOLDER / study.task / f"{self.view}.py").exists() else "shared"
        return f"{__package__}.{folder}.{self.view}"


_SHARED = (
    Page(
        "Model pairs",
        "model_pairs",
        "grid_view",
        "Pick a pair of models, and see how well cosine still tells pairs apart.",
    ),
    Page("Thresholds", "thresholds", "tune"),
    Page(
        "What the map changed",
        "changes",
        "difference",
        "See what the map broke and mended, against the native source and target.",
        needs_map=True,
    ),
    Page("Errors", "errors", "troubleshoot", "Read the mistakes, kind by kind."),
    Page("Predictions", "predictions", "checklist", "Read the answer for each of your own rows."),
    Page("Projections", "projections", "scatter_plot", "See the spaces as points, side by side."),
    Page(
        "Maps",
        "maps",
        "conversion_path",
        "Compare the kinds of map, and take one away.",
        needs_map=True,
    ),
)


@cache
def all_pages() -> dict[str, Page]:
    """Every page by its view. A task lists its own as `PAGES` in `ui/<task>/__init__.py`."""
    pages = list(_SHARED)
    for task in TASKS:
        if (_FOLDER / task).is_dir():
            pages += getattr(importlib.import_module(f"{__package__}.{task}"), "PAGES", ())
    return {page.view: page for page in pages}


def pages_of(study: Study) -> list[Page]:
    """The pages that have something to show of a study, in the sidebar's order."""
    pages = [all_pages()[view] for view in study.presentation.pages or task_of(study).pages]
    return [page for page in pages if study.maps or not page.needs_map]
