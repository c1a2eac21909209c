"""A trained tagger: how it is made from a corpus, kept in a study, and run on sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from linmap_core.encoders.cache import content_key, open_cache
from linmap_core.encoders.hardware import choose_hardware
from linmap_core.errors import InputError
from linmap_core.files import made_once
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref.tagging.network import SpanNetwork, train_network
from linmap_core.tasks.coref.tagging.spans import LOWEST_SCORE, Candidates, Sentence, Span
from linmap_core.tasks.coref.tagging.word_vectors import WordEncoder
from linmap_core.tasks.coref.views import Tagging

_PREFIX = "tagger/"
# Raise this whenever the same sentences would train another network.
_TRAINING = 1
_SHARE_OF_LENGTHS, _LONGEST = 0.995, 40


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
        for span in (span for span in gold if span.last - span.first < longest):
            marks[span.sentence][span.first, span.last - span.first, types.index(span.type)] = True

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
        """The one that the study holds."""
        facts = Tagging.read(study.extras)
        encoder = WordEncoder.of(facts.tagger_model)
        if encoder.identity != facts.tagger_identity:
            raise InputError(
                f"{facts.tagger_model} is not the model that the study's tagger learned from: its "
                "files differ. Restore that version, or make the study again with --find-mentions."
            )
        names = (name for name in study.arrays if name.startswith(_PREFIX))
        weights = {name.removeprefix(_PREFIX): study.arrays[name] for name in names}
        return cls(encoder, list(facts.tagger_thresholds), weights)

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
        return {
            Span(number, int(first), int(first + more), self.types[int(kind)]): probability
            for number, sentence in enumerate(sentences)
            for first, more, kind, probability in np.reshape(
                known[sentence.words], (-1, 4)
            ).tolist()
        }
