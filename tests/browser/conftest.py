"""A real server and a real Chromium."""

import re
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.browser import IDLE, LINMAP, chromium, serving

expect.set_options(timeout=60_000)
PROJECTOR = {"width": 1280, "height": 720}
# By then a widget has told the server of a click.
TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Dashboard:
    """One browser tab on one server."""

    def __init__(self, page, address):
        self.page, self.address = page, address
        self.script_errors, self.requests = [], []
        self._connection, self._is_running = None, False
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", self._listen)

    def _listen(self, connection):
        """Follow the runs of the script: the page asks for one, and the server says it is over."""

        def sent(frame):
            self._is_running |= BackMsg.FromString(frame).HasField("rerun_script")

        def received(frame):
            message = ForwardMsg.FromString(frame)
            if message.HasField("script_finished"):
                self._is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN

        self.requests.append(connection.url)
        self._connection, self._is_running = connection, True
        connection.on("framesent", sent)
        connection.on("framereceived", received)

    def foreign_requests(self):
        """What the tab has asked of any host but its server. `data:` and files have no host."""
        own = ("", urlsplit(self.address).netloc)
        return [url for url in self.requests if urlsplit(url).netloc not in own]

    def open(self, path="", **query):
        """Follow a cold link, and wait for the page."""
        self.page.goto(f"{self.address}/{path}?{urlencode(query, doseq=True)}")
        return self.settle()

    def settle(self):
        """Wait until the script has finished, and check that nothing failed."""
        while True:
            self.page.wait_for_function(IDLE)
            self.page.evaluate(TWO_FRAMES)
            if not self._is_running:
                break
            self._connection.wait_for_event("framereceived", lambda _: not self._is_running)
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        assert self.script_errors == []
        return self.page

    def select(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(has_text=re.compile(f"^{label}"))
        box.get_by_role("combobox").first.click()
        # A long list draws only the options in view.
        box.get_by_role("combobox").first.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """`serve(*arguments)` runs `linmap app` on loopback, once for each set; gives its address."""
    with ExitStack() as servers:

        @cache
        def start(*arguments, command=LINMAP, **environment):
            words, folder = [*command, "app", *arguments, "--port"], tmp_path_factory.mktemp("app")
            return servers.enter_context(serving(words, folder, **environment))

        yield start


def new_tab(browser, address):
    # Streamlit's animations, drawn in software, would take a third of the time.
    context = browser.new_context(viewport=PROJECTOR, reduced_motion="reduce")
    return Dashboard(context.new_page(), address)


@pytest.fixture
def visit(browser):
    """`visit(address)` opens a new visitor's tab, in a browser that has seen nothing.

    The test fails if any page that it opens asks another host for anything.
    """
    tabs = []

    def new(address):
        tabs.append(new_tab(browser, address))
        return tabs[-1]

    yield new
    for tab in tabs:
        tab.page.context.close()
    assert [url for tab in tabs for url in tab.foreign_requests()] == []


@pytest.fixture(scope="session")
def kept_tab(browser, serve):
    """A page loads several times faster in a tab that has compiled its scripts before."""
    return new_tab(browser, serve())


@pytest.fixture
def dashboard(kept_tab):
    """A new visit to the shared server, which offers the demo studies as `demo-<task>`."""
    page = kept_tab.page
    page.set_viewport_size(PROJECTOR)
    page.mouse.move(0, 0)
    kept_tab.requests.clear()
    kept_tab.script_errors.clear()
    yield kept_tab
    if page.url.startswith("http"):
        page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
    page.goto("about:blank")
    assert kept_tab.foreign_requests() == []
