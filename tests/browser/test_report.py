"""The offline report, opened from disk with the network off."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import linmap
from linmap_core.study.views import Sweeps
from tests.browser.dragging import line, pull, scores

TYPED = "</script><b>*as typed*</b> $x 𝄞"


@pytest.fixture
def report(visit, tmp_path):
    """`report(study)` writes a study's report and opens it."""
    tab = visit("")
    tab.page.context.set_offline(True)

    def opened(study, **options):
        linmap.export_html(study, tmp_path / "report.html", **options)
        tab.page.goto((tmp_path / "report.html").as_uri())
        expect(tab.page.locator(".lane path").first).to_be_attached()
        return tab.page

    yield opened
    assert tab.script_errors == []


@pytest.mark.parametrize("task", ["coref", "cognates", "change", "compare"])
def test_a_report_has_the_linked_view_and_fits_a_phone(report, task):
    study = linmap.open_study(f"demo-{task}")
    page = report(study)
    view = page.locator(".linked")
    if task != "compare":
        opening = line(view)
        threshold = pull(view, -25)
        label = view.locator("tr[data-space]").first.get_attribute("data-space")
        wanted = Sweeps.of(study).at(threshold).loc[label]
        for key, text in scores(view, label).items():
            assert text == study.metric(key).shown(wanted[key])
        page.mouse.up()
        page.wait_for_url("**t=*")
        expect(page.locator(".slider output")).to_contain_text(f"{threshold:g}")
        page.go_back()
        expect(view.locator("output")).to_contain_text(f"{opening:g}")
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_users_text_stays_text_and_a_mention_is_marked_after_a_rare_letter(report):
    study = linmap.open_study("demo-coref")
    items, shift = study.tables["items"], len(TYPED)
    items = items.assign(context=TYPED + items["context"], left=items["left"] + shift)
    tables = study.tables | {"items": items.assign(right=items["right"] + shift)}
    page = report(replace(study, title=TYPED, tables=tables))
    expect(page.locator("h1")).to_have_text(TYPED)
    expect(page.locator(".sentence").first).to_contain_text(TYPED)
    assert set(page.locator(".sentence mark").all_inner_texts()) <= set(items["label"])


def test_a_short_list_says_how_long_the_whole_is(report):
    study = linmap.open_study("demo-cognates")
    page = report(study)
    expect(page.locator(".result")).to_have_count(24)
    page.locator(".ranking").get_by_role("button", name=f"24 of {len(study.results)}").click()
    expect(page.locator(".result")).to_have_count(min(len(study.results), 74))
    count = page.locator(".breakdown .count").first.inner_text()
    rows = page.locator("#breakdown .rows tr").count() - 1
    expect(page.locator("#breakdown h3")).to_contain_text(f"the worst {rows} of {count}")
