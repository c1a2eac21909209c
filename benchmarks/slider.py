"""One step of the linked view's line, beside a rerun with `st.slider`."""

import sys
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import IDLE, LINMAP, chromium, serving
from benchmarks.planted import ecbplus_study
from benchmarks.timing import Row, agree, empty_cache, timed
from linmap_core.study.views import Sweeps

# Each step in seconds, from the pointer's move until its frame is styled, laid out and painted.
_DRAG = """async (plots, start) => {
  const times = [];
  for (let step = 1; step <= 60; step++) {
    await new Promise(requestAnimationFrame);
    const [before, channel] = [performance.now(), new MessageChannel()];
    plots.dispatchEvent(new PointerEvent("pointermove", { clientX: start - 2 * step }));
    await new Promise((painted) => {
      channel.port1.onmessage = painted;
      channel.port2.postMessage(0);
    });
    times.push((performance.now() - before) / 1000);
  }
  return times;
}"""


def step() -> Row:
    study = ecbplus_study()
    with empty_cache() as folder, chromium() as browser:
        path, page = folder / "study.linmap", browser.new_page()
        study.save(path)
        sent: list[object] = []
        page.on("websocket", lambda link: link.on("framesent", lambda frame: sent.append(frame)))
        page.on("request", lambda request: sent.append(request))
        with serving([*LINMAP, "app", path, "--port"], folder) as address:
            page.goto(f"{address}/model_pairs?source=A&target=B")
            page.locator(".pair").first.wait_for(timeout=90_000)
            page.wait_for_function(IDLE)
            page.wait_for_timeout(2000)
            sent.clear()
            our_time, requests = median(drag_times(page)), len(sent)
            shown = float(page.locator("tr.leads td[data-key=conll_f1]").inner_text())
            name = page.locator("tr.leads").get_attribute("data-space")
            wanted = Sweeps.of(study).at(float(page.locator(".line output").inner_text()))
        gap = abs(100 * wanted["conll_f1"][name] - shown)
        peer = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            Path(__file__).with_name("slider_peer.py"),
        ]
        peer += ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
        with serving([*peer, "--server.port"], folder, STUDY=str(path)) as address:
            page.goto(address)
            page.get_by_text("At 0.400").wait_for(timeout=90_000)
            peer_time = median(timed(partial(_rerun, page, n))[1] for n in range(401, 408))
    return Row(
        "A step of the dragged line, on ECB+",
        "A rerun with `st.slider`",
        our_time,
        peer_time,
        "0.016 s",
        agree(gap < 0.051 and not requests, f"Python's scores, {requests} requests"),
    )


def drag_times(page: Page) -> list[float]:
    """Take the line, and move it to the left in 60 steps."""
    handle = page.locator(".linked output")
    handle.hover(force=True)
    page.mouse.down()
    start = handle.evaluate("node => node.parentNode.getBoundingClientRect().left")
    return list(page.locator(".linked .plots").evaluate(_DRAG, start))


def _rerun(page: Page, thousandths: int) -> None:
    page.get_by_role("slider").press("ArrowRight")
    page.wait_for_function(f"document.body.textContent.includes('At 0.{thousandths}')")
