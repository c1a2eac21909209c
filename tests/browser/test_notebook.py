"""The widget in a real JupyterLab."""

import re
import sys
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

import linmap
from benchmarks.browser import serving
from tests.browser.dragging import line, pull

TOKEN = "only-for-this-test"
LAB = [
    *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
    f"--IdentityProvider.token={TOKEN}",
    "--ServerApp.port_retries=0",
    # These three would ask other hosts for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--port",
]
CELLS = [
    'import linmap\nstudy = linmap.open_study("demo-coref")\nstudy',
    "view = study.view()\nview",
    "clusters = linmap.predictions(study, view.result, view.threshold)\n"
    'print(view.result, view.threshold, clusters["cluster"].nunique(), sep=" | ")',
    'view.result, view.threshold = "MiniLM-L12", 0.5',
]


@pytest.fixture
def lab(browser, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "a.ipynb")
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: str(tmp_path / name) for name in places}
    settings = tmp_path / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (
        serving(LAB, tmp_path, **environment) as address,
        browser.new_context(viewport={"width": 1400, "height": 1000}) as context,
    ):
        page, requests, errors = context.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"{address}/lab/tree/a.ipynb?token={TOKEN}")
        page.get_by_text("| Idle").wait_for()
        yield page
        context.request.post(f"{address}/api/shutdown?token={TOKEN}")
    assert errors == []
    assert {urlsplit(url).netloc for url in requests} <= {"", urlsplit(address).netloc}


def run_cell(page, number):
    cell = page.locator(f'.jp-Cell[data-windowed-list-index="{number}"]')
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\[\d+]"), timeout=120_000)
    return cell.locator(".jp-OutputArea")


def test_the_next_cell_gets_the_clusters_at_the_dragged_line(lab):
    study = linmap.open_study("demo-coref")
    expect(run_cell(lab, 0)).to_contain_text(study.finding)
    view = run_cell(lab, 1).locator(".linked")
    expect(view.locator(".pair").first).to_be_visible()

    view.locator(".heat button").first.click()
    expect(view.locator(".lead")).to_contain_text("MiniLM-L6: ")
    expect(view.locator(".lane")).to_have_count(1)
    before = line(view)
    pull(view, -60)
    lab.mouse.up()
    dragged = line(view)
    assert dragged < before
    count = linmap.predictions(study, "MiniLM-L6", dragged)["cluster"].nunique()
    expect(run_cell(lab, 2)).to_contain_text(f"MiniLM-L6 | {dragged} | {count}")

    run_cell(lab, 3)
    expect(view.locator(".lead")).to_contain_text(re.compile(r"^MiniLM-L12: .* at 0\.500"))
