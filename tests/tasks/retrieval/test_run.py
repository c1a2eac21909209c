"""A whole run: what is fitted on what, the curves, and the report."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linmap
from linmap_core.plots.report import html_report
from linmap_core.spaces import unit
from linmap_core.study.views import Items
from linmap_core.tasks.retrieval.folds import Folds
from linmap_core.tasks.retrieval.views import Hits, Learning, Transition, ways


@pytest.fixture(scope="module")
def demo():
    return linmap.open_study("demo-retrieval")


def choices(study):
    curves = Learning.of(study).frame["method"], Transition.of(study).frame["offset"]
    return ways(study), [r.threshold for r in study.results], *map(list, curves)


def test_neither_test_queries_nor_their_judgements_reach_a_fit_or_a_choice(beir):
    clean = linmap.run("retrieval", "set", **beir)
    for path in beir["query_vectors"].values():
        vectors = np.load(path)
        vectors[20:] = np.random.default_rng(0).normal(size=vectors[20:].shape)
        np.save(path, vectors)
    Path("set/qrels/test.tsv").write_text("".join(f"q{n} 0 d{n // 2} 1\n" for n in range(20, 60)))
    spoilt = linmap.run("retrieval", "set", **beir)
    assert spoilt.result("new").scores["ndcg10"] < 0.2 < clean.result("new").scores["ndcg10"]
    assert choices(spoilt) == choices(clean)
    assert spoilt.winner("mapped") == clean.winner("mapped")
    for name in clean.maps:
        np.testing.assert_equal(spoilt.map(name).state(), clean.map(name).state())


def test_a_document_that_reads_like_a_query_never_reaches_a_scored_map(beir):
    corpus = Path("set/corpus.jsonl")
    corpus.write_text(corpus.read_text().replace('"w3 v30"', '"W3  U30"'))
    study = linmap.run("retrieval", "set", pairs=120, **beir)
    assert "d30" not in set(Items.of(study).frame.query("split == 'train'")["id"])
    assert "The scored maps saw 95" in " ".join(study.notes)


@pytest.mark.parametrize("compact", [False, True])
def test_each_way_searches_what_its_name_says(compact, beir):
    study = linmap.run("retrieval", "set", maps=["ridge"], compact=compact, **beir)
    old, queries = np.load("old.npy"), np.load("new-q.npy")[20:]
    trained_on = Items.of(study).frame.query("split == 'train'")["id"]
    for name, asked, index in (
        ("old → new", queries, study.judged_map("old → new").transform(old)),
        ("new → old", study.judged_map("new → old").transform(queries), old),
    ):
        hits = linmap.predictions(study, name)
        query, document = (hits[end].str[1:].astype(int) for end in ("query_id", "doc_id"))
        is_same = abs((unit(asked) @ unit(index).T)[query - 20, document] - hits["score"]) < 1e-3
        was_seen = hits["doc_id"].isin(trained_on)
        assert is_same[~was_seen].all()
        assert is_same[was_seen].mean() < 0.2


@given(st.integers(0, 10**6), st.integers(10, 60), st.floats(0.1, 0.8))
def test_no_document_or_repeat_is_searched_through_a_map_that_saw_it(seed, size, share):
    random, pairs = np.random.default_rng(seed), int(share * size)
    groups = np.r_[np.arange(size), random.integers(size, size=20)]
    folds = Folds.of(random.permutation(size), groups, pairs)
    for fold, training in enumerate(folds.training):
        assert len(set(training)) == pairs
        assert not set(groups[training]) & set(groups[folds.fold_of == fold])


@pytest.mark.parametrize(("way", "source"), [("index", "old"), ("queries", "new")])
def test_the_way_that_is_asked_for_is_exported(way, source, beir, cli):
    linmap.run("retrieval", "set", way=way, **beir).save("s.linmap")
    assert cli("export", "s.linmap", "--map", "m.safetensors").code == 0
    assert linmap.load_map("m.safetensors").source_.name == source
    assert linmap.load_map("m.safetensors").purpose_ == way


def test_both_curves_pass_through_the_reported_scores(demo):
    way = next(way for way in ways(demo).values() if way.converts == "index")
    name = next(name for name, own in ways(demo).items() if own == way)
    converted, new = (demo.result(own).scores["ndcg10"] for own in (name, way.new))
    learning = Learning.of(demo)[way].set_index(["converts", "pairs"])["ndcg10"]
    assert learning["index", demo.counts["pairs"]] == pytest.approx(converted)
    transition = Transition.of(demo)[way].set_index(["corrected", "share"])
    ends = transition.loc[[(False, 0), (False, 1)], ["ndcg10", "lean"]].to_numpy()
    np.testing.assert_allclose(ends, [[converted, 0], [new, 1]])
    plain, corrected = (abs(transition["lean"][own, 0.5] - 0.5) for own in (False, True))
    assert corrected < plain


def test_the_report_lists_the_curves_and_the_worst_queries_unless_text_is_barred(demo):
    report, bare = html_report(demo), html_report(demo, with_text=False)
    for words in (
        "With half of the index re-embedded",
        "move it to",
        "Worst queries",
        "Parts of the index",
        "Re-ranking",
    ):
        assert words in report
    texts = {*Hits.of(demo).frame["text"], *Items.of(demo).labels}
    assert any(text in report for text in texts)
    assert [text for text in texts if text in bare] == []


def test_the_paper_protocol_is_refused(beir):
    with pytest.raises(linmap.InputError, match="no retrieval task"):
        linmap.run("retrieval", "set", protocol="paper", **beir)


def test_queries_and_documents_get_their_own_prompts(beir, tiny_bert):
    model = f"new={tiny_bert}[query=ask][document=tell]"
    study = linmap.run("retrieval", "set", models=[f"old={tiny_bert}", model])
    items = Items.of(study).frame
    prompted = items["role"].map({"query": "ask", "document": "tell"}) + items["label"]
    expected = linmap.encode(tiny_bert, prompted.tolist()).vectors
    np.testing.assert_allclose(study.vectors("new"), expected, atol=0.02)
    plain = linmap.encode(tiny_bert, items["label"].tolist()).vectors
    assert abs(plain - expected).max() > 0.1
