"""A maker's modules, loaded and run by sentence-transformers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from linmap_core.encoders.loading import NO_FOREIGN_CODE, check_weights, load_config, loading
from linmap_core.encoders.models import PinnedModel, listed_modules, read_json
from linmap_core.encoders.speedups import use_cpu_kernels
from linmap_core.encoders.windows import Window
from linmap_core.spaces import Array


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
