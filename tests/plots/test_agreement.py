"""Every view of a mixed space gives the same figures."""

import json
import re
from pathlib import Path

import pytest

import linmap
from linmap_core.plots.report import html_report
from linmap_core.plots.scores import ranked_rows, score_table
from linmap_core.plots.survival import survival
from linmap_core.plots.tables import to_latex
from linmap_core.plots.thresholds import companions, scores_at
from linmap_core.study import Selection
from linmap_core.tasks.registry import task_of


@pytest.fixture(scope="module")
def study():
    return linmap.open_study(Path(__file__).parents[1] / "release" / "format_2" / "coref.linmap")


@pytest.fixture(scope="module")
def mixed(study):
    leader = study.leader("mapped")
    assert leader.mode == "mixed"
    return leader


def test_the_tables_and_figures_have_the_headline_with_its_interval(study, mixed):
    row = study.scores().set_index("name").loc[mixed.name]
    assert (row["low"], row["high"]) == mixed.interval
    assert row["beats_baselines"] == study.beats_baselines(mixed)
    assert study.metric().shown_interval(mixed.interval) in to_latex(score_table(study))
    assert {"kde", "thresholds", "errors"} <= set(linmap.figures(study, mixed.name))


def test_home_names_one_best_baseline_and_ranks_no_other_kind_of_score(study, mixed):
    home, best = survival(study), study.baselines(mixed)[0]
    assert next(row.name for row in home.rows if row.kind == "baseline") == best.name
    assert best.name in home.verdict
    top_map = next(row for row in ranked_rows(study) if row.kind == "mapped")
    assert study.result(top_map.name).mode == "mixed"


def test_the_report_counts_as_many_false_links_as_its_linked_view(study, mixed):
    data = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', html_report(study))[1])
    kinds = next(r["kinds"] for r in data["errors"]["results"] if r["name"] == mixed.name)
    links = task_of(study).links(study, mixed)
    is_false = (links["score"] > mixed.threshold) & (links["kind"] != "Coreferent")
    assert sum(k["count"] for k in kinds if k["error"] == "False link") == is_false.sum() > 0


def test_the_table_of_thresholds_gives_homes_verdict_and_none_at_a_dragged_line():
    study = linmap.open_study("demo-coref")
    at_home = score_table(study).set_index("Name")["Beats baselines"]
    here = scores_at(study, None).set_index("Result")["Beats baselines"].dropna()
    assert set(here) == {"yes", "no"}
    assert here.to_dict() == at_home[here.index].to_dict()
    assert "Beats baselines" not in scores_at(study, 0.7)


def test_probabilities_and_cosines_do_not_open_on_one_axis():
    study = linmap.open_study("demo-cognates")
    for name, kinds in (("ed (logistic)", {"learned"}), ("mBERT → LaBSE", {"mapped", "native"})):
        assert {study.result(n).kind for n in companions(Selection.of(study, name))} == kinds
