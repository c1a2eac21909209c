"""The dashboard behind a real reverse proxy, and what it asks of other hosts."""

import http.client
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from streamlit import net_util
from streamlit.web import cli
from streamlit.web.server.server_util import is_url_from_allowed_origins

from benchmarks.browser import free_port, wait_for_port
from linmap_core.files import APP_ROOT, DEMO_STUDIES
from linmap_core.ui import launch

GUIDE = (APP_ROOT / "docs" / "hosting.md").read_text("utf-8")
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"""


@pytest.fixture(scope="module")
def proxied(serve, tmp_path_factory):
    """The guide's own settings and nginx block. Gives the public address."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        pytest.skip("needs nginx")
    settings = dict(re.findall(r"export (\w+)=(\S+)", GUIDE))
    settings["STREAMLIT_SERVER_ALLOWED_HOSTS"] += " 127.0.0.1"
    behind = serve(DEMO_STUDIES / "coref.linmap", **settings)
    [location] = re.findall(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)
    location = location.replace("http://127.0.0.1:8501", behind)
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(NGINX.format(folders=folders, port=port, location=location))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            assert wait_for_port(port, proxy)
            yield f"http://127.0.0.1:{port}/linmap"
        finally:
            proxy.kill()


def handshake(address, name):
    """The status that the server on loopback gives a page that knows it by `name`."""
    url = urlsplit(address)
    headers = {"Host": name, "Origin": f"https://{name}"}
    headers |= {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg=="}
    connection = http.client.HTTPConnection(url.netloc, timeout=60)
    connection.request("GET", f"{url.path}/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_links_pages_and_downloads_work_through_the_proxy(proxied, visit):
    tab, asked = visit(proxied), []
    tab.page.on("websocket", lambda connection: asked.append(connection.url))
    page = tab.open("model_pairs")
    expect(page.locator(".plots").first).to_be_visible()
    page.get_by_test_id("stPageLink-NavLink").filter(has_text="Home").click()
    tab.settle()
    assert page.url.startswith(proxied)
    assert f"{proxied.replace('http', 'ws')}/_stcore/stream" in asked
    assert page.get_by_role("link", name="New study").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").first.click()
    assert download.value.url.startswith(proxied)
    drawn = Path(download.value.path()).read_text("utf-8")
    assert "MiniLM-L6" in drawn
    assert "rgb(0, 0, 1)" not in drawn, "a placeholder colour of Streamlit's"


def test_the_proxied_server_answers_only_to_its_allowed_names(proxied):
    assert handshake(proxied, "lab.example.org:8443") == 101
    assert handshake(proxied, "other.example.org") == 403


def test_a_server_that_runs_studies_answers_only_to_loopback_names(serve):
    assert handshake(serve(), "localhost:8501") == handshake(serve(), "[::1]:8501") == 101
    assert handshake(serve(), "lab.example.org") == 403
    read_only = serve(DEMO_STUDIES / "coref.linmap", "--read-only")
    assert handshake(read_only, "lab.example.org") == 101


def test_a_server_with_a_public_name_is_read_only_with_no_flag(proxied, visit):
    expect(visit(proxied).open("new_study").get_by_text("is read-only")).to_be_visible()


def test_the_server_asks_nobody_for_its_public_address(monkeypatch):
    asked = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(requests, "get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip)
    monkeypatch.setattr(cli, "main", lambda *_, **__: None)
    launch.serve([], "127.0.0.1", None, None)
    assert not is_url_from_allowed_origins("https://other.example.org")
    assert asked == []


def test_a_page_and_its_icon_come_from_the_server_alone(dashboard):
    """`visit` holds every other browser test to the same."""
    page = dashboard.open(study="demo-coref")
    icons = page.locator("link[rel~=icon]").evaluate_all("links => links.map(link => link.href)")
    assert icons
    assert all(icon.startswith(("data:", dashboard.address)) for icon in icons)
    assert len(dashboard.requests) > 5
    assert dashboard.foreign_requests() == []


def test_a_server_with_no_browser_says_what_to_install(serve, visit, tmp_path):
    hidden = {"BROWSER_PATH": str(tmp_path / "none"), "XDG_DATA_HOME": str(tmp_path)}
    page = visit(serve(**hidden)).open(study="demo-coref")
    button = page.get_by_role("button", name="SVG").first
    expect(button).to_be_disabled()
    button.hover(force=True)
    expect(page.get_by_text("Saving a figure needs Chrome")).to_be_visible()
    page.get_by_role("radio", name="As a table").click()
    expect(page.get_by_role("button", name="CSV").first).to_be_enabled()
