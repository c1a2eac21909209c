"""A real server and a real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_IDLE = """() => {
  const app = document.querySelector('[data-testid="stApp"]');
  return app?.dataset.testScriptState === 'notRunning' && document.querySelector('h1')
    && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
}"""


class Dashboard:
    """One browser tab on one server."""

    def __init__(self, page, address):
        self.page, self.address = page, address
        self.script_errors = []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def open(self, path="", **query):
        """Follow a cold link, and wait for the page."""
        self.page.goto(f"{self.address}/{path}?{urlencode(query, doseq=True)}")
        return self.settle()

    def settle(self):
        """Wait until the script has finished, and check that nothing failed."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_function(_IDLE)
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        assert self.script_errors == []
        return self.page

    def select(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(has_text=re.compile(f"^{label}"))
        box.get_by_role("combobox").first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()


@pytest.fixture(scope="session")
def browser():
    """Chromium from CHROMIUM or the PATH, or else Playwright's own."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        arguments = [*_QUIET, "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """`serve(*arguments)` runs `linmap app` on loopback, once for each set; gives its address."""
    servers = {}

    def start(*arguments, command=(sys.executable, "-m", "linmap_core"), **environment):
        key = (*command, *map(str, arguments), *environment.items())
        if key not in servers:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            folder = tmp_path_factory.mktemp("server")
            settings = {"STREAMLIT_SERVER_HEADLESS": "true", "LINMAP_CACHE": str(folder)}
            process = subprocess.Popen(
                [*command, "app", *map(str, arguments), "--port", str(port)],
                cwd=folder,
                env=os.environ | settings | environment,
            )
            servers[key] = process, f"http://127.0.0.1:{port}"
            for _ in range(900):
                assert process.poll() is None, "the server stopped"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
        return servers[key][1]

    yield start
    for process, _ in servers.values():
        process.kill()
        process.wait()


@pytest.fixture
def visit(browser):
    """`visit(address)` opens a new visitor's tab, the size of a projector."""
    contexts = []

    def new(address):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        return Dashboard(contexts[-1].new_page(), address)

    yield new
    for context in contexts:
        context.close()


@pytest.fixture
def dashboard(serve, visit):
    """A tab on the shared server, which offers the demo studies as `demo-<task>`."""
    return visit(serve())
