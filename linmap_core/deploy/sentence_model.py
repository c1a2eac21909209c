"""A linear map as a sentence-transformers model: its source, and then a dense layer."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linmap_core.context import current, within
from linmap_core.deploy.export import side_of, warn_of_other_side
from linmap_core.deploy.texts import encode_source, pooling_of, revision_of
from linmap_core.encoders import ROLES, parse_model
from linmap_core.encoders.encoder import Request
from linmap_core.errors import InputError
from linmap_core.files import check_output
from linmap_core.maps import LinearMap, Map
from linmap_core.spaces import Array, Embeddings, Space, unit

# Holds the map's purpose and verdict, and lists the files that a later export may replace.
ABOUT = "linmap.json"
_POOLING_MODES = {"mean": "mean", "first": "cls", "last": "lasttoken"}
_PROBES = ["A map carries vectors from one space into another.", "Does it still work?"]


def export_sentence_transformer(
    fitted: Map, folder: str | Path, model: str | None = None, *, side: str = "source"
) -> None:
    """Write a model that `SentenceTransformer(folder)` loads, and that encodes into the target.

    Its vectors have length 1 if the target's do.

    model: the source model, where that is a folder or the map was fitted on vectors from files.
    side: `target` exports the target's model instead, for a map that moves both sides.
    """
    folder, linear = Path(folder).expanduser(), side_of(fitted, side)
    if not isinstance(linear, LinearMap):
        raise InputError(
            f"The {fitted.method} map is not linear, so it is no dense layer. Choose a linear map."
        )
    _check_folder(folder)
    with within(precision="float32", device="cpu"):
        probes = {role: encode_source(linear, _PROBES, model, role) for role in (None, *ROLES)}
    exported = _source_model(probes[None].space, model)
    _set_prompts(exported, probes)
    # `truncate_dim` would cut the last layer's output, so the first dense layer cuts in its place.
    exported.truncate_dim = None
    for layer in _layers(linear, exported.get_embedding_dimension(), bool(fitted.unit_target_)):
        exported.append(layer)
    target = None if fitted.moves_target else fitted.target_
    exported.similarity_fn_name = target.similarity if target else "cosine"
    encoders = {
        None: exported.encode,
        "query": exported.encode_query,
        "document": exported.encode_document,
    }
    for role, encoded in probes.items():
        expected = linear.transform_unchecked(encoded.vectors)
        expected = unit(expected) if fitted.unit_target_ else expected
        if np.abs(encoders[role](_PROBES) - expected).max() > 1e-3 * np.abs(expected).max():
            raise InputError(
                f"sentence-transformers does not give the vectors of {encoded.space.describe()}. "
                "Fit the map on whole texts, with no layer or pooling named."
            )
    _save(exported, folder, fitted)
    warn_of_other_side(fitted, side)


def _check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier export, which `--force` replaces."""
    if folder.is_file() or _files(folder) - _exported_files(folder):
        raise InputError(f"{folder}: is in use, and stays as it is. Name a new folder.")
    if _files(folder) and not current().force:
        raise InputError(f"{folder}: holds an earlier export. Name a new folder, or add --force.")
    check_output(folder / "modules.json")


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _exported_files(folder: Path) -> set[str]:
    try:
        return {ABOUT, *json.loads((folder / ABOUT).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _save(exported: Any, folder: Path, fitted: Map) -> None:
    """Write the model, so that its folder appears whole or not at all."""
    folder = folder.resolve()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".linmap-") as scratch:
            new = Path(scratch, "new")
            exported.save(str(new), create_model_card=False)
            about = {"purpose": fitted.purpose_, "verdict": fitted.verdict_}
            (new / ABOUT).write_text(json.dumps(about | {"files": sorted(_files(new))}, indent=2))
            if folder.exists():
                folder.replace(Path(scratch, "old"))
            new.replace(folder)
    # On a full disk, safetensors raises an error of its own and tokenizers a bare Exception.
    except Exception as error:
        raise InputError(
            f"{folder}: cannot be written ({error}). Free some space or choose another folder."
        ) from error


def _source_model(space: Space, model: str | None) -> Any:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    from linmap_core.encoders.loading import NO_FOREIGN_CODE, loading
    from linmap_core.encoders.sentence_encoder import load_sentence_model

    spec = parse_model(model or space.model)
    if spec.url:
        raise InputError(
            f"{spec.name} is served at an address, and has no files to put into a model. Export "
            "the map's file instead."
        )
    if model is None:
        spec = replace(spec, revision=revision_of(space))
    pinned, pooling = Request(spec).model, pooling_of(space)
    if pooling is None:
        return load_sentence_model(pinned, "cpu")
    if pooling not in _POOLING_MODES or "marked" in space.pooling:
        raise InputError(
            f"{space.describe()} pools mentions, and sentence-transformers reads whole texts. "
            "Export the map's file instead."
        )
    with loading(pinned):
        transformer = Transformer(
            str(pinned.folder),
            model_kwargs=dict(NO_FOREIGN_CODE),
            config_kwargs={"num_hidden_layers": space.layer},
        )
    pool = Pooling(transformer.get_embedding_dimension(), _POOLING_MODES[pooling])
    return SentenceTransformer(modules=[transformer, pool], device="cpu").float()


def _set_prompts(exported: Any, probes: dict[str | None, Embeddings]) -> None:
    """Give the model the prompt that the probes of each role were encoded with."""
    prompts = {role: encoded.space.prompt_for(role) or "" for role, encoded in probes.items()}
    exported.prompts |= {role: prompts[role] for role in ROLES}
    exported.default_prompt_name = None
    if prompts[None]:
        exported.prompts["default"], exported.default_prompt_name = prompts[None], "default"


def _layers(fitted: LinearMap, model_width: int, normalise: bool) -> Iterator[Any]:
    """Each step that normalises, and one dense layer for each run of steps that are affine.

    The map takes the first of the model's `model_width` dimensions, which may be all.
    """
    import torch
    from sentence_transformers.sentence_transformer.modules import Dense, Normalize

    def dense(weights: Array, bias: Array) -> Any:
        w, b = (
            torch.tensor(np.ascontiguousarray(a), dtype=torch.float32) for a in (weights.T, bias)
        )
        return Dense(*weights.shape, activation_function=None, init_weight=w, init_bias=b)

    width, state = fitted.n_features_in_, fitted.source_steps_.state
    weights, bias = np.eye(model_width, width), np.zeros(width)
    for i, step in enumerate(fitted.steps):
        if step == "normalise":
            if bias.any() or not np.array_equal(weights, np.eye(width)):
                yield dense(weights, bias)
            yield Normalize()
            weights, bias = np.eye(width), np.zeros(width)
            continue
        scale = state.get(f"{i}.scale", np.ones(width))
        scale = scale if scale.ndim == 2 else np.diag(scale)
        weights, bias = weights @ scale, (bias - state[f"{i}.mean"]) @ scale
    yield dense(weights @ fitted.weights_, bias @ fitted.weights_ + fitted.intercept_)
    if normalise:
        yield Normalize()
