"""A JSON object for each mention, with the numbers of its tokens: WEC-Eng, ECB+ and GVC.

The tokens are those of its `mention_context`, or else of a file beside it.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import cast

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.text import File, read_text
from linmap_core.tasks.coref.read.parts import (
    Part,
    Role,
    Token,
    TokenMention,
    lines_of,
    without_repeats,
)
from linmap_core.tasks.coref.read.records import JsonObject, records

NUMBERS = ("tokens_number_context", "tokens_number", "tokens_numbers", "tokens_ids")
_GOLD: tuple[str, ...] = ("coref_chain", "cluster_id")
_PREDICTED = "predicted_coref_chain"
_MOST_MISSES = 0.1
# Each document's tokens, by section and number. A section is a sentence, or "" for all of it.
_Texts = dict[str, dict[str, dict[int, Token]]]


def read_mention_json(file: File, text: str, role: Role) -> list[Part]:
    parts: dict[tuple[str, str], Part] = {}
    texts: _Texts | None = None
    misses, count, fields = [], 0, _GOLD
    for count, record in enumerate(records(file, text), 1):
        if count == 1 and role == "response" and record.first(_PREDICTED):
            warn(f"{file.name}: its {_PREDICTED} is scored, and not its {_GOLD[0]}.")
            fields = (_PREDICTED,)
        document, numbers = _document(record), _numbers(record)
        said = record.get("tokens_str", "tokens")
        said = " ".join(map(str, said)) if isinstance(said, list) else str(said or "")
        if record.first("mention_context"):
            part = _in_context(record, document, parts)
        elif role == "corpus":
            if texts is None:
                texts = _texts(file)
                parts |= {
                    (name, section): Part(file, name, "", tokens, section=section)
                    for name, sections in texts.items()
                    for section, tokens in sections.items()
                }
            part = parts.get((document, _section(record))) or Part(file, document, "")
        else:
            bare = Part(file, document, "", section=_section(record), whole=False)
            part = parts.setdefault((document, bare.section), bare)
            words = said.split() if len(said.split()) == len(numbers) else [""] * len(numbers)
            for number, word in zip(numbers, words, strict=True):
                part.tokens.setdefault(number, Token(word, 0, record.place))
        if outside := [number for number in numbers if number not in part.tokens]:
            raise record.error(
                f"its text in {document!r} has no token {outside[0]}. Check the numbers, which "
                "count from 0 in mention_context, or as the file of tokens counts."
            )
        cluster = str(record.get(*fields)).strip() if record.first(*fields) else ""
        mention = TokenMention(
            numbers, cluster or None, record.place, (), count - 1, _fields(record)
        )
        part.mentions.append(mention)
        if part.whole and said and not _same_words(said, part.words(mention)):
            misses.append(f"{record.place} says {said[:40]!r}, not {part.words(mention)[:40]!r}")
    if misses:
        problem = f"the token numbers of {len(misses):,} of {count:,} mentions miss their words"
        if len(misses) > _MOST_MISSES * count:
            raise InputError(f"{file}: {problem}: {misses[0]}. Count tokens from 0 in their text.")
        warn(f"{file.name}: {problem}. The numbers were followed.", misses)
    if role != "corpus":
        if not any(mention.cluster for part in parts.values() for mention in part.mentions):
            raise InputError(f"{file}: no mention has a cluster. Add {' or '.join(_GOLD)} to each.")
        return without_repeats(parts.values())
    marked = {part.document for part in parts.values() if part.mentions}
    return [part for part in parts.values() if part.document in marked]


def token_files(file: File) -> list[File]:
    """dev.json beside dev_events.json, and ECB_Dev_corpus.txt beside ECB_Dev_Event_….json."""
    found: list[File] = []
    siblings: list[File] = [*cast(File, file.parent).iterdir()]
    siblings.sort(key=str)
    for other in siblings:
        named = re.fullmatch(r"(.+)\.json|(.*?)_?(?:corpus|text)\.txt", other.name.lower())
        start = named and (named[1] or named[2])
        if named and (not start or file.name.lower().startswith(f"{start}_")):
            found.append(other)
    return found


def _document(record: JsonObject) -> str:
    if not record.first("doc_id"):
        raise record.error("there is no doc_id. Give each mention the id of its document.")
    return str(record.get("doc_id")).removesuffix(".xml")


def _fields(record: JsonObject) -> dict[str, str]:
    """Its fields as text, without its context, or a `doc_id` that predictions repeat."""
    cells = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in record.fields.items()
        if value is not None and name != "mention_context"
    }
    if cells.get("doc_id") == _document(record):
        del cells["doc_id"]
    return {_without_surrogates(name): _without_surrogates(cell) for name, cell in cells.items()}


def _without_surrogates(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()


def _numbers(record: JsonObject) -> tuple[int, ...]:
    name = record.first(*NUMBERS) or "tokens_number"
    if not (numbers := record.nested(name, int, 1, "[4, 5]")):
        raise record.error(f"{name} is empty. List the tokens of the mention, such as [4, 5].")
    return tuple(sorted(set(numbers)))


def _section(record: JsonObject) -> str:
    """tokens_ids count through the document, and the others count within a sentence."""
    return "" if record.first(*NUMBERS) == "tokens_ids" else str(record.get("sent_id"))


def _in_context(record: JsonObject, document: str, parts: dict[tuple[str, str], Part]) -> Part:
    """A document is its different contexts. Each is known by its letters, however they are cut."""
    words = record.nested("mention_context", str, 1, '["A", "fire", "."]')
    key = document, "\0".join(words)
    if key not in parts:
        tokens = [Token(word.strip(), 0, record.place) for word in words]
        part = Part(record.file, document, "", dict(enumerate(tokens)))
        parts[key] = replace(part, section=re.sub(r"\W", "", key[1]) or " ")
    return parts[key]


def _same_words(said: str, found: str) -> bool:
    """Some writers drop what is not ASCII, from the mention or from the text."""
    a, b = (re.sub(r"\W", "", words.casefold()) for words in (said, found))
    return (
        a == b
        or a.encode("ascii", "ignore").decode() == b
        or b.encode("ascii", "ignore").decode() == a
    )


def _texts(file: File) -> _Texts:
    texts: _Texts = defaultdict(lambda: defaultdict(dict))
    for other in token_files(file):
        if other.suffix.lower() == ".json":
            _add_json_tokens(other, texts)
        else:
            _add_column_tokens(other, texts)
    if not texts:
        raise InputError(
            f"{file}: its mentions have no mention_context, and no file beside it holds the "
            "tokens. Put dev.json beside dev_events.json, or ECB_Dev_corpus.txt beside "
            "ECB_Dev_Event_gold_mentions.json, and so on. To upload them, zip them."
        )
    return texts


def _add_json_tokens(file: File, texts: _Texts) -> None:
    for record in records(file, read_text(file)):
        for name, rows in record.fields.items():
            for row in rows if isinstance(rows, list) else [None]:
                match row:
                    case [int() | str() as sentence, int(number), str(word), *_]:
                        token = Token(word.strip(), sentence, record.place)
                        texts[name.removesuffix(".xml")][""][number] = token
                    case _:
                        raise record.error(
                            f"{name!r} must list its tokens as [sentence, number, word]."
                        )


def _add_column_tokens(file: File, texts: _Texts) -> None:
    for at, line in enumerate(lines_of(read_text(file)), 1):
        match line.split("\t"):
            case [name, sentence, number, word, *_] if re.fullmatch(r"\d{1,9}", number):
                token = Token(word.strip(), sentence, f"line {at}")
                texts[name.removesuffix(".xml")][sentence][int(number)] = token
            case _ if line.strip():
                raise InputError(
                    f"{file}, line {at}: not a token. Write document, sentence, number and word, "
                    "with tabs between them."
                )
