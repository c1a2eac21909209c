"""Vectors that know which space they live in."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmap_core.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True)
class Space:
    """Where vectors come from.

    name: the short label that tables and charts show.
    model, revision: the hub's name and commit, or a folder's own name and a hash of its files.
    fingerprint: a hash of only those files of the model that decide these vectors.
    prompt: what stood before each text, unless it is the model's prompt for queries or for
        documents, which share one space.
    """

    name: str
    model: str = ""
    revision: str = ""
    layer: int | None = None
    pooling: str = ""
    fingerprint: str = ""
    prompt: str = ""

    def same_as(self, other: "Space") -> bool:
        """A model's space may carry any label; vectors from a file have only their name."""
        if not self.model:
            return other == self
        if (self.layer, self.pooling, self.prompt) != (other.layer, other.pooling, other.prompt):
            return False
        if self.fingerprint and other.fingerprint:
            return self.fingerprint == other.fingerprint
        return (self.model, self.revision) == (other.model, other.revision)

    def describe(self) -> str:
        """The name, with all that is known of the space."""
        parts = [
            self.model,
            f"revision {self.revision[:8]}" if self.revision else "",
            f"layer {self.layer}" if self.layer is not None else "",
            f"{self.pooling} pooling" if self.pooling else "",
            f"prompt {self.prompt!r}" if self.prompt else "",
            f"fingerprint {self.fingerprint[:8]}" if self.fingerprint else "",
        ]
        known = ", ".join(part for part in parts if part)
        return f"{self.name} ({known})" if known else self.name


@dataclass(frozen=True, eq=False)
class Embeddings:
    """`vectors` has shape (rows, width). `unknown_share` is the share of unknown tokens."""

    space: Space
    vectors: Array
    unknown_share: float | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "Embeddings":
        return replace(self, vectors=np.atleast_2d(self.vectors[rows]))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.vectors, dtype=dtype, copy=copy)

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows, width)."""
        return self.vectors.shape

    def in_space(self, expected: Space) -> "Embeddings":
        """These rows if they are vectors of `expected`. If not, an error names both spaces."""
        if expected.same_as(self.space):
            return self
        remedy = "that model and those settings"
        if expected.pooling == "mean" and self.space.pooling != "mean":
            remedy = f"{expected.model}:mean"
        raise InputError(
            f"These vectors come from {self.space.describe()}, but vectors from "
            f"{expected.describe()} are needed. Encode the texts with {remedy}, or fit a map for "
            "this space."
        )

    def renamed(self, name: str) -> "Embeddings":
        """The same vectors under another label."""
        return replace(self, space=replace(self.space, name=name))

    def halved(self) -> "Embeddings":
        """Rounded to half precision, which a study file then stores in half the bytes.

        They stay as they are if rounding would turn a row, as it does at a very large or small
        scale, or blur a column whose values differ only in their last digits.
        """
        with np.errstate(over="ignore"):
            rounded = self.vectors.astype(np.float16).astype(np.float32)
        error = rounded - self.vectors
        largest_error, largest = (np.abs(a).max(axis=1, initial=0) for a in (error, self.vectors))
        if not len(self) or (largest_error > np.finfo(np.float16).eps * largest).any():
            return self
        if (error.std(axis=0, dtype=float) > 0.05 * self.vectors.std(axis=0, dtype=float)).any():
            return self
        return replace(self, vectors=rounded)


def by_name(spaces: list[Embeddings]) -> dict[str, Embeddings]:
    """The spaces by their names, which must differ."""
    named: dict[str, Embeddings] = {}
    for embeddings in spaces:
        name = embeddings.space.name
        if name in named:
            raise InputError(f"Two spaces are called {name!r}. Give each once, or as NAME=MODEL.")
        named[name] = embeddings
    return named


def unit(vectors: ArrayLike) -> Array:
    """Rows scaled to length 1, however large or small they are. A zero row stays zero."""
    rows = np.asarray(vectors)
    rows = rows.astype(np.result_type(rows, np.float32), copy=False)
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    if ((lengths < 1e-12) | (lengths > 1e12)).any():
        # Squares leave the type's range long before values do. A power of two changes no digit.
        rows = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=-1, keepdims=True, initial=0))[1])
        lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths))


def cosines(first: ArrayLike, second: ArrayLike) -> Array:
    """The cosine of each row of `first` with the same row of `second`."""
    return np.asarray(np.einsum("ij,ij->i", unit(first), unit(second)))


def mapped_name(source: str, target: str, method: str = "ridge") -> str:
    """The label of `source` mapped into `target`."""
    return f"{source} → {target}" + ("" if method == "ridge" else f" ({method})")
