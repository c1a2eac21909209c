import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, cosine
from scipy.stats import ortho_group, rankdata, spearmanr

from linmap_core.encoders.word2vec import WordVectors
from linmap_core.evaluation.resampling import Resamples
from linmap_core.spaces import Embeddings, Space
from linmap_core.tasks.change.alignment import Aligner, align, choose_dictionary
from linmap_core.tasks.change.contextual import default_layers, distances
from linmap_core.tasks.change.correlation import partial_spearman, spearman
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.rankings import (
    Ranking,
    combine_runs,
    frequency_change,
    noise_band,
    single_run,
)
from linmap_core.tasks.change.read.corpora import TextCorpus, sample_usages
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.scores import choose_main, score_rankings
from linmap_core.tasks.change.words import Lexicon

PAIR = PeriodPair("a", "b")


def space(name, vectors):
    return WordVectors([f"w{n}" for n in range(len(vectors))], Embeddings(Space(name), vectors))


@pytest.mark.filterwarnings("ignore:An input array is constant")
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=30))
def test_spearman_of_each_resample_is_scipys(points):
    first, second = np.array(points).T
    weights = Resamples(range(len(points)), "words").weights()[:3]
    expected = [spearmanr(first.repeat(w), second.repeat(w))[0] for w in weights.astype(int)]
    np.testing.assert_allclose(spearman(first, second, weights), expected, atol=1e-12)


def test_partial_spearman_is_the_correlation_of_the_ranks_residuals():
    rng = np.random.default_rng(0)
    columns = rng.integers(0, 9, (3, 40)) + rng.integers(0, 9, 40)
    weights = np.vstack([np.ones(40), Resamples(range(40), "words").weights()[:5]])
    found = partial_spearman(*columns, weights)
    assert found[0] == pytest.approx(0.3251886821, abs=1e-9)  # pingouin's partial_corr
    for value, times in zip(found, weights.astype(int), strict=True):
        *sides, given = rankdata(columns.repeat(times, axis=1), axis=1)
        left = [side - np.polyval(np.polyfit(given, side, 1), given) for side in sides]
        assert value == pytest.approx(np.corrcoef(left)[0, 1])
    assert np.isnan(partial_spearman(columns[0], columns[1], columns[1], weights)).all()


def test_a_ranking_that_only_follows_ambiguity_has_nothing_left_beyond_its_control():
    rng = np.random.default_rng(0)
    senses, change = (pd.Series(rng.normal(size=300)).rename(str) for _ in range(2))
    shuffles = pd.DataFrame({n: senses + rng.normal(size=300) for n in range(51)})
    data = ChangeData("", ["a", "b"], gold=(senses + change).to_frame(str(PAIR)))
    rankings = [
        Ranking(name, "native", {PAIR: single_run(scores)}, shuffles={PAIR: shuffles})
        for name, scores in (
            ("blind", senses + rng.normal(size=300)),
            ("keen", senses + change / 2),
        )
    ]
    blind, control, keen, _ = score_rankings(rankings, rankings[0], data)[1]
    assert abs(blind.scores["partial_spearman"]) < 0.15 < 0.4 < blind.scores["spearman"]
    assert keen.scores["partial_spearman"] > 0.8
    each = [spearmanr(senses + change, shuffles[n])[0] for n in shuffles]
    assert control.control_draws == pytest.approx(each, abs=1e-6)
    median = spearmanr(senses + change, shuffles.median(axis=1))[0]
    assert control.scores["spearman"] == pytest.approx(median)
    assert median > max(each)


def test_the_default_layers_follow_the_models_depth():
    assert default_layers(12, dev_chooses=False) == [[9, 10, 11, 12], [12]]
    assert default_layers(6, dev_chooses=True) == [[5, 6], [6], [4]]
    assert default_layers(1, dev_chooses=True) == [[1], [1]]


@given(st.integers(1, 6), st.integers(1, 6), st.integers(2, 15))
def test_contextual_distances_match_their_definitions(earlier, later, width):
    vectors = np.random.default_rng(width).normal(size=(earlier + later, width))
    side = (np.arange(len(vectors)) < earlier)[None]
    first, second = vectors[:earlier], vectors[earlier:]
    pairwise = cdist(first, second, "cosine").mean()
    assert distances(vectors, side, ~side, "pairwise")[0] == pytest.approx(pairwise, abs=1e-7)
    prototype = cosine(first.mean(axis=0), second.mean(axis=0))
    assert distances(vectors, side, ~side, "prototype")[0] == pytest.approx(prototype, abs=1e-7)


def test_runs_combine_by_rank_so_one_wide_run_does_not_rule():
    runs = [pd.Series(scores, ["x", "y"]) for scores in ([0.9, 0.1], [0.1, 0.11], [0.1, 0.11])]
    combined = combine_runs(runs, ["x", "y"])
    assert (combined["change"].idxmax(), combined["order"].idxmax()) == ("x", "y")
    assert combined.loc["x", ["low", "high"]].tolist() == [0.1, 0.9]


def test_the_noise_band_follows_frequency_and_passes_one_word_in_twenty():
    rng = np.random.default_rng(0)
    frequency = pd.Series(np.exp(rng.uniform(2, 8, 4000)))
    control, real = (rng.uniform(1, 2, 4000) / np.sqrt(frequency) for _ in range(2))
    beyond = real > noise_band(control, frequency, frequency)["noise_high"]
    assert beyond[frequency < 100].mean() == pytest.approx(0.05, abs=0.035)
    assert beyond[frequency > 100].mean() == pytest.approx(0.05, abs=0.035)


@pytest.fixture
def rotated():
    """The later space is the earlier one turned, except that every fourth word is new."""
    rng = np.random.default_rng(0)
    earlier = rng.normal(size=(200, 10))
    later = earlier @ ortho_group.rvs(10, random_state=0)
    later[::4] = rng.normal(size=(50, 10))
    return space("a", earlier), space("b", later)


@pytest.mark.parametrize(
    ("dictionary", "size"), [("all", 198), ("frequent:30", 30), ("stable", 99)]
)
def test_targets_are_never_in_the_dictionary(rotated, dictionary, size):
    chosen = choose_dictionary(*rotated, {"w1", "w2"}, Aligner("orthogonal", dictionary))
    assert len(chosen) == size
    assert not {"w1", "w2"} & set(chosen)


def test_the_stable_dictionary_drops_changed_words_and_the_frequent_one_takes_the_first(rotated):
    stable = choose_dictionary(*rotated, (), Aligner("orthogonal", "stable:150"))
    assert not any(int(word[1:]) % 4 == 0 for word in stable)
    assert choose_dictionary(*rotated, (), Aligner("cca", "frequent:12")) == rotated[0].words[:12]


@pytest.mark.parametrize("method", ["orthogonal", "cca", "ridge"])
def test_no_word_is_scored_by_a_map_that_it_helped_to_fit(method):
    rng = np.random.default_rng(0)
    earlier, later = (space(name, rng.normal(size=(60, 80))) for name in "ab")
    found = align(earlier, later, earlier.words, {"w0"}, Aligner(method, tuned=False))
    # With more dimensions than words, a map would carry each of its own words home exactly.
    assert found.distances().min() > 0.5


def test_change_in_frequency_is_relative_and_skips_an_absent_word():
    counts = {
        "a": {"same": 10, "rises": 10, "rest": 80},
        "b": {"same": 20, "rises": 40, "new": 140},
    }
    scores = frequency_change(counts, ["same", "rises", "new"], [PAIR]).changes[PAIR]["change"]
    assert scores.to_dict() == pytest.approx({"same": 0, "rises": np.log(2)})


@pytest.mark.parametrize(
    ("has_dev", "tunes", "winner"),
    [
        (True, True, "on dev (chosen on dev)"),
        (True, False, "first (the default)"),
        (False, True, "first (the default)"),
    ],
)
def test_the_dev_words_choose_the_main_ranking_and_the_test_words_never(has_dev, tunes, winner):
    truth = pd.Series(np.arange(20.0)).rename(str)
    gold, signs = truth.to_frame(str(PAIR)), np.repeat([1, -1], 10)
    data = ChangeData("", ["a", "b"], gold=gold[10:], dev_gold=gold[:10] if has_dev else None)
    orders = {"first": -truth, "on test": -signs * truth, "on dev": signs * truth}
    rankings = [Ranking(name, "native", {PAIR: single_run(own)}) for name, own in orders.items()]
    assert str(choose_main(rankings, data, tunes)) == winner


def test_usages_are_sampled_from_the_whole_corpus_with_their_spans(tmp_path):
    path = tmp_path / "p.txt"
    path.write_text("\n".join(f"{n} Mice saw mice" for n in range(1000)) + "\nOne cat")
    lexicon = Lexicon("targets", "en", ["mouse", "cat"])
    usages = sample_usages(TextCorpus("p", (path,)), lexicon, ["mouse", "cat", "dog"], 50, 0)
    assert [u.context[u.start : u.end] for u in usages] == ["Mice"] * 50 + ["cat"]
    numbers = {int(usage.context.split()[0]) for usage in usages[:50]}
    assert len(numbers) == 50
    assert 350 < np.mean(list(numbers)) < 650
