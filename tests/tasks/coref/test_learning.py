"""Average linkage, document groups, the trained methods, and applying them to new mentions."""

import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import linmap
from linmap_core.encoders.fine_tuning import freeze_lower_half, pair_loss
from linmap_core.encoders.loading import load_network
from linmap_core.encoders.models import pin
from linmap_core.tasks.coref.clustering.linkage import average_linkage, cosine_matrix
from linmap_core.tasks.coref.document_groups import group_documents
from linmap_core.tasks.coref.passages import beside
from linmap_core.tasks.coref.training import trainer as learning
from linmap_core.tasks.coref.training.pair_scorer import spaces_weighed
from linmap_core.tasks.coref.views import scored_mentions, tree_of

RECIPE = "[average, grouped]"


@pytest.fixture(scope="module")
def trained(small, tiny_bert, tmp_path_factory):
    """The `thorough` study's path, and the folder of its models."""
    folder = tmp_path_factory.mktemp("trained")
    options = {"models": [tiny_bert], "base_model": tiny_bert, "model_folder": folder / "models"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learning, "ENCODER_RATE", 3e-3)
        study = linmap.run("coref", small[0], preset="thorough", epochs=40, **options)
    study.save(folder / "trained.linmap")
    return folder / "trained.linmap", folder / "models"


@given(st.integers(0, 999), st.integers(2, 30), st.floats(-0.5, 0.9))
def test_a_cut_of_the_average_tree_equals_scikit_learns_clusters(seed, size, threshold):
    vectors = np.random.default_rng(seed).normal(size=(size, 4))
    peer = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=1 - threshold
    )
    ours = average_linkage(cosine_matrix(vectors)).cut(threshold)
    assert adjusted_rand_score(ours, peer.fit_predict(vectors)) == 1


def test_documents_are_grouped_by_story_in_any_order():
    stories = ["river flood bridge", "mill fire smoke", "নদী বান দলং"]
    texts = [f"{story} extra{i}{j}" for i, story in enumerate(stories) for j in range(4)]
    order = np.random.default_rng(0).permutation(len(texts))
    found = group_documents([texts[at] for at in order], [3])[0]
    assert adjusted_rand_score(found, order // 4) == 1


def test_a_pair_of_sentences_is_one_text_and_keeps_both_spans():
    a, b = linmap.Passage("zebras ran", ((7, 10),)), linmap.Passage("ants fled", ((5, 9),))
    one, other = beside(a, b.text), beside(b, a.text)
    assert one.text == other.text
    assert [p.text[slice(*p.spans[0])] for p in (one, other)] == ["ran", "fled"]


def test_the_loss_prefers_the_gold_clusters_and_compares_only_within_a_pool():
    vectors, pool = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]]), np.zeros(4, int)
    right, wrong = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    assert pair_loss(vectors, right, pool) < 0.1 < pair_loss(vectors, wrong, pool)
    assert pair_loss(vectors, wrong, np.arange(4)) == 0


@pytest.mark.parametrize(
    ("kind", "trained_part"),
    [("bert", "encoder.layer.1."), ("mpnet", "encoder.layer.1."), ("gpt2", "h.1.")],
)
def test_only_the_upper_layers_are_trained(make_model, kind, trained_part):
    network = load_network(pin(make_model(f"halved-{kind}", kind)))
    freeze_lower_half(network)
    for name, weight in network.named_parameters():
        assert weight.requires_grad == name.startswith(trained_part)
    assert any(weight.requires_grad for weight in network.parameters())


def test_layers_that_share_their_weights_are_all_trained(make_model):
    network = load_network(pin(make_model("halved-albert", "albert")))
    freeze_lower_half(network)
    assert all(weight.requires_grad for weight in network.encoder.parameters())
    assert not network.get_input_embeddings().weight.requires_grad


@pytest.mark.slow
def test_training_beats_the_frozen_model_and_the_tuned_one_joins_the_maps(trained):
    study = linmap.open_study(trained[0])
    score = {result.name: result.scores["conll_f1"] for result in study.results}
    assert score[f"Tuned tiny-bert {RECIPE}"] > score[f"tiny-bert {RECIPE}"] + 0.1
    assert score[f"Cross-encoder {RECIPE}"] > score[f"tiny-bert {RECIPE}"]
    assert {"same-lemma [grouped]", "Learned map", "tiny-bert → Tuned tiny-bert"} <= set(score)
    assert spaces_weighed(study.arrays["pair_weights"]) == 2
    assert score[f"Pair scorer {RECIPE}"] > score[f"tiny-bert {RECIPE}"]
    groups = scored_mentions(study)["document_group"].to_numpy()
    tree = tree_of(study, f"Combined {RECIPE}")
    assert len(set(groups)) > 1
    assert np.array_equal(groups[tree.first], groups[tree.second])


def test_the_saved_bi_encoder_is_a_model_like_any_other(trained, small):
    study = linmap.open_study(trained[0])
    folder = trained[1] / study.extras["trained"]["bi-encoder"]
    again = linmap.run("coref", small[0], models=[f"again={folder}"])
    assert np.array_equal(again.vectors("again"), study.vectors("Tuned tiny-bert"))


def test_using_a_study_gives_its_clusters_on_unlabelled_mentions(trained, mention_rows, tmp_path):
    new = mention_rows[mention_rows["split"] == "test"].drop(columns=["cluster", "split"])
    new.to_csv(tmp_path / "new.csv", index=False)
    study = linmap.open_study(trained[0])
    applied = linmap.run("coref", tmp_path / "new.csv", using=trained[0], model_folder=trained[1])
    assert applied.leader("learned").name == study.leader("learned").name
    assert [r.name for r in applied.results] == [
        r.name for r in study.results if r.kind != "baseline"
    ]
    # Which documents a mixed space maps depends on the stories, which gold clusters define.
    for result in (r for r in applied.results if r.mode != "mixed"):
        then, now = (tree_of(s, result.name).cut(result.threshold) for s in (study, applied))
        assert result.threshold == study.result(result.name).threshold
        assert adjusted_rand_score(then, now) == 1


def test_a_study_is_sent_with_its_weights_as_one_file(
    trained, small, tiny_bert, cli, tmp_path, monkeypatch
):
    study, sent = linmap.open_study(trained[0]), tmp_path / "sent.linmap"
    assert any(study.extras["trained"]["bi-encoder"] in note for note in study.notes)
    assert cli("export", trained[0], "--with-weights", sent).code == 0
    # Its receiver has an empty cache, and of the models only the frozen one.
    monkeypatch.setenv("LINMAP_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(shutil.copytree(tiny_bert, tmp_path / "theirs" / "tiny-bert").parent)
    applied = linmap.run("coref", small[0], using=sent)
    for result in applied.results:
        assert result.scores == pytest.approx(study.result(result.name).scores)

    odd = linmap.open_study(sent)
    odd.arrays["bi-encoder/../config.json"] = np.zeros(2, np.uint8)
    odd.save(sent)
    assert "no part of a model" in cli("coref", small[0], "--using", sent).err


def test_using_a_study_whose_model_is_elsewhere_names_the_remedy(trained, small, cli):
    finished = cli("coref", small[0], "--using", trained[0])
    assert finished.code == 2
    assert "--model-folder" in finished.err
