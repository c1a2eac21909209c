"""`encode` and `encode_layers`, and the list of encoders that serve them."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from linmap_core.context import warn
from linmap_core.encoders.encoder import Encoder, Request
from linmap_core.encoders.extraction import extract
from linmap_core.encoders.specs import POOLINGS, ROLES, ModelSpec, parse_model
from linmap_core.encoders.windows import Passage
from linmap_core.errors import InputError, choose
from linmap_core.spaces import Embeddings

# The first that takes a request serves it. They are named, not imported, because they load torch.
ENCODERS = [
    "linmap_core.encoders.sentence_encoder:SentenceEncoder",
    "linmap_core.encoders.token_encoder:TokenEncoder",
]


def encode(
    model: str,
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

    model: `[NAME=]MODEL[@LAYER][:POOLING]`, then any of `[revision=…]`, `[prompt=…]`, `[query=…]`
        and `[document=…]`. What it says wins over the arguments.
    layer: 0 is the input embeddings, and -1 the last layer.
    pooling: `span` averages the mention's tokens and `last` takes the last of them. `first` takes
        the window's first token and `mean` averages the whole window. Mentions default to `span`.
    markers: one pass for each mention, between `<m>` and `</m>`.
    device: `auto` is the run's device, or else the quickest one here.
    also: other mentions, which go into the cache if their text has to be read anyway.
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


def open_encoder(request: Request) -> Encoder:
    """The first of `ENCODERS` that takes the request."""
    return next(filter(None, (resolve_name(name).open(request) for name in ENCODERS)))


def _completed(model: str, **arguments: int | str | None) -> ModelSpec:
    spec = parse_model(model)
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
        return extract(encoder, request, items, hardware, also)
