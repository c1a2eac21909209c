"""What users wait for, each beside a peer: the first chart, first visits and first runs."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.browser import IDLE, LINMAP, chromium, serving
from benchmarks.scale import planted_mentions
from benchmarks.timing import Row, agree, empty_cache, timed
from linmap_core.files import APP_ROOT
from linmap_core.study import open_study
from linmap_core.ui.page import pages_of

REPEATS = 3
_CHART = ".js-plotly-plot .main-svg .bars"
_ONE_CHART = """import plotly.graph_objects as go, streamlit as st
st.plotly_chart(go.Figure(go.Bar(y=[1, 2, 3])))
"""
# From a click to the end of the run that it starts, by the page's own clock.
_TIME = f"""async (link) => {{
  const app = document.querySelector('[data-testid="stApp"]');
  const ran = new Promise((done) => new MutationObserver(done).observe(app, {{
    attributeFilter: ["data-test-script-state"],
  }}));
  const start = performance.now();
  link.click();
  await ran;
  do await new Promise(requestAnimationFrame); while (!({IDLE})());
  return (performance.now() - start) / 1000;
}}"""


def first_chart() -> Row:
    """From the command to a drawn chart, in a browser with an empty cache."""

    def wait(browser: Browser, command: Sequence[object], folder: Path) -> float:
        with browser.new_context() as context:
            page, start = context.new_page(), time.perf_counter()
            with serving(command, folder) as address:
                page.goto(address)
                page.locator(_CHART).first.wait_for(timeout=90_000)
                return time.perf_counter() - start

    with empty_cache() as folder, chromium() as browser:
        (folder / "floor.py").write_text(_ONE_CHART, "utf-8")
        (folder / ".streamlit").symlink_to(APP_ROOT / ".streamlit")
        floor = [sys.executable, "-m", "streamlit", "run", "floor.py", "--server.port"]
        commands = [*LINMAP, "app", "--port"], floor
        times = np.min([[wait(browser, c, folder) for c in commands] for _ in range(REPEATS)], 0)
    work, peer = "From `linmap` to the first chart", "A Streamlit script of one Plotly chart"
    return Row(work, peer, times[0], times[1], "1.2× as long", "", is_floor=True)


def first_visits(path: Path = APP_ROOT / "data" / "studies" / "coref.linmap") -> Row:
    """Each page in turn on a fresh server, after a few seconds on Home."""

    def visit(page: Page, title: str) -> float:
        page.wait_for_timeout(2000)
        link = page.get_by_test_id("stPageLink-NavLink").filter(has_text=title).first
        return float(link.evaluate(_TIME))

    titles, runs = [page.title for page in pages_of(open_study(path))], []
    with empty_cache() as folder, chromium() as browser:
        for _ in range(REPEATS):
            command = [*LINMAP, "app", path, "--port"]
            with serving(command, folder) as address, browser.new_context() as context:
                (page := context.new_page()).goto(address)
                page.locator(_CHART).first.wait_for(timeout=90_000)
                page.wait_for_function(IDLE)
                runs.append([visit(page, title) for title in titles])
    times = dict(zip(titles, np.min(runs, axis=0), strict=True))
    floor = times.pop("Model pairs")
    slowest = max(times, key=times.__getitem__)
    work, each = f"The slowest first visit: {slowest}", (f"{n} {t:.2f} s" for n, t in times.items())
    return Row(work, "Model pairs", times[slowest], floor, "1.5× as long", ", ".join(each), True)


def small_run() -> Row:
    """The least of several runs, so the loops have been compiled once before."""
    with empty_cache() as folder:
        planted_mentions(folder, {"train": 768, "dev": 256, "test": 256}, {"a": 32, "b": 48})
        spaces = ["--vectors", "A=a.npy", "--vectors", "B=b.npy"]

        def run(*words: str) -> bytes:
            return subprocess.run(words, cwd=folder, check=True, capture_output=True).stdout

        command = [*LINMAP, "coref", "mentions.csv", *spaces, "--json"]
        imports = "import pandas, pyarrow, scipy.stats, sklearn.linear_model"
        printed, our_time = timed(lambda: run(*command), 2 * REPEATS)
        floor = timed(lambda: run(sys.executable, "-c", imports), 2 * REPEATS)[1]
        is_same = json.loads(run(*command)) == json.loads(printed)
    work, peer = (
        "`coref` on 1,280 mentions' vectors",
        "Importing pandas, Arrow, SciPy, scikit-learn",
    )
    agreement = agree(is_same, "a further run prints the same")
    return Row(work, peer, our_time, floor, "2× as long", agreement, is_floor=True)


def first_result() -> Row:
    """The README's first real command, beside the same on whole documents. Neither has a cache."""

    def run(*flags: str) -> tuple[float, dict[str, float]]:
        """Its CPU seconds, and each model's score on dev."""
        with empty_cache() as folder:
            command = [*LINMAP, "coref", "ecbplus", "--precision", "float32", *flags]
            before = os.times()
            subprocess.run(
                [*command, "--out", folder / "s.linmap"], check=True, capture_output=True
            )
            after, results = os.times(), open_study(folder / "s.linmap").results
        seconds = after.children_user - before.children_user
        seconds += after.children_system - before.children_system
        return seconds, {r.name: r.dev_score or 0.0 for r in results if r.kind == "native"}

    our_time, ours = run()
    peer_time, theirs = run("--context", "document", "--maps", "ridge")
    on_dev = ", ".join(f"{n} {100 * ours[n]:.1f} against {100 * theirs[n]:.1f}" for n in ours)
    return Row(
        "`linmap coref ecbplus` in float32, CPU time",
        "With `--context document --maps ridge`",
        our_time,
        peer_time,
        "3×",
        agree(all(ours[name] > theirs[name] - 0.005 for name in ours), f"on dev, {on_dev}"),
    )
