"""The pages of a cognate study, on the demo."""

import re

import pandas as pd
from playwright.sync_api import expect

import linmap
from linmap_core.tasks.cognates.plots import ablation_rows
from linmap_core.tasks.cognates.views import Ablations
from tests.browser.dragging import click_mark

DEMO = "demo-cognates"


def click(dashboard, selector, number):
    page = dashboard.page
    mark = page.locator(selector).nth(number)
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    click_mark(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def clicked_bar_lists_its_pairs(dashboard, chart, number, address):
    """The bars come in threes: the whole row, its label and its count."""
    page, rows = dashboard.page, f".st-key-chart_{chart} .barlayer .trace:first-child .point"
    label = page.locator(f".st-key-chart_{chart} .bartext").nth(number).text_content()
    click(dashboard, rows, number)
    page.wait_for_url(re.compile(address))
    expect(page.get_by_text(re.compile(f"^{label.split()[-1]} pairs?, with each"))).to_be_visible()


def test_a_point_shows_its_weights_and_leads_to_its_mistakes(dashboard):
    page = dashboard.open("ablations", study=DEMO)
    expect(page.get_by_text("The folds chose")).to_be_visible()
    expect(page.get_by_role("link", name="The pairs that chosen in the folds gets")).to_be_visible()
    rows = ablation_rows(Ablations.of(linmap.open_study(DEMO)), "all")
    drawn = [row.name for row in sorted(rows, key=lambda row: row.kind != "baseline")]
    click(dashboard, ".st-key-chart_ablations .scatterlayer .point", drawn.index("ped (logistic)"))
    link = page.get_by_role("link", name="The pairs that ped (logistic) gets wrong")
    expect(link).to_be_visible()
    expect(page.locator(".st-key-chart_weights .ytick")).to_have_count(6)
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.get_by_text("Going from ed (logistic) to ped (logistic) fixes")).to_be_visible()
    dashboard.select("To", "chosen in the folds")
    expect(page.get_by_text("to chosen in the folds fixes")).to_be_visible()
    clicked_bar_lists_its_pairs(dashboard, "mistakes", 0, "fooled=cognate")
    dashboard.settle()
    clicked_bar_lists_its_pairs(dashboard, "mistakes", 6, "fooled=hard")


def test_what_the_map_changed_lists_the_pairs_of_a_bar(dashboard):
    page = dashboard.open("changes", study=DEMO)
    expect(page.get_by_text("Against the native source, the map broke")).to_be_visible()
    clicked_bar_lists_its_pairs(dashboard, "changes", 5, "change=Broke.*missed.*target")


def test_typed_words_get_their_ipa_and_a_verdict_and_stay_text(dashboard):
    page = dashboard.open("try_a_pair", study=DEMO, word_a="হাত", word_b="হাত")
    expect(page.get_by_role("heading", name="Likely cognates", exact=True)).to_be_visible()
    expect(page.locator(".sounds .sound").first).to_contain_text("ɦat")
    verdict = page.get_by_text("Probability 0.").text_content()

    def enter(label, typed):
        page.get_by_label(label).first.fill(typed)
        page.keyboard.press("Enter")
        dashboard.settle()

    enter("Assamese word", "ɦāt")
    expect(page.get_by_text("Write it in the script of")).to_be_visible()
    enter("Assamese word", "hat")
    enter("Its IPA", "ɦat")
    expect(page.get_by_text("read as the study's Assamese word with these sounds")).to_be_visible()
    expect(page.get_by_text("Probability 0.")).to_have_text(verdict)
    for typed, answer in (("জানালা", "Not likely cognates"), ("<b>*x*", "'<b>*x*' cannot be read")):
        enter("Bengali word", typed)
        expect(page.get_by_text(answer)).to_be_visible()


def test_ipa_alone_is_judged_only_if_it_is_a_word_of_the_study(dashboard):
    page = dashboard.open("try_a_pair", study=DEMO, ipa_a="ɦat", ipa_b="ɦat̪")
    expect(page.get_by_text("হাত /ɦat/ and হাত")).to_be_visible()
    page = dashboard.open("try_a_pair", study=DEMO, ipa_a="zuzu", ipa_b="ɦat̪")
    expect(page.get_by_text("No Assamese word of the study sounds like")).to_be_visible()
    expect(page.get_by_text("Probability 0.")).to_have_count(0)


def test_back_returns_to_the_choices_on_ablations(dashboard):
    page = dashboard.open("ablations", study=DEMO, result="ed (network)")
    page.get_by_text("ben-asm", exact=True).first.click()
    page.wait_for_url(re.compile("direction=ben-asm"))
    dashboard.settle()
    page.get_by_role("link", name="The pairs that ed (network) gets wrong").click()
    expect(page.get_by_text("to ed (network) fixes")).to_be_visible()
    dashboard.settle()
    page.go_back()
    expect(page.get_by_role("link", name="The pairs that ed (network) gets wrong")).to_be_visible()
    assert "direction=ben-asm" in page.url


def test_both_downloads_of_predictions_are_of_the_system_and_threshold_shown(dashboard):
    page = dashboard.open("predictions", study=DEMO, result="LaBSE", t="0.7", page="2")
    shown = page.get_by_test_id("glide-cell-0-0").text_content()
    with page.expect_download() as from_page:
        page.get_by_role("button", name="CSV", exact=True).click()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as from_menu:
        page.get_by_role("button", name=".csv").click()
    for download in (from_page, from_menu):
        table = pd.read_csv(download.value.path())
        expect(page.get_by_text(f"{len(table):,} rows.")).to_be_visible()
        assert (set(table["result"]), set(table["threshold"])) == ({"LaBSE"}, {0.7})
        assert (table["predicted"] == (table["cosine"] >= 0.7)).all()
        assert table["word_a"][12] == shown


def test_new_study_applies_the_demo_to_two_word_lists(dashboard, tmp_path):
    for name, words in (("a.txt", "কাপোৰ\nহাত\n"), ("b.txt", "জানালা\nহাত\nকাপড়\n")):
        (tmp_path / name).write_text(words, "utf-8")
    page = dashboard.open("new_study", task="Cognates")
    page.get_by_text("Upload files", exact=True).click()
    dashboard.settle()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "a.txt")
    dashboard.settle()
    dashboard.select("Apply a study", "Demo: Assamese–Bengali cognates")
    page.get_by_text("More files").click()
    page.locator(".st-key-form_cognates_against input").set_input_files(tmp_path / "b.txt")
    expect(page.get_by_text("b.txt")).to_be_visible()
    dashboard.settle()
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button").filter(has_text=re.compile("^Open$")).click(timeout=180_000)
    expect(page.get_by_text("Each of 2 words has its 3 likeliest cognates")).to_be_visible()
    page.get_by_role("link", name="Predictions").first.click()
    expect(page.get_by_text("6 rows.")).to_be_visible()
    expect(page.get_by_test_id("glide-cell-1-0")).to_have_text("কাপড়")
    dashboard.settle()
