"""Making, opening, comparing and removing studies, through the screens."""

import pytest
from playwright.sync_api import expect

import linmap
from tests.browser.reading import go_to


@pytest.fixture
def own_server(serve, visit):
    """A tab on a server whose saved studies no other file's tests see."""
    return visit(serve(OWN_CACHE="1"))


def row(page, title):
    return page.locator('[class*="st-key-row_"]').filter(has_text=title)


def test_a_sent_study_is_opened_compared_renamed_downloaded_and_removed(
    own_server, fresh_study, sample_folder, tmp_path
):
    tab, sent = own_server, fresh_study("coref")
    (broken := tmp_path / "notes.linmap").write_text("Not a study")
    page = tab.open("studies")
    page.locator("input[type=file]").set_input_files(broken)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("notes.linmap")
    for _ in range(2):
        tab.open("studies").locator("input[type=file]").set_input_files(
            sample_folder / "coref.linmap"
        )
        expect(page.locator("h1")).to_contain_text("What survives")

    namesakes = row(tab.open("studies"), sent.title)
    expect(namesakes).to_have_count(2)
    assert len(set(namesakes.locator("strong").all_inner_texts())) == 2
    namesakes.first.get_by_role("button", name="Rename").click()
    page.get_by_label("Its name").fill("Mine <b>*too*</b>")
    page.get_by_role("button", name="Save").click()
    mine = row(page, "Mine <b>*too*</b>")
    expect(mine).to_have_count(1)
    with page.expect_download() as download:
        mine.get_by_role("button", name="Download").click()
    taken = linmap.open_study(download.value.path())
    assert taken.title == "Mine <b>*too*</b>"
    assert taken.scores().equals(sent.scores())

    tab.settle().get_by_text("Side by side").click()
    for title in (taken.title, sent.title):
        tab.settle().get_by_test_id("stMultiSelect").get_by_role("combobox").click()
        page.get_by_role("option", name=title, exact=True).click()
        page.keyboard.press("Escape")
    expect(page.get_by_text("Their settings are the same.")).to_be_visible()
    with page.expect_download() as download:
        tab.settle().locator(".st-key-download_side-by-side_csv button").click()
    assert "0.0 to 0.0" in download.value.path().read_text("utf-8")

    link = page.url
    page.get_by_text("All studies").click()
    mine.get_by_role("button", name="Rename").click()
    page.get_by_label("Its name").fill(f"{taken.title} again")
    page.get_by_role("button", name="Save").click()
    expect(mine).to_contain_text("again")
    page.goto(link)
    expect(page.get_by_text(f"#1 {taken.title} again")).to_be_visible()

    page.get_by_text("All studies").click()
    mine.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Delete it").click()
    expect(mine).to_have_count(0)
    expect(row(page, sent.title)).to_have_count(1)
    assert row(page, "Demo").get_by_role("button", name="Remove").count() == 0


def test_a_run_starts_once_and_can_be_stopped_dismissed_reloaded_and_opened(
    own_server, sample_folder
):
    tab = own_server
    page = tab.open("new_study", task="Compare spaces")
    page.get_by_text("Upload files", exact=True).click()
    tab.settle().locator("input[type=file]").first.set_input_files(sample_folder / "words.txt")
    tab.settle().get_by_text("More files").click()
    vectors = page.get_by_test_id("stFileUploader").filter(has_text="Vectors")
    vectors.locator("input").set_input_files([sample_folder / f"w{n}.npy" for n in "ab"])
    tab.settle().get_by_text("More options").click()
    page.get_by_label("Name", exact=True).fill("From the form")
    page.keyboard.press("Enter")

    run, stop = (page.get_by_role("button", name=name) for name in ("Run", "Stop"))
    tab.settle()
    run.dblclick()
    expect(stop).to_have_count(1)
    stop.click()
    expect(page.get_by_text("was stopped")).to_have_count(1)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("was stopped")).to_have_count(0)
    expect(page.get_by_label("Name", exact=True)).to_have_value("From the form")

    tab.settle()
    run.click()
    expect(stop).to_be_visible()
    page.reload()
    page.get_by_test_id("stButton").get_by_role("button", name="Open").click(timeout=120_000)
    expect(page.get_by_test_id("stMain").get_by_text("From the form")).to_be_visible()


def test_an_upload_is_previewed_and_asks_which_column_is_which_and_outlasts_a_change_of_page(
    dashboard,
):
    page = dashboard.open("new_study", task="Compare spaces")
    page.get_by_text("Upload files", exact=True).click()
    dashboard.settle()
    content = "My sheet\r\n\r\nSentence;Label\r\nNA;007\r\n*so*, <b>;x\r\n".encode("utf-16")
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("Say which column holds text")).to_be_visible()
    expect(page.get_by_role("gridcell", include_hidden=True)).to_have_text(
        ["NA", "007", "*so*, <b>", "x"]
    )
    expect(page.get_by_role("button", name="Run")).to_be_disabled()
    dashboard.select("text", "Sentence")
    expect(page.get_by_text("Say which column holds text")).to_have_count(0)
    expect(page.get_by_role("button", name="Run")).to_be_enabled()
    expect(page.get_by_role("button", name="Run")).to_be_in_viewport()

    go_to(dashboard, "Studies")
    expect(go_to(dashboard, "New study").get_by_role("button", name="mine.csv")).to_be_visible()
    expect(page.get_by_role("combobox", name="text")).to_have_value("Sentence")
    expect(page.get_by_role("button", name="Run")).to_be_enabled()
