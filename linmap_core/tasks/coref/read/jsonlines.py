"""A JSON object for each document, with its tokens and clusters: OntoNotes, PreCo and their kin."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.text import File
from linmap_core.tasks.coref.read.parts import Part, Role, Token, TokenMention, without_repeats
from linmap_core.tasks.coref.read.records import JsonObject, records

WORDS = ("sentences", "cased_words", "tokens")
GOLD = ("clusters", "mention_clusters", "coref_chains")
PREDICTED = ("predicted_clusters", "predict_clusters", "span_clusters")
_NAMES = ("doc_key", "document_id", "doc_id", "doc_name", "id")
_SUBWORD_MARK = re.compile(r"^(##|▁|Ġ)|^(\[CLS\]|\[SEP\]|</?s>)$")
# Any real corpus has a mention of one word among this many.
_ENOUGH_MENTIONS = 10


def read_jsonlines(file: File, text: str, role: Role) -> list[Part]:
    parts, widths = [], []
    for number, record in enumerate(records(file, text), 1):
        source = record.first(*(PREDICTED if role == "response" else ()), *GOLD)
        if not source:
            raise record.error("there is no field clusters. Add it, as [[[0, 1], [6, 6]]] or [].")
        if source in PREDICTED and record.first(*GOLD):
            warn(f"{file.name}: its {source} are scored, and not its {record.first(*GOLD)}.")
        sentences = _sentences(record)
        tokens, word_of = _tokens(record, sentences)
        # PreCo and the word-level models end a span after its last token.
        ends_after = source == "mention_clusters" or "cased_words" in record.fields
        starts, mentions = [0, *accumulate(map(len, sentences))], []
        for cluster, spans in enumerate(record.nested(source, int, 3, "[[[0, 1], [6, 6]]]")):
            for span in spans:
                first, last = _span(record, span, starts, ends_after)
                words = tuple(range(word_of[first], word_of[last] + 1))
                mentions.append(TokenMention(words, str(cluster), record.place))
                if not ends_after:
                    widths.append(last - first + 1)
        name = _name(record) or f"{file.stem if role == 'corpus' else 'document'} {number}"
        parts.append(Part(file, name, f"{number}", dict(enumerate(tokens)), mentions))
    if len(widths) >= _ENOUGH_MENTIONS and min(widths) > 1:
        raise InputError(
            f"{file}: none of its {len(widths):,} mentions is one token long, so its spans seem "
            "to end after their last token. End each at its last token: take 1 from each end."
        )
    return without_repeats(parts)


def _name(record: JsonObject) -> str:
    if not record.first(*_NAMES):
        return ""
    name, part = str(record.get(*_NAMES)), record.get("part_id")
    return f"{name}_{part}" if part and not record.first("doc_key") else name


def _sentences(record: JsonObject) -> list[list[str]]:
    name = record.first(*WORDS) or "sentences"
    value = record.fields.get(name)
    if name == "sentences" or (isinstance(value, list) and value and isinstance(value[0], list)):
        return list(record.nested(name, str, 2, '[["A", "fire", "."], ["It", "spread"]]'))
    return [record.nested(name, str, 1, '["A", "fire", "."]')]


def _tokens(record: JsonObject, sentences: list[list[str]]) -> tuple[list[Token], Sequence[int]]:
    """The words, and the word of each token. BERT's files hold segments of subwords."""
    pieces = [piece for sentence in sentences for piece in sentence]

    def for_each_piece(name: str) -> list[int]:
        if len(numbers := record.nested(name, int, 1, "[0, 0, 1]")) != len(pieces):
            raise record.error(f"{name} must have a number for each of the {len(pieces):,} tokens.")
        return list(numbers)

    sentence_of = [at for at, sentence in enumerate(sentences) for _ in sentence]
    if name := record.first("sentence_map", "sent_id"):
        sentence_of = for_each_piece(name)
    if not record.first("subtoken_map"):
        placed = zip(pieces, sentence_of, strict=True)
        return [Token(word.strip(), at, record.place) for word, at in placed], range(len(pieces))
    tokens: list[Token] = []
    word_of = []
    for _, run in groupby(range(len(pieces)), for_each_piece("subtoken_map").__getitem__):
        ats = list(run)
        word = "".join(_SUBWORD_MARK.sub("", pieces[at]) for at in ats)
        word_of += [len(tokens)] * len(ats)
        tokens.append(Token(word, sentence_of[ats[0]], record.place))
    return tokens, word_of


def _span(
    record: JsonObject, span: list[int], starts: list[int], ends_after: bool
) -> tuple[int, int]:
    """The first and last token of [start, end], or of [sentence, start, end]."""
    if len(span) == 2:
        within, low, high = "text", 0, starts[-1]
    elif len(span) == 3 and 0 <= span[0] < len(starts) - 1:
        within, low, high = "sentence", starts[span[0]], starts[span[0] + 1]
    else:
        raise record.error(
            f"the span {span[:4]} lies outside its text. Write [start, end] or [sentence, start, "
            "end], and count from 0."
        )
    first, last = low + span[-2], low + (span[-1] - 1 if ends_after else span[-1])
    if not low <= first <= last < high:
        raise record.error(
            f"the span {span} is empty or lies outside its {within}. Count tokens from 0, and end "
            f"a span {'after' if ends_after else 'at'} its last one."
        )
    return first, last
