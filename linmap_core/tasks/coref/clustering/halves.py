"""The two halves of a mixed space, whose cosines with each other are lower than those within."""

from dataclasses import dataclass

import numpy as np

from linmap_core.spaces import Array

# The key of `Halves.gain` in the `details` of a mixed result.
GAIN = "cross_half_gain"


@dataclass(frozen=True, eq=False)
class Halves:
    """Raises the cosines across the halves, so that one threshold suits every pair.

    is_mapped: each mention's half.
    gain: what a cosine across the halves is multiplied by.
    """

    is_mapped: Array
    gain: float

    def __getitem__(self, rows: Array) -> "Halves":
        return Halves(self.is_mapped[rows], self.gain)

    def corrected(self, cosines: Array, first: Array, second: Array) -> Array:
        """`cosines` are those of the mentions `first` and `second`, which broadcast as they do."""
        across = self.is_mapped[first] != self.is_mapped[second]
        return np.where(across, np.minimum(cosines * self.gain, 1), cosines)

    def corrected_matrix(self, cosines: Array) -> Array:
        """`cosines` has shape (mentions, mentions)."""
        everyone = np.arange(len(self.is_mapped))
        return self.corrected(cosines, everyone[:, None], everyone)
