import hashlib
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from linmap_core.errors import InputError
from linmap_core.inputs import limits, registry
from linmap_core.inputs.archives import members
from linmap_core.inputs.registry import DATA_SETS, Pinned, Repacked
from linmap_core.inputs.text import read_text

DOCS = Path(__file__).parents[2] / "docs" / "formats.md"
COMMIT = "abcd" * 10


def repacked_checksum(contents):
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in contents)).hexdigest()


@pytest.fixture
def upstream(monkeypatch, empty_cache):
    """A loopback server that stands in for GitHub, and a registered set called toy on it."""
    files = {
        "data/A+/one.txt": b"hello\n",
        "data/two.txt": b"two",
        "data/a.txt": b"a",
        "data/слово/b.txt": b"b",
    }
    asked, busy = [], {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(path := unquote(self.path).removeprefix(f"/owner/repo/{COMMIT}/"))
            status = busy[path].pop() if busy.get(path) else 200 if path in files else 404
            self.send_response(status)
            self.end_headers()
            self.wfile.write(files[path] if status == 200 else b"")

        def log_message(self, *_):
            pass

    pinned = (
        # As `git hash-object` prints it.
        Pinned("A+/one.txt", "git:ce013625030ba8dba906f756967f9e9ca394464a"),
        Pinned("two.txt", hashlib.sha256(b"two").hexdigest()),
        Repacked("all.zip", repacked_checksum([b"a", b"b"]), ["слово/b.txt", "a.txt"]),
    )
    toy = replace(
        DATA_SETS["sotu"], name="toy", repository="owner/repo", commit=COMMIT, files=pinned
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setitem(DATA_SETS, "toy", toy)
        monkeypatch.setattr(registry, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(registry, "_BACKOFF_SECONDS", 0)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield SimpleNamespace(files=files, asked=asked, busy=busy)
        server.shutdown()


def test_a_set_downloads_once_and_is_repacked(upstream, cli):
    assert "not downloaded" in cli("data", "list").out
    folder = Path(cli("data", "get", "toy").out.strip())
    assert (folder / "A+" / "one.txt").read_text() == "hello\n"
    assert [read_text(member) for member in members(folder / "all.zip")] == ["a", "b"]
    assert registry.data_folder("toy") == folder
    assert sorted(upstream.asked) == sorted(upstream.files)


@pytest.mark.parametrize("path", ["data/A+/one.txt", "data/two.txt", "data/a.txt"])
def test_a_changed_file_is_discarded_and_a_later_try_works(upstream, path):
    right, upstream.files[path] = upstream.files[path], b"changed"
    with pytest.raises(InputError, match="pinned checksum"):
        registry.data_folder("toy")
    assert registry.local_folder("toy") is None
    upstream.files[path] = right
    assert (registry.data_folder("toy") / "all.zip").is_file()


def test_a_broken_download_names_the_remedy_and_resumes(upstream):
    missing = upstream.files.pop("data/слово/b.txt")
    with pytest.raises(InputError, match="set LINMAP_DATA"):
        registry.data_folder("toy")
    upstream.files["data/слово/b.txt"] = missing
    upstream.asked.clear()
    registry.data_folder("toy")
    assert upstream.asked == ["data/слово/b.txt"]


def test_a_busy_server_is_asked_again(upstream):
    upstream.busy.update({"data/two.txt": [429], "data/a.txt": [429, 503, 429]})
    assert (registry.data_folder("toy") / "two.txt").read_text() == "two"
    assert [upstream.asked.count(path) for path in upstream.files] == [1, 2, 4, 1]


def test_a_server_that_stays_busy_costs_nothing_that_arrived(upstream):
    upstream.busy["data/слово/b.txt"] = [429] * 99
    with pytest.raises(InputError, match=r"429.*what has arrived is kept"):
        registry.data_folder("toy")
    upstream.busy.clear()
    upstream.asked.clear()
    registry.data_folder("toy")
    assert upstream.asked == ["data/слово/b.txt"]


@pytest.mark.parametrize(
    "fault", [{"commit": "main"}, {"licence": ""}, {"files": (Pinned("a", "1"),)}]
)
def test_a_record_needs_its_licence_commit_and_checksums(fault):
    with pytest.raises(ValueError, match="xquad"):
        replace(DATA_SETS["xquad"], **fault)


def test_an_unknown_set_exits_2_with_the_names(cli):
    finished = cli("data", "get", "ecb")
    assert finished.code == 2
    assert "ecbplus" in finished.err


@pytest.mark.parametrize("name", DATA_SETS)
def test_the_pins_describe_the_public_copies(public_data, name):
    folder = registry.local_folder(name)
    assert folder == public_data / name
    for file in DATA_SETS[name].files:
        if isinstance(file, Repacked):
            with zipfile.ZipFile(folder / file.name) as archive:
                names = file.members(folder)
                assert names == sorted(archive.namelist())
                assert repacked_checksum(map(archive.read, names)) == file.checksum
        elif not file.checksum.startswith("git:"):
            assert hashlib.sha256((folder / file.name).read_bytes()).hexdigest() == file.checksum


def test_the_docs_agree_with_the_registry_and_the_limits():
    docs = DOCS.read_text(encoding="utf-8")
    section = docs.partition("## Registered data sets")[2]
    assert [line for line in section.splitlines() if line.startswith("| `")] == [
        f"| `{s.name}` | {s.description} | {s.licence} | {s.credit} | `{s.repository}` at "
        f"`{s.commit[:8]}` |"
        for s in DATA_SETS.values()
    ]
    for size in (limits.FILE_BYTES, limits.UNPACKED_BYTES, limits.VECTOR_BYTES):
        assert f" {size // limits.GIB} GiB" in docs
    for count in (limits.ROWS, limits.COLUMNS, limits.CELL_CHARACTERS, limits.FILES):
        assert f" {count:,} " in docs
