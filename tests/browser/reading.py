"""Going from page to page as a visitor does, and reading the address and the downloads."""

from urllib.parse import parse_qsl, urlsplit

import pandas as pd
from playwright.sync_api import expect


def go_to(tab, title):
    tab.settle().get_by_test_id("stSidebar").get_by_role("link").filter(has_text=title).click()
    expect(tab.page.locator("h1")).to_have_text(title)
    return tab.settle()


def parameters(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def downloaded(button):
    """The CSV file behind a button. Its name is in `attrs`."""
    with button.page.expect_download() as download:
        button.click()
    table = pd.read_csv(download.value.path())
    table.attrs["name"] = download.value.suggested_filename
    return table
