"""Plain articles, as people save them."""

import shutil

import pytest

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.coref.read.articles import read_articles

TEXT = "Café burns\n\nThe café “Luna” burned down on Monday. Nobody was hurt.\nIt reopens.\n"


def texts(path, **columns):
    return {k: document.text for k, document in read_articles(str(path), columns).documents.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_folder_a_zip_and_one_file_give_the_same_text(tmp_path, encoding, line_end):
    folder = tmp_path / "news"
    (folder / "may").mkdir(parents=True)
    (folder / "may" / "a.TXT").write_text(TEXT, encoding, newline=line_end)
    (folder / "empty.txt").touch()
    (folder / "._a.txt").write_bytes(b"\0\5")
    zipped = shutil.make_archive(tmp_path / "news", "zip", folder)
    assert texts(folder) == texts(zipped) == {"empty": "", "may/a": TEXT}
    assert texts(folder / "may" / "a.TXT") == {"a": TEXT}


def test_wrapped_lines_are_joined_and_other_files_are_counted(tmp_path):
    wrapped = (
        "Café burns\n\nThe café “Luna” burned down on\nMonday. Nobody\nwas hurt.\nIt reopens.\n"
    )
    (tmp_path / "a.txt").write_text(wrapped, "utf-8")
    (tmp_path / "b.docx").write_bytes(b"PK")
    with pytest.warns(LinmapWarning, match="1 file.* do not end in .txt"):
        assert texts(tmp_path) == {"a": TEXT}


def test_a_cell_is_unwrapped_too_but_not_a_text_without_full_stops(tmp_path):
    (tmp_path / "t.csv").write_text('text\n"It burned\ndown."\n"it burned\nit sank"\n')
    assert list(texts(tmp_path / "t.csv").values()) == ["It burned down.", "it burned\nit sank"]


def test_a_table_is_articles_only_if_it_has_no_spans(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Body;Paper\nIt burned.;A\nIt sank.;B\n")
    assert texts(path, text="Body") == {"2": "It burned.", "3": "It sank."}
    path.write_text("doc_id,text,Start,End\na,It burned.,3,9\n")
    assert read_articles(str(path), {}) is None
    assert texts(path, start="", end="") == {"a": "It burned."}
    path.write_text("doc_id,text,from,to\na,It burned.,3,9\na,It burned.,0,2\n")
    with pytest.raises(InputError, match=r"row 3.*start and end columns"):
        texts(path)


def test_a_corpus_with_a_readme_is_not_articles(tmp_path):
    (tmp_path / "README.txt").write_text("About this corpus.")
    (tmp_path / "a.conll").write_text(
        "#begin document (a); part 000\na 0 0 It (1)\n#end document\n"
    )
    assert read_articles(str(tmp_path), {}) is None


@pytest.mark.parametrize("separator", ",;\t")
def test_a_txt_file_with_a_header_is_a_table(tmp_path, separator):
    path = tmp_path / "t.txt"
    path.write_text("doc_id,text\na,It burned.\n".replace(",", separator))
    assert texts(path) == {"a": "It burned."}
    path.write_text("doc_id,text,start,end\na,It burned.,3,9\n".replace(",", separator))
    assert read_articles(str(path), {}) is None
