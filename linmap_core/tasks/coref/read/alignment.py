"""A key and a response, side by side: their documents paired, and their tokens checked."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded
from linmap_core.inputs.text import as_file, read_text
from linmap_core.tasks.coref.read.formats import reader_of
from linmap_core.tasks.coref.read.parts import Part, Role, Token, joined

Clusters = list[set[Hashable]]
# A document's name, which of those so named it is, and the section.
_Address = tuple[str, int, str]


def read_pairs(key: Path, response: Path) -> list[tuple[Clusters, Clusters]]:
    """The gold and the predicted clusters of each scope in which the key's cluster ids hold."""
    sides = read_parts(key, "key"), read_parts(response, "response")
    if not any(part.mentions for part in sides[0]):
        raise InputError(f"{key}: marks no mentions. Give the file with the gold clusters first.")
    gold, predicted = map(_addressed, _by_position(*sides))
    if predicted and not gold.keys() & predicted.keys():
        raise InputError(
            f"{response}: has none of the key's documents, such as {sides[0][0].document!r}. Give "
            "the documents the same names and tokens in both files."
        )
    scope_of = {address[:2]: part.scope for address, part in gold.items()}
    if unmatched := scope_of.keys() ^ {address[:2] for address in predicted}:
        warn(
            f"{len(unmatched):,} documents are in only one file. Those of the key count as missed, "
            "and those of the response are not scored.",
            sorted(name for name, _ in unmatched),
        )
    predicted = {address: part for address, part in predicted.items() if address[:2] in scope_of}
    _check_tokens(gold, predicted)
    _check_some_match(gold, predicted)
    if _spans_scopes(gold, predicted):
        warn(
            "The key's clusters span documents, but the response's ids hold within a document or "
            "block, so it links nothing across them. If it should, put its documents in one block."
        )
    clusters: dict[str, list[dict[Hashable, set[Hashable]]]] = {
        scope: [defaultdict(set), defaultdict(set)] for scope in scope_of.values()
    }
    for side, parts in enumerate((gold, predicted)):
        for address, part in parts.items():
            members = clusters[scope_of[address[:2]]][side]
            for mention in part.mentions:
                span = address, mention.tokens, mention.zeros
                members[(part.scope, mention.cluster) if mention.cluster else span].add(span)
    return [(list(ours.values()), list(theirs.values())) for ours, theirs in clusters.values()]


def read_parts(path: Path, role: Role) -> list[Part]:
    file = as_file(path)
    text = read_text(file)
    if reader := reader_of(file, text):
        return reader(file, text, role)
    raise InputError(
        f"{file}: not CoNLL with '#begin document' lines, CoNLL-U, or JSON with the clusters or "
        "the token numbers of mentions. Save it as one of these."
    )


def _name(part: Part) -> str:
    """JSON calls the first part of an OntoNotes document name_0."""
    return (part.alias or part.document).removesuffix("_0")


def _addressed(parts: list[Part]) -> dict[_Address, Part]:
    seen: Counter[tuple[str, str]] = Counter()
    addressed = {}
    for part in parts:
        addressed[_name(part), seen[_name(part), part.section], part.section] = part
        seen[_name(part), part.section] += 1
    return addressed


def _by_position(gold: list[Part], predicted: list[Part]) -> tuple[list[Part], list[Part]]:
    """A CoNLL block whose documents go by other names in the other file counts as one document."""
    sides: list[dict[str, list[Part]]] = [defaultdict(list), defaultdict(list)]
    for side, parts in zip(sides, (gold, predicted), strict=True):
        for part in parts:
            side[part.scope].append(part)
    for scope in filter(None, sides[0].keys() & sides[1].keys()):
        ours, theirs = (side[scope] for side in sides)
        if len(ours) + len(theirs) > 2 and set(map(_name, ours)).isdisjoint(map(_name, theirs)):
            for side in sides:
                side[scope] = [replace(joined(side[scope]), alias=scope)]
    gold, predicted = ([part for parts in side.values() for part in parts] for side in sides)
    return gold, predicted


def _check_tokens(gold: dict[_Address, Part], predicted: dict[_Address, Part]) -> None:
    """A mention is known by its tokens' numbers, so one token more shifts every later mention."""
    worded = all(_has_words(parts) for parts in (gold, predicted))
    respelt: list[str] = []
    for address, ours in gold.items():
        if not (theirs := predicted.get(address)):
            continue
        unlike = _unlike_tokens(ours, theirs) if worded else []
        problem = ""
        if ours.whole and theirs.whole and len(ours.tokens) != len(theirs.tokens):
            problem = (
                f"It has {len(theirs.tokens):,} tokens in {ours.document!r}, and the key has "
                f"{len(ours.tokens):,}."
            )
        elif any(set(m.tokens) <= set(unlike) for m in ours.mentions if m.tokens):
            problem = f"A mention in {ours.document!r} stands on other words in the two files."
        if problem:
            where = _difference(ours.tokens[unlike[0]], theirs.tokens[unlike[0]]) if unlike else ""
            raise InputError(
                f"{theirs.file}: is not tokenised as the key is, so their mentions cannot be "
                f"matched. {problem} {where}Write the response with the tokens of the key."
            )
        respelt += [theirs.tokens[at].word for at in unlike]
    if respelt:
        warn(
            f"{len(respelt):,} token(s) are another word in the response than in the key. No "
            "mention has moved, so the scores stand.",
            respelt,
        )
    if strays := [part for at, part in predicted.items() if part.whole and at not in gold]:
        warn(
            f"{len(strays):,} context(s) of the response have other words than any in their "
            "document in the key. Their mentions count as wrong.",
            dict.fromkeys(part.document for part in strays),
        )


def _unlike_tokens(ours: Part, theirs: Part) -> list[int]:
    """The numbers of the tokens that are one word in the key and another in the response."""
    words = (
        (at, t.word, theirs.tokens[at].word) for at, t in ours.tokens.items() if at in theirs.tokens
    )
    return [at for at, a, b in words if a and b and a != b and folded(a) != folded(b)]


def _check_some_match(gold: dict[_Address, Part], predicted: dict[_Address, Part]) -> None:
    """Where a file has no words to compare, a shift shows only in that nothing matches."""
    key, response = (
        {(address, m.tokens, m.zeros) for address, part in parts.items() for m in part.mentions}
        for parts in (gold, predicted)
    )
    if response and key.isdisjoint(response):
        raise InputError(
            f"{next(iter(predicted.values())).file}: none of its {len(response):,} mentions stands "
            "on the tokens of a mention in the key. Check that both files have the same tokens, "
            "count them from 0, and end a span in the same way."
        )


def _spans_scopes(gold: dict[_Address, Part], predicted: dict[_Address, Part]) -> bool:
    """Whether a gold cluster has mentions in parts between which the response cannot link."""
    scopes = defaultdict(set)
    for address in gold.keys() & predicted.keys():
        for mention in gold[address].mentions:
            if mention.cluster:
                scopes[gold[address].scope, mention.cluster].add(predicted[address].scope)
    return any(len(found) > 1 for found in scopes.values())


def _has_words(parts: dict[_Address, Part]) -> bool:
    """A file with its text left out has one filler for every word."""
    return len({token.word for part in parts.values() for token in part.tokens.values()}) > 1


def _difference(ours: Token, theirs: Token) -> str:
    return (
        f"They first differ at {ours.word[:40]!r} ({ours.place} of the key) and "
        f"{theirs.word[:40]!r} ({theirs.place} of the response). "
    )
