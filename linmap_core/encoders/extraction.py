"""Vectors for passages: from the cache where it has them, and from the encoder where not."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from linmap_core.context import report, warn
from linmap_core.encoders.cache import VectorCache, cache_name, content_key, open_cache
from linmap_core.encoders.encoder import Encoder, Request
from linmap_core.encoders.hardware import Hardware
from linmap_core.encoders.windows import Passage
from linmap_core.spaces import Array, Embeddings

_WORRYING_UNKNOWN_SHARE = 0.05


def extract(
    encoder: Encoder,
    request: Request,
    passages: Sequence[Passage],
    hardware: Hardware,
    also: Sequence[Passage] = (),
) -> list[Embeddings]:
    """The passages in each of the encoder's spaces. What befell them becomes a note."""
    with open_cache(cache_name(encoder.identity, hardware.precision)) as stored:
        entries = _entries(encoder, request, passages, hardware, also, stored)
    width = entries[0].shape[1] - 2 - len(encoder.caveats)
    unknown, total, *counts = entries[0][:, width:].sum(axis=0, dtype=np.float64)
    share, name = float(unknown / total), request.spec.name
    if share > _WORRYING_UNKNOWN_SHARE:
        warn(f"{share:.0%} of the tokens are unknown to {name}, so its vectors say little.")
    for count, caveat in zip(counts, encoder.caveats, strict=True):
        if count:
            warn(f"In {count:,.0f} of {len(passages):,} texts, {caveat}")
    return [
        Embeddings(space, np.ascontiguousarray(rows[:, :width]), share)
        for space, rows in zip(encoder.spaces, entries, strict=True)
    ]


def _entries(
    encoder: Encoder,
    request: Request,
    passages: Sequence[Passage],
    hardware: Hardware,
    also: Sequence[Passage],
    stored: VectorCache,
) -> list[Array]:
    """For each space, the passages' entries as rows."""
    rows: dict[Passage, list[int]] = {}
    for row, passage in enumerate(passages):
        rows.setdefault(passage, []).append(row)
    text_key = cache(content_key)
    entries: list[Array] = []

    def keys(passage: Passage) -> list[str]:
        spans = ",".join(f"{start}-{end}" for start, end in passage.spans)
        return [f"{text_key(passage.text)}:{spans}:{space.layer}" for space in encoder.spaces]

    def keep(passage: Passage, found: Sequence[Any]) -> None:
        if not entries:
            entries.extend(np.empty((len(passages), len(e)), np.float32) for e in found)
        for space, entry in zip(entries, found, strict=True):
            space[rows.get(passage, [])] = entry

    def recall(passage: Passage) -> bool:
        found = [stored.get(key) for key in keys(passage)]
        if whole := all(entry is not None for entry in found):
            keep(passage, found)
        return whole

    misses = [passage for passage in rows if not recall(passage)]
    if not misses:
        return entries
    if encoder.shares_passes:
        unread = {passage.text for passage in misses}
        others = (p for p in dict.fromkeys(also) if p.text in unread and p not in rows)
        misses += [passage for passage in others if not recall(passage)]
    report(request.stage, 0, 1)
    for batch in encoder.read(misses, hardware):
        stored.put({k: e for p, new in batch.items() for k, e in zip(keys(p), new, strict=True)})
        for passage, new in batch.items():
            keep(passage, new)
    return entries
