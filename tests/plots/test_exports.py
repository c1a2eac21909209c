"""Curves, tables and figures as files. Each figure starts a browser, so few are drawn."""

import asyncio
import io
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import kaleido
import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import psutil
import pytest
from choreographer.browsers import Chromium
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from plotly.subplots import make_subplots
from pypdf import PdfReader
from scipy.stats import gaussian_kde

import linmap
from linmap_core.errors import InputError
from linmap_core.plots.density import densities
from linmap_core.plots.scores import score_table
from linmap_core.plots.static import to_image
from linmap_core.plots.tables import to_csv, to_latex, to_xlsx
from linmap_core.plots.theme import literal


@given(st.integers(0, 999), st.integers(20, 500), st.sampled_from([1e-3, 0.1, 1]))
def test_a_kde_is_within_a_hundredth_of_scipys_peak(seed, size, spread):
    values = 1 - spread * np.random.default_rng(seed).beta(2, 5, size)
    found = densities(pd.DataFrame({"pair_type": "a", "space": values}), ["space"])["space"]
    expected = gaussian_kde(values)(found.grid)
    assert np.abs(found.curves["a"] - expected).max() < 0.01 * expected.max()


def test_no_curve_runs_past_a_cosine_of_1():
    pairs = pd.DataFrame({"pair_type": "a", "space": [-1, 0.2, 0.99, 1.0002]})
    assert densities(pairs, ["space"])["space"].grid[[0, -1]].tolist() == [-1, 1]


def test_baselines_differ_in_their_dashes():
    curves = linmap.figures(linmap.open_study("demo-coref"))["thresholds"].data
    dashes = [trace.line.dash for trace in curves if trace.showlegend and trace.line.dash]
    assert len(set(dashes)) == len(dashes) > 2


def test_the_paper_protocol_is_named_on_every_table_and_figure(cli, tmp_path):
    path = Path(__file__).parents[1] / "release" / "coref-paper.linmap"
    label, csv, latex = "Not held out: paper protocol", tmp_path / "a.csv", tmp_path / "a.tex"
    assert cli("export", path, "--csv", csv, "--latex", latex).code == 0
    assert set(pd.read_csv(csv)["caveat"]) == {label}
    assert label in latex.read_text("utf-8")
    figures = linmap.figures(linmap.open_study(path))
    assert len(figures) == 7
    assert all(figure.layout.annotations[-1].text.endswith(label) for figure in figures.values())


def texts(svg):
    return ["".join(text.itertext()) for text in svg.findall(".//{*}text")]


def marks(svg, trace, mark):
    groups = [g for g in svg.findall(".//{*}g") if trace in g.get("class", "").split()]
    return [p for g in groups for p in g.findall(f".//{{*}}path[@class='{mark}']") if p.get("d")]


@pytest.mark.slow
def test_any_figure_is_drawn_as_vectors_with_its_text_even_in_a_running_event_loop(tmp_path):
    typed, values = "<b>$a$ & কুল", [1, 2, 2, 3, 3, 3]
    figure = make_subplots(1, 4).update_layout(title="Four kinds", xaxis_title="Cosine")
    figure.add_box(y=values, name="ɦat", row=1, col=1)
    figure.add_violin(y=values, name="слово", row=1, col=2)
    figure.add_histogram(x=values, xbins={"start": 0.5, "size": 1}, row=1, col=3)
    figure.add_scattergl(y=values, mode="markers", name=literal(typed), row=1, col=4)
    before = figure.to_json()

    async def notebook_cell():
        linmap.save_figure(figure, tmp_path / "figure.SVG")

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, notebook_cell()).result()
    svg = ElementTree.parse(tmp_path / "figure.SVG")
    assert {"Four kinds", "Cosine", "ɦat", "слово", typed} <= set(texts(svg))
    assert len(marks(svg, "boxlayer", "box")) == len(marks(svg, "violinlayer", "violin")) == 1
    assert len(svg.findall(".//{*}g[@class='trace bars']//{*}path")) == 3
    assert len(marks(svg, "scatterlayer", "point")) == 6
    assert svg.findall(".//{*}image") == []
    assert figure.to_json() == before


@pytest.mark.slow
def test_a_studys_figure_keeps_its_labels_and_takes_a_title_as_pdf(tmp_path):
    figure = linmap.figures(linmap.open_study("demo-coref"))["kde"]
    linmap.save_figure(figure.update_layout(title="Слово ɦat"), tmp_path / "kde.pdf")
    [page] = PdfReader(tmp_path / "kde.pdf").pages
    text = "".join(page.extract_text().split())
    assert all(label in text for label in ("Словоɦat", "Cosinesimilarity", "Coreferent"))
    assert len(page.images) == 0
    baselines = []

    def note(text, canvas, line, *_):
        if text.strip():
            baselines.append(line[4] * canvas[1] + line[5] * canvas[3] + canvas[5])

    page.extract_text(visitor_text=note)
    assert min(baselines) > 7.2, "the axis titles are lost in the margin of a tenth of an inch"


@pytest.mark.slow
def test_a_png_is_drawn_with_no_request_and_leaves_no_process(tmp_path, monkeypatch):
    asked = []

    class Recorder(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    monkeypatch.setenv("DRAWN_FOR", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        linked = {"source": f"http://127.0.0.1:{server.server_port}/a.png", "sizex": 1, "sizey": 1}
        bar = go.Bar(y=[1], marker_color="#0072B2")
        figure = go.Figure(bar, {"width": 400, "height": 300, "images": [linked]})
        try:
            picture = Image.open(io.BytesIO(to_image(figure, "png"))).convert("RGB")
        finally:
            server.shutdown()
    assert asked == []
    assert picture.size == (800, 600)
    assert picture.getpixel((400, 300)) == (0x00, 0x72, 0xB2)
    assert picture.getpixel((5, 5)) == (255, 255, 255)
    started = [
        process
        for process in psutil.process_iter(["environ", "cmdline"])
        if (process.info["environ"] or {}).get("DRAWN_FOR") == str(tmp_path)
        and process.pid != os.getpid()
    ]
    assert psutil.wait_procs(started, timeout=20)[1] == []


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setattr(Chromium, "find_browser", lambda **_: None)
    monkeypatch.setattr(kaleido, "get_chrome_sync", lambda: pytest.fail("Chrome was downloaded"))


def test_with_no_browser_to_be_had_the_message_says_what_to_install(no_browser, tmp_path):
    with pytest.raises(InputError, match=r"^Saving a figure needs Chrome.*kaleido_get_chrome"):
        linmap.save_figure(go.Figure(), tmp_path / "a.svg")
    with pytest.raises(InputError, match="svg, pdf, png"):
        linmap.save_figure(go.Figure(), tmp_path / "a.gif")
    assert list(tmp_path.iterdir()) == []


def test_pretraining_needs_no_browser(no_browser, cli, tmp_path):
    words = np.random.default_rng(0).choice(["river", "bank", "water", "money", "the"], (300, 12))
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, words)))
    out = tmp_path / "model"
    done = cli("pretrain", tmp_path / "corpus.txt", "--out", out, "--steps", 2, "--json")
    assert done.json["losses"]
    assert {path.name for path in out.glob("loss.*")} == {"loss.csv", "loss.svg"}


def csv_column(values):
    read = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"a": values, "b": 0}))), dtype=str)
    return read["a"].fillna("").tolist()


def test_a_cell_that_looks_like_a_formula_stays_text():
    typed = ["=1+1", "@a", "-ing", "+91", "-1+1", "-0.1 to 0.2+A1", "-0.1 to 0.2\n=A1", "\t=1"]
    assert csv_column(typed) == [f"'{text}" for text in typed]
    assert to_csv(pd.DataFrame({"=A1": ["কুল"]})).decode("utf-8-sig").split() == ["'=A1", "কুল"]
    assert r"50\% \& \$x\_1\$" in to_latex(pd.DataFrame({"word": ["50% & $x_1$"]}))


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "007", "https://example.org", "হাত"]
    table = pd.DataFrame({"=text": texts, "score": np.float32([0.1, np.nan, 3, -2]), "n": 1})
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(table))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=text", *texts]
    ]
    assert [cell.value for cell in sheet["B"]] == ["score", 0.1, None, 3, -2]
    with pytest.raises(InputError, match="Row 2 has a text of over 32,767"):
        to_xlsx(pd.DataFrame({"text": ["a" * 40_000]}))


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
def test_a_workbook_that_finds_no_room_gives_a_message():
    script = (
        "import resource, pandas; from linmap_core.plots.tables import to_xlsx; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)); "
        "to_xlsx(pandas.DataFrame({'a': range(9999)}))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "InputError: The workbook cannot be built" in done.stderr


def test_negative_scores_and_intervals_are_written_as_they_are():
    scores = ["-0.120 to 0.300", "-3.1 to -0.4", "-0.10 (-0.25 to 0.05)", "+0.5"]
    assert csv_column([*scores, -0.5]) == [*scores, "-0.5"]


def test_csv_numbers_have_no_noise_and_lose_no_whole_digit():
    narrow = np.float32([0.7, 0.549, 1e-8])
    for values in (narrow, narrow.astype(float), pd.Series(list(narrow), dtype=object)):
        assert csv_column(values) == ["0.7", "0.549", "1e-08"]
    assert csv_column([0.1 + 0.2, 12, np.nan, 123456789]) == ["0.3", "12", "", "123456789"]


SENTENCES = pd.DataFrame({"Sentence": ["[A] ⟦naïve⟧ 50% *cut*, " * 9] * 20, "λ → ρ²": -0.5})
SCRIPTS = pd.DataFrame({"Word": ["কুল", "ৰাতি", "слово"], "IPA": ["kul", "ɹati", "ˈsɫovə"]})


def test_latex_asks_for_xelatex_only_where_it_is_needed():
    assert "XeLaTeX" in to_latex(SCRIPTS).splitlines()[1]
    assert "XeLaTeX" not in to_latex(SENTENCES)


def test_a_long_latex_table_is_cut_into_parts_and_loses_no_row():
    latex = to_latex(pd.DataFrame({"Rank": range(100)}))
    assert latex.count("Rank") == 3
    assert re.findall(r"(?m)^(\d+) ", latex) == [str(rank) for rank in range(100)]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_tables_compile_as_their_comment_says_and_fit_the_page(engine, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    wide = score_table(linmap.open_study("demo-cognates"), every_score=True)
    tables = [wide, SENTENCES, SENTENCES[:0]] if engine == "pdflatex" else [SCRIPTS]
    body = "\n".join(map(to_latex, tables))
    preamble = "".join(re.findall(r"\\usepackage.*", body))
    document = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    command = [engine, "-interaction=nonstopmode", "paper"]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
    log = (tmp_path / "paper.log").read_text("utf-8", "replace")
    if re.search(r"(\.sty' not|cannot be\s+)\s*found", log):
        pytest.skip("this TeX lacks a package or the font")
    assert re.findall(r"(?m)^(?:!|Overfull|Missing character).*", log) == []
    assert PdfReader(tmp_path / "paper.pdf").pages


def test_a_report_can_leave_the_corpus_text_out(cli, tmp_path):
    items = linmap.open_study("demo-coref").tables["items"].query("scored")
    words = max(re.findall(r"[\w ]+", items["context"].iloc[0]), key=len)
    for flag, quoted in (("--text", True), ("--no-text", False)):
        assert cli("export", "demo-coref", "--html", tmp_path / "r.html", flag, "--force").code == 0
        assert (words in (tmp_path / "r.html").read_text("utf-8")) == quoted
