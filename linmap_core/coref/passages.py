"""What a model reads for a mention: its document, its sentence, or two sentences joined."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from linmap_core.coref.corpus import Corpus, Mention
from linmap_core.encoders import Passage, parse_model

_JOINT = " | "


def in_documents(corpus: Corpus, mentions: Sequence[Mention]) -> list[Passage]:
    return [Passage(corpus.documents[m.doc_id].text, m.spans) for m in mentions]


def in_sentences(items: pd.DataFrame, mentions: Sequence[Mention]) -> list[Passage]:
    """`items` is the mentions' table."""
    shifts = (items["left"] - items["start"]).tolist()
    return [
        # A sentence has lost its trailing spaces, which a span may include.
        Passage(text.ljust(m.spans[-1][1] + shift), _moved(m.spans, shift))
        for text, shift, m in zip(items["context"], shifts, mentions, strict=True)
    ]


def beside(passage: Passage, other: str) -> Passage:
    """The mention with another sentence. Either order gives one text, so one pass serves both."""
    if other == passage.text:
        return passage
    if passage.text < other:
        return Passage(passage.text + _JOINT + other, passage.spans)
    return Passage(other + _JOINT + passage.text, _moved(passage.spans, len(other + _JOINT)))


def trained_on_sentences(model: str) -> bool:
    """A bi-encoder's folder says so in its config. A broken config is the encoder's to report."""
    try:
        config = Path(parse_model(model).source).expanduser() / "config.json"
        return bool(json.loads(config.read_bytes()).get("linmap_context") == "sentence")
    except (OSError, ValueError, AttributeError):
        return False


def _moved(spans: tuple[tuple[int, int], ...], shift: int) -> tuple[tuple[int, int], ...]:
    return tuple((start + shift, end + shift) for start, end in spans)
