"""The maps of a coreference run: what they are fitted on, and how a mixed space is scored."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import linmap
from linmap_core.encoders import encode, words_in
from linmap_core.encoders.transformer import Runner
from linmap_core.maps import make_map
from linmap_core.spaces import unit
from linmap_core.study import Selection, open_study
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.coref import passages
from linmap_core.tasks.coref.clustering import single_linkage
from linmap_core.tasks.coref.clustering.halves import Halves
from linmap_core.tasks.coref.clustering.linkage import Clustering
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.coref.wrong_links import wrong_links

SHARED = "a → b (shared)"


@pytest.fixture(scope="module")
def models(tiny_bert, tiny_wide_bert):
    return [f"a={tiny_bert}", f"b={tiny_wide_bert}"]


@pytest.fixture(scope="module")
def study(small, models):
    return linmap.run("coref", small[0], models=models, context="document")


def corrected_cosines(vectors, is_mapped, gain):
    cosines = unit(vectors) @ unit(vectors).T
    return np.where(is_mapped[:, None] != is_mapped, np.minimum(gain * cosines, 1), cosines)


def test_ridge_and_shared_are_the_default_and_the_paper_protocol_has_ridge_alone(study, small):
    assert [record.method for record in study.maps.values()] == ["ridge"] * 2 + ["shared"] * 2
    paper = linmap.run("coref", small[0], vectors=small[1], protocol="paper")
    assert {record.method for record in paper.maps.values()} == {"ridge"}
    assert not [result for result in paper.results if result.name.endswith("no map")]


def test_a_shared_map_is_fitted_on_every_word_of_the_training_texts(study, models, mention_rows):
    texts = mention_rows["text"][mention_rows["split"] == "train"].unique()
    every = [word for text in texts for word in words_in(text)]
    x, y = (encode(model, every) for model in models)
    assert study.map(SHARED).transform(x) == pytest.approx(
        make_map("shared").fit(x, y).transform(x), abs=1e-3
    )


def test_the_words_cost_no_second_pass(small, models, monkeypatch, tmp_path):
    monkeypatch.setenv("LINMAP_CACHE", str(tmp_path))
    read, run = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda self, batch: read.extend(batch) or run(self, batch))
    study = linmap.run("coref", small[0], models=models, context="document")
    assert len(read) == 2 * study.tables["items"]["doc_id"].nunique()


def test_words_are_bounded_and_come_from_no_document_with_a_held_out_mention(
    mention_rows, tmp_path, monkeypatch
):
    rows = mention_rows.copy()
    rows.loc[0, "split"] = "test"
    rows.to_csv(tmp_path / "mentions.csv", index=False)
    corpus = read_corpus(str(tmp_path / "mentions.csv"))
    found = passages.training_words(corpus, corpus.mentions, "document")
    allowed = set(rows["text"][rows["split"] == "train"]) - {rows["text"][0]}
    assert {word.text for word in found} == allowed
    monkeypatch.setattr(passages, "MOST_WORDS", 20)
    assert passages.training_words(corpus, corpus.mentions, "document") == found[:20]


@pytest.mark.parametrize("compact", [False, True])
def test_a_saved_study_gives_back_the_map_that_was_scored(small, models, tmp_path, compact):
    linmap.run("coref", small[0], models=models, compact=compact).save(tmp_path / "s.linmap")
    opened = open_study(tmp_path / "s.linmap")
    pairs, is_mapped = JudgedPairs.of(opened).frame, opened.tables["items"]["mapped"].to_numpy()
    for name in (f"{SHARED}, mixed", "b → a (shared), mixed"):
        gain = opened.map(name).agreement_ ** -0.5
        expected = corrected_cosines(opened.vectors(name), is_mapped, gain)
        assert Selection.of(opened, name).pair_scores == pytest.approx(
            expected[pairs["first"], pairs["second"]], abs=1e-5
        )


def test_wrong_links_have_the_corrected_scores(study):
    result = study.result(f"{SHARED}, mixed")
    is_mapped = study.tables["items"]["mapped"].to_numpy()
    gain = result.details["cross_half_gain"]
    expected = corrected_cosines(study.vectors(result.name), is_mapped, gain)
    errors = wrong_links(Selection.of(study, result.name, 0.99))
    assert gain > 1 and (is_mapped[errors["first"]] != is_mapped[errors["second"]]).any()
    assert errors["score"].to_numpy() == pytest.approx(
        expected[errors["first"], errors["second"]], abs=1e-5
    )


@pytest.mark.parametrize(
    ("method", "tile", "device"),
    [("single", 1024, "cpu"), ("single", 32, "cpu"), ("single", 32, "cpu:0"), ("average", 0, "")],
)
def test_every_search_gives_scipys_tree_of_the_corrected_cosines(monkeypatch, method, tile, device):
    monkeypatch.setattr(single_linkage, "TILE", tile)
    random = np.random.default_rng(0)
    vectors, is_mapped = random.normal(size=(150, 8)), random.random(150) < 0.5
    rows = np.arange(20, 150)
    distances = 1 - corrected_cosines(vectors[rows], is_mapped[rows], 1.1)
    expected = 1 - linkage(squareform(distances, checks=False), method)[:, 2]
    clustering = Clustering("", method == "average", None, device, Halves(is_mapped, 1.1))
    assert clustering.tree(rows, vectors[rows]).similarity == pytest.approx(expected, abs=1e-5)


def test_no_map_is_a_baseline_of_the_mixed_results_where_the_widths_are_equal(small, study):
    assert not [result for result in study.results if result.name.endswith("no map")]
    clean = small[1]["clean"]
    same = linmap.run("coref", small[0], vectors=small[1] | {"copy": clean})
    for source, target, is_beaten in (("clean", "turned", True), ("clean", "copy", False)):
        baseline = same.result(f"{source} → {target}, no map")
        mixed = same.result(f"{source} → {target} (shared), mixed")
        assert baseline in same.baselines(mixed)
        assert baseline not in same.baselines(same.result(source))
        assert (mixed.scores["conll_f1"] > baseline.scores["conll_f1"]) == is_beaten
