"""Training on the gold clusters of the train split: a linear map, a bi-encoder, a cross-encoder.

A step compares the mentions of one predicted story, where the hard negatives are. Events and
entities train the encoders together, so a corpus's two runs share one training.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from linmap_core.encoders import Passage, parse_model
from linmap_core.encoders.fine_tuning import TrainingSchedule, fine_tune, minimise_pair_loss
from linmap_core.spaces import Array
from linmap_core.tasks.coref.clustering.linkage import members_of
from linmap_core.tasks.coref.corpus import Corpus
from linmap_core.tasks.coref.document_groups import UNTUNED_NEIGHBOURS, group_documents
from linmap_core.tasks.coref.mentions import mention_table
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.passages import beside, in_sentences

MAP_RATE, MAP_EPOCHS = 3e-4, 8
ENCODER_RATE, CROSS_RATE = 1e-4, 5e-5
CROSS_EPOCHS = 2
_MOST_MENTIONS_A_STEP = 160
_SENTENCE_PAIRS_A_STEP = 16


@dataclass(frozen=True)
class Trainer:
    corpus: Corpus
    options: CorefOptions
    folder: Path

    def linear_map(self, items: pd.DataFrame, vectors: Array) -> Array:
        """A square matrix, from the identity. `vectors` has a row for each of the train `items`."""
        points = torch.from_numpy(vectors)
        weights = torch.eye(vectors.shape[1], requires_grad=True)
        schedule = self._schedule(items.assign(type=""), MAP_EPOCHS)
        minimise_pair_loss(
            "Learning a map", [weights], lambda at: points[at] @ weights, schedule, MAP_RATE
        )
        return weights.detach().numpy()

    def bi_encoder(self) -> Path:
        items, passages = self._train_mentions()
        schedule = self._schedule(items, self.options.epochs or 1)
        return self._tuned(
            str(self.options.base_model), passages, schedule, "bi-encoder", ENCODER_RATE
        )

    def cross_encoder(self, bi_encoder: Path) -> Path:
        """An epoch reads each sentence beside another of its story."""
        items, passages = self._train_mentions()
        random = np.random.default_rng(self.options.seed)
        couples = []
        for story in self._stories(items) * CROSS_EPOCHS:
            sentences = [story[at] for at in members_of(items["context"].to_numpy()[story])]
            order = random.permutation(len(sentences))
            couples += [
                (sentences[a], sentences[b]) for a, b in zip(order, np.roll(order, 1), strict=True)
            ]
        read, rows, numbers = [], [], []
        for number, at in enumerate(random.permutation(len(couples))):
            one, other = couples[at]
            for sentence, partner in ((one, other), (other, one)):
                read += [beside(passages[row], passages[partner[0]].text) for row in sentence]
                rows += sentence.tolist()
                numbers += [number] * len(sentence)
        couple, types = np.array(numbers), pd.factorize(items["type"])[0][rows]
        schedule = TrainingSchedule(
            pd.factorize(items["cluster"])[0][rows],
            couple * (types.max() + 1) + types,
            members_of(couple // _SENTENCE_PAIRS_A_STEP),
        )
        return self._tuned(str(bi_encoder), read, schedule, "cross-encoder", CROSS_RATE)

    def _tuned(
        self,
        model: str,
        passages: list[Passage],
        schedule: TrainingSchedule,
        kind: str,
        rate: float,
    ) -> Path:
        name = f"{Path(parse_model(str(self.options.base_model)).source).name}-{kind}"
        return fine_tune(
            model,
            passages,
            schedule,
            name,
            self.folder,
            rate=rate,
            seed=self.options.seed,
            device=self.options.device,
        )

    def _train_mentions(self) -> tuple[pd.DataFrame, list[Passage]]:
        mentions = [mention for mention in self.corpus.mentions if mention.split == "train"]
        items = mention_table(self.corpus, mentions, "none").assign(type=[m.type for m in mentions])
        return items, in_sentences(self.corpus, mentions)

    def _stories(self, items: pd.DataFrame) -> list[Array]:
        document, ids = pd.factorize(items["doc_id"])
        texts = [self.corpus.documents[doc_id].text for doc_id in ids]
        return members_of(group_documents(texts, [UNTUNED_NEIGHBOURS])[0][document])

    def _schedule(self, items: pd.DataFrame, epochs: int) -> TrainingSchedule:
        random = np.random.default_rng(self.options.seed)
        stories, sentences = self._stories(items), pd.factorize(items["context"])[0]
        steps = []
        for _ in range(epochs):
            parts = []
            for story in stories:
                # Whole sentences stay together, since one pass serves all their mentions.
                mixed = story[np.argsort(random.random(len(items))[sentences[story]], stable=True)]
                parts += np.array_split(mixed, math.ceil(len(story) / _MOST_MENTIONS_A_STEP))
            parts = [parts[at] for at in random.permutation(len(parts))]
            if not self.options.group_documents:
                # With no grouping to rely on, the model has to tell stories apart itself.
                parts = [np.concatenate(parts[at : at + 2]) for at in range(0, len(parts), 2)]
            steps += parts
        return TrainingSchedule(
            pd.factorize(items["cluster"])[0], pd.factorize(items["type"])[0], steps
        )
