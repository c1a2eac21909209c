"""Wrong links, against counts made pair by pair."""

from itertools import combinations

import numpy as np
import pytest

import linmap
from linmap_core.study import Selection
from linmap_core.tasks.coref import LINK_KINDS
from linmap_core.tasks.coref.views import Mentions, predicted_clusters
from linmap_core.tasks.coref.wrong_links import (
    FALSE_LINK,
    MISSED_LINK,
    fusions,
    kinded_links,
    wrong_links,
)


@pytest.fixture(scope="module")
def selection(small, mention_rows):
    clean = np.load(small[1]["clean"])
    noisy = clean + np.random.default_rng(0).normal(0, 1, clean.shape)
    study = linmap.run("coref", mention_rows, vectors={"a": noisy, "b": clean})
    return Selection.of(study, "a → b, mixed", 0.7)


def test_the_errors_and_the_linked_view_count_the_same_false_links(selection):
    errors, links = wrong_links(selection), kinded_links(selection.study, selection.result)
    kept = links[(links["score"] > 0.7) & (links["kind"] != "Coreferent")]
    assert len(kept) > 1
    assert list(kept["kind"]) == list(errors["kind"][errors["error"] == FALSE_LINK])


def test_a_gold_cluster_in_pieces_misses_one_link_fewer_than_it_has_pieces(selection):
    predicted, items = predicted_clusters(selection), Mentions.of(selection.study).frame
    pieces = predicted.groupby(items["cluster"]).nunique()
    errors = wrong_links(selection)
    assert (errors["error"] == MISSED_LINK).sum() == (pieces[pieces > 0] - 1).sum() > 0


def test_a_kind_says_of_every_link_whether_it_has_one_lemma(selection):
    errors, lemmas = wrong_links(selection), Mentions.of(selection.study).frame["lemma"].to_numpy()
    assert set(errors["kind"]) <= set(LINK_KINDS)
    same = lemmas[errors["first"]] == lemmas[errors["second"]]
    assert list(errors["kind"].str.startswith("Same lemma")) == list(same)


def test_fusions_are_the_false_links_and_name_both_gold_clusters(selection):
    table, gold = fusions(selection), Mentions.of(selection.study).frame["cluster"]
    assert len(table) == (wrong_links(selection)["error"] == FALSE_LINK).sum()
    assert list(table["first_gold"]) == list(gold[table["first"]])
    assert (table["first_gold"] != table["second_gold"]).all()
    predicted = predicted_clusters(selection)
    pairs = combinations(predicted.index, 2)
    false = sum(predicted[a] == predicted[b] and gold[a] != gold[b] for a, b in pairs)
    assert len(table) <= table["false_pairs"].sum() <= false
