"""What a map's profiles say of the rows that it is about to convert."""

from dataclasses import dataclass

import numpy as np

from linmap_core.errors import InputError
from linmap_core.maps import Map
from linmap_core.maps.profile import Spread
from linmap_core.spaces import Array

# A row resembles the target if it is this much likelier there, in nats, and lies within the
# target's radius. Rows of a source that is a close relative of the target stay below it.
LIKELIER = 10
# With a margin this large, and as large a share of its distance from the source, a row is the
# target's wherever it lies.
FAR_LIKELIER, SHARE_OF_DISTANCE = 100, 0.3
# A large index has a few rows that resemble the target by chance, so a batch needs this many.
FEWEST_ROWS, LEAST_SHARE = 3, 0.01
_SAMPLED_ROWS = 128
_OVERRIDE = "If the vectors are the source's after all, add --no-check."


@dataclass(frozen=True, eq=False)
class Inspection:
    """For each row of a batch.

    distance: from what the map saw, where 1 is the edge of its training rows. 0 where unknown.
    is_like_target: whether it resembles the target's vectors more than the source's.
    is_surely_target: whether that is beyond chance, even for one row among millions.
    """

    is_zero: Array
    distance: Array
    is_like_target: Array
    is_surely_target: Array

    @property
    def is_far(self) -> Array:
        """Rows that the map can be expected to convert badly."""
        return np.asarray((self.distance > 1) | self.is_like_target)


class Inspector:
    """Compares rows with both sides of a map, by one thin product."""

    def __init__(self, fitted: Map) -> None:
        self.fitted = fitted
        source, target = fitted.source_profile_, fitted.target_profile_
        if fitted.n_features_in_ != fitted.n_features_out_:
            target = None
        self.source = source.spread if source else None
        self.target = target.spread if target and self.source else None
        spreads = [spread for spread in (self.source, self.target) if spread]
        self.axes = np.hstack([spread.axes for spread in spreads]) if spreads else None
        self.profiles = (source, target) if source and target and source.spread else None

    def inspect(self, x: Array) -> Inspection:
        """`x` has shape (rows, source width)."""
        with np.errstate(over="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->i", x, x))
        is_zero = lengths == 0
        is_zero[is_zero] = ~x[is_zero].any(axis=1)
        distance = np.zeros(len(x))
        is_like, is_sure = self._has_targets_length(lengths), np.zeros(len(x), bool)
        if self.source and self.axes is not None:
            places = x @ self.axes / np.where(lengths > 0, lengths, 1)[:, None]
            count = self.source.axes.shape[1]
            from_source = self.source.distances(places[:, :count])
            distance = from_source / self.source.radius
            if self.target:
                from_target = self.target.distances(places[:, count:])
                margin = _margin(self.source, from_source, self.target, from_target)
                is_sure = margin > np.maximum(FAR_LIKELIER, SHARE_OF_DISTANCE * from_source)
                is_like |= is_sure | ((margin > LIKELIER) & (from_target <= self.target.radius))
        is_filled = ~is_zero
        distance[is_zero] = 0
        return Inspection(is_zero, distance, is_like & is_filled, is_sure & is_filled)

    def refuse_other_spaces(self, name: str, x: Array, numbers: Array, found: Inspection) -> None:
        """Refuse a batch that is not the source's. `numbers` are its rows' in the file `name`."""
        like = numbers[found.is_like_target]
        filled = np.flatnonzero(~found.is_zero)
        enough = max(min(FEWEST_ROWS, len(filled)), LEAST_SHARE * len(filled), 1)
        if len(like) >= enough or found.is_surely_target.any():
            target = self.fitted.target_.name if self.fitted.target_ else "the map's target"
            raise InputError(
                f"{name}, {_spans(like)}: these look like vectors of {target}, or like vectors "
                "that are already converted, and converting them would ruin them. Later rows were "
                f"not read. Export only the rows that are still to be converted. {_OVERRIDE}"
            )
        sample = filled[:: len(filled) // _SAMPLED_ROWS + 1]
        if mismatch := self.fitted.source_mismatch(x[sample]):
            raise InputError(
                f"{name}, rows {numbers[0]:,} to {numbers[-1]:,}: {mismatch} {_OVERRIDE}"
            )

    def _has_targets_length(self, lengths: Array) -> Array:
        """Whether each row has a length that the target's rows have, and the source's do not."""
        if self.profiles is None or tuple(self.fitted.steps[:1]) == ("normalise",):
            return np.zeros(len(lengths), bool)
        source, target = self.profiles
        if target.has_unit_length and source.lengths[1] > 1.2 * source.lengths[0]:
            return np.asarray(np.abs(lengths - 1) < 1e-5)
        if (
            target.lengths[0] > 1.5 * source.lengths[1]
            or target.lengths[1] < source.lengths[0] / 1.5
        ):
            return np.asarray(
                (lengths > 0.99 * target.lengths[0]) & (lengths < 1.01 * target.lengths[1])
            )
        return np.zeros(len(lengths), bool)


def _margin(source: Spread, from_source: Array, target: Spread, from_target: Array) -> Array:
    """How much likelier each row is under the target than under the source, in nats."""
    return np.asarray(target.log_densities(from_target) - source.log_densities(from_source))


def _spans(numbers: Array) -> str:
    """Rising row numbers, for a message."""
    if len(numbers) <= 5:
        return f"row{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"
    return f"{len(numbers):,} of rows {numbers[0]:,} to {numbers[-1]:,}"
