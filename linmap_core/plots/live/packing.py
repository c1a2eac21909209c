"""Columns of whole numbers as one short text, which `unpack` in `web/data.js` reads."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def packed(columns: Mapping[str, ArrayLike]) -> dict[str, Any]:
    """NaN stays missing. A column that changes slowly is stored as its differences.

    Each column's low bytes come first, then its next, so that Deflate sees like with like.
    """
    layout, parts, packer = [], [], zlib.compressobj(strategy=zlib.Z_RLE)
    for name, column in columns.items():
        values = np.asarray(column, float)
        known = np.isfinite(values)
        zero = int(values[known].min()) - 1 if known.any() else 0
        codes = np.where(known, values - zero, 0).astype(np.int64)
        steps = np.diff(codes, prepend=0)
        # Rises become the even numbers and falls the odd ones, so that small steps stay small.
        steps = np.where(steps < 0, -2 * steps - 1, 2 * steps)
        smooth = bool(4 * steps.sum() < codes.sum())
        codes = steps if smooth else codes
        width = (int(codes.max(initial=0)).bit_length() + 7) // 8
        for byte in range(width):
            parts.append(packer.compress((codes >> 8 * byte).astype(np.uint8).tobytes()))
            parts.append(packer.flush(zlib.Z_BLOCK))
        layout.append([name, len(codes), width, zero, smooth])
    return {"layout": layout, "bytes": base64.b64encode(b"".join(parts) + packer.flush()).decode()}
