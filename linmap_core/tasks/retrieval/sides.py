"""Each model's vectors of the documents and the queries: encoded, or lined up from files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from linmap_core.context import warn
from linmap_core.encoders import encode, parse_model
from linmap_core.errors import InputError
from linmap_core.inputs.join import Rows, check_complete, join
from linmap_core.inputs.vectors import Vectors, check_varied, load_vectors
from linmap_core.spaces import Array, Embeddings, Space, by_name
from linmap_core.tasks.extension import stored_spaces
from linmap_core.tasks.retrieval.collection import Collection
from linmap_core.tasks.retrieval.options import DEFAULT_MODELS, RetrievalOptions
from linmap_core.tasks.retrieval.read.files import query_columns
from linmap_core.tasks.retrieval.search import UnitRows

Files = dict[str, list[Vectors]]


@dataclass(frozen=True, eq=False)
class Side:
    """One model's vectors, in the order of the collection's tables.

    stand_ins: where stored rows stand in for the test queries, their vectors as documents.
    whole: where the documents are a sample and a file has them all, those of the whole index.
    """

    documents: Embeddings
    queries: Embeddings
    stand_ins: Embeddings | None = None
    whole: UnitRows | None = None

    @property
    def name(self) -> str:
        """The label of its space."""
        return self.documents.space.name

    def halved(self) -> "Side":
        """Rounded to half precision, as a compact study stores it."""
        stand_ins = None if self.stand_ins is None else self.stand_ins.halved()
        documents, queries = self.documents.halved(), self.queries.halved()
        return replace(self, documents=documents, queries=queries, stand_ins=stand_ins)


def load_files(options: RetrievalOptions) -> Files:
    """For each name: one file for everything, or the documents' and then the queries'."""
    given, of_queries = options.vectors or {}, options.query_vectors or {}
    if len(given) == len(of_queries) == 1:
        of_queries = dict(zip(given, of_queries.values(), strict=True))
    for name in of_queries.keys() - given.keys():
        raise InputError(f"--query-vectors {name}=… needs --vectors {name}=… for the documents.")
    files = {name: [load_vectors(given[name], name, options.columns)] for name in given}
    for name, source in of_queries.items():
        files[name].append(load_vectors(source, name, query_columns(options.columns)))
    for first, *others in files.values():
        if others and others[0].matrix.shape[1] != first.matrix.shape[1]:
            raise InputError(
                f"{others[0].origin} is {others[0].matrix.shape[1]} wide, and {first.origin} is "
                f"{first.matrix.shape[1]} wide. Give both from one model."
            )
    return files


def side_names(options: RetrievalOptions) -> list[str]:
    """The files' names and the models, oldest first. A study's spaces stand for its files."""
    encoded = {parse_model(model).name for model in options.models or ()}
    files = list(options.vectors or [name for name in stored_spaces() if name not in encoded])
    models = list(options.models or (() if files else DEFAULT_MODELS))
    names = [name for name in files if name not in models] + models
    if len(names) < 2:
        raise InputError("A migration needs two models. Give --models OLD,NEW, or --vectors.")
    return names


def make_sides(
    collection: Collection,
    names: list[str],
    files: Files,
    compact: bool,
    stored: Mapping[str, Side],
) -> list[Side]:
    """In the order of `names`. Files are checked before any model is run."""
    places = _joined(collection, files) if files else {}
    given = {name: _of_files(collection, name, files[name], places[name]) for name in files}
    given |= stored
    sides = [
        given.get(name) or stored.get(parse_model(name).name) or _encoded(collection, name)
        for name in names
    ]
    by_name([side.documents for side in sides])
    return [side.halved() for side in sides] if compact else sides


def _encoded(collection: Collection, model: str) -> Side:
    documents = encode(model, collection.documents["text"].tolist(), role="document")
    check_varied(documents.space.name, documents.vectors)
    if documents.space.similarity != "cosine":
        warn(
            f"{documents.space.name} was made to be searched by {documents.space.similarity} "
            "similarity. Its scores here are those of an index that is searched by cosine."
        )
    side = Side(documents, encode(model, collection.queries["text"].tolist(), role="query"))
    if not collection.has_stand_ins:
        return side
    stand_ins = collection.queries["text"].iloc[collection.rows("test")].tolist()
    return replace(side, stand_ins=encode(model, stand_ins, role="document"))


def _joined(collection: Collection, files: Files) -> dict[str, Array]:
    """For each name, its files' row for each row of the data, documents first."""
    origins = collection.contents.origins
    is_used = np.zeros(sum(rows.count for rows in origins), bool)
    is_used[(collection.whole or collection).documents.index] = True
    is_used[collection.queries.index] = True
    apart = [name for name in files if len(files[name]) > 1]
    if apart and len(origins) == 1:
        raise InputError(
            f"The data is one table, so --vectors {apart[0]}=… needs a vector for each of its "
            "rows. Leave --query-vectors out, or give the queries with --queries."
        )
    places: dict[str, list[Array]] = {name: [] for name in files}

    def add(rows: Rows, names: list[str], part: int, is_needed: Array) -> None:
        for name, found in zip(names, join(rows, [files[n][part] for n in names]), strict=True):
            file = files[name][part]
            check_complete(rows, file, found, is_needed)
            if zeros := int(file.is_zero[found[is_needed]].sum()):
                warn(
                    f"{file.origin}: {zeros:,} vectors are missing or all zeros, and match nothing."
                )
            places[name].append(found)

    add(_together(origins), [name for name in files if name not in apart], 0, is_used)
    for part, is_needed in enumerate(np.split(is_used, [origins[0].count]) if apart else ()):
        add(origins[part], apart, part, is_needed)
    return {name: np.concatenate(found) for name, found in places.items()}


def _together(origins: tuple[Rows, ...]) -> Rows:
    """The documents and then the queries, for a file that holds the vectors of both."""
    if len(origins) == 1:
        return origins[0]
    documents, queries = origins
    ids = [*documents.ids, *queries.ids] if documents.ids and queries.ids else None
    texts = [*documents.texts, *queries.texts] if documents.texts and queries.texts else None
    return Rows(
        "the data (its documents, then its queries, unless they are in --query-vectors)",
        documents.count + queries.count,
        ids,
        texts,
        id_candidates=documents.id_candidates,
    )


def _of_files(collection: Collection, name: str, files: list[Vectors], places: Array) -> Side:
    """`places` has the files' row for each row of the data."""
    in_first = collection.contents.origins[0].count if len(files) > 1 else len(places)

    def taken(rows: Array) -> Embeddings:
        is_first = rows < in_first
        if is_first.all() and np.array_equal(places[rows], np.arange(len(rows))):
            return Embeddings(Space(name), files[0].matrix[: len(rows)])  # It may stay on disk.
        vectors = np.empty((len(rows), files[0].matrix.shape[1]), np.float32)
        for file, is_here in zip(files, (is_first, ~is_first), strict=False):
            vectors[is_here] = file.matrix[places[rows[is_here]]]
        return Embeddings(Space(name), vectors)

    side = Side(
        taken(collection.documents.index.to_numpy()), taken(collection.queries.index.to_numpy())
    )
    if collection.has_stand_ins:
        side = replace(side, stand_ins=side.queries[collection.rows("test")])
    if collection.whole:
        rows = places[collection.whole.documents.index]
        side = replace(side, whole=UnitRows(files[0].matrix, rows=rows))
    return side
