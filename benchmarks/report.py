"""The report of a 10-space coreference study, beside the one that release 0.1.0 wrote."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.planted import ecbplus_vectors
from benchmarks.timing import Row, agree, empty_cache

_ROOT, _RELEASE = Path(__file__).parents[1], "a9c8bbc"
# The CPU time of one export in a fresh process, with the study already open.
_EXPORT = """
import json, os, sys, time, linmap
study, page = linmap.open_study(sys.argv[1]), sys.argv[1] + ".html"
start = time.process_time()
linmap.export_html(study, page)
seconds = time.process_time() - start
scores = {r.name: round(r.scores["conll_f1"], 3) for r in study.results if r.kind == "native"}
print(json.dumps({"seconds": seconds, "MB": os.path.getsize(page) / 1e6, "scores": scores}))
"""


def measure() -> Row:
    """Each version runs ECB+ on the same vectors. No vector is in a report, so they are narrow."""
    with empty_cache() as folder:
        release = folder / "release"
        release.mkdir()
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=_ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        files = ecbplus_vectors(folder, [64] * 10)
        ours = _report(_ROOT, files, folder / "ours.linmap")
        theirs = _report(release, files, folder / "theirs.linmap")
    sizes = f"{ours['MB']:.1f} MB against {theirs['MB']:.1f} MB"
    return Row(
        "The report of 10 spaces and 90 maps, CPU time",
        "Release 0.1.0",
        ours["seconds"],
        theirs["seconds"],
        "2×, and under 6 MB",
        agree(ours["scores"] == theirs["scores"], f"The same native scores; {sizes}"),
    )


def _report(code: Path, files: dict[str, str], study: Path) -> Any:
    def python(*words: str) -> bytes:
        settings = os.environ | {"PYTHONPATH": str(code)}
        return subprocess.check_output([sys.executable, *words], cwd=code, env=settings)

    vectors = [f"--vectors={name}={path}" for name, path in files.items()]
    python("-m", "linmap_core", "coref", "ecbplus", *vectors, "--maps=ridge", f"--out={study}")
    runs = [json.loads(python("-c", _EXPORT, str(study))) for _ in range(2)]
    return min(runs, key=lambda run: run["seconds"])
