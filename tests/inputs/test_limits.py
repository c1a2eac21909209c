"""An input past a limit is refused by that limit's name."""

import gzip

import pandas as pd
import pytest

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.tables import read_rows, read_table
from linmap_core.inputs.vectors import load_vectors

LONG = pd.DataFrame({"text": ["a, b"] * 101, "x1": 0.5, "x2": 1.5})
WIDE = pd.DataFrame([[0.5] * 102] * 2).rename(columns=str).assign(text="a")
TABLES = {
    "t.csv": lambda frame, p: frame.to_csv(p, index=False),
    "mac.csv": lambda frame, p: frame.to_csv(p, index=False, lineterminator="\r"),
    "t.tsv": lambda frame, p: frame.to_csv(p, index=False, sep="\t"),
    "t.jsonl": lambda frame, p: frame.to_json(p, orient="records", lines=True),
    "t.json": lambda frame, p: frame.to_json(p, orient="records"),
    "t.parquet": lambda frame, p: frame.to_parquet(p),
    "t.xlsx": lambda frame, p: frame.to_excel(p, index=False),
}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 100)
    monkeypatch.setattr(limits, "COLUMNS", 100)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(("frame", "limit"), [(LONG, "100 rows"), (WIDE, "100 columns")])
def test_a_table_is_refused(tmp_path, name, frame, limit):
    TABLES[name](frame, tmp_path / name)
    readers = [read_rows, lambda path: read_table(path, ["text"])]
    for read in [*readers, load_vectors]:
        with pytest.raises(InputError, match=f"over the limit of {limit}"):
            read(tmp_path / name)


def test_line_breaks_and_commas_inside_cells_count_towards_no_limit(tmp_path):
    frame = pd.DataFrame({"text": ['a "b"\nc\n' + "d," * 200] * 99, "n": 1})
    frame.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    assert len(read_table(tmp_path / "t.tsv", ["text"])) == 99


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"a 1 2\n" * 102, "100 rows"),
        (b"101 2\na 1 2\n", "100 rows"),
        (b"101 2\na \0\0\0\0\0\0\0\0", "100 rows"),
        (b"1 101\na 1 2\n", "100 columns"),
        (b"a" + b" 0.5" * 101, "100 columns"),
        (b"a" + b" " * 2**22, "200 times"),
    ],
    ids=range(6),
)
def test_packed_vectors_are_refused(tmp_path, monkeypatch, content, limit):
    monkeypatch.setattr(limits, "SMALL_BYTES", 2**21)
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=f"limit of {limit}"):
        load_vectors(tmp_path / "v.vec.gz")
