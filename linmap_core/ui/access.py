"""What a visitor may do."""

import os
from urllib.parse import urlsplit

import streamlit as st

READ_ONLY = "LINMAP_READ_ONLY"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")


def read_only() -> bool:
    """Whether the visitor may only browse. Unless the host has said, all but the local user do."""
    if READ_ONLY in os.environ:
        return os.environ[READ_ONLY] != "0"
    return not (_server_is_local() and _visitor_is_local())


def _server_is_local() -> bool:
    """A visitor can write any `Host` header, so a server with a public name trusts nobody."""
    names = [st.get_option("server.address"), *st.get_option("server.allowedHosts")]
    names += [urlsplit(origin).hostname for origin in st.get_option("server.corsAllowedOrigins")]
    return all(name in LOOPBACK for name in names)


def _visitor_is_local() -> bool:
    headers = st.context.headers
    if any(name in headers for name in _PROXY_HEADERS):
        return False
    urls = [f"//{headers.get('Host', 'localhost')}", headers.get("Origin", "//localhost")]
    return all(urlsplit(url).hostname in LOOPBACK for url in urls)
