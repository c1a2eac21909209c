"""The trained parts of a method: made by this run, or taken from an earlier study."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Embeddings, Space, unit
from linmap_core.study import Study
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.run_data import RunData
from linmap_core.tasks.coref.training.weights import encoder_folders, model_folder, whereabouts

LEARNED_MAP, COMBINED = "Learned map", "Combined"
CROSS_ENCODER, PAIR_SCORER = "Cross-encoder", "Pair scorer"
# Their names among a study's arrays.
_MAP_PARTS, _PAIR_WEIGHTS = ("mean", "spread", "weights"), "pair_weights"


@dataclass(frozen=True, eq=False)
class Trained:
    """What the learners that were asked for have learned.

    folders: the trained encoders, by their kind.
    linear: the learned map's arrays.
    pair_weights: the pair scorer's weights.
    """

    folders: dict[str, Path] = field(default_factory=dict)
    linear: dict[str, Array] = field(default_factory=dict)
    pair_weights: Array | None = None

    @classmethod
    def of(cls, study: Study, options: CorefOptions) -> "Trained":
        """What an earlier study learned."""
        linear = {part: study.arrays[part] for part in _MAP_PARTS if part in study.arrays}
        return cls(encoder_folders(study, options), linear, study.arrays.get(_PAIR_WEIGHTS))

    def arrays(self) -> dict[str, Array]:
        """What a study keeps, by name."""
        if self.pair_weights is None:
            return dict(self.linear)
        return self.linear | {_PAIR_WEIGHTS: self.pair_weights}

    def mapped(self, frozen: Sequence[Embeddings]) -> Embeddings:
        mean, spread, weights = (self.linear[part] for part in _MAP_PARTS)
        return Embeddings(Space(LEARNED_MAP), (_joined(frozen) - mean) / spread @ weights)


def combined(spaces: Sequence[Embeddings]) -> Embeddings:
    """The space whose cosine is the mean of these spaces' cosines."""
    return Embeddings(Space(COMBINED), np.hstack([unit(space.vectors) for space in spaces]))


def check_learnable(data: RunData) -> None:
    options, items = data.options, data.items
    if not options.learn:
        return
    if not options.rules.holds_out:
        raise InputError("The paper protocol has no training split. Drop it, or drop --learn.")
    if "cluster" not in items or not items["cluster"][items["split"] == "train"].duplicated().any():
        raise InputError(
            f"{data.corpus.title}: has no coreferent mentions in a train split to learn from. Add "
            "a cluster column, or apply a study that was trained elsewhere with --using STUDY."
        )
    if not (items["split"] == "dev").any():
        warn("With no dev split, thresholds are tuned on the training mentions, and may be poor.")


def train(data: RunData, frozen: Sequence[Embeddings]) -> Trained:
    """All that `--learn` names but the pair scorer, from the train mentions."""
    options, learn = data.options, set(data.options.learn or ())
    if learn & {"map", "pair-scorer"} and not frozen:
        raise InputError(
            "A learned map or a pair scorer needs frozen vectors. Give --models or --vectors."
        )
    rows = np.flatnonzero(data.items["split"] == "train")
    trained = Trained()
    if learn <= {"pair-scorer"}:
        return trained
    from linmap_core.tasks.coref.training.trainer import Trainer

    trainer = Trainer(data.corpus, options, model_folder(options))
    if "map" in learn:
        points = _joined([space[rows] for space in frozen])
        mean, spread = points.mean(axis=0, dtype=float).astype(points.dtype), _spread(frozen, rows)
        weights = trainer.linear_map(data.items.iloc[rows], (points - mean) / spread)
        trained.linear.update(mean=mean, spread=spread, weights=weights)
    if "bi-encoder" in learn:
        trained.folders["bi-encoder"] = trainer.bi_encoder()
    if "cross-encoder" in learn:
        trained.folders["cross-encoder"] = trainer.cross_encoder(trained.folders["bi-encoder"])
    if trained.folders:
        warn(whereabouts([folder.name for folder in trained.folders.values()], options))
    return trained


def with_pair_scorer(trained: Trained, data: RunData, spaces: Sequence[Embeddings]) -> Trained:
    """It comes last, because it learns from the bi-encoder's cosines too."""
    if "pair-scorer" not in (data.options.learn or ()):
        return trained
    from linmap_core.tasks.coref.training.pair_scorer import PairScorer

    rows = np.flatnonzero(data.items["split"] == "train")
    groups = np.zeros(len(rows), int)
    if "document_group" in data.items:
        groups = data.items["document_group"].to_numpy()[rows]
    scorer = PairScorer(data.items, data.texts, [space.vectors for space in spaces])
    return replace(trained, pair_weights=scorer.fit(rows, groups, data.options.seed))


def _spread(spaces: Sequence[Embeddings], rows: Array) -> Array:
    """Each column's deviation, with a floor that follows the scale of its own space."""
    # Single precision cannot hold the squares of very large or very small values.
    spreads = [space.vectors[rows].astype(float).std(axis=0) for space in spaces]
    return np.hstack([one.clip(1e-6 * one.max() or 1) for one in spreads]).astype(np.float32)


def _joined(spaces: Sequence[Embeddings]) -> Array:
    return np.hstack([space.vectors for space in spaces])
