"""`first_release/` holds a tiny model, and the maps, cache and outputs that a9c8bbc made of it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file, save_file

from linmap import InputError, Space, encode, load_map
from linmap_core.encoders.cache import cache_file, content_key
from linmap_core.encoders.models import pin

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
OLD = Path(__file__).parent / "first_release"
MODEL = str(OLD / "model")
TEXTS, VECTORS, MAPPED = json.loads((OLD / "expected.json").read_text()).values()
(CACHE,) = OLD.glob("*.sqlite")


def mapped(name, embeddings):
    fitted = load_map(OLD / f"{name}.map")
    return np.asarray(fitted.transform(embeddings.in_space(fitted.source_)))


def close_to(rows):
    return pytest.approx(np.array(rows), abs=1e-4)


def test_an_old_map_gives_its_old_output_for_means_of_tokens_and_asks_for_those():
    assert mapped("folder", encode(f"{MODEL}:mean", TEXTS)) == close_to(MAPPED)
    with pytest.raises(InputError, match="Encode the texts with model:mean"):
        mapped("folder", encode(MODEL, TEXTS))


def test_an_old_map_takes_the_commit_that_it_names(hub):
    hub("maker/model", "1" * 40, MODEL)
    hub("maker/model", "2" * 40, MODEL)
    assert mapped("hub", encode("maker/model:mean", TEXTS, revision="1" * 40)) == close_to(MAPPED)
    with pytest.raises(InputError, match=r"22222222.*11111111"):
        mapped("hub", encode("maker/model:mean", TEXTS))


def test_an_old_map_refuses_other_spaces():
    for other in (
        encode(f"{MODEL}@0", TEXTS),
        encode(f"{MODEL}:first", TEXTS),
        encode(f"{MODEL}:mean", TEXTS, prompt="a "),
        replace(encode(MODEL, TEXTS), space=Space("from a file")),
    ):
        with pytest.raises(InputError, match="are needed"):
            mapped("folder", other)


def test_a_new_map_of_plain_means_refuses_the_makers_vectors():
    with pytest.raises(InputError, match=r"sentence-transformers pooling.*mean pooling"):
        encode(MODEL, TEXTS).in_space(encode(f"{MODEL}:mean", TEXTS).space)


def test_an_old_cache_serves_its_own_kind_of_vector_and_no_other(empty_cache, passes):
    (empty_cache / "vectors").mkdir(parents=True)
    shutil.copy(CACHE, empty_cache / "vectors")
    assert encode(f"{MODEL}:mean", TEXTS).vectors == close_to(VECTORS)
    assert passes == []
    assert np.linalg.norm(encode(MODEL, TEXTS), axis=1) == pytest.approx(1)


def test_an_old_cache_of_a_model_that_lacks_weights_is_not_served(empty_cache, tmp_path):
    folder = shutil.copytree(MODEL, tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "query" not in k}, folder / "model.safetensors")
    (empty_cache / "vectors").mkdir(parents=True)
    shutil.copy(CACHE, cache_file(content_key(pin(str(folder)).revision, "mean", False, "float32")))
    with pytest.raises(InputError, match="missing"):
        encode(f"{folder}:mean", TEXTS)
