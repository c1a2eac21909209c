"""A SentencePiece-style tokenizer, and text as masked passages of its tokens."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)
from transformers import PreTrainedTokenizerFast

from linmap_core.errors import InputError
from linmap_core.pretrain.presets import PretrainingSettings
from linmap_core.spaces import Array

# In ALBERT's order.
SPECIALS = {"pad": "<pad>", "unk": "<unk>", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
CLS, SEP, MASK = 2, 3, 4
MASKED_SHARE, IGNORED = 0.15, -100
_LINES_AT_ONCE = 2000


def train_tokenizer(lines: Sequence[str], settings: PretrainingSettings) -> Any:
    """A unigram model. ALBERT's own strips accents, and every Indic vowel sign with them."""
    backend = Tokenizer(models.Unigram())
    backend.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    backend.decoder = decoders.Metaspace()
    letters = len(set().union(*map(set, lines))) + len(SPECIALS) + 1
    if letters > settings.vocabulary:
        raise InputError(f"The corpus's characters alone need --vocabulary {letters} or more.")
    trainer = trainers.UnigramTrainer(
        vocab_size=settings.vocabulary,
        special_tokens=list(SPECIALS.values()),
        unk_token=SPECIALS["unk"],
        show_progress=False,
    )
    backend.train_from_iterator(lines, trainer)
    backend.post_processor = processors.BertProcessing(("[SEP]", SEP), ("[CLS]", CLS))
    named = {f"{role}_token": token for role, token in SPECIALS.items()}
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, model_max_length=settings.length, **named
    )


def passages_of(lines: Sequence[str], tokenizer: Any) -> list[Array]:
    """Each line's tokens, in even parts that fit the model."""
    room, found = tokenizer.model_max_length - 2, []
    for start in range(0, len(lines), _LINES_AT_ONCE):
        part = lines[start : start + _LINES_AT_ONCE]
        for ids in tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]:
            if ids:
                found += np.array_split(np.array(ids, np.int32), math.ceil(len(ids) / room))
    return found


class MaskedPassages(torch.utils.data.Dataset[dict[str, list[int]]]):
    """`size` masked passages. Each depends on its number alone, so a resumed run sees the same.

    In training, BERT's rule leaves a tenth of the chosen tokens as they are and swaps a tenth at
    random. Held out, all are hidden: a token in plain view would flatter the loss.
    """

    def __init__(
        self, passages: list[Array], size: int, vocabulary: int, seed: int, training: bool
    ):
        self._passages, self._size, self._vocabulary = passages, size, vocabulary
        self._seed, self._training = seed, training

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, number: int) -> dict[str, list[int]]:
        epoch, place = divmod(number, len(self._passages))
        tokens = self._passages[_order(len(self._passages), self._seed, epoch)[place]]
        random = np.random.default_rng([self._seed, number])
        chosen = random.permutation(len(tokens))[: max(round(MASKED_SHARE * len(tokens)), 1)]
        shown, labels = tokens.copy(), np.full(len(tokens), IGNORED)
        labels[chosen] = tokens[chosen]
        lots = random.random(len(chosen)) if self._training else np.zeros(len(chosen))
        others = random.integers(len(SPECIALS), self._vocabulary, len(chosen))
        shown[chosen] = np.select([lots < 0.8, lots < 0.9], [MASK, others], tokens[chosen])
        return {
            "input_ids": [CLS, *shown.tolist(), SEP],
            "labels": [IGNORED, *labels.tolist(), IGNORED],
        }


def unigram_loss(train: list[Array], held: MaskedPassages, vocabulary: int) -> float:
    """The loss on the same hidden tokens of guessing by frequency, with one added to each count."""
    counts = np.bincount(np.concatenate(train), minlength=vocabulary) + 1
    labels = np.concatenate([held[number]["labels"] for number in range(len(held))])
    return float(-np.log(counts[labels[labels != IGNORED]] / counts.sum()).mean())


@lru_cache(maxsize=4)
def _order(count: int, seed: int, epoch: int) -> Array:
    return np.random.default_rng([seed, epoch, count]).permutation(count)
