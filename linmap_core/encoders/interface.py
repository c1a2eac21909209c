"""The functions that encode, and the list of encoders that serve them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from linmap_core.context import report, warn, within
from linmap_core.encoders.encoder import Encoder, Request
from linmap_core.encoders.extraction import Extraction, note_unknown_tokens
from linmap_core.encoders.specs import (
    POOLINGS,
    ROLES,
    EncodingFunction,
    ModelSpec,
    named_model,
    parse_model,
)
from linmap_core.encoders.windows import Passage
from linmap_core.errors import InputError, choose
from linmap_core.spaces import Embeddings

# The first that takes a request serves it. They are named, not imported, because they load torch.
ENCODERS = [
    "linmap_core.encoders.external:FunctionEncoder",
    "linmap_core.encoders.external:EndpointEncoder",
    "linmap_core.encoders.sentence_encoder:SentenceEncoder",
    "linmap_core.encoders.token_encoder:TokenEncoder",
]
CHUNK_WORDS = 8192


def encode(
    model: str | EncodingFunction,
    passages: Sequence[Passage | str],
    *,
    layer: int | None = None,
    pooling: str | None = None,
    markers: bool = False,
    device: str = "auto",
    also: Sequence[Passage] = (),
    role: str | None = None,
    prompt: str | None = None,
    revision: str | None = None,
) -> Embeddings:
    """One vector for each passage.

    Whole texts with no layer or pooling named get what sentence-transformers gives, if the model
    has a `modules.json`, and otherwise the mean of their tokens.

    model: `[NAME=]MODEL[@LAYER][:POOLING]`, then any of `[revision=…]`, `[prompt=…]`, `[query=…]`,
        `[document=…]`, `[url=…]` and `[key=…]`. What it says wins over the arguments. It may also
        be a function from a list of texts to their vectors.
    layer: 0 is the input embeddings, and -1 the last layer.
    pooling: `span` averages the mention's tokens and `last` takes the last of them. `first` takes
        the window's first token and `mean` averages the whole window. Mentions default to `span`.
    markers: one pass for each mention, between `<m>` and `</m>`.
    device: `auto` is the run's device, or else the quickest one here.
    also: other mentions or words, which go into the cache if their text has to be read anyway.
    role: `query` or `document`, to give whole texts the model's prompt for that role. Both roles
        lie in one space.
    prompt: goes before each whole text, in place of the model's own.
    revision: a commit, branch or tag of a hub model.
    """
    spec = _completed(model, layer=layer, pooling=pooling, prompt=prompt, revision=revision)
    layers = None if spec.layer is None else (spec.layer,)
    found = _encode(Request(spec, layers, markers=markers, role=role), passages, device, also)
    return found[0].renamed(spec.name)


def encode_layers(
    model: str,
    passages: Sequence[Passage | str],
    layers: Sequence[int] | None = None,
    *,
    pooling: str | None = None,
    markers: bool = False,
    device: str = "auto",
    also: Sequence[Passage] = (),
    role: str | None = None,
    prompt: str | None = None,
    revision: str | None = None,
) -> list[Embeddings]:
    """As `encode` with a layer named, for several (all by default) from one pass: `NAME@LAYER`."""
    spec = _completed(model, pooling=pooling, prompt=prompt, revision=revision)
    request = Request(spec, tuple(layers or ()), markers=markers, role=role)
    return _encode(request, passages, device, also)


def encode_words(
    model: str, words: Sequence[Passage], layers: Sequence[int] | None = None, cached: bool = True
) -> Iterator[Embeddings]:
    """The words' vectors in order, some thousands of rows at a time, so that memory stays small.

    The chunks depend on `words` alone, so those of two models pair up. Words that were given to
    `encode` as `also` come from the cache, and need no second pass.

    words: mentions such as `words_in` gives. Those of one text stand together.
    layers: several layers, whose vectors are set side by side, in place of the model's own layer.
    cached: whether to use the cache, where a word takes 4 bytes for each of its numbers.
    """
    if not words:
        return
    spec = parse_model(model)
    if layers is None and spec.layer is not None:
        layers = [spec.layer]
    request = Request(spec, None if layers is None else tuple(layers), mentions=True)
    encoder, stage = open_encoder(request), f"Reading words with {spec.name}"
    report(stage, 0, len(words))
    with encoder.placed("auto") as hardware:
        extraction, start = Extraction(encoder, request, hardware, cached), 0
        for end in _chunk_ends(words):
            with within(progress=None):
                found = extraction.embeddings(words[start:end])
            report(stage, end, len(words))
            vectors = np.hstack([layer.vectors for layer in found])
            yield replace(found[0], vectors=vectors).renamed(spec.name)
            start = end


def reads_words_in_one_pass(model: str) -> bool:
    """Whether the pass that gives a text's mentions their vectors gives each word its own too."""
    spec = parse_model(model)
    if spec.function or spec.url or spec.pooling not in (None, "span"):
        return False
    request = Request(spec, mentions=True)
    return request.model.has_transformer and open_encoder(request).shares_passes


def open_encoder(request: Request) -> Encoder:
    """The first of `ENCODERS` that takes the request."""
    return next(filter(None, (resolve_name(name).open(request) for name in ENCODERS)))


def _chunk_ends(words: Sequence[Passage]) -> Iterator[int]:
    """A chunk ends between two texts, so that no text is read twice, unless one is very long."""
    start = 0
    for row in range(1, len(words)):
        between_texts = words[row].text != words[row - 1].text
        if row - start >= (CHUNK_WORDS if between_texts else 4 * CHUNK_WORDS):
            yield row
            start = row
    yield len(words)


def _completed(model: str | EncodingFunction, **arguments: int | str | None) -> ModelSpec:
    spec = parse_model(named_model(model))
    unsaid = {key: value for key, value in arguments.items() if getattr(spec, key) is None}
    return replace(spec, **unsaid)  # type: ignore[arg-type]


def _encode(
    request: Request, passages: Sequence[Passage | str], device: str, also: Sequence[Passage]
) -> list[Embeddings]:
    if isinstance(passages, str):
        raise InputError("Give a list of texts. For one text, that is [text].")
    items = [Passage(p) if isinstance(p, str) else p for p in passages]
    if not items:
        raise InputError("There are no texts to encode.")
    request, spec = replace(request, mentions=any(p.spans for p in items)), request.spec
    if spec.pooling:
        choose("pooling", spec.pooling, POOLINGS)
    if request.role is not None:
        choose("role", request.role, ROLES)
    if request.mentions and spec.prompt:
        warn(f"A prompt is for whole texts, so {spec.name} reads mentions without it.")
    encoder = open_encoder(request)
    with encoder.placed(device) as hardware:
        found = Extraction(encoder, request, hardware).embeddings(items, also)
    note_unknown_tokens(spec.name, found[0].unknown_share)
    return found
