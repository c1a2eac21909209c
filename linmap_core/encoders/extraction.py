"""Vectors for passages: from the cache where it has them, and from the encoder where not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from linmap_core.context import ModelRun, record_model_run, report, warn
from linmap_core.encoders.cache import VectorCache, cache_name, content_key, open_cache
from linmap_core.encoders.encoder import Encoder, Request
from linmap_core.encoders.hardware import Hardware
from linmap_core.encoders.placement import NotFiniteError
from linmap_core.encoders.windows import Passage
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Embeddings, Prompts

_WORRYING_UNKNOWN_SHARE = 0.05


@dataclass
class Extraction:
    """An encoder at work on one request. With `cached` off, it neither reads nor fills a cache."""

    encoder: Encoder
    request: Request
    hardware: Hardware
    cached: bool = True

    def embeddings(
        self, passages: Sequence[Passage], also: Sequence[Passage] = ()
    ) -> list[Embeddings]:
        """The passages in each of the encoder's spaces. `also` is as in `encode`."""
        try:
            entries = self._entries(passages, also)
        except NotFiniteError:
            if self.hardware.precision != "float16":
                raise
            warn(f"{self.request.spec.name} overflows in float16, so it ran in float32.")
            self.hardware = replace(self.hardware, precision="float32")
            entries = self._entries(passages, also)
        self._record()
        width = entries[0].shape[1] - 2 - len(self.encoder.caveats)
        unknown, total, *counts = entries[0][:, width:].sum(axis=0, dtype=np.float64)
        for count, caveat in zip(counts, self.encoder.caveats, strict=True):
            if count:
                warn(f"In {count:,.0f} of {len(passages):,} texts, {caveat}")
        share = float(unknown / total) if total else None
        return [
            Embeddings(space, np.ascontiguousarray(rows[:, :width]), share, role=self.request.role)
            for space, rows in zip(self.encoder.spaces, entries, strict=True)
        ]

    def _record(self) -> None:
        request, hardware, prompts = self.request, self.hardware, self.encoder.spaces[0].prompts
        run = ModelRun(request.spec.name, hardware.device, hardware.precision)
        if not request.mentions:
            run = replace(run, role=request.role, prompt=(prompts or Prompts()).of(request.role))
        record_model_run(run)

    def _entries(self, passages: Sequence[Passage], also: Sequence[Passage]) -> list[Array]:
        """For each space, the passages' entries as rows."""
        found = _Entries(passages, self.request.spec.name)
        if self.cached and self.encoder.identity is not None:
            with open_cache(cache_name(self.encoder.identity, self.hardware.precision)) as stored:
                self._fill_through_cache(found, also, stored)
        else:
            for batch in self.encoder.read(list(found.rows), self.hardware):
                found.keep(batch)
        return found.by_space

    def _fill_through_cache(
        self, found: "_Entries", also: Sequence[Passage], stored: VectorCache
    ) -> None:
        text_key = cache(content_key)

        def keys(passage: Passage) -> list[str]:
            spans = ",".join(f"{start}-{end}" for start, end in passage.spans)
            return [f"{text_key(passage.text)}:{spans}:{s.layer}" for s in self.encoder.spaces]

        def recall(passage: Passage) -> bool:
            entries = [entry for key in keys(passage) if (entry := stored.get(key)) is not None]
            if len(entries) < len(self.encoder.spaces):
                return False
            found.keep({passage: entries})
            return True

        misses = [passage for passage in found.rows if not recall(passage)]
        if not misses:
            return
        if self.encoder.shares_passes:
            unread = {passage.text for passage in misses}
            others = (p for p in dict.fromkeys(also) if p.text in unread and p not in found.rows)
            misses += [passage for passage in others if not recall(passage)]
        report(self.request.stage, 0, 1)
        for batch in self.encoder.read(misses, self.hardware):
            found.keep(batch)
            stored.put(
                {
                    key: entry
                    for passage, entries in batch.items()
                    for key, entry in zip(keys(passage), entries, strict=True)
                }
            )


class _Entries:
    """The entries of the passages that were asked for, filled in as they arrive."""

    def __init__(self, passages: Sequence[Passage], model: str) -> None:
        self._count, self._model = len(passages), model
        self.by_space: list[Array] = []
        self.rows: dict[Passage, list[int]] = {}
        for row, passage in enumerate(passages):
            self.rows.setdefault(passage, []).append(row)

    def keep(self, batch: dict[Passage, list[Array]]) -> None:
        for passage, entries in batch.items():
            if passage not in self.rows:
                continue
            if not self.by_space:
                self.by_space = [np.empty((self._count, len(e)), np.float32) for e in entries]
            for matrix, entry in zip(self.by_space, entries, strict=True):
                if len(entry) != matrix.shape[1]:
                    raise InputError(
                        f"{self._model} gave vectors of two widths, so the model behind that name "
                        "has changed. Add [revision=…] with any new label to start afresh."
                    )
                matrix[self.rows[passage]] = entry


def note_unknown_tokens(model: str, share: float | None) -> None:
    """Say so if a model knows too few of the tokens that it read."""
    if share is not None and share > _WORRYING_UNKNOWN_SHARE:
        warn(f"{share:.0%} of the tokens are unknown to {model}, so its vectors say little.")
