"""CoNLL-2012 and its kin: blocks of tokens, with coreference brackets in the last column."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise
from urllib.parse import unquote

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

BEGIN = re.compile(r"(?im)^[ \t]*#\s*begin document\b(.*)")
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_HEADER = re.compile(r"\(?(.*?)\)?;?(?: part (\d{1,9}))?", re.IGNORECASE)
# With no * in an id, a column of parses or named entities is not taken for coreference.
_BRACKET = re.compile(r"(\()?([^()|*\s]+)(\))?")
# No document has so many clusters that it would count up to such a number.
_LONG_ID = re.compile(r"[1-9]\d{5}")
_SAMPLE = 5000
_GVC_SECTIONS = {"DCT", "TITLE", "BODY"}


@dataclass(frozen=True, slots=True)
class _Row:
    """`sentence` counts the blank lines above. `open_ended` rows end in a tab."""

    place: str
    sentence: int
    cells: list[str]
    open_ended: bool


@dataclass(frozen=True)
class _Layout:
    """Which column holds what. `division` is the part or the sentence."""

    word: int | None = None
    document: int | None = None
    division: int | None = None
    topic: int | None = None


def read_conll(file: File, text: str, role: Role) -> list[Part]:
    blocks = dict(_blocks(file, text))
    sample = list(islice((row for rows in blocks.values() for row in rows), _SAMPLE))
    if sample and all(len(row.cells) > 2 and row.cells[2] in _GVC_SECTIONS for row in sample):
        return _gvc(file, blocks, role)
    layout = _layout(file, sample)
    parts = [part for name, rows in blocks.items() for part in _parts(file, name, rows, layout)]
    return _linked_across_blocks(file, parts)


def _linked_across_blocks(file: File, parts: list[Part]) -> list[Part]:
    """A cluster id holds within its block, unless most of the ids that recur are long numbers."""
    named = {(m.cluster or "", part.scope) for part in parts for m in part.mentions}
    recurring = sorted(name for name, count in Counter(n for n, _ in named).items() if count > 1)
    long = [name for name in recurring if _LONG_ID.search(name)]
    if 2 * len(long) > len(recurring):
        warn(
            f"{file.name}: {len(long):,} long cluster id(s) stand in several #begin document "
            "blocks, so its ids were read as holding across documents. The reference scorer "
            "would keep the blocks apart.",
            long,
        )
        return [replace(part, scope="") for part in parts]
    if lettered := [name for name in recurring if not name.isdecimal()]:
        warn(
            f"{file.name}: {len(lettered):,} cluster id(s) stand in several #begin document "
            "blocks, and count as another cluster in each. If they hold across documents, put all "
            "documents in one block.",
            lettered,
        )
    return parts


def _blocks(file: File, text: str) -> Iterator[tuple[str, list[_Row]]]:
    lines = lines_of(text)
    head = [line.strip() for line in lines[:_SAMPLE] if line.strip()[:1] not in ("", "#")]
    # Between tabs, a word may be empty or hold a space.
    with_tabs = [line for line in head if line.count("\t") + 1 >= len(line.split())]
    tabbed = len(with_tabs) > len(head) / 2
    rows: list[_Row] | None = None
    name, names, sentence = "", set(), 0
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line:
            sentence += 1
        elif begin := BEGIN.match(line):
            name = " ".join(begin[1].split())
            if rows is not None or name in names:
                cause = "its name is taken" if rows is None else "the last has no #end document"
                raise InputError(f"{file}, line {number}: a document begins, but {cause}. Mend it.")
            rows = []
            names.add(name)
        elif rows is not None and _END.match(line):
            yield name, rows
            rows = None
        elif line[0] == "#" and (
            rows is None or line[1:2] == " " or _brackets(line.split()[-1]) is None
        ):
            continue
        elif rows is not None:
            cells = re.split(r" *\t *" if tabbed and "\t" in line else r"[ \t]+", line)
            rows.append(_Row(f"line {number}", sentence, cells, raw.endswith("\t")))
        else:
            raise InputError(
                f"{file}, line {number}: not inside a CoNLL document. Put '#begin document (name)' "
                "before it and '#end document' after."
            )
    if rows is not None or not names:
        raise InputError(f"{file}: there is no final '#end document'. Is the file cut short?")


def _layout(file: File, rows: list[_Row]) -> _Layout:
    """The word follows the column that counts tokens, and the document and its division lead it."""
    width = max((len(row.cells) for row in rows), default=0)
    steps = [(a.cells, b.cells) for a, b in pairwise(rows) if a.sentence == b.sentence]

    def rises(at: int) -> int:
        """How often the column's number goes up by 1 from a token to the next."""
        cells = [(a[at], b[at]) for a, b in steps if at < min(len(a), len(b))]
        return sum(1 for a, b in cells if a.isdecimal() and str(int(a[:18]) + 1) == b.lstrip("0"))

    counter = max((at for at in (2, 4, 3, 1, 0) if at < width - 2), key=rises, default=None)
    if counter is not None and rises(counter) >= len(steps) / 2:
        if counter == 0:
            return _Layout(word=1)
        if counter == 1:
            return _Layout(word=2, document=0)
        topic = 0 if counter > 2 else None
        return _Layout(word=counter + 1, document=counter - 2, division=counter - 1, topic=topic)
    first_column_changes = [a for a, b in steps if a[0] != b[0]]
    if width > 1 and len(first_column_changes) > len(steps) / 2:
        layout = _Layout(word=0)
    elif width > 4:
        layout = _Layout(word=3, document=0, division=1)
    elif width > 2:
        layout = _Layout(word=width - 2, document=0)
    else:
        return _Layout()
    warn(
        f"{file.name}: no column counts the tokens, so column {(layout.word or 0) + 1} was taken "
        "for the words. CoNLL-2012 has document, part, word number, word and, last, coreference."
    )
    return layout


def _parts(file: File, block: str, rows: list[_Row], layout: _Layout) -> list[Part]:
    name, number = _header(block)
    marks = {row.place: _last_cell(file, row, layout) for row in rows}

    def cell(row: _Row, at: int | None) -> str:
        return "" if at is None else row.cells[at]

    def division(row: _Row) -> tuple[str, str]:
        return cell(row, layout.document), cell(row, layout.division)

    # A part holds several sentences, or a whole document. Anything else numbers the sentences.
    steps = [(division(a), division(b), a.sentence != b.sentence) for a, b in pairwise(rows)]
    changes_in_a_document = any(a[0] == b[0] and a != b for a, b, _ in steps)
    spans_sentences = any(a == b and is_new_sentence for a, b, is_new_sentence in steps)
    by_sentence = changes_in_a_document and not spans_sentences

    def document(row: _Row) -> str:
        doc_id, part = division(row) if layout.document is not None else (name, str(number))
        return unquote(doc_id) + (f" part {part}" if part.strip("0-_") and not by_sentence else "")

    parts, brackets = [], []
    for doc_id, run in groupby(rows, document):
        lines = list(run)
        tokens = [Token(cell(r, layout.word), (r.sentence, division(r)), r.place) for r in lines]
        part = Part(file, doc_id, block or " ", dict(enumerate(tokens)))
        parts.append(replace(part, topic=cell(lines[0], layout.topic)))
        brackets.append([marks[row.place] for row in lines])
    if len(parts) == 1:
        parts = [replace(parts[0], alias=f"{name}_{number}")]
    return _marked(parts, brackets)


def _gvc(file: File, blocks: dict[str, list[_Row]], role: Role) -> list[Part]:
    """The Gun Violence Corpus: token id, word, section, coreference. A block is one article."""
    parts, brackets = [], []
    for block, rows in blocks.items():
        tokens = []
        for row in rows:
            token_id, word, section = [*row.cells, "", ""][:3]
            word = "" if section == "DCT" or word == "NEWLINE" else word
            tokens.append(Token(word, token_id.rpartition(".")[0], row.place))
        parts.append(Part(file, _header(block)[0], "", dict(enumerate(tokens))))
        brackets.append([_checked(file, row, "".join(row.cells[3:4])) for row in rows])
    parts = _marked(parts, brackets)
    note = f"{file.name}: read as the Gun Violence Corpus, whose cluster ids hold across documents."
    unlinked = sum(1 for part in parts for m in part.mentions if m.cluster == "0")
    if unlinked and role != "response":
        fate = "Each counts as a singleton" if role == "corpus" else "They count as one cluster"
        note += f" Its id 0 gathers {unlinked:,} mention(s) of no one event. {fate}."
    warn(note)
    if role == "corpus":
        for part in parts:
            part.mentions[:] = [
                replace(m, cluster=None) if m.cluster == "0" else m for m in part.mentions
            ]
    return parts


def _header(block: str) -> tuple[str, int]:
    """The name and the part in "(name); part 000"."""
    match = _HEADER.fullmatch(block)
    assert match
    return match[1], int(match[2] or 0)


def _marked(parts: list[Part], brackets: list[list[list[Bracket]]]) -> list[Part]:
    """As in the reference scorer, a repeated span stays in the cluster that is named first."""
    names = dict.fromkeys(name for part in brackets for token in part for name, *_ in token)
    rank = {name: at for at, name in enumerate(names)}
    for part, marks in zip(parts, brackets, strict=True):
        spans = paired(part.file, zip((t.place for t in part.tokens.values()), marks, strict=True))
        for name, first, last, place in sorted(spans, key=lambda span: rank[span[0]]):
            part.mentions.append(TokenMention(tuple(range(first, last + 1)), name, place))
    return without_repeats(parts)


def _last_cell(file: File, row: _Row, layout: _Layout) -> list[Bracket]:
    needed = 1 if layout.word is None else layout.word + 2
    cells = [*row.cells, ""] if row.open_ended else row.cells
    if len(cells) < needed:
        raise InputError(
            f"{file}, {row.place}: {len(row.cells)} columns, but the other lines have their word "
            f"in column {needed - 1} and coreference after it. Fill in the line."
        )
    return _checked(file, row, row.cells[-1] if len(row.cells) >= needed else "")


def _checked(file: File, row: _Row, cell: str) -> list[Bracket]:
    if (brackets := _brackets(cell)) is None:
        raise InputError(
            f"{file}, {row.place}: the last column is {cell[:40]!r}. Write brackets such as (3), "
            "(3 or 3), or - for none."
        )
    return brackets


def _brackets(cell: str) -> list[Bracket] | None:
    """In the reference scorer's order: one-word mentions, those that open, those that close."""
    if cell in ("", "-", "_", "*"):
        return []
    found = [(name, bool(opens), bool(closes)) for opens, name, closes in _BRACKET.findall(cell)]
    if _BRACKET.sub("", cell).strip("| ") or not all(any(bracket[1:]) for bracket in found):
        return None
    return sorted(found, key=lambda bracket: (not bracket[1], not bracket[2]))
