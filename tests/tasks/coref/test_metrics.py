import csv
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scorch import scores as scorch

from linmap_core.evaluation.resampling import Resamples
from linmap_core.tasks.coref.scoring.matching import best_matching
from linmap_core.tasks.coref.scoring.metrics import conll_draws, score_clusters, score_labels

labellings = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=2, max_size=40).map(
    lambda pairs: tuple(np.array(side) for side in zip(*pairs, strict=True))
)


def clusters(labels):
    return [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]


def conll(path, *tags):
    rows = [f"d 0 {i} word {tag}" for i, tag in enumerate(tags)]
    path.write_text("\n".join(["#begin document (d); part 000", *rows, "", "#end document", ""]))
    return path


def test_score_gives_every_published_value_of_the_reference_scorer(public_data, cli, tmp_path):
    zipfile.ZipFile(public_data / "conll-scorer" / "cases.zip").extractall(tmp_path)
    with (public_data / "conll-scorer" / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 91
    for row in rows:
        scores = cli("score", tmp_path / row["key"], tmp_path / row["response"], "--json").json
        metric = row["metric"].replace("bcub", "b3")
        found = [scores[f"{metric}_{part}"] for part in ("r", "p", "f1")]
        expected = [float(row[part]) for part in ("recall", "precision", "f1")]
        assert found == pytest.approx(expected, abs=1e-4), row


@given(labellings)
def test_metrics_agree_with_scorch(labels):
    scores = score_labels(*labels)
    peers = {
        "muc": scorch.muc,
        "b3": scorch.b_cubed,
        "ceafe": scorch.ceaf_e,
        "ceafm": scorch.ceaf_m,
    }
    for metric, peer in peers.items():
        found = [scores[f"{metric}_{part}"] for part in ("r", "p", "f1")]
        assert found == pytest.approx(peer(*map(clusters, labels)))


@given(labellings, st.booleans())
def test_swapping_key_and_response_swaps_precision_and_recall(labels, singletons):
    forward, back = score_labels(*labels, singletons), score_labels(*labels[::-1], singletons)
    for metric in ("muc", "b3", "ceafe", "ceafm", "lea"):
        assert forward[f"{metric}_p"] == pytest.approx(back[f"{metric}_r"])
    assert all(0 <= value <= 1 + 1e-12 for value in forward.values())


@pytest.mark.parametrize("seed", range(30))
def test_the_sparse_matching_is_as_good_as_the_dense_one(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 40, 2)
    weights = random.integers(1, 6, shape) / 3 * (random.random(shape) < random.random() / 2)
    sparse = csr_array(weights)
    columns = sparse.indices.astype(np.int64)
    chosen = best_matching(sparse.indptr.astype(np.int64), columns, sparse.data, shape[1])
    chosen = chosen[chosen >= 0]
    assert len(set(columns[chosen])) == len(chosen)
    best = weights[linear_sum_assignment(weights, maximize=True)].sum()
    assert sparse.data[chosen].sum() == pytest.approx(best)


def test_lea_weighs_each_entity_by_its_size_and_resolved_links():
    scores = score_clusters([(["abc", "defg"], ["ab", "cd", "fghi"])])
    assert scores["lea_r"] == pytest.approx((3 * 1 / 3 + 4 * 1 / 6) / 7)
    assert scores["lea_p"] == pytest.approx((2 * 1 + 2 * 0 + 4 * 1 / 6) / 8)


def test_a_key_with_singletons_scores_one_against_itself():
    gold = np.array([0, 0, 1, 2, 3, 3])
    for singletons in (True, False):
        assert list(score_labels(gold, gold, singletons).values()) == pytest.approx([1] * 19)


def test_leaving_singletons_out_drops_them_from_both_sides():
    found = score_labels(np.array([0, 0, 1, 2, 3]), np.array([0, 1, 1, 2, 3]), singletons=False)
    assert found == score_clusters([([{0, 1}], [{1, 2}])])


def test_documents_are_scored_apart_and_their_counts_added():
    scores = score_clusters([(["abc"], ["abc"]), (["ab"], ["a", "b"])])
    assert scores["muc_r"] == pytest.approx(2 / 3)
    assert scores["blanc_r"] == pytest.approx(3 / 4)


def test_only_singletons_give_zero_muc_and_a_note(cli, tmp_path):
    key = conll(tmp_path / "key.conll", "(1)", "(2)")
    with pytest.warns(UserWarning, match="MUC is 0/0"):
        from linmap_core.commands.coref import score as command

        command(key, key)
    scores = cli("score", key, key, "--json").json
    assert (scores["muc_f1"], scores["b3_f1"]) == (0, 1)


def test_a_key_without_mentions_is_refused(cli, tmp_path):
    key = conll(tmp_path / "key.conll", "-", "-")
    finished = cli("score", key, key)
    assert finished.code == 2
    assert "key.conll" in finished.err


@pytest.mark.parametrize("singletons", [True, False])
def test_a_draw_is_the_score_of_the_stories_that_it_drew(singletons):
    random = np.random.default_rng(0)
    story = np.repeat(np.arange(10), 12)
    gold, predicted = (10 * story + random.integers(6, size=120) for _ in range(2))
    gold[::17], predicted[5::17] = -1, -1
    resamples = Resamples(story, "stories")
    draws = conll_draws(gold, predicted, resamples, singletons)
    for draw, times in zip(draws[:5], resamples.weights()[:, ::12].astype(int), strict=False):
        drawn = [story == number for number in np.repeat(np.arange(10), times)]
        sides = [
            [[c for c in clusters(own[at]) if own[at][min(c)] >= 0] for own in (gold, predicted)]
            for at in drawn
        ]
        assert draw == pytest.approx(score_clusters(sides, singletons)["conll_f1"], abs=1e-6)
