import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import linmap
from linmap_core.errors import InputError
from linmap_core.plots.report import html_report
from linmap_core.study import Selection
from linmap_core.tasks import registry
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.pair_classifier import KEPT_SYSTEM, PairClassifier
from linmap_core.tasks.cognates.ranking import rank_cognates
from tests.ui.test_pages import RELEASED, opened


def predictions_of(study, threshold=None, text=True):
    return registry.predictions_of(Selection.of(study, threshold=threshold), text)


@pytest.fixture(scope="module")
def earlier(small_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("earlier") / "earlier.linmap"
    options = {"features": "ed-sc", "classifiers": "logistic", "pair_specific": False}
    linmap.run("cognates", small_table, models=[], **options).save(path)
    return path


@pytest.fixture(scope="module")
def new_rows(demo_rows):
    """Pairs that share no word with the earlier study."""
    old = set(demo_rows[::4][["word_a", "word_b"]].to_numpy().ravel())
    rows = demo_rows[~demo_rows[["word_a", "word_b"]].isin(old).any(axis=1)]
    return rows[["word_a", "word_b", "label"]].reset_index(drop=True)


def applied(rows, earlier, folder, **options):
    rows.to_csv(folder / "new.csv", index=False)
    return linmap.run("cognates", folder / "new.csv", using=earlier, **options)


def test_unlabelled_pairs_come_back_with_their_own_columns(cli, earlier, new_rows, tmp_path):
    rows = new_rows.rename(columns={"word_a": "Assamese", "label": "gold"})
    rows = rows.assign(id=[f"{n:04}" for n in rows.index], probability="mine")
    rows.to_csv(new := tmp_path / "new.csv", index=False)
    out, table = tmp_path / "new.linmap", tmp_path / "answers.csv"
    words = "--columns", "word_a=Assamese", "--columns", "label=", "--out", out, "--json"
    summary = cli("cognates", new, "--using", earlier, *words).json
    assert cli("export", out, "--predictions", table).code == 0
    answers = pd.read_csv(table, dtype={"id": str, "gold": str})
    own = answers[["Assamese", "word_b", "gold", "id", "probability_given"]]
    assert own.to_numpy().tolist() == rows.to_numpy().tolist()
    assert (summary["results"][0]["scores"], summary["counts"]["pairs"]) == ({}, len(rows))
    assert predictions_of(linmap.open_study(out), text=False).to_csv().isascii()
    assert summary["counts"]["predicted_cognates"] == answers["predicted"].sum()
    assert f1_score(answers["gold"] == "1", answers["predicted"]) > 0.8
    assert not answers["seen_in_training"].any()


def test_the_studys_own_pairs_are_answered_but_not_scored(earlier, small_table):
    study = linmap.run("cognates", small_table, using=earlier)
    assert [result.scores for result in study.results] == [{}]
    assert predictions_of(study)["seen_in_training"].all()
    assert any("learned from, and are not scored" in note for note in study.notes)


def test_only_new_labelled_pairs_are_scored_and_each_once(earlier, new_rows, demo_rows, tmp_path):
    new = new_rows.assign(label=new_rows["label"].mask(new_rows.index < 5, ""))
    study = applied(pd.concat([demo_rows[::4][new.columns], new, new[-3:]]), earlier, tmp_path)
    answers, result = predictions_of(study), study.result(KEPT_SYSTEM)
    fresh = answers[answers["scored"]]
    assert study.counts["scored"] == len(fresh) == len(new) - 5
    assert result.scores["f1"] == pytest.approx(f1_score(fresh["label"] == "1", fresh["predicted"]))
    before = linmap.open_study(earlier)
    assert result.threshold == PairClassifier.of(before).threshold
    assert study.result("edit-distance").threshold == before.result("edit-distance").threshold
    strict = predictions_of(study, threshold=0.9)
    assert strict["predicted"].tolist() == (answers["probability"] >= 0.9).tolist()


def test_two_word_lists_become_ranked_cognates(cli, earlier, new_rows, write, tmp_path):
    cognates = new_rows[new_rows["label"] == "1"].drop_duplicates("word_a")
    ours = write("a.csv", "id,word", *(f"{n:03},{w}" for n, w in enumerate(cognates["word_a"])))
    theirs = write("b.txt", *sorted(new_rows["word_b"]), "latin")
    out, table = tmp_path / "ranked.linmap", tmp_path / "ranked.parquet"
    done = cli("cognates", ours, "--against", theirs, "--using", earlier, "--top", 3, "--out", out)
    assert "1 word(s) cannot be read as Bengali" in done.err
    assert cli("export", out, "--predictions", table).code == 0
    ranked = pd.read_parquet(table)
    assert ranked["rank"].tolist() == [1, 2, 3] * len(cognates)
    assert (np.diff(ranked["probability"].to_numpy().reshape(-1, 3)) <= 0).all()
    first = ranked[ranked["rank"] == 1]
    assert first["id_a"].tolist() == [f"{n:03}" for n in range(len(cognates))]
    assert (first["word_b"].to_numpy() == cognates["word_b"].to_numpy()).mean() > 0.8
    again = predictions_of(applied(ranked[["word_a", "word_b"]], earlier, tmp_path))
    np.testing.assert_allclose(again["probability"], ranked["probability"], atol=2e-6)


def test_every_row_of_the_first_list_is_answered_and_no_candidate_twice(earlier, write):
    ours = write("a.tsv", "কাপোৰ\tcloth", "কাপোৰ\tclothes")
    theirs = write("b.csv", "id,Bangla", "1,কাপড়", "2,জানালা", "3,কাপড়।")
    study = linmap.run(
        "cognates", ours, against=theirs, using=earlier, columns={"word_b": "Bangla"}
    )
    ranked = predictions_of(study)[["column 2_a", "id_b"]].to_numpy().tolist()
    assert ranked == [["cloth", "1"], ["cloth", "2"], ["clothes", "1"], ["clothes", "2"]]
    assert "1 word(s) repeat" in str(study.notes)
    assert "no column is called word" in str(study.notes)


def test_the_first_pass_keeps_what_judging_every_pair_puts_first(earlier, new_rows):
    study = linmap.open_study(earlier)
    classifier = PairClassifier.of(study)
    a = WordReader(study, 0).read(new_rows["word_a"][new_rows["label"] == "1"].tolist()[:40])
    b = WordReader(study, 1).read(new_rows["word_b"].unique().tolist())
    every = as_pairs([word for word in a for _ in b], b * len(a))
    best = classifier.probabilities(classifier.features(every)).reshape(len(a), -1).max(axis=1)
    found = rank_cognates(classifier, a, b, top=1, shortlist=10)
    assert np.isclose(found["probability"], best).mean() > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["word_a", "word_b"], ["word_a", "word_b", "label"]])
def test_an_applied_study_has_its_pages_and_its_report(
    earlier, new_rows, columns, tmp_path, monkeypatch
):
    study = applied(new_rows[columns], earlier, tmp_path)
    study.save(tmp_path / "new.linmap")
    monkeypatch.setenv("LINMAP_STUDIES", str(tmp_path / "new.linmap"))
    pages = {view: opened(view, study="new") for view in ("", *study.presentation.pages)}
    assert f"{len(new_rows)} rows." in [caption.value for caption in pages["predictions"].caption]
    assert "nothing for this page" in opened("ablations", study="new").info[0].value
    word = new_rows["word_a"][0]
    assert (word in html_report(study), word in html_report(study, False)) == (True, False)


def test_a_released_study_can_be_applied(write):
    new = write("new.csv", "word_a,word_b", "patomi,fadumel", "patomi,kiru")
    study = linmap.run("cognates", new, using=RELEASED / "cognates.linmap")
    assert predictions_of(study)["predicted"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["word_a,word_b", "হাত,হাত", "hat,হাত"], {}, r"row 3.*'hat' cannot be read as Assamese"),
        (["word_a,word_b,label", "হাত,হাত,maybe"], {}, "row 2"),
        (["word_a,word_b", "হাত,হাত"], {"maps": "cca"}, "Leave out --maps"),
        (["word_a,word_b", "হাত,হাত"], {"top": 3}, "--top goes with --against"),
        (["word_a,word_b", "হাত,হাত"], {"using": "demo-coref"}, "not a study that learned"),
        (["হাত"], {"against": "b.txt", "columns": {"word_a": "Form"}}, "no column 'Form'"),
        (["হাত"], {"using": None, "against": "b.txt"}, "Give --using STUDY too"),
    ],
)
def test_what_cannot_be_applied_is_refused(earlier, write, lines, options, message):
    with pytest.raises(InputError, match=message):
        linmap.run("cognates", write("new.csv", *lines), **{"using": earlier} | options)
