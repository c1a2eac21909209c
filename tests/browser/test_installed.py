"""linmap installed outside its checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_opens_the_demo_and_runs_it(source, tmp_path, serve, visit, tiny_bert):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT)
        wanted = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        wanted = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git repository")
    site, flags = tmp_path / "site", ["--no-deps", "--no-build-isolation", "--no-index"]
    run(sys.executable, "-m", "pip", "install", *flags, "--target", site, wanted)
    command, settings = site / "bin" / "linmap", {"PYTHONPATH": str(site)}
    outside = {"cwd": tmp_path, "env": os.environ | settings}
    where = run(sys.executable, "-c", "from linmap_core.files import *; print(APP_ROOT)", **outside)
    assert where.decode().startswith(str(site))
    found = json.loads(run(command, "coref", "demo", "--models", tiny_bert, "--json", **outside))
    assert found["results"][-1]["name"] == "tiny-bert"
    page = visit(serve(command=(command,), **settings)).open("thresholds")
    expect(page.locator("#threshold")).to_be_visible()
