"""CoNLL-U with Entity= brackets in its last column, as in CorefUD and GUM."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, parse_comment_line, parse_line

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.text import File
from linmap_core.tasks.coref.read.parts import (
    Bracket,
    Part,
    Role,
    Token,
    TokenMention,
    lines_of,
    paired,
    without_repeats,
)

SIGN = re.compile(r"(?m)^#\s*(newdoc|sent_id|global\.Entity)\b|[\t|]Entity=\(")
_BRACKET = re.compile(r"(\()?([^()]+)(\))?")
_PIECE = re.compile(r"(.+)\[(\d{1,4})/(\d{1,4})\]")
# The library would cut a value in MISC at its second "=", so that column is split here.
_ID_PARSER = {"id": DEFAULT_FIELD_PARSERS["id"]}


@dataclass(frozen=True)
class _Document:
    """`nodes` has a word's number, or for an empty node the word that it follows and its rank."""

    name: str
    tokens: list[Token] = field(default_factory=list)
    nodes: list[int | tuple[int, int]] = field(default_factory=list)
    marks: list[tuple[str, list[Bracket]]] = field(default_factory=list)
    id_fields: set[str] = field(default_factory=set)


def read_corefud(file: File, text: str, role: Role) -> list[Part]:
    documents = [document for document in _documents(file, text, role) if document.nodes]
    parts = [
        Part(file, d.name, f"{number}", dict(enumerate(d.tokens)), _mentions(file, d))
        for number, d in enumerate(documents)
    ]
    if role == "key":
        warn(
            "Mentions match only if all their words do. The CorefUD scorer matches heads and drops "
            "singletons unless told otherwise, so its default scores differ."
        )
    if not any("GRP" in d.id_fields for d in documents) and _linked_across(file, parts):
        parts = [replace(part, scope="") for part in parts]
    return without_repeats(parts)


def _documents(file: File, text: str, role: Role) -> Iterator[_Document]:
    # Files with no document ids pair up by position, whatever they are called.
    stem = file.stem if role == "corpus" else "document"
    document, count, fields = _Document(stem), 0, ["eid"]
    sentence, gap = 0, " "
    # The latest multiword token: its form, its first word's place, its last word's id, its gap.
    multiword, first, last, gap_after = "", 0, 0, " "
    for number, line in enumerate(lines_of(text), 1):
        place, line = f"line {number}", line.strip()
        if line.startswith("#"):
            for key, value in parse_comment_line(line):
                if key in ("newdoc", "newdoc id"):
                    yield document
                    count += 1
                    document = _Document(value or f"{stem} {count}")
                elif key == "global.Entity":
                    fields = (value or "").split("-")
            continue
        if not line:
            sentence, last = sentence + 1, 0
            continue
        node_id, form, misc = _node(file, place, line)
        space = "" if misc.get("SpaceAfter") == "No" else " "
        if isinstance(node_id, int):
            document.nodes.append(len(document.tokens))
            document.tokens.append(Token(form, sentence, place, gap))
            if node_id > last:
                gap = space
            elif node_id == last:
                gap = gap_after
            else:
                gap = " "
            # The words of a multiword token close up if they spell it: can + not, but not a + el.
            if node_id == last and "".join(t.word for t in document.tokens[first:]) == multiword:
                later = document.tokens[first + 1 :]
                document.tokens[first + 1 :] = [replace(token, gap="") for token in later]
        elif node_id[1] == "-":
            multiword, first, last, gap_after = form, len(document.tokens), node_id[2], space
            continue
        else:
            document.nodes.append((len(document.tokens) - 1, node_id[2]))
        brackets = _brackets(file, place, misc.get("Entity", ""), fields)
        document.marks.append((place, brackets))
        document.id_fields.update(fields if brackets else ())
    yield document


def _node(
    file: File, place: str, line: str
) -> tuple[int | tuple[int, str, int], str, dict[str, str]]:
    try:
        node = parse_line(line, ("id", "form"), _ID_PARSER)
    except (ParseException, ValueError):
        node = None
    if not node or node["id"] is None or line.count("\t") != 9:
        raise InputError(
            f"{file}, {place}: not a line of CoNLL-U. Write ten columns with tabs between them, "
            "from the number of the word to MISC."
        )
    items = (item.partition("=") for item in line.rpartition("\t")[2].split("|"))
    misc = {name: value for name, _, value in items}
    if "ClusterId" in misc:
        raise InputError(
            f"{file}, {place}: ClusterId= is the format of CorefUD 0. Use release 1.0 or later."
        )
    return node["id"], node["form"], misc


def _brackets(file: File, place: str, entity: str, fields: list[str]) -> list[Bracket]:
    """An opening bracket has the `fields`, and a closing one has the id alone, or all of them."""
    brackets = []
    at = next((at for at, name in enumerate(fields) if name in ("eid", "GRP")), None)
    for opens, body, closes in _BRACKET.findall(entity):
        values = body.split("-")
        id_at = at if opens or len(values) > 1 else 0
        if id_at is None or id_at >= len(values) or not (opens or closes):
            raise InputError(
                f"{file}, {place}: Entity={entity[:40]!r} has no bracket with an id. Write it as "
                "(e1-person or e1), and name eid or GRP among the fields in '# global.Entity'."
            )
        brackets.append((values[id_at], bool(opens), bool(closes)))
    return brackets


def _mentions(file: File, document: _Document) -> list[TokenMention]:
    """A mention with gaps comes in pieces: e1[1/2], then e1[2/2]."""
    whole: list[tuple[str, list[int], str]] = []
    waiting: dict[tuple[str, int, int], list[tuple[list[int], str]]] = defaultdict(list)
    spans = sorted(paired(file, document.marks), key=lambda span: (span[1], -span[2]))
    for name, first, last, place in spans:
        nodes, piece = list(range(first, last + 1)), _PIECE.fullmatch(name)
        if piece:
            name, index, total = piece[1], int(piece[2]), int(piece[3])
            if index > 1:
                if not waiting[name, index, total]:
                    raise _lost_piece(file, place, f"{name}[{index - 1}/{total}]")
                earlier, place = waiting[name, index, total].pop()
                nodes = sorted({*earlier, *nodes})
            if index < total:
                waiting[name, index + 1, total].append((nodes, place))
                continue
        whole.append((name, nodes, place))
    for (name, index, total), starts in waiting.items():
        if starts:
            raise _lost_piece(file, starts[0][1], f"{name}[{index}/{total}]")
    mentions = []
    for name, nodes, place in whole:
        inside = [document.nodes[at] for at in nodes]
        words = tuple(node for node in inside if isinstance(node, int))
        zeros = tuple(node for node in inside if isinstance(node, tuple))
        mentions.append(TokenMention(words, name, place, zeros))
    return mentions


def _lost_piece(file: File, place: str, piece: str) -> InputError:
    return InputError(f"{file}, {place}: a mention with a gap lacks its piece {piece}. Add it.")


def _linked_across(file: File, parts: list[Part]) -> bool:
    """By the format, an eid names one entity in the whole file. Some writers start again."""
    ids = [{m.cluster or "" for m in part.mentions} for part in parts if part.mentions]
    shared = [
        name for name, count in Counter(n for names in ids for n in names).items() if count > 1
    ]
    if not shared:
        return False
    numbers = [{re.sub(r"^\D*", "", name) for name in names} for names in ids]
    restarts = any(
        all(names == set(map(str, range(start, start + len(names)))) for names in numbers)
        for start in (0, 1)
    )
    reading = (
        "Each document numbers its ids from the start, so they were read as its own. To link "
        "documents, use ids that do not count from 0 or 1."
        if restarts
        else "They link those documents. If they should not, write GRP for eid in # global.Entity."
    )
    warn(
        f"{file.name}: {len(shared):,} entity id(s) stand in several documents. {reading}",
        sorted(shared),
    )
    return not restarts
