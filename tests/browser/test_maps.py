import re

import pytest
from playwright.sync_api import expect

from linmap_core.diagnostics.curves import lambda_path
from linmap_core.diagnostics.pair import pair_of, space_pairs
from linmap_core.files import DEMO_STUDIES
from linmap_core.maps import load_map
from linmap_core.study import open_study

SECTIONS = {
    "Methods": "Is linear enough?",
    "λ": "effective dimensions",
    "Learning curve": "pairs, held-out R² is",
    "Geometry": "from a rotation",
    "Worst and best": "Neighbours of",
    "Layers": "matches layer",
}


@pytest.fixture(scope="module")
def study():
    return open_study(DEMO_STUDIES / "compare.linmap")


def test_every_section_draws_and_lives_in_the_link(dashboard):
    page = dashboard.open("maps", study="demo-compare")
    for section, text in SECTIONS.items():
        page.get_by_text(section, exact=True).first.click()
        expect(page.get_by_text(text).first).to_be_visible()
        dashboard.settle()
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
    assert "section=Layers" in page.url


def test_the_first_section_has_the_studys_top_1_and_gives_its_map(dashboard, study, tmp_path):
    page, leader = dashboard.open("maps", study="demo-compare"), study.leader("mapped")
    expect(page.get_by_text("Is linear enough?").locator("..")).to_contain_text(
        re.compile(rf"Top-1: {leader.scores['top1']:.3f} with {leader.method}.*mlp gains", re.S)
    )
    page.get_by_role("button", name="Take the map away").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=leader.name, exact=True).click()
    download.value.save_as(tmp_path / "map")
    mapped = load_map(tmp_path / "map").transform(study.embeddings[leader.source])
    assert mapped == pytest.approx(study.vectors(leader.name), abs=1e-3)


def test_the_pair_follows_the_selection(dashboard, study):
    source, target = space_pairs(study)[1]
    spaces = dashboard.page.get_by_role("combobox", name="Spaces")
    page = dashboard.open(
        "maps", study="demo-compare", section="Geometry", source=source, target=target
    )
    expect(spaces).to_have_value(f"{source} → {target}")
    spaces.click()
    page.get_by_role("option", name=f"{target} → {source}").click()
    dashboard.settle()
    expect(spaces).to_have_value(f"{target} → {source}")
    expect(page.get_by_text(SECTIONS["Geometry"])).to_be_visible()
    assert f"result={target}" in page.get_by_role("link", name="Projections").get_attribute("href")


@pytest.mark.parametrize("task", ["coref", "cognates", "change"])
def test_a_study_of_any_task_leads_with_its_own_score(dashboard, task):
    page = dashboard.open("maps", study=f"demo-{task}")
    expect(page.get_by_text("By the study's")).to_be_visible()
    page.get_by_text("Layers", exact=True).click()
    expect(page.get_by_test_id("stCode")).to_contain_text("--layers")


def test_the_lambda_readout_follows_a_drag_and_agrees_with_python(dashboard, study):
    source, target = space_pairs(study)[0]
    page = dashboard.open("maps", study="demo-compare", section="λ")
    readout = page.locator(".annotation-text").first
    tuned = study.result(f"{source} → {target}").scores["r2"]
    expect(readout).to_contain_text(f"held-out R² {tuned:.3f}")
    grip = page.locator(".slider-grip-rect").bounding_box()
    x, y = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 150, y, steps=3)
    expect(readout).not_to_contain_text(f"held-out R² {tuned:.3f}")
    shown = re.match(r"λ = (\S+): held-out R² (\S+),", readout.text_content())
    page.mouse.up()
    path = lambda_path(pair_of(study, source, target))
    row = path.iloc[(path["lambda"] - float(shown[1])).abs().argmin()]
    assert float(shown[2]) == pytest.approx(row["held_out"], abs=1e-3)


def test_a_click_picks_an_item_and_the_points_travel_to_their_targets(dashboard):
    page = dashboard.open("maps", study="demo-compare", section="Worst and best")
    before = page.get_by_text("Neighbours of").inner_text()
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + 300, box["y"] + 125, delay=80)
    expect(page.get_by_text("Neighbours of")).not_to_have_text(before)
    dashboard.settle()
    assert re.search(r"\bitem=\d", page.url)
    arrived = """() => {
      const [, target, mapped] = document.querySelector('.js-plotly-plot').data;
      return mapped.x.every((x, i) => x === target.x[i]);
    }"""
    assert not page.evaluate(arrived)
    page.locator(".updatemenu-button").first.click()
    page.wait_for_function(arrived)
