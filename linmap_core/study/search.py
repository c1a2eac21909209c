"""The search behind every search box. It ignores letter case, spacing and how a word is encoded."""

import re
import unicodedata

import numpy as np
import pandas as pd
import regex

from linmap_core.spaces import Array

_INVISIBLE = regex.compile(r"\p{Cf}")
_SPACES = re.compile(r"\s+")
# Bengali ৎ has no decomposition, though it used to be typed as ত and a hasanta.
_VARIANTS = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "ৎ": "ত্"})


def folded(text: str) -> str:
    """One form for all the ways to type a text."""
    if text.isascii():
        return _SPACES.sub(" ", text.lower())
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return _SPACES.sub(" ", _INVISIBLE.sub("", plain).translate(_VARIANTS))


def rows_holding(texts: pd.DataFrame | pd.Series, query: str) -> Array:
    """Whether each row has a cell that holds the query. Every row holds an empty query."""
    wanted = folded(query).strip()
    if not wanted:
        return np.ones(len(texts), bool)
    found = np.zeros(len(texts), bool)
    for _, column in pd.DataFrame(texts).items():
        found |= column.isin([t for t in column.dropna().unique() if wanted in folded(str(t))])
    return np.asarray(found)


def best_matches(words: pd.Series, around: pd.DataFrame, query: str) -> Array:
    """The words that are the query, or else those that hold it, or else the rows of `around`,
    such as their glosses and sentences, that hold it. An empty query matches nothing.
    """
    wanted = folded(query).strip()
    if not wanted:
        return np.zeros(len(words), bool)
    holding = rows_holding(words, query)
    if not holding.any():
        return rows_holding(around, query)
    equal = holding.copy()
    equal[holding] = [folded(str(word)).strip() == wanted for word in words[holding]]
    return equal if equal.any() else holding


def spans_of(text: str, query: str) -> list[tuple[int, int]]:
    """Where the query stands in a text, as starts and ends that split no letter from its marks."""
    wanted = folded(query).strip()
    if not wanted or wanted not in folded(text):
        return []
    letters = list(regex.finditer(r"\X", text))
    forms = [folded(letter[0]) for letter in letters]
    letter_at = [letter for letter, form in zip(letters, forms, strict=True) for _ in form]
    pattern = " +".join(map(re.escape, wanted.split()))
    return [
        (letter_at[match.start()].start(), letter_at[match.end() - 1].end())
        for match in re.finditer(pattern, "".join(forms))
    ]
