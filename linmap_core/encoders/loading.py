"""Loading a model's config, tokenizer and weights, with none of its own code."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from linmap_core.encoders.models import TOKENIZER_FILES, PinnedModel, matching, read_json
from linmap_core.errors import InputError

# A config from before `model_type` is told by its tokenizer. A wrong guess lacks its weights.
_TYPE_BY_TOKENIZER = {"vocab.txt": "bert", "merges.txt": "roberta", "spiece.model": "albert"}
_WEIGHTS_NAMED = 6
# With `use_kernels`, which is on by default, transformers fetches code from the hub on a GPU.
NO_FOREIGN_CODE = {"trust_remote_code": False, "weights_only": True, "use_kernels": False}


@contextmanager
def loading(model: PinnedModel) -> Iterator[None]:
    """Load quietly, and turn a failure into advice."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except pickle.UnpicklingError as error:
        raise InputError(
            f"The model {model.source!r} has a pytorch_model.bin that is damaged, or that holds "
            "more than weights and could run code. Fetch it again, or use safetensors."
        ) from error
    except Exception as error:  # For a damaged file, tokenizers raises a bare Exception.
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(
            f"The model {model.source!r} cannot be loaded: {reason.rstrip('.')}. linmap needs a "
            "config, a tokenizer and weights (safetensors or pytorch_model.bin), and runs no code "
            "that comes with a model."
        ) from error


def load_config(model: PinnedModel) -> Any:
    """The transformer's config."""
    stated = read_json(model.folder / "config.json")
    kinds = [kind for name, kind in _TYPE_BY_TOKENIZER.items() if (model.folder / name).exists()]
    with loading(model):
        if "model_type" not in stated and "auto_map" not in stated and kinds:
            return transformers.AutoConfig.for_model(kinds[0], **stated)
        config = transformers.AutoConfig.from_pretrained(model.folder, trust_remote_code=False)
    if skipped := _skipped_code(model, config):
        raise InputError(
            f"The model {model.source!r} needs its own code ({skipped}), and would give other "
            "vectors without it. linmap runs no code that comes with a model. Encode with it "
            "yourself, and give linmap the function, an endpoint or the vectors."
        )
    return config


def _skipped_code(model: PinnedModel, config: Any) -> str | None:
    """The model's own network or tokenizer class, if transformers would use another in silence.

    Its own heads change no vector. Nor does code that transformers has since taken over: then the
    model's own config and network classes have the very names of the built-in ones.
    """
    custom = read_json(model.folder / "config.json").get("auto_map") or {}
    network = transformers.MODEL_MAPPING.get(type(config), None)
    built_in = {"AutoConfig": type(config).__name__, "AutoModel": getattr(network, "__name__", "")}
    named = {kind: str(custom[kind]).rpartition(".")[2] for kind in built_in if kind in custom}
    if "AutoConfig" in named and named.items() <= built_in.items():
        return None
    tokenizer = read_json(model.folder / "tokenizer_config.json").get("auto_map") or {}
    classes = tokenizer.get("AutoTokenizer", []) if isinstance(tokenizer, dict) else tokenizer
    return custom.get("AutoModel") or next(filter(None, classes), None)


def load_tokenizer(model: PinnedModel, config: Any) -> Any:
    """The tokenizer as its maker published it."""
    folder, options = model.folder, {}
    with loading(model):
        files = matching(folder, TOKENIZER_FILES)
        if not files:  # transformers would make up a tokenizer that knows no word.
            raise ValueError("it has no tokenizer files")
        untyped = "model_type" not in read_json(folder / "config.json")
        stated = read_json(folder / "tokenizer_config.json")
        if untyped and folder / "vocab.txt" in files and "do_lower_case" not in stated:
            # BERT's tokenizer lowers case unless it is told not to, even with a cased vocabulary.
            words = (folder / "vocab.txt").read_text("utf-8").split()
            options["do_lower_case"] = not any(w.isascii() and w.istitle() for w in words)
        return transformers.AutoTokenizer.from_pretrained(
            folder, config=config, trust_remote_code=False, **options
        )


def load_network(model: PinnedModel, precision: str = "float32") -> Any:
    """The model without a head. Of an encoder-decoder, the encoder."""
    with loading(model):
        network, found = transformers.AutoModel.from_pretrained(
            model.folder,
            config=load_config(model),
            dtype=getattr(torch, precision),
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **NO_FOREIGN_CODE,
        )
    two_sided = hasattr(network, "encoder") and hasattr(network, "decoder")
    unused = ("pooler", "decoder.") if two_sided else ("pooler",)
    lacking = {*found["missing_keys"], *(name for name, *_ in found["mismatched_keys"])}
    if names := sorted(name for name in lacking if not name.startswith(unused)):
        more = f" and {len(names) - _WEIGHTS_NAMED} more" if len(names) > _WEIGHTS_NAMED else ""
        raise InputError(
            f"The model {model.source!r} has weights that are missing or of the wrong shape, and "
            f"would run with random ones: {', '.join(names[:_WEIGHTS_NAMED])}{more}. Fetch or save "
            "it again, and check that its config.json belongs to these weights."
        )
    return network.get_encoder() if two_sided else network


def check_weights(model: PinnedModel, network: Any) -> None:
    """Refuse a network that another library loaded, if `load_network` would refuse it.

    transformers marks each weight that it read from a file. Only an unmarked one is worth a second
    load, which tells whether it is missing.
    """
    for name, weight in network.named_parameters():
        if not (name.startswith("pooler") or getattr(weight, "_is_hf_initialized", False)):
            load_network(model)
            return


def is_decoder(config: Any) -> bool:
    """Whether a token sees only those before it. XLNet can generate, but reads both ways."""
    kind = type(config)
    return (
        kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        and kind not in transformers.MODEL_FOR_MASKED_LM_MAPPING
        and not config.is_encoder_decoder
        and config.model_type != "xlnet"
    )


def attends_globally(config: Any) -> bool:
    """Whether the model must be told which tokens see the whole window."""
    return config.model_type in ("longformer", "led")
