"""Encoders whose model linmap does not run: a Python function, and an OpenAI-compatible server."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self
from urllib.parse import urlsplit

import numpy as np

from linmap_core.context import report
from linmap_core.encoders.cache import content_key
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.hardware import Hardware
from linmap_core.encoders.windows import Passage, unreadable
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Space

ENDPOINT = "endpoint"
KEY_VARIABLE = "OPENAI_API_KEY"
OPENAI_URL = "https://api.openai.com/v1"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
RETRIES = 6
# OpenAI takes 2,048 texts and 300,000 tokens a request, and a token has at least one byte.
BATCH_TEXTS, BATCH_BYTES = 256, 250_000
# Servers with lower limits answer a larger batch with one of these statuses.
_TOO_LARGE = (400, 413, 422)


class _ExternalEncoder:
    """What both share: they read whole texts only, on hardware of their own."""

    caveats: tuple[str, ...] = ()
    shares_passes = False

    def __init__(self, request: Request) -> None:
        if request.needs_tokens:
            raise request.whole_texts_only()
        self._request = request

    def placed(self, device: str) -> AbstractContextManager[Hardware]:
        """See `Encoder.placed`."""
        return nullcontext(Hardware())

    def _entries(self, passages: Sequence[Passage], answer: Any) -> dict[Passage, list[Array]]:
        """The answer as entries, if it is one finite vector for each passage."""
        name = self._request.spec.name
        wanted = f"It must give one row of numbers for each of the {len(passages):,} texts."
        try:
            vectors = np.asarray(answer, np.float32)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{name} gave no array of numbers ({error}). {wanted}") from error
        if vectors.ndim != 2 or len(vectors) != len(passages) or not vectors.size:
            raise InputError(f"{name} gave an array of shape {vectors.shape}. {wanted}")
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            text = passages[int(finite.argmin())].text
            raise InputError(f"{name} gave NaN or infinity for the text {text[:40]!r}.")
        entries = np.pad(vectors, ((0, 0), (0, 2)))  # No tokens are counted.
        return {passage: [entry] for passage, entry in zip(passages, entries, strict=True)}


class FunctionEncoder(_ExternalEncoder):
    """The `Encoder` for a function from a list of texts to their vectors.

    Nothing shows when the weights or files behind a function change, so it is never cached, and
    its space is known only by its name, like that of vectors from a file.
    """

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if request.spec.prompt:
            raise InputError(f"{request.spec.name} is a function. Add the prompt inside it.")
        self.identity: str | None = None
        self.spaces = [Space(request.spec.name)]

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """See `Encoder.open`."""
        return cls(request) if request.spec.function else None

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """See `Encoder.read`. The function gets all texts at once, and batches as it likes."""
        function = self._request.spec.function
        assert function is not None
        report(self._request.stage, 0, 1)
        yield self._entries(passages, function([passage.text for passage in passages]))
        report(self._request.stage, 1, 1)


class EndpointEncoder(_ExternalEncoder):
    """The `Encoder` for `MODEL[url=…]`. Its space holds no address, so no map can call one."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        spec, prompts = request.spec, request.prompts()
        self._prompt, self._most_texts = prompts.of(request.role), BATCH_TEXTS
        revision = spec.revision or ""
        self.identity: str | None = content_key(spec.url, spec.source, revision, self._prompt)
        self.spaces = [Space(spec.name, spec.source, revision, pooling=ENDPOINT, prompts=prompts)]

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """See `Encoder.open`."""
        return cls(request) if request.spec.url else None

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """See `Encoder.read`. The client waits and tries again when the server fails or is busy."""
        import openai

        if blank := [passage.text for passage in passages if not passage.text.strip()]:
            raise unreadable(blank[0])
        spec, key, done = self._request.spec, self._key(), 0
        with _client(str(spec.url), key) as client:
            while done < len(passages):
                batch = self._next_batch(passages[done : done + self._most_texts])
                texts = [self._prompt + passage.text for passage in batch]
                try:
                    answer = client.embeddings.create(model=spec.source, input=texts)
                    vectors = _in_order(answer.data, len(batch))
                except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
                    if getattr(error, "status_code", None) in _TOO_LARGE and len(batch) > 1:
                        self._most_texts = len(batch) // 2
                        continue
                    # The cause is left out, because a server's answer may quote the key.
                    raise self._failure(error, batch, key) from None
                yield self._entries(batch, vectors)
                done += len(batch)
                report(self._request.stage, done, len(passages))

    def _key(self) -> str:
        spec, variable = self._request.spec, self._key_variable()
        key = os.environ.get(variable, "").strip() if variable else ""
        if spec.key and not key:
            raise InputError(
                f"The environment variable that [key=…] names for {spec.name} is not set. Set it "
                "to the server's key."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has.")
        return key

    def _key_variable(self) -> str | None:
        """The environment variable whose key this server may see, if there is one."""
        spec = self._request.spec
        return spec.key or (KEY_VARIABLE if gets_openai_settings(str(spec.url)) else None)

    def _next_batch(self, waiting: Sequence[Passage]) -> Sequence[Passage]:
        sizes = np.cumsum([len((self._prompt + passage.text).encode()) for passage in waiting])
        return waiting[: max(int(np.count_nonzero(sizes <= BATCH_BYTES)), 1)]

    def _failure(self, error: Exception, batch: Sequence[Passage], key: str) -> InputError:
        import openai

        spec = self._request.spec
        said = str(error).replace(key, "…") if key else str(error)
        said = " ".join(said.split())[:300].rstrip(".")
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            # Its words are not shown: OpenAI's quote a part of the key.
            if variable := self._key_variable():
                problem = f"refused the key. Set {variable} to one that it takes"
            else:
                problem = (
                    f"needs a key, and is not sent {KEY_VARIABLE} unasked. Name the environment "
                    "variable that holds its key after the model, as in [key=VOYAGE_API_KEY]"
                )
        elif isinstance(error, openai.APIConnectionError):
            problem = "does not answer. Check the address, and that the server runs"
        elif isinstance(error, openai.NotFoundError):
            problem = f"said: {said}. Check the model's name, and that the address ends in /v1"
        elif getattr(error, "status_code", None) in _TOO_LARGE:
            problem = f"refused the text {batch[0].text[:40]!r}, and said: {said}"
        elif isinstance(error, openai.APIStatusError):
            problem = f"kept failing, and said: {said}. Run the same command again later"
        else:
            problem = "did not give one embedding for each text. Check that the address ends in /v1"
        return InputError(
            f"{spec.name}: the server at {urlsplit(str(spec.url)).netloc} {problem}. Finished "
            "batches are kept."
        )


def gets_openai_settings(url: str) -> bool:
    """Whether this server is on this machine, or is the one that `OPENAI_API_KEY` was set for.

    That is where the official client sends the key: to `OPENAI_BASE_URL`, or else to OpenAI.
    """
    server, usual = urlsplit(url), urlsplit(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
    is_usual = (server.scheme, server.netloc.lower()) == (usual.scheme, usual.netloc.lower())
    return is_usual or server.hostname in THIS_MACHINE


def _client(url: str, key: str) -> Any:
    """The official client, less the headers from the environment that are for another server."""
    import openai

    key = key or "none"  # The client insists on a key, which a local server ignores.
    headers: dict[str, Any] = {}
    if not gets_openai_settings(url):
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = ["OpenAI-Organization", "OpenAI-Project"]
        names += [line.partition(":")[0].strip() for line in custom]
        headers = {name: openai.omit for name in names if name.lower() != "authorization"}
        headers["Authorization"] = f"Bearer {key}"
    return openai.OpenAI(base_url=url, api_key=key, max_retries=RETRIES, default_headers=headers)


def _in_order(data: Sequence[Any], count: int) -> list[Any]:
    """A server may answer in any order, and says by `index` which text each vector is for."""
    if sorted(item.index for item in data) != list(range(count)):
        raise ValueError("The indexes are not those of the texts.")
    return [item.embedding for item in sorted(data, key=lambda item: item.index)]
