"""CLDF word lists with cognate judgements, such as IE-CoR and Lexibank's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.inputs.tables import preview, read_table
from linmap_core.tasks.cognates.read.forms import (
    Form,
    Variety,
    first_filled,
    morpheme_shares,
    morphemes,
    pair_forms,
    shares,
    whole_word_sets,
)
from linmap_core.tasks.cognates.word_list import WordList

# CLDF's terms, and the names that their columns have where no metadata says otherwise.
_USUAL_NAMES = {
    "id": "ID",
    "name": "Name",
    "form": "Form",
    "segments": "Segments",
    "glottocode": "Glottocode",
    "iso639P3code": "ISO639P3code",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
    "formReference": "Form_ID",
    "cognatesetReference": "Cognateset_ID",
    "segmentSlice": "Segment_Slice",
    "targetFormReference": "Target_Form_ID",
}
_USUAL_FILES = {
    "FormTable": "forms.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "CognateTable": "cognates.csv",
    "BorrowingTable": "borrowings.csv",
}
_IPA_COLUMNS = ("Phonemic", "phon_form")
_JUDGEMENTS = ("cognatesetReference", "Cognacy", "Partial_Cognacy")
_SLICE = re.compile(r"(\d{1,4})(?::(\d{1,4}))?")


@dataclass(frozen=True)
class _Tables:
    """Finds tables and columns through the metadata, and reads them with our own reader."""

    folder: Path
    metadata: Any

    def read(
        self, component: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> pd.DataFrame | None:
        table = self.metadata.get(component) if self.metadata else None
        path = self.folder / (str(table.url) if table else _USUAL_FILES[component])
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{self.folder}: its {component} lies outside it. Move it in.")
        if table is None and not path.is_file():
            return None
        names = {}
        for term in (*required, *optional):
            column = self.metadata.get((component, term)) if table else None
            names[term] = column.name if column else _USUAL_NAMES.get(term, term)
        found = read_table(path, [names[t] for t in required], [names[t] for t in optional])
        return pd.DataFrame(
            {t: found.strings(n, blank=True) if n in found else "" for t, n in names.items()}
        )


def is_cldf(path: Path) -> bool:
    if path.is_dir() or path.name.endswith("metadata.json"):
        return True
    return path.name == _USUAL_FILES["FormTable"] and "Language_ID" in preview(path).columns


def read_cldf(path: Path, languages: Sequence[str], loans: str = "negative") -> WordList:
    tables = _open(path)
    terms = ("id", "languageReference", "parameterReference", "form")
    extra = ("segments", *_IPA_COLUMNS, "native_script", "Loan", *_JUDGEMENTS)
    forms = tables.read("FormTable", terms, extra)
    if forms is None:
        raise InputError(f"{path}: holds no CLDF word list. Give the folder with its forms.csv.")
    judged = tables.read("CognateTable", ["formReference", "cognatesetReference"], ["segmentSlice"])
    if judged is None and not forms[list(_JUDGEMENTS)].to_numpy().any():
        raise InputError(f"{tables.folder}: has no cognate judgements. Add a CognateTable.")
    forms["borrowed"] = forms["Loan"].str.lower().isin(["true", "1", "yes"])
    if (borrowings := tables.read("BorrowingTable", ["targetFormReference"])) is not None:
        forms["borrowed"] |= forms["id"].isin(borrowings["targetFormReference"])
    meanings = tables.read("ParameterTable", ["id"], ["name"])
    glosses = {} if meanings is None else dict(zip(meanings["id"], meanings["name"], strict=True))

    def forms_of(variety: Variety) -> list[Form]:
        rows = forms[forms["languageReference"] == variety.id]
        # A list with `native_script` keeps the spelling there, or in the form if that is Latin.
        text = first_filled(rows, ["native_script"], otherwise="form")
        ipa = first_filled(rows, _IPA_COLUMNS, otherwise=_IPA_COLUMNS[0])
        sets = _sets_in_forms(rows) if judged is None else _judged_sets(rows, judged, path)
        cells = rows[["parameterReference", text, "segments", ipa, "borrowed"]].to_numpy()
        return [
            Form(meaning, glosses.get(meaning) or meaning, word, segments, sounds, found, loan)
            for (meaning, word, segments, sounds, loan), found in zip(cells, sets, strict=True)
        ]

    folder = tables.folder.resolve()
    return pair_forms(
        path,
        folder.parent.name if folder.name == "cldf" else folder.name,
        _varieties(tables, forms),
        languages,
        forms_of,
        loans,
        spelt=bool((forms["native_script"] != "").any()),
        loan_sets=_parallel_loans(tables.folder),
    )


def _open(path: Path) -> _Tables:
    from pycldf import Dataset

    if (path / "cldf").is_dir():
        path = path / "cldf"
    folder = path if path.is_dir() else path.parent
    # A folder may describe several data sets, such as a word list and its phoneme inventories.
    named = path.name.endswith("metadata.json")
    described = [path] if named else sorted(folder.glob("*metadata.json"))
    for file in described:
        try:
            metadata = Dataset.from_metadata(file)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{file}: not CLDF metadata ({error}). Copy it again.") from error
        if metadata.get("FormTable"):
            return _Tables(folder, metadata)
    return _Tables(folder, None)


def _varieties(tables: _Tables, forms: pd.DataFrame) -> list[Variety]:
    terms = ["name", "iso639P3code", "glottocode", "historical", "Clade"]
    known = tables.read("LanguageTable", ["id"], terms)
    if known is None:
        return [Variety(key) for key in forms["languageReference"].unique()]
    return [
        Variety(key, name, iso, glottocode, historical.lower() == "true", clade)
        for key, name, iso, glottocode, historical, clade in known.to_numpy()
    ]


def _sets_in_forms(forms: pd.DataFrame) -> list[dict[str, float]]:
    """From the FormTable: the whole word's sets if the language has any, or else its morphemes'."""
    if not forms[list(_JUDGEMENTS[:2])].to_numpy().any():
        return [
            morpheme_shares(segments, sets)
            for segments, sets in forms[["segments", "Partial_Cognacy"]].to_numpy()
        ]
    found = []
    for meaning, named, numbers in forms[["parameterReference", *_JUDGEMENTS[:2]]].to_numpy():
        # Lexibank's `Cognacy` numbers start again for each meaning.
        local = [f"{meaning}:{name}" for name in whole_word_sets(numbers)]
        found.append(dict.fromkeys([named] if named else local, 1.0))
    return found


def _judged_sets(forms: pd.DataFrame, judged: pd.DataFrame, path: Path) -> list[dict[str, float]]:
    """From the CognateTable, where a slice says which part of the word a set is for."""
    slices: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for form, name, cell in judged[judged["formReference"].isin(forms["id"])].to_numpy():
        if not all(map(_SLICE.fullmatch, cell.split())):
            raise InputError(
                f"{path}: the form {form!r} has the Segment_Slice {cell[:40]!r}. Write places or "
                "ranges from 1, as in 1:4."
            )
        if name:
            slices[form][name] += cell.split()
    return [_shares(cell, slices[form]) for form, cell in forms[["id", "segments"]].to_numpy()]


def _shares(segments: str, slices: dict[str, list[str]]) -> dict[str, float]:
    """Each set's share of a word. A set with no slice is for the whole word."""
    parts = morphemes(segments)
    sliced = {name: pieces for name, pieces in slices.items() if pieces}
    whole = dict.fromkeys(slices, 1.0)
    if not parts:
        return whole | dict.fromkeys(sliced, 1 / max(1, len(sliced)))
    # CLDF's slices count segments, but Lexibank's lists often number the morphemes in them.
    every = [piece for pieces in sliced.values() for piece in pieces]
    numbered = all(piece.isdigit() and 0 < int(piece) <= len(parts) for piece in every)
    places: dict[str, list[int]] = defaultdict(list)
    for name, pieces in sliced.items():
        for first, _, last in (piece.partition(":") for piece in pieces):
            start = int(first) - 1
            places[name] += parts[start] if numbered else range(start, int(last or first))
    return whole | shares(segments, places)


def _parallel_loans(folder: Path) -> frozenset[str]:
    """IE-CoR's sets that each language borrowed by itself. Its other loans were then inherited."""
    if not (folder / "loans.csv").is_file():
        return frozenset()
    table = read_table(folder / "loans.csv", ["Cognateset_ID"], ["Parallel_loan_event"])
    sets = table.strings("Cognateset_ID")
    if "Parallel_loan_event" not in table:
        return frozenset(sets)
    return frozenset(compress(sets, table.booleans("Parallel_loan_event")))
