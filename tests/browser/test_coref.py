"""Errors, changes and the reader on the demo, against counts made here from the study's vectors."""

import re
from collections import Counter
from itertools import combinations

import pytest
from playwright.sync_api import expect
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import cosine_similarity

from linmap_core.study import open_study
from linmap_core.study.library import find_study
from linmap_core.tasks.coref.views import Documents, scored_mentions
from tests.browser.dragging import click_mark

DEMO = "demo-coref"
THRESHOLD = 0.7


@pytest.fixture(scope="module")
def study():
    return open_study(find_study(DEMO))


@pytest.fixture(scope="module")
def mapped(study):
    return next(result for result in study.results if result.mode == "mixed" and not result.variant)


@pytest.fixture(scope="module")
def place(mapped):
    return {"study": DEMO, "result": mapped.name, "t": THRESHOLD}


def clusters(study, space):
    vectors = study.vectors(space, scored_mentions(study).index)
    return connected_components(cosine_similarity(vectors) > THRESHOLD)[1]


def pairs(labels):
    return {(a, b) for a, b in combinations(range(len(labels)), 2) if labels[a] == labels[b]}


def click_row(dashboard, chart, number):
    """Click far from the coloured bar, at the end of its row. Gives the row's count."""
    label = dashboard.page.locator(f".st-key-chart_{chart} .bartext").nth(number)
    count = int(label.text_content().split(":")[1].replace(",", ""))
    row = label.locator("xpath=ancestor::*[contains(@class, 'barlayer')]").bounding_box()
    click_mark(dashboard.page, row["x"] + row["width"] - 5, label.bounding_box()["y"] + 2)
    dashboard.settle()
    return count


def test_a_bar_of_errors_lists_its_links_each_time_it_is_clicked(dashboard, study, mapped, place):
    gold = scored_mentions(study)["cluster"].tolist()
    missed = len(set(zip(gold, clusters(study, mapped.name), strict=True))) - len(set(gold))
    page = dashboard.open("errors", **place)
    expect(page.get_by_text(f"and misses {missed}.")).to_be_visible()
    for _ in range(2):
        count = click_row(dashboard, "errors_0", 0)
        expect(page.get_by_role("columnheader", name="Score")).to_be_visible()
        expect(page.get_by_text(f"{count:,} in all.")).to_be_visible()
        dashboard.select("Show", "Fused gold clusters")
        expect(page.get_by_role("columnheader", name="Gold clusters that it fused")).to_be_visible()


def test_the_changes_are_those_of_all_pairs(dashboard, study, mapped, place):
    gold = pairs(scored_mentions(study)["cluster"].tolist())
    after, expected = pairs(clusters(study, mapped.name)), []
    for before in (pairs(clusters(study, space)) for space in (mapped.source, mapped.target)):
        joined, parted = after - before, before - after
        expected += map(len, (joined - gold, parted & gold, parted - gold, joined & gold))
    page = dashboard.open("changes", **place)
    labels = page.locator(".st-key-chart_changes .bartext")
    expect(labels).to_have_count(8)
    assert [int(t.split(":")[1].replace(",", "")) for t in labels.all_text_contents()] == expected
    count = click_row(dashboard, "changes", 4 + expected[4:].index(max(expected[4:])))
    expect(page.get_by_text(f"{count:,} in all.")).to_be_visible()
    assert "against+the+target" in page.url


def test_the_reader_shows_a_cluster_that_then_holds_on_other_pages(dashboard, study, mapped, place):
    items, texts = scored_mentions(study), Documents.of(study).texts
    items = items.assign(predicted=clusters(study, mapped.name))
    page = dashboard.open("errors", **place)
    page.locator(".mentions mark").first.click()
    page.wait_for_url("**/reader?*item=*")
    dashboard.settle()
    clicked = items.loc[int(page.url.split("item=")[1].split("&")[0])]
    own = items[items["doc_id"] == clicked["doc_id"]].sort_values("start")
    assert page.locator("article .mention").all_text_contents() == own["label"].tolist()
    sizes = Counter(items["predicted"])
    expect(page.locator("article .mention.alone")).to_have_count(
        sum(sizes[label] == 1 for label in own["predicted"])
    )
    expect(page.locator("article .mention.picked.false")).to_have_text(clicked["label"])
    expect(page.get_by_text(f"{sizes[clicked['predicted']]} mentions,")).to_be_visible()

    doc_id, text = list(texts.items())[-1]
    page.get_by_placeholder("Search every sentence").fill(text[:40].upper())
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sentences that hold it: 1")).to_be_visible()
    page.locator(".st-key-hits mark").click()
    expect(page.locator("article .found.picked").first).to_be_visible()
    expect(page.get_by_role("combobox", name="Document")).to_have_value(doc_id)
    expect(page.locator(".st-key-hits mark.picked")).to_have_count(1)
    dashboard.settle()
    page.go_back()
    expect(page.locator("article .mention.picked")).to_have_text(clicked["label"])
    dashboard.settle()

    page.get_by_role("link", name="Errors").click()
    expect(page.get_by_text("at this cluster's mentions")).to_be_visible()
    page.get_by_role("button", name="Predicted cluster").click()
    expect(page.get_by_text("at this cluster's mentions")).to_have_count(0)

    page.go_back()
    held = f"{mapped.name} at {THRESHOLD} (picked on test)"
    expect(page.get_by_text("at this cluster's mentions")).to_contain_text(held)
    page.go_back()
    expect(page.get_by_text("mentions to others")).to_contain_text(held)
    expect(page.get_by_role("combobox", name="Document")).to_have_value(clicked["doc_id"])
    expect(page.locator("article .mention.picked")).to_have_text(clicked["label"])


def test_back_from_a_mention_returns_to_the_same_page_of_the_list(dashboard, place):
    page = dashboard.open("errors", **place | {"t": 0.5}, page=2)
    listed = page.locator(".mentions mark").all_text_contents()
    page.locator(".mentions mark").first.click()
    expect(page.locator("article .mention.picked").first).to_be_visible()
    dashboard.settle()
    page.go_back()
    expect(page.get_by_role("columnheader", name="Gold clusters that it fused")).to_be_visible()
    dashboard.settle()
    assert "page=2" in page.url
    assert page.locator(".mentions mark").all_text_contents() == listed


def test_the_thesis_table_has_its_own_heading_and_the_download_is_what_is_shown(
    dashboard, study, mapped, place
):
    page = dashboard.open("thresholds", **place, at="The thesis's three")
    expect(page.get_by_role("heading", name="Every result at 0.6, 0.75 and 0.95")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Clusters as CoNLL").click()
    numbers = set(re.findall(r"\t.*\((\d+)", download.value.path().read_text("utf-8")))
    assert len(numbers) == len(set(clusters(study, mapped.name)))
