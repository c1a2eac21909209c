"""A whole text's vector as sentence-transformers gives it, from the model's `modules.json`."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np
from tokenizers import normalizers

from linmap_core.context import warn
from linmap_core.encoders.cache import content_key
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import Hardware, choose_hardware
from linmap_core.encoders.loading import load_config, load_tokenizer
from linmap_core.encoders.models import (
    fingerprint,
    listed_modules,
    matching,
    read_json,
    weight_files,
)
from linmap_core.encoders.sentence_head import STEPS, pooling_config
from linmap_core.encoders.tokenizer import VOWEL_SIGN, position_limit
from linmap_core.encoders.transformer import RunnerSettings
from linmap_core.encoders.windows import Passage, Window, unreadable
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Space

POOLING = "sentence-transformers"
# Settings of the transformer module that would change its vectors, and that linmap does not follow.
_UNFOLLOWED = (
    "processing_kwargs", "query_length", "document_length", "query_expansion",
    "config_args", "config_kwargs", "tokenizer_args", "processor_kwargs",
)  # fmt: skip


class SentenceEncoder:
    """The `Encoder` for whole texts with no layer or pooling named, if the model lists modules.

    Its maker's tokenizer is left as it is, and its maker's maximum length cuts a text.
    """

    shares_passes = False

    def __init__(self, request: Request) -> None:
        self._request, model, name = request, request.model, request.spec.name
        modules, self._pooling = listed_modules(model.root), pooling_config(model)
        stated = matching(model.folder, ["sentence_*_config.json"])
        self._settings = read_json(stated[0]) if stated else {}
        if obstacle := self._obstacle([kind for kind, _ in modules]):
            raise InputError(
                f"linmap cannot give {name}'s own vectors, because it {obstacle}. Give "
                f"{name}:mean for the mean of its tokens, or encode with sentence-transformers "
                "and give the vectors as a file."
            )
        self._config = load_config(model)
        self._prompt, shown = request.prompts(with_default=True)
        folders = [model.root / folder for _, folder in modules[2:]]
        files = [f for d in folders for f in (*matching(d, ["config.json"]), *weight_files(d))]
        whole = content_key(
            model.fingerprint,
            [kind for kind, _ in modules],
            fingerprint(model.root, files),
            [self._pooling["pooling_mode"], self._pooling.get("include_prompt", True)],
            [self._settings.get("max_seq_length"), bool(self._settings.get("do_lower_case"))],
            read_json(model.root / "config_sentence_transformers.json").get("truncate_dim"),
        )
        self.identity = content_key(whole, self._prompt)
        top = self._config.num_hidden_layers
        self.spaces = [Space(name, model.label, model.revision, top, POOLING, whole, shown)]
        self.caveats: tuple[str, ...] = (
            f"{name} reads only up to its maximum length, as it does in sentence-transformers. "
            "With :mean after the model's name, linmap reads to the end.",
            f"{name}'s own tokenizer drops Indic vowel signs, so different words may get one "
            "vector. With :mean after the model's name, linmap keeps them.",
        )

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """See `Encoder.open`."""
        if request.mentions or request.spec.pooling or request.layers is not None:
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
        """See `Encoder.placed`."""
        return choose_hardware(device)

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """See `Encoder.read`."""
        tokenizer = self._tokenizer()
        limit = self._settings.get("max_seq_length") or min(
            tokenizer.model_max_length, position_limit(self._config) or 2**31
        )
        texts = [self._prompt + passage.text for passage in passages]
        # One token past the limit shows which texts are cut.
        read = tokenizer(texts, truncation=True, max_length=limit + 1)["input_ids"]
        frame, skipped = tokenizer.num_special_tokens_to_add(), self._prompt_length(tokenizer)
        # GPT-2 and its kin know every byte, and call their end-of-text token the unknown one.
        unknown = None if tokenizer.unk_token == tokenizer.eos_token else tokenizer.unk_token_id
        windows, tallies = [], []
        for number, (passage, ids) in enumerate(zip(passages, read, strict=True)):
            if len(ids) == frame or not passage.text.strip():
                raise unreadable(passage.text)
            if cut := len(ids) > limit:
                ids = tokenizer(texts[number], truncation=True, max_length=limit)["input_ids"]
            pooled = list(range(min(skipped, len(ids) - 1), len(ids)))
            windows.append(Window(ids, pools=[(number, pooled)]))
            lost = _loses_vowels(tokenizer, passage.text)
            tallies.append([ids.count(unknown), len(ids) - frame, cut, lost])
        model, layers = self._request.model, (self._config.num_hidden_layers,)
        pad = tokenizer.pad_token_id or 0
        settings = RunnerSettings(model, hardware.precision, layers, pad, head=True)
        for batch, vectors in hardware.run(settings, windows, self._request.stage):
            numbers = [window.pools[0][0] for window in batch]
            entries = np.hstack([vectors[:, 0], np.array([tallies[n] for n in numbers], "f4")])
            yield {passages[n]: [entry] for n, entry in zip(numbers, entries, strict=True)}

    def _obstacle(self, kinds: list[str]) -> str | None:
        if foreign := [kind for kind in kinds if kind not in ("Transformer", "Pooling", *STEPS)]:
            return f"has the module {foreign[0]}"
        if kinds[:2] != ["Transformer", "Pooling"] or set(kinds[2:]) - set(STEPS):
            return "does not begin with one transformer and one pooling module"
        if not self._pooling:
            return "lacks the config.json of its pooling module"
        if "message" in (self._settings.get("modality_config") or {}):
            return "reads texts through a chat template"
        return next((f"sets {key}" for key in _UNFOLLOWED if self._settings.get(key)), None)

    def _tokenizer(self) -> Any:
        tokenizer = load_tokenizer(self._request.model, self._config)
        if self._settings.get("do_lower_case") and tokenizer.is_fast:
            backend = tokenizer.backend_tokenizer
            steps = [] if backend.normalizer is None else [backend.normalizer]
            backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *steps])
        return tokenizer

    def _prompt_length(self, tokenizer: Any) -> int:
        """How many leading positions the pooling leaves out."""
        if not self._prompt or self._pooling.get("include_prompt", True):
            return 0
        ids = tokenizer(self._prompt)["input_ids"]
        return len(ids) - int(ids[-1] in tokenizer.all_special_ids)


def _loses_vowels(tokenizer: Any, text: str) -> bool:
    signs = "" if text.isascii() else "".join(VOWEL_SIGN.findall(text))
    normalizer = tokenizer.backend_tokenizer.normalizer if signs and tokenizer.is_fast else None
    return normalizer is not None and not all(map(normalizer.normalize_str, set(signs)))
