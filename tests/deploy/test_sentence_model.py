"""The exported model, loaded by sentence-transformers and searched with FAISS."""

import json
from copy import copy

import faiss
import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import (
    Normalize,
    Pooling,
    StaticEmbedding,
    Transformer,
)
from transformers import AutoTokenizer

import linmap
from linmap_core.context import within
from linmap_core.maps.steps import STEPS
from linmap_core.spaces import unit


@pytest.fixture(scope="module")
def published(tiny_bert, tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("models") / "published")
    modules = [Transformer(tiny_bert), Pooling(32, "cls"), Normalize()]
    SentenceTransformer(modules=modules, prompts={"query": "q: "}).save(folder)
    return folder


def test_its_queries_find_their_documents_in_the_targets_faiss_index(
    tiny_bert, texts, cli, tmp_path
):
    old = linmap.encode(tiny_bert, texts).vectors @ np.random.default_rng(0).normal(size=(32, 48))
    study = linmap.run("compare", texts, models=[tiny_bert], vectors={"index": old + 1})
    study.save(tmp_path / "s.linmap")
    options = "--result", "tiny-bert->index", "--model", tiny_bert
    done = cli("export", tmp_path / "s.linmap", "--sentence-transformers", tmp_path / "m", *options)
    assert done.code == 0, done.err
    test = study.rows("test")
    index = faiss.IndexFlatIP(48)
    index.add(unit(study.vectors("index", test)))
    queries = study.tables["items"]["label"].iloc[test].tolist()
    encoded = SentenceTransformer(str(tmp_path / "m")).encode(queries)
    assert encoded == pytest.approx(study.vectors("tiny-bert → index", test), abs=1e-4)
    assert index.search(unit(encoded), 1)[1].ravel().tolist() == list(range(len(test)))
    files = [path for path in (tmp_path / "m").rglob("*") if path.is_file()]
    assert not any(tiny_bert.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("suffix", "steps"),
    [
        ("", ()),
        ("@1:mean", (*STEPS, "normalise")),
        ("[prompt=see ]", ["centre"]),
        ("[query=find ]", ()),
    ],
)
def test_it_keeps_the_sources_modules_layer_and_prompts_and_the_maps_steps(
    suffix, steps, published, tiny_wide_bert, texts, tmp_path
):
    source = linmap.encode(published + suffix, texts)
    fitted = linmap.fit_map(source, linmap.encode(tiny_wide_bert, texts), steps=steps)
    linmap.export_sentence_transformer(fitted, tmp_path / "m", model=published)
    loaded = SentenceTransformer(str(tmp_path / "m"))
    as_target = unit if fitted.unit_target_ else np.asarray
    assert loaded.encode(texts) == pytest.approx(as_target(fitted.transform(source)), abs=1e-3)
    queries = linmap.encode(published + suffix, texts, role="query")
    assert loaded.encode_query(texts) == pytest.approx(
        as_target(fitted.transform(queries)), abs=1e-3
    )


def test_what_cannot_be_exported_says_why(text_map, tiny_bert, tiny_gpt2, texts, tmp_path):
    mentions = linmap.encode(tiny_bert, [linmap.Passage(t, ((0, 1),)) for t in texts])
    for fitted, model, message in [
        (linmap.fit_map(mentions, mentions, "mlp", epochs=0), tiny_bert, "not linear"),
        (linmap.fit_map(mentions, mentions), tiny_bert, "pools mentions"),
        (text_map, tiny_gpt2, "tiny-gpt2"),
    ]:
        with pytest.raises(linmap.InputError, match=message):
            linmap.export_sentence_transformer(fitted, tmp_path / "m", model=model)
    assert not list(tmp_path.iterdir())
    with pytest.raises(linmap.InputError, match="is in use"):
        linmap.export_sentence_transformer(text_map, tiny_bert, model=tiny_bert)


@pytest.mark.parametrize("steps", [(), ["normalise"]])
@pytest.mark.parametrize("is_static", [True, False])
def test_truncated_and_static_models_give_unit_vectors_for_a_unit_target(
    is_static, steps, tiny_bert, tiny_wide_bert, texts, tmp_path
):
    static = [StaticEmbedding(AutoTokenizer.from_pretrained(tiny_bert), embedding_dim=16)]
    modules = static if is_static else [Transformer(tiny_bert), Pooling(32, "mean")]
    model = str(tmp_path / "cut")
    SentenceTransformer(modules=modules, truncate_dim=8).save(model, create_model_card=False)
    source, target = linmap.encode(model, texts), unit(linmap.encode(tiny_wide_bert, texts))
    space = linmap.Space("index", similarity="dot")
    fitted = linmap.fit_map(source, linmap.Embeddings(space, target), steps=steps)
    linmap.export_sentence_transformer(fitted, tmp_path / "m", model=model)
    loaded = SentenceTransformer(str(tmp_path / "m"))
    assert (source.shape[1], loaded.similarity_fn_name) == (8, "dot")
    assert loaded.encode(texts) == pytest.approx(unit(fitted.transform(source)), abs=1e-4)


def test_both_sides_of_a_shared_space_are_exported(tiny_bert, tiny_wide_bert, texts, tmp_path):
    source, target = (linmap.encode(model, texts) for model in (tiny_bert, tiny_wide_bert))
    fitted = linmap.fit_map(source, target, "shared")
    for side, model, expected in [
        ("source", tiny_bert, fitted.transform(source)),
        ("target", tiny_wide_bert, fitted.prepare_target(target)),
    ]:
        linmap.export_sentence_transformer(fitted, tmp_path / side, model, side=side)
        encoded = SentenceTransformer(str(tmp_path / side)).encode(texts)
        assert encoded == pytest.approx(expected, abs=1e-3)


def test_only_an_earlier_export_is_replaced_and_only_with_force(text_map, tiny_bert, tmp_path):
    def export(verdict):
        fitted = copy(text_map).advise("queries", verdict)
        linmap.export_sentence_transformer(fitted, tmp_path / "m", tiny_bert)
        return json.loads((tmp_path / "m" / "linmap.json").read_bytes())["verdict"]

    assert (export("First."), export("Second.")) == ("First.", "Second.")
    with within(force=False), pytest.raises(linmap.InputError, match="--force"):
        export("Third.")
    (tmp_path / "m" / "notes.txt").touch()
    with pytest.raises(linmap.InputError, match="is in use"):
        export("Third.")


def test_a_full_disk_gives_a_message_and_leaves_nothing(text_map, tiny_bert, tmp_path, monkeypatch):
    resource, save = pytest.importorskip("resource"), SentenceTransformer.save
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def save_with_little_room(*args, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            save(*args, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    monkeypatch.setattr(SentenceTransformer, "save", save_with_little_room)
    with pytest.raises(linmap.InputError, match="Free some space"):
        linmap.export_sentence_transformer(text_map, tmp_path / "m", tiny_bert)
    assert not list(tmp_path.iterdir())
