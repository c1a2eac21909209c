"""A trained tagger: how it is made from a corpus, kept in a study, and run on sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from linmap_core.encoders import Passage, encode_words, parse_model, reads_words_in_one_pass
from linmap_core.encoders.cache import content_key, open_cache
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import choose_hardware
from linmap_core.encoders.loading import load_config
from linmap_core.errors import InputError
from linmap_core.files import made_once
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref.tagging.network import SpanNetwork, train_network
from linmap_core.tasks.coref.tagging.spans import LOWEST_SCORE, Candidates, Sentence, Span
from linmap_core.tasks.coref.views import Tagging

Words = tuple[str, ...]
# Where the layers that are read lie, as shares of the model's depth.
_DEPTHS = (1 / 2, 5 / 6)
_PREFIX = "tagger/"
# Raise this whenever the same sentences would train another network.
_TRAINING = 1
_SHARE_OF_LENGTHS, _LONGEST = 0.995, 40


@dataclass(frozen=True)
class WordEncoder:
    """A frozen model's vector for each word. They are too many to cache, so they are not."""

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


@dataclass(frozen=True, eq=False)
class Tagger:
    """`weights` are those of a `SpanNetwork` over `encoder`, with an output for each of `types`."""

    encoder: WordEncoder
    types: Sequence[str]
    weights: Mapping[str, Array]

    @classmethod
    def trained(
        cls, model: str, sentences: Sequence[Sentence], gold: set[Span], folder: Path, seed: int
    ) -> "Tagger":
        """The weights are also kept in `folder`, so a corpus's two types share one training."""
        encoder, types = WordEncoder.of(model), sorted({span.type for span in gold})
        lengths = [span.last - span.first + 1 for span in gold]
        longest = min(int(np.quantile(lengths, _SHARE_OF_LENGTHS, method="higher")), _LONGEST)
        texts = [sentence.words for sentence in sentences]
        marks = [np.zeros((len(words), longest, len(types)), bool) for words in texts]
        for sentence, first, last, kind in gold:
            if last - first < longest:
                marks[sentence][first, last - first, types.index(kind)] = True

        def train(place: Path) -> None:
            vectors = dict(encoder.read(texts))
            network = train_network([vectors[words] for words in texts], marks, seed)
            place.mkdir()
            weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
            save_file(weights, place / "tagger.safetensors")

        with choose_hardware() as hardware:
            key = content_key(
                _TRAINING, encoder.identity, hardware.precision, seed, texts, sorted(gold)
            )
        kept = made_once(folder / f"tagger-{key[:10]}", train)
        return cls(encoder, types, load_file(kept / "tagger.safetensors"))

    @classmethod
    def of(cls, study: Study) -> "Tagger":
        """The tagger that the study holds."""
        tagging = Tagging.read(study.extras)
        encoder = WordEncoder.of(tagging.tagger_model)
        if encoder.identity != tagging.tagger_identity:
            raise InputError(
                f"{tagging.tagger_model} is not the model that the study's tagger learned from: "
                "its files differ. Restore that version, or make the study again with "
                "--find-mentions."
            )
        names = (name for name in study.arrays if name.startswith(_PREFIX))
        weights = {name.removeprefix(_PREFIX): study.arrays[name] for name in names}
        return cls(encoder, list(tagging.tagger_thresholds), weights)

    def arrays(self) -> dict[str, Array]:
        """What `Study.arrays` keeps of it."""
        return {_PREFIX + name: array for name, array in self.weights.items()}

    def candidates(self, sentences: Sequence[Sentence]) -> Candidates:
        """Each likely span's probability. They are cached, so a sentence is read only once."""
        network = SpanNetwork(
            len(self.weights["mean"]), len(self.weights["lengths"]), len(self.types)
        )
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        digests = [
            sha256(self.weights[name].tobytes()).hexdigest() for name in sorted(self.weights)
        ]
        with (
            choose_hardware() as hardware,
            open_cache(content_key(self.encoder.identity, hardware.precision, digests)) as cache,
        ):
            cached = {s.words: cache.get(content_key(s.words)) for s in sentences}
            known = {words: rows for words, rows in cached.items() if rows is not None}
            unread = [words for words in cached if words not in known]
            for words, vectors in self.encoder.read(unread):
                odds = network.probabilities(vectors)
                likely = odds >= LOWEST_SCORE
                known[words] = rows = np.c_[np.argwhere(likely), odds[likely]].astype(np.float32)
                cache.put({content_key(words): rows})
        candidates = {}
        for number, sentence in enumerate(sentences):
            for first, more, kind, probability in known[sentence.words].reshape(-1, 4).tolist():
                span = Span(number, int(first), int(first + more), self.types[int(kind)])
                candidates[span] = probability
        return candidates


def _passages(words: Words) -> list[Passage]:
    text = " ".join(words)
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [Passage(text, ((at, at + len(w)),)) for w, at in zip(words, starts, strict=False)]
