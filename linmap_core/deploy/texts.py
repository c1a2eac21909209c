"""Encoding texts into a map's source space."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from linmap_core.encoders import encode
from linmap_core.encoders.external import ENDPOINT
from linmap_core.encoders.specs import POOLINGS, stored_model
from linmap_core.errors import InputError
from linmap_core.inputs.batches import TableFile, as_strings, listed, open_texts, pick
from linmap_core.inputs.vectors import VectorBatch, VectorFile
from linmap_core.inputs.vectors.columns import of_table
from linmap_core.maps import Map
from linmap_core.spaces import Embeddings, Space

# The `format` of a file whose vectors come from a model that is known to be the map's source.
ENCODED = "encoded"
TEXTS_AT_ONCE = 4096


def open_encoded(
    path: Path, fitted: Map, column: str | None, model: str | None, role: str | None
) -> VectorFile:
    """A file of texts as if it held their vectors. A row with no text has no vector."""
    table = open_texts(path, [column or "text"])
    name = table.find(column or "text")
    if name is None:
        wanted = f"{column!r}" if column else "of vectors, and none called 'text'"
        raise InputError(
            f"{path}: has no column {wanted}. Name one with --column. It has "
            f"{listed(list(table.fields))}."
        )
    old_vectors = _possible_vectors(table, name, fitted.n_features_in_)
    if old_vectors and column is None:
        raise InputError(
            f"{path}: has texts, and perhaps vectors in {listed(old_vectors, 3)}. Say which to "
            "convert with --column NAME. Dimensions of whole numbers must be exported as one list."
        )

    def batches() -> Iterator[VectorBatch]:
        for batch in table.batches():
            for start in range(0, len(batch.numbers), TEXTS_AT_ONCE):
                part = slice(start, start + TEXTS_AT_ONCE)
                columns = batch.columns[part]
                texts = [text.strip() for text in as_strings(pick(columns, name))]
                is_missing = np.array([not text for text in texts])
                matrix = np.zeros((len(texts), fitted.n_features_in_), np.float32)
                if filled := list(filter(None, texts)):
                    matrix[~is_missing] = encode_source(fitted, filled, model, role).vectors
                yield VectorBatch(columns, batch.numbers[part], matrix, is_missing)

    kind = ENCODED if fitted.source_ and fitted.source_.model else "table"
    width, schema = fitted.n_features_in_, table.schema
    return VectorFile(table.name, kind, width, table.rows, schema, batches, [], old_vectors)


def _possible_vectors(table: TableFile, texts: str, width: int) -> list[str]:
    """The columns beside the `texts` that could hold vectors of this width, however packed."""
    others = {name: kind for name, kind in table.fields.items() if name != texts}
    if len(others) >= width:
        return list(others)
    found = []
    for name, kind in others.items():
        if kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind):
            found.append(name)
            continue
        with suppress(InputError):
            if of_table(table, {"vector": name}, keys=False).width == width:
                found.append(name)
    return found


def encode_source(
    fitted: Map, texts: Sequence[str], model: str | None, role: str | None = None
) -> Embeddings:
    """`texts` in the map's source space, by its own model, or by `model` if that gives the same."""
    space = fitted.source_
    if space and space.model:
        return _encode_in(space, texts, model, role)
    if model is None:
        raise InputError(
            "This map was fitted on vectors with no known model. Name the model that made them "
            "with --model."
        )
    encoded = encode(model, texts, role=role)
    if encoded.shape[1] != fitted.n_features_in_:
        raise InputError(
            f"The vectors of {encoded.space.name} are {encoded.shape[1]} wide, but the map's "
            f"source is {fitted.n_features_in_} wide. Name the model that the map was fitted on."
        )
    return encoded


def _encode_in(
    space: Space, texts: Sequence[str], model: str | None, role: str | None
) -> Embeddings:
    is_served = space.pooling == ENDPOINT
    if is_served and model is None:
        raise InputError(
            f"{space.name} is served at an address, which a map does not hold. Give it as "
            f"--model '{space.model}[url=…]'."
        )
    if is_served:
        revision = space.revision or None
    elif model:
        revision = None  # The user's name for the model says which revision it is.
    else:
        revision = revision_of(space)
    pooling = pooling_of(space)
    named: dict[str, Any] = {"layer": space.layer, "pooling": pooling} if pooling else {}
    try:
        encoded = encode(
            model or stored_model(space.model),
            texts,
            markers="marked" in space.pooling,
            role=role,
            prompt=space.prompt_for(role),
            revision=revision,
            **named,
        )
    except InputError as error:
        if model or revision_of(space):
            raise
        raise InputError(
            f"{error} If {space.model} is a folder, give its path as --model."
        ) from error
    return encoded.in_space(space)


def pooling_of(space: Space) -> str | None:
    """The pooling that was named, or None where the model's own modules made the vectors."""
    first = space.pooling.partition(" ")[0]
    if first == "end":  # What `:last` becomes in a model that appends an end-of-text token.
        return "last"
    return first if first in POOLINGS else None


def revision_of(space: Space) -> str | None:
    """The hub's commit. A space keeps only the last name of a folder, which has no revisions."""
    return space.revision if "/" in space.model and not Path(space.model).is_dir() else None
