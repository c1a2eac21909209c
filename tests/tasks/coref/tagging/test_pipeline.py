"""From a corpus to a tagger, and from plain articles to a table of clusters."""

import shutil

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import linmap
from linmap_core.files import APP_ROOT
from linmap_core.tasks.coref import TASK
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.scoring.metrics import score_clusters
from linmap_core.tasks.coref.tagging import network
from linmap_core.tasks.coref.tagging.tagger import Tagger
from linmap_core.ui import new_study

PIPELINE = "tiny-bert [found mentions]"
ARTICLES = {
    "a": "flood river began\nflood river ended",
    "b": "flood river began\nflood river grew",
    "none": "* * *",
}


@pytest.fixture(scope="module")
def tagged(mention_rows, tiny_bert, tmp_path_factory):
    """A folder with `mentions.csv`, whose test documents leave "spread" unmarked, and its study."""
    folder, rows = tmp_path_factory.mktemp("tagged"), mention_rows
    words = [row.text[row.start : row.end] for row in rows.itertuples()]
    rows = rows[(rows["split"] != "test") | (pd.Series(words) != "spread")]
    rows.to_csv(folder / "mentions.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "FEWEST_STEPS", 80)
        study = linmap.run("coref", folder / "mentions.csv", models=tiny_bert, find_mentions=True)
    study.save(folder / "tagged.linmap")
    return folder


def test_found_mentions_are_scored_beside_the_gold_ones_and_a_baseline(tagged):
    study, gold = linmap.open_study(tagged / "tagged.linmap"), pd.read_csv(tagged / "mentions.csv")

    def clusters(rows):
        return [
            set(map(tuple, own[["doc_id", "start", "end"]].values))
            for _, own in rows.groupby("cluster")
        ]

    key = clusters(gold[gold["split"] == "test"])
    for name in (PIPELINE, "seen-lemmas"):
        scores, response = study.result(name).scores, clusters(linmap.predictions(study, name))
        wanted, found = set().union(*key), set().union(*response)
        assert scores["mention_f1"] == pytest.approx(
            2 * len(wanted & found) / (len(wanted) + len(found))
        )
        assert scores["conll_f1"] == pytest.approx(score_clusters([(key, response)])["conll_f1"])
    baseline, pipeline = study.result("seen-lemmas"), study.result(PIPELINE)
    assert (baseline.scores["mention_p"], baseline.scores["mention_r"]) == (20 / 24, 1)
    assert pipeline.scores["mention_f1"] > 0.7
    assert study.baselines(pipeline, "conll_f1") == [baseline]
    assert study.leader("learned", "native").name == "tiny-bert"


def test_the_tagger_learns_nothing_from_test(tagged, tiny_bert, mention_rows, tmp_path):
    # Other test rows, and the training is still found done.
    mention_rows.to_csv(tmp_path / "all.csv", index=False)
    then = linmap.open_study(tagged / "tagged.linmap")
    now = linmap.run("coref", tmp_path / "all.csv", models=tiny_bert, find_mentions=True)
    weights = Tagger.of(now).arrays()
    assert weights
    assert all(np.array_equal(then.arrays[name], own) for name, own in weights.items())
    assert now.extras["tagger_thresholds"] == then.extras["tagger_thresholds"]


def test_the_baseline_keeps_to_the_document_groups_too(tagged, tiny_bert):
    options = {"models": tiny_bert, "find_mentions": True, "group_documents": True}
    study = linmap.run("coref", tagged / "mentions.csv", **options)
    found = linmap.predictions(study, "seen-lemmas")
    wanted = [found["doc_id"].str[:-2], "mention"]
    assert list(found["cluster"]) == list(found.groupby(wanted, sort=False).ngroup())


@pytest.mark.slow
def test_plain_articles_become_a_table_of_clusters_and_open_in_the_reader(
    tagged, tiny_bert, cli, tmp_path, empty_cache, monkeypatch
):
    # On a colleague's machine, which has only the study's file and the frozen model.
    monkeypatch.chdir(shutil.copytree(tiny_bert, tmp_path / "tiny-bert").parent)
    (tmp_path / "articles").mkdir()
    for name, text in ARTICLES.items():
        (tmp_path / "articles" / f"{name}.txt").write_text(text, newline="\r\n")
    out, table = tmp_path / "new.linmap", tmp_path / "clusters.csv"
    using = "--using", tagged / "tagged.linmap", "--out", out
    summary = cli("coref", tmp_path / "articles", *using, "--json").json
    assert summary["counts"]["articles_with_no_mention"] == 1
    assert cli("export", out, "--predictions", table).code == 0
    found = pd.read_csv(table)
    assert [ARTICLES[r.doc_id][r.start : r.end] for r in found.itertuples()] == list(
        found["mention"]
    )
    assert {"began", "ended", "grew"} <= set(found["mention"])
    assert found[found["mention"] == "began"].groupby("cluster")["doc_id"].agg(set).tolist() == [
        {"a", "b"}
    ]

    rows = pd.DataFrame(
        {"doc_id": ARTICLES.keys(), "text": ARTICLES.values(), "paper": list("xyz")}
    )
    rows.to_csv(tmp_path / "articles.csv", index=False)
    again = linmap.predictions(linmap.run("coref", tmp_path / "articles.csv", using=out))
    assert again[["start", "cluster"]].equals(found[["start", "cluster"]])
    assert set(zip(again["doc_id"], again["paper"], strict=True)) == {("a", "x"), ("b", "y")}

    for study, views in ((out, ["reader", "errors"]), (using[1], TASK.pages[:1])):
        monkeypatch.setenv("LINMAP_STUDIES", str(study))
        app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
        assert not app.run().exception
        for view in views:
            assert not app.switch_page(f"pages/{view}.py").run().exception
            said = "".join(part.value for part in app.markdown)
            assert view != "reader" or "mentions to others" in said


@pytest.mark.slow
def test_the_form_applies_a_study_to_articles(tagged, tmp_path, monkeypatch):
    for name, text in ARTICLES.items():
        (tmp_path / f"{name}.txt").write_text(text)
    runs = []
    monkeypatch.setenv("LINMAP_READ_ONLY", "0")
    monkeypatch.setenv("LINMAP_STUDIES", str(tagged / "tagged.linmap"))
    monkeypatch.setattr(new_study, "start_job", lambda *run: runs.append(run))
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
    app.switch_page("pages/new_study.py").run().radio[0].set_value("A path").run()
    next(box for box in app.text_input if box.label == "Its path").set_value(str(tmp_path))
    next(box for box in app.selectbox if box.key.endswith("using")).select_index(0).run()
    next(button for button in app.button if button.label == "Run").click().run()
    [(task, given)] = runs
    found = linmap.predictions(linmap.run(task, **given))
    assert list(found["mention"]) == ["began", "ended", "began", "grew"]


def test_what_cannot_be_done_names_its_remedy(tagged, small, tiny_bert, cli, tmp_path):
    (tmp_path / "a.txt").write_text("...")
    table, model = tagged / "mentions.csv", ("--models", tiny_bert)
    for arguments, remedy in (
        ((tmp_path,), "--using STUDY"),
        ((tmp_path, "--using", "demo-coref"), "again with --find-mentions"),
        ((tmp_path, "--using", tagged / "tagged.linmap"), "finds no mention"),
        ((table, "--find-mentions", "--protocol", "paper", *model), "no training split"),
        ((small[0], "--find-mentions", "--vectors", f"a={small[1]['clean']}"), "--models"),
    ):
        finished = cli("coref", *arguments)
        assert finished.code == 2 and remedy in finished.err


@pytest.mark.parametrize(
    ("models", "reads"), [(None, "roberta"), (("mpnet",), "roberta"), (("xlm-r@8",), "xlm-roberta")]
)
def test_the_tagger_is_english_only_if_the_models_are(models, reads):
    assert CorefOptions(models=models).tagger_reads().split("/")[-1].startswith(reads)
