"""What an encoder is asked for, and what it must offer."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

from linmap_core.encoders.hardware import Hardware
from linmap_core.encoders.models import PinnedModel, pin
from linmap_core.encoders.prompts import chosen_prompts, makers_prompts, prompts_by_name
from linmap_core.encoders.specs import ModelSpec
from linmap_core.encoders.windows import Passage
from linmap_core.errors import InputError
from linmap_core.spaces import Array, Prompts, Space


@dataclass(frozen=True)
class Request:
    """One call of `encode` or `encode_layers`, without its texts.

    layers: None where none was named, and empty for all.
    mentions: whether any passage has spans.
    """

    spec: ModelSpec
    layers: tuple[int, ...] | None = None
    mentions: bool = False
    markers: bool = False
    role: str | None = None

    @cached_property
    def model(self) -> PinnedModel:
        """The model's files. A function or an endpoint has none, and is refused."""
        if self.spec.function or self.spec.url:
            raise self.whole_texts_only()
        return pin(self.spec.source, self.spec.revision)

    @property
    def stage(self) -> str:
        """What the progress bar calls this work."""
        return f"Encoding with {self.spec.name}"

    @property
    def needs_tokens(self) -> bool:
        """Whether it asks for mentions, a layer or a pooling, and not for a model's own output."""
        return self.mentions or self.spec.pooling is not None or self.layers is not None

    def prompts(self) -> Prompts:
        """What goes before whole texts in each role. The user's prompts win over the maker's."""
        return chosen_prompts(self.spec, self._makers_prompts())

    def space(self, name: str, layer: int | None, pooling: str, fingerprint: str) -> Space:
        """The space of vectors that are made from the model's files for this request."""
        model, prompt, prompts = self.model, "", None
        if not self.mentions:
            prompts, spec = self.prompts(), self.spec
            usual = (*self._makers_prompts().texts, spec.query, spec.document)
            if prompts.of(self.role) not in usual:
                prompt = prompts.of(self.role)
        return Space(
            name, model.label, model.revision, layer, pooling, fingerprint, prompt, prompts
        )

    def whole_texts_only(self) -> InputError:
        """The error for asking a model that shows no tokens for what only its tokens can give."""
        return InputError(
            f"{self.spec.name} gives one vector for a whole text. It has no vectors for mentions "
            "or words in context, and no layers or poolings. For those, name a transformer: an "
            "alias, a Hugging Face name or a folder."
        )

    def _makers_prompts(self) -> Prompts:
        if self.spec.url:
            return prompts_by_name(self.spec.source)
        return makers_prompts(self.model, with_default=not self.needs_tokens)


class Encoder(Protocol):
    """Passages in, vectors out. `extraction.extract` adds the cache, and makes `Embeddings`.

    identity: changes when the vectors would, and only then. It names the cache. It is None if
        such a change cannot be seen, and then nothing is cached.
    spaces: one for each vector that a passage gets, such as one a layer.
    caveats: what may befall a text, each worded to follow "In 3 of 10 texts, ".
    shares_passes: whether one pass over a text serves all its mentions.
    """

    identity: str | None
    spaces: list[Space]
    caveats: tuple[str, ...]
    shares_passes: bool

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """The encoder for `request`, or None to leave it to the next. It loads no weights."""

    def placed(self, device: str) -> AbstractContextManager[Hardware]:
        """The hardware that this encoder runs on, when the caller asks for `device`."""

    def read(
        self, passages: Sequence[Passage], hardware: Hardware
    ) -> Iterator[dict[Passage, list[Array]]]:
        """The passages that each batch completes, with one entry for each of `spaces`.

        An entry is the vector, the number of unknown tokens, the number of all tokens (0 if they
        cannot be counted), and then 1 or 0 for each caveat. It must not depend on the other
        passages.
        """
