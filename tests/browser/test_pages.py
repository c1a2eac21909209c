"""What holds for every page and every visitor."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import linmap
from linmap_core.files import DEMO_STUDIES
from linmap_core.tasks.registry import TASKS
from linmap_core.ui.page import pages_of
from tests.browser.dragging import centre, click_mark
from tests.browser.reading import downloaded, go_to, parameters


@pytest.mark.parametrize("task", TASKS)
def test_every_page_of_a_demo_draws_from_the_sidebar(dashboard, task):
    page = dashboard.open(study=f"demo-{task}")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    for title in [other.title for other in pages_of(linmap.open_study(f"demo-{task}"))]:
        assert go_to(dashboard, title).get_by_test_id("stAlertContentError").all_inner_texts() == []
        drawn = page.locator(".js-plotly-plot, .plots, .stDataFrame, article, table")
        expect(drawn.first).to_be_visible()


def test_the_sidebar_switches_the_study(dashboard):
    page = dashboard.open(study="demo-coref")
    dashboard.select("Study", "Demo: Assamese–Bengali cognates")
    expect(page.get_by_role("link", name="Try a pair")).to_be_visible()
    assert "study=demo-cognates" in page.url
    page.go_back()
    expect(page.get_by_role("link", name="Reader").first).to_be_visible()


@pytest.mark.parametrize("projection", ["PCA", "UMAP"])
def test_a_click_on_a_point_selects_it_and_marks_it_in_every_panel(dashboard, projection):
    page = dashboard.open("projections", study="demo-coref", projection=projection)
    click_mark(page, *centre(page.locator(".scatterlayer .point").last))
    page.wait_for_url("**item=*")
    item = linmap.open_study("demo-coref").tables["items"].iloc[int(parameters(page)["item"])]
    assert parameters(page)["cluster"] == item["cluster"]
    labels = dashboard.settle().locator(".annotation-text").get_by_text(item["label"], exact=True)
    expect(labels).to_have_count(3)


def test_one_mention_is_followed_through_four_pages_and_back(dashboard):
    page = dashboard.open("model_pairs", study="demo-coref")
    mention = page.locator(".list a").first
    label, seen = mention.inner_text(), [page.url]
    mention.click()
    expect(page.locator("h1")).to_have_text("Reader")
    expect(page.locator("article .mention.picked").first).to_be_visible()
    assert "".join(page.locator("article .mention.picked").all_inner_texts()) == label
    item = parameters(page)["item"]
    seen.append(page.url)
    expect(go_to(dashboard, "Projections").locator(".annotation-text").last).to_have_text(label)
    seen.append(page.url)
    go_to(dashboard, "Maps").get_by_text("Worst and best").click()
    expect(page.get_by_text("Neighbours of")).to_contain_text(label)
    assert parameters(page)["item"] == item

    dashboard.settle().go_back()
    expect(page.get_by_text("Is linear enough?")).to_be_visible()
    for title, url in zip(("Projections", "Reader", "Model pairs"), seen[::-1], strict=True):
        dashboard.settle().go_back()
        expect(page.locator("h1")).to_have_text(title)
        assert dashboard.settle().url == url


def test_a_page_keeps_its_choices_while_the_visitor_is_on_another(dashboard):
    dashboard.open("model_pairs", study="demo-compare", view="Examples")
    assert "view" not in parameters(go_to(dashboard, "Projections"))
    expect(go_to(dashboard, "Model pairs").get_by_text("Type of pair")).to_be_visible()


@pytest.mark.parametrize("task", [name for name, task in TASKS.items() if task.predictions])
def test_each_page_exports_the_result_that_it_shows(dashboard, task):
    study, page = linmap.open_study(f"demo-{task}"), dashboard.open(study=f"demo-{task}")
    for title in [other.title for other in pages_of(study)]:
        boxes = go_to(dashboard, title).locator(".st-key-selected_result input, .lead b")
        if not boxes.count():
            continue
        shown = boxes.first.evaluate("node => node.value ?? node.textContent.slice(0, -2)")
        page.get_by_role("button", name="Export").click()
        table = downloaded(page.get_by_role("button", name=".csv"))
        page.keyboard.press("Escape")
        assert set(table["result"]) == {shown}, title
        assert shown.split()[0] in table.attrs["name"]


def test_a_table_downloads_as_it_is_shown_and_with_the_paper_protocols_label(serve, visit):
    tab = visit(serve(Path(__file__).parents[1] / "release" / "coref-paper.linmap"))
    page = tab.open(home="As a table")
    table = downloaded(page.get_by_role("button", name="CSV"))
    column = page.locator("[role=gridcell][aria-colindex='3']")
    expect(column.first).to_be_attached()
    cells = column.all_text_contents()
    assert [*map(float, cells)] == table.iloc[: len(cells), 2].tolist()
    assert set(table["caveat"]) == {"Not held out: paper protocol"}


def test_a_search_finds_a_word_however_it_is_typed_and_a_click_narrows_the_hits(dashboard):
    for query in ("bone", "হা\u09dc"):
        page = dashboard.open("projections", study="demo-cognates", search=query)
        expect(page.get_by_text("2 items with")).to_be_visible()
    grid = page.get_by_test_id("stDataFrame")
    grid.click(position={"x": 200, "y": 85}, delay=80)
    page.wait_for_url("**item=*")
    labels = linmap.open_study("demo-cognates").tables["items"].query("gloss == 'bone'")
    assert int(parameters(page)["item"]) == labels.index[1]


def test_a_lasso_lists_what_it_holds_and_a_search_finds_its_word(dashboard):
    page = dashboard.open("projections", study="demo-coref")
    items = linmap.open_study("demo-coref").tables["items"].query("scored")
    box = page.locator(".js-plotly-plot .nsewdrag").first.bounding_box()
    left, top = box["x"] + 1, box["y"] + 1
    right, bottom = left + box["width"] - 2, top + box["height"] - 2
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom), (left, top + 9)):
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    expect(page.get_by_text(f"{len(items)} items in the lasso")).to_be_visible()

    word = items["label"].mode()[0]
    labels = linmap.open_study("demo-coref").tables["items"]["label"]
    dashboard.open("projections", study="demo-coref", search=word.upper())
    count = (labels.str.lower() == word.lower()).sum()
    expect(page.get_by_text(f"{count} items with {word.upper()}")).to_be_visible()


def test_read_only_visitors_each_keep_their_own_view(serve, visit):
    address = serve(DEMO_STUDIES / "coref.linmap", "--read-only")
    tabs, values = [visit(address) for _ in range(3)], [f"0.{60 + n}1" for n in range(3)]
    for tab, value in zip(tabs, values, strict=True):
        tab.open("thresholds", t=value)
    for tab in tabs:
        tab.page.locator("#threshold").press("ArrowRight")
    for tab, value in zip(tabs, values, strict=True):
        expect(tab.page.get_by_text(f"Every result at {value[:-1]}2")).to_be_visible()
        assert tab.settle().locator("#threshold").input_value() == f"{value[:-1]}2"
    page = tabs[0].open("new_study")
    expect(page.get_by_text("This server is read-only")).to_be_visible()
    assert page.get_by_role("button", name="Run").count() == 0
