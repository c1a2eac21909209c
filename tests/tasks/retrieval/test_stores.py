"""The steps of docs/stores.md, run against a real pgvector and a real LanceDB."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

import linmap
from linmap_core.encoders import ALIASES

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[3]
WIDTH = 32


def blocks(*headings):
    """The page's code under these headings, for a tiny model and a small index."""
    page = (ROOT / "docs" / "stores.md").read_text("utf-8")
    page = page.replace("vector(384)", f"vector({WIDTH})").replace("--sample 2000", "--sample 200")
    sections = {section.partition("\n")[0]: section for section in page.split("\n## ")}
    return [b for h in headings for b in re.findall(r"```(\w+)\n(.*?)```", sections[h], re.S)]


def run_commands(cli, block):
    for command in block.replace("\\\n", "").splitlines():
        done = cli(*shlex.split(command)[1:])
        assert done.code == 0, done.err


def literals(vectors):
    return [f"[{','.join(map(str, vector))}]" for vector in vectors]


@pytest.fixture
def index(tiny_bert, tmp_path, monkeypatch):
    """The documents with their `old` and `new` vectors. The working folder holds the queries."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(ALIASES, "minilm-l6", ("MiniLM-L6", tiny_bert))
    rows = pd.read_csv(ROOT / "data" / "demo" / "helpdesk.csv", usecols=["text"])
    rows["text"] = rows["text"].mask(rows.index == 0, 'Two lines,\nand "quotes"')
    rows["id"] = [f"{n:05}" for n in rows.index]
    queries = rows[::5].assign(text=rows["text"] + "?")
    random = np.random.default_rng(0)
    stretch = np.geomspace(0.1, 3, WIDTH)[:, None] * random.normal(size=(WIDTH, 40))
    for table in (rows, queries):
        new = linmap.encode(tiny_bert, table["text"].tolist()).vectors
        table["new"], table["old"] = list(new), list((new @ stretch + 1).astype("f4"))
    queries[["id", "text"]].assign(embedding=literals(queries["old"])).to_csv(
        "queries.csv", index=False
    )
    pd.DataFrame({"query_id": queries["id"], "doc_id": queries["id"]}).to_csv(
        "qrels.csv", index=False
    )
    return rows


def best_ids(index, query_vector):
    cosines = normalize(np.stack(index["new"])) @ query_vector
    return index["id"].to_numpy()[np.argsort(-cosines)[:10]].tolist()


def postgres_programs():
    """The folder of a PostgreSQL that has pgvector: that of `make postgres`, or the system's."""
    made = (f"{folder}/postgres/bin" for folder in (ROOT / ".tools", "/opt/linmap"))
    folders = [*made, *Path("/usr/lib/postgresql").glob("*/bin"), *os.get_exec_path()]
    for config in filter(None, (shutil.which("pg_config", path=folder) for folder in folders)):
        asked = subprocess.run([config, "--bindir", "--sharedir"], capture_output=True, text=True)
        if asked.returncode == 0:
            programs, shared = map(Path, asked.stdout.splitlines())
            if (shared / "extension" / "vector.control").exists():
                return programs
    pytest.skip("no PostgreSQL with pgvector. `make postgres` installs one")


@pytest.fixture
def psql():
    """Starts a server on loopback. `psql(sql)` gives the lines of the answer."""
    programs = postgres_programs()
    # PostgreSQL refuses to run as root, and no other user may enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = str(probe.getsockname()[1])

        def serve(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        def ask(sql, *variables):
            place = ["-h", "127.0.0.1", "-p", port, "-U", "linmap", "-d", "postgres"]
            command = [programs / "psql", *place, "-XqAt", "-v", "ON_ERROR_STOP=1", *variables]
            done = subprocess.run(command, input=sql, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout.splitlines()

        serve("initdb", "-U", "linmap", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        serve("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            yield ask
        finally:
            serve("pg_ctl", "-w", "-m", "immediate", "stop")


def test_a_pgvector_table_is_converted_and_searched(psql, index, cli):
    index[["id", "text"]].assign(vector=literals(index["old"])).to_csv("load.csv", index=False)
    psql(
        "CREATE EXTENSION vector;\n"
        "CREATE TABLE documents (id text PRIMARY KEY, text text, embedding vector(40));\n"
        "\\copy documents FROM 'load.csv' CSV HEADER"
    )
    *steps, (_, search) = blocks("pgvector")
    for language, block in steps:
        if language == "sql":
            psql(block)
        else:
            run_commands(cli, block)
    joined = "SELECT count(*) FROM documents JOIN documents_new USING (id, text)"
    assert psql(joined) == [str(len(index))]
    for vector in index["new"][:60:10]:
        found = psql(search, "-v", f"query={literals([vector])[0]}")
        assert len(set(found) & set(best_ids(index, vector))) >= 9


def test_a_lancedb_table_is_converted_searched_and_reranked(index, cli):
    import lancedb

    stored = index[["id", "text"]].assign(embedding=index["old"])
    lancedb.connect("store").create_table("documents", stored)
    names = {}
    for language, block in blocks("LanceDB", "Serve re-ranking"):
        if language == "python":
            exec(block, names)
        else:
            run_commands(cli, block)
    converted = names["table"].to_pandas()
    assert (
        converted[["id", "text"]].to_numpy().tolist() == index[["id", "text"]].to_numpy().tolist()
    )
    for text, vector in index[["text", "new"]][:60:10].to_numpy():
        best = best_ids(index, vector)
        assert len({hit["id"] for hit in names["search"](vector)} & set(best)) >= 9
        assert [hit["id"] for hit in names["reranked"](text)] == best
    assert 50 < len(names["fresh"]) <= 300
