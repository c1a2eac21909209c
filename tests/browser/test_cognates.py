"""The pages of a cognate study, on the demo."""

from playwright.sync_api import expect

DEMO = "demo-cognates"


def click(page, selector, number):
    mark = page.locator(selector).nth(number)
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(200)
    page.mouse.down()
    page.mouse.up()


def test_a_point_shows_its_weights_and_leads_to_its_mistakes(dashboard):
    page = dashboard.open("ablations", study=DEMO)
    expect(page.locator(".st-key-chart_ablations")).to_contain_text("all-positive")
    click(page, ".st-key-chart_ablations .scatterlayer .point", 0)
    link = page.get_by_role("link", name="The pairs that ped gets wrong")
    expect(link).to_be_visible()
    expect(page.locator(".st-key-chart_weights .ytick")).to_have_count(6)
    link.click()
    expect(page.get_by_text("Going from ed to ped fixes")).to_be_visible()
    dashboard.settle()
    click(page, ".st-key-chart_mistakes .barlayer .point", 3)
    page.wait_for_url("**fooled=cognate*")
    dashboard.settle()
    missed = int(page.locator(".st-key-chart_mistakes .bartext").nth(3).text_content())
    listed = page.get_by_text("pairs. p: probability").text_content()
    assert int(listed.split()[0]) >= missed > 0


def test_typed_words_get_their_ipa_and_a_verdict_and_stay_text(dashboard):
    page = dashboard.open("try_a_pair", study=DEMO, word_a="সাতটা", word_b="সাতটা")
    expect(page.get_by_role("heading", name="Likely cognates", exact=True)).to_be_visible()
    expect(page.locator(".sounds .sound").first).to_contain_text("xat")
    for typed, answer in (("জানালা", "Not likely cognates"), ("<b>*x*", "'<b>*x*' cannot be read")):
        page.get_by_label("Bengali word").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    dashboard.settle()
