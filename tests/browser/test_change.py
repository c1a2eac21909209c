"""The pages of a semantic change study, on the demo and on a study with gold and sentences."""

import re
from itertools import pairwise
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import linmap
from linmap_core.tasks.runs import run_task
from tests.browser.dragging import click_mark

DEMO = "demo-change"
ODD = "<b>*$x$*"


def click_label(page, label):
    """Click on the letters themselves, and return them."""
    label.scroll_into_view_if_needed()
    box, text = label.bounding_box(), label.text_content()
    click_mark(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return text


def expect_open(page, word):
    expect(page.get_by_role("heading", name=f"The evidence for “{word}”")).to_be_visible()
    assert parse_qs(urlparse(page.url).query)["word"] == [word]


def test_a_word_opens_by_its_label_or_by_typing_and_holds_in_the_address(dashboard):
    page = dashboard.open("semantic_change", study=DEMO, order="Most changed")
    expect(page.locator(".st-key-chart_ranked")).to_contain_text("shuffled periods")
    labels = page.locator(".st-key-chart_ranked .textpoint text")
    before = labels.all_text_contents()
    third = click_label(page, labels.nth(2))
    expect_open(dashboard.settle(), third)
    assert labels.all_text_contents() == before
    neighbour = click_label(page, page.locator(".st-key-chart_path .textpoint text").last)
    expect_open(dashboard.settle(), neighbour)
    page.go_back()
    expect_open(page, third)
    page.get_by_test_id("stSidebar").get_by_role("link", name="Alignment").click()
    dashboard.settle().get_by_role("link", name="Semantic change").click()
    expect_open(dashboard.settle(), third)
    for typed, answer in (("Power", "The evidence for “power”"), ("powr", "Try one of: power")):
        page.get_by_placeholder("Type any word").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    dashboard.settle()


def test_no_label_of_a_path_covers_another_on_a_phone(dashboard):
    dashboard.page.set_viewport_size({"width": 390, "height": 800})
    page = dashboard.open("semantic_change", study=DEMO, word="power")
    labels = page.locator(".st-key-chart_path .textpoint text")
    expect(labels.nth(8)).to_be_attached()
    boxes = labels.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
    boxes.sort(key=lambda box: box["top"])
    assert all(upper["bottom"] <= lower["top"] + 1 for upper, lower in pairwise(boxes))
    assert all(0 <= box["left"] < box["right"] <= 390 for box in boxes)


def test_alignment_compares_options_and_leads_to_a_word_in_the_same_periods(dashboard):
    page = dashboard.open("alignment", study=DEMO, alignment_view="Compare options")
    for option in ("cca", "50", "none", "stable"):
        expect(page.locator(".st-key-chart_options")).to_contain_text(option)
    page.get_by_role("radio", name="Before and after").click()
    expect(page.get_by_text("After the map")).to_be_visible()
    dashboard.settle()
    dashboard.select("Periods and map", "1790-1869 → 1870-1932 (cca)")
    expect_open(
        page, click_label(page, page.locator(".st-key-chart_alignment .textpoint text").first)
    )
    assert parse_qs(urlparse(page.url).query)["result"] == ["1790-1869 → 1870-1932 (cca)"]


def test_the_shared_pages_take_periods_as_spaces(dashboard):
    page = dashboard.open("model_pairs", study=DEMO)
    expect(page.locator(".heat")).to_contain_text("1870-1932")
    expect(page.locator(".stage")).to_contain_text("shuffled periods")
    page = dashboard.open("thresholds", study=DEMO, t=-1)
    expect(page.get_by_role("heading", name="0 words flagged")).to_be_visible()


def test_with_nothing_selected_the_slider_flags_the_words_of_the_finding(dashboard):
    count = re.search(r"([\d,]+) of [\d,]+ words moved", linmap.open_study(DEMO).finding)[1]
    page = dashboard.open("thresholds", study=DEMO)
    expect(page.get_by_role("heading", name=f"{count} words flagged")).to_be_visible()


def test_the_words_that_home_names_lead_the_chart_and_the_report_and_can_be_found(
    dashboard, tmp_path
):
    page = dashboard.open(study=DEMO, home="As a table")
    answer = page.get_by_role("heading", name="in Top-1 retrieval").inner_text()
    top1 = re.search(r"scores ([\d.]+%?) in", answer)[1]
    expect(page.locator(".st-key-chart_survival .y2tick").first).to_contain_text(top1)
    leaders = re.search(r"led by (.*?)\.", page.get_by_text("led by").inner_text())[1].split(", ")
    page.get_by_role("link", name="1. Semantic change").click()
    expect(page.locator(".st-key-chart_ranked .textpoint text")).to_contain_text(leaders)
    assert page.locator(".st-key-chart_ranked .textpoint text").all_text_contents()[:3] == leaders
    page = dashboard.open("projections", study=DEMO, search=leaders[0])
    expect(page.get_by_text(f"1 item with {leaders[0]}")).to_be_visible()
    expect(page.locator(".st-key-chart_projection_0")).to_contain_text(leaders[0])
    linmap.export_html(linmap.open_study(DEMO), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    listing = page.locator("#ranked-words")
    assert listing.locator("td:nth-child(2)").all_inner_texts()[:3] == leaders


@pytest.fixture
def judged_study(tmp_path, tiny_bert):
    rows = ["lemma\tgrouping\tcontext\tindexes_target_token"]
    for place, word in enumerate([ODD, "bb", "cc", "dd", "gone"]):
        for period in ("old",) if word == "gone" else ("old", "recent"):
            filler = "z" * place if period == "recent" else ""
            rows += [f"{word}\t{period}\t{word} <i>{n}{filler}\t0:{len(word)}" for n in range(4)]
    (tmp_path / "uses.tsv").write_text("\n".join(rows))
    (tmp_path / "gold.tsv").write_text(f"{ODD}\t1\nbb\t2\ncc\t3\ndd\t4\ngone\t5\n")
    gold = {"gold": tmp_path / "gold.tsv", "gold_measures": "change"}
    run_task("change", tmp_path / "uses.tsv", models=[tiny_bert], **gold).save(
        tmp_path / "judged.linmap"
    )
    return tmp_path / "judged.linmap"


def test_gold_sentences_and_missing_words_show_as_typed(serve, visit, judged_study):
    page = visit(serve(judged_study)).open("semantic_change", words_view="Gold", word=ODD)
    expect(page.get_by_text("on 4 of 5 words")).to_be_visible()
    expect(page.locator("mark").first).to_have_text(ODD)
    expect(page.get_by_text(f"{ODD} <i>0").first).to_be_attached()
    expect(page.get_by_role("heading", name="Targets with no score")).to_be_visible()
