"""LingPy's and EDICTOR's word lists: a form a row, with its doculect, concept and cognate set."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import folded
from linmap_core.inputs import limits
from linmap_core.inputs.grids import HEADER_ROWS, Grid, Row, grids
from linmap_core.inputs.tables import column_key, read_rows
from linmap_core.tasks.cognates.read.forms import (
    Form,
    Variety,
    first_filled,
    morpheme_shares,
    pair_forms,
    whole_word_sets,
)
from linmap_core.tasks.cognates.transcription.notation import spelling
from linmap_core.tasks.cognates.word_list import WordList

# The names of each column, in groups. A later group serves only if the list has none of an earlier.
COLUMNS = {
    "doculect": ["doculect", "language taxa taxon"],
    "concept": ["concept", "concepts gloss"],
    "form": ["orthography", "form", "counterpart word value entry"],
    "ipa": ["ipa", "transcription"],
    "tokens": ["tokens", "segments tokenized_counterpart ipatokens"],
    "cogid": ["cogid"],
    "cogids": ["cogids", "partial_ids"],
    "iso": ["iso", "isocode"],
    "loan": ["loan borrowing borrowed"],
}
_IS_LOAN = dict.fromkeys(("1", "true", "yes"), True) | dict.fromkeys(
    ("", "0", "false", "no"), False
)
_Entry = dict[str, str]


def read_lingpy(
    source: Path | pd.DataFrame,
    title: str,
    languages: Sequence[str],
    loans: str,
    columns: Mapping[str, str] | None = None,
) -> WordList | None:
    """None if the table is no such list. `columns` may name others, as in `cogid=lexstatid`."""
    path = Path(title) if isinstance(source, pd.DataFrame) else source
    entries = _entries(path, _readings(source), columns or {})
    if entries is None:
        return None
    for column in ("doculect", "concept"):
        first: dict[str, str] = {}
        for entry in entries:
            entry[column] = first.setdefault(
                folded(spelling(entry[column])).rstrip("."), entry[column]
            )
    has_word_sets = any(whole_word_sets(entry["cogid"]) for entry in entries)
    if not has_word_sets and not any(whole_word_sets(entry["cogids"]) for entry in entries):
        raise InputError(
            f"{path}: this LingPy list has no cognate judgements. Add a column COGID or COGIDS, "
            "or name yours with --columns cogid=NAME."
        )
    per_concept = has_word_sets and _restarts(entries)
    if per_concept:
        warn(f"{path.name}: most COGIDs recur across concepts, so each holds within its concept.")

    def forms_of(variety: Variety) -> list[Form]:
        rows = [entry for entry in entries if entry["doculect"] == variety.id]
        column = first_filled(pd.DataFrame(rows), ["form", "ipa", "tokens"], otherwise="form")
        return [_form(entry, column, has_word_sets, per_concept) for entry in rows]

    codes = {entry["doculect"]: entry["iso"] for entry in entries}
    known = [Variety(name, name, iso) for name, iso in codes.items()]
    return pair_forms(path, title, known, languages, forms_of, loans)


def _form(entry: _Entry, spelling_column: str, has_word_sets: bool, per_concept: bool) -> Form:
    """One row of the list.

    has_word_sets: whether the list judges whole words. Otherwise it judges their morphemes.
    per_concept: whether a set's number holds only within its concept.
    """
    concept, tokens = entry["concept"], entry["tokens"]
    if has_word_sets:
        prefix = f"{concept}:" if per_concept else ""
        sets = {prefix + name: 1.0 for name in whole_word_sets(entry["cogid"])}
    else:
        sets = morpheme_shares(tokens, entry["cogids"])
    # A minus before the set's number marks a loan, as in Starling.
    borrowed = entry["cogid"].startswith("-") or _IS_LOAN[entry["loan"].lower()]
    text = entry[spelling_column]
    if spelling_column == "tokens":
        text = re.sub(r"\S*/|[+\s]", "", text).replace("_", " ")
    return Form(concept, concept, text, tokens, entry["ipa"], sets, borrowed)


def _restarts(entries: list[_Entry]) -> bool:
    """Whether sets are numbered anew for each concept, where LingPy numbers them through."""
    concepts = defaultdict(set)
    for entry in entries:
        for name in whole_word_sets(entry["cogid"]):
            concepts[name].add(entry["concept"])
    return sum(map(len, concepts.values())) >= 2 * len(concepts)


def _readings(source: Path | pd.DataFrame) -> list[Grid]:
    """The ways to read the source as rows of cells."""
    if isinstance(source, pd.DataFrame):
        rows = read_rows(source).frame
        return [lambda: zip(rows.index, rows.to_numpy().tolist(), strict=True)]
    return grids(source, quoted=False)


def _entries(path: Path, readings: list[Grid], columns: Mapping[str, str]) -> list[_Entry] | None:
    if not columns.keys() <= COLUMNS.keys():
        return None
    names = COLUMNS | {ours: [column_key(theirs)] for ours, theirs in columns.items()}
    for grid in readings:
        rows, header = _data_rows(grid()), None
        # A reading with the wrong separator may fail. If all do, the table reader says why.
        with suppress(InputError):
            header = _header(rows, names)
        if header is None:
            continue
        places = _places(path, header, names, columns)
        return [_entry(path, row, header, places) for row in rows if row[1] != header]
    return None


def _header(rows: Iterator[Row], names: Mapping[str, Sequence[str]]) -> list[str] | None:
    for _, cells in islice(rows, HEADER_ROWS):
        if _candidates(cells, ["word_a"]):
            break
        if _candidates(cells, names["doculect"]) and _candidates(cells, names["concept"]):
            return cells
    return None


def _candidates(header: Sequence[str], groups: Sequence[str]) -> list[int]:
    """The places of the columns that have a name of the first group that the header holds.

    LingPy ignores only letter case, so `cog_id` stands for `COGID` only if that is missing.
    """
    for group in groups:
        for key in (str.lower, column_key):
            wanted = {key(name) for name in group.split()}
            if found := [n for n, cell in enumerate(header) if key(cell[:200]) in wanted]:
                return found
    return []


def _places(
    path: Path, header: list[str], names: Mapping[str, Sequence[str]], columns: Mapping[str, str]
) -> dict[str, int]:
    places = {}
    for ours, groups in names.items():
        named = columns.get(ours)
        found = [header.index(named)] if named and named in header else _candidates(header, groups)
        if len(found) > 1:
            raise InputError(
                f"{path}: {ours} could be any of the columns "
                f"{', '.join(header[n] for n in found)}. Name one with --columns {ours}=NAME."
            )
        if found:
            places[ours] = found[0]
        elif named:
            raise InputError(f"{path}: there is no column {named!r}. Check --columns.")
    if not places.keys() & {"form", "ipa", "tokens"}:
        raise InputError(f"{path}: this LingPy list has no words. Add a column TOKENS or IPA.")
    return places


def _entry(path: Path, row: Row, header: list[str], places: Mapping[str, int]) -> _Entry:
    number, cells = row
    if number > limits.ROWS:
        raise InputError(f"{path}: over the limit of {limits.ROWS:,} rows. Use a part of it.")
    if any(cells[len(header) :]):
        raise InputError(
            f"{path}, row {number}: {len(cells)} cells in a list of {len(header)} columns. Mend it."
        )
    entry = dict.fromkeys(COLUMNS, "") | {k: cells[n] for k, n in places.items() if n < len(cells)}
    if not entry["doculect"] or not entry["concept"]:
        raise InputError(
            f"{path}, row {number}: the doculect or the concept is blank. Fill it in, or start the "
            "row with # if it is a comment."
        )
    if entry["loan"].lower() not in _IS_LOAN:
        raise InputError(
            f"{path}, row {number}: {header[places['loan']]} is {entry['loan'][:40]!r}. Write 1 "
            "for a loan and 0 otherwise, or leave the column out with --columns loan=."
        )
    return entry


def _data_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """Without comments, `@key: value` lines, and blocks such as `<msa …>` to `</msa>`."""
    closing = ""
    for number, raw in rows:
        cells = [cell.strip() for cell in raw]
        if not any(cells):
            continue
        if closing:
            closing = "" if cells[0].startswith(closing) else closing
        elif block := re.match(r"<(\w+)[ >]", cells[0]):
            closing = f"</{block[1]}>"
        elif not cells[0].startswith(("#", "@")):
            yield number, cells
