"""linmap for notebooks: encode texts, fit maps, run tasks and read studies.

The names in `__all__` are the public interface. `linmap_core` is the implementation.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from linmap_core import __version__
from linmap_core import study as studies
from linmap_core.deploy.apply import apply_map
from linmap_core.deploy.sentence_model import export_sentence_transformer
from linmap_core.encoders import Passage, encode, encode_layers
from linmap_core.errors import InputError, LinmapWarning, choose
from linmap_core.evaluation.protocols import PROTOCOLS
from linmap_core.files import atomic_write
from linmap_core.maps import (
    CCAMap,
    LinearMap,
    Map,
    MLPMap,
    OrthogonalMap,
    RidgeMap,
    load_map,
    make_map,
    register_map,
)
from linmap_core.plots.gallery import figures
from linmap_core.spaces import Embeddings, Space
from linmap_core.study import Selection, Study, library
from linmap_core.study.results import Result
from linmap_core.tasks import runs
from linmap_core.tasks.registry import predictions_of

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure

    from linmap_core.plots.printed import PrintedFigure
    from linmap_core.pretrain.run import Pretrained

__all__ = [
    "CCAMap",
    "Embeddings",
    "InputError",
    "LinearMap",
    "LinmapWarning",
    "MLPMap",
    "Map",
    "OrthogonalMap",
    "Passage",
    "Result",
    "RidgeMap",
    "Space",
    "Study",
    "__version__",
    "apply_map",
    "encode",
    "encode_layers",
    "export_html",
    "export_sentence_transformer",
    "figures",
    "fit_map",
    "load_map",
    "open_study",
    "plot",
    "predictions",
    "pretrain",
    "register_map",
    "run",
    "save_figure",
]


def fit_map(
    source: ArrayLike,
    target: ArrayLike,
    method: str = "ridge",
    *,
    groups: Sequence[Any] | None = None,
    protocol: str = "held-out",
    **params: Any,
) -> Map:
    """Fit a map on paired rows, of shapes (rows, source width) and (rows, target width).

    Tuning splits none of `groups`, shape (rows,), and the `paper` protocol tunes nothing.
    `params` go to the class of the `method`.
    """
    choose("protocol", protocol, PROTOCOLS)
    return make_map(method, tuned=PROTOCOLS[protocol].tunes, **params).fit(source, target, groups)


def run(task: str, data: Any = None, **options: Any) -> Study:
    """Run a task by its command's name, such as `coref`. The flag `--a-b` is the keyword `a_b`."""
    return runs.run_task(task, data, **options)


def pretrain(corpus: str | Path, out: str | Path, **options: Any) -> "Pretrained":
    """Train a model into the folder `out`, with the options of `linmap pretrain`."""
    from linmap_core.pretrain import run as training

    return training.pretrain(corpus, out, **options)


def open_study(path: str | Path) -> Study:
    """Open a `.linmap` file, or a demo such as `demo-coref`."""
    return studies.open_study(library.find_study(path))


def predictions(
    study: Study, result: str | None = None, threshold: float | None = None, *, text: bool = True
) -> "DataFrame":
    """A result's answers, with the ids and columns of your own data.

    They are those of the study's primary result at its own threshold, unless you give others.
    `text=False` leaves the corpus text out.
    """
    return predictions_of(Selection.of(study, result, threshold), text)


def plot(
    study: Study, kind: str, result: str | None = None, threshold: float | None = None
) -> "PrintedFigure":
    """A matplotlib figure for a paper's column, with its data frame in `numbers`.

    `kind` is `kde`, `pairs`, `pca`, `thresholds`, `errors` or `heatmap`. It shows the result that
    the dashboard opens on, at that result's own threshold, unless you give others.
    """
    from linmap_core.plots.paper_plots import plot_of, selected
    from linmap_core.plots.printed import draw

    return draw(plot_of(selected(study, kind, result, threshold), kind), study.caveat_label)


def save_figure(figure: "Figure", path: str | Path) -> None:
    """Write SVG, PDF or PNG, by the file's ending."""
    from linmap_core.plots.static import to_image

    with atomic_write(path) as scratch:
        scratch.write_bytes(to_image(figure, Path(path).suffix[1:].lower()))


def export_html(study: Study, path: str | Path, *, text: bool = True) -> None:
    """Write the offline report. `text=False` leaves the corpus text out."""
    from linmap_core.plots.report import html_report

    with atomic_write(path) as scratch:
        scratch.write_text(html_report(study, text), encoding="utf-8")
