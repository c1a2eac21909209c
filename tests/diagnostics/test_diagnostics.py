from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score, top_k_accuracy_score

from linmap_core.diagnostics.curves import lambda_path, learning_curve
from linmap_core.diagnostics.fit import Shape, Target
from linmap_core.diagnostics.geometry import anisotropy, distance_from_rotation, geometry
from linmap_core.diagnostics.mapped_items import MappedItems
from linmap_core.diagnostics.methods import (
    MEAN,
    by_task,
    fit_results,
    known_fits,
    methods_of,
)
from linmap_core.diagnostics.pair import pair_of, space_pairs
from linmap_core.evaluation.resampling import Resamples
from linmap_core.plots.map_methods import MethodScores, linearity_sentence
from linmap_core.spaces import unit
from linmap_core.study import Result, Study
from linmap_core.study.views import Items
from linmap_core.tasks.runs import run_task

RANDOM = np.random.default_rng(0)
A = RANDOM.normal(size=(300, 20)).astype(np.float32)
TURN = ortho_group.rvs(20, random_state=0)


def fit_scores(mapped, target):
    return Target(target).fit(mapped, Resamples(np.arange(len(target)) % 8, "rows")).scores


@pytest.fixture(scope="module")
def study():
    squeezed = A[:, :5] * [9, 5, 3, 1, 1] + RANDOM.normal(size=(300, 5)) + 50
    vectors = {"a": A, "turned": 2 * A @ TURN, "squeezed": squeezed}
    return run_task("compare", vectors=vectors, maps=["ridge", "orthogonal"])


@given(st.integers(0, 999), st.integers(22, 130), st.integers(3, 50))
def test_scores_agree_with_their_definitions(seed, rows, width):
    random = np.random.default_rng(seed)
    target = random.normal(size=(rows, width))
    mapped = target + 2 * random.normal(size=target.shape)
    scores, similarity = fit_scores(mapped, target), unit(mapped) @ unit(target).T
    assert scores["r2"] == pytest.approx(r2_score(target, mapped, multioutput="variance_weighted"))
    for k in (1, 10):
        assert scores[f"top{k}"] == pytest.approx(
            top_k_accuracy_score(range(rows), similarity, k=k)
        )
    centring = np.eye(rows) - 1 / rows
    grams = [(centring @ v @ v.T @ centring).ravel() for v in (mapped, target)]
    assert scores["cka"] == pytest.approx(unit(grams[0]) @ unit(grams[1]), abs=1e-5)
    best = np.sort(similarity, axis=1)[:, -10:].mean(axis=1), np.sort(similarity, axis=0)[-10:]
    csls = 2 * similarity - best[0][:, None] - best[1].mean(axis=0)
    for k in (1, 10):
        assert scores[f"csls_top{k}"] == pytest.approx(top_k_accuracy_score(range(rows), csls, k=k))
    near = (
        np.argsort(s - 9 * np.eye(rows))[:, -10:]
        for s in (similarity, unit(target) @ unit(target).T)
    )
    kept = [len({*a} & {*b}) / 10 for a, b in zip(*near, strict=True)]
    assert scores["overlap"] == pytest.approx(np.mean(kept))


def test_ties_score_as_chance_and_an_undefined_score_is_left_out():
    scores = fit_scores(np.zeros_like(A), A)
    assert scores["top1"] == pytest.approx(1 / 300)
    assert "cka" not in scores


def test_a_rotation_keeps_cka_but_not_the_neighbourhoods():
    assert Shape(A).cka(Shape(A @ TURN)) == pytest.approx(1)
    assert fit_scores(A, A)["overlap"] == 1
    assert fit_scores(A @ TURN, A)["overlap"] < 0.1


@pytest.mark.parametrize("options", [{}, {"compact": True}, {"steps": ["whiten", "normalise"]}])
def test_the_page_has_the_scores_and_intervals_of_the_run_also_with_ties(options):
    tied = A[:, :9] @ RANDOM.normal(size=(9, 9))
    tied[150:] = tied[:150]
    source = np.hstack([tied, A[:, 9:12]])
    study = run_task("compare", vectors={"a": source, "b": tied}, seed=4, **options)
    own, pair = study.result("a → b"), pair_of(study, "a", "b")
    assert known_fits(study, "a", "b")["ridge"] is own
    again = fit_results(pair, ["ridge"])["ridge"]
    assert again.scores == pytest.approx(own.scores, abs=1e-5)
    assert again.interval == pytest.approx(own.interval, abs=1e-5)
    landed = MappedItems.of(pair, "ridge", Items.of(study)).table()
    assert landed["top1"].mean() == pytest.approx(own.scores["top1"])
    assert own.scores["top1"] < (landed["rank"] == 1).mean() == 1


@pytest.mark.parametrize("name", ["coref", "coref-paper", "cognates", "change"])
def test_the_maps_of_any_tasks_study_are_judged(name, fresh_study):
    study = fresh_study(name)
    ends = space_pairs(study)[0]
    methods = methods_of(study, *ends)
    fits = fit_results(pair_of(study, *ends), methods)
    assert all(fits[method].scores["top1"] > fits[MEAN].scores["top1"] for method in methods)
    assert "mapped" in by_task(study, *ends).kinds.values()


def test_a_map_that_moves_both_sides_is_judged_against_the_moved_target(study):
    pair = pair_of(study, "a", "turned")
    assert fit_results(pair, ["shared"])["shared"].scores["top1"] == 1
    assert learning_curve(pair, "shared")["held_out"].iloc[-1] > 0.99
    assert (MappedItems.of(pair, "shared", Items.of(study)).table()["rank"] == 1).all()
    shape = geometry(pair, "shared")
    assert min(shape.one_way_r2, shape.round_trip_r2) > 0.99


def test_the_sentences_follow_the_paired_differences():
    wobble = RANDOM.normal(0, 0.1, 200)

    def compared(**scores):
        kinds = {"no map": "baseline"}
        named = {name.replace("_", " "): score for name, score in scores.items()}
        results = {
            name: Result(name, kinds.get(name, "mapped"), {"r2": score}, draws=score + wobble)
            for name, score in named.items()
        }
        return MethodScores.of_fits(Study("compare", "Toy", "r2"), results, "r2")

    assert compared(ridge=0.5, no_map=0.49).sentence() == (
        "0.500 with ridge. It clearly beats every baseline, of which the best is no map (0.490)."
    )
    assert compared(ridge=0.3, cca=0.4, no_map=0.5).sentence() == (
        "0.400 with cca (picked on test). It is no better than the baseline no map (0.500)."
    )
    gain = linearity_sentence([compared(ridge=0.5, mlp=0.52)])
    assert gain == "Not quite: mlp gains 0.020 (0.020 to 0.020) over ridge in held-out R²."
    assert linearity_sentence([compared(ridge=0.5, mlp=0.52, cca=0.6)]).startswith("Yes")
    assert linearity_sentence([compared(ridge=0.5)]) == ""


def test_the_lambda_path_equals_scikit_learn(study):
    pair = pair_of(study, "a", "squeezed")
    row = lambda_path(pair, include=(70.0,)).set_index("lambda").loc[70.0]
    ridge = Ridge(70).fit(pair.source.train, pair.target.train)
    for column, part in (("in_sample", "train"), ("held_out", "test")):
        x, y = getattr(pair.source, part), getattr(pair.target, part)
        expected = r2_score(y, ridge.predict(x), multioutput="variance_weighted")
        assert row[column] == pytest.approx(expected, abs=1e-4)


def test_the_gap_to_the_in_sample_fit_closes_with_more_pairs(study):
    curve = learning_curve(pair_of(study, "a", "squeezed"), "ridge")
    gap = (curve["in_sample"] - curve["held_out"]).tolist()
    assert curve["pairs"].iloc[-1] == 240
    assert gap[0] > 0.1 > gap[-1]


def test_a_rotation_comes_back_whole_and_a_projection_does_not(study):
    turned = geometry(pair_of(study, "a", "turned"), "ridge")
    assert turned.singular_values == pytest.approx(2, abs=1e-3)
    assert (turned.from_rotation, turned.round_trip_r2) == pytest.approx((0, 1), abs=1e-3)
    squeezed = geometry(pair_of(study, "a", "squeezed"), "ridge")
    assert squeezed.round_trip_r2 < 0.3 < 0.9 < squeezed.one_way_r2
    assert distance_from_rotation(np.array([1.0, 0, 0, 0])) == pytest.approx(0.75**0.5)


def test_centring_and_whitening_remove_anisotropy(study):
    raw, centred, white = (
        anisotropy(pair_of(study, "a", "squeezed", step).target.test)
        for step in (None, "centre", "whiten")
    )
    assert raw.mean_cosine > 0.98
    assert abs(centred.mean_cosine) < 0.05
    assert centred.dimensions < 2.5 < 4 < white.dimensions


def test_a_study_with_no_training_rows_or_maps_is_split_afresh(study):
    items = study.tables["items"].assign(split="test")
    bare = replace(study, tables={"items": items}, maps={}, results=[])
    assert len(space_pairs(bare)) == 6
    assert len(pair_of(bare, "a", "turned").test_rows) == 60
    assert by_task(bare, "a", "turned") is None


def test_the_worst_item_is_listed_first_with_where_it_landed():
    mapped = A.copy()
    mapped[7] = A[9]
    mapped_items = MappedItems([f"item {i}" for i in range(300)], A, mapped, A)
    worst = mapped_items.table().iloc[0]
    assert (worst["item"], worst["nearest"]) == ("item 7", "item 9")
    neighbours = mapped_items.neighbours(7)
    assert neighbours["mapped"].index[0] == 9
    assert 7 not in neighbours["target"].index
    journey = mapped_items.journey()
    assert journey.loc[7, ["x0", "y0"]].tolist() == journey.loc[9, ["x1", "y1"]].tolist()


def test_a_cell_with_no_draws_is_judged_by_the_ranking_that_it_belongs_to(study):
    results = []
    for method, score in (("orthogonal", 0.2), ("cca", 0.4)):
        draws = score + RANDOM.normal(0, 0.01, 100)
        cell = Result(method, "mapped", {"top1": 0.5}, "a", "turned", method)
        results.append(replace(cell, part_of=f"all by {method}"))
        results.append(Result(f"all by {method}", "mapped", {"r2": score}, draws=draws))
    top = by_task(replace(study, results=results, extras={}), "a", "turned").differences()[0]
    assert (top.first, top.is_real) == ("cca", True)


@given(st.integers(0, 999), st.integers(-30, 30))
def test_scores_do_not_depend_on_scale(seed, power):
    mapped = A[:40] + np.random.default_rng(seed).normal(size=(40, 20)).astype(np.float32)
    scale = np.float32(10.0**power)
    assert fit_scores(scale * mapped, scale * A[:40]) == pytest.approx(
        fit_scores(mapped, A[:40]), abs=1e-5
    )


@pytest.mark.parametrize("scales", [(1e19, 1), (1, 1e19), (1e-19, 1), (1, 1e-19), (1e19, 1e19)])
def test_no_diagnostic_depends_on_a_spaces_scale(scales):
    noisy = A @ TURN + np.random.default_rng(1).normal(size=A.shape)

    def figures(first, second):
        study = run_task(
            "compare", vectors={"a": first * A, "b": (second * noisy).astype(np.float32)}
        )
        pair = pair_of(study, "a", "b")
        shape = geometry(pair, "ridge")
        mapped = pair.fit("ridge").transform(pair.source.test)
        journey = MappedItems(
            [""] * len(mapped), pair.source.test, mapped, pair.target.test
        ).journey()
        return [
            *study.result("a → b").scores.values(),
            *study.result("a → b").interval,
            *lambda_path(pair).drop(columns="lambda").to_numpy().ravel(),
            *(shape.from_rotation, shape.round_trip_r2, shape.spaces["b"].dimensions),
            *journey["x0"] / second,
        ]

    assert figures(*scales) == pytest.approx(figures(1, 1), abs=1e-3)
