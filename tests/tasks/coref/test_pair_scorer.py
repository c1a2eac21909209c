"""The pair scorer: what it adds to cosines, what it learns from, and that its figures agree."""

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.study import Selection
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.coref.training import pair_scorer
from linmap_core.tasks.coref.views import scored_mentions
from linmap_core.tasks.coref.wrong_links import MISSED_LINK, wrong_links

NAME = "Pair scorer [average]"
OPTIONS = {"learn": "pair-scorer", "linkage": "average"}


@pytest.fixture(scope="module")
def by_act(mention_rows, tmp_path_factory):
    """Vectors that know what happened, but not in which story. Only the words around tell that."""
    path, random = tmp_path_factory.mktemp("acts") / "acts.npy", np.random.default_rng(0)
    acts = np.eye(4)[mention_rows["cluster"].str[-1].astype(int)]
    np.save(path, acts + random.normal(0, 0.05, acts.shape))
    return {"acts": str(path)}


@pytest.fixture(scope="module")
def study(small, by_act):
    return linmap.run("coref", small[0], vectors=by_act, **OPTIONS)


def test_the_words_around_part_what_the_cosines_fuse(study):
    assert study.result("acts [average]").scores["conll_f1"] < 0.8
    assert study.result(NAME).scores["conll_f1"] == pytest.approx(1)
    assert study.leader("learned", "native").name == NAME


def test_it_learns_from_train_alone(study, by_act, mention_rows, tmp_path):
    held = mention_rows["split"] != "train"
    other = mention_rows.assign(cluster=mention_rows["cluster"].mask(held, mention_rows["doc_id"]))
    other.to_csv(tmp_path / "other.csv", index=False)
    again = linmap.run("coref", tmp_path / "other.csv", vectors=by_act, **OPTIONS)
    assert np.array_equal(again.arrays["pair_weights"], study.arrays["pair_weights"])


def test_the_plots_and_the_missed_links_show_its_scores_and_not_cosines(study):
    items, pairs = scored_mentions(study), JudgedPairs.of(study).frame
    rows = items.index.to_numpy()
    scorer = pair_scorer.PairScorer(
        study.tables["items"], dict(study.tables["documents"].values), [study.vectors("acts")]
    )
    every = pd.DataFrame(scorer.scores(rows, study.arrays["pair_weights"]), rows, rows)
    assert list(JudgedPairs.of(study).scores(NAME)) == pytest.approx(
        [every.loc[a, b] for a, b in zip(pairs["first"], pairs["second"], strict=True)]
    )
    missed = wrong_links(Selection.of(study, NAME, 1.0))
    assert list(missed["error"]) == [MISSED_LINK] * (len(items) - items["cluster"].nunique())
    assert list(missed["score"]) == pytest.approx(
        [every.loc[a, b] for a, b in zip(missed["first"], missed["second"], strict=True)]
    )


def test_too_many_mentions_at_once_are_refused(small, by_act, monkeypatch):
    monkeypatch.setattr(pair_scorer, "MOST_MENTIONS", 10)
    with pytest.raises(linmap.InputError, match=r"up to 10 mentions.*--group-documents"):
        linmap.run("coref", small[0], vectors=by_act, **OPTIONS)
