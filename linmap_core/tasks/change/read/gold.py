"""Lists of target words, and gold change scores."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.inputs.tables import Table, column_key, read_rows
from linmap_core.inputs.text import File, as_file
from linmap_core.tasks.change.periods import PeriodPair, pairs_of
from linmap_core.tasks.change.words import plain

_HEADERS = ("words", "lemma", "lemmas", "targets", "targetword", "targetwords")
# These head a column only beside other headers: either may well be the first word of a list.
_DOUBTFUL_HEADERS = ("word", "target")
# The score columns of DWUG, NorDiaChange and LSCDiscovery, the preferred first.
_PUBLISHED = ("changegraded", "compare", "changebinary")
_NO_SCORE = ("", "na", "nan", "n/a", "null", "none", "-")
_NUMBER = re.compile(r"[+−-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?")
_BETWEEN = r"\s*(?:\W{1,2}|_|vs\.?|to)\s*"


@dataclass(frozen=True, eq=False)
class GoldFile:
    """`scores` are as written: a row a word, a column a period pair, and NaN for a blank.

    `measures` says what a high score means: "change" or "similarity".
    """

    scores: pd.DataFrame
    measures: str


def read_targets(path: str | File) -> list[str]:
    """A word a line, or the words of a table, as they are written."""
    table, words, _ = _open(path)
    return [word for word in table.strings(words, blank=True) if plain(word)]


def read_gold(
    path: str | File, periods: Sequence[str], measures: str | None = None, column: str | None = None
) -> GoldFile:
    """`column` names the scores. Without `measures`, the file must say what they mean."""
    file = as_file(path)
    table, words, header = _open(file)
    if not header:
        raise InputError(f"{file}: has one column. Give a word, then a score for each period pair.")
    if not len(table):
        raise InputError(f"{file}: there are no rows under the header. Add some.")
    named = {column_key(cell): place for place, cell in header.items()}
    grouping = named.pop("grouping", None)
    if chosen := _score_column(table, named, header, column):
        warn(f"The gold scores of {file.name} are those in its column {header[chosen]}.")
    places = [chosen] if chosen else [place for place in header if place != grouping]
    if grouping and len(places) == 1:
        groups = _by_grouping(table, grouping, periods, file.name)
        columns = {str(pair): _scores(rows, words, places[0]) for pair, rows in groups.items()}
    else:
        pairs = _column_pairs(file, [header[place] for place in places], periods)
        columns = {
            str(pair): _scores(table, words, place)
            for place, pair in zip(places, pairs, strict=True)
            if pair
        }
    scores = pd.concat(columns, axis=1).rename_axis("word")
    if blank := int(scores.isna().to_numpy().sum()):
        warn(f"{blank:,} of the {scores.size:,} scores in {file.name} are blank, and are left out.")
    remarks = table.strings(named["note"], blank=True) if "note" in named else []
    if doubts := remarks.count("questionable"):
        warn(f"{file.name} marks {doubts:,} words as questionable. They are scored like the rest.")
    return GoldFile(scores, _measures(file, header[chosen] if chosen else "", scores, measures))


def _open(path: str | File) -> tuple[Table, str, dict[str, str]]:
    """The rows, the column of words, and each other column's header, blank if there is none."""
    table = read_rows(path)
    frame = table.frame
    first = {place: cell.strip() for place, cell in frame.iloc[0].items()}
    names = _HEADERS if any(map(_is_score, first.values())) else _HEADERS + _DOUBTFUL_HEADERS
    headed = [place for place, cell in first.items() if column_key(cell) in names]
    words = headed[0] if headed else min(first, key=lambda c: sum(map(_is_score, frame[c])))
    cell = first.pop(words)
    if first:
        has_header = bool(headed) or not any(map(_is_score, first.values()))
    else:
        has_header = column_key(cell) in _HEADERS and len(frame) > 1
    header = {str(place): cell if has_header else "" for place, cell in first.items()}
    return Table(table.name, frame.iloc[1:] if has_header else frame), str(words), header


def _is_score(cell: str) -> bool:
    return cell.strip().lower() in _NO_SCORE or bool(_NUMBER.fullmatch(cell.strip()))


def _given(table: Table, column: str) -> np.ndarray:
    return np.array([cell.lower() not in _NO_SCORE for cell in table.strings(column, blank=True)])


def _score_column(
    table: Table, named: Mapping[str, str], header: Mapping[str, str], asked: str | None
) -> str | None:
    if not asked:
        held = (named[key] for key in _PUBLISHED if key in named)
        return next((place for place in held if _given(table, place).any()), None)
    if column_key(asked) not in named:
        found = ", ".join(repr(cell[:30]) for cell in header.values() if cell) or "no names"
        raise InputError(f"{table.name}: there is no column {asked!r}. The header has {found}.")
    return named[column_key(asked)]


def _scores(table: Table, words: str, column: str) -> pd.Series:
    index = pd.Index([plain(word) for word in table.strings(words)])
    if index.has_duplicates:
        place = int(index.duplicated().argmax())
        raise table.error(table.frame.index[place], f"{index[place]!r} is there twice. Keep one.")
    given = _given(table, column)
    scores = np.full(len(given), np.nan)
    scores[given] = Table(table.name, table.frame[given]).numbers(column)
    return pd.Series(scores, index)


def _measures(file: File, name: str, scores: pd.DataFrame, given: str | None) -> str:
    """What the file says that a high score means, which the user may not contradict."""
    values = scores.to_numpy()[scores.notna().to_numpy()]
    # DURel's judges rate a pair of usages from 1, unrelated, to 4, identical.
    is_relatedness = ((values >= 1) & (values <= 4)).all()
    key, known = column_key(name), None
    is_truth = PurePath(str(file)).parent.name == "truth" and file.stem in ("graded", "binary")
    if is_truth or key.startswith(("changegraded", "changebinary")):
        known = "change"
    elif key == "compare" and is_relatedness:
        known = "similarity"
    elif key == "compare" and (values <= 0).all():
        known = "change"
    if known and given and given != known:
        raise InputError(
            f"{file}: a high score in {name or 'this file'} means {known}, not {given}. Leave "
            "--gold-measures out, or name another column, as in --columns gold=COMPARE."
        )
    measures = known or given
    if measures is None:
        raise InputError(
            "Say what the gold scores measure: --gold-measures change if a high score means a "
            "changed word, or --gold-measures similarity if it means a stable one."
        )
    if not given:
        warn(f"A high score in {file.name} was taken to mean {measures}.")
    if set(values) == {0, 1}:
        warn(
            f"The scores in {file.name} are binary. Spearman's ρ against them is not comparable "
            "with a published accuracy or F1, nor with ρ against graded scores."
        )
    elif measures == "change" and is_relatedness and (values % 1).any():
        warn(
            f"The scores in {file.name} lie between 1 and 4, as judgements of relatedness do. If "
            "they are such, as RuShiftEval's are, give --gold-measures similarity."
        )
    return measures


def _by_grouping(
    table: Table, column: str, periods: Sequence[str], name: str
) -> dict[PeriodPair, Table]:
    """The rows of each pair, in a table that names a pair in every row, such as 1_2."""
    cells = pd.Series(table.strings(column))
    groupings = list(dict.fromkeys(cells))
    pairs = {g: pair for g in groupings if (pair := _named_pair(g, pairs_of(periods)))}
    parts = {part for grouping in groupings for part in grouping.split("_")}
    if not pairs and parts.isdisjoint(periods) and len(parts) == len(periods):
        # The file has names of its own for just as many periods: they follow in the same order.
        theirs = sorted(parts, key=lambda part: (len(part), part))
        ours = dict(zip(pairs_of(theirs), pairs_of(periods), strict=True))
        if len(periods) == 2 or all(map(str.isdigit, parts)):
            pairs = {g: ours[pair] for g in groupings if (pair := _named_pair(g, list(ours)))}
            warn(f"The periods {', '.join(theirs)} of {name} were taken for {', '.join(periods)}.")
    if not pairs:
        raise InputError(
            f"{table.name}: its groupings, such as {groupings[0]!r}, name no pair of the periods "
            f"{', '.join(periods)}. Name the periods as it does, or keep only their rows."
        )
    found = cells.map({grouping: str(pair) for grouping, pair in pairs.items()})
    if left := int(found.isna().sum()):
        warn(f"{left:,} of the {len(table):,} rows of {name} are for other periods, and left out.")
    return {
        pair: Table(table.name, table.frame[(found == str(pair)).to_numpy()])
        for pair in pairs.values()
    }


def _column_pairs(
    file: File, header: list[str], periods: Sequence[str]
) -> Sequence[PeriodPair | None]:
    """The pair of each column: by its header where headers name periods, else by position."""
    pairs = pairs_of(periods)
    named = [_named_pair(cell, pairs) for cell in header]
    found = [pair for pair in named if pair]
    if found and len(set(found)) == len(found):
        if left := len(named) - len(found):
            warn(f"{left:,} columns of {file.name} name no pair of the periods, and are left out.")
        return named
    if found or len(header) != len(pairs):
        raise InputError(
            f"{file}: has {len(header)} score columns, and the period pairs are "
            f"{'; '.join(map(str, pairs[:6]))}{'; …' if pairs[6:] else ''}. Give a column for "
            "each in that order, or a header that names each column's pair once, or choose one "
            "with --columns gold=NAME."
        )
    return pairs


def _named_pair(cell: str, pairs: Sequence[PeriodPair]) -> PeriodPair | None:
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            if re.fullmatch(re.escape(one) + _BETWEEN + re.escape(other), cell, re.IGNORECASE):
                return pair
    return None
