"""What CLDF's and LingPy's lists share: many languages' forms, by meaning and cognate set."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import pandas as pd

from linmap_core.context import warn, within
from linmap_core.errors import InputError
from linmap_core.tasks.cognates.read.words import read_words
from linmap_core.tasks.cognates.transcription.doubts import looks_like_ipa
from linmap_core.tasks.cognates.transcription.languages import AS_TYPED, mapping_for, shortest_code
from linmap_core.tasks.cognates.transcription.notation import BOUNDARIES, is_segmented, segment_ipa
from linmap_core.tasks.cognates.word_list import (
    COGNATE,
    MAX_PAIRS,
    SYNONYM,
    CognatePair,
    Language,
    Reflexes,
    Word,
    WordList,
)

_NO_SET = re.compile(r"0|\?+|n/?a|nan|none|null|inf|#.*", re.IGNORECASE)
_SHORTEST_VARIANT = 3
_KEYS = ("id", "name", "glottocode", "iso")
_LOAN_FATES = {
    "negative": "count as synonyms",
    "drop": "are left out",
    "cognate": "count as cognates",
}


@dataclass(frozen=True)
class Variety:
    id: str
    name: str = ""
    iso: str = ""
    glottocode: str = ""
    historical: bool = False
    clade: str = ""


@dataclass(frozen=True)
class Form:
    """A row of a list. `sets` gives the share of the word's sounds that each cognate set covers."""

    meaning: str
    gloss: str
    text: str
    segments: str
    ipa: str
    sets: Mapping[str, float]
    borrowed: bool


Entries = list[tuple[Form, Word]]


def is_filled(cells: Sequence[str]) -> bool:
    """Whether over four in five cells hold something."""
    return len([cell for cell in cells if cell]) > 0.8 * len(cells)


def first_filled(rows: pd.DataFrame, columns: Sequence[str], otherwise: str) -> str:
    """The name of the first of these columns that `is_filled`."""
    return next((name for name in columns if is_filled(rows[name].tolist())), otherwise)


def set_names(cell: str) -> list[str]:
    """The cognate sets in a cell, without a loan's minus. "" stands for 0, NA and the like."""
    names = re.findall(r"[^\s,;]+", unicodedata.normalize("NFKC", cell))
    names = [name.lstrip("-").removesuffix(".0") for name in names]
    return ["" if _NO_SET.fullmatch(name) else name for name in names]


def whole_word_sets(cell: str) -> list[str]:
    """The sets of a whole word: a list of numbers, or else one label, which may hold spaces."""
    names = [name for name in set_names(cell) if name]
    if len(names) < 2 or all(name.rstrip("?").isdecimal() for name in names):
        return names
    return [cell.strip().lstrip("-")]


def morphemes(segments: str) -> list[list[int]]:
    """The places, from 0, of each morpheme's segments."""
    found: list[list[int]] = [[]]
    for place, token in enumerate(segments.split()):
        if token.rpartition("/")[2] in BOUNDARIES:
            found.append([])
        else:
            found[-1].append(place)
    return [places for places in found if places]


def shares(segments: str, places: Mapping[str, Sequence[int]]) -> dict[str, float]:
    """For each cognate set, the share of the word's sounds that lies at its `places`."""
    sounds = {n for n, token in enumerate(segments.split()) if segment_ipa(token)}
    return {name: len(sounds & set(at)) / max(1, len(sounds)) for name, at in places.items()}


def morpheme_shares(segments: str, cell: str) -> dict[str, float]:
    """Each set's share of the word, from a cell that names a set for each morpheme.

    If the segments do not mark that many morphemes, all morphemes count as equally long.
    """
    parts, sets = morphemes(segments), set_names(cell)
    if len(parts) != len(sets):
        found = {name: count / len(sets) for name, count in Counter(sets).items()}
    else:
        places: dict[str, list[int]] = defaultdict(list)
        for name, part in zip(sets, parts, strict=True):
            places[name] += part
        found = shares(segments, places)
    return {name: share for name, share in found.items() if name}


def pair_forms(
    path: Path,
    title: str,
    known: Sequence[Variety],
    languages: Sequence[str],
    forms_of: Callable[[Variety], list[Form]],
    loans: str,
    *,
    spelt: bool = False,
    loan_sets: frozenset[str] = frozenset(),
) -> WordList:
    """All pairs of one meaning. Those that share a cognate set and are no loans are cognates.

    `spelt` says that the texts are ordinary spelling, which rules then transcribe.
    """
    chosen = [_choose(known, wanted, path) for wanted in languages]
    if chosen[0] == chosen[1]:
        twice = chosen[0].name or chosen[0].id
        raise InputError(f"--languages names {twice} twice. Give two languages.")
    (first, ours), (second, theirs) = (_side(v, forms_of(v), spelt, path) for v in chosen)
    by_meaning, by_set = defaultdict(list), defaultdict(list)
    for form, word in theirs:
        by_meaning[form.meaning].append((form, word))
        for name in form.sets:
            by_set[name].append((form, word))
    listed = sum(len(by_meaning[form.meaning]) for form, _ in ours)
    if not 0 < listed <= MAX_PAIRS:
        raise InputError(
            f"{path}: {first.name} and {second.name} have {listed:,} pairs of one meaning. "
            f"Choose languages with 1 to {MAX_PAIRS:,}."
        )
    pairs, counts = _labelled_pairs(ours, by_meaning, loans, loan_sets)
    counts = {"listed_pairs": listed} | counts
    related = frozenset(
        (word_a.text, word_b.text)
        for a, word_a in ours
        for name in a.sets
        for b, word_b in by_set[name]
        if _shared(a, b)
    )
    others = []
    for variety in _same_clade(known, chosen):
        # What is doubtful in a relative changes no pair, and an unreadable one is passed over.
        with within(notes=[]), suppress(InputError):
            others.append(_side(variety, forms_of(variety), False, path)[1])
    if relatives := _reflexes([ours, theirs], others, loan_sets):
        counts["relatives"] = len(others)
    return WordList(title, (first, second), pairs, related, counts, relatives=relatives)


def _labelled_pairs(
    ours: Entries, by_meaning: Mapping[str, Entries], loans: str, loan_sets: frozenset[str]
) -> tuple[tuple[CognatePair, ...], dict[str, int]]:
    """Each word with the other language's words of its meaning, and the counts to report."""
    pairs, sharing, borrowed = [], 0, 0
    partial: Counter[str] = Counter()
    for a, word_a in ours:
        for b, word_b in by_meaning[a.meaning]:
            shared = _shared(a, b)
            if a.sets.keys() & b.sets.keys() and a.sets.keys() != b.sets.keys():
                partial[COGNATE if shared else SYNONYM] += 1
            is_loan = bool(shared) and (a.borrowed or b.borrowed or loan_sets.issuperset(shared))
            if shared:
                sharing += 1
            if is_loan:
                borrowed += 1
            if not (is_loan and loans == "drop"):
                kind = COGNATE if shared and (not is_loan or loans == "cognate") else SYNONYM
                groups = (f"meaning {a.meaning}", *(f"set {name}" for name in shared))
                pairs.append(CognatePair(word_a, word_b, kind, groups))
    if partial:
        warn(
            f"{partial.total():,} pair(s) are partial cognates, which share only some of their "
            f"cognate sets. In {partial[COGNATE]:,}, the shared morphemes hold over half of "
            f"either word's sounds, and they count as cognates. The other {partial[SYNONYM]:,} "
            "are synonyms."
        )
    if borrowed:
        warn(
            f"Of the {sharing:,} pairs that share a cognate set, {borrowed:,} are loans and "
            f"{_LOAN_FATES[loans]}."
        )
    return tuple(pairs), {"listed_cognates": sharing, "loans": borrowed}


def _same_clade(known: Sequence[Variety], chosen: Sequence[Variety]) -> list[Variety]:
    """The other living languages of the smallest clade that holds both, as in `Germanic;West`."""
    levels = zip(*(variety.clade.split(";") for variety in chosen), strict=False)
    clade = [name for name, _ in takewhile(lambda names: names[0] == names[1], levels)]
    others = [v for v in known if v not in chosen and not v.historical]
    return [v for v in others if any(clade) and v.clade.split(";")[: len(clade)] == clade]


def _reflexes(
    ours: Sequence[Entries], others: Sequence[Entries], loan_sets: frozenset[str]
) -> tuple[Reflexes, ...]:
    """The cognate sets that have words in two languages or more, one of them among `others`."""
    kin: dict[tuple[str, str], set[str]] = defaultdict(set)
    for form, word in (entry for entries in ours for entry in entries):
        for key in (("meaning", form.meaning), *(("set", name) for name in form.sets)):
            kin[key].add(word.text)
    # For each meaning and cognate set, one word from each language, by the language's number.
    found: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for language, entries in enumerate([*ours, *others]):
        for form, word in entries:
            for name, share in form.sets.items():
                if share > 0.5 and not form.borrowed and name not in loan_sets:
                    found[form.meaning, name].setdefault(language, "".join(word.sounds))
    reflexes = []
    for (meaning, name), ipa in found.items():
        in_ours = len([language for language in ipa if language < len(ours)])
        if len(ipa) > max(in_ours, 1):
            given_away = frozenset(kin["meaning", meaning] | kin["set", name])
            reflexes.append(Reflexes(tuple(ipa.values()), in_ours, given_away))
    return tuple(reflexes)


def _shared(a: Form, b: Form) -> list[str]:
    """The sets that make two forms cognate: none, unless they hold over half of one of them."""
    common = sorted(a.sets.keys() & b.sets.keys())
    if max(sum(form.sets[name] for name in common) for form in (a, b)) <= 0.5 + 1e-9:
        return []
    # Only the largest is named, since a common affix would join every word into one family.
    sizes = {name: a.sets[name] + b.sets[name] for name in common}
    return [name for name in common if sizes[name] == max(sizes.values())]


def _choose(known: Sequence[Variety], wanted: str, path: Path) -> Variety:
    """The language with this id, name, Glottocode or ISO code.

    Where several varieties share a code, living ones come first, and then the standard one.
    """
    key, code = wanted.casefold(), shortest_code(wanted)
    matches = [[v for v in known if getattr(v, field).casefold() == key] for field in _KEYS]
    matches.append([v for v in known if shortest_code(v.iso or _language_name(v)) == code])
    for found in matches:
        found = [v for v in found if not v.historical] or found
        found = [v for v in found if re.search(r"^[^:]*$|\bSt(?:andar)?d\b", v.name)] or found
        if len(found) == 1:
            return found[0]
        if found:
            options = "; ".join(f"{v.id} ({v.name})" for v in found)
            raise InputError(f"{path}: {wanted!r} fits several languages. Give an id: {options}.")
    options = ", ".join(sorted({v.iso or v.id for v in known}))
    raise InputError(f"{path}: has no language {wanted!r}. Give --languages two of: {options}.")


def _language_name(variety: Variety) -> str:
    return variety.name or variety.id


def _side(variety: Variety, forms: list[Form], spelt: bool, path: Path) -> tuple[Language, Entries]:
    """One language, and those of its forms that have a cognate set and can be transcribed."""
    name = _language_name(variety)
    if not forms:
        raise InputError(f"{path}: {name} has no forms. Choose another language.")
    segments, ipa = [form.segments for form in forms], [_first_variant(f.ipa) for f in forms]
    texts = [_first_variant(form.text) for form in forms]
    # A segmented form is most often a transcription itself, which no spelling rule fits.
    given = next(filter(is_filled, (segments, ipa)), None)
    mapping = mapping_for(variety.iso or name, texts) if spelt or not given else None
    if not mapping and not given:
        mapping = _no_rules(texts, name, path)
    mapping, words = read_words(texts, None if mapping else given, mapping, name)
    usable = [
        (form, Word(word.text, word.ipa, form.gloss))
        for form, word in zip(forms, words, strict=True)
        if form.sets and word
    ]
    unjudged = len([form for form in forms if not form.sets])
    if len(usable) < len(forms):
        warn(
            f"Of {len(forms):,} {name} forms, {unjudged:,} with no cognate judgement and "
            f"{len(forms) - len(usable) - unjudged:,} with no readable transcription are left out."
        )
    if several := [form.text for form in forms if len(_variants(form.text)) > 1]:
        warn(f"{len(several):,} {name} form(s) list variants. Only the first is read.", several)
    return Language(variety.iso or variety.id, name, mapping), usable


def _no_rules(texts: list[str], name: str, path: Path) -> str:
    if not looks_like_ipa(texts):
        raise InputError(
            f"{path}: {name} has no transcription, for the data gives no IPA for most of its "
            "forms and Epitran has no map. Choose another language, or add a Segments column."
        )
    warn(f"The {name} forms have no Segments but look like IPA, and are taken as they are.")
    return AS_TYPED


def _variants(cell: str) -> list[str]:
    """The forms that a cell lists, as in `a, b`, `a / b` and `a ~ b`.

    A remark in brackets is dropped. An optional sound is spelt out, so that `kam(a)` is `kama`,
    and of `m(æ/ɛ)s` the first is taken.
    """
    text = re.sub(r"\s\([^()]*\)", "", cell)
    text = re.sub(r"[()*]", "", re.sub(r"/[^()\s]*\)", ")", text))
    listed = re.split(r"[,;≠]|\s[~/]\s", text)
    return [form for item in listed for form in _slashed_variants(item.strip()) if form]


def _slashed_variants(form: str) -> list[str]:
    """A slash with no spaces parts two forms only if there is a whole word on either side.

    Otherwise it is a mark within one form: an infix, as in `k/um/aen`, a part that is set off, as
    in `C/apa`, or a segment with its source, as in `č/tʃ a`.
    """
    if "/" not in form or is_segmented([form]):
        return [form]
    parts = [part.strip() for part in form.split("/") if part.strip()]
    if all(len(part) >= _SHORTEST_VARIANT for part in parts):
        return parts
    return ["".join(parts)]


def _first_variant(cell: str) -> str:
    variants = _variants(cell)
    return variants[0] if variants else ""
