from types import SimpleNamespace

import pytest
import streamlit as st

from linmap_core.ui.access import READ_ONLY, read_only

LOCAL = {"Host": "localhost:8501", "Origin": "http://[::1]:8501"}


@pytest.mark.parametrize(
    ("settings", "headers", "expected"),
    [
        ({}, {}, False),
        ({}, {"Host": "lab.example.org"}, True),
        ({}, {"Origin": "https://lab.example.org"}, True),
        ({}, {"X-Forwarded-For": "192.0.2.1"}, True),
        ({"address": "0.0.0.0"}, {}, True),
        ({"allowedHosts": ["localhost", "lab.example.org"]}, {}, True),
        ({"corsAllowedOrigins": ["https://lab.example.org"]}, {}, True),
    ],
)
def test_only_the_local_user_may_run_unless_the_host_says_so(
    settings, headers, expected, monkeypatch
):
    options = {"address": "127.0.0.1", "allowedHosts": [], "corsAllowedOrigins": []} | settings
    monkeypatch.setattr(st, "get_option", lambda name: options[name.removeprefix("server.")])
    monkeypatch.setattr(st, "context", SimpleNamespace(headers=LOCAL | headers))
    monkeypatch.delenv(READ_ONLY, raising=False)
    assert read_only() == expected
    monkeypatch.setenv(READ_ONLY, "0")
    assert not read_only()
