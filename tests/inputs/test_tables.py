import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.context import within
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.inputs import limits
from linmap_core.inputs.tables import preview, read_rows, read_table
from linmap_core.inputs.text import read_text

HEADER = ["word", "id", "label"]
ROWS = [["NA", "007", "yes"], ["null", "1.50", "0"], ['nan, "কল";\nnext', "nan", "TRUE"]]


def written(rows, delimiter=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


CLEAN = written([HEADER, *ROWS])
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": written([HEADER, *ROWS], ";"),
    "tabs": written([HEADER, *ROWS], "\t"),
    "all quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": written([HEADER, *ROWS], end="\r\n"),
    "Excel's Unicode text": written([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "separator hint": "sep=;\n" + written([HEADER, *ROWS], ";"),
    "empty rows": written([[], HEADER, ["", "", ""], *ROWS, [], [" "]]),
    "title": written([["My words, 2024"], [], HEADER, *ROWS], ";"),
    "header case and spaces": written([[" Word", "ID ", "LABEL"], *ROWS]),
    "index column": written([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "header repeated": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "JSON Lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "JSON array": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=1),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(save, form):
    path = save(SAVED_AS[form], "table.json" if "JSON" in form else "table.csv")
    table = read_table(path, HEADER)
    assert table.frame.to_numpy().tolist() == ROWS
    assert table.booleans("label").tolist() == [True, False, True]
    assert preview(path).to_numpy().tolist() == ROWS


def test_parquet_and_the_second_sheet_of_a_workbook_read_like_csv(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER).assign(start=[1.0, 2.0, 30.0])
    frame.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Read me": ["Notes"]}).to_excel(book, sheet_name="About", index=False)
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2)
    for name, first_row in (("t.parquet", 1), ("t.xlsx", 4)):
        table = read_table(tmp_path / name, HEADER, ["start"])
        assert table.frame[HEADER].to_numpy().tolist() == ROWS
        assert table.strings("start") == ["1", "2", "30"]
        assert table.frame.index[0] == first_row


def test_a_sheet_is_chosen_by_its_name_in_any_case(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        for sheet in ("Old", "New"):
            pd.DataFrame({"word": [sheet]}).to_excel(book, sheet_name=sheet, index=False)
    with within(sheet="new"):
        assert read_table(path, ["word"]).strings("word") == ["New"]
    with within(sheet="Next"), pytest.raises(InputError, match="--sheet one of: Old, New"):
        read_table(path, ["word"])


CELLS = st.text(st.sampled_from("aZ9 ,;|\t\"'\n\r=é\u2028কɔ̃"), max_size=12).map("x{}".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cells_survive_a_round_trip(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("t") / "t.csv"
    path.write_bytes(written([("a", "b"), *rows], delimiter, "\r\n").encode())
    assert list(read_table(path, ["a", "b"]).frame.itertuples(index=False, name=None)) == rows


def test_a_cell_can_be_a_whole_document(save):
    document = "A line.\r\n  Another.\n" * 20_000
    table = read_table(save(written([["text", "n"], [document, 1]])), ["text"])
    assert table.frame["text"].tolist() == [document]


def test_one_column_needs_no_quotes_around_its_commas(save):
    table = read_table(save("text\nYes, we did\nNo, they said; never\n"), ["text"])
    assert table.strings("text") == ["Yes, we did", "No, they said; never"]


def test_unescaped_quotation_marks_in_tabbed_text_stay(save):
    unpaired = save('lemma\tcontext\nx\t"Go," he said\ny\t"never closed\n', "uses.csv")
    assert read_table(unpaired, ["context"]).strings("context") == [
        '"Go," he said',
        '"never closed',
    ]
    paired = save('lemma\tcontext\nx\t"Go"\n', "uses.csv")
    assert read_table(paired, ["context"], quoted=False).strings("context") == ['"Go"']


def test_columns_can_be_renamed_and_left_out(save):
    path = save("Sentence,label,split\nhello,a,\n")
    table = read_table(
        path, ["text"], ["label", "split"], columns={"text": "sentence", "label": ""}
    )
    assert table.frame.to_dict("list") == {"text": ["hello"]}
    assert table.splits() is None


def test_headerless_rows_skip_a_title_and_take_decimal_commas(save):
    table = read_rows(save("Gold scores\n\nслово;3,5;1\nдом;0,25;2\n"))
    assert table.strings("column 1") == ["слово", "дом"]
    assert table.numbers("column 2").tolist() == [3.5, 0.25]


def test_numbers_and_splits_as_people_type_them(save):
    table = read_table(save("n;split\n1 234;Train\n12.0;validation\n 7 ;TEST\n"), ["n", "split"])
    assert table.integers("n").tolist() == [1234, 12, 7]
    assert table.splits().tolist() == ["train", "dev", "test"]


@pytest.mark.parametrize(
    ("cell", "method"),
    [("1.000", "integers"), ("1,234", "numbers"), ("nan", "numbers"), ("maybe", "booleans")],
)
def test_a_doubtful_cell_is_named_by_the_row_that_the_user_sees(save, cell, method):
    table = read_table(save(f"Title\n\nn;m\n1;1\n{cell};1\n"), ["n"])
    with pytest.raises(InputError, match=f"row 5: n is '{cell}'"):
        getattr(table, method)("n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "\n \n", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "a,c\n1,2\n", "no column 'b'. The header has 'a', 'c'"),
        ("t.csv", "a,b,b\n1,2,3\n", "two columns"),
        ("t.csv", "a,b\n1,2\n1,2,3\n", "row 3: 3 cells"),
        ("t.csv", 'a,b\n1,2\n1,"cut', "row 3: a quotation mark"),
        ("t.csv", bytes(range(256)) * 4, "not a text file"),
        ("t.jsonl", '{"a": 1}\n{"a": ', "row 2: not valid JSON"),
        ("t.jsonl", '{"a": 1}\n3\n', "row 2: not an object"),
        ("t.jsonl", '{"a": "\\ud800", "b": 1}', "surrogate"),
        ("t.jsonl", '{"a": ' + "[" * 40 + "]" * 40 + "}", "nests over 32"),
        ("t.jsonl", '{"a": ' + "[" * 100_000, "nests over 32"),
        ("t.parquet", b"PAR1 and no more", "not a whole Parquet"),
        ("t.xlsx", b"PK\x03\x04 and no more", "cut short"),
        ("t.xls", b"\xd0\xcf\x11\xe0" + bytes(9), "as plain .xlsx"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_table_gets_a_message_with_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read_table(save(content, name), ["a", "b"])
    assert name in str(raised.value)


@pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "ROWS", "COLUMNS", "CELL_CHARACTERS"])
def test_a_table_past_a_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read_table(save(CLEAN), HEADER)


def test_parquet_that_repeats_a_long_cell_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    pd.DataFrame({"text": ["x" * 1000] * 1000}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="over the limit"):
        read_table(tmp_path / "t.parquet", ["text"])


def test_a_legacy_encoding_is_read_with_a_note(save):
    text = "Это старый файл с русскими словами.\r\n"
    with pytest.warns(LinmapWarning, match="1251"):
        assert read_text(save(text.encode("cp1251"))) == text


def test_a_space_after_every_comma_is_no_part_of_the_text(tmp_path):
    (tmp_path / "typed.csv").write_text('id, text\n1, A fire\n2, "Yes, a fire"\n')
    (tmp_path / "saved.csv").write_text("id,text\n1, A fire\n")
    assert read_table(tmp_path / "typed.csv", ["text"]).frame["text"].tolist() == [
        "A fire",
        "Yes, a fire",
    ]
    assert read_table(tmp_path / "saved.csv", ["text"]).frame["text"].tolist() == [" A fire"]


def test_every_column_can_be_kept_under_the_users_own_name(tmp_path):
    (tmp_path / "t.csv").write_text("id,Wort,note,note\n007,Haus,a,b\n")
    table = read_table(tmp_path / "t.csv", ["word"], columns={"word": "Wort"}, keep_all=True)
    assert table.frame.to_dict("records") == [{"word": "Haus"}]
    kept = {"id": "007", "Wort": "Haus", "note": "a", "note (column 4)": "b"}
    assert table.as_given.to_dict("records") == [kept]
