"""The docs' examples run, their commands parse, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import typer

from docs import make_reference
from linmap_core.cli import application
from linmap_core.encoders import ALIASES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def tiny_models(tiny_bert, tiny_wide_bert, tiny_gpt2, monkeypatch):
    """Tiny models stand in for those that the docs name."""
    folders = {"minilm-l6": tiny_bert, "minilm-l12": tiny_gpt2}
    folders |= {"mpnet": tiny_gpt2, "bert-base": tiny_wide_bert}
    for alias, folder in folders.items():
        monkeypatch.setitem(ALIASES, alias, (ALIASES[alias][0], folder))


@pytest.mark.slow
def test_the_tutorial_runs_and_holds_its_output(tiny_models, tmp_path, monkeypatch):
    cells = nbformat.read(ROOT / "docs" / "tutorial.ipynb", 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    for folder in ("docs", "data/demo"):
        (tmp_path / folder).mkdir(parents=True)
    # Two topics of each split keep this quick.
    mentions = pd.read_csv(ROOT / "data" / "demo" / "mentions.csv")
    topics = mentions.drop_duplicates("topic").groupby("split").head(2)["topic"]
    mentions[mentions["topic"].isin(topics)].to_csv(
        tmp_path / "data/demo/mentions.csv", index=False
    )
    monkeypatch.chdir(tmp_path / "docs")
    exec("\n".join(cell.source for cell in code), {})
    assert {file.name for file in Path.cwd().iterdir()} == {"cosines.pdf", "news.linmap"}
    assert {output.output_type for cell in code for output in cell.outputs} == {"execute_result"}
    for link in re.findall(r"\]\(([^)#]*)", "".join(cell.source for cell in cells)):
        assert (ROOT / "docs" / link).exists(), link


@pytest.mark.slow
def test_the_python_examples_run(tiny_models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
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
