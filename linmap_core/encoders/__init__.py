"""Texts in, vectors out. Importing this package loads neither torch nor a model."""

from linmap_core.encoders.interface import (
    encode,
    encode_layers,
    encode_words,
    reads_words_in_one_pass,
)
from linmap_core.encoders.placement import resolve_device
from linmap_core.encoders.specs import (
    ALIASES,
    POOLINGS,
    ROLES,
    ModelSpec,
    parse_model,
    stored_model,
)
from linmap_core.encoders.windows import Passage, words_in

__all__ = [
    "ALIASES",
    "POOLINGS",
    "ROLES",
    "ModelSpec",
    "Passage",
    "encode",
    "encode_layers",
    "encode_words",
    "parse_model",
    "reads_words_in_one_pass",
    "resolve_device",
    "stored_model",
    "words_in",
]
