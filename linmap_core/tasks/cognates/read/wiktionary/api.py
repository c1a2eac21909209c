"""A client of the MediaWiki Action API that waits when asked to, and resumes where it stopped."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from linmap_core import __version__
from linmap_core.context import track, warn
from linmap_core.errors import InputError
from linmap_core.files import atomic_write
from linmap_core.tasks.cognates.read.wiktionary.entries import page_entries
from linmap_core.tasks.cognates.read.wiktionary.etymology import LanguageEntries, WikiLanguage

MAXLAG = 5
ATTEMPTS = 6
LONGEST_WAIT = 600
# The most pages whose content the API gives in one reply.
TITLES_AT_ONCE = 50
_BUSY_STATUS = (429, 500, 502, 503, 504)
_BUSY_CODES = ("maxlag", "ratelimited")


class Client:
    """Asks one thing at a time, and keeps each reply in `folder`, so that none is asked twice."""

    def __init__(
        self,
        url: str,
        folder: Path,
        contact: str | None = None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not contact:
            warn("Wikimedia may refuse a client that names no contact. Give --contact.")
        elif not (contact.isascii() and contact.isprintable()):
            raise InputError("--contact must be one line of ASCII, such as an e-mail address.")
        self._url, self._folder, self._sleep = url, folder, sleep
        self._session = requests.Session()
        about = contact or "cognate data set builder"
        self._session.headers["User-Agent"] = (
            f"linmap/{__version__} ({about}) requests/{requests.__version__}"
        )

    def query(self, **parameters: str | int) -> Iterator[dict[str, Any]]:
        """The `query` part of each reply, following `continue` to the end."""
        fixed = {"action": "query", "format": "json", "formatversion": 2, "maxlag": MAXLAG}
        seen: list[dict[str, str]] = [{}]
        while True:
            reply = self._reply(fixed | parameters | seen[-1])
            yield reply.get("query", {})
            if "continue" not in reply:
                return
            if reply["continue"] in seen:
                raise InputError(f"{self._url}: sends the same page again and again. Check --api.")
            seen.append(reply["continue"])

    def _reply(self, parameters: dict[str, Any]) -> dict[str, Any]:
        key = json.dumps([self._url, parameters], sort_keys=True)
        kept = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
        with suppress(OSError, ValueError):
            return dict(json.loads(kept.read_bytes()))
        reply = self._ask(parameters)
        with atomic_write(kept) as scratch:
            scratch.write_text(json.dumps(reply), encoding="utf-8")
        return reply

    def _ask(self, parameters: dict[str, Any]) -> dict[str, Any]:
        for attempt in range(ATTEMPTS):
            wait = 2.0**attempt
            try:
                # Fifty titles in an Indic script can pass the limit on a URL's length.
                response = self._session.post(self._url, parameters, timeout=60)
                reply = None if response.status_code in _BUSY_STATUS else _checked(response)
            except (
                requests.ConnectionError,
                requests.Timeout,
                requests.exceptions.ChunkedEncodingError,
            ) as error:
                cause = f"cannot be reached ({type(error).__name__})"
            except requests.RequestException as error:
                raise InputError(
                    f"{self._url}: no API reply ({error}). Check --api and --contact."
                ) from error
            else:
                # A lagged server answers 200, with the error in the body.
                if reply is not None and "error" not in reply:
                    return reply
                cause = f"is busy ({reply['error']['code'] if reply else response.status_code})"
                with suppress(KeyError, InvalidHeader):
                    wait = Retry().parse_retry_after(response.headers["Retry-After"])
            if wait > LONGEST_WAIT or attempt == ATTEMPTS - 1:
                break
            self._sleep(wait)
        raise InputError(f"{self._url}: {cause}. Run the same command later, and it will resume.")


def _checked(response: requests.Response) -> dict[str, Any]:
    response.raise_for_status()
    reply = response.json()
    if not isinstance(reply, dict) or not isinstance(error := reply.get("error", {}), dict):
        raise InputError(f"{response.url}: this is not a MediaWiki API. Check --api.")
    if "error" in reply and error.get("code") not in _BUSY_CODES:
        raise InputError(
            f"{response.url}: {error.get('code')}: {error.get('info')} Check the names."
        )
    return reply


def category_members(client: Client, category: str, below: str | None = None) -> list[str]:
    """Its pages, and those of the subcategories whose names match the pattern `below`."""
    titles, categories = [], [f"Category:{category}"]
    for title in categories:
        for reply in client.query(
            list="categorymembers", cmtitle=title, cmnamespace="0|14", cmlimit="max"
        ):
            for page in reply.get("categorymembers", []):
                if not page["title"].startswith("Category:"):
                    titles.append(page["title"])
                elif below and re.search(below, page["title"]) and page["title"] not in categories:
                    categories.append(page["title"])
    return titles


def fetch_entries(
    client: Client, language: WikiLanguage, ancestor: WikiLanguage
) -> LanguageEntries:
    name = language.name
    derived = f"{name} terms derived from {ancestor.name}"
    # Inherited terms, and those from a variety such as Vedic Sanskrit, lie in subcategories.
    below = rf":{re.escape(name)} terms (derived|inherited) from (?!the )"
    titles = sorted(set(category_members(client, derived, below)))
    if not titles:
        raise InputError(f"Wiktionary has nothing in Category:{derived}. Check the names.")
    found = LanguageEntries(language, lemmas=set(category_members(client, f"{name} lemmas")))
    for start in track(f"Fetching {name} entries", range(0, len(titles), TITLES_AT_ONCE)):
        batch = "|".join(titles[start : start + TITLES_AT_ONCE])
        for reply in client.query(prop="revisions", rvprop="content", rvslots="main", titles=batch):
            for page in reply.get("pages", []):
                for revision in page.get("revisions", []):
                    text = revision["slots"]["main"].get("content", "")
                    found.derived.extend(page_entries(page["title"], text, language, ancestor))
    found.categorised.update(titles)
    return found
