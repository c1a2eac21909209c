"""Cutting, searching and summing up documents."""

from hypothesis import given
from hypothesis import strategies as st

from linmap_core.tasks.coref.excerpts import pieces_of, search, wording_of

TEXT = "abcdefghijkl"
SPAN = st.sets(st.integers(0, len(TEXT)), min_size=2, max_size=2).map(sorted).map(tuple)


@given(st.lists(SPAN, max_size=6))
def test_pieces_give_back_the_text_and_every_nested_or_crossing_span(spans):
    pieces = list(pieces_of(TEXT, spans))
    assert "".join(piece.text for piece in pieces) == TEXT
    for number, (start, end) in enumerate(spans):
        own = [piece for piece in pieces if number in piece.within]
        assert "".join(piece.text for piece in own) == TEXT[start:end]
        assert [piece for piece in pieces if number in piece.closes] == own[-1:]


def test_search_finds_each_sentence_once_however_the_words_are_typed():
    texts = {"a": "The Café  burned. A café burned, a café burned.\nIt rained (a lot).", "b": "No."}
    hits = search(texts, " CAFE\u0301 burned")
    found = [row.context[row.left : row.right] for row in hits.itertuples()]
    assert found == ["Café  burned", "café burned"]
    assert search(texts, "(a")["context"].tolist() == ["It rained (a lot)."]
    assert search(texts, " ").empty and search(texts, ".*").empty


def test_words_are_summed_up_with_counts_that_add_up():
    assert wording_of(["hit", "quake", "quake", "shook"], 2) == "“quake” ×2, “hit” and 1 more"
