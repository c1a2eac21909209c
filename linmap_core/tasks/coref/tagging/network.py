"""A small network that scores every span of a sentence, from its words' frozen vectors."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gelu
from torch.nn.utils.rnn import pad_sequence

from linmap_core.context import track
from linmap_core.spaces import Array

HIDDEN, SPAN_HIDDEN, DROPOUT = 256, 64, 0.3
RATE, DECAY, EPOCHS, FEWEST_STEPS, SENTENCES_A_STEP = 2e-3, 0.05, 8, 300, 16


class SpanNetwork(nn.Module):
    """A span is its first word, its last word, the mean of its words, and its length."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int, longest: int, types: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.dropout = nn.Dropout(DROPOUT)
        self.narrow = nn.Linear(width, HIDDEN)
        self.context = nn.Conv1d(HIDDEN, HIDDEN, 3, padding=1)
        self.parts = nn.Linear(HIDDEN, 3 * SPAN_HIDDEN)
        self.lengths = nn.Parameter(torch.zeros(longest, SPAN_HIDDEN))
        self.judge = nn.Linear(SPAN_HIDDEN, types)
        nn.init.constant_(self.judge.bias, -4)

    def forward(self, sentences: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Logits, shape (words, longest, types), and which of those spans end in their sentence.

        The words of all the sentences follow one another, and [i, n] is the span from i to i + n.
        """
        sizes, longest = [len(words) for words in sentences], len(self.lengths)
        vectors = (torch.cat(list(sentences)).float() - self.mean) / self.spread
        hidden = self.dropout(gelu(self.narrow(self.dropout(vectors))))
        around = self.context(pad_sequence(list(hidden.split(sizes)), True).mT).mT
        around = torch.cat([row[:size] for row, size in zip(around, sizes, strict=True)])
        first, last, inner = self.parts(hidden + self.dropout(gelu(around))).chunk(3, dim=1)

        def ahead(values: Tensor) -> Tensor:
            return nn.functional.pad(values, (0, 0, 0, longest - 1)).unfold(0, longest, 1).mT

        steps = torch.arange(longest)
        means = ahead(inner).cumsum(1) / (steps + 1)[:, None]
        logits = self.judge(gelu(first[:, None] + ahead(last) + means + self.lengths))
        left = torch.cat([torch.arange(size, 0, -1) for size in sizes])
        return logits, steps < left[:, None]

    @torch.inference_mode()
    def probabilities(self, vectors: Array) -> Array:
        """The probability of each span of one sentence, shape (words, longest, types)."""
        logits, fits = self.eval()([torch.from_numpy(vectors)])
        return np.asarray(logits.sigmoid().where(fits[..., None], 0).numpy())


def train_network(vectors: Sequence[Array], marks: Sequence[Array], seed: int) -> SpanNetwork:
    """For each sentence, its words' vectors, and booleans in the shape of `probabilities`."""
    inputs, random = [torch.from_numpy(words) for words in vectors], np.random.default_rng(seed)
    batches = math.ceil(len(inputs) / SENTENCES_A_STEP)
    epochs = range(max(EPOCHS, math.ceil(FEWEST_STEPS / batches)))
    steps = [at for _ in epochs for at in np.array_split(random.permutation(len(inputs)), batches)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = SpanNetwork(inputs[0].shape[1], *marks[0].shape[1:])
        sample = torch.cat(inputs[:: len(inputs) // 2000 + 1]).float()
        network.mean, network.spread = sample.mean(0), sample.std(0, correction=0).clamp(1e-6)
        optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
        rates = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, RATE, len(steps), pct_start=0.1, anneal_strategy="linear"
        )
        for rows in track("Training the tagger", steps):
            logits, fits = network([inputs[row] for row in rows])
            wanted = torch.from_numpy(np.concatenate([marks[row] for row in rows])).float()
            optimiser.zero_grad()
            loss = binary_cross_entropy_with_logits(logits[fits], wanted[fits], reduction="sum")
            (loss / len(rows)).backward()
            optimiser.step()
            rates.step()
    return network
