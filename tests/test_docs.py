"""The docs' examples run, their commands parse, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from docs import make_reference
from linmap_core.cli import application
from linmap_core.encoders import ALIASES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
def test_the_python_examples_run(tiny_bert, tiny_wide_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(ALIASES, "minilm-l6", ("MiniLM-L6", tiny_bert))
    monkeypatch.setitem(ALIASES, "mpnet", ("MPNet", tiny_wide_bert))
    exec("\n".join(blocks(ROOT / "docs" / "python.md", "python")), {})
    assert {"comparison.linmap", "kde.pdf", "report.html"} <= {f.name for f in tmp_path.iterdir()}


def test_the_reference_is_current_and_explains_everything():
    page = make_reference.PAGE.read_text("utf-8")
    assert page == make_reference.reference(), "Run: make reference"
    assert re.findall(r"(?m)^.*(?:`: |\|  \||^None)$", page) == []


def test_every_command_parses():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    commands = [words[1:] for words in lines if words[:1] == ["linmap"] and words[1:]]
    assert len(commands) > 20
    for name, *arguments in commands:
        typer.main.get_command(application(name)).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
