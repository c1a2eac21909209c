import gzip
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.inputs import limits, text
from linmap_core.inputs.archives import members
from linmap_core.inputs.text import decode, read_lines, read_text

RUSSIAN = "старое слово\nновое значение этого слова\n\nконец"
READERS = [lambda path: read_text(path).split("\n"), lambda path: list(read_lines(path))]


@pytest.fixture
def saved(tmp_path):
    def save(data, name="a.txt"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1251"])
def test_lines_are_the_same_however_they_were_saved(saved, pack, end, encoding):
    with within(notes=[]) as run:
        lines = list(read_lines(saved(pack(RUSSIAN.replace("\n", end).encode(encoding)))))
    assert lines == RUSSIAN.split("\n")
    assert ["Windows-1251" in note for note in run.notes] == [True] * (encoding == "cp1251")


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.lists(st.text("aя কল\u2028\x85"), min_size=1), st.integers(4, 9))
def test_the_edges_of_blocks_change_no_line(tmp_path_factory, lines, size):
    path = tmp_path_factory.getbasetemp() / "edges.txt"
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())
    with pytest.MonkeyPatch.context() as patch, within(encoding="utf-8"):
        patch.setattr(text, "BLOCK_BYTES", size)
        assert list(read_lines(path)) == lines


def test_utf8_may_follow_a_long_start_in_ascii_and_a_bad_byte_names_its_line(saved):
    start = b"plain words\n" * 100_000
    assert list(read_lines(saved(start + "café".encode())))[-1] == "café"
    with pytest.raises(InputError, match=r"line 100002: not valid utf-8.*--encoding"):
        list(read_lines(saved("café\n".encode() + start + b"caf\xe9 noir\n")))


@pytest.mark.parametrize("read", READERS)
def test_one_stray_byte_in_utf8_is_pointed_at(saved, read):
    path = saved("কলম,গান\n".encode() * 6 + b"a\xa0b\n")
    with within(notes=[]) as run:
        read(path)
    assert "line 7 holds a byte that is not UTF-8" in run.notes[0]
    with within(encoding="utf-8"), pytest.raises(InputError, match="line 7: not valid utf-8"):
        read(path)


@pytest.mark.parametrize("read", READERS)
def test_a_named_encoding_overrides_detection(saved, read):
    with within(encoding="koi8-r", notes=[]) as run:
        assert read(saved(RUSSIAN.encode("koi8-r"))) == RUSSIAN.split("\n")
    assert not run.notes
    with within(encoding="utf-8"):
        assert read(saved("word".encode("utf-8-sig"))) == ["word"]


@pytest.mark.parametrize("name", ["klingon", "base64", "undefined"])
def test_an_unknown_encoding_is_refused(name):
    with within(encoding=name), pytest.raises(InputError, match="no text encoding"):
        decode(b"word", "a.txt")


def test_a_bomb_is_refused_before_its_first_line(saved, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_BYTES", 2**21)
    with pytest.raises(InputError, match="limit of 200 times"):
        next(read_lines(saved(gzip.compress(b"a 1\n" * 2**20), "a.txt.gz")))


def test_a_cut_gzip_is_refused(saved):
    with pytest.raises(InputError, match="cut short"):
        list(read_lines(saved(gzip.compress(RUSSIAN.encode())[:-9])))


def test_a_long_line_is_wrapped_at_spaces_or_refused(saved, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 64)
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 200)
    line = " ".join(["word"] * 200)
    path = saved(f"first\n{line}".encode())
    assert " ".join(read_lines(path, wrap=True)) == f"first {line}"
    with pytest.raises(InputError, match="line 2: over the limit of 200 characters"):
        list(read_lines(path))


def test_files_that_are_read_become_the_runs_inputs(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("in/b.txt.gz", gzip.compress(b"packed"))
    (tmp_path / "link.txt").symlink_to(saved(b"plain"))
    member = members(tmp_path / "a.zip")[0]
    with within(inputs=set()) as run:
        assert [*read_lines(member), read_text(tmp_path / "link.txt")] == ["packed", "plain"]
    assert run.inputs == {tmp_path.resolve() / "a.zip", tmp_path.resolve() / "a.txt"}
