"""A whole text's vector as its maker meant it, for a model that has a `modules.json`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch

from linmap_core.context import warn
from linmap_core.encoders.cache import content_key
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import Hardware, choose_hardware
from linmap_core.encoders.loading import (
    NO_FOREIGN_CODE,
    check_weights,
    load_config,
    load_tokenizer,
    loading,
)
from linmap_core.encoders.models import (
    PinnedModel,
    fingerprint,
    listed_modules,
    matching,
    module_files,
    pooling_config,
    read_json,
    sentence_config,
    weight_files,
)
from linmap_core.encoders.speedups import use_cpu_kernels
from linmap_core.encoders.tokenizer import VOWEL_SIGN, position_limit
from linmap_core.encoders.windows import Passage, Window, unreadable
from linmap_core.errors import InputError
from linmap_core.spaces import Array

POOLING = "sentence-transformers"
# Settings of the transformer module that change its vectors, and that most models leave unset.
_RARE_SETTINGS = (
    "processing_kwargs", "query_length", "document_length", "query_expansion", "config_args",
    "config_kwargs", "tokenizer_args", "processor_kwargs",
)  # fmt: skip


class SentenceEncoder:
    """The `Encoder` for whole texts with no layer or pooling named, if the model lists modules.

    sentence-transformers runs the modules, with the maker's tokenizer and maximum length.
    """

    shares_passes = False

    def __init__(self, request: Request) -> None:
        self._request, model, name = request, request.model, request.spec.name
        kinds = [kind for kind, _ in listed_modules(model.root)]
        if foreign := [kind for kind in kinds if "." in kind]:
            raise InputError(
                f"{name} has the module {foreign[0]}, and linmap runs no code that comes with a "
                "model. Encode with it yourself, and give linmap the function or the vectors."
            )
        self._prompt = request.prompts().of(request.role)
        whole, layer = _fingerprint(model), None
        if model.has_transformer:
            layer = load_config(model).num_hidden_layers
        # A role can matter beyond its prompt: it may pick a route, a length or a template.
        by_role = [request.role] if "Router" in kinds or _rare_settings(model) else []
        self.identity: str | None = content_key(whole, self._prompt, *by_role)
        space = request.space(name, layer, POOLING, whole)
        self.spaces = [replace(space, similarity=_similarity(model))]
        self.caveats: tuple[str, ...] = (
            f"{name} reads only up to its maximum length, as it does in sentence-transformers. "
            "With :mean after the model's name, linmap reads to the end.",
            f"{name}'s own tokenizer drops Indic vowel signs, so different words may get one "
            "vector. With :mean after the model's name, linmap keeps them.",
        )

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """See `Encoder.open`."""
        if request.needs_tokens:
            return None
        if listed_modules(request.model.root):
            return cls(request)
        if request.model.may_lack_files():
            warn(
                f"Hugging Face cannot be reached, and the copy of {request.spec.name} on this "
                "machine may lack its modules.json, so the mean of its tokens is used. Run once "
                "with the network to settle that."
            )
        return None

    def placed(self, device: str) -> AbstractContextManager[Hardware]:
        """See `Encoder.placed`. A static model gains nothing from half precision."""
        return choose_hardware(device, "auto" if self._request.model.has_transformer else "float32")

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """See `Encoder.read`."""
        request, texts = self._request, [passage.text for passage in passages]
        if blank := [text for text in texts if not text.strip()]:
            raise unreadable(blank[0])
        if request.model.has_transformer:
            windows, tallies = self._tokenised(texts)
        else:  # Only a window's length matters here, and words stand in for its tokens.
            windows = [Window([0] * len(text.split()), text=text) for text in texts]
            tallies = dict.fromkeys(texts, np.zeros(2 + len(self.caveats), np.float32))
        modules = SentenceModules(request.model, hardware.precision, self._prompt, request.role)
        for batch, vectors in hardware.run(modules, windows, request.stage):
            complete = {}
            for window, vector in zip(batch, vectors, strict=True):
                if not vector.any():  # A static model knew none of its tokens.
                    raise unreadable(window.text)
                complete[Passage(window.text)] = [np.concatenate([vector, tallies[window.text]])]
            yield complete

    def _tokenised(self, texts: list[str]) -> tuple[list[Window], dict[str, Array]]:
        """A window for each text, to batch by length, and the counts that end each text's entry."""
        model = self._request.model
        config, settings = load_config(model), _transformer_settings(model)
        tokenizer = load_tokenizer(model, config)
        limit = settings.get("max_seq_length") or min(
            tokenizer.model_max_length, position_limit(config) or 2**31
        )
        prompted = [self._prompt + text for text in texts]
        if settings.get("do_lower_case"):
            prompted = [text.lower() for text in prompted]
        # One token past the limit shows which texts are cut.
        read = tokenizer(prompted, truncation=True, max_length=limit + 1)["input_ids"]
        frame = tokenizer.num_special_tokens_to_add()
        # GPT-2 and its kin know every byte, and call their end-of-text token the unknown one.
        unknown = None if tokenizer.unk_token == tokenizer.eos_token else tokenizer.unk_token_id
        windows, tallies = [], {}
        for text, ids in zip(texts, read, strict=True):
            if len(ids) == frame:
                raise unreadable(text)
            kept = ids[:limit]
            windows.append(Window(kept, text=text))
            caveats = [len(ids) > limit, _loses_vowels(tokenizer, text)]
            tallies[text] = np.array([kept.count(unknown), len(kept) - frame, *caveats], np.float32)
        return windows, tallies


@dataclass(frozen=True)
class SentenceModules:
    """The `Loadable` that gives each window's text its vector, with shape (windows, width)."""

    model: PinnedModel
    precision: str
    prompt: str
    role: str | None

    def load(self, device: str) -> Callable[[list[Window]], Array]:
        """See `Loadable.load`."""
        from sentence_transformers.util import batch_to_device

        loaded = load_sentence_model(self.model, device, self.precision)
        if self.model.has_transformer and self.precision != "float32":
            # Sums over many tokens lose digits in half precision, so only the transformer uses it.
            loaded[0].register_forward_hook(_widen_states)
            for module in list(loaded)[1:]:
                module.float()
            if (device, self.precision) == ("cpu", "bfloat16"):
                use_cpu_kernels(loaded.transformers_model)
        task = {"task": self.role} if self.role else {}

        # `encode` would walk all the modules again for each batch, to place them and to ask where
        # they lie, which is up to a tenth of a small model's time.
        @torch.inference_mode()
        def vectors(windows: list[Window]) -> Array:
            texts = [window.text for window in windows]
            features = batch_to_device(loaded.preprocess(texts, prompt=self.prompt, **task), device)
            found = loaded(features, **task)["sentence_embedding"][:, : loaded.truncate_dim]
            return np.asarray(found.float().cpu())

        return vectors


def load_sentence_model(model: PinnedModel, device: str, precision: str = "float32") -> Any:
    """The model as a `SentenceTransformer`. What that would silently make up is refused."""
    from sentence_transformers import SentenceTransformer

    if model.has_transformer:
        load_config(model)  # It refuses a model whose code would be skipped.
    with loading(model):
        for _, folder in listed_modules(model.root):
            config = read_json(model.root / folder / "config.json")
            # sentence-transformers would put Tanh in its place.
            activation = config.get("activation_function", "") if "in_features" in config else ""
            if activation and not activation.startswith("torch.nn."):
                raise ValueError(f"its module {folder} needs the code of {activation}")
        loaded = SentenceTransformer(
            str(model.root),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"dtype": getattr(torch, precision), **NO_FOREIGN_CODE},
        )
    if model.has_transformer:
        check_weights(model, loaded.transformers_model)
        if loaded.tokenizer.pad_token is None:
            loaded.tokenizer.pad_token_id = 0  # Padding is masked, so any token serves.
    return loaded.to(device).eval()


def _widen_states(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
    for name in features.keys() & {"token_embeddings", "sentence_embedding"}:
        features[name] = features[name].float()
    if "all_layer_embeddings" in features:
        features["all_layer_embeddings"] = [s.float() for s in features["all_layer_embeddings"]]


def _fingerprint(model: PinnedModel) -> str:
    """A hash of all that decides the modules' output. Maps hold it, so its recipe is fixed."""
    modules, width = listed_modules(model.root), sentence_config(model).get("truncate_dim")
    kinds = [kind for kind, _ in modules]
    pooling, settings = pooling_config(model), _transformer_settings(model)
    if kinds[:2] != ["Transformer", "Pooling"] or not pooling or "Router" in kinds:
        return content_key(kinds, fingerprint(model.root, module_files(model.root)), width)
    folders = [model.root / folder for _, folder in modules[2:]]
    files = [f for d in folders for f in (*matching(d, ["config.json"]), *weight_files(d))]
    return content_key(
        model.fingerprint,
        kinds,
        fingerprint(model.root, files),
        [pooling["pooling_mode"], pooling.get("include_prompt", True)],
        [settings.get("max_seq_length"), bool(settings.get("do_lower_case"))],
        width,
        *_rare_settings(model),
    )


def _transformer_settings(model: PinnedModel) -> dict[str, Any]:
    stated = matching(model.folder, ["sentence_*_config.json"])
    return read_json(stated[0]) if stated else {}


def _rare_settings(model: PinnedModel) -> list[Any]:
    settings = _transformer_settings(model)
    rare: list[Any] = [(key, settings[key]) for key in _RARE_SETTINGS if settings.get(key)]
    if "message" in (settings.get("modality_config") or {}):
        rare.append(fingerprint(model.root, matching(model.folder, ["chat_template.*"])))
    return rare


def _similarity(model: PinnedModel) -> str:
    """How the maker compares vectors. Among unit vectors, dot and Euclidean rank as cosine does."""
    config = sentence_config(model)
    stated = str(config.get("similarity_fn_name") or "cosine").removesuffix("_product")
    last_kind, _ = listed_modules(model.root)[-1]
    is_unit = last_kind == "Normalize" and not config.get("truncate_dim")
    return "cosine" if is_unit and stated in ("dot", "euclidean") else stated


def _loses_vowels(tokenizer: Any, text: str) -> bool:
    if text.isascii() or not tokenizer.is_fast:
        return False
    normalizer = tokenizer.backend_tokenizer.normalizer
    signs = set(VOWEL_SIGN.findall(text))
    return normalizer is not None and not all(map(normalizer.normalize_str, signs))
