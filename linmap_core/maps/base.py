"""The contract of every map: `fit`, `transform` and `state`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from linmap_core.context import warn
from linmap_core.errors import InputError, choose
from linmap_core.files import atomic_write
from linmap_core.maps.file import MapFile
from linmap_core.maps.profile import Profile
from linmap_core.maps.rows import ReusedRows, TrainingRows, as_matrix
from linmap_core.maps.steps import Preparation
from linmap_core.spaces import Array, Embeddings, Space

# A map's arrays by name, and the values that it chose for its parameters.
Learned = tuple[dict[str, Any], dict[str, Any]]
Vectors = ArrayLike | ReusedRows
# What a map can be fitted for: converting a stored index, or the queries that search one.
PURPOSES = ("index", "queries")


class Map(TransformerMixin, RegressorMixin, BaseEstimator):
    """A function from one space into another, learned from paired rows.

    A map fitted on `Embeddings` remembers both spaces, and refuses `Embeddings` from any other.
    A bare array is refused by its width, and warned of if it is plainly unlike the training rows.

    A subclass sets `method`, takes its parameters as scikit-learn's estimators do, and writes
    `_learn` and `_apply`. `register_map` then offers it everywhere. One that moves both sides
    into a third space also sets `moves_target` and writes `_apply_target`.

    method: the name in `--maps` and in files.
    paper_params: what the papers fixed, in place of tuning.
    steps: what is done to each space before the map, from `STEPS`.
    fit_intercept: whether `_learn` sees centred rows.

    Once fitted:
    arrays_: what `_learn` gave, by name.
    tuned_: the parameters that the fit chose.
    source_, target_: the spaces, or None for bare arrays.
    n_features_in_, n_features_out_: the source's width and the target's.
    source_profile_, target_profile_: what each side's training rows looked like, if known.
    purpose_, verdict_: what `advise` was told, or empty.
    """

    method: ClassVar[str]
    paper_params: ClassVar[dict[str, Any]] = {}
    moves_target: ClassVar[bool] = False
    steps: Sequence[str]
    fit_intercept: bool = True
    tuned_: dict[str, Any]

    def __init__(self, steps: Sequence[str] = ()) -> None:
        self.steps = steps

    def _learn(
        self, source: TrainingRows, targets: list[TrainingRows], groups: Array | None
    ) -> list[Learned]:
        """For each target: the arrays that `_apply` needs, named with no dot, and tuned values."""
        raise NotImplementedError

    def _apply(self, x: Array) -> Array:
        """Prepared rows (rows, source width), not centred → (rows, target width), by `arrays_`."""
        raise NotImplementedError

    def _apply_target(self, y: Array) -> Array:
        """Prepared target rows, not centred → the space in which `_apply` lands."""
        return y

    def fit(self, X: Vectors, y: Vectors, groups: ArrayLike | None = None) -> Self:
        """X is (rows, source width), y (rows, target width). Tuning splits none of `groups`."""
        fitted = self.fit_many(X, [y], groups)[0]
        self.restore(fitted.state(), fitted.source_, fitted.target_)
        self.tuned_ = fitted.tuned_
        return self

    def fit_many(
        self,
        X: Vectors,
        ys: Sequence[Vectors],
        groups: ArrayLike | None = None,
        *,
        factored: bool = False,
    ) -> list[Self]:
        """One fitted copy for each target in `ys`. The work on the source is done once.

        factored: weights that were solved in the span of few rows stay as factors. That is quicker
            for a map that is scored once and dropped, but it holds on to the rows.
        """
        groups = None if groups is None else np.asarray(groups)
        sides = [side if isinstance(side, ReusedRows) else ReusedRows(side) for side in (X, *ys)]
        given = [side.vectors for side in sides]
        source, *targets = (
            side.prepared(matrix, self.steps, self.fit_intercept)
            for side, matrix in zip(sides, _training_matrices(given, groups), strict=True)
        )
        learned = self._learn(source, targets, groups)
        maps = []
        for y, target, (arrays, tuned) in zip(given[1:], targets, learned, strict=True):
            widths = np.array([source.width, target.width])
            arrays = arrays if factored else _multiplied_out(arrays)
            steps, profiles = (source.prepare, target.prepare), (source.profile, target.profile)
            state = _state(arrays, widths, steps, profiles)
            fitted = clone(self).restore(state, _space(given[0]), _space(y))
            fitted.tuned_ = tuned
            maps.append(fitted)
        return maps

    def transform(self, X: ArrayLike) -> Array:
        """(rows, source width) → (rows, `output_width_`). Compare with `prepare_target`."""
        check_is_fitted(self)
        x = self._checked(X, self.source_, self.n_features_in_, "source")
        is_known = self.source_ is not None and isinstance(X, Embeddings)
        if not is_known and (mismatch := self.source_mismatch(x)):
            warn(mismatch)
        return self.transform_unchecked(x)

    def source_mismatch(self, x: Array) -> str | None:
        """A sentence on how `x`, (rows, source width), is plainly not the source's, if it is so."""
        by_length = tuple(self.steps[:1]) != ("normalise",)
        reason = self.source_profile_.mismatch(x, by_length) if self.source_profile_ else None
        if reason is None:
            return None
        name = f", {self.source_.describe()}" if self.source_ else ""
        return (
            f"These vectors do not look like this map's source{name}: {reason}. Check their "
            "model, pooling and normalisation, or fit a map on vectors like them."
        )

    def transform_unchecked(self, x: Array) -> Array:
        """`transform`, for a finite array (rows, source width) known to be from the source."""
        return self.transform_prepared(self.source_steps_(x))

    def transform_prepared(self, x: Array) -> Array:
        """`transform_unchecked`, for rows that the source's steps have already prepared."""
        return self._apply(x)

    def predict(self, X: ArrayLike) -> Array:
        """`transform`, under the name that scikit-learn's regressors use."""
        return self.transform(X)

    def prepare_target(self, y: ArrayLike) -> Array:
        """(rows, target width) → (rows, `output_width_`): what `transform` approximates.

        These are the target's vectors after the steps, and moved if the map moves them.
        """
        check_is_fitted(self)
        checked = self._checked(y, self.target_, self.n_features_out_, "target")
        return self.prepare_target_unchecked(checked)

    def prepare_target_unchecked(self, y: Array) -> Array:
        """`prepare_target`, for a finite array (rows, target width) known to be from the target."""
        return self._apply_target(self.target_steps_(y))

    @property
    def output_width_(self) -> int:
        """The width of what `transform` gives: the target's, unless the map moves the target."""
        return int(self._apply_target(np.zeros((1, self.n_features_out_), np.float32)).shape[1])

    @property
    def unit_target_(self) -> bool | None:
        """Whether the vectors that the output is to stand among have length 1. None if unknown."""
        if self.steps:
            return self.steps[-1] == "normalise"
        return self.target_profile_.has_unit_length if self.target_profile_ else None

    def advise(self, purpose: str = "", verdict: str = "") -> Self:
        """Record whether the map is for the `index` or for `queries`, and how it was judged.

        Both are saved with the map, and `export` and `apply` repeat them.
        """
        if purpose:
            choose("purpose", purpose, PURPOSES)
        self.purpose_, self.verdict_ = purpose, verdict
        return self

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R²: the share of the target's total variance that the map explains."""
        mapped, true = (v.astype(np.float64) for v in (self.transform(X), self.prepare_target(y)))
        return float(
            r2_score(true, mapped, sample_weight=sample_weight, multioutput="variance_weighted")
        )

    def fitted_params(self) -> dict[str, Any]:
        """The parameters as JSON values, with what was tuned filled in."""
        return dict(self.get_params(), steps=list(self.steps), **self.tuned_)

    def state(self) -> dict[str, Array]:
        """Every array of the fitted map, by name. With `fitted_params`, it is the whole map."""
        check_is_fitted(self)
        widths = np.array([self.n_features_in_, self.n_features_out_])
        steps = self.source_steps_, self.target_steps_
        profiles = self.source_profile_, self.target_profile_
        return _state(_multiplied_out(self.arrays_), widths, steps, profiles)

    def restore(
        self, state: Mapping[str, Array], source: Space | None, target: Space | None
    ) -> Self:
        """Become the fitted map that gave this `state`, between these spaces."""

        def part(prefix: str) -> dict[str, Array]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.arrays_ = {key: array for key, array in state.items() if "." not in key}
        self.n_features_in_, self.n_features_out_ = map(int, state["map.widths"])
        self.source_profile_, self.target_profile_ = (
            Profile(**arrays) if arrays else None
            for arrays in (part("source_profile."), part("target_profile."))
        )
        self.source_steps_ = Preparation(tuple(self.steps), part("source."))
        self.target_steps_ = Preparation(tuple(self.steps), part("target."))
        self.source_, self.target_ = source, target
        self.tuned_ = {}
        return self.advise()

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes."""
        described = self.source_, self.target_, self.purpose_, self.verdict_
        return MapFile(self.method, self.fitted_params(), self.state(), *described).to_bytes()

    def save(self, path: str | Path) -> None:
        """Write a safetensors file that `load_map` reads."""
        check_is_fitted(self)
        with atomic_write(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags

    def _checked(self, vectors: ArrayLike, space: Space | None, width: int, side: str) -> Array:
        if space and isinstance(vectors, Embeddings):
            vectors = vectors.in_space(space)
        matrix = as_matrix(vectors, f"the {side}")
        given = matrix.shape[1]
        if given != width:
            # The second sentence is the one that scikit-learn's users and checks look for.
            raise InputError(
                f"This map's {side} is {width} wide, but the vectors are {given} wide. "
                f"{'X' if side == 'source' else 'y'} has {given} features, but "
                f"{type(self).__name__} is expecting {width} features as input."
            )
        return matrix


def _space(vectors: ArrayLike) -> Space | None:
    return vectors.space if isinstance(vectors, Embeddings) else None


def _multiplied_out(arrays: Mapping[str, ArrayLike]) -> dict[str, Array]:
    return {name: np.asarray(array) for name, array in arrays.items()}


def _state(
    arrays: Mapping[str, Array],
    widths: Array,
    steps: tuple[Preparation, Preparation],
    profiles: tuple[Profile | None, Profile | None],
) -> dict[str, Array]:
    """The parts of a map under one set of names. Each pair is the source's and the target's."""
    parts = {"": arrays, "map.": {"widths": widths}}
    for side, prepare, profile in zip(("source", "target"), steps, profiles, strict=True):
        parts[f"{side}."] = prepare.state
        parts[f"{side}_profile."] = profile.state() if profile else {}
    return {prefix + key: array for prefix, part in parts.items() for key, array in part.items()}


def _training_matrices(given: Sequence[ArrayLike], groups: Array | None) -> list[Array]:
    """The source and then each target, once they are known to make a sound training set."""
    source, *targets = given
    if any(y is None for y in targets):
        raise InputError("A map requires y to be passed, but the target y is None.")
    x = as_matrix(source, "the source")
    if len(x) < 2:
        raise InputError(f"A map needs at least 2 training rows, and has {len(x)} sample(s).")
    if groups is not None and len(groups) != len(x):
        raise InputError(f"There are {len(groups):,} groups for {len(x):,} rows. Give one a row.")
    if not _varying_columns(x, _space(source), "the source").all():
        warn("A map's source has a constant dimension, which carries no information.")
    matrices = [x]
    for target in targets:
        # A regressor in scikit-learn takes a flat target as one column.
        is_flat = np.asarray(target).ndim == 1
        y = as_matrix(np.asarray(target)[:, None] if is_flat else target, "the target")
        if len(y) != len(x):
            raise InputError(
                f"The source has {len(x):,} rows and the target {len(y):,}. A map needs the "
                "same items in the same order."
            )
        _varying_columns(y, _space(target), "the target")
        matrices.append(y)
    if len(x) <= x.shape[1]:
        warn(
            "A map was fitted on fewer rows than its source has dimensions, so it can fit "
            "anything in-sample. Trust only held-out scores."
        )
    return matrices


def _varying_columns(matrix: Array, space: Space | None, side: str) -> Array:
    """Whether each column varies. A matrix in which none does is refused."""
    varies = matrix.min(axis=0) != matrix.max(axis=0)
    if not varies.any():
        raise InputError(
            f"All {len(matrix):,} training vectors of {space.name if space else side} are the "
            "same, and a constant space has no map. Check how they were made."
        )
    return np.asarray(varies)
