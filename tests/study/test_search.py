import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.study.search import best_matches, rows_holding, spans_of

WORDS = pd.DataFrame(
    {
        "word": ["হা\u09a1\u09bc", "ক'লা", "Straße", "bank", "riverbank", "উৎস"],
        "gloss": ["bone", "black", None, "shore", "a  steep\nshore", "source"],
    }
)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("হা\u09dc", [0]),
        ("BONE", [0]),
        ("ক’লা", [1]),
        ("strasse", [2]),
        (" steep shore ", [4]),
        ("উত্\u200dস", [5]),
        (".*", []),
        ("", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_a_word_or_gloss_is_found_however_it_was_typed(query, rows):
    assert WORDS.index[rows_holding(WORDS, query)].tolist() == rows


@pytest.mark.parametrize(
    ("query", "rows"), [("Bank", [3]), ("ban", [3, 4]), ("shore", [3, 4]), (" ", [])]
)
def test_a_whole_word_goes_before_a_part_and_a_part_before_a_gloss(query, rows):
    assert WORDS.index[best_matches(WORDS["word"], WORDS[["gloss"]], query)].tolist() == rows


@given(
    st.text("xyß \n", max_size=9),
    st.text("aÉéñ\u09dcḉ", min_size=1, max_size=5),
    st.sampled_from(["NFC", "NFD"]),
)
def test_a_span_is_the_word_as_the_text_spells_it(before, word, form):
    spelt = unicodedata.normalize(form, word)
    text = f"{before} {spelt} x"
    assert [text[start:end] for start, end in spans_of(text, word.upper())] == [spelt]
