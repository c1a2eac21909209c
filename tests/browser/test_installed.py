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


def install(wanted, site):
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *flags, "--target", site, wanted)
    outside = {"cwd": site.parent, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = run(sys.executable, "-c", "from linmap_core.files import *; print(APP_ROOT)", **outside)
    assert where.decode().startswith(str(site))
    return site / "bin" / "linmap", outside


def test_an_installed_wheel_opens_the_demo_and_runs_it(tmp_path, serve, visit, tiny_bert):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT)
    command, outside = install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    found = json.loads(run(command, "coref", "demo", "--models", tiny_bert, "--json", **outside))
    assert found["results"][-1]["name"] == "tiny-bert"
    page = visit(serve(command=(command,), PYTHONPATH=str(tmp_path / "site"))).open("thresholds")
    expect(page.locator("#threshold")).to_be_visible()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git repository")
def test_a_copy_from_a_git_url_has_the_pages_and_the_demo(tmp_path):
    command, outside = install(f"git+{ROOT.as_uri()}", tmp_path / "site")
    found = json.loads(run(command, "coref", "demo", "--models", "none", "--json", **outside))
    assert found["counts"]["mentions"] > 100
    bundle = tmp_path / "site" / "linmap_core" / "bundle"
    for part in ("app.py", "pages/thresholds.py", "data/studies/coref.linmap"):
        assert (bundle / part).is_file()
