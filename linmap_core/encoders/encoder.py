"""What an encoder is asked for, and what it must offer."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

from linmap_core.encoders.hardware import Hardware
from linmap_core.encoders.models import PinnedModel, pin, read_json
from linmap_core.encoders.specs import ModelSpec, card_prompts
from linmap_core.encoders.windows import Passage
from linmap_core.spaces import Array, Space

# What sentence-transformers configs call the prompt of each role.
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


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
        """The model's files, for an encoder whose source is a hub name or a folder."""
        return pin(self.spec.source, self.spec.revision)

    @property
    def stage(self) -> str:
        """What the progress bar calls this work."""
        return f"Encoding with {self.spec.name}"

    def prompts(self, with_default: bool) -> tuple[str, str]:
        """What goes before each text, and what the `Space` says of that.

        The user's prompts come first, then the model's config, then its card. `with_default` lets
        the config's default prompt serve texts that have no role.
        """
        if self.mentions:
            return "", ""
        config = read_json(self.model.root / "config_sentence_transformers.json")
        stated, own = config.get("prompts") or {}, {}
        for role, names in _PROMPT_NAMES.items():
            found = [*map(stated.get, names), card_prompts(self.spec.source).get(role)]
            own[role] = next(filter(None, found), "")
        default = (stated.get(config.get("default_prompt_name")) or "") if with_default else ""
        if self.role and (given := getattr(self.spec, self.role)) is not None:
            return given, ""
        if (prompt := self.spec.prompt) is None:
            return own[self.role] if self.role else default, ""
        usual = (default, *own.values(), self.spec.query, self.spec.document)
        return prompt, "" if prompt in usual else prompt


class Encoder(Protocol):
    """Passages in, vectors out. `extraction.extract` adds the cache, and makes `Embeddings`.

    identity: changes when the vectors would, and only then. It names the cache.
    spaces: one for each vector that a passage gets, such as one a layer.
    caveats: what may befall a text, each worded to follow "In 3 of 10 texts, ".
    shares_passes: whether one pass over a text serves all its mentions.
    """

    identity: str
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

        An entry is the vector, the number of unknown tokens, the number of all tokens, and then
        1 or 0 for each caveat. It must not depend on the other passages.
        """
