"""Scores and tie-breaking against trec_eval's, and the offset against its definition."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linmap
from linmap_core.tasks.retrieval.metrics import Judgements, kept
from linmap_core.tasks.retrieval.migration import even_offset
from linmap_core.tasks.retrieval.search import Dense, Ranking, Searcher
from tests.tasks.retrieval.recount import trec_eval


@given(st.integers(0, 10**6), st.integers(2, 40), st.floats(0, 0.9), st.booleans(), st.booleans())
def test_any_ranking_scores_as_in_trec_eval_ties_included(seed, size, density, labelled, whole):
    random, queries = np.random.default_rng(seed), np.arange(6)
    ids, asked = pd.Series(random.permutation(size).astype(str)), pd.Series(queries.astype(str))
    # Small whole numbers, so that most scores are tied.
    vectors = [random.integers(-2, 3, (n, 2)).astype("f4") for n in (len(queries), size)]
    among = None if whole else np.union1d(0, np.flatnonzero(random.random(size) < 0.6))
    if labelled:
        labels = random.integers(3, size=size)
        wanted = random.choice(labels, len(queries))
        grades = (wanted[:, None] == labels).astype(int)
    else:
        grades = random.integers(1, 4, (6, size)) * (random.random((6, size)) < density)
        grades[:, 0] = 1
    pairs = pd.merge(asked.rename("query_id"), ids.rename("doc_id"), how="cross")
    pairs = pairs.assign(grade=grades.ravel(), score=(vectors[0] @ vectors[1].T).ravel().tolist())
    judgements = (
        Judgements.of_labels(pd.Series(labels), pd.Series(wanted))
        if labelled
        else Judgements.of_pairs(ids, asked, pairs[pairs["grade"] > 0])
    )
    collection = SimpleNamespace(
        documents=ids.to_frame("id"), queries=pd.DataFrame({"itself": [-1] * len(queries)})
    )
    system = Dense.of(*vectors)
    ours = judgements.scores(queries, Searcher(collection).top(system, queries, among).found, among)
    pairs = pairs if whole else pairs[pairs["doc_id"].isin(ids[among])]
    theirs = trec_eval(pairs, pairs).loc[asked]
    theirs[pairs.groupby("query_id")["grade"].max() == 0] = np.nan
    pd.testing.assert_frame_equal(pd.DataFrame(ours, asked), theirs, check_names=False)


def test_every_exported_run_gets_its_reported_scores_from_trec_eval(beir, cli):
    study = linmap.run("retrieval", "set", **beir)
    study.save("s.linmap")
    qrels = pd.read_csv("set/qrels/test.tsv", sep="\t").set_axis(
        ["query_id", "doc_id", "grade"], axis=1
    )
    newest = linmap.predictions(study, "new")[["query_id", "doc_id"]]
    assert len(study.results) == 9
    for result in study.results:
        done = cli(
            "export", "s.linmap", "--predictions", "run.csv", "--result", result.name, "--force"
        )
        assert done.code == 0, done.err
        run = pd.read_csv("run.csv")
        assert list(run)[:4] == ["query_id", "doc_id", "rank", "score"]
        theirs = dict(trec_eval(qrels, run).sum() / 40) | {"kept10": len(run.merge(newest)) / 400}
        assert {key: result.scores[key] for key in theirs} == pytest.approx(theirs)


def test_kept_ignores_the_order():
    assert kept(np.array([[3, 1, 9, 8]]), np.array([[1, 2, 3, 4]])).tolist() == [0.5]


@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.25, 0.5, 0.9]), st.floats(-0.2, 0.2))
def test_the_offset_gives_each_part_its_share_of_the_hits(seed, share, handicap):
    scores = -np.sort(np.random.default_rng(seed).uniform(-0.8, -0.4, (2, 200, 10)))
    fresh, converted = scores[0], scores[1] - handicap
    offset = even_offset(Ranking(None, fresh), Ranking(None, converted), share)
    best = np.argsort(-np.hstack([fresh, converted + offset]))[:, :10]
    assert (best < 10).mean() == pytest.approx(share, abs=0.005)
