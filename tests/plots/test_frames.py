"""A study's tidy frames."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score

import linmap
from linmap_core.spaces import unit


@pytest.fixture(scope="module")
def study():
    return linmap.open_study("demo-coref")


def test_pairs_hold_the_words_and_the_cosines_of_their_vectors(study):
    pairs = study.pairs("MiniLM-L6", 0.7)
    vectors, labels = unit(study.vectors("MiniLM-L6")), study.tables["items"]["label"].to_numpy()
    cosines = (vectors[pairs["first"]] * vectors[pairs["second"]]).sum(axis=1)
    np.testing.assert_allclose(pairs["score"], cosines, atol=2e-3)
    assert pairs["second_label"].tolist() == labels[pairs["second"]].tolist()
    assert (pairs["accepted"] == (pairs["score"] > 0.7)).all()


def test_pairs_errors_and_scores_agree_at_any_threshold():
    study, name = linmap.open_study("demo-cognates"), "LaBSE"
    scores = study.scores(thresholds=[0.6, 0.8]).query("name == @name")
    for threshold, f1 in zip([0.6, 0.8], scores["f1"], strict=True):
        pairs = study.pairs(name, threshold)
        assert f1 == pytest.approx(f1_score(pairs["label"], pairs["accepted"]))
        assert len(study.errors(name, threshold)) == (pairs["label"] != pairs["accepted"]).sum()


def test_a_projection_is_scikit_learns_but_for_a_turn_and_a_scale(study):
    points = study.projection("MiniLM-L6", dimensions=3)
    theirs = PCA(3, svd_solver="full").fit_transform(
        unit(study.vectors("MiniLM-L6", points["item"]))
    )
    ours, theirs = (p / np.linalg.norm(p) for p in (points[["x", "y", "z"]].to_numpy(), theirs))
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


def test_a_result_that_lacks_a_frame_is_refused_with_those_that_have_it(study):
    with pytest.raises(linmap.InputError, match=r"singletons has no errors\. Choose from: MiniLM"):
        study.errors("singletons")


def test_the_figures_count_the_errors_that_the_frame_lists():
    study = linmap.open_study("demo-compare")
    titles = [note.text for note in linmap.figures(study)["errors"].layout.annotations]
    assert f"<b>Not retrieved: {len(study.errors()):,}</b>" in titles
