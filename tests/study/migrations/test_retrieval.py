from pathlib import Path

import linmap
from linmap_core.plots.report import html_report

STUDY = Path(__file__).parents[2] / "release" / "format_2" / "retrieval.linmap"


def test_a_study_of_format_2_exports_all_it_did_and_gives_no_verdict():
    study = linmap.open_study(STUDY)
    assert study.summary()["advice"] == {"action": "unknown"}
    assert (study.map("a → b").purpose_, study.map("b → a").purpose_) == ("index", "queries")
    assert "Run its command again" in study.map("a → b").verdict_
    assert len(linmap.predictions(study)) == 10 * study.counts["queries"]
    assert "Worst queries" in html_report(study)
