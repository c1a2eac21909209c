"""The advice, against a search of the whole index that is made apart."""

import re

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.tasks.retrieval.views import Reranking, RerankingCost
from tests.tasks.retrieval.worlds import World, blurred, easy, rotated, topics


def advice(study):
    return study.summary()["advice"]


@pytest.mark.parametrize(("way", "action"), [("index", "convert"), ("queries", "map-queries")])
def test_a_map_that_keeps_the_new_models_quality_is_advised(way, action):
    world = easy()
    study = world.run(way=way)
    fitted = study.map(advice(study)["map"])
    assert (advice(study)["action"], fitted.purpose_) == (action, way)
    assert fitted.verdict_ == study.finding
    truth = world.ndcg(world.cosines(way, fitted)) / world.ndcg(world.cosines("new"))
    assert advice(study)["share"] == pytest.approx(truth, abs=0.02)


def test_a_worse_model_means_stay_and_its_maps_say_so():
    world = easy()
    study = World(world.labels, world.new, world.old, world.queries).run()
    assert (advice(study)["action"], advice(study)["map"]) == ("stay", None)
    assert all(study.map(n).verdict_.startswith("This map is not advised") for n in study.maps)


def test_reranking_is_advised_where_a_map_alone_falls_short():
    world = blurred(0.9)
    study = world.run()
    assert (advice(study)["action"], advice(study)["rerank"]) == ("rerank", 50)
    old = world.cosines("old")
    curve = Reranking.of(study)["old"].set_index("depth")["ndcg10"]
    embedded = RerankingCost.of(study).in_the_end("old")
    for depth in (10, 50, 200):
        reranked = world.reranked(old, depth)
        assert curve[depth] == pytest.approx(world.ndcg(reranked))
        assert embedded[depth] == pytest.approx((reranked > -2).any(axis=0).mean())
    assert study.result("old").scores["reranked_ndcg10"] == curve[50]
    assert all("reranked_ndcg10" in study.result(name).scores for name in study.maps)


def test_re_embedding_is_advised_where_the_old_hits_are_too_poor_to_rerank():
    assert advice(blurred(2).run())["action"] == "re-embed"


def test_without_judgements_there_is_no_verdict():
    labels, centres, random = topics(1200, 30, 16)
    old, new = (centres + size * random.normal(size=centres.shape) for size in (0.3, 1.2))
    world = World(labels, rotated(old, random), new.astype("f4"), 200)
    study = world.run(judged=False, real_queries=False)
    fitted = study.map("old → new")
    assert world.ndcg(world.cosines("index", fitted)) < world.ndcg(world.cosines("old"))
    assert advice(study) == {"action": "unknown"}
    assert "--qrels" in study.finding
    assert "cannot tell" in fitted.verdict_


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_pairs_are_refused(seed):
    world = easy(600, 100)
    shuffled = np.random.default_rng(seed).permutation(world.new)
    with pytest.raises(linmap.InputError, match="no better than shuffled"):
        linmap.run("retrieval", vectors={"old": world.old, "new": shuffled})


@pytest.mark.slow
def test_a_map_that_memorised_its_pairs_is_not_advised():
    labels, centres, random = topics(4000, 400, 768)
    old, new = (centres + size * random.normal(size=centres.shape) for size in (2.3, 1))
    world = World(labels, rotated(old, random), new.astype("f4"), 300)
    study = world.run(slice(1000), real_queries=False, pairs=400, way="index")
    best = study.leader("mapped")
    assert world.ndcg(world.cosines("index", study.map(best.name))) < world.ndcg(
        world.cosines("old")
    )
    assert best.scores["ndcg10"] < study.result("old").scores["ndcg10"]
    assert advice(study)["action"] != "convert"


@pytest.mark.slow
def test_a_sample_foretells_the_whole_index():
    world = easy(8000, 400)
    study = world.run(sample=800, way="index")
    old, new = (world.ndcg(world.cosines(model)) for model in ("old", "new"))
    converted = world.ndcg(world.cosines("index", study.map(advice(study)["map"])))
    assert advice(study)["action"] == "convert"
    assert (study.counts["whole index"], study.counts["documents"]) == (7600, 800)
    assert study.result("old").scores["whole_ndcg10"] == pytest.approx(old)
    assert advice(study)["share"] == pytest.approx(converted / new, abs=0.03)
    assert advice(study)["gain"] == pytest.approx(converted - old, abs=0.01)
    in_sample = study.leader("mapped").scores["ndcg10"] - study.result("old").scores["ndcg10"]
    assert in_sample > converted - old + 0.03


def test_a_query_with_enough_relevant_documents_in_the_sample_adds_none_and_is_scored():
    world = easy(3000, 300)
    relevant = np.argwhere(world.labels[-300:, None] == world.labels[:-300]) + 1
    study = linmap.run(
        "retrieval",
        vectors={"old": world.old[:-300], "new": world.new[:-300]},
        query_vectors={"old": world.old[-300:], "new": world.new[-300:]},
        qrels=pd.DataFrame(relevant, columns=["query_id", "doc_id"]),
        sample=900,
        maps=["ridge"],
    )
    assert study.counts["queries"] + study.counts["dev queries"] == 300
    assert study.counts["documents"] < 1000


@pytest.mark.slow
def test_a_sample_does_not_flatter_reranking():
    random = np.random.default_rng(0)
    new = random.normal(size=(20_000, 24))
    new = np.r_[new, new[:300] + 0.2 * random.normal(size=(300, 24))].astype("f4")
    old = rotated(new + 0.8 * random.normal(size=new.shape), random)
    world = World(np.r_[np.arange(20_000), np.arange(300)], old, new, 300)
    ids = np.arange(1, 301).astype(str)
    study = linmap.run(
        "retrieval",
        vectors={"old": old[:-300], "new": new[:-300]},
        query_vectors={"old": old[-300:], "new": new[-300:]},
        qrels=pd.DataFrame({"query_id": ids, "doc_id": ids}),
        sample=400,
    )
    items = study.tables["items"]
    asked = items["id"][items["role"] == "query"].astype(int) - 1
    truth = world.ndcg(world.reranked(world.cosines("old"), 50), asked)
    assert truth < 0.9
    assert study.result("old").scores["reranked_ndcg10"] == pytest.approx(truth, abs=0.01)
    assert study.counts["exported pairs"] == 400 < study.counts["documents"] <= 700


@pytest.mark.slow
@pytest.mark.parametrize("sample", [None, 1000])
def test_a_subject_that_the_map_ruins_is_reported_and_bars_converting(sample):
    labels, centres, random = topics(3000, 30, 16)
    new = centres + 0.8 * random.normal(size=centres.shape)
    old = np.c_[new, 1.5 * random.normal(size=(3000, 8))]
    # The old model tells this subject's topics apart along the axes that are noise elsewhere.
    is_other = random.random(3000) < 0.04
    other = random.integers(8, size=is_other.sum())
    labels[is_other] = 100 + other
    new[is_other] = 3 + 0.3 * random.normal(size=(8, 16))[other]
    old[is_other] = np.c_[3 + random.normal(size=(len(other), 16)), 6 * np.eye(8)[other]]
    world = World(labels, rotated(old, random), new.astype("f4"), 800)
    study = world.run(way="index", sample=sample)
    converted = world.cosines("index", study.map(study.primary.name))
    before, after = (world.ndcg(c, is_other[-800:]) for c in (world.cosines("old"), converted))
    assert after < before - 0.2
    assert world.ndcg(converted) > 0.95 * world.ndcg(world.cosines("new"))
    assert (advice(study)["action"], advice(study)["map"]) == ("rerank", None)
    assert world.ndcg(world.reranked(world.cosines("old"), 50), is_other[-800:]) > before - 0.05
    said = re.search(r"falls from (\d\.\d+) to (\d\.\d+)", study.finding).groups()
    # A cluster may also hold some documents of other subjects, which soften its fall.
    assert before >= float(said[0]) > float(said[1]) + 0.3 > after


@pytest.mark.parametrize("sample", [None, 400])
def test_a_cut_off_is_carried_over_by_real_queries_hits_in_the_whole_index(sample):
    world = easy(2500, 300)
    # Queries lie apart from the documents, as they do in a model with prompts.
    world.old[-300:] += 0.7
    study = world.run(cutoff=0.7, way="index", sample=sample)
    name = study.primary.name
    before = (world.cosines("old") >= 0.7).sum()
    for space, cosines in (
        (name, world.cosines("index", study.map(name))),
        ("new", world.cosines("new")),
    ):
        assert (cosines >= advice(study)["cutoffs"][space]).sum() == pytest.approx(before, rel=0.03)


def test_a_cut_off_is_not_carried_over_by_stored_rows():
    with pytest.raises(linmap.InputError, match="only with real queries"):
        easy().run(real_queries=False, cutoff=0.9)
    assert "hit_counts" not in easy(400).run(real_queries=False).tables


def test_the_exported_map_is_fitted_on_every_row_that_was_embedded(tmp_path):
    world = blurred(0.9, 500)
    world.run(real_queries=False, compact=True).save(tmp_path / "s.linmap")
    study = linmap.open_study(tmp_path / "s.linmap")
    exported = study.map("old → new")
    on_all = linmap.fit_map(world.old, world.new, alpha=exported.alpha_)
    assert study.counts["pairs"] < 200
    np.testing.assert_allclose(exported.weights_, on_all.weights_, atol=1e-3)


def test_a_sample_is_seeded_and_is_all_that_the_new_model_embeds():
    world, embedded = easy(), []

    def new(texts):
        embedded.extend(texts)
        return world.new[[int(text) for text in texts]]

    table = pd.DataFrame({"text": np.arange(1500).astype(str), "label": world.labels})

    def drawn(seed):
        embedded.clear()
        options = {"vectors": {"old": world.old}, "models": {"new": new}, "seed": seed}
        study = linmap.run("retrieval", table, sample=300, **options)
        items = study.tables["items"]
        assert set(embedded) <= set(items["label"][items["paired"]])
        return set(items["label"])

    first = drawn(0)
    assert len(first) == 300
    assert 600 < np.mean([int(text) for text in first]) < 900
    assert first == drawn(0) != drawn(1)


def test_a_shared_space_rewrites_the_index_and_moves_each_query():
    world = easy()
    study = world.run(maps=["shared"])
    assert list(study.maps) == ["old → new (shared)"]
    truth = world.ndcg(world.cosines("index", study.map("old → new (shared)")))
    assert study.leader("mapped").scores["ndcg10"] == pytest.approx(truth, abs=0.02)
    assert "each stored vector is mapped once, and each query is mapped" in study.finding
    with pytest.raises(linmap.InputError, match="rewrites the index"):
        world.run(maps=["shared"], way="queries")
