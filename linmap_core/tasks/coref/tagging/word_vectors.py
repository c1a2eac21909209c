"""A frozen model's vector for every word of some sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

import numpy as np

from linmap_core.encoders import Passage, encode_words, parse_model, reads_words_in_one_pass
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.loading import load_config
from linmap_core.errors import InputError
from linmap_core.spaces import Array

Words = tuple[str, ...]
# Where the layers that are read lie, as shares of the model's depth.
_DEPTHS = (1 / 2, 5 / 6)


@dataclass(frozen=True)
class WordEncoder:
    """Its vectors pass the cache by, where they would take a thousand times the text's room."""

    model: str
    layers: tuple[int, ...]
    identity: str

    @classmethod
    def of(cls, model: str) -> "WordEncoder":
        """`model` as `--models` names it. With `@LAYER`, only that layer is read."""
        spec = parse_model(model)
        if not reads_words_in_one_pass(model):
            raise InputError(
                f"{spec.name} does not give a vector for each word in one pass. Name another "
                "model with --tagger-model."
            )
        files = Request(spec).model
        depth = load_config(files).num_hidden_layers
        usual = tuple(dict.fromkeys(round(share * depth) for share in _DEPTHS))
        layers = usual if spec.layer is None else (spec.layer,)
        return cls(model, layers, f"{files.fingerprint}@{layers}")

    def read(self, sentences: Sequence[Words]) -> Iterator[tuple[Words, Array]]:
        """Each distinct sentence with its vectors, shape (words, width), the shortest first."""
        distinct = sorted(dict.fromkeys(sentences), key=len)
        passages = [passage for words in distinct for passage in _passages(words)]
        chunks = encode_words(self.model, passages, self.layers, cached=False)
        rows = (row for chunk in chunks for row in chunk.vectors)
        for words in distinct:
            yield words, np.array(list(islice(rows, len(words))))


def _passages(words: Words) -> list[Passage]:
    text = " ".join(words)
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [Passage(text, ((at, at + len(w)),)) for w, at in zip(words, starts, strict=False)]
