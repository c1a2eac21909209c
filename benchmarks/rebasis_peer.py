"""Run by the Python that has rebasis: puts some rows through each adapter that needs no torch."""

import sys

import numpy as np
from rebasis.core.base import l2_normalize
from rebasis.core.selection import CPU_ONLY_METHODS, fit_candidates

given = np.load(sys.argv[1])
candidates = fit_candidates(
    given["source"], given["target"], methods=sorted(CPU_ONLY_METHODS), skip_unavailable=False
)
np.savez(
    sys.argv[2], **{c.method: c.adapter.apply(l2_normalize(given["rows"])) for c in candidates}
)
