"""Each step of linmap beside its peer, in one run, with a check that their answers agree."""

import argparse
import os
import platform
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import transformers

from benchmarks import (
    analysis,
    apply,
    compare,
    extraction,
    phonetic_distances,
    report,
    retrieval_width,
    search,
    slider,
    waits,
    wide_maps,
)
from benchmarks.timing import Row
from linmap_core.encoders import resolve_device
from linmap_core.errors import LinmapWarning

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("rows", nargs="*", help="Such as maps or kde. By default, all.")
parser.add_argument("--device", default="cpu", help="cuda gives the GPU mode.")
parser.add_argument(
    "--offline", action="store_true", help="Only extraction, with a model built from its config."
)
given = parser.parse_args()
warnings.simplefilter("ignore", LinmapWarning)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

with tempfile.TemporaryDirectory() as scratch:
    device = resolve_device(given.device)
    stand_in = extraction.offline_model(Path(scratch)) if given.offline else None
    rows: dict[str, Callable[[], Row]] = {
        "mentions": lambda: extraction.mentions(device, stand_in),
        "texts": lambda: extraction.short_texts(device, stand_in),
        "maps": analysis.maps,
        "thresholds": analysis.thresholds,
        "distances": phonetic_distances.measure,
        "kde": analysis.kde_grid,
        "slider": slider.step,
        "report": report.measure,
        "search": search.measure,
        "width": retrieval_width.measure,
        "rotation": wide_maps.measure,
        "apply": apply.measure,
        "compare": lambda: compare.measure(10, 5000),
        "compare-rows": lambda: compare.measure(3, 50_000),
        "chart": waits.first_chart,
        "visits": waits.first_visits,
        "small": waits.small_run,
        "ecbplus": waits.first_result,
    }
    if unknown := set(given.rows) - set(rows):
        parser.error(f"there is no row {unknown.pop()!r}. Choose from: {', '.join(rows)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, device {device}\n")
    print(
        "| Work | Peer | linmap | Peer's time | Ratio | Target | Agreement |\n" + "|---" * 7 + "|"
    )
    for name in given.rows or list(rows)[: 2 if given.offline else None]:
        print(rows[name](), flush=True)
