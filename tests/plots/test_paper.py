"""The figures for a paper, and the folder of `linmap export --paper`."""

import base64
import io
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from streamlit.testing.v1 import AppTest

import linmap
from linmap_core.files import APP_ROOT
from linmap_core.plots import printed
from linmap_core.plots.live.view import linked_data
from linmap_core.plots.paper_plots import KINDS, Plot
from linmap_core.plots.thresholds import scores_at

RELEASED = Path(__file__).parents[1] / "release"
RESULT, THRESHOLD = "BERT-base → MiniLM-L6, mixed", 0.75


@pytest.fixture(scope="module")
def study():
    return linmap.open_study("demo-coref")


def page(view, /, **query):
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
    app.query_params.update(study="demo-coref", result=RESULT, t=str(THRESHOLD), **query)
    assert not app.switch_page(f"pages/{view}.py").run().exception
    return app


def charts(view, /, **query):
    """The traces of each chart on one of the dashboard's pages."""

    def decoded(value):
        is_array = "bdata" in value
        return (
            np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]) if is_array else value
        )

    specs = [chart.proto.spec for chart in page(view, **query).get("plotly_chart")]
    return [json.loads(spec, object_hook=decoded)["data"] for spec in specs]


def places(points):
    points = np.asarray(points, float)
    return np.sort(points[:, 0]), np.sort(points[:, 1])


@pytest.mark.slow
def test_the_kde_and_pair_plots_draw_the_dashboards_curves_and_points(study):
    (traces,) = charts("model_pairs", view="Pair plot")
    curves = [trace for trace in traces if trace["mode"] == "lines"]
    for kind in ("kde", "pairs"):
        axes = linmap.plot(study, kind, RESULT, THRESHOLD).axes
        lines = [line.get_xydata() for ax in axes for line in ax.lines]
        drawn = [line for line in lines if len(line) > 2]
        assert len(drawn) == len(curves) == 16
        for line, curve in zip(drawn, curves, strict=True):
            np.testing.assert_allclose(line.T, [curve["x"], curve["y"]], atol=1e-5)
        assert [THRESHOLD, THRESHOLD] in [line[:, 0].tolist() for line in lines]
    # The fifth panel has the first space across and the second upwards.
    shown = np.hstack([(t["x"], t["y"]) for t in traces if t["xaxis"] == "x5"]).T
    np.testing.assert_allclose(places(axes[4].collections[0].get_offsets()), places(shown))


@pytest.mark.slow
def test_the_pca_draws_the_dashboards_points(study):
    axes = linmap.plot(study, "pca", RESULT).axes
    for ax, traces in zip(axes, charts("projections"), strict=True):
        drawn = np.vstack([points.get_offsets() for points in ax.collections])
        shown = np.hstack([(trace["x"], trace["y"]) for trace in traces]).T
        np.testing.assert_allclose(places(drawn), places(shown), atol=1e-5)


@pytest.mark.slow
def test_the_errors_have_the_dashboards_bars(study):
    traces = [trace for panel in charts("errors") for trace in panel]
    axes = linmap.plot(study, "errors", RESULT, THRESHOLD).axes
    drawn = [[bar.get_width() for bar in ax.patches] for ax in axes]
    assert drawn == [list(trace["x"]) for trace in traces[2::3]]


@pytest.mark.slow
def test_the_curves_pass_through_the_dashboards_scores(study):
    table = page("thresholds").dataframe[0].value.set_index("Result")
    figure = linmap.plot(study, "thresholds", RESULT, THRESHOLD)
    names = figure.numbers.query("not is_baseline")["result"].unique()
    for ax in figure.axes:
        curves = [line for line in ax.lines if line.get_drawstyle() == "steps-post"]
        for name, curve in zip(names, curves, strict=True):
            score = curve.get_ydata()[curve.get_xdata() <= THRESHOLD + 1e-9][-1]
            assert round(score, 1) == pytest.approx(table.loc[name, ax.get_ylabel()])


def test_the_heat_map_prints_the_linked_views_cells(study):
    (ax,) = linmap.plot(study, "heatmap").axes
    cells = linked_data(study, False)["grids"][0]["cells"]
    sources, targets = ([t.get_text() for t in a.get_ticklabels()] for a in (ax.yaxis, ax.xaxis))
    at = [(text.get_text(), *map(int, text.get_position())) for text in ax.texts]
    drawn = {(sources[y], targets[x]): text for text, x, y in at}
    assert drawn == {(cell["source"], cell["target"]): cell["texts"][0] for cell in cells}


@pytest.mark.slow
def test_figures_fit_a_column_carry_the_caveat_and_leave_matplotlib_as_it_was(study):
    from matplotlib import pyplot

    flattered, before = replace(study, overlap="The splits overlap."), dict(mpl.rcParams)
    with ThreadPoolExecutor(2) as threads:
        files = list(threads.map(lambda k: linmap.plot(flattered, k).to_bytes("pdf"), KINDS))
    for file in files:
        (sheet,) = PdfReader(io.BytesIO(file)).pages
        assert float(sheet.mediabox.width) / 72 * 2.54 == pytest.approx(7.7)
        assert flattered.caveat_label in sheet.extract_text()
    assert dict(mpl.rcParams) == before
    assert pyplot.get_fignums() == []


def projection_of(*words):
    numbers = pd.DataFrame({"panel": words[0], "group": pd.Categorical(words), "marked": False})
    return Plot("pca", words[0], numbers.assign(x=range(len(words)), y=0))


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text():
    words = [r"$5 \or $6", "_hidden", "kʰɔɹ ɑ̃ŋ", "ёлка"]
    (sheet,) = PdfReader(io.BytesIO(printed.draw(projection_of(*words)).to_bytes("pdf"))).pages
    assert all(word in sheet.extract_text() for word in (r"$5 \or $6", "_hidden", "ɔɹ", "ёлка"))


@pytest.mark.filterwarnings("error")
def test_bengali_is_set_in_an_installed_font_and_shaped():
    if printed._family_with("ক") is None:
        pytest.skip("No Bengali font is installed.")
    figure = printed.draw(projection_of("ক্ষ", "কষ"))
    figure.to_bytes("pdf")
    widths = {t.get_text(): t.get_window_extent().width for t in figure.legends[0].get_texts()}
    # Shaped, the three letters are one conjunct. Unshaped, they are as wide as the two.
    assert widths["ক্ষ"] < 0.9 * widths["কষ"]


def test_a_letter_that_no_font_has_is_reported():
    with pytest.warns(linmap.LinmapWarning, match="No font"):
        printed.draw(projection_of("\U00030000"))


@pytest.mark.slow
def test_the_folder_has_the_thesiss_table_cites_what_it_uses_and_compiles(study, cli, tmp_path):
    command = "export", "demo-coref", "--paper", tmp_path, "--result", RESULT, "--threshold", 0.6
    assert cli(*command).code == 0
    table = pd.read_csv(tmp_path / "muc-b3.csv", index_col="Result")
    shown = scores_at(study, 0.75).set_index("Result")
    assert table["0.75 MUC R"].to_dict() == shown["MUC R"].to_dict()
    assert pd.read_csv(tmp_path / "errors.csv")["count"].sum() == len(study.errors(RESULT, 0.6))
    methods = (tmp_path / "methods.tex").read_text("utf-8")
    assert study.embeddings["BERT-base"].space.revision[:8] in methods
    entries = re.findall(r"@\w+\{(\w+),", (tmp_path / "references.bib").read_text("utf-8"))
    assert entries == re.findall(r"\\cite\{(\w+)\}", methods) == ["muc", "bcubed", "ceaf", "lea"]
    if shutil.which("pdflatex"):
        tex = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper"]
        assert b"Overfull" not in subprocess.check_output(tex, cwd=tmp_path)


@pytest.mark.slow
def test_one_file_in_the_way_stops_the_whole_folder_unless_it_is_forced(cli, tmp_path):
    (edited := tmp_path / "methods.tex").write_text("Edited.")
    command = "export", "demo-compare", "--paper", tmp_path
    assert cli(*command).code == 2
    assert (list(tmp_path.iterdir()), edited.read_text()) == ([edited], "Edited.")
    assert cli(*command, "--force").code == 0
    assert "bootstrap" in edited.read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("task", ["coref", "cognates", "change", "compare", "retrieval"])
def test_with_no_text_no_file_has_the_corpuss_words(task, cli, tmp_path):
    study = linmap.open_study(RELEASED / "format_2" / f"{task}.linmap")
    for table in study.tables.values():
        for column in table.filter(["label", "context", "first_label", "second_label", "gloss"]):
            if pd.api.types.is_string_dtype(table[column]):
                table[column] = "secret" + table[column]
    study.save(path := tmp_path / "study.linmap")
    folder = tmp_path / "paper"
    assert cli("export", path, "--paper", folder, "--no-text").code == 0
    assert (folder / "pca.pdf").is_file()
    for file in folder.iterdir():
        is_pdf = file.suffix == ".pdf"
        text = PdfReader(file).pages[0].extract_text() if is_pdf else file.read_text("utf-8")
        assert "secret" not in text, file.name
