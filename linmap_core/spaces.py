"""Vectors that know which space they live in."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmap_core.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True)
class Prompts:
    """What goes before a text that has no role, before a query and before a document."""

    default: str = ""
    query: str = ""
    document: str = ""

    @property
    def texts(self) -> tuple[str, str, str]:
        """All three prompts."""
        return self.default, self.query, self.document

    def of(self, role: str | None) -> str:
        """The prompt for `query`, for `document`, or for None."""
        return {None: self.default, "query": self.query, "document": self.document}[role]


@dataclass(frozen=True)
class Space:
    """Where vectors come from.

    name: the short label that tables and charts show.
    model, revision: the hub's name and commit, or a folder's own name and a hash of its files.
    fingerprint: a hash of only those files of the model that decide these vectors.
    prompt: what stood before each text, if that is not a prompt for one of the roles. Spaces
        are told apart by this where either lacks `prompts`.
    prompts: those of every role. They are None for mentions, and where they are not known.
    similarity: how the maker compares these vectors: cosine, dot, euclidean or manhattan.
    """

    name: str
    model: str = ""
    revision: str = ""
    layer: int | None = None
    pooling: str = ""
    fingerprint: str = ""
    prompt: str = ""
    prompts: Prompts | None = None
    similarity: str = "cosine"

    def __post_init__(self) -> None:
        if isinstance(self.prompts, dict):  # As `asdict` wrote them into a file.
            object.__setattr__(self, "prompts", Prompts(**self.prompts))

    def same_as(self, other: "Space") -> bool:
        """A model's space may carry any label; vectors from a file have only their name."""
        if not self.model:
            return other == self
        if self.prompts and other.prompts:
            return self._same_model(other) and self.prompts == other.prompts
        return self._same_model(other) and self.prompt == other.prompt

    def takes(self, other: "Space", role: str | None) -> bool:
        """Whether texts that were encoded in `other`, in that role, lie in this space too."""
        if not (self.prompts and other.prompts and self._same_model(other)):
            return self.same_as(other)
        if role is None:
            return other.prompts.default in self.prompts.texts
        return other.prompts.of(role) == self.prompts.of(role)

    def prompt_for(self, role: str | None) -> str | None:
        """The `prompt` that makes `encode` give this space in that role. None is the model's."""
        return self.prompts.of(role) if self.prompts else self.prompt or None

    def describe(self) -> str:
        """The name, with all that is known of the space."""
        parts = [
            self.model,
            f"revision {self.revision[:8]}" if self.revision else "",
            f"layer {self.layer}" if self.layer is not None else "",
            f"{self.pooling} pooling" if self.pooling else "",
            *self._described_prompts(),
            f"fingerprint {self.fingerprint[:8]}" if self.fingerprint else "",
        ]
        known = ", ".join(part for part in parts if part)
        return f"{self.name} ({known})" if known else self.name

    def _same_model(self, other: "Space") -> bool:
        if (self.layer, self.pooling) != (other.layer, other.pooling):
            return False
        if self.fingerprint and other.fingerprint:
            return self.fingerprint == other.fingerprint
        return (self.model, self.revision) == (other.model, other.revision)

    def _described_prompts(self) -> list[str]:
        default = self.prompt_for(None) or ""
        described = [f"prompt {default!r}"] if default else []
        for role in ("query", "document"):
            if (prompt := self.prompt_for(role) or "") != default:
                described.append(f"{role} prompt {prompt!r}")
        return described


@dataclass(frozen=True, eq=False)
class Embeddings:
    """`vectors` has shape (rows, width). `unknown_share` is the share of unknown tokens.

    `role` is the one that `encode` was given. It is never saved.
    """

    space: Space
    vectors: Array
    unknown_share: float | None = None
    role: str | None = field(default=None, kw_only=True)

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
        if expected.takes(self.space, self.role):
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
        spread = self.vectors.std(axis=0, dtype=float)
        # MiniLM has dimensions that are all but 0. Standardising takes those as constant too.
        is_live = spread > 1e-7 * spread.max()
        if (error.std(axis=0, dtype=float) > 0.05 * spread)[is_live].any():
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
