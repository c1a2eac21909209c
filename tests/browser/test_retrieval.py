"""From the advice to its map, to one query's hits, and to the old model's cut-off."""

import numpy as np
import pytest
from playwright.sync_api import expect

import linmap
from linmap_core.tasks.retrieval.views import query_table, ways


@pytest.fixture(scope="module")
def study():
    return linmap.open_study("demo-retrieval")


def test_the_migration_page_offers_the_map_that_it_advises(dashboard, study):
    other = list(ways(study))[-1]
    page = dashboard.open("migration", study="demo-retrieval", result=other)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the advised map").click()
    offered = linmap.load_map(download.value.path())
    assert offered.verdict_ == study.finding
    advised = study.map(study.summary()["advice"]["map"])
    np.testing.assert_allclose(offered.weights_, advised.weights_, atol=1e-5)


def test_the_ticked_query_is_the_one_shown_after_any_change(dashboard, study):
    queries = query_table(study, study.primary.name)
    worst = queries["Query"][(queries["Mapped"] - queries["New"]).sort_values(kind="stable").index]

    page = dashboard.open(study="demo-retrieval")
    expect(page.get_by_text(study.finding[:30])).to_be_visible()
    page.get_by_role("link", name="2. Hits").click()
    shown = page.locator(".stMain h3")
    expect(shown).to_contain_text(worst.iloc[0])
    expect(page.locator(".hits li")).to_have_count(30)
    dashboard.settle().locator(".stDataFrame .dvn-scroller").click(position={"x": 16, "y": 88})
    expect(shown).to_contain_text(worst.iloc[1])

    dashboard.settle()
    dashboard.select("Order", "Best against the old model")
    dashboard.select("Map", list(ways(study))[-1])
    page.reload()
    expect(shown).to_contain_text(worst.iloc[1])
    expect(page.get_by_text("Against E5-small, the map's")).to_be_visible()


def test_the_old_cut_off_follows_the_line(dashboard):
    page = dashboard.open("thresholds", study="demo-retrieval", t="0.85")
    expect(page.get_by_text("A cut-off of 0.85 gives")).to_be_visible()
    page.locator("#threshold").press("ArrowRight")
    expect(page.get_by_text("A cut-off of 0.851 gives")).to_be_visible()
